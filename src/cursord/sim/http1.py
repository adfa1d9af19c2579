"""The HTTP/1.1 side of the server."""

from contextlib import suppress

import h11
import trio

from cursord.sim.http import HANGUPS, Connection, Exchange, Handler, Request


async def serve_http1(stream: trio.abc.Stream, opening: bytes, connection: Connection, handle: Handler) -> None:
    parser = h11.Connection(h11.SERVER)
    parser.receive_data(opening)
    with suppress(h11.RemoteProtocolError):
        while True:
            event = await _next_event(stream, parser)
            if not isinstance(event, h11.Request):
                return
            request = Request.parse(event.method.decode(), event.target.decode(), event.headers, connection)
            exchange = _Http1Exchange(stream, parser, request)
            if connection.mute:
                await trio.sleep_forever()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(exchange.watch_for_hangup)
                await handle(exchange)
                nursery.cancel_scope.cancel()
            if parser.our_state is not h11.DONE or parser.their_state is not h11.DONE:
                return
            parser.start_next_cycle()


async def _next_event(stream: trio.abc.Stream, parser: h11.Connection) -> object:
    while (event := parser.next_event()) is h11.NEED_DATA:
        parser.receive_data(bytes(await stream.receive_some()))
    return event


class _Http1Exchange(Exchange):
    def __init__(self, stream: trio.abc.Stream, parser: h11.Connection, request: Request) -> None:
        self.request = request
        self._stream = stream
        self._parser = parser
        self._body_read = trio.Event()

    async def watch_for_hangup(self) -> None:
        await self._body_read.wait()
        with suppress(*HANGUPS):
            while data := await self._stream.receive_some():
                self._parser.receive_data(bytes(data))
        self.reset_by_client = True
        self.request.connection.drop()

    async def receive(self) -> bytes:
        try:
            event = await _next_event(self._stream, self._parser)
        except (h11.RemoteProtocolError, *HANGUPS):
            await self.drop()
        if isinstance(event, h11.Data):
            return bytes(event.data)
        self._body_read.set()
        return b""

    async def respond(self, status: int, headers: dict[str, str]) -> None:
        self.request.status = status
        await self._write(h11.Response(status_code=status, headers=list(headers.items())))

    async def send(self, data: bytes) -> None:
        if data:
            await self._write(h11.Data(data))

    async def end(self, trailers: dict[str, str] | None = None) -> None:
        await self._write(h11.EndOfMessage(headers=list((trailers or {}).items())))

    async def reset(self, *, refused: bool = False) -> None:
        await self.drop()

    async def drop(self) -> None:
        self.request.connection.drop()
        await trio.sleep_forever()

    async def _write(self, event: h11.Event) -> None:
        data = self._parser.send(event)
        if data and not self.request.connection.mute:
            try:
                await self._stream.send_all(data)
            except HANGUPS:
                await self.drop()
