"""One HTTP/2 connection and the Runs on it. It has a reader and a writer; a Run has no task of its own."""

import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from math import inf

import h2.config
import h2.connection
import h2.events
import h2.exceptions
import httpcore2
import structlog
import trio
from h2.errors import ErrorCodes
from h2.settings import SettingCodes, Settings

from cursord.api.errors import Code, UpstreamError
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.transport.dialer import SOCKET_ERRORS, close_now
from cursord.transport.headers import bearer
from cursord.transport.prefilter import FramePrefilter, GoAway
from cursord.transport.response import RECEIVE_WINDOW, BaseStream, blocked_upload, own_fault
from cursord.transport.sleep import SleepWatch
from cursord.transport.tls import Socket
from cursord.wire.errors import interrupted
from cursord.wire.framing import enframe

log = structlog.get_logger()
logging.getLogger("hpack").setLevel(logging.INFO)  # At DEBUG it prints encoded headers, and so the token.

# The connection's credit is returned on arrival and a stream's when it is read, so an unread Run stalls only itself.
_CONNECTION_WINDOW = 4 * RECEIVE_WINDOW
_READ_BYTES = 256 << 10
_WRITE_BYTES = 256 << 10  # One write's size, and so the most that a small message waits behind on our side.


class Http2Blocked(UpstreamError):
    """The network path to the host does not carry HTTP/2, and is unlikely to do so soon."""

    def __init__(self, origin: Origin, cause: str, code: Code = Code.NETWORK_REFUSED) -> None:
        message = f'HTTP/2 to {origin.authority} failed: {cause}. Try transport = "http1" in config.toml.'
        super().__init__(code, message, retryable=code is not Code.NETWORK_REFUSED)
        self.cause = cause


class Http2Stream(BaseStream):
    """One Run on an HTTP/2 connection. It queues its own messages, and the connection's writer takes them."""

    def __init__(self, connection: "Connection", stream_id: int, headers: Mapping[str, str]) -> None:
        super().__init__(bearer(headers))
        self._gzip = headers.get("connect-content-encoding") == "gzip"
        self.connection = connection
        self.id = stream_id
        self.outbox: list[memoryview] = []
        self.credit = 0
        self.ended_by_server = False
        self.reused = False
        """The stream's connection was already in the pool, and may have died there unnoticed."""
        self.worth_repeating = False
        """The stream failed for a reason that another HTTP/2 connection may not share."""

    def _queue(self, message: bytes) -> None:
        head, payload = enframe(message, gzip=self._gzip)
        self.outbox += (memoryview(head), memoryview(payload))
        self.backlog += len(head) + len(payload)
        self.connection.upload(self)

    def take(self, room: int) -> bytes:
        """The start of the outbox. Small messages share a frame, since h2's work is by the frame."""
        pieces = []
        for piece in self.outbox:
            if len(piece) > room:
                break
            pieces.append(piece)
            room -= len(piece)
        del self.outbox[: len(pieces)]
        if self.outbox:
            pieces.append(self.outbox[0][:room])
            self.outbox[0] = self.outbox[0][room:]
        return b"".join(pieces)

    def _consumed(self, size: int) -> None:
        self.credit += size
        if self.credit >= RECEIVE_WINDOW // 4:
            self.connection.grant(self)

    def _release(self) -> None:
        self.connection.release(self)
        self.outbox.clear()


