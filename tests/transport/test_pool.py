import pytest
import trio
from h2.errors import ErrorCodes

from cursord.api.errors import Code, CursordError
from tests.transport.peer import CALLER, END, connect, frame, read_to_end, server_tls, settle, start_peer


async def turn(peer, client):
    stream = await client.run()
    peer.runs[-1].end(frame(b"answer") + END)
    assert await read_to_end(stream) == ([b"answer"], None)


def open_links(peer):
    return [link for link in peer.links if not link.closed]


async def test_runs_over_tls_share_one_connection(nursery, ca, ca_file, tmp_path):
    peer = await start_peer(nursery, server_tls(ca, "h2", "http/1.1"))
    peer.max_streams = 1  # So a stream that was left half open would show.
    async with connect(peer.url, tmp_path, ca_files=(ca_file,)) as client:
        for _ in range(10):
            await turn(peer, client)
    assert (len(peer.links), len(peer.calls("GetServerConfig"))) == (1, 1)


async def test_a_further_connection_opens_at_the_stream_limit_and_goes_when_idle(leaping_clock, peer, client):
    peer.max_streams = 20
    streams = []

    async def start():
        streams.append(await client.run())

    async with trio.open_nursery() as nursery:
        for _ in range(50):
            nursery.start_soon(start)
    assert [len(link.runs) for link in peer.links] == [20, 20, 10]
    assert len(peer.calls("GetServerConfig")) == 1
    assert client.network.status().items() >= {("connections", 3), ("streams", 50), ("transport", "http2")}
    for stream in streams:
        stream.close()
    await trio.sleep(21)
    assert len(open_links(peer)) == 1


async def test_a_warm_connection_takes_the_request_before_the_server_says_anything(peer, client, nursery):
    client.network.warm(CALLER)
    await settle()
    [link] = peer.links
    link.flush = lambda: None
    nursery.start_soon(client.run)
    await settle()
    assert peer.runs[0].body == frame(b"first")
    nursery.cancel_scope.cancel()


async def test_close_sends_what_it_can_and_then_cancels(peer, client):
    stream = await client.run()
    stream.send(b"goodbye")
    stream.close()
    stream.close()
    await settle()
    assert (peer.runs[0].body, peer.runs[0].reset_code) == (frame(b"first") + frame(b"goodbye"), ErrorCodes.CANCEL)


async def test_f07_replies_go_out_whole_as_the_window_opens(peer, client):
    peer.grants_window = False
    stream = await client.run()
    blobs = [bytes([number % 256]) * 3000 for number in range(300)]
    drains = []
    stream.on_drain = lambda: drains.append(stream.backlog)
    for blob in blobs:
        stream.send(blob)
    await settle()
    assert len(peer.runs[0].body) == 65_535
    assert drains == []
    await turn(peer, client)
    while stream.backlog:
        peer.runs[0].grant(99_991)
        await settle()
    assert peer.runs[0].body == b"".join(map(frame, [b"first", *blobs]))
    assert drains == [0]


async def test_f07_a_window_that_never_opens_names_the_upload(leaping_clock, peer, client):
    peer.grants_window = False
    stream, neighbour = await client.run(), await client.run()
    stream.send(bytes(100_000))
    await trio.sleep(50)
    peer.runs[0].grant(1)
    await trio.sleep(50)
    assert peer.runs[0].reset_code is None
    _, error = await read_to_end(stream)
    assert (error.code, error.retryable) == (Code.STALLED, True)
    assert "upload to Cursor was blocked for 60 s" in error.message
    peer.runs[1].end()
    assert await read_to_end(neighbour) == ([], None)


async def test_goaway_lets_accepted_runs_finish(peer, client):
    stream = await client.run()
    peer.links[0].go_away(last_stream_id=1)
    await settle()
    await turn(peer, client)
    stream.send(b"result")
    await settle()
    peer.runs[0].end(frame(b"done") + END)
    assert await read_to_end(stream) == ([b"done"], None)
    await settle()
    assert peer.runs[0].body.endswith(b"result")
    assert [(len(link.runs), link.closed) for link in peer.links] == [(1, True), (1, False)]


