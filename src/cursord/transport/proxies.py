"""Which proxy, if any, leads to one of Cursor's hosts."""

from collections.abc import Mapping

from cursord.api.errors import Code, CursordError
from cursord.net.origin import Origin
from cursord.net.proxies import Proxy, is_exempt, named_proxy, with_system_proxy
from cursord.transport.origins import Origins


class Proxies:
    """Chooses the proxy for a connection. Raises BAD_CONFIG on creation if the setting is faulty.

    A proxy in config.toml carries every connection. With a loopback base URL, no other proxy is used.
    """

    def __init__(self, configured: str, environ: Mapping[str, str], origins: Origins) -> None:
        self._configured = configured
        self._environ = None if origins.loopback_only else environ
        proxy = named_proxy("https", configured, self._environ or {})  # A faulty setting stops the start.
        if origins.loopback_only and proxy and not proxy.origin.is_loopback:
            raise CursordError(
                Code.BAD_CONFIG,
                "CURSOR_API_BASE_URL is on loopback, so network.proxy in config.toml must be too. Unset one.",
            )

    def choose(self, target: Origin) -> Proxy | None:
        environ = {} if self._environ is None else with_system_proxy(self._environ)
        proxy = named_proxy("https", self._configured, environ)
        return proxy if self._configured or not is_exempt(target, environ) else None
