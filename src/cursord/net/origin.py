"""The scheme, host and port of a URL."""

import ipaddress
from collections.abc import Container
from typing import NamedTuple
from urllib.parse import urlsplit

API_HOST = "api2.cursor.sh"
_DEFAULT_PORTS = {"https": 443, "http": 80, "socks5": 1080}


class Origin(NamedTuple):
    """Where a connection goes. Its string is the URL without a path."""

    scheme: str
    host: str
    port: int

    @classmethod
    def parse(cls, url: str, schemes: Container[str] = ("http", "https")) -> "Origin | None":
        """The origin of a URL with one of `schemes`, which is https unless it says otherwise."""
        try:
            parts = urlsplit(url if "://" in url else f"https://{url}")
            port = parts.port or _DEFAULT_PORTS.get(parts.scheme)
        except ValueError:
            return None
        if parts.scheme not in schemes or not (parts.hostname and port and parts.hostname.isascii()):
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
