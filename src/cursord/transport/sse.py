"""A Run over HTTP/1.1: one long RunSSE response down, and a BidiAppend request for each message up."""

from collections import deque
from collections.abc import Mapping
from itertools import count
from math import ceil

import structlog
import trio

from cursord.api.errors import Code, UpstreamError
from cursord.config.network import NetworkConfig
from cursord.generated.agent import BidiRequestId
from cursord.generated.aiserver import BidiAppendRequest
from cursord.net.origin import Origin
from cursord.transport.headers import bearer
from cursord.transport.http1 import Http1
from cursord.transport.response import RECEIVE_WINDOW, BaseStream, blocked_upload, own_fault
from cursord.transport.sleep import SleepWatch
from cursord.wire.errors import from_response
from cursord.wire.framing import prefix

log = structlog.get_logger()

_DOWN = "/agent.v1.AgentService/RunSSE"
_UP = "/aiserver.v1.BidiService/BidiAppend"
_SLOWEST_UPLOAD = 64 << 10  # Bytes a second.
# An append also fails when its Run has just ended. The Run's own last frames then say more, so they get a head start.
_LAST_FRAMES_SECONDS = 0.5


class SseStream(BaseStream):
    """One Run over HTTP/1.1. `run` moves its bytes, and a failure ends the stream instead of raising."""

    transient_statuses = True

    def __init__(
        self, config: NetworkConfig, http: Http1, sleep: SleepWatch, origin: Origin, headers: Mapping[str, str]
    ) -> None:
        super().__init__(bearer(headers))
        self._config = config
        self._http = http
        self._sleep = sleep
        self._origin = origin
        self._headers = headers
        self._id = BidiRequestId(request_id=headers["x-request-id"])
        self._outbox: deque[bytes] = deque()
        self._scope = trio.CancelScope()
        sleep.listeners.add(self.finish)

    async def run(self) -> None:
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._upload)
                    try:
                        await self._download()
                    except UpstreamError as error:
                        self.finish(error)
        except Exception:  # A bug here must cost one Run, not the daemon.
            log.exception("stream crashed")
            self.finish(own_fault())

    def _queue(self, message: bytes) -> None:
        self._outbox.append(message)
        self.backlog += len(message)
        self._changed.unpark_all()
        self._sleep.check()

    def _consumed(self, size: int) -> None:
        self._changed.unpark_all()

    def _release(self) -> None:
        self._sleep.listeners.discard(self.finish)
        self._outbox.clear()
        self._scope.cancel()

    async def _download(self) -> None:
        request = self._id.SerializeToString()
        headers = {**self._headers, "x-cursor-streaming": "true", "accept-encoding": "identity"}
        async with self._http.stream(self._origin, _DOWN, headers, prefix(request) + request) as response:
            self.got_headers(response.headers, response.status)
            async for piece in response.aiter_stream():
                self.got_data(piece)
                while self._unread >= RECEIVE_WINDOW:
                    await self._changed.park()
        self.got_end()

    async def _upload(self) -> None:
        with trio.move_on_after(self._config.first_append_seconds):
            await self._until(lambda: self.status == 200)
        if self.status not in (None, 200):
            return
        try:
            for number in count():
                await self._until(lambda: bool(self._outbox))
                if self.finished:
                    return
                await self._append(self._outbox.popleft(), number)
        except UpstreamError as error:  # The append may have arrived, so it is never sent again.
            await trio.sleep(_LAST_FRAMES_SECONDS)
            self.finish(error)

    async def _append(self, message: bytes, number: int) -> None:
        body = BidiAppendRequest(data=message.hex(), request_id=self._id, append_seqno=number).SerializeToString()
        headers = {**self._headers, "content-type": "application/proto"}
        seconds = self._config.upload_seconds + ceil(len(body) / _SLOWEST_UPLOAD)
        try:
            reply = await self._http.request(self._origin, "POST", _UP, headers, body, seconds)
        except UpstreamError as error:
            raise blocked_upload(seconds) if error.code is Code.STALLED else error from None
        if reply.status != 200:
            raise from_response(reply.status, reply.body, self._secret, transient=True)
        if not self.finished:
            self.sent(len(message))
