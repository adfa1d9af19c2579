"""Kept-alive HTTP/1.1 connections, against a server that hangs up between requests."""

import trio

from cursord.net.origin import Origin
from cursord.transport.dialer import Dialer
from tests.transport.peer import connect


async def test_a_hang_up_between_requests_costs_only_that_connection(nursery, tmp_path, monkeypatch):
    streams = []
    sockets = []

    async def answer_once(stream):
        streams.append(stream)
        await stream.receive_some()
        await stream.send_all(b"HTTP/1.1 200 OK\r\ncontent-length: 1\r\n\r\n%d" % len(streams))
        await trio.sleep_forever()

    async def dial_and_keep(*arguments):
        sockets.append(await dial(*arguments))
        return sockets[-1]

    dial = Dialer.open
    monkeypatch.setattr(Dialer, "open", dial_and_keep)
    (listener,) = await nursery.start(
        lambda task_status: trio.serve_tcp(answer_once, 0, host="127.0.0.1", task_status=task_status)
    )
    port = listener.socket.getsockname()[1]
    async with connect(f"http://127.0.0.1:{port}", tmp_path) as client:
        http = client.network._http
        origin = Origin("http", "127.0.0.1", port)
        assert (await http.request(origin, "GET", "/", {}, b"", 30)).body == b"1"
        await streams[0].aclose()
        while not sockets[0].get_extra_info("is_readable"):
            await trio.lowlevel.checkpoint()
        assert (await http.request(origin, "GET", "/", {}, b"", 30)).body == b"2"
