"""Everything that the daemon may ask of the network."""

import os
import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import aclosing, asynccontextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import msgspec
import trio

from cursord.api.messages import NetworkStatus
from cursord.config.network import NetworkConfig
from cursord.net.origin import Origin
from cursord.transport import device, inference
from cursord.transport.dialer import Dialer
from cursord.transport.headers import (
    STREAM,
    Caller,
    HiddenTools,
    RequestIds,
    connect_headers,
    validated,
    with_request_id,
)
from cursord.transport.http1 import Http1, Reply
from cursord.transport.http2 import Http2Blocked
from cursord.transport.origins import Origins
from cursord.transport.pool import Pool
from cursord.transport.proxies import Proxies
from cursord.transport.routes import Routes
from cursord.transport.selector import TransportSelector
from cursord.transport.single_flight import SingleFlight
from cursord.transport.sleep import SleepWatch
from cursord.transport.stream import RunStream
from cursord.transport.version import ClientVersion
from cursord.wire.errors import from_response, interrupted

_JSON = "application/json"


class Network:
    """The daemon's only way to Cursor: plain requests, unary Connect calls and Run streams.

    A failure of Cursor or of the network raises UpstreamError. Faulty settings raise BAD_CONFIG on creation.
    """

    def __init__(
        self,
        config: NetworkConfig,
        nursery: trio.Nursery,
        cache_dir: Path,
        environ: Mapping[str, str],
        wall_clock: Callable[[], float],
    ) -> None:
        self.nursery = nursery
        """For background work that should end with the network."""
        self.config = config
        self._wall_clock = wall_clock
        self._origins = Origins(environ.get("CURSOR_API_BASE_URL", ""))
        self._proxies = Proxies(config.proxy, environ, self._origins)
        self._cache_dir = cache_dir
        self._environ = environ
        installer = partial(self.website, "GET", "/install")
        self._version = ClientVersion(config, nursery, environ, cache_dir / "client-version", installer)
        sleep = SleepWatch(wall_clock, config.suspend_seconds)
        dialer = Dialer(config, environ, self._proxies)
        self._http = Http1(config, dialer, sleep)
        self._pool = Pool(config, nursery, dialer, sleep)
        server_config = partial(self.call, "aiserver.v1.ServerConfigService/GetServerConfig", {})
        routes = Routes(config, nursery, self._origins, server_config)
        self._selector = TransportSelector(config, nursery, self._origins.api, routes, self._pool, self._http, sleep)
        self._warming = SingleFlight(nursery)
        self.website_url = str(self._origins.website)

    async def request(
        self,
        method: str,
        path: str,
        *,
        headers: Mapping[str, str] | None = None,
        json: object = None,
        timeout: float | None = None,
    ) -> Reply:
        """A plain request to the API host. Any status is a reply."""
        return await self._send(self._origins.api, method, path, headers, json, timeout or self.config.unary_seconds)

    async def website(
        self, method: str, path: str, *, headers: Mapping[str, str] | None = None, json: object = None
    ) -> Reply:
        """A plain request to cursor.com."""
        return await self._send(self._origins.website, method, path, headers, json, self.config.website_seconds)

    async def call(
        self, procedure: str, body: Mapping[str, Any], caller: Caller, *, timeout: float | None = None
    ) -> dict[str, Any]:
        """A unary Connect call, in JSON."""
        headers = with_request_id(await self._headers(caller, _JSON))
        reply = await self.request("POST", f"/{procedure}", headers=headers, json=body, timeout=timeout)
        if reply.status != 200:
            raise from_response(reply.status, reply.body, caller.token)
        message = reply.json()
        if not message and b"".join(reply.body.split()) not in (b"", b"{}"):
            raise interrupted(f"the reply to {procedure.rpartition('/')[2]} was not JSON")
        return message

    async def open_run(self, first: bytes, caller: Caller, ids: RequestIds, hidden: HiddenTools) -> RunStream:
        """Send `first` at once, and return at the response headers. An HTTP status is reported by the stream."""
        headers = await self._headers(caller, STREAM)
        return await self._selector.open(first, caller, headers | hidden.headers, ids)

    async def open_inference(self, first: bytes, caller: Caller) -> RunStream:
        """Like `open_run`, for RunInference, which has no HTTP/1.1 form and always identifies the machine."""
        if self.config.transport == "http1":
            raise inference.refusal("HTTP/2", 'config.toml sets transport = "http1"')
        if not (checksum := self._checksum()):
            raise inference.refusal("this machine's id", "it has none")
        # No known client sends a team id on this channel.
        caller = caller._replace(team_id=0)
        privacy = self.config.privacy_mode
        common = connect_headers(caller, STREAM, version=inference.VERSION, privacy=privacy, checksum=checksum)
        headers = validated(common | inference.desktop_headers(caller.token, self._environ))
        try:
            stream = await self._pool.open(
                self._origins.api, inference.PATH, lambda: inference.with_trace_id(with_request_id(headers)), first
            )
        except Http2Blocked as error:
            raise inference.refusal("HTTP/2", error.cause) from None
        return inference.InferenceStream(stream, self.nursery)

    async def refresh_agent_host(self, caller: Caller) -> bool:
        """After WRONG_REGION: whether another attempt is worthwhile."""
        return await self._selector.reroute(caller)

    async def rediscover_client_version(self) -> bool:
        """After CLIENT_OUTDATED: whether another attempt is worthwhile."""
        return await self._version.rediscover()

    def warm(self, caller: Caller) -> None:
        """Get a connection ready in the background."""
        self._warming.start(partial(self._selector.warm, caller))

    def status(self) -> NetworkStatus:
        transport, reason = self._selector.choice()
        connections = [connection for connection in self._pool.connections if not connection.error]
        status = NetworkStatus(
            transport=transport,
            transportReason=reason,
            apiHost=self._origins.api.authority,
            clientVersion=self._version.current.value,
            clientVersionSource=self._version.current.source,
        )
        if agent := self._selector.route.agent:
            status["agentHost"] = agent.authority
        if proxy := self._proxies.choose(self._origins.api):
            status["proxy"] = str(proxy.origin)
        if count := len(connections) + self._selector.http1_streams:
            status["connections"] = count
        if count := sum(len(connection.streams) for connection in connections) + self._selector.http1_streams:
            status["streams"] = count
        return status

    async def aclose(self) -> None:
        await self._http.aclose()

    @cached_property
    def _device_ids(self) -> str:
        return device.device_ids(self._cache_dir / "device-ids")

    def _checksum(self) -> str:
        return self._device_ids and device.checksum(self._device_ids, self._wall_clock())

    async def _headers(self, caller: Caller, content_type: str) -> dict[str, str]:
        version = await self._version.get()
        checksum = self._checksum() if self.config.checksum else ""
        privacy = self.config.privacy_mode
        return validated(connect_headers(caller, content_type, version=version, privacy=privacy, checksum=checksum))

    async def _send(
        self, origin: Origin, method: str, path: str, headers: Mapping[str, str] | None, json: object, timeout: float
    ) -> Reply:
        fields = validated(headers or {})
        body = b""
        if json is not None:
            fields["content-type"] = _JSON
            body = msgspec.json.encode(json)
        return await self._http.request(origin, method, path, fields, body, timeout)


@asynccontextmanager
async def open_network(
    config: NetworkConfig,
    cache_dir: Path,
    environ: Mapping[str, str] = os.environ,
    *,
    wall_clock: Callable[[], float] = lambda: time.time(),
) -> AsyncIterator[Network]:
    """Contacts nothing until it is used. Leaving the block closes every connection."""
    failure: Exception | None = None
    async with trio.open_nursery() as nursery:
        try:
            async with aclosing(Network(config, nursery, cache_dir, environ, wall_clock)) as network:
                yield network
        except Exception as error:  # Raised below, so that the nursery does not wrap it in a group.
            failure = error
        finally:
            nursery.cancel_scope.cancel()
    if failure:
        raise failure
