"""What a Run can rely on, whichever HTTP version carries it."""

import json
import uuid

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.transport import Caller
from cursord.transport.headers import HiddenTools, RequestIds
from cursord.transport.response import RECEIVE_WINDOW
from cursord.wire.framing import MAX_MESSAGE_BYTES
from tests.transport.peer import CALLER, END, connect, frame, read_to_end, settle

pytestmark = pytest.mark.parametrize("transport", ["http2", "http1"])
ONLY_MCP = (
    "mcp_tool_call,get_mcp_tools_tool_call,list_mcp_resources_tool_call,read_mcp_resource_tool_call,mcp_auth_tool_call"
)


@pytest.fixture
async def client(peer, tmp_path, transport):
    async with connect(peer.url, tmp_path, transport=transport) as client:
        yield client


async def drained(stream):
    if stream.backlog:
        done = trio.Event()
        stream.on_drain = done.set
        await done.wait()
    await settle()


async def test_messages_go_both_ways_in_order(peer, client):
    stream = await client.run()
    run = peer.runs[0]
    run.write(frame(b"question")[:7])
    assert await stream.receive() == ([], False, None)
    run.write(frame(b"question")[7:])
    assert (await stream.receive()).messages == [b"question"]
    large = bytes(range(256)) * 4096
    for message in (b"one", large, b"three"):
        stream.send(message)
    await drained(stream)
    assert run.body == frame(b"first") + frame(b"one") + frame(large) + frame(b"three")
    run.end(frame(b"answer") + END)
    assert await read_to_end(stream) == ([b"answer"], None)
    await settle()
    assert "streams" not in client.network.status()


async def test_headers(peer, client):
    await client.network.open_run(
        b"", CALLER._replace(team_id=7), RequestIds(str(uuid.uuid4())), HiddenTools(every=True)
    )
    await client.run()
    first, second = (run.headers for run in peer.runs)
    assert first.items() >= {
        ("authorization", "Bearer planted-token"),
        ("content-type", "application/connect+proto"),
        ("connect-protocol-version", "1"),
        ("x-cursor-client-type", "cli"),
        ("x-cursor-client-version", "cli-test"),
        ("x-ghost-mode", "true"),
        ("x-cursor-team-id", "7"),
        ("x-cursor-agent-allowed-tools", ONLY_MCP),
    }
    assert first["x-request-id"] != second["x-request-id"]
    assert not {"x-cursor-team-id", "x-cursor-agent-allowed-tools", "x-cursor-checksum"} & second.keys()


async def test_a_token_with_a_line_break_is_never_sent(peer, client):
    with pytest.raises(CursordError, match="line break") as caught:
        await client.run(caller=Caller("secret\r\nx-extra: 1", "account"))
    assert "secret" not in caught.value.message
    assert peer.accepted == 0


async def test_an_error_status_is_read_from_its_body(peer, client):
    def refuse(run):
        run.answer(401)
        run.end(json.dumps({"code": "unauthenticated", "message": "bad planted-token"}).encode())

    peer.on_run = peer.on_sse = refuse
    _, error = await read_to_end(await client.run())
    assert (error.code, error.status) == (Code.NOT_SIGNED_IN, 401)
    assert "bad [redacted]" in error.message


async def test_grpc_status_in_the_headers(peer, client):
    peer.on_run = peer.on_sse = lambda run: run.answer(**{"grpc-status": "16"})
    assert (await read_to_end(await client.run()))[1].code is Code.NOT_SIGNED_IN


@pytest.mark.parametrize("tail", [b"", frame(b"cut short")[:8]])
async def test_an_end_without_the_last_frame_is_an_interruption(peer, client, tail):
    stream = await client.run()
    peer.runs[0].end(frame(b"kept") + tail)
    messages, error = await read_to_end(stream)
    assert messages == [b"kept"]
    assert error.code == Code.INTERRUPTED
    assert error.retryable is True


async def test_f41_an_empty_stream_is_an_explained_error(peer, client):
    stream = await client.run()
    peer.runs[0].end(b"")
    _, error = await read_to_end(stream)
    assert error.code == Code.WRONG_REGION
    assert error.retryable is True
    assert "region" in error.message


async def test_f47_a_corrupt_frame_or_a_close_under_a_heartbeat_affects_one_run(peer, client):
    corrupted, closing, healthy = [await client.run() for _ in range(3)]
    peer.runs[0].write(b"\xff" * 9)
    assert (await read_to_end(corrupted))[1].code is Code.INTERRUPTED
    peer.runs[1].end()
    closing.send(b"heartbeat")
    assert await read_to_end(closing) == ([], None)
    closing.send(b"heartbeat")
    closing.close()
    peer.runs[2].end(frame(b"fine") + END)
    assert await read_to_end(healthy) == ([b"fine"], None)


async def test_an_unread_run_buffers_a_bounded_amount_and_holds_up_nobody(peer, client):
    unread, neighbour = await client.run(), await client.run()
    message, count = bytes(1 << 20), 20
    for _ in range(count):
        peer.runs[0].write(frame(message))
    await settle()
    peer.runs[1].write(frame(b"hello"))
    assert (await neighbour.receive()).messages == [b"hello"]
    messages = (await unread.receive()).messages
    assert sum(map(len, messages)) <= RECEIVE_WINDOW
    while len(messages) < count:
        messages += (await unread.receive()).messages
    assert messages == [message] * count


async def test_a_cancelled_receive_loses_nothing(peer, client):
    stream = await client.run()
    peer.runs[0].write(frame(b"kept"))
    await settle()
    with trio.CancelScope() as scope:
        scope.cancel()
        await stream.receive()
    assert (await stream.receive()).messages == [b"kept"]


async def test_a_message_over_the_limit_ends_the_run(client):
    stream = await client.run()
    stream.send(bytes(MAX_MESSAGE_BYTES + 1))
    _, error = await read_to_end(stream)
    assert (error.code, error.retryable) == (Code.LIMIT_EXCEEDED, False)


async def test_giving_up_before_the_headers_leaves_nothing_behind(peer, client, transport):
    with trio.CancelScope() as scope:
        peer.on_run = peer.on_sse = lambda run: scope.cancel()
        await client.run()
    await settle()
    [run] = peer.runs
    assert run.reset_code == 8 if transport == "http2" else run.dropped
    assert "streams" not in client.network.status()


async def test_waking_from_sleep_ends_runs_and_replaces_every_connection(peer, client):
    stream = await client.run()
    await drained(stream)
    accepted = peer.accepted
    client.slept += 8 * 3600
    stream.send(b"heartbeat")
    _, error = await read_to_end(stream)
    assert (error.code, error.retryable) == (Code.OFFLINE, True)
    await drained(await client.run())
    assert peer.runs[1].body == frame(b"first")
    assert peer.accepted - accepted == (1 if peer.links else 2)