@pytest.mark.parametrize(
    "turn_away",
    [lambda run: run.link.go_away(last_stream_id=0), lambda run: run.reset(ErrorCodes.REFUSED_STREAM)],
    ids=["goaway", "refused"],
)
async def test_a_run_that_was_not_processed_is_repeated_on_a_new_connection(peer, client, turn_away):
    peer.on_run = lambda run: turn_away(run) if len(peer.runs) == 1 else run.answer()
    await turn(peer, client)
    assert [run.link for run in peer.runs] == peer.links
    assert peer.runs[0].headers["x-request-id"] != peer.runs[1].headers["x-request-id"]


async def test_a_server_that_turns_every_run_away_is_not_tried_for_ever(peer, tmp_path):
    peer.on_run = lambda run: run.reset(ErrorCodes.REFUSED_STREAM)
    async with connect(peer.url, tmp_path, transport="http2") as client:
        with pytest.raises(CursordError, match="REFUSED_STREAM"):
            await client.run()
        assert len(peer.runs) == 3
        peer.max_streams = 0
        with pytest.raises(CursordError, match="accepts no streams"):
            await client.run()


@pytest.mark.parametrize(
    "fault",
    [
        lambda run: run.reset(ErrorCodes.INTERNAL_ERROR),
        lambda run: run.reset(ErrorCodes.REFUSED_STREAM),
        lambda run: run.link.go_away(last_stream_id=0),
        lambda run: run.link.scope.cancel(),
        lambda run: run.link.raw.send_nowait(b"\xff" * 20),
        lambda run: setattr(run.link, "deaf", True),
    ],
    ids=["reset", "refused", "goaway", "eof", "garbage", "silence"],
)
async def test_a_fault_after_the_headers_is_reported_and_never_repeated(leaping_clock, peer, client, fault):
    stream = await client.run()
    fault(peer.runs[0])
    _, error = await read_to_end(stream)
    assert error.code == Code.INTERRUPTED
    assert error.retryable is True
    assert len(peer.runs) == 1
    await turn(peer, client)
    assert peer.runs[1].link is peer.links[1]


async def test_grpc_status_in_the_trailers(peer, client):
    stream = await client.run()
    peer.runs[0].end(frame(b"kept"), trailers={"grpc-status": "8", "grpc-message": "High%20Load"})
    messages, error = await read_to_end(stream)
    assert messages == [b"kept"]
    assert error.code == Code.OVERLOADED


async def test_a_connection_that_died_in_the_pool_is_replaced_without_falling_back(leaping_clock, peer, client):
    await turn(peer, client)
    await settle()
    peer.links[0].deaf = True
    await turn(peer, client)
    assert peer.runs[1].link is peer.links[1]
    assert client.network.status()["transport"] == "http2"


async def test_an_old_connection_finishes_its_runs_and_starts_no_more(leaping_clock, peer, tmp_path):
    async with connect(peer.url, tmp_path, keepalive_seconds=400) as client:
        stream = await client.run()
        await trio.sleep(901)
        await turn(peer, client)
        assert [len(link.runs) for link in peer.links] == [1, 1]
        assert peer.links[0].pings == 3
        await trio.sleep(400)
        peer.runs[0].end()
        assert await read_to_end(stream) == ([], None)
        await settle()
        assert open_links(peer) == [peer.links[1]]


async def test_a_connection_is_kept_warm_while_in_use_and_then_all_is_quiet(leaping_clock, peer, tmp_path):
    async with connect(peer.url, tmp_path, keepalive_seconds=300) as client:
        await turn(peer, client)
        await trio.sleep(1000)
        assert open_links(peer) == [peer.links[1]]
        await trio.sleep(1000)
        assert open_links(peer) == []
        assert trio.lowlevel.current_statistics().seconds_to_next_deadline == float("inf")


async def test_an_idle_connection_is_replaced_at_the_first_keepalive_after_a_suspend(leaping_clock, peer, client):
    await turn(peer, client)
    client.slept += 8 * 3600
    await trio.sleep(21)
    assert open_links(peer) == [peer.links[1]]


async def test_parked_runs_have_no_tasks(peer, client):
    await client.run()
    tasks = trio.lowlevel.current_statistics().tasks_living
    for _ in range(50):
        await client.run()
    assert trio.lowlevel.current_statistics().tasks_living == tasks
