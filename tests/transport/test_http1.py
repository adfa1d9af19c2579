"""Kept-alive HTTP/1.1 connections, against a server that hangs up at the worst moment."""

import trio

from cursord.net.origin import Origin
from cursord.transport.http1 import Http1
from tests.transport.peer import connect


async def test_a_hang_up_just_as_a_connection_is_reused_costs_only_that_connection(nursery, tmp_path, monkeypatch):
    streams = []

    async def answer_once(stream):
        streams.append(stream)
        await stream.receive_some()
        await stream.send_all(b"HTTP/1.1 200 OK\r\ncontent-length: 1\r\n\r\n%d" % len(streams))
        await trio.sleep_forever()

    async def pick_then_hang_up(self, origin):
        connection = await pick(self, origin)
        if connection.http.is_idle():
            await streams[0].aclose()
            while not connection.socket.get_extra_info("is_readable"):
                await trio.lowlevel.checkpoint()
        return connection

    pick = Http1._connection
    monkeypatch.setattr(Http1, "_connection", pick_then_hang_up)
    (listener,) = await nursery.start(
        lambda task_status: trio.serve_tcp(answer_once, 0, host="127.0.0.1", task_status=task_status)
    )
    port = listener.socket.getsockname()[1]
    async with connect(f"http://127.0.0.1:{port}", tmp_path) as client:
        http = client.network._http
        origin = Origin("http", "127.0.0.1", port)
        replies = [await http.request(origin, "GET", "/", {}, b"", 30) for _ in range(2)]
    assert [reply.body for reply in replies] == [b"1", b"2"]
