"""A Mac, as far as Linux can play one: the stand-ins in macos/ apply to every process that a test starts."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from cursord.api import system

STAND_INS = Path(__file__).parent / "macos"


@pytest.fixture
def mac(home, monkeypatch, stop_self_started):
    """Gives launchd's state folder."""
    if sys.platform != "linux":
        pytest.skip("the stand-ins are built on Linux's sockets")
    monkeypatch.setenv("PYTHONPATH", str(STAND_INS), prepend=os.pathsep)
    monkeypatch.setenv("PATH", f"{STAND_INS / 'bin'}:{Path(sys.executable).parent}", prepend=os.pathsep)
    monkeypatch.setattr(system, "local", system.MacOS())
    launchd = Path.home() / "launchd"
    launchd.mkdir()
    yield launchd
    if (launchd / "loaded").exists():
        (launchd / "unreachable").unlink(missing_ok=True)
        subprocess.run(["launchctl", "bootout", f"{(launchd / 'loaded').read_text()}/cursord"], check=True)
