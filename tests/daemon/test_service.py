"""systemd. No user manager runs here, so `systemctl` only records what it is told, and tests hand the sockets down."""

import http.client
import os
import plistlib
import select
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import trio

from cursord.api import paths
from cursord.api.errors import CursordError
from cursord.api.supervisors import Launchd, Systemd
from cursord.cli.service import service
from cursord.cli.uninstall import uninstall
from cursord.cli.units import render
from cursord.client import Client
from tests.support.daemon import CURSORD, RpcClient, cursord
from tests.support.terminal import PATIENCE, Stage

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="systemd")


@pytest.fixture(autouse=True)
def told(tmp_path, monkeypatch):
    """The supervisor's command lines so far. One that holds $FAIL_ON fails."""
    record, folder = tmp_path / "told", tmp_path / "bin"
    folder.mkdir()
    record.touch()
    failure = 'case "$*" in *${FAIL_ON:-never}*) echo "No bus" >&2; exit 1; esac'
    (folder / "systemctl").write_text(f'#!/bin/sh\necho "$*" >> {shlex.quote(str(record))}\n{failure}\n')
    (folder / "systemctl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")
    return lambda: record.read_text().splitlines()


@pytest.fixture
def odd_paths(home, monkeypatch):
    python = home.parent / "my venv 100%" / "python"
    python.parent.mkdir()
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("CURSORD_HOME", str(home.parent / 'my "own" %h'))
    return home.parent


@pytest.fixture
async def notifications():
    with trio.socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
        yield sock


def test_install_writes_the_units_for_this_installation(odd_paths, told, monkeypatch, capsys):
    monkeypatch.setenv("CURSOR_API_KEY", "key-secret")
    monkeypatch.setenv("https_proxy", "http://user:proxy-secret@127.0.0.1:1")
    Path(paths.state_dir()).mkdir()
    Path(paths.config_file()).write_text("[http]\nport = 7000\n")
    assert service(["install"]) == 0
    unit, listener = (file.read_text() for file in Systemd().files)
    assert f'ExecStart="{odd_paths}/my venv 100%%/python" "-P" "-m" "cursord" "serve"\n' in unit
    assert f'Environment="CURSORD_HOME={odd_paths}/my \\"own\\" %%h" ' in unit
    assert f'ListenStream={odd_paths}/my "own" %%h/cursord.sock\nListenStream=127.0.0.1:7000\n' in listener
    said = capsys.readouterr().err
    assert Path(paths.config_file()).stat().st_mode & 0o777 == 0o600
    assert not Path(paths.state_dir(), "credentials.json").exists()
    assert "not inherit CURSOR_API_KEY" in said and "not inherit https_proxy" in said and "secret" not in said + unit
    assert [line.split()[1] for line in told()] == ["daemon-reload", "enable", "stop", "reset-failed", "start"]

    assert service(["uninstall"]) == 0
    assert "--user disable --now cursord.service cursord.socket" in told()
    assert not any(map(os.path.lexists, [*Systemd().files, paths.service_link()]))


def test_the_agent_is_filled_in_for_this_installation(odd_paths):
    ((file, text),) = render(Launchd()).items()
    agent = plistlib.loads(text)
    assert agent["ProgramArguments"] == [sys.executable, "-P", "-m", "cursord", "serve"]
    assert agent["EnvironmentVariables"]["CURSORD_HOME"] == paths.state_dir()
    assert (agent["Label"], agent["KeepAlive"], agent["RunAtLoad"]) == (file.stem, {"SuccessfulExit": False}, True)
    assert agent["ThrottleInterval"] > 0 and agent["ExitTimeOut"] > 5


def test_an_install_that_the_supervisor_refuses_leaves_clients_able_to_start_the_daemon(monkeypatch):
    monkeypatch.setenv("FAIL_ON", "start")
    with pytest.raises(CursordError, match="No bus"):
        service(["install"])
    assert not any(map(os.path.lexists, [*Systemd().files, paths.service_link()]))


def test_a_client_asks_the_supervisor_and_never_starts_a_daemon_beside_it(home, told, monkeypatch):
    service(["install"])
    before = len(told())
    monkeypatch.setenv("FAIL_ON", "start")
    with pytest.raises(CursordError, match=r"start .* failed: No bus"):
        Client().get_status()
    assert "start" in told()[-1] and len(told()) > before
    assert not (home / "daemon.lock").exists()


