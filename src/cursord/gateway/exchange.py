"""One HTTP request and its response, over ASGI."""

import math
import zlib
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

import msgspec
import trio
from hypercorn.typing import ASGIReceiveCallable, ASGISendCallable, HTTPScope

from cursord.api.json_text import unsplittable
from cursord.gateway.errors import HttpError
from cursord.service.memory import MemoryBudget

MAX_BODY = 64 << 20  # As for a line on the socket.
BODY_SECONDS = 60


class HttpExchange:
    """Reads one request's body and writes its response. `started` says whether the status line has gone out."""

    def __init__(self, scope: HTTPScope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        self.method = scope["method"]
        self.path = scope["path"]
        self.query = dict(parse_qsl(scope["query_string"].decode("latin-1"), keep_blank_values=True))
        self.headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in scope["headers"]}
        self.started = False
        self._receive = receive
        self._send = send
        self._more_body = True
        self._hung_up = False

    async def body(self, budget: MemoryBudget) -> bytes:
        """Returns once the budget has room to decode the body. The caller releases this exchange from the budget."""
        encoding = self.headers.get("content-encoding", "").lower() or "identity"
        if encoding not in ("identity", "gzip", "deflate"):
            raise HttpError(415, "unsupported_encoding", "Send the body uncompressed, or with gzip or deflate.")
        if int(self.headers.get("content-length", 0)) > MAX_BODY:
            raise _too_large()
        data = await self._raw_body(budget)
        if encoding != "identity":
            await budget.reserve_arriving(self, MAX_BODY)
            data = await trio.to_thread.run_sync(_inflated, data)
        await budget.reserve_decoded(self, len(data))
        return data

    async def _raw_body(self, budget: MemoryBudget) -> bytes:
        chunks = []
        size = 0
        with trio.move_on_after(BODY_SECONDS) as reading:
            while self._more_body:
                chunks.append(await self._next_chunk())
                size += len(chunks[-1])
                if size > MAX_BODY:
                    raise _too_large()
                seconds_left = reading.relative_deadline
                reading.deadline = math.inf  # The client is not to blame for the time that it is kept waiting.
                await budget.reserve_arriving(self, size)
                reading.relative_deadline = max(seconds_left, 0)
        if self._more_body or self._hung_up:
            raise HttpError(408, "incomplete_body", "The request's body did not arrive. Send it again.")
        return b"".join(chunks)

    async def wait_for_hangup(self) -> None:
        while not self._hung_up:
            await self._next_chunk()

    async def send_json(self, status: int, value: object, headers: Mapping[str, str] = {}) -> None:
        data = msgspec.json.encode(value)
        await self._start(status, {"content-type": "application/json", "content-length": str(len(data)), **headers})
        await self._write(data)

    async def send_events(self, data: bytes) -> None:
        if not self.started:
            await self._start(200, {"content-type": "text/event-stream; charset=utf-8", "cache-control": "no-cache"})
        await self._write(unsplittable(data))

    async def close(self) -> None:
        """Many clients read nothing until they have sent it all, so the rest of a refused body is drained."""
        with trio.move_on_after(BODY_SECONDS):
            while self._more_body:
                await self._next_chunk()
        if self.started:
            await self._write(b"", more=False)

    async def _next_chunk(self) -> bytes:
        message: Any = await self._receive()
        self._hung_up = message["type"] == "http.disconnect"
        self._more_body = message.get("more_body", False)
        return bytes(message.get("body", b""))

    async def _start(self, status: int, headers: dict[str, str]) -> None:
        self.started = True
        encoded = [(name.encode(), value.encode()) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": encoded, "trailers": False})

    async def _write(self, data: bytes, *, more: bool = True) -> None:
        await self._send({"type": "http.response.body", "body": data, "more_body": more})


def _too_large() -> HttpError:
    return HttpError(413, "request_too_large", "The request is over 64 MiB. Send fewer or smaller images.")


def _inflated(data: bytes) -> bytes:
    try:
        data = zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, MAX_BODY + 1)  # 32: either kind of header.
    except zlib.error:
        raise HttpError(400, "invalid_argument", "The body is not compressed as its Content-Encoding says.") from None
    if len(data) > MAX_BODY:
        raise _too_large()
    return data
