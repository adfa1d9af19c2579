"""Opening a connection: TCP, the proxy's tunnel, TLS. Every byte for Cursor leaves through here."""

import ssl
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from typing import Any

import httpcore2
import trio

from cursord.api.errors import Code, UpstreamError
from cursord.config.network import NetworkConfig
from cursord.net.certificates import UNTRUSTED_ADVICE
from cursord.net.origin import Origin
from cursord.net.proxies import Proxy
from cursord.transport.proxies import Proxies
from cursord.transport.tls import Socket, Tls

SOCKET_ERRORS = (httpcore2.NetworkError, httpcore2.ProtocolError, OSError)


class Dialer:
    """Opens sockets to Cursor, through the proxy if there is one.

    Raises UpstreamError: OFFLINE if the host cannot be reached, and NETWORK_REFUSED if a proxy or TLS says no.
    """

    def __init__(self, config: NetworkConfig, environ: Mapping[str, str], proxies: Proxies) -> None:
        self._seconds = config.connect_seconds
        self._proxies = proxies
        self._tls = Tls(config.ca_files, environ)

    async def open(self, target: Origin, *protocols: str) -> Socket:
        """Connect to `target`, offering `protocols` by ALPN. A proxy that fails is never bypassed."""
        proxy = self._proxies.choose(target)
        route = f"{target.authority} through the proxy {proxy.origin}" if proxy else target.authority
        try:
            with trio.fail_after(self._seconds):
                hop = proxy.origin if proxy else target
                socket = await httpcore2.TrioBackend().connect_tcp(hop.host, hop.port)
                async with closing_on_failure(socket):
                    if proxy and hop.scheme == "socks5":
                        await _socks_tunnel(socket, proxy, target)
                    elif proxy:
                        socket = await _tunnel(await self._secure(socket, hop, ("http/1.1",)), proxy, target)
                    return await self._secure(socket, target, protocols)
        except trio.TooSlowError:
            raise _offline(route, f"no answer in {self._seconds:g} s") from None
        except SOCKET_ERRORS as error:
            raise _explain(route, root_cause(error)) from None

    async def _secure(self, socket: Socket, origin: Origin, protocols: tuple[str, ...]) -> Socket:
        if origin.scheme != "https":
            return socket
        return await self._tls.start(socket, origin.host, protocols)


@asynccontextmanager
async def closing_on_failure(socket: Socket) -> AsyncIterator[None]:
    try:
        yield
    except BaseException:
        await close_now(socket)
        raise


async def close_now(socket: Socket | httpcore2.AsyncHTTP11Connection) -> None:
    """Close without waiting for a peer that may be gone."""
    with trio.CancelScope() as scope:
        scope.cancel()
        await socket.aclose()


def http11(origin: Origin, socket: Socket, idle_seconds: float | None = None) -> httpcore2.AsyncHTTP11Connection:
    place = httpcore2.Origin(origin.scheme.encode(), origin.host.encode(), origin.port)
    return httpcore2.AsyncHTTP11Connection(place, socket, idle_seconds)


def url(origin: Origin, target: str) -> httpcore2.URL:
    return httpcore2.URL(scheme=origin.scheme, host=origin.host, port=origin.port, target=target)


def root_cause(error: BaseException) -> BaseException:
    while True:
        cause = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
        if cause is None:
            return error
        error = cause


async def _tunnel(socket: Socket, proxy: Proxy, target: Origin) -> Socket:
    headers = [("host", target.address), *proxy.headers.items()]
    request = httpcore2.Request("CONNECT", url(proxy.origin, target.address), headers=headers)
    response = await http11(proxy.origin, socket).handle_async_request(request)
    if response.status == 200:
        return socket
    if response.status >= 500:
        raise _offline(f"{target.authority} through the proxy {proxy.origin}", f"HTTP {response.status}")
    advice = "Put a valid user:password@ in its URL" if response.status == 407 else "Ask for that host to be allowed"
    message = f"The proxy {proxy.origin} refused a tunnel to {target.address} (HTTP {response.status}). {advice}."
    raise UpstreamError(Code.NETWORK_REFUSED, message)


async def _socks_tunnel(socket: Socket, proxy: Proxy, target: Origin) -> None:
    import socksio  # Few daemons need it.

    connection = socksio.SOCKS5Connection()

    async def exchange(request: Any) -> Any:
        connection.send(request)
        await socket.write(connection.data_to_send())
        try:
            return connection.receive_data(await socket.read(4096))
        except socksio.ProtocolError:
            message = f"The proxy {proxy.origin} does not answer as SOCKS 5. Check the scheme of its URL."
            raise UpstreamError(Code.NETWORK_REFUSED, message) from None

    methods = [socksio.SOCKS5AuthMethod.NO_AUTH_REQUIRED]
    if proxy.login:
        methods.append(socksio.SOCKS5AuthMethod.USERNAME_PASSWORD)
    offer = await exchange(socksio.SOCKS5AuthMethodsRequest(methods))
    admitted = offer.method in methods
    if proxy.login and offer.method == socksio.SOCKS5AuthMethod.USERNAME_PASSWORD:
        verdict = await exchange(socksio.SOCKS5UsernamePasswordRequest(*proxy.login))
        admitted = verdict.success
    if not admitted:
        message = f"The proxy {proxy.origin} refused our login. Put a valid user:password@ in its URL."
        raise UpstreamError(Code.NETWORK_REFUSED, message)
    reply = await exchange(socksio.SOCKS5CommandRequest.from_address(socksio.SOCKS5Command.CONNECT, target.address))
    if reply.reply_code != socksio.SOCKS5ReplyCode.SUCCEEDED:
        cause = reply.reply_code.name.lower().replace("_", " ")
        raise _offline(f"{target.authority} through the proxy {proxy.origin}", cause)


def _explain(route: str, cause: BaseException) -> UpstreamError:
    if isinstance(cause, ssl.SSLCertVerificationError):
        message = f"The certificate of {route} is not trusted ({cause.verify_message}). {UNTRUSTED_ADVICE}"
        return UpstreamError(Code.NETWORK_REFUSED, message)
    if isinstance(cause, ssl.SSLError) and not isinstance(cause, ssl.SSLEOFError | ssl.SSLSyscallError):
        reason = getattr(cause, "reason", None) or " ".join(map(str, cause.args))  # truststore's errors have none.
        message = f"TLS with {route} failed ({reason}). Check for a captive portal or a filtering proxy."
        return UpstreamError(Code.NETWORK_REFUSED, message)
    return _offline(route, getattr(cause, "strerror", None) or "the connection was closed")


def _offline(route: str, cause: str) -> UpstreamError:
    message = f"Cannot reach {route} ({cause}). Check your network and proxy settings."
    return UpstreamError(Code.OFFLINE, message, retryable=True)
