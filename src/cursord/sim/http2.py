"""The HTTP/2 side of the server, with flow control in both directions."""

import struct
from collections import deque
from collections.abc import Callable
from contextlib import suppress

import h2.config
import h2.connection
import h2.events
import h2.exceptions
import trio
from h2.errors import ErrorCodes
from h2.settings import SettingCodes

from cursord.sim.http import HANGUPS, Connection, Exchange, Handler, Request, Signal
from cursord.sim.switches import Switches

CONNECTION_CREDIT = 1 << 24  # Ample, so that only stream windows hold a client back.
BACKLOG = 1 << 18  # Senders wait while this much is unwritten.


class Http2Server:
    """Serves one HTTP/2 connection, with a task for each request. A protocol error is recorded as a violation."""

    def __init__(
        self,
        stream: trio.abc.Stream,
        connection: Connection,
        switches: Switches,
        handle: Handler,
        violate: Callable[[str], None],
    ) -> None:
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False))
        self.changed = Signal()
        self.outbox = bytearray()
        self.writing = False
        self.window = switches.window
        self._stream = stream
        self._connection = connection
        self._switches = switches
        self._limit = switches.stream_limit
        self._handle = handle
        self._violate = violate
        self._exchanges: dict[int, _Http2Exchange] = {}
        self._going_away = False
        self._uncredited = 0
        connection.goaway = self._goaway

    async def serve(self, data: bytes) -> None:
        # Settings sent as an update bind only once acknowledged, which is what the protocol asks.
        self.h2.initiate_connection()
        self.h2.clear_outbound_data_buffer()
        self.h2.update_settings(
            {SettingCodes.MAX_CONCURRENT_STREAMS: self._limit, SettingCodes.INITIAL_WINDOW_SIZE: self.window}
        )
        self.h2.increment_flow_control_window(CONNECTION_CREDIT)
        self.flush()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._write)
            with suppress(*HANGUPS):
                while data and (self._connection.mute or self._receive(data, nursery)):
                    data = bytes(await self._stream.receive_some())
            nursery.cancel_scope.cancel()

    def flush(self) -> None:
        self.outbox += self.h2.data_to_send()
        self.changed.notify()

    async def _write(self) -> None:
        with suppress(*HANGUPS):
            while True:
                await self.changed.until(lambda: self.outbox)
                data = self.outbox
                self.outbox = bytearray()
                self.writing = True
                if not self._connection.mute:
                    await self._stream.send_all(data)
                self.writing = False
                self.changed.notify()
        self._connection.drop()

    def _goaway(self) -> None:
        # Written by hand, because h2 would refuse to finish the open streams afterwards.
        self._going_away = True
        self.outbox += b"\0\0\x08\x07\0\0\0\0\0" + struct.pack(">II", self.h2.highest_inbound_stream_id, 0)
        self.flush()

    def _receive(self, data: bytes, nursery: trio.Nursery) -> bool:
        try:
            events = self.h2.receive_data(data)
        except h2.exceptions.ProtocolError as error:
            # Node answers a GOAWAY with its own, and goes on with its open streams. That is legal, but h2 refuses it.
            if not (self._going_away and "ConnectionState.CLOSED" in str(error)):
                self._violate(f"HTTP/2 protocol error: {error!r}")
            return False
        if any(isinstance(event, h2.events.ConnectionTerminated) for event in events):
            return False
        for event in events:
            exchange = self._exchanges.get(getattr(event, "stream_id", 0))
            match event:
                case h2.events.RequestReceived():
                    self._open(event, nursery)
                case h2.events.DataReceived():
                    self._uncredited += event.flow_controlled_length
                    if exchange and event.data:
                        exchange.inbox.append(event.data)
                case h2.events.StreamEnded() if exchange:
                    exchange.inbox.append(b"")
                case h2.events.StreamReset() if exchange:
                    exchange.reset_by_client = True
                    exchange.scope.cancel()
                case h2.events.PingReceived():
                    self._connection.pings += 1
                    self._connection.mute = not self._switches.answer_pings
        if self._uncredited > CONNECTION_CREDIT // 2:
            self.h2.increment_flow_control_window(self._uncredited)
            self._uncredited = 0
        self.flush()
        return True

    def _open(self, event: h2.events.RequestReceived, nursery: trio.Nursery) -> None:
        if self._going_away or self.h2.open_inbound_streams > self._limit <= len(self._exchanges):
            with suppress(h2.exceptions.StreamClosedError):
                self.h2.reset_stream(event.stream_id, ErrorCodes.REFUSED_STREAM)
            return
        headers = dict(event.headers)
        request = Request.parse(
            headers[b":method"].decode(), headers.get(b":path", b"").decode(), headers.items(), self._connection
        )
        self._exchanges[event.stream_id] = exchange = _Http2Exchange(self, event.stream_id, request)
        nursery.start_soon(self._answer, exchange)

    async def _answer(self, exchange: "_Http2Exchange") -> None:
        with exchange.scope:
            await self._handle(exchange)
        del self._exchanges[exchange.id]


class _Http2Exchange(Exchange):
    def __init__(self, server: Http2Server, stream_id: int, request: Request) -> None:
        self.id = stream_id
        self.request = request
        self.inbox: deque[bytes] = deque()
        self.scope = trio.CancelScope()
        self._server = server
        self._h2 = server.h2
        self._uncredited = 0

    async def receive(self) -> bytes:
        await self._server.changed.until(lambda: self.inbox)
        data = self.inbox.popleft()
        self._uncredited += len(data)
        if data and self._uncredited >= self._server.window // 2:
            await self._apply(lambda: self._h2.increment_flow_control_window(self._uncredited, self.id))
            self._uncredited = 0
        return data

    async def respond(self, status: int, headers: dict[str, str]) -> None:
        self.request.status = status
        await self._apply(lambda: self._h2.send_headers(self.id, [(":status", str(status)), *headers.items()]))

    async def send(self, data: bytes) -> None:
        rest = memoryview(data)

        def send_piece() -> None:
            nonlocal rest
            size = min(self._room(), self._h2.max_outbound_frame_size)
            self._h2.send_data(self.id, bytes(rest[:size]))
            rest = rest[size:]

        while rest:
            await self._server.changed.until(lambda: self._room() > 0 and len(self._server.outbox) < BACKLOG)
            await self._apply(send_piece)

    async def end(self, trailers: dict[str, str] | None = None) -> None:
        if trailers:
            await self._apply(lambda: self._h2.send_headers(self.id, list(trailers.items()), end_stream=True))
        else:
            await self._apply(lambda: self._h2.end_stream(self.id))

    async def reset(self, *, refused: bool = False) -> None:
        code = ErrorCodes.REFUSED_STREAM if refused else ErrorCodes.INTERNAL_ERROR
        await self._apply(lambda: self._h2.reset_stream(self.id, code))

    async def drop(self) -> None:
        await self._server.changed.until(lambda: not self._server.outbox and not self._server.writing)
        self.request.connection.drop()
        await trio.sleep_forever()

    def _room(self) -> int:
        try:
            return self._h2.local_flow_control_window(self.id)
        except h2.exceptions.NoSuchStreamError:
            return 0

    async def _apply(self, operation: Callable[[], object]) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        with suppress(h2.exceptions.StreamClosedError, KeyError):  # h2 raises KeyError for a stream it has forgotten.
            operation()
        self._server.flush()
