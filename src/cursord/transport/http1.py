"""HTTP/1.1 requests on kept-alive connections. Redirects are never followed."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import httpcore
import msgspec
import trio

from cursord.api.errors import Code
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.transport.dialer import SOCKET_ERRORS, Dialer, hang_up, http11, url
from cursord.transport.sleep import SleepWatch
from cursord.wire.errors import UpstreamError, interrupted
from cursord.wire.framing import MAX_MESSAGE_BYTES

_MAX_IDLE = 16  # For each host. Enough for the appends of the Runs that stream at one time.


class Reply(NamedTuple):
    status: int
    body: bytes

    def json(self) -> dict[str, Any]:
        """The body, if it is a JSON object, else an empty one."""
        try:
            return msgspec.json.decode(self.body, type=dict[str, Any])
        except (ValueError, RecursionError):
            return {}


class Http1:
    def __init__(self, config: NetworkConfig, dialer: Dialer, sleep: SleepWatch) -> None:
        self._idle_seconds = config.idle_http1_seconds
        self._dialer = dialer
        self._sleep = sleep
        self._idle: defaultdict[Origin, list[tuple[int, httpcore.AsyncHTTP11Connection]]] = defaultdict(list)

    async def request(
        self, origin: Origin, method: str, path: str, headers: Mapping[str, str], body: bytes, timeout: float
    ) -> Reply:
        connected = False
        with trio.move_on_after(timeout):
            connection = await self._connection(origin)
            connected = True
            async with self._exchange(connection, origin, method, path, headers, body) as response:
                content = bytearray()
                async for piece in response.aiter_stream():
                    content += piece
                    if len(content) > MAX_MESSAGE_BYTES:
                        raise interrupted(f"a reply passed the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
                return Reply(response.status, bytes(content))
        message = f"{origin.authority} did not answer in {timeout:g} s. Check your network and proxy settings."
        raise UpstreamError(Code.STALLED if connected else Code.OFFLINE, message, retryable=True)

    @asynccontextmanager
    async def stream(
        self, origin: Origin, path: str, headers: Mapping[str, str], body: bytes
    ) -> AsyncIterator[httpcore.Response]:
        async with self._exchange(await self._connection(origin), origin, "POST", path, headers, body) as response:
            yield response

    async def aclose(self) -> None:
        with trio.CancelScope(shield=True):
            for idle in self._idle.values():
                while idle:
                    await hang_up(idle.pop()[1])

    async def _connection(self, origin: Origin) -> httpcore.AsyncHTTP11Connection:
        self._sleep.check()
        idle = self._idle[origin]
        while idle:
            sleeps, connection = idle.pop()
            if sleeps == self._sleep.sleeps and not connection.has_expired():
                return connection
            await hang_up(connection)
        return http11(origin, await self._dialer.open(origin, "http/1.1"), self._idle_seconds)

    @asynccontextmanager
    async def _exchange(
        self,
        connection: httpcore.AsyncHTTP11Connection,
        origin: Origin,
        method: str,
        path: str,
        headers: Mapping[str, str],
        body: bytes,
    ) -> AsyncIterator[httpcore.Response]:
        sleeps = self._sleep.sleeps
        try:
            fields = {**headers, "host": origin.authority}
            async with connection.stream(
                method, url(origin, path), headers=[*fields.items()], content=body or None
            ) as response:
                yield response
        except SOCKET_ERRORS:
            # The cause stays out: it can quote the request, whose path or headers are secret.
            raise interrupted(f"{origin.authority} closed the connection") from None
        finally:
            if connection.is_idle() and len(self._idle[origin]) < _MAX_IDLE:
                self._idle[origin].append((sleeps, connection))
            else:
                await hang_up(connection)