class Connection:
    """Multiplexes Runs over one socket, with flow control, PINGs and fair turns for uploads.

    `run` raises nothing when the connection breaks: every open stream ends with the UpstreamError instead.
    """

    def __init__(self, config: NetworkConfig, origin: Origin, socket: Socket, sleep: SleepWatch) -> None:
        self.origin = origin
        self.streams: dict[int, Http2Stream] = {}
        self.opened_at = trio.current_time()
        self.settled = trio.Event()
        """Set when the server's settings have come, or the connection has failed."""
        self.error: UpstreamError | None = None
        self.retired = False
        self.on_retire: Callable[[], None] | None = None
        self._config = config
        self._socket = socket
        self._sleep = sleep
        self._uploads: dict[Http2Stream, float] = {}  # When each stream with a backlog last moved, in turn order.
        self._writer = trio.lowlevel.ParkingLot()
        self._scope = trio.CancelScope()  # Has a deadline while a PING is unanswered.
        self._h2 = h2.connection.H2Connection(h2.config.H2Configuration(client_side=True))
        self._h2.local_settings = Settings(
            initial_values={SettingCodes.ENABLE_PUSH: 0, SettingCodes.INITIAL_WINDOW_SIZE: RECEIVE_WINDOW}
        )
        self._h2.max_inbound_frame_size = 2 * _READ_BYTES  # For the frames that the prefilter joins.
        self._h2.initiate_connection()
        self._top_up()

    @property
    def has_room(self) -> bool:
        return not self.retired and len(self.streams) < self._h2.remote_settings.max_concurrent_streams

    async def run(self) -> None:
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._read)
                    await self._write()
                    nursery.cancel_scope.cancel()
        except* (h2.exceptions.ProtocolError, ValueError):
            self.fail(Http2Blocked(self.origin, "the reply broke the protocol", Code.INTERRUPTED))
        except* SOCKET_ERRORS:
            self.fail(interrupted("the connection was reset"))
        except* httpcore2.WriteTimeout:
            self.fail(blocked_upload(self._config.upload_seconds))
        except* Exception:  # A bug here must cost one connection, not the daemon.
            log.exception("connection crashed")
            self.fail(own_fault())
        finally:
            self.fail(
                interrupted("the connection went silent" if self._scope.cancelled_caught else "cursord is stopping")
            )
            await close_now(self._socket)

    def open_stream(self, path: str, headers: Mapping[str, str]) -> Http2Stream:
        self.probe(self._config.ping_seconds)  # The PING travels with the request, and so adds no delay.
        stream = Http2Stream(self, self._h2.get_next_available_stream_id(), headers)
        target = {":method": "POST", ":scheme": self.origin.scheme, ":authority": self.origin.authority, ":path": path}
        self._h2.send_headers(stream.id, [*target.items(), *headers.items()])
        self.streams[stream.id] = stream
        return stream

    def probe(self, seconds: float) -> None:
        """Fail the connection unless the server shows life within `seconds`."""
        deadline = trio.current_time() + seconds
        if deadline < self._scope.deadline:
            self._scope.deadline = deadline
            self._h2.ping(bytes(8))
            self._writer.unpark()

    def retire(self) -> None:
        """Start nothing more here, and close once the open Runs have ended."""
        if not self.retired:
            self.retired = True
            self._writer.unpark()
            if self.on_retire:
                self.on_retire()

    def fail(self, error: UpstreamError) -> None:
        if self.error:
            return
        self.error = error
        if self.streams:
            log.info("connection lost", host=self.origin.authority, streams=len(self.streams), cause=error.message)
        for stream in list(self.streams.values()):
            stream.worth_repeating = stream.reused and not isinstance(error, Http2Blocked)
            stream.finish(error)
        self._scope.cancel()
        self.settled.set()
        self.retire()

    # What a stream asks for.

    def upload(self, stream: Http2Stream) -> None:
        if stream not in self._uploads:
            self._uploads[stream] = trio.current_time()
            self._writer.unpark()
            self._sleep.check()

    def grant(self, stream: Http2Stream) -> None:
        self._h2.increment_flow_control_window(stream.credit, stream.id)
        stream.credit = 0
        self._writer.unpark()

    def half_close(self, stream: Http2Stream) -> None:
        """End the request, or the whole stream if the window does not take the rest of it."""
        stream.backlog -= self._frame(stream, stream.backlog)
        if stream.outbox:
            stream.close()
        else:
            self._uploads.pop(stream, None)
            self._h2.end_stream(stream.id)
            self._writer.unpark()

    def release(self, stream: Http2Stream) -> None:
        del self.streams[stream.id]
        if not self.error:
            with suppress(h2.exceptions.NoSuchStreamError):  # The server may have reset it first.
                if stream.ended_by_server:
                    self._h2.end_stream(stream.id)
                else:
                    self._frame(stream, stream.backlog)
                    self._h2.reset_stream(stream.id, ErrorCodes.CANCEL)
        self._uploads.pop(stream, None)
        self._writer.unpark()

    # Writing.

    async def _write(self) -> None:
        while True:
            self._take_turns()
            if data := self._h2.data_to_send():
                await self._socket.write(data, self._config.upload_seconds)
                if len(data) >= _WRITE_BYTES:  # A PING may be queued behind an upload that is moving.
                    self._scope.deadline = max(
                        self._scope.deadline, trio.current_time() + self._config.keepalive_seconds
                    )
            elif self.retired and not self.streams:
                return
            else:
                await self._wait_for_work()

    def _take_turns(self) -> None:
        room = _WRITE_BYTES
        for stream in list(self._uploads):
            if room > 0 and stream in self._uploads and (size := self._frame(stream, room)):
                room -= size
                del self._uploads[stream]
                if stream.outbox:
                    self._uploads[stream] = trio.current_time()
                stream.sent(size)

    def _frame(self, stream: Http2Stream, limit: int) -> int:
        """Hand h2 as much of the stream's outbox as the windows allow, up to `limit`."""
        total = 0
        while stream.outbox:
            window = self._h2.local_flow_control_window(stream.id)
            if (room := min(window, self._h2.max_outbound_frame_size, limit - total)) <= 0:
                break
            data = stream.take(room)
            self._h2.send_data(stream.id, data)
            total += len(data)
        return total

    async def _wait_for_work(self) -> None:
        """Wait for something to write, or for the longest blocked upload to run out of time."""
        if not self._uploads:
            await self._writer.park()
            return
        stream, since = next(iter(self._uploads.items()))
        seconds = self._config.upload_seconds
        if trio.current_time() >= since + seconds:
            stream.finish(blocked_upload(seconds))
        else:
            with trio.move_on_at(since + seconds):
                await self._writer.park()

    # Reading.

    async def _read(self) -> None:
        prefilter = FramePrefilter()
        while data := await self._socket.read(_READ_BYTES):
            if self._scope.deadline != inf:
                self._scope.deadline = inf
            for frame in prefilter.feed(data):
                if isinstance(frame, GoAway):
                    self._go_away(frame)
                    continue
                events = self._h2.receive_data(frame)
                for event in events:
                    self._handle(event)
                if not events:  # Data for a stream that we have left, whose credit h2 returns by itself.
                    self._writer.unpark()
        self.fail(interrupted("the connection was closed"))

    def _handle(self, event: h2.events.Event) -> None:
        stream = self.streams.get(getattr(event, "stream_id", 0))
        match event:
            case h2.events.DataReceived():
                self._top_up()
                if stream:
                    stream.credit += event.flow_controlled_length - len(event.data)  # Padding.
                    stream.got_data(event.data)
            case h2.events.ResponseReceived() if stream:
                stream.got_headers(event.headers, int(dict(event.headers)[b":status"]))
            case h2.events.TrailersReceived() if stream:
                stream.got_headers(event.headers)
            case h2.events.StreamEnded() if stream:
                stream.ended_by_server = True
                stream.got_end()
            case h2.events.StreamReset() if stream:
                stream.worth_repeating = event.error_code == ErrorCodes.REFUSED_STREAM
                stream.finish(interrupted(f"it was reset ({getattr(event.error_code, 'name', event.error_code)})"))
                if event.error_code != ErrorCodes.NO_ERROR:
                    self.retire()
            case h2.events.RemoteSettingsChanged():
                self.settled.set()
                self._writer.unpark()
            case h2.events.WindowUpdated() | h2.events.PingReceived():
                self._writer.unpark()

    def _top_up(self) -> None:
        window = self._h2.inbound_flow_control_window
        if window < _CONNECTION_WINDOW // 2:
            self._h2.increment_flow_control_window(_CONNECTION_WINDOW - window)
            self._writer.unpark()

    def _go_away(self, frame: GoAway) -> None:
        log.debug("goaway", host=self.origin.authority, error_code=frame.error_code)
        if frame.error_code in (ErrorCodes.PROTOCOL_ERROR, ErrorCodes.HTTP_1_1_REQUIRED):
            self.fail(
                Http2Blocked(self.origin, f"the server said {ErrorCodes(frame.error_code).name}", Code.INTERRUPTED)
            )
        self.retire()
        for stream in [stream for stream in self.streams.values() if stream.id > frame.last_stream_id]:
            stream.worth_repeating = True
            stream.finish(interrupted("the server is closing the connection"))
