"""An opt-in record of a turn's traffic, safe to attach to a bug report."""

import secrets
import time
from collections import deque
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

import msgspec
import structlog
import trio
from google.protobuf.message import Message

import cursord
from cursord.api.errors import CursordError
from cursord.api.messages import Notice
from cursord.transport.stream import Arrival, RunStream
from cursord.wire.capture import shape

log = structlog.get_logger()

MAX_LINES = 50_000  # The latest are kept, since a failure comes last.


class Capture:
    """Collects the shapes of the messages on every Run of one turn, and saves them when it ends."""

    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "captures" / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}.jsonl"
        self._began = trio.current_time()
        self._lines: deque[bytes] = deque(maxlen=MAX_LINES)

    @property
    def notices(self) -> list[Notice]:
        return [{"code": "CAPTURE", "text": f"When this turn ends, its traffic is saved in {self.path}."}]

    def note(self, **fields: Any) -> None:
        self._lines.append(msgspec.json.encode({"at": round(trio.current_time() - self._began, 4), **fields}))

    async def tap(
        self, opened: Awaitable[RunStream], first: bytes, up: type[Message], down: type[Message]
    ) -> RunStream:
        self.note(opens=up.DESCRIPTOR.full_name, up=shape(up, first))
        try:
            return _Tapped(await opened, self, up, down)
        except CursordError as error:
            self.note(closed=error.code)
            raise

    async def save(self) -> None:
        lines = [msgspec.json.encode({"cursord": cursord.__version__}), *self._lines, b""]

        def write() -> None:
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            self.path.touch(mode=0o600)
            self.path.write_bytes(b"\n".join(lines))

        try:
            await trio.to_thread.run_sync(write)
        except OSError as error:
            log.warning("capture not saved", reason=error.strerror)


class _Tapped:
    def __init__(self, stream: RunStream, capture: Capture, up: type[Message], down: type[Message]) -> None:
        self.on_drain: Callable[[], None] | None = None
        self._stream = stream
        self._capture = capture
        self._up = up
        self._down = down
        stream.on_drain = self._drained

    @property
    def backlog(self) -> int:
        return self._stream.backlog

    def send(self, message: bytes) -> None:
        self._capture.note(up=shape(self._up, message))
        self._stream.send(message)

    async def receive(self) -> Arrival:
        arrival = await self._stream.receive()
        for message in arrival.messages:
            self._capture.note(down=shape(self._down, message))
        if arrival.closed:  # The code only: Cursor's explanation can quote the request.
            self._capture.note(closed=arrival.error.code if arrival.error else "cleanly")
        return arrival

    def close(self) -> None:
        self._stream.close()

    def _drained(self) -> None:
        if self.on_drain:
            self.on_drain()
