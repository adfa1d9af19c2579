"""HTTP/1.1 requests on kept-alive connections. Redirects are never followed."""

from collections import defaultdict
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any, NamedTuple

import httpcore2
import msgspec
import trio

from cursord.api.errors import Code, UpstreamError
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.transport.dialer import SOCKET_ERRORS, Dialer, close_now, http11, url
from cursord.transport.sleep import SleepWatch
from cursord.wire.errors import interrupted
from cursord.wire.framing import MAX_MESSAGE_BYTES

_MAX_IDLE = 16  # For each host. Enough for the appends of the Runs that stream at one time.


class Reply(NamedTuple):
    """A whole HTTP response."""

    status: int
    body: bytes

    def json(self) -> dict[str, Any]:
        """The body, if it is a JSON object, else an empty one."""
        try:
            return msgspec.json.decode(self.body, type=dict[str, Any])
        except (ValueError, RecursionError):
            return {}


class _Connection(NamedTuple):
    http: httpcore2.AsyncHTTP11Connection
    sleeps: int
    """How often the machine had slept when this was opened."""


class Http1:
    """An HTTP/1.1 client that keeps a few idle connections for each host.

    Any status is a reply. A timeout or a broken connection raises UpstreamError.
    """

    def __init__(self, config: NetworkConfig, dialer: Dialer, sleep: SleepWatch) -> None:
        self._idle_seconds = config.idle_http1_seconds
        self._dialer = dialer
        self._sleep = sleep
        self._idle: defaultdict[Origin, list[_Connection]] = defaultdict(list)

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
    ) -> AsyncIterator[httpcore2.Response]:
        async with self._exchange(await self._connection(origin), origin, "POST", path, headers, body) as response:
            yield response

    async def aclose(self) -> None:
        with trio.CancelScope(shield=True):
            for idle in self._idle.values():
                while idle:
                    await close_now(idle.pop().http)

    async def _connection(self, origin: Origin) -> _Connection:
        self._sleep.check()
        idle = self._idle[origin]
        while idle:
            connection = idle.pop()
            if connection.sleeps == self._sleep.sleeps and not connection.http.has_expired():
                return connection
            await close_now(connection.http)
        socket = await self._dialer.open(origin, "http/1.1")
        return _Connection(http11(origin, socket, self._idle_seconds), self._sleep.sleeps)

    @asynccontextmanager
    async def _exchange(
        self,
        connection: _Connection,
        origin: Origin,
        method: str,
        path: str,
        headers: Mapping[str, str],
        body: bytes,
    ) -> AsyncIterator[httpcore2.Response]:
        try:
            fields = {**headers, "host": origin.authority}
            async with connection.http.stream(
                method, url(origin, path), headers=[*fields.items()], content=body or None
            ) as response:
                yield response
        except httpcore2.ConnectionNotAvailable:  # The server hung up while it was idle, and nothing was sent.
            async with self._exchange(await self._connection(origin), origin, method, path, headers, body) as response:
                yield response
        except SOCKET_ERRORS:
            # The cause stays out: it can quote the request, whose path or headers are secret.
            raise interrupted(f"{origin.authority} closed the connection") from None
        finally:
            if connection.http.is_idle() and len(self._idle[origin]) < _MAX_IDLE:
                self._idle[origin].append(connection)
            else:
                await close_now(connection.http)
