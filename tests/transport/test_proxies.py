"""Proxies and certificate authorities."""

import re
import socket
from contextlib import suppress

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.net.origin import Origin
from cursord.transport.origins import Origins
from cursord.transport.proxies import Proxies
from tests.support.proxies import SocksProxy, serving
from tests.transport.peer import (
    BROKEN,
    CALLER,
    END,
    closed_port,
    connect,
    frame,
    listen,
    read_to_end,
    server_tls,
    settle,
    start_peer,
)

API = "api2.cursor.test"
NAMES = ("api2.cursor.test", "agent.cursor.test", "website.test")


class NoNames(trio.abc.HostnameResolver):
    """Closes the direct route: no name resolves, so nothing can leave loopback."""

    def __init__(self):
        self.asked = []

    async def getaddrinfo(self, host, *args, **kwargs):
        self.asked.append(host)
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    async def getnameinfo(self, sockaddr, flags):
        raise NotImplementedError


class Tunnel:
    """A CONNECT proxy that leads to one port on loopback, whatever it is asked for."""

    def __init__(self, port):
        self.port = port
        self.status = 200
        self.tls = None
        self.heads = []

    async def serve(self, client):
        if self.tls:
            client = trio.SSLStream(client, self.tls, server_side=True, https_compatible=True)
        if not (head := await client.receive_some()):
            return
        self.heads.append(head.decode())
        await client.send_all(f"HTTP/1.1 {self.status} Whatever\r\n\r\n".encode())
        if self.status == 200:
            async with await trio.open_tcp_stream("127.0.0.1", self.port) as server, trio.open_nursery() as nursery:
                nursery.start_soon(self._copy, client, server)
                nursery.start_soon(self._copy, server, client)

    async def _copy(self, source, sink):
        with suppress(*BROKEN):
            async for data in source:
                await sink.send_all(data)


@pytest.fixture
async def resolver(monkeypatch):
    """Loopback is never proxied, so reserved names stand in for Cursor's."""
    monkeypatch.setattr("cursord.transport.origins._CURSOR_HOST", re.compile(r"\w+\.cursor\.test"))
    monkeypatch.setattr("cursord.transport.origins._WEBSITE", "website.test")
    resolver = NoNames()
    trio.socket.set_custom_hostname_resolver(resolver)
    return resolver


@pytest.fixture
async def cursor(nursery, ca, resolver):
    peer = await start_peer(nursery, server_tls(ca, "h2", "http/1.1", names=NAMES))
    peer.replies["GetServerConfig"] = lambda request: (200, {"agentUrlConfig": {"agentUrl": "agent.cursor.test"}})
    return peer


@pytest.fixture
async def tunnel(nursery, cursor):
    tunnel = Tunnel(cursor.port)
    tunnel.address = f"127.0.0.1:{await listen(nursery, tunnel.serve)}"
    return tunnel


@pytest.mark.parametrize(
    ("transport", "scheme", "agent_hosts"),
    [
        ("http2", "http", {"agent.cursor.test:443"}),
        ("http2", "https", {"agent.cursor.test:443"}),
        ("http1", "http", set()),
    ],
)
async def test_f42_every_call_uses_the_proxy(
    cursor, tunnel, resolver, ca, ca_file, tmp_path, transport, scheme, agent_hosts
):
    tunnel.tls = server_tls(ca) if scheme == "https" else None
    environ = {"HTTPS_PROXY": f"{scheme}://us%40er:p%3Ass@{tunnel.address}", "SSL_CERT_FILE": ca_file}
    async with connect(API, tmp_path, environ, transport=transport) as client:
        await client.network.request("GET", "/auth/poll")
        await client.network.website("GET", "/api/usage-summary")
        await client.network.call("Service/GetServerConfig", {}, CALLER)
        stream = await client.run()
        await settle()
        cursor.runs[0].end(frame(b"answer") + END)
        assert await read_to_end(stream) == ([b"answer"], None)
        assert client.network.status()["proxy"] == f"{scheme}://{tunnel.address}"
    assert {head.split()[1] for head in tunnel.heads} == {"api2.cursor.test:443", "website.test:443", *agent_hosts}
    assert all("Basic dXNAZXI6cDpzcw==" in head and "planted-token" not in head for head in tunnel.heads)
    assert not any("proxy-authorization" in request.headers for request in cursor.requests)
    assert resolver.asked == []


@pytest.mark.parametrize(
    ("status", "code"), [(407, Code.NETWORK_REFUSED), (403, Code.NETWORK_REFUSED), (502, Code.OFFLINE)]
)
async def test_f42_a_refusing_proxy_is_not_bypassed(tunnel, resolver, tmp_path, status, code):
    tunnel.status = status
    async with connect(API, tmp_path, {"https_proxy": f"user:secret@{tunnel.address}"}) as client:
        with pytest.raises(CursordError, match=f"proxy.*HTTP {status}") as caught:
            await client.run(caller=CALLER._replace(cached_hosts={"agentUrl": "agent.cursor.test"}))
    assert caught.value.code == code
    assert "secret" not in caught.value.message
    assert resolver.asked == []


