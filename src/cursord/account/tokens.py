"""An access token, and what it says of itself."""

import re
import time
from dataclasses import dataclass, field

from cursord.api.credentials import claims, digest

ASSUMED_LIFE_SECONDS = 3600  # Of a token with no readable expiry. If that is wrong, a 401 says so.


@dataclass(frozen=True)
class Token:
    """An access token with its unverified claims. Its repr omits the secret."""

    value: str = field(repr=False)
    subject: str
    issued_at: float
    expires_at: float

    @classmethod
    def read(cls, value: str) -> "Token":
        said = claims(value)
        return cls(
            value,
            subject=str(said.get("sub", "")),
            issued_at=_seconds(said.get("time")) or 0,
            expires_at=_seconds(said.get("exp")) or time.time() + ASSUMED_LIFE_SECONDS,
        )

    @property
    def seconds_left(self) -> float:
        return self.expires_at - time.time()


def account_id(token: Token, origin: str = "") -> str:
    """A stable name that reveals nothing. A token with no subject goes by the key that it came from, or by itself."""
    return digest(token.subject or origin or token.value)[:16]


def is_api_key(secret: str) -> bool:
    """Keys have had several prefixes, but an access token is always a JWT."""
    return not claims(secret)


def fits_a_header(secret: str) -> bool:
    return re.fullmatch(r"[!-~]{1,16384}", secret) is not None


def _seconds(claim: object) -> float | None:
    try:
        return float(str(claim))
    except ValueError:
        return None
