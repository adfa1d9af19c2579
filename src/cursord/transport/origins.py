"""The allow-list: which hosts may ever see a credential."""

import ipaddress
import re
from typing import NamedTuple
from urllib.parse import urlsplit

from cursord.api.errors import Code, CursordError

_CURSOR_HOST = re.compile(r"([a-z0-9-]+\.)+cursor\.sh")
_WEBSITE = "cursor.com"
_DEFAULT_PORTS = {"https": 443, "http": 80}


class Origin(NamedTuple):
    scheme: str
    host: str
    port: int

    @classmethod
    def parse(cls, url: str) -> "Origin | None":
        """The origin of an HTTP URL, which is https unless it says otherwise."""
        try:
            parts = urlsplit(url if "://" in url else f"https://{url}")
            port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
        except ValueError:
            return None
        if parts.scheme not in _DEFAULT_PORTS or not (parts.hostname and port and parts.hostname.isascii()):
            return None
        return cls(parts.scheme, parts.hostname, port)

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def authority(self) -> str:
        return self.address.removesuffix(f":{_DEFAULT_PORTS[self.scheme]}")

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        return f"{self.scheme}://{self.authority}"


class Origins:
    """Cursor's own hosts or, when the base URL is on loopback, nothing but loopback."""

    def __init__(self, base_url: str = "") -> None:
        base_url = base_url or "api2.cursor.sh"
        named = Origin.parse(base_url)
        self.loopback_only = named is not None and named.is_loopback
        api = self.admit(base_url)
        if api is None:
            raise CursordError(
                Code.BAD_CONFIG,
                "CURSOR_API_BASE_URL must be an https URL under cursor.sh, or a loopback URL. Correct or unset it.",
            )
        self.api = api
        self.website = api if self.loopback_only else Origin("https", _WEBSITE, 443)

    def admit(self, url: str) -> Origin | None:
        """The origin of `url`, if a token may go there."""
        origin = Origin.parse(url)
        if origin is None or "@" in url:
            return None
        if self.loopback_only:
            return origin if origin.is_loopback else None
        return origin if origin.scheme == "https" and _CURSOR_HOST.fullmatch(origin.host) else None
