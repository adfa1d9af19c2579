import gzip
import re

import pytest
import trio
from h2.errors import ErrorCodes

from cursord.api import system
from cursord.api.errors import Code, CursordError
from tests.transport.peer import CALLER, connect, frame, settle

CALLER = CALLER._replace(token="0123456789abcdefghij", team_id=7)


@pytest.fixture(autouse=True)
def machine(monkeypatch):
    monkeypatch.setattr(system.local, "hardware_id", lambda: "hardware")
    monkeypatch.setattr(system.local, "mac_addresses", list)


@pytest.fixture
async def network(peer, tmp_path):
    async with connect(peer.url, tmp_path, {"TZ": "Europe/Oslo"}) as client:
        yield client.network


async def test_headers(peer, network):
    for _ in range(2):
        await network.open_inference(b"first", CALLER)
    first, second = (run.headers for run in peer.runs)
    assert first.items() >= {
        (":path", "/aiserver.v1.InferenceService/RunInference"),
        ("authorization", "Bearer 0123456789abcdefghij"),
        ("cookie", "CursorCookie=Cookie-0123456789abcde"),
        ("connect-content-encoding", "gzip"),
        ("x-cursor-client-type", "ide"),
        ("x-cursor-client-version", "3.18.9"),
        ("x-cursor-timezone", "Europe/Oslo"),
        ("x-ghost-mode", "true"),
        ("x-amzn-trace-id", f"Root={first['x-request-id']}"),
        ("x-client-key", second["x-client-key"]),
    }
    assert re.fullmatch(r".{8}[0-9a-f]{64}", first["x-cursor-checksum"])
    assert "x-cursor-team-id" not in first
    assert (len(peer.links), peer.requests) == (1, [])


async def test_large_messages_are_gzipped(peer, network):
    stream = await network.open_inference(bytes(1023), CALLER)
    stream.send(bytes(1024))
    await settle()
    plain, packed = peer.runs[0].body[:1028], peer.runs[0].body[1028:]
    assert plain == frame(bytes(1023))
    assert packed == frame(packed[5:], 1)
    assert gzip.decompress(packed[5:]) == bytes(1024)


@pytest.mark.parametrize("server_ends", [True, False])
async def test_close_ends_the_request_and_resets_only_if_the_server_does_not_follow(
    leaping_clock, peer, network, server_ends
):
    stream = await network.open_inference(b"first", CALLER)
    stream.send(b"finish")
    stream.close()
    stream.send(b"late")
    stream.close()
    await settle()
    [run] = peer.runs
    assert (run.body, run.half_closed, run.reset_code) == (frame(b"first") + frame(b"finish"), True, None)
    if server_ends:
        run.end()
    await trio.sleep(3)
    assert run.reset_code == (None if server_ends else ErrorCodes.CANCEL)
    assert network.status().items() >= {("connections", 1)}
    assert "streams" not in network.status()


async def test_there_is_no_fallback(peer, network):
    peer.speaks_http2 = False
    with pytest.raises(CursordError, match=r"needs HTTP/2.*--channel agent") as caught:
        await network.open_inference(b"first", CALLER)
    assert caught.value.code == Code.NETWORK_REFUSED
    assert peer.requests == []


async def test_a_machine_without_an_id_fails_locally(peer, network, monkeypatch):
    monkeypatch.setattr(system.local, "hardware_id", lambda: "")
    with pytest.raises(CursordError, match="machine's id"):
        await network.open_inference(b"first", CALLER)
    assert peer.accepted == 0