async def test_f42_a_dead_proxy_is_not_bypassed(resolver, tmp_path):
    with await closed_port() as closed:
        async with connect(API, tmp_path, {"ALL_PROXY": f"127.0.0.1:{closed.getsockname()[1]}"}) as client:
            with pytest.raises(CursordError, match="through the proxy"):
                await client.run()
    assert resolver.asked == []


async def test_f42_no_proxy_is_honoured(tunnel, resolver, tmp_path):
    async with connect(API, tmp_path, {"HTTPS_PROXY": tunnel.address, "NO_PROXY": ".cursor.test"}) as client:
        with pytest.raises(CursordError, match="not known") as caught:
            await client.run()
    assert caught.value.code == Code.OFFLINE
    assert tunnel.heads == []
    assert resolver.asked == [b"api2.cursor.test"]


@pytest.mark.parametrize(
    ("no_proxy", "direct"),
    [
        ("*", True),
        ("other, CURSOR.sh", True),
        ("other api2.cursor.sh:443", True),
        ("*.cursor.sh", True),
        ("api2.cursor.sh:8443", False),
        ("sor.sh,,", False),
    ],
)
def test_no_proxy_forms(no_proxy, direct):
    proxies = Proxies("", {"HTTPS_PROXY": "proxy:3128", "no_proxy": no_proxy}, Origins())
    assert (proxies.choose(Origin("https", "api2.cursor.sh", 443)) is None) is direct


def test_a_loopback_base_url_uses_no_proxy_off_the_machine():
    origins = Origins("http://127.0.0.1:1")
    assert Proxies("", {"HTTPS_PROXY": "proxy:3128"}, origins).choose(origins.api) is None
    with pytest.raises(CursordError, match=r"network\.proxy"):
        Proxies("proxy:3128", {}, origins)


@pytest.mark.parametrize("prefix", ["socks5://", "socks://", "socks5h://user:p%40ss@"])
async def test_a_socks_proxy_carries_a_run(cursor, resolver, ca_file, tmp_path, prefix):
    with serving(SocksProxy, port=cursor.port, login=(b"user", b"p@ss") if "@" in prefix else None) as proxy:
        environ = {"all_proxy": prefix + proxy.address, "SSL_CERT_FILE": ca_file}
        async with connect(API, tmp_path, environ) as client:
            stream = await client.run(caller=CALLER._replace(cached_hosts={"agentUrl": "agent.cursor.test"}))
            await settle()
            cursor.runs[0].end(frame(b"answer") + END)
            assert await read_to_end(stream) == ([b"answer"], None)
    assert "agent.cursor.test:443" in proxy.visits
    assert resolver.asked == []


@pytest.mark.parametrize("login", ["", "user:wrong@"])
async def test_a_socks_proxy_that_refuses_the_login_is_named(resolver, tmp_path, login):
    with serving(SocksProxy, port=0, login=(b"user", b"right")) as proxy:
        async with connect(API, tmp_path, {"all_proxy": f"socks5://{login}{proxy.address}"}) as client:
            with pytest.raises(CursordError, match=f"socks5://{proxy.address} refused our login"):
                await client.network.request("GET", "/auth/poll")


def test_an_unknown_kind_of_proxy_is_refused_by_name():
    with pytest.raises(CursordError, match=r"^ALL_PROXY .*socks5://") as caught:
        Proxies("", {"ALL_PROXY": "socks4://user:secret@proxy"}, Origins())
    assert "secret" not in caught.value.message


async def test_f43_tls_without_http2_uses_the_configured_root_and_http1(nursery, ca, ca_file, tmp_path):
    peer = await start_peer(nursery, server_tls(ca))
    async with connect(peer.url, tmp_path, ca_files=(ca_file,)) as client:
        stream = await client.run()
        peer.runs[0].end(frame(b"answer") + END)
        assert await read_to_end(stream) == ([b"answer"], None)
        assert client.network.status()["transport"] == "http1"
        assert "TLS did not negotiate" in client.network.status()["transportReason"]


async def test_f43_an_unknown_root_or_another_name_is_refused_with_the_cause(nursery, ca, ca_file, tmp_path):
    for names, ca_files in [(("127.0.0.1",), ()), (("other.test",), (ca_file,))]:
        peer = await start_peer(nursery, server_tls(ca, names=names))
        async with connect(peer.url, tmp_path, ca_files=ca_files) as client:
            with pytest.raises(CursordError, match=r"certificate .* is not trusted.*ca_files") as caught:
                await client.run()
        assert caught.value.code == Code.NETWORK_REFUSED
        assert caught.value.retryable is False
        assert peer.requests == []


@pytest.mark.parametrize(("name", "problem"), [("missing", "cannot be read"), ("text", "no PEM certificate")])
async def test_a_bad_ca_file_is_named(peer, tmp_path, name, problem):
    (tmp_path / "text").write_text("hello")
    with pytest.raises(CursordError, match=f"{name} .*{problem}"):
        async with connect(peer.url, tmp_path, ca_files=(str(tmp_path / name),)):
            pass
