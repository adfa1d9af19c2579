"""Which proxy, if any, leads to a host."""

import base64
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from cursord.api.errors import Code, CursordError
from cursord.transport.origins import Origin, Origins

_VARIABLES = ("HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy")


class Proxy(NamedTuple):
    origin: Origin
    headers: dict[str, str]

    @classmethod
    def parse(cls, url: str, source: str) -> "Proxy":
        url = url if "://" in url else f"http://{url}"
        origin = Origin.parse(url)
        if origin is None:
            raise CursordError(
                Code.BAD_CONFIG,
                f"{source} is not an http:// or https:// proxy URL (SOCKS is not supported). Correct or unset it.",
            )
        parts = urlsplit(url)
        if parts.username is None:
            return cls(origin, {})
        login = base64.b64encode(unquote_to_bytes(f"{parts.username}:{parts.password or ''}"))
        return cls(origin, {"proxy-authorization": f"Basic {login.decode()}"})


class Proxies:
    def __init__(self, configured: str, environ: Mapping[str, str], origins: Origins) -> None:
        self._proxy: Proxy | None = None
        self._exempt: list[str] = []
        if configured:
            self._proxy = Proxy.parse(configured, "network.proxy in config.toml")
            if origins.loopback_only and not self._proxy.origin.is_loopback:
                raise CursordError(
                    Code.BAD_CONFIG,
                    "CURSOR_API_BASE_URL is on loopback, so network.proxy in config.toml must be too. Unset one.",
                )
        elif not origins.loopback_only and (name := next(filter(environ.get, _VARIABLES), None)):
            self._proxy = Proxy.parse(environ[name].strip(), name)
            self._exempt = re.findall(r"[^,\s]+", (environ.get("NO_PROXY") or environ.get("no_proxy", "")).lower())

    def choose(self, target: Origin) -> Proxy | None:
        return None if any(_covers(entry, target) for entry in self._exempt) else self._proxy


def _covers(entry: str, target: Origin) -> bool:
    domain = entry.removesuffix(f":{target.port}").lstrip("*.")
    return entry == "*" or f".{target.host}".endswith(f".{domain}")
