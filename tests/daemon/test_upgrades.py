"""An idle daemon sleeps, and still notices an upgrade within a minute, however the installer goes about it."""

import os
import runpy
import shutil
import sys

import pytest

import cursord
from cursord.api import system
from cursord.daemon import upgrades

NEW = '__version__ = "99"'


@pytest.fixture
def installed(monkeypatch, tmp_path):
    """The package's first file. As with uv, it is a hard link into a cache. The path to it passes a symbolic link."""
    (tmp_path / "cached.py").write_text(f"__version__ = {cursord.__version__!r}")
    (tmp_path / "venv/cursord").mkdir(parents=True)
    (tmp_path / "current").symlink_to("venv")
    file = tmp_path / "current/cursord/__init__.py"
    file.hardlink_to(tmp_path / "cached.py")
    monkeypatch.setattr("cursord.__file__", str(file))
    return file


def write_package(folder):
    (folder / "cursord").mkdir(parents=True)
    (folder / "cursord/__init__.py").write_text(NEW)


def in_place(root):
    (root / "venv/cursord/__init__.py").write_text(NEW)


def removing_first(root):
    shutil.rmtree(root / "venv/cursord")
    write_package(root / "venv")


def moving_the_environment_aside(root):
    (root / "venv").rename(root / "old")
    write_package(root / "venv")


def turning_the_link(root):
    write_package(root / "next")
    (root / "link").symlink_to("next")
    os.replace(root / "link", root / "current")


@pytest.mark.parametrize("install", [in_place, removing_first, moving_the_environment_aside, turning_the_link])
async def test_an_upgrade_is_noticed_within_a_minute(start_daemon, clock, installed, tmp_path, install):
    daemon = await start_daemon()
    await daemon.advance(100)
    install(tmp_path)
    await daemon.advance(60)
    assert daemon.running.upgraded


async def test_so_it_is_where_the_system_reports_no_changes(start_daemon, clock, installed, tmp_path, monkeypatch):
    monkeypatch.setattr(system.local, "watch_file", system.MacOS().watch_file)
    daemon = await start_daemon()
    await daemon.advance(100)
    in_place(tmp_path)
    await daemon.advance(60)
    assert daemon.running.upgraded


async def test_the_same_version_installed_again_restarts_nothing(start_daemon, clock, installed, tmp_path):
    daemon = await start_daemon()
    await daemon.advance(100)
    installed.unlink()
    installed.hardlink_to(tmp_path / "cached.py")
    await daemon.advance(100)
    assert not daemon.stopped.is_set()
    in_place(tmp_path)
    await daemon.advance(60)
    assert daemon.running.upgraded


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports the change")
async def test_an_idle_daemon_does_not_keep_looking(start_daemon, clock, installed, monkeypatch):
    looks = []
    run_path = runpy.run_path
    monkeypatch.setattr(runpy, "run_path", lambda path: looks.append(path) or run_path(path))
    daemon = await start_daemon(on_demand=True)
    await daemon.advance(upgrades.WATCH_SECONDS)
    assert len(looks) == 1
