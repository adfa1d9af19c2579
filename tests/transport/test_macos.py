"""The network on macOS: truststore with a stand-in for Apple's verdict, and the proxy of System Settings."""

import contextlib
import importlib
import json
import ssl
import threading
from pathlib import Path

import httpx2
import pytest
import trio

from cursord.api import system
from cursord.api.errors import CursordError
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.toolbox.web import HttpRoute
from cursord.transport.origins import Origins
from cursord.transport.proxies import Proxies
from tests.support.mac import STAND_INS
from tests.transport.peer import END, connect, frame, read_to_end, server_tls, start_peer

TRUSTSTORE = importlib.import_module("truststore._api")


@pytest.fixture(autouse=True)
def macos(monkeypatch):
    monkeypatch.setattr(system, "local", system.MacOS())
    monkeypatch.syspath_prepend(STAND_INS)


@pytest.fixture
def apple_decides(monkeypatch):
    """As truststore's macOS half: OpenSSL checks nothing, and `verdict` is called once the handshake is done."""

    @contextlib.contextmanager
    def unchecked(context):
        context.check_hostname = False
        context.verify_mode = ssl.CERT_NONE
        yield
        context.check_hostname = True

    def install(verdict):
        monkeypatch.setattr(TRUSTSTORE, "_configure_context", unchecked)
        monkeypatch.setattr(TRUSTSTORE, "_verify_peercerts_impl", lambda *_, **__: verdict())

    return install


async def test_the_loop_runs_while_apple_checks_a_certificate(nursery, ca, tmp_path, apple_decides):
    threads = []
    apple_decides(lambda: threads.append(threading.current_thread()))
    peer = await start_peer(nursery, server_tls(ca, "h2", "http/1.1"))
    async with connect(peer.url, tmp_path) as client:
        stream = await client.run()
        peer.runs[0].end(frame(b"answer") + END)
        assert await read_to_end(stream) == ([b"answer"], None)
    assert threads and threading.current_thread() not in threads


def untrusted():
    error = ssl.SSLCertVerificationError("Root is not trusted")
    error.verify_message = "Root is not trusted"
    return error


@pytest.mark.parametrize("error", [untrusted(), ssl.SSLError("No keychain is available")], ids=["untrusted", "bare"])
async def test_apples_refusal_is_explained_and_nothing_is_sent(nursery, ca, tmp_path, apple_decides, error):
    def refuse():
        raise error

    apple_decides(refuse)
    peer = await start_peer(nursery, server_tls(ca, "h2", "http/1.1"))
    async with connect(peer.url, tmp_path) as client:
        with pytest.raises(CursordError, match=error.args[0]) as caught:
            await client.run()
    await trio.testing.wait_all_tasks_blocked(0.01)
    assert caught.value.code == "NETWORK_REFUSED"
    assert not peer.requests


def set_system_proxy(url, *exceptions):
    (Path.home() / "proxies.json").write_text(json.dumps({"proxies": {"https": url}, "exceptions": exceptions}))


@pytest.mark.parametrize(
    ("configured", "environ", "exceptions", "port"),
    [
        ("", {}, [], 1),
        ("", {}, ["*.cursor.sh"], None),
        ("", {"no_proxy": "cursor.sh"}, ["*.local"], None),
        ("", {"https_proxy": "127.0.0.1:2"}, ["*.cursor.sh"], 2),
        ("127.0.0.1:3", {}, [], 3),
    ],
)
def test_the_system_proxy_applies_where_no_other_is_named(configured, environ, exceptions, port):
    proxies = Proxies(configured, environ, Origins())
    set_system_proxy("http://127.0.0.1:1", *exceptions)  # After the start, as when a laptop joins another network.
    chosen = proxies.choose(Origin.parse("api2.cursor.sh"))
    assert (chosen and chosen.origin.port) == port


@pytest.mark.parametrize(("host", "proxied"), [("example.test", True), ("printer.local", False), ("10.1.2.3", False)])
def test_fetch_follows_the_system_proxy_and_its_exceptions(host, proxied):
    set_system_proxy("http://127.0.0.1:1", "*.local", "10.1/16")
    assert ("proxy" in HttpRoute(httpx2.URL(f"https://{host}"), NetworkConfig()).client_options()) == proxied
