"""A daemon that is alive and cannot be reached."""

import os
import signal
import subprocess

import pytest

from cursord.api import paths, pidfile
from cursord.cli import lifecycle
from cursord.client import Client
from tests.support.daemon import CURSORD, cursord
from tests.support.mac import mac as mac
from tests.support.terminal import Stage

SECONDS = 20  # Far short of any wait that is meant for a working daemon.


@pytest.fixture
def pid(stop_self_started):
    return Client().get_status()["pid"]


def suspend(pid):
    os.kill(pid, signal.SIGSTOP)


def remove_socket(_):
    os.unlink(paths.socket_path())


@pytest.mark.parametrize(("mishap", "cause"), [(suspend, "is suspended"), (remove_socket, "has been removed")])
@pytest.mark.slow
def test_commands_say_what_is_wrong_and_restart_cures_it(pid, tmp_path, mishap, cause):
    mishap(pid)
    with Stage(None, tmp_path) as stage:
        for command in [stage.spawn(*words) for words in (["run", "hi"], ["status"], ["sessions"])]:
            message = command.communicate(timeout=SECONDS)[1]
            assert command.returncode == 8
            assert f"(process {pid})" in message and cause in message and "`cursord restart`" in message
    assert cursord("restart", timeout=SECONDS).returncode == 0
    assert Client(autostart=False).get_status()["pid"] != pid


def test_a_suspended_daemon_is_recognised_on_macos_too(mac, pid, monkeypatch):
    monkeypatch.setattr("cursord.client.connecting.SILENCE_SECONDS", 0.1)
    suspend(pid)
    with pytest.raises(lifecycle.DaemonUnavailable, match="is suspended"):
        Client().get_status()


@pytest.mark.slow
def test_stop_kills_a_daemon_whose_loop_is_stuck(home, monkeypatch):
    script = """if True:
        import time
        from cursord.daemon.command import run_daemon
        run_daemon(on_demand=False, ready=lambda: print(flush=True) or time.sleep(600))
    """
    monkeypatch.setattr(lifecycle, "STOP_SECONDS", 0.5)
    with subprocess.Popen([CURSORD[0], "-c", script], stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        assert lifecycle.stop_daemon()
        assert daemon.wait() == -signal.SIGKILL


def test_a_pid_is_never_taken_from_a_dead_daemon_or_for_another_socket(pid, home, monkeypatch):
    assert pidfile.server_pid(paths.socket_path()) == pid
    with monkeypatch.context() as patch:
        patch.setenv("CURSORD_SOCKET", str(home / "a tunnel that is down"))
        assert not lifecycle.stop_daemon()
    assert lifecycle.stop_daemon()
    assert (home / "daemon.pid").read_text().startswith(str(pid))
    assert pidfile.server_pid(paths.socket_path()) is None
