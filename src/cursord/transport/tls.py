"""Starting TLS on a connection, without ever blocking the event loop."""

import ssl
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, cast

import httpcore2
import trio

from cursord.api import system
from cursord.net.certificates import check_bundles, tls_context

Socket = httpcore2.AsyncNetworkStream


class Tls:
    """The client's side of TLS. Raises BAD_CONFIG at once for a faulty file of authorities."""

    def __init__(self, ca_files: Iterable[str], environ: Mapping[str, str]) -> None:
        check_bundles(ca_files, environ)
        self._new_context = partial(tls_context, ca_files, environ)
        self._shared: ssl.SSLContext | None = None

    async def start(self, socket: Socket, host: str, protocols: tuple[str, ...]) -> Socket:
        """Returns only once the peer's certificate has been accepted."""
        context = self._shared or await trio.to_thread.run_sync(self._new_context)
        context.set_alpn_protocols(protocols)  # start_tls reads this before any other task can run.
        if not system.local.has_keychain:  # There a check locks its context, so each connection has its own.
            self._shared = context
            return await socket.start_tls(context, host)
        deferred = _DeferredCheck(context)
        secured = await socket.start_tls(cast(ssl.SSLContext, deferred), host)
        await trio.to_thread.run_sync(deferred.check, abandon_on_cancel=True)
        return secured


class _DeferredCheck:
    """A truststore context for one handshake, which postpones macOS's certificate check, as that can take seconds.

    truststore checks in `do_handshake`, after OpenSSL's part. So the loop runs OpenSSL's part alone, and `check` is
    truststore's whole method, which by then has only that check left to do.
    """

    check: Callable[[], None]

    def __init__(self, context: ssl.SSLContext) -> None:
        self._context = context

    def wrap_bio(self, *arguments: Any, **options: Any) -> ssl.SSLObject:
        connection = self._context.wrap_bio(*arguments, **options)
        self.check = connection.do_handshake
        connection.do_handshake = partial(ssl.SSLObject.do_handshake, connection)  # type: ignore[method-assign]
        return connection
