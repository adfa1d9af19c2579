"""Which HTTP version carries a Run.

Only a failure before the response headers moves a Run to HTTP/1.1. Nothing has come back by then, so no output or
tool call can be repeated, and the HTTP/2 stream is reset first.
"""

from collections.abc import Mapping
from math import inf

import structlog
import trio

from cursord.api.errors import Code, UpstreamError
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.transport.headers import Caller, RequestIds
from cursord.transport.http1 import Http1
from cursord.transport.http2 import Http2Blocked
from cursord.transport.pool import Pool
from cursord.transport.routes import Route, Routes
from cursord.transport.sleep import SleepWatch
from cursord.transport.sse import SseStream
from cursord.transport.stream import RunStream

log = structlog.get_logger()

_RUN = "/agent.v1.AgentService/Run"


class TransportSelector:
    """Opens each Run over HTTP/2, or falls back to HTTP/1.1 and remembers for a while that HTTP/2 is blocked.

    `open` raises UpstreamError if no permitted transport gets response headers.
    """

    def __init__(
        self,
        config: NetworkConfig,
        nursery: trio.Nursery,
        api: Origin,
        routes: Routes,
        pool: Pool,
        http: Http1,
        sleep: SleepWatch,
    ) -> None:
        self._config = config
        self._nursery = nursery
        self._api = api
        self._routes = routes
        self._pool = pool
        self._http = http
        self._sleep = sleep
        self._blocked_until = -inf
        self._blocked_by = ""
        self._http1_at = -inf
        self.route = Route(None)
        """The route of the latest Run."""
        self.http1_streams = 0

    def choice(self) -> tuple[str, str]:
        """The transport of the next Run, and why."""
        if self._config.transport != "auto":
            return self._config.transport, "set in config.toml"
        if self.route.http1_only:
            return "http1", "Cursor's server config asks for it"
        if trio.current_time() < self._blocked_until:
            return "http1", f"HTTP/2 failed: {self._blocked_by}"
        return "http2", "the default"

    async def open(self, first: bytes, caller: Caller, headers: Mapping[str, str], ids: RequestIds) -> RunStream:
        if agent := await self._agent_host(caller):
            try:
                return await self._pool.open(agent, _RUN, lambda: ids.next_attempt(headers), first)
            except UpstreamError as error:
                if self._config.transport == "http2" or error.code is Code.LIMIT_EXCEEDED:
                    raise
                log.info("falling back to HTTP/1.1", cause=error.message)
                if isinstance(error, Http2Blocked):
                    self._blocked_until = trio.current_time() + self._config.fallback_seconds
                    self._blocked_by = error.cause
        return await self._open_http1(first, ids.next_attempt(headers))

    async def warm(self, caller: Caller) -> None:
        if agent := await self._agent_host(caller):
            self._pool.warm(agent)

    async def reroute(self, caller: Caller) -> bool:
        """After a regional refusal: whether another attempt would go somewhere else."""
        if self._config.transport == "http1":
            return False
        # HTTP/1.1 goes to the API host, which serves no team that is bound to a region.
        over_http1 = trio.current_time() - self._http1_at < self._config.lookup_retry_seconds
        moved = await self._routes.refresh(caller, insist_on_http2=over_http1)
        self._blocked_until = -inf
        return moved or over_http1

    async def _agent_host(self, caller: Caller) -> Origin | None:
        """Where to go by HTTP/2, unless the Run should use HTTP/1.1."""
        if self._config.transport == "http1":
            return None
        self.route = await self._routes.get(caller)
        return (self.route.agent or self._api) if self.choice()[0] == "http2" else None

    async def _open_http1(self, first: bytes, headers: Mapping[str, str]) -> RunStream:
        self._sleep.check()
        stream = SseStream(self._config, self._http, self._sleep, self._api, headers)
        self._nursery.start_soon(self._serve, stream)
        if not await stream.start(first, self._config.headers_seconds):
            raise UpstreamError(
                Code.STALLED,
                f"{self._api.authority} sent no response headers in {self._config.headers_seconds:g} s. "
                "Check for a proxy that holds back streamed responses.",
                retryable=True,
            )
        self._http1_at = trio.current_time()
        return stream

    async def _serve(self, stream: SseStream) -> None:
        self.http1_streams += 1
        try:
            await stream.run()
        finally:
            self.http1_streams -= 1
