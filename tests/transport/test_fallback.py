import uuid

import pytest
import trio
from h2.errors import ErrorCodes

from cursord.api.errors import Code, CursordError
from tests.transport.peer import CALLER, END, closed_port, connect, frame, read_to_end, settle


@pytest.fixture
async def http1(peer, tmp_path):
    async with connect(peer.url, tmp_path, transport="http1") as client:
        yield client


def transport(client):
    return client.network.status()["transport"]


async def test_vectors(peer, http1, monkeypatch):
    request_id = "00000000-0000-4000-8000-000000000001"
    monkeypatch.setattr(uuid, "uuid4", lambda: request_id)
    stream = await http1.run(bytes.fromhex("3a00"))
    stream.send(bytes.fromhex("3a00"))
    await settle()
    nested = "0a24" + request_id.encode().hex()
    down, *up = peer.requests
    assert [(request.path, request.body) for request in peer.requests] == [
        ("/agent.v1.AgentService/RunSSE", bytes.fromhex(f"00 00000026 {nested}")),
        ("/aiserver.v1.BidiService/BidiAppend", bytes.fromhex(f"0a04 33613030 1226 {nested}")),
        ("/aiserver.v1.BidiService/BidiAppend", bytes.fromhex(f"0a04 33613030 1226 {nested} 1801")),
    ]
    assert down.headers.items() >= {("x-cursor-streaming", "true"), ("accept-encoding", "identity")}
    assert {(each.headers["content-type"], each.headers["x-request-id"]) for each in up} == {
        ("application/proto", request_id)
    }
    assert peer.accepted == 2


async def test_the_request_goes_up_even_if_the_headers_wait_for_it(leaping_clock, peer, http1):
    peer.on_sse = lambda run: None
    peer.replies["BidiAppend"] = lambda request: peer.runs[0].answer() or (200, b"")
    await http1.run()
    assert peer.runs[0].body == frame(b"first")


async def test_headers_that_never_come_are_a_stall(leaping_clock, peer, http1):
    peer.on_sse = lambda run: None
    with pytest.raises(CursordError, match="no response headers in 15 s") as caught:
        await http1.run()
    assert (caught.value.code, caught.value.retryable) == (Code.STALLED, True)


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (None, Code.STALLED),
        ((404, b""), Code.UPSTREAM_FAULT),
        ((401, b""), Code.NOT_SIGNED_IN),
        ((429, {"code": "resource_exhausted", "message": "usage limit"}), Code.QUOTA_EXCEEDED),
    ],
)
async def test_a_failed_append_ends_the_run_and_is_never_repeated(leaping_clock, peer, http1, reply, code):
    peer.replies["BidiAppend"] = lambda request: reply
    stream = await http1.run()
    stream.send(b"queued")
    assert (await read_to_end(stream))[1].code is code
    await settle()
    assert (peer.runs[0].body, peer.runs[0].dropped) == (frame(b"first"), True)


async def test_an_append_that_fails_because_the_run_is_ending_costs_no_answer(leaping_clock, peer, http1):
    peer.replies["BidiAppend"] = lambda request: (404, b"")
    stream = await http1.run()
    await settle()
    peer.runs[0].end(frame(b"answer") + END)
    assert await read_to_end(stream) == ([b"answer"], None)


async def test_no_headers_on_http2_resets_the_stream_and_sticks_for_ten_minutes(leaping_clock, peer, client):
    reset_first = []
    peer.on_run = lambda run: None
    peer.on_sse = lambda run: reset_first.append(peer.runs[0].reset_code) or run.answer()
    await client.run()
    await client.run()
    assert reset_first == [ErrorCodes.CANCEL] * 2
    assert len(peer.runs) == 3
    assert client.network.status()["transportReason"] == "HTTP/2 failed: no response headers in 15 s"
    await trio.sleep(600)
    peer.on_run = lambda run: run.answer()
    await client.run()
    assert peer.runs[-1].link is peer.links[-1]


async def test_a_protocol_error_sticks(peer, client):
    peer.speaks_http2 = False
    await client.run()
    assert transport(client) == "http1"
    assert len(peer.calls("RunSSE")) == 1


async def test_a_reset_before_the_headers_moves_only_that_run(peer, client):
    peer.on_run = lambda run: run.reset(ErrorCodes.INTERNAL_ERROR)
    await client.run()
    assert transport(client) == "http2"
    assert len(peer.links) == 1
    assert len(peer.calls("RunSSE")) == 1


async def test_an_unreachable_agent_host_moves_only_that_run(peer, client):
    with await closed_port() as closed:
        hosts = {"agentUrl": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        peer.replies["GetServerConfig"] = lambda request: (200, {"agentUrlConfig": hosts})
        await client.run()
    assert transport(client) == "http2"
    assert len(peer.calls("RunSSE")) == 1


async def test_a_status_does_not_fall_back(peer, client):
    peer.on_run = lambda run: run.answer(503) or run.end(b"")
    assert (await read_to_end(await client.run()))[1].code is Code.UPSTREAM_FAULT
    assert transport(client) == "http2"
    assert peer.calls("RunSSE") == []


@pytest.mark.parametrize(
    ("setting", "expected"),
    [(1, "http1"), ("HTTP2_CONFIG_FORCE_BIDI_DISABLED", "http1"), (2, "http2"), ("HTTP2_CONFIG_NEW", "http2")],
)
async def test_the_server_config_can_ask_for_http1(peer, client, setting, expected):
    reply = {"agentUrlConfig": {"agentUrl": peer.url}, "http2Config": setting}
    peer.replies["GetServerConfig"] = lambda request: (200, reply)
    await client.run()
    assert transport(client) == expected
    assert bool(peer.links) == (expected == "http2")


async def test_a_regional_refusal_over_http1_goes_back_to_http2(peer, client):
    peer.speaks_http2 = False
    await client.run()
    peer.speaks_http2 = True
    assert await client.network.refresh_agent_host(CALLER)
    await client.run()
    assert (len(peer.calls("GetServerConfig")), peer.runs[-1].link) == (2, peer.links[0])


async def test_a_forced_transport_never_changes(peer, http1, tmp_path):
    await http1.run()
    assert not await http1.network.refresh_agent_host(CALLER)
    peer.speaks_http2 = False
    async with connect(peer.url, tmp_path, transport="http2") as client:
        with pytest.raises(CursordError, match="broke the protocol"):
            await client.run()
    assert len(peer.runs) == 1
