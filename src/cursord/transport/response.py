"""The half of a Run that both HTTP versions share: from status, headers and body to messages and an end."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import trio

from cursord.api.errors import Code, UpstreamError
from cursord.transport.stream import Arrival
from cursord.wire.errors import empty_stream, from_grpc_status, from_response, interrupted
from cursord.wire.framing import MAX_MESSAGE_BYTES, Decoder

# The most that may arrive for a Run that nobody reads. It also bounds throughput: 80 MB/s at a round trip of 50 ms.
RECEIVE_WINDOW = 4 << 20
_MAX_ERROR_BYTES = 64 << 10  # Error objects are under a kilobyte; anything longer is a proxy's page.


class BaseStream(ABC):
    """A `RunStream` without its transport: a subclass queues the bytes, and reports what arrives."""

    transient_statuses = False

    def __init__(self, secret: str) -> None:
        self.on_drain: Callable[[], None] | None = None
        self.backlog = 0
        self.status: int | None = None
        self.finished = False
        """Nothing more will be sent or arrive, though some of what arrived may be unread."""
        self._secret = secret
        self._decoder = Decoder(secret)
        self._error_body = b""
        self._error: UpstreamError | None = None
        self._unread = 0
        self._empty = True
        self._changed = trio.lowlevel.ParkingLot()

    @abstractmethod
    def _queue(self, message: bytes) -> None: ...

    @abstractmethod
    def _consumed(self, size: int) -> None:
        """The reader took `size` bytes, so as many more may come."""

    @abstractmethod
    def _release(self) -> None:
        """Let go of the connection."""

    @property
    def _has_news(self) -> bool:
        return self._unread > 0 or self.finished or self._decoder.ready

    def send(self, message: bytes) -> None:
        if len(message) > MAX_MESSAGE_BYTES:
            problem = f"A message for Cursor is over the limit of {MAX_MESSAGE_BYTES >> 20} MiB. Send less at once."
            self.finish(UpstreamError(Code.LIMIT_EXCEEDED, problem))
        elif not self.finished:
            self._queue(message)

    async def receive(self) -> Arrival:
        decoder = self._decoder
        if self._has_news:
            await trio.lowlevel.checkpoint()
        while not self._has_news:
            await self._changed.park()
        messages = decoder.take()
        if decoder.ended:
            self.close()
            return Arrival(messages, True, decoder.error)
        if decoder.ready:  # Grant no more window until the decoder's messages have been read.
            return Arrival(messages)
        if self.finished:
            return Arrival(messages, True, self._error)
        size = self._unread
        self._unread = 0
        self._consumed(size)
        return Arrival(messages)

    def close(self) -> None:
        self.finish(interrupted("it was closed from this end"))

    async def start(self, first: bytes, seconds: float) -> bool:
        """Send `first` and wait for the response headers. They have `seconds` from the end of the upload."""

        def start_clock() -> None:
            headers_scope.deadline = trio.current_time() + seconds

        try:
            with trio.CancelScope() as headers_scope:
                self.on_drain = start_clock
                self.send(first)
                await self._until(lambda: self.status is not None or self.finished)
            if self.status is None and self._error:
                raise self._error
        except BaseException:
            self.close()
            raise
        self.on_drain = None
        if self.status is None:
            self.close()
        return self.status is not None

    async def _until(self, condition: Callable[[], bool]) -> None:
        while not condition():
            await self._changed.park()

    # What the connection reports.

    def got_headers(self, fields: Iterable[tuple[bytes, bytes]], status: int | None = None) -> None:
        """The response's headers, or with no status its trailers."""
        self.status = status or self.status
        headers = {name.lower(): value.decode(errors="replace") for name, value in fields}
        if headers.get(b"grpc-status", "0") != "0":
            self.finish(from_grpc_status(headers[b"grpc-status"], headers.get(b"grpc-message", ""), self._secret))
        self._changed.unpark_all()

    def got_data(self, data: bytes) -> None:
        if self.status != 200:
            self._error_body += data
            if len(self._error_body) > _MAX_ERROR_BYTES:
                self.got_end()
        elif data:
            self._empty = False
            self._decoder.feed(data)
            self._unread += len(data)
            self._changed.unpark_all()

    def got_end(self) -> None:
        self.finish(empty_stream() if self._empty else interrupted("it ended before its last frame"))

    def sent(self, size: int) -> None:
        self.backlog -= size
        if not self.backlog and self.on_drain:
            self.on_drain()

    def finish(self, error: UpstreamError) -> None:
        """End the stream. `error` is the outcome unless the status or a last frame says otherwise."""
        if self.finished:
            return
        if self.status not in (None, 200):
            error = from_response(self.status or 0, self._error_body, self._secret, transient=self.transient_statuses)
        self.finished = True
        self._error = error
        self.on_drain = None
        self._release()
        self.backlog = 0
        self._changed.unpark_all()


def blocked_upload(seconds: float) -> UpstreamError:
    message = f"An upload to Cursor was blocked for {seconds:g} s. Check your network and try again."
    return UpstreamError(Code.STALLED, message, retryable=True)


def own_fault() -> UpstreamError:
    return interrupted("cursord met a fault of its own, which its log describes")
