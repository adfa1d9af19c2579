"""Cursor's three sign-in endpoints. Their URLs and replies hold secrets, so no error quotes either."""

import base64
import hashlib
import secrets
import uuid
from dataclasses import dataclass, field
from typing import NamedTuple

import trio

from cursord.api.errors import Code, CursordError
from cursord.transport import Network, Reply

CLIENT_ID = "KbZUR41cY7W6zRSdpSUJ7I7mLYBKOCmB"  # Public: every Cursor app sends it.

POLLS = 150  # About 24 minutes, at the pace below.
FIRST_POLL_SECONDS = 1.0
POLL_GROWTH = 1.2
SLOWEST_POLL_SECONDS = 10.0
FAILED_POLLS_IN_A_ROW = 3
POLICY_REFUSAL = "Your organisation's sign-in policy forbids this login. Ask its Cursor administrator."


class Grant(NamedTuple):
    access_token: str
    refresh_token: str


@dataclass(frozen=True)
class BrowserLogin:
    """A PKCE sign-in that waits for the user's approval."""

    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    entropy: bytes = field(default_factory=lambda: secrets.token_bytes(32), repr=False)

    @property
    def verifier(self) -> str:
        return _base64url(self.entropy)

    @property
    def challenge(self) -> str:
        return _base64url(hashlib.sha256(self.verifier.encode()).digest())

    def url(self, website: str) -> str:
        return f"{website}/loginDeepControl?challenge={self.challenge}&uuid={self.id}&mode=login&redirectTarget=cli"

    async def approval(self, network: Network) -> Grant:
        pause = FIRST_POLL_SECONDS
        failures = 0
        for _ in range(POLLS):
            await trio.sleep(pause)
            pause = min(pause * POLL_GROWTH, SLOWEST_POLL_SECONDS)
            try:
                if grant := await self._poll(network):
                    return grant
                failures = 0
            except CursordError as error:
                failures += 1
                if not error.retryable or failures == FAILED_POLLS_IN_A_ROW:
                    raise
        raise CursordError(Code.LOGIN_FAILED, "The sign-in was not approved in time. Run `cursord login` again.")

    async def _poll(self, network: Network) -> Grant | None:
        # The verifier can redeem the login, so it goes in a URL, and so in logs, only if the server has no other way.
        reply = await network.request("POST", "/auth/poll", json={"uuid": self.id, "verifier": self.verifier})
        if _lacks_route(reply):
            reply = await network.request("GET", f"/auth/poll?uuid={self.id}&verifier={self.verifier}")
        if reply.status == 404:
            return None
        if reply.status == 403:
            raise CursordError(Code.LOGIN_FAILED, POLICY_REFUSAL)
        if token := _token(reply, "accessToken"):
            return Grant(token, _token(reply, "refreshToken") or token)
        message = f"Cursor did not complete the sign-in (HTTP {reply.status}). Run `cursord login` again."
        raise CursordError(Code.LOGIN_FAILED, message, retryable=True)


async def exchange_key(network: Network, key: str) -> str | None:
    """A short-lived token for an API key, or None if Cursor refuses the key."""
    headers = {"authorization": f"Bearer {key}"}
    reply = await network.request(
        "POST", "/auth/exchange_user_api_key", headers=headers, json={}, timeout=network.config.renewal_seconds
    )
    if reply.status in (401, 403):
        return None
    if token := _token(reply, "accessToken"):
        return token
    raise _try_later(reply)


async def renew_session(network: Network, refresh_token: str) -> Grant:
    """Raises NOT_SIGNED_IN if Cursor has ended the session."""
    body = {"grant_type": "refresh_token", "client_id": CLIENT_ID, "refresh_token": refresh_token}
    reply = await network.request("POST", "/oauth/token", json=body, timeout=network.config.renewal_seconds)
    if token := _token(reply, "access_token"):
        # The old refresh token may lapse with the old access token, so the new one takes its place.
        return Grant(token, _token(reply, "refresh_token") or token)
    if reply.status != 200 or reply.json().get("shouldLogout") is not True:
        raise _try_later(reply)
    if reply.json().get("error") == "sign_in_policy_violation":
        raise CursordError(Code.NOT_SIGNED_IN, POLICY_REFUSAL)
    raise CursordError(Code.NOT_SIGNED_IN, "Cursor has ended this login. Run `cursord login` to sign in again.")


def _lacks_route(reply: Reply) -> bool:
    """A login that is still pending is a 404 too, but one that says nothing of routes."""
    return reply.status == 405 or (reply.status == 404 and b"route" in reply.body.lower())


def _token(reply: Reply, key: str) -> str:
    value = reply.json().get(key)
    return value if reply.status == 200 and isinstance(value, str) else ""


def _try_later(reply: Reply) -> CursordError:
    message = f"Cursor gave no token for the credential (HTTP {reply.status}). Try again shortly."
    return CursordError(Code.UPSTREAM_FAULT, message, retryable=True)


def _base64url(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()
