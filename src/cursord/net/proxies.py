"""Which proxy the settings and the environment name, and which hosts they exempt from it."""

import base64
import ipaddress
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from cursord.api import system
from cursord.api.errors import Code, CursordError
from cursord.net.origin import Origin

_BY_SCHEME = {
    "https": ("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"),
    "http": ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"),
}
PROXY_VARIABLES = frozenset({*_BY_SCHEME["https"], *_BY_SCHEME["http"], "NO_PROXY", "no_proxy"})


class Proxy(NamedTuple):
    """An HTTP or SOCKS 5 proxy. Host names are always left for it to resolve."""

    origin: Origin
    login: tuple[bytes, bytes] | None

    @classmethod
    def parse(cls, url: str, source: str) -> "Proxy":
        url = url.strip() if "://" in url else f"http://{url.strip()}"
        url = re.sub(r"(?i)^socks(5h)?:", "socks5:", url)  # GNOME writes socks://.
        origin = Origin.parse(url, ("http", "https", "socks5"))
        if origin is None:
            raise CursordError(
                Code.BAD_CONFIG, f"{source} is not an http://, https:// or socks5:// proxy URL. Correct or unset it."
            )
        parts = urlsplit(url)
        if parts.username is None:
            return cls(origin, None)
        return cls(origin, (unquote_to_bytes(parts.username), unquote_to_bytes(parts.password or "")))

    @property
    def headers(self) -> dict[str, str]:
        if self.login is None:
            return {}
        return {"proxy-authorization": f"Basic {base64.b64encode(b':'.join(self.login)).decode()}"}


def with_system_proxy(environ: Mapping[str, str]) -> Mapping[str, str]:
    """An environment that names no proxy gets the system's, as it is now: it changes with the network."""
    if any(proxy_variable(scheme, environ) for scheme in _BY_SCHEME):
        return environ
    variables = system.local.proxy_variables()
    return {**variables, "no_proxy": f"{variables.get('no_proxy', '')},{_no_proxy(environ)}"}


def named_proxy(scheme: str, configured: str, environ: Mapping[str, str]) -> Proxy | None:
    """The proxy for URLs of `scheme`: that of config.toml, or else the environment's. Raises BAD_CONFIG."""
    if configured:
        return Proxy.parse(configured, "network.proxy in config.toml")
    name = proxy_variable(scheme, environ)
    return Proxy.parse(environ[name], name) if name else None


def proxy_variable(scheme: str, environ: Mapping[str, str]) -> str:
    """The variable that names the proxy for URLs of `scheme`. Empty if none does."""
    return next((name for name in _BY_SCHEME[scheme] if environ.get(name, "").strip()), "")


def is_exempt(target: Origin, environ: Mapping[str, str]) -> bool:
    """Whether NO_PROXY covers the target, or it is this machine, which a proxy would take for its own."""
    return target.is_loopback or in_no_proxy(target, environ)


def in_no_proxy(target: Origin, environ: Mapping[str, str]) -> bool:
    return any(_covers(entry, target) for entry in re.findall(r"[^,;\s]+", _no_proxy(environ).lower()))


def _no_proxy(environ: Mapping[str, str]) -> str:
    return environ.get("NO_PROXY") or environ.get("no_proxy", "")


def _covers(entry: str, target: Origin) -> bool:
    host = entry.removesuffix(f":{target.port}")
    try:
        network = ipaddress.ip_network(re.sub(r"[][]", "", host), strict=False)
        return ipaddress.ip_address(target.host) in network
    except ValueError:
        return entry == "*" or f".{target.host.rstrip('.')}".endswith(f".{host.strip('*.')}")
