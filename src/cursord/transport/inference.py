"""What sets a RunInference stream apart from a Run: the desktop client's headers, gzip, and an orderly end."""

import os
import platform
import secrets
import sys
from collections.abc import Callable, Mapping

import trio

from cursord.api.errors import Code, UpstreamError
from cursord.transport.http2 import Http2Stream
from cursord.transport.stream import Arrival

PATH = "/aiserver.v1.InferenceService/RunInference"
VERSION = "3.18.9"  # The desktop release that the schema comes from.

_COMMIT = "2ba48ff3f7514cc4643c52ca9f7b3173d9b66130"
_CLIENT_KEY = secrets.token_hex(32)
_NODE_ARCHITECTURES = {"x86_64": "x64", "aarch64": "arm64"}
_LAST_FRAME_SECONDS = 2  # What other clients allow for the last frame.


def desktop_headers(token: str, environ: Mapping[str, str]) -> dict[str, str]:
    """The only headers that are known to pass authentication. They override the common ones."""
    zone = environ.get("TZ", "").removeprefix(":") or os.path.realpath("/etc/localtime")
    zone = zone.rpartition("zoneinfo/")[2]
    return {
        "connect-accept-encoding": "gzip",
        "connect-content-encoding": "gzip",
        "user-agent": "connect-es/1.6.1",
        "cookie": f"CursorCookie=Cookie-{token[:15]}",
        "x-client-key": _CLIENT_KEY,
        "x-cursor-client-type": "ide",
        "x-cursor-client-commit": _COMMIT,
        "x-cursor-client-os": sys.platform,
        "x-cursor-client-arch": _NODE_ARCHITECTURES.get(platform.machine(), platform.machine()),
        "x-cursor-client-device-type": "desktop",
        "x-cursor-timezone": "UTC" if zone.startswith("/") else zone,
        "x-cursor-streaming": "true",
        "x-new-onboarding-completed": "false",
    }


def with_trace_id(headers: Mapping[str, str]) -> dict[str, str]:
    return {**headers, "x-amzn-trace-id": f"Root={headers['x-request-id']}"}


def refusal(need: str, cause: str) -> UpstreamError:
    return UpstreamError(Code.NETWORK_REFUSED, f"The inference channel needs {need}, but {cause}. Use --channel agent.")


class InferenceStream:
    """A `RunStream` whose `close` ends the request, and leaves the server a moment to end the response."""

    def __init__(self, stream: Http2Stream, nursery: trio.Nursery) -> None:
        self.on_drain: Callable[[], None] | None = None
        self._stream = stream
        self._nursery = nursery
        self._closed = False
        stream.on_drain = self._drained

    @property
    def backlog(self) -> int:
        return self._stream.backlog

    def send(self, message: bytes) -> None:
        if not self._closed:
            self._stream.send(message)

    async def receive(self) -> Arrival:
        return await self._stream.receive()

    def close(self) -> None:
        if not (self._closed or self._stream.finished):
            self._stream.connection.half_close(self._stream)
            self._nursery.start_soon(self._linger)
        self._closed = True

    def _drained(self) -> None:
        if self.on_drain:
            self.on_drain()

    async def _linger(self) -> None:
        with trio.move_on_after(_LAST_FRAME_SECONDS):
            while not (await self._stream.receive()).closed:
                pass
        self._stream.close()
