"""What both sides know of credentials. Digests let them compare environments with no secret crossing the socket."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Mapping

CREDENTIAL_VARIABLES = ("CURSOR_ACCESS_TOKEN", "CURSOR_API_KEY")  # The first that is set wins.
LOGIN_FILE = "credentials.json"  # In the state folder.
PLACEHOLDER_PATTERN = r"\[secret hidden by cursord: [0-9a-f]{6}\]"
PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY")


def environment_credential(environ: Mapping[str, str] = os.environ) -> tuple[str, str] | None:
    """The variable that holds this environment's credential, and its value."""
    for name in CREDENTIAL_VARIABLES:
        if value := environ.get(name, "").strip():
            return name, value
    return None


def environment_api_key(environ: Mapping[str, str] = os.environ) -> tuple[str, str] | None:
    """The same for Cursor's SDK, which has no use for an access token."""
    values = {name: environ.get(name, "").strip() for name in CREDENTIAL_VARIABLES}
    return environment_credential({name: value for name, value in values.items() if not claims(value)})


def credential_digest(environ: Mapping[str, str] = os.environ) -> str:
    """What a request carries as `credentialDigest`. Empty if the environment holds no credential."""
    found = environment_credential(environ)
    return digest(found[1]) if found else ""


def environment_digests(pid: int, started_at: float, environ: Mapping[str, str] = os.environ) -> dict[str, str]:
    """`Status.environment`, salted for the daemon with this pid and start time."""
    return {
        name: digest(f"{pid} {int(started_at)} {value}")[:16]
        for name, value in environ.items()
        if value and (name.startswith("CURSOR_") or name.upper() in PROXY_VARIABLES)
    }


def placeholder(secret: str) -> str:
    """What stands for one of the daemon's secrets in the journal and before the model."""
    return f"[secret hidden by cursord: {digest(secret)[:6]}]"


def digest(secret: str) -> str:
    try:  # hashlib loads OpenSSL, which takes a twentieth of a client's start-up. `random` avoids it in the same way.
        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256
    return str(sha256(os.fsencode(secret)).hexdigest())


def claims(token: str) -> dict[str, object]:
    """What a JWT says of itself, unverified. Empty for anything else."""
    import base64
    import json

    try:
        _, payload, _ = token.split(".")
        found = json.loads(base64.urlsafe_b64decode(payload + "=="))
    except ValueError:
        return {}
    return found if isinstance(found, dict) else {}
