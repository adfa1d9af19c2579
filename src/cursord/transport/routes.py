"""Where an account's Runs go. A team may be served in one region only, and GetServerConfig says which."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from functools import partial
from math import inf
from typing import Any, NamedTuple

import structlog
import trio

from cursord.api.errors import Code, UpstreamError
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.transport.headers import Caller
from cursord.transport.origins import Origins
from cursord.transport.single_flight import SingleFlight

log = structlog.get_logger()

_HTTP2_DISABLED = (1, 3, "HTTP2_CONFIG_FORCE_ALL_DISABLED", "HTTP2_CONFIG_FORCE_BIDI_DISABLED")


class Route(NamedTuple):
    """An account's agent host, and whether Cursor has switched HTTP/2 off for it."""

    agent: Origin | None
    http1_only: bool = False


class _CachedRoute:
    def __init__(self, nursery: trio.Nursery) -> None:
        self.route: Route | None = None
        self.stale_at = -inf
        self.moved_at = -inf
        self.lookup = SingleFlight(nursery)


class Routes:
    """Caches each account's route. `get` raises UpstreamError only if the look-up fails and no route is known."""

    def __init__(
        self,
        config: NetworkConfig,
        nursery: trio.Nursery,
        origins: Origins,
        server_config: Callable[[Caller], Awaitable[Mapping[str, Any]]],
    ) -> None:
        self._config = config
        self._origins = origins
        self._server_config = server_config
        self._entries: defaultdict[str, _CachedRoute] = defaultdict(lambda: _CachedRoute(nursery))

    async def get(self, caller: Caller) -> Route:
        """Only an account's first Run waits. After that a stale route is served while it is refreshed."""
        entry = self._entries[caller.account]
        if entry.route and trio.current_time() >= entry.stale_at:
            entry.lookup.start(partial(self._look_up, entry, caller))
        while not entry.route:
            await entry.lookup.run(partial(self._look_up, entry, caller))
        return entry.route

    async def refresh(self, caller: Caller, *, insist_on_http2: bool) -> bool:
        """Ask again, and tell whether the host has moved, now or for a Run that was refused a moment earlier."""
        entry = self._entries[caller.account]
        with suppress(UpstreamError):
            await entry.lookup.run(partial(self._look_up, entry, caller))
        if insist_on_http2 and entry.route and entry.route.agent:
            entry.route = Route(entry.route.agent)
        return trio.current_time() - entry.moved_at < self._config.lookup_retry_seconds

    async def _look_up(self, entry: _CachedRoute, caller: Caller) -> None:
        previous = entry.route
        lifetime = self._config.agent_host_seconds
        try:
            entry.route = self._read(await self._server_config(caller))
        except UpstreamError as error:
            log.warning("agent host look-up failed", cause=error.message)
            cached = self._pick(caller.cached_hosts)
            if not (previous or cached):
                raise
            entry.route = previous or Route(cached)
            lifetime = self._config.lookup_retry_seconds
        entry.stale_at = trio.current_time() + lifetime
        if previous and previous.agent != entry.route.agent:
            entry.moved_at = trio.current_time()

    def _read(self, reply: Mapping[str, Any]) -> Route:
        route = Route(self._pick(reply.get("agentUrlConfig")), reply.get("http2Config") in _HTTP2_DISABLED)
        if route.agent or route.http1_only:
            return route
        raise UpstreamError(
            Code.NETWORK_REFUSED,
            "Cursor's server config names no agent host that may be sent your token. "
            'Set transport = "http1" under [network] in config.toml to do without one.',
        )

    def _pick(self, hosts: object) -> Origin | None:
        if not isinstance(hosts, Mapping):
            return None
        # Other clients use either key, and both work. One reports that agentUrl is the host for privacy mode.
        keys = ("agentUrl", "agentnUrl") if self._config.privacy_mode else ("agentnUrl", "agentUrl")
        admitted = (self._origins.admit(url) for url in map(hosts.get, keys) if isinstance(url, str))
        return next(filter(None, admitted), None)
