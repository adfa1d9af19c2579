"""One HTTP request and its response, over ASGI."""

from typing import Any

import msgspec
import trio
from hypercorn.typing import ASGIReceiveCallable, ASGISendCallable, HTTPScope

from cursord.gateway.errors import Refusal

MAX_BODY = 64 << 20  # As for a line on the socket.
BODY_SECONDS = 60


class Exchange:
    def __init__(self, scope: HTTPScope, receive: ASGIReceiveCallable, send: ASGISendCallable) -> None:
        self.method, self.path = scope["method"], scope["path"]
        self.headers = {name.decode("latin-1").lower(): value.decode("latin-1") for name, value in scope["headers"]}
        self.started = False
        self._receive, self._send = receive, send
        self._more_body = True
        self._hung_up = False

    async def body(self) -> bytes:
        too_large = Refusal(413, "request_too_large", "The request is over 64 MiB. Send fewer or smaller images.")
        if int(self.headers.get("content-length", 0)) > MAX_BODY:
            raise too_large
        chunks, size = [], 0
        with trio.move_on_after(BODY_SECONDS):
            while self._more_body:
                chunks.append(await self._next_chunk())
                if (size := size + len(chunks[-1])) > MAX_BODY:
                    raise too_large
        if self._more_body or self._hung_up:
            raise Refusal(408, "incomplete_body", "The request's body did not arrive. Send it again.")
        return b"".join(chunks)

    async def wait_for_hangup(self) -> None:
        while not self._hung_up:
            await self._next_chunk()

    async def send_json(self, status: int, value: object) -> None:
        data = msgspec.json.encode(value)
        headers = {"content-type": "application/json", "content-length": str(len(data))}
        await self._start(status, headers | ({"www-authenticate": "Bearer"} if status == 401 else {}))
        await self._write(data)

    async def send_events(self, data: bytes) -> None:
        if not self.started:
            await self._start(200, {"content-type": "text/event-stream", "cache-control": "no-cache"})
        await self._write(data)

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
