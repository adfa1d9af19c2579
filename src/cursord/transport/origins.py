"""The allow-list: which hosts may ever see a credential."""

import re

from cursord.api.errors import Code, CursordError
from cursord.net.origin import API_HOST, Origin

_CURSOR_HOST = re.compile(r"([a-z0-9-]+\.)+cursor\.sh")
_WEBSITE = "cursor.com"


class Origins:
    """Cursor's own hosts or, when the base URL is on loopback, nothing but loopback."""

    def __init__(self, base_url: str = "") -> None:
        base_url = base_url or API_HOST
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