async def test_uninstall_removes_secrets_and_purge_all_that_is_ours(start_daemon, home, capsys):
    service(["install"])
    daemon = await start_daemon({"CURSORD_HTTP_PORT": "0"}, {"daemon": {}})
    for name in ("credentials.json", "notes.txt", "inbox.key", "chat-history", "captures/a", "plans/a", "acp/a"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("{}")
    assert await trio.to_thread.run_sync(uninstall, []) == 0
    await daemon.stopped.wait()
    left = {path.name for path in home.iterdir()}
    assert "journal.db" in left and not left & {"credentials.json", "http.key", "service"}
    assert str(home / "journal.db") in capsys.readouterr().err.partition("Kept")[2]
    assert uninstall(["--purge"]) == 0
    assert [path.name for path in home.iterdir()] == ["notes.txt"]


def test_uninstall_leaves_the_service_of_another_home(home, monkeypatch):
    service(["install"])
    monkeypatch.setenv("CURSORD_HOME", str(home.parent / "scratch"))
    uninstall(["--purge"])
    assert (home / "service").exists()


async def test_a_client_that_connects_during_a_restart_is_served(home, nursery, notifications):
    """The test plays systemd: it holds the socket, hands it to one daemon after another, and hears them."""
    home.mkdir()
    await notifications.bind(str(home / "notify"))
    environ = {"NOTIFY_SOCKET": str(home / "notify"), "WATCHDOG_USEC": "90000", "JOURNAL_STREAM": "1:1"}
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(paths.socket_path())
        listener.listen()
        command = ["sh", "-c", 'export LISTEN_PID=$$ LISTEN_FDS=1; exec "$@" 3<&0 </dev/null', "-", *CURSORD, "serve"]

        async def run(task_status):
            options = {"env": os.environ | environ, "stdin": listener, "stderr": subprocess.PIPE}
            await trio.run_process(command, task_status=task_status, **options)

        for _ in range(2):
            client = await RpcClient.connect(paths.socket_path())
            early = await client.send("GetStatus")
            process = await nursery.start(run)
            status = await client.result(early)
            assert (status["pid"], status["supervisor"]) == (process.pid, "systemd")
            assert [await notifications.recv(64) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
            assert (await process.stderr.receive_some()).startswith(b"<6>event=serving ")
            process.terminate()
            while await notifications.recv(64) != b"STOPPING=1":
                pass
            assert await process.wait() == 0
            client.close()


@pytest.fixture
def control_socket(home):
    """Held as by the socket unit of an installed service."""
    service(["install"])
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(paths.socket_path())
        listener.listen()
        yield listener


def activate(*listeners):
    """Starts the daemon once a client is waiting, as systemd does."""
    assert select.select(listeners, [], [], PATIENCE)[0]
    script = f'export LISTEN_PID=$$ LISTEN_FDS={len(listeners)}; exec "$@" 3<&0 4<&1 </dev/null >/dev/null'
    return subprocess.Popen(["sh", "-c", script, "-", *CURSORD, "serve"], stdin=listeners[0], stdout=listeners[-1])


@pytest.mark.parametrize(("command", "status"), [("status", 8), ("stop", 0), ("doctor", 1), ("uninstall", 0)])
def test_looking_at_a_stopped_service_or_stopping_it_does_not_start_it(control_socket, command, status):
    assert cursord(command, timeout=PATIENCE).returncode == status
    assert not select.select([control_socket], [], [], 0)[0]


@pytest.mark.slow
def test_a_service_with_a_bad_config_tells_every_waiting_client_and_starts_once_it_is_mended(control_socket, home):
    (home / "config.toml").write_text("[daemon]\nlog_levl = 1\n")
    with Stage(None, home) as stage, socket.create_server(("127.0.0.1", 0)) as port:
        host = http.client.HTTPConnection(*port.getsockname())
        host.request("GET", "/v1/models")
        run = stage.spawn("run", "hello")
        select.select([control_socket], [], [], PATIENCE)
        stage.processes.append(activate(control_socket, port))
        assert "log_levl" in run.communicate(timeout=PATIENCE)[1]
        assert run.returncode == 2
        assert b"cursord cannot start" in host.getresponse().read()
        (home / "config.toml").unlink()
        assert Client().get_status()["pid"] == stage.processes[-1].pid


@pytest.mark.interop
def test_systemd_analyze_accepts_the_units_as_shipped_and_as_installed(odd_paths):
    service(["install"])
    for files in (sorted((ROOT / "systemd").iterdir()), Systemd().files):
        command = ["systemd-analyze", "--user", "verify", *files]
        environ = {**os.environ, "XDG_RUNTIME_DIR": str(odd_paths)}
        done = subprocess.run(command, env=environ, capture_output=True, text=True)
        assert done.returncode == 0 and "cursord" not in done.stderr, done.stderr


@pytest.mark.interop
def test_it_runs_under_systemd_socket_activate(home):
    home.mkdir()
    passed = [f"--setenv={name}" for name in ("CURSORD_HOME", "CURSOR_API_BASE_URL")]
    command = ["systemd-socket-activate", "--listen", paths.socket_path(), *passed, *CURSORD, "serve"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as activator:
        try:
            assert b"Listening" in activator.stderr.readline()
            status = Client(autostart=False).get_status()
            assert (status["pid"], status["supervisor"]) == (activator.pid, "systemd")
        finally:
            activator.terminate()
            activator.communicate()
    assert activator.returncode == 0 and os.path.exists(paths.socket_path())
