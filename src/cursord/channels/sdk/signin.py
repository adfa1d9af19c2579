"""The API key that the SDK is given: the environment's, or else its own, or else that of the direct channels."""

import time
import uuid
from collections.abc import Mapping
from typing import Any, NamedTuple

import trio

from cursord.account.signin import KEY_REFUSED, NO_SUCH_LOGIN, SIGN_IN_AGAIN, checked_api_key
from cursord.account.store import CredentialStore, SdkKey
from cursord.account.tokens import fits_a_header
from cursord.api.credentials import environment_api_key
from cursord.api.errors import Code, CursordError
from cursord.api.messages import AccountStatus, PendingLogin
from cursord.channels.sdk.child import Child

LOGIN_SECONDS = 1440
KEY_NAME = "cursord"  # In the list of API keys on Cursor's dashboard.
NO_KEY = (
    "Cursor's SDK is not signed in, and can use only an API key. Run `cursord login --channel sdk`, or set "
    "CURSOR_API_KEY and run `cursord restart`."
)


class FoundKey(NamedTuple):
    key: SdkKey
    source: str
    remedy: str = SIGN_IN_AGAIN
    """What to do when Cursor refuses it."""


async def ask(child: Child, method: str, api_key: str, seconds: float) -> Any:
    """One of the SDK's calls about an account. The SDK sets no time limit of its own."""
    with trio.move_on_after(seconds):
        return await child.call(method, {"apiKey": api_key})
    raise CursordError(Code.STALLED, f"Cursor did not answer within {seconds:g} s. Try again shortly.", retryable=True)


class _BrowserLogin:
    """The SDK's own login, which waits for the user's approval and then makes a new API key."""

    def __init__(self) -> None:
        self.id = str(uuid.uuid4())
        self.scope = trio.CancelScope(relative_deadline=LOGIN_SECONDS)
        self.ended = trio.Event()
        self.outcome: SdkKey | CursordError = CursordError(
            Code.LOGIN_FAILED, "The sign-in was not approved in time, or a later one replaced it. Try again."
        )

    async def run(self, child: Child, task_status: trio.TaskStatus[str]) -> None:
        """Has started once it has the URL to show, or has failed without one."""
        url = ""

        def show(_: str, data: str) -> None:
            nonlocal url
            url = data
            has_url.set()

        async def wait_for_key() -> None:
            with self.scope:
                try:
                    made = await child.call("login", {"apiKeyName": KEY_NAME}, show)
                    self.outcome = SdkKey(made["apiKey"], made.get("email", ""), made["apiKeyExpiresAtMs"] / 1000)
                except CursordError as error:
                    self.outcome = _login_failure(error, "Cursor did not complete the sign-in. Try again.")
            self.ended.set()
            has_url.set()

        has_url = trio.Event()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(wait_for_key)
            await has_url.wait()
            task_status.started(url)

    async def key(self) -> SdkKey:
        await self.ended.wait()
        if isinstance(self.outcome, CursordError):
            raise self.outcome
        return self.outcome


class SdkSignIn:
    """It stores its key apart from the direct channels' login, so signing in here is no consent to those."""

    def __init__(self, store: CredentialStore, environ: Mapping[str, str], child: Child, nursery: trio.Nursery) -> None:
        self._store = store
        self._environ = environ
        self._child = child
        self._nursery = nursery
        self._pending: _BrowserLogin | None = None

    @property
    def found(self) -> FoundKey | None:
        stored = self._store.stored
        if variable := environment_api_key(self._environ):
            name, value = variable
            return FoundKey(SdkKey(value), name, f"Replace or unset {name}, then run `cursord restart`.")
        if stored.sdk:
            return FoundKey(stored.sdk, "the SDK's browser login" if stored.sdk.expires_at else "stored API key")
        if stored.login and stored.login.api_key:
            return FoundKey(SdkKey(stored.login.api_key, stored.login.email), "stored API key")
        return None

    def api_key(self) -> str:
        """Raises NOT_SIGNED_IN."""
        if not (found := self.found):
            raise CursordError(Code.NOT_SIGNED_IN, NO_KEY)
        if not fits_a_header(found.key.api_key):
            raise CursordError(Code.NOT_SIGNED_IN, f"{found.source} holds a character that no key has. {found.remedy}")
        if found.key.expires_at and found.key.expires_at < time.time():
            raise CursordError(Code.NOT_SIGNED_IN, f"The key that the SDK's login made has expired. {found.remedy}")
        return found.key.api_key

    def status(self) -> AccountStatus:
        status: AccountStatus = {}
        if found := self.found:
            status["source"] = found.source
            if found.key.email:
                status["email"] = found.key.email
            if found.key.expires_at:
                status["expiresAt"] = found.key.expires_at
        try:
            self.api_key()
        except CursordError as error:
            status["problem"] = error.to_json()
        return status

    def with_remedy(self, error: CursordError) -> CursordError:
        """Cursor's refusal of the key, with the step that suits where the key came from."""
        if error.code is Code.NOT_SIGNED_IN and "problem" not in self.status() and (found := self.found):
            return CursordError(error.code, f"Cursor refused the API key. {found.remedy}")
        return error

    async def start_browser_login(self) -> PendingLogin:
        self._abandon_login()
        pending = self._pending = _BrowserLogin()
        url = await self._nursery.start(pending.run, self._child)
        if not url:
            await pending.key()  # Raises the cause.
        return {"loginId": pending.id, "url": str(url)}

    async def finish_browser_login(self, login_id: str) -> None:
        if not self._pending or self._pending.id != login_id:
            raise CursordError(Code.NOT_FOUND, NO_SUCH_LOGIN)
        key = await self._pending.key()
        await self._store.update(sdk=key)
        self._pending = None

    async def use_api_key(self, typed: str, seconds: float) -> None:
        key = checked_api_key(typed)
        try:
            user = await ask(self._child, "me", key, seconds)
        except CursordError as error:
            raise _login_failure(error, KEY_REFUSED) from None
        await self._store.update(sdk=SdkKey(key, user.get("userEmail") or ""))

    async def logout(self) -> None:
        self._abandon_login()
        await self._store.update(sdk=None)

    def _abandon_login(self) -> None:
        if self._pending:
            self._pending.scope.cancel()
            self._pending = None


def _login_failure(error: CursordError, refusal: str) -> CursordError:
    return CursordError(Code.LOGIN_FAILED, refusal) if error.code is Code.NOT_SIGNED_IN else error
