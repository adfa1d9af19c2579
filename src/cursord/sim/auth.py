"""Tokens, API keys, the browser login and renewal."""

import base64
import hashlib
import hmac
import json
import secrets
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from cursord.sim.http import Request, Response
from cursord.sim.refusals import REFUSALS, Refused

CLIENT_ID = "KbZUR41cY7W6zRSdpSUJ7I7mLYBKOCmB"
SESSION_LIFETIME = 60 * 86400
DEFAULT_ACCOUNT = "sim"
POLICY_VIOLATION = {"error": "sign_in_policy_violation"}
INVALID_KEY = Response(401, {"code": "error", "message": "Invalid User API Key"})


def _base64(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _signature(signed: str) -> str:
    # The key is fixed, so that a token from one simulator is good at the next.
    return _base64(hmac.digest(b"simulated", signed.encode(), "sha256"))


class Auth:
    """Issues and checks credentials, and serves the sign-in routes. `account_of` raises Refused for a bad token."""

    def __init__(self) -> None:
        self.now: Callable[[], float] = time.time
        self.key_token_lifetime: float = 3600
        self.session_lifetime: float = SESSION_LIFETIME
        self.renewal_extends = True
        self.rotate_refresh_tokens = False
        self.issued: list[str] = []
        self._keys: dict[str, str] = {}
        self._expired: set[str] = set()
        self._revoked: set[str] = set()
        self._logins: dict[str, tuple[str, str | None]] = {}

    def mint(
        self, account: str = DEFAULT_ACCOUNT, *, lifetime: float | None = None, age: float = 0, session: bool = True
    ) -> str:
        """A token issued `age` seconds ago, which ends `lifetime` seconds from now."""
        now = self.now()
        ends = now + (self.session_lifetime - age if lifetime is None else lifetime)
        claims = {"sub": f"auth0|user_{account}", "time": str(int(now - age)), "exp": int(ends)}
        claims |= {"type": "session" if session else "api_key_token", "randomness": secrets.token_hex(8)}
        signed = ".".join(_base64(json.dumps(part).encode()) for part in ({"alg": "HS256", "typ": "JWT"}, claims))
        self.issued.append(f"{signed}.{_signature(signed)}")
        return self.issued[-1]

    def api_key(self, account: str = DEFAULT_ACCOUNT, key: str = "") -> str:
        key = key or f"crsr_{secrets.token_hex(16)}"
        self._keys[key] = account
        return key

    def expire(self, *tokens: str) -> None:
        """Refuse these tokens, or all so far, for calls. They can still be renewed."""
        self._expired.update(tokens or self.issued)

    def revoke(self, *credentials: str) -> None:
        """End these tokens and keys, or all so far, for good."""
        self._revoked.update(credentials or [*self.issued, *self._keys])

    def approve(self, url: str, account: str | None = DEFAULT_ACCOUNT) -> None:
        """Do what the user does on the login page."""
        query = dict(parse_qsl(urlsplit(url).query))
        self._logins[query["uuid"]] = query["challenge"], account

    def deny(self, url: str) -> None:
        self.approve(url, None)

    def account_of(self, token: str) -> str:
        claims = self._claims(token)
        if claims is None:
            raise Refused(
                REFUSALS["not_signed_in"], "an API key was sent as a token" if token.startswith("crsr_") else ""
            )
        if token in self._expired or claims["exp"] <= self.now():
            raise Refused(REFUSALS["token_expired"])
        return str(claims["sub"]).removeprefix("auth0|user_")

    def key_owner(self, key: str) -> str | None:
        return None if key in self._revoked else self._keys.get(key)

    def _claims(self, token: str) -> Any:
        signed, _, signature = token.rpartition(".")
        if signature != _signature(signed) or token in self._revoked:
            return None
        return json.loads(base64.urlsafe_b64decode(signed.partition(".")[2] + "=="))

    def login_page(self, request: Request) -> Response:
        if not {"uuid", "challenge"} <= request.query.keys():
            return Response(400, "The login link is incomplete.")
        self._logins.setdefault(request.query["uuid"], (request.query["challenge"], DEFAULT_ACCOUNT))
        return Response(200, "Signed in to the simulator. You can close this page.")

    def poll(self, request: Request) -> Response:
        given = request.json() if request.method == "POST" else request.query
        challenge, account = self._logins.get(given.get("uuid", ""), ("", None))
        if challenge != _base64(hashlib.sha256(given.get("verifier", "").encode()).digest()):
            return Response(404, "Not found")
        if account is None:
            return Response(403, POLICY_VIOLATION)
        tokens = {"accessToken": self.mint(account), "refreshToken": self.mint(account)}
        return Response(200, tokens | {"authId": f"auth0|user_{account}"})

    def exchange(self, request: Request) -> Response:
        account = self.key_owner(request.bearer)
        if account is None:
            return INVALID_KEY
        access, refresh = (self.mint(account, lifetime=self.key_token_lifetime, session=False) for _ in range(2))
        return Response(200, {"accessToken": access, "refreshToken": refresh})

    def renew(self, request: Request) -> Response:
        body = request.json()
        expected = body.get("grant_type") == "refresh_token" and body.get("client_id") == CLIENT_ID
        if not expected or "authorization" in request.headers:
            return Response(400, {"error": "invalid_request"})
        claims = self._claims(body.get("refresh_token", ""))
        if claims is None or claims["type"] != "session" or claims["exp"] <= self.now():
            return Response(200, {"access_token": "", "shouldLogout": True})
        account = claims["sub"].removeprefix("auth0|user_")
        reply = {
            "access_token": self.mint(
                account, lifetime=None if self.renewal_extends else claims["exp"] - int(self.now())
            )
        }
        if self.rotate_refresh_tokens:
            self.revoke(body["refresh_token"])
            reply["refresh_token"] = self.mint(account)
        return Response(200, reply)
