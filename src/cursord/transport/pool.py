"""HTTP/2 connections: shared by Runs, added at the stream limit, replaced with age, and kept warm."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from math import inf

import structlog
import trio

from cursord.api.errors import Code, UpstreamError
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.transport.dialer import Dialer, close_now
from cursord.transport.http2 import Connection, Http2Blocked, Http2Stream
from cursord.transport.single_flight import SingleFlight
from cursord.transport.sleep import SleepWatch
from cursord.wire.errors import interrupted

log = structlog.get_logger()

# A server that restarts may turn a request away twice: on the old connection, and on one made as it went down.
_ATTEMPTS = 3


class Pool:
    """Finds or opens an HTTP/2 connection for each Run, and keeps one ready for a while after the last Run.

    `open` raises Http2Blocked if HTTP/2 cannot get through, and UpstreamError for any other failure.
    """

    def __init__(self, config: NetworkConfig, nursery: trio.Nursery, dialer: Dialer, sleep: SleepWatch) -> None:
        self._config = config
        self._nursery = nursery
        self._dialer = dialer
        self._sleep = sleep
        self.connections: list[Connection] = []
        self._dialling: defaultdict[Origin, SingleFlight] = defaultdict(lambda: SingleFlight(nursery))
        self._wanted_at: defaultdict[Origin, float] = defaultdict(lambda: -inf)
        sleep.listeners.add(self._drop_all)

    async def open(
        self, origin: Origin, path: str, headers: Callable[[], Mapping[str, str]], first: bytes
    ) -> Http2Stream:
        """Start a stream with `first`, and return it at the response headers. Each attempt calls `headers`."""
        attempts = _ATTEMPTS
        while True:
            pooled = self._available(origin)
            connection = await self._acquire(origin)
            stream = connection.open_stream(path, headers())
            stream.reused = connection is pooled
            try:
                if await stream.start(first, self._config.headers_seconds):
                    return stream
            except UpstreamError:
                attempts -= 1
                if not (attempts and stream.worth_repeating):
                    raise
            else:
                connection.retire()
                raise Http2Blocked(origin, f"no response headers in {self._config.headers_seconds:g} s", Code.STALLED)

    def warm(self, origin: Origin) -> None:
        self._wanted_at[origin] = trio.current_time()
        self._sleep.check()
        self._replenish(origin)

    async def _acquire(self, origin: Origin) -> Connection:
        self._wanted_at[origin] = trio.current_time()
        self._sleep.check()
        while not (connection := self._available(origin)):
            await self._dialling[origin].run(partial(self._connect, origin))
        return connection

    def _available(self, origin: Origin) -> Connection | None:
        born_after = trio.current_time() - self._config.max_age_seconds
        usable = (c for c in self.connections if c.origin == origin and c.has_room and c.opened_at > born_after)
        return next(usable, None)

    def _replenish(self, origin: Origin) -> None:
        if self._is_wanted(origin) and not self._available(origin):
            self._dialling[origin].start(partial(self._connect, origin))

    def _is_wanted(self, origin: Origin) -> bool:
        return trio.current_time() - self._wanted_at[origin] < self._config.warm_seconds

    async def _connect(self, origin: Origin) -> None:
        socket = await self._dialer.open(origin, "h2", "http/1.1")
        tls = socket.get_extra_info("ssl_object")
        if origin.scheme == "https" and tls.selected_alpn_protocol() != "h2":
            await close_now(socket)
            raise Http2Blocked(origin, "TLS did not negotiate it, as is usual behind an inspecting proxy")
        connection = Connection(self._config, origin, socket, self._sleep)
        self._nursery.start_soon(self._serve, connection)
        # The server's settings hold its stream limit, and prove that it speaks HTTP/2.
        with trio.move_on_after(self._config.headers_seconds):
            await connection.settled.wait()
        if not connection.settled.is_set():
            connection.fail(Http2Blocked(origin, "the server sent no settings", Code.STALLED))
        elif not connection.has_room:
            connection.fail(interrupted("the server accepts no streams"))
        if connection.error:
            raise connection.error
        log.debug("connected", host=origin.authority)
        connection.on_retire = partial(self._replace, connection)
        self.connections.append(connection)

    async def _serve(self, connection: Connection) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_alive, connection)
            await connection.run()
            nursery.cancel_scope.cancel()
        if connection in self.connections:
            self.connections.remove(connection)

    async def _keep_alive(self, connection: Connection) -> None:
        config = self._config
        origin = connection.origin
        while True:
            await trio.sleep(config.keepalive_seconds)
            self._sleep.check()
            if connection.streams:
                self._wanted_at[origin] = trio.current_time()
            spare = not connection.streams and not (self._is_wanted(origin) and self._available(origin) is connection)
            if spare or trio.current_time() - connection.opened_at >= config.max_age_seconds:
                connection.retire()
            connection.probe(config.keepalive_seconds)

    def _replace(self, connection: Connection) -> None:
        # A server that drops each connection at once must not be dialled in a loop.
        lasted = trio.current_time() - connection.opened_at >= self._config.keepalive_seconds
        if lasted and not self._nursery.cancel_scope.cancel_called:
            self._replenish(connection.origin)

    def _drop_all(self, error: UpstreamError) -> None:
        for connection in self.connections:
            connection.fail(error)
            self._replenish(connection.origin)
