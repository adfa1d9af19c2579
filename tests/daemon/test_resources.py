"""Where the daemon lives, and who may come in."""

import os
import socket
import stat
import sys
from pathlib import Path

import platformdirs
import pytest
import trio

from cursord.api import paths
from cursord.api.errors import CursordError
from cursord.config import Config
from cursord.daemon import resources, upgrades
from cursord.daemon.resources import acquire

NOBODY = 65534


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize("base", [None, "/somewhere/else", "relative"])
def test_the_folders_are_those_of_platformdirs(monkeypatch, base):
    monkeypatch.delenv("CURSORD_HOME")
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME") if base else ():
        monkeypatch.setenv(name, base)
    assert paths.state_dir() == platformdirs.user_state_dir("cursord")
    assert Path(paths.config_file()).parent == platformdirs.user_config_path("cursord")


async def test_the_socket_and_its_folder_are_private_and_the_socket_goes_with_the_daemon(start_daemon, home):
    home.mkdir(mode=0o755)
    daemon = await start_daemon()
    assert daemon.socket == str(home / "cursord.sock")
    assert mode(daemon.socket) == 0o600
    assert mode(home) == 0o700
    await daemon.stop()
    assert not os.path.exists(daemon.socket)


async def test_a_home_too_long_for_a_socket_is_explained_and_the_advice_works(start_daemon, home):
    long = home / ("x" * 120)
    with pytest.raises(CursordError, match=r"too long .* Set CURSORD_SOCKET"):
        await start_daemon(home=long)
    daemon = await start_daemon({"CURSORD_SOCKET": str(home.parent / "run" / "s")}, home=long)
    assert (await daemon.call("GetStatus"))["socket"] == str(home.parent / "run" / "s")


def test_one_daemon_to_a_home_whatever_its_socket(home, monkeypatch):
    monkeypatch.setattr(resources, "HANDOVER_SECONDS", 0)
    with acquire(Config(), os.environ):
        with pytest.raises(CursordError, match="already serves"), acquire(Config(), os.environ):
            pass
        elsewhere = {**os.environ, "CURSORD_SOCKET": str(home / "other")}
        with pytest.raises(CursordError, match="Another daemon holds"), acquire(Config(), elsewhere):
            pass
        assert resources.is_listening(paths.socket_path())


def test_a_file_in_the_sockets_place_is_left_alone(home):
    home.mkdir()
    (home / "cursord.sock").write_text("mine")
    with pytest.raises(CursordError, match="not a socket"), acquire(Config(), os.environ):
        pass
    assert (home / "cursord.sock").read_text() == "mine"


def test_the_http_endpoint_is_off_until_asked_for_and_keeps_its_key():
    with acquire(Config(), os.environ) as held:
        assert held.http is None
    on = {**os.environ, "CURSORD_HTTP_PORT": "0"}
    with acquire(Config(), on) as first:
        assert first.http.url.startswith("http://127.0.0.1:")
    with acquire(Config(), on) as second:
        assert second.http.key == first.http.key == Path(paths.http_key_file()).read_text()
    assert mode(paths.http_key_file()) == 0o600 and len(first.http.key) > 40
    with acquire(Config(), {**on, "CURSORD_HTTP_KEY": "mine"}) as third:
        assert third.http.key == "mine"


def test_a_port_that_cannot_be_used_is_explained():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port, words in ((taken.getsockname()[1], "in use"), ("http", "0 to 65535"), (70000, "0 to 65535")):
            environ = {**os.environ, "CURSORD_HTTP_PORT": str(port)}
            with pytest.raises(CursordError, match=words), acquire(Config(), environ):
                pass


def test_a_handed_down_port_must_be_on_loopback():
    refusal = pytest.raises(CursordError, match="this machine only")
    with socket.socket() as unbound, refusal, acquire(Config(), os.environ, [unbound]):
        pass


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
@pytest.mark.parametrize("greeting", [b'{"jsonrpc":"2.0","id":1,"method":"Shutdown"}\n', b"PRI * HTTP/2.0\r\n"])
async def test_another_user_is_refused_even_by_a_socket_open_to_all(start_daemon, home, greeting):
    daemon = await start_daemon()
    for path in (home.parent, home, daemon.socket):
        os.chmod(path, 0o777)
    script = f"""if True:
        import contextlib, os, socket
        os.setuid({NOBODY})
        sock = socket.socket(socket.AF_UNIX)
        sock.connect({daemon.socket!r})
        with contextlib.suppress(OSError):
            sock.send({greeting!r})
        print(sock.recv(999))
    """
    done = await trio.run_process([sys.executable, "-S", "-c", script], capture_stdout=True)
    assert b"serves another user" in done.stdout
    assert not daemon.running.stopping.is_set()


async def test_any_uid_but_our_own_is_refused(start_daemon, monkeypatch):
    daemon = await start_daemon()
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    assert "another user" in (await (await daemon.connect()).read())["error"]["message"]


async def test_a_self_started_daemon_exits_once_it_has_gone_unused(start_daemon, clock):
    daemon = await start_daemon(config={"daemon": {"idle_exit_seconds": 100}}, on_demand=True)
    client = await daemon.connect()
    await daemon.advance(300)
    client.close()
    await daemon.advance(99)
    assert not daemon.stopped.is_set()
    await daemon.advance(2)
    assert daemon.stopped.is_set() and not daemon.running.upgraded


@pytest.mark.parametrize(("on_demand", "environ"), [(False, {}), (True, {"CURSORD_HTTP_PORT": "0"})])
async def test_other_daemons_stay(start_daemon, clock, on_demand, environ):
    daemon = await start_daemon(environ, {"daemon": {"idle_exit_seconds": 10}}, on_demand=on_demand)
    await daemon.advance(100)
    assert not daemon.stopped.is_set()


async def test_an_upgrade_waits_until_nobody_is_attached(start_daemon, clock, monkeypatch, tmp_path):
    daemon = await start_daemon()
    client = await daemon.connect()
    monkeypatch.setattr("cursord.__file__", str(tmp_path / "__init__.py"))
    await daemon.advance(100)  # The installer has removed the old version.
    attach = await client.send("Attach", session="s")
    (tmp_path / "__init__.py").write_text('__version__ = "99"')
    await daemon.advance(100)
    assert not daemon.stopped.is_set()
    await client.cancel(attach)
    await daemon.advance(upgrades.CHECK_SECONDS)
    assert daemon.stopped.is_set() and daemon.running.upgraded
