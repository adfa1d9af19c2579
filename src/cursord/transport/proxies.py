"""Which proxy, if any, leads to one of Cursor's hosts."""

from collections.abc import Mapping

from cursord.api.errors import Code, CursordError
from cursord.net.origin import Origin
from cursord.net.proxies import Proxy, is_exempt, named_proxy
from cursord.transport.origins import Origins


class Proxies:
    """The proxy of config.toml carries every connection. A loopback base URL ignores that of the environment."""

    def __init__(self, configured: str, environ: Mapping[str, str], origins: Origins) -> None:
        self._configured = bool(configured)
        self._environ = {} if origins.loopback_only else environ
        self._proxy = named_proxy("https", configured, self._environ)
        if origins.loopback_only and self._proxy and not self._proxy.origin.is_loopback:
            raise CursordError(
                Code.BAD_CONFIG,
                "CURSOR_API_BASE_URL is on loopback, so network.proxy in config.toml must be too. Unset one.",
            )

    def choose(self, target: Origin) -> Proxy | None:
        return self._proxy if self._configured or not is_exempt(target, self._environ) else None
