"""Starting and serving on macOS, against stand-ins for its sockets and for launchd."""

import contextlib
import json
import os
import shutil
import signal
import socket
import sys
import time
from pathlib import Path

import pytest

from cursord.api import paths, supervisors
from cursord.api.errors import CursordError
from cursord.api.supervisors import Launchd
from cursord.cli.service import service
from cursord.client import Client
from tests.support.daemon import cursord
from tests.support.mac import mac as mac
from tests.support.sim import sim_env
from tests.support.terminal import PATIENCE, Stage


def supervisor():
    return Client().get_status().get("supervisor")


def test_a_first_run_starts_a_fresh_interpreter_under_application_support(mac, threaded_sim, monkeypatch):
    monkeypatch.delenv("CURSORD_HOME")
    for name, value in sim_env(threaded_sim).items():
        monkeypatch.setenv(name, value)
    done = cursord("run", "hello")
    assert "hello" in done.stdout, done.stderr
    assert (Path.home() / "Library/Application Support/cursord/journal.db").exists()


def test_a_client_that_finds_the_queue_full_waits_for_room(mac, monkeypatch, tmp_path):
    monkeypatch.setenv("MACOS_SOMAXCONN", "1")
    pid = Client().get_status()["pid"]
    with contextlib.ExitStack() as crowd, Stage(None, tmp_path) as stage:
        os.kill(pid, signal.SIGSTOP)
        crowd.callback(os.kill, pid, signal.SIGCONT)
        for _ in range(2):
            crowd.enter_context(socket.socket(socket.AF_UNIX)).connect(paths.socket_path())
        asking = stage.spawn("status", "--json")
        while "refused" not in os.listdir(Path.home()):
            time.sleep(0.01)
        crowd.close()
        assert json.loads(asking.communicate(timeout=PATIENCE)[0])["pid"] == pid


@pytest.mark.slow
def test_installing_again_waits_for_the_old_agent_to_unload(mac):
    (mac / "disabled").touch()
    for _ in range(2):
        done = cursord("service", "install")
        assert done.returncode == 0, done.stderr
        assert Client(autostart=False).get_status()["supervisor"] == "launchd"
    assert cursord("restart").returncode == 0
    assert supervisor() == "launchd"


@pytest.mark.slow
def test_over_ssh_the_agent_is_loaded_with_no_desktop_and_commands_work_with_no_launchd(mac):
    (mac / "no-desktop").touch()
    assert service(["install"]) == 0
    assert supervisor() == "launchd"
    assert cursord("stop").returncode == 0
    (mac / "unreachable").touch()
    assert supervisor() is None


@pytest.mark.slow
def test_after_a_reboot_with_nobody_at_the_screen_a_command_loads_the_agent(mac):
    service(["install"])
    cursord("stop")
    (mac / "loaded").unlink()
    (mac / "no-desktop").touch()
    assert supervisor() == "launchd"


def test_an_agent_that_may_not_read_its_installation_is_explained_and_removed(mac, monkeypatch):
    python = Path.home() / "Documents/venv/bin/python"
    python.parent.mkdir(parents=True)
    shutil.copy("/bin/true", python)
    monkeypatch.setattr(supervisors, "LAUNCHD_SECONDS", 0.5)
    with monkeypatch.context() as patch, pytest.raises(CursordError, match=r"does not let it read .*Documents"):
        patch.setattr(sys, "executable", str(python))
        service(["install"])
    assert not (mac / "loaded").exists()
    assert not Launchd().files[0].exists()
    assert supervisor() is None


@pytest.mark.slow
def test_an_agent_that_cannot_start_gives_one_error_and_is_not_respawned(mac, home):
    service(["install"])
    cursord("stop")
    (home / "config.toml").write_text('[network]\nca_files = ["/absent.pem"]\n')
    done = cursord("sessions")
    assert done.returncode == 2
    assert done.stderr.startswith("cursord: /absent.pem cannot be read")
    while len(exits := (mac / "exits").read_text().split()) < 2:
        time.sleep(0.01)
    assert exits == ["0", "0"]
