"""The daemon as a process: starting, stopping and what it leaves behind."""

import json
import os
import resource
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import trio

from cursord import __main__ as entry
from cursord.api import paths
from cursord.api.errors import CursordError
from cursord.client import Client
from cursord.daemon import logs
from tests.support.daemon import DaemonProcess, cursord

linux = pytest.mark.skipif(sys.platform != "linux", reason="looks into the process as only Linux allows")


def test_every_command_has_help(capsys):
    for name in entry.COMMANDS:
        with pytest.raises(SystemExit) as caught:
            entry._dispatch(["help", name])
        assert caught.value.code == 0 and f"cursord {name}" in capsys.readouterr().out


def test_a_mistyped_command_gets_a_guess():
    done = cursord("stauts")
    assert done.returncode == 2 and "`cursord status`?" in done.stderr


async def test_ten_clients_at_once_start_one_daemon_over_a_stale_socket(home, stop_self_started):
    home.mkdir()
    with socket.socket(socket.AF_UNIX) as stale:
        stale.bind(paths.socket_path())
    pids = []

    async def ask():
        pids.append((await trio.to_thread.run_sync(Client().get_status))["pid"])

    async with trio.open_nursery() as nursery:
        for _ in range(10):
            nursery.start_soon(ask)
    assert len(pids) == 10 and len(set(pids)) == 1
    assert (home / "cursord.log").read_text().count("event=serving") == 1


@linux
def test_a_self_started_daemon_keeps_nothing_of_its_client(tmp_path, monkeypatch, stop_self_started):
    (tmp_path / "trio.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("NOTIFY_SOCKET", str(tmp_path / "the client's"))
    status = Client().get_status()
    pid = status["pid"]
    assert "supervisor" not in status and os.getsid(pid) != os.getsid(0)
    held = [os.readlink(f"/proc/{pid}/{name}") for name in ("cwd", "fd/0", "fd/1", "fd/2")]
    assert held == ["/", "/dev/null", "/dev/null", "/dev/null"]


@pytest.mark.slow
def test_status_restart_and_stop(home, stop_self_started):
    assert cursord("status").returncode == 8
    assert not home.exists()
    assert cursord("restart").returncode == 0
    first = json.loads(cursord("status", "--json").stdout)["pid"]
    (home / "config.toml").write_text("[daemn]")
    assert cursord("restart").returncode == 2
    assert f"process {first}" in cursord("status").stdout
    (home / "config.toml").unlink()
    assert cursord("restart").returncode == 0
    assert Client(autostart=False).get_status()["pid"] != first
    assert "has stopped" in cursord("stop").stderr
    assert not (home / "cursord.sock").exists()
    again = cursord("stop")
    assert again.returncode == 0 and "not running" in again.stderr


def test_a_bad_config_reaches_the_user_as_one_line_however_the_daemon_starts(home):
    home.mkdir()
    (home / "config.toml").write_text("[daemon]\nlog_levl = 1\n")
    with pytest.raises(CursordError, match="log_levl") as caught:
        Client().get_status()
    done = cursord("serve")
    assert caught.value.code == "BAD_CONFIG"
    assert done.returncode == 2
    assert done.stderr == f"cursord: {caught.value.message}\n"


def test_a_state_folder_that_cannot_be_written_is_explained(home):
    (home / "start.lock").mkdir(parents=True)  # Unlike a folder's permissions, this stops root too.
    with pytest.raises(CursordError, match="set CURSORD_HOME") as caught:
        Client().get_status()
    assert caught.value.code == "STORAGE"


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGINT])
async def test_a_signal_stops_it_in_good_order_whatever_its_clients_do(spawn_daemon, how):
    daemon = await spawn_daemon()
    attached, mute = await daemon.connect(), await daemon.connect()
    await mute.write(b'{"jsonrpc"')
    await attached.call("Attach", session="s")
    assert await daemon.stop(how) == 0
    assert daemon.log.read_text().endswith("event=stopped\n") and not os.path.exists(daemon.socket)


@linux
@pytest.mark.slow
async def test_running_out_of_descriptors_only_delays_new_clients(spawn_daemon):
    daemon = await spawn_daemon()
    pid, first = daemon.process.pid, await daemon.connect()
    await first.call("GetStatus")
    limit = max(map(int, os.listdir(f"/proc/{pid}/fd"))) + 3
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (limit, limit))
    *crowd, last = [await daemon.connect() for _ in range(limit)]
    waiting = await last.send("$/cancelRequest", id=0)
    while "cannot accept" not in daemon.log.read_text():
        await first.call("Attach", session="s")
    for client in crowd:
        client.close()
    assert await last.result(waiting) == {}


@pytest.mark.slow
async def test_after_an_upgrade_the_same_process_serves_the_new_version(home, tmp_path):
    package = tmp_path / "cursord"
    package.mkdir()
    source = f"""if True:
        __path__ = [{str(Path(entry.__file__).parent)!r}]
        __version__ = "VERSION"
        if __name__ == "cursord":
            import cursord.daemon.upgrades
            cursord.daemon.upgrades.CHECK_SECONDS = 0.02
    """
    (package / "__init__.py").write_text(source.replace("VERSION", "1"))
    with DaemonProcess(home, {"PYTHONPATH": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"}) as daemon:
        client = await (await daemon.start()).connect()
        assert (await client.call("GetStatus"))["version"] == "1"
        (package / "__init__.py").write_text(source.replace("VERSION", "2"))
        with pytest.raises(EOFError):
            await client.read()
        while not os.path.exists(daemon.socket) or daemon.log.read_text().count("event=serving") < 2:
            await trio.sleep(0.02)
        status = await daemon.call("GetStatus")
        assert (status["version"], status["pid"]) == ("2", daemon.process.pid)


def test_the_log_rotates_and_keeps_no_exceptions_message(tmp_path):
    script = """if True:
        import sys, structlog
        from cursord.daemon import logs
        logs.ROTATE_BYTES = 1000
        logs.configure("info", {}, sys.argv[1])
        for _ in range(100):
            try:
                raise ExceptionGroup("", [ValueError("my " + "prompt")])
            except Exception:
                structlog.get_logger().exception("failed", name="two\\nlines")
    """
    subprocess.run([sys.executable, "-c", script, tmp_path / "log"], check=True)
    assert len(list(tmp_path.iterdir())) == 1 + logs.ROTATED_FILES
    lines = (tmp_path / "log").read_text().splitlines()
    assert lines and all("ValueError" in line and "my prompt" not in line for line in lines)
