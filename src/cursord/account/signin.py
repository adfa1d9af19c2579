"""Which credential is in use, and changing it. The environment comes first, then our own login, then a borrowed one."""

import contextlib
from collections.abc import Iterable, Mapping
from typing import Any

import msgspec

from cursord.account import auth
from cursord.account.borrowed import NONE_FOUND, BorrowedLogin
from cursord.account.credentials import ApiKey, BrowserSession, Credential, FixedToken, Login, Unusable
from cursord.account.store import CredentialStore
from cursord.account.tokens import Token, account_id, fits_a_header, is_api_key
from cursord.api import sdk
from cursord.api.credentials import CREDENTIAL_VARIABLES, credential_digest, digest, environment_credential
from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.api.messages import AccountStatus, PendingLogin
from cursord.config import Config
from cursord.transport import Caller, Network

PENDING_LOGINS = 8  # One person has no use for more, and an abandoned one is never collected otherwise.
EMAIL_SECONDS = 5  # The address is a courtesy, and not worth a longer wait.
SIGN_IN_AGAIN = "Run `cursord login` to sign in again."
KEY_REFUSED = "Cursor refused that API key. Check it in Cursor's dashboard."
NO_SUCH_LOGIN = "No such sign-in is under way. Run `cursord login` to start one."
NOBODY_DIRECTLY = "The direct channels have a login of their own. Run `cursord login --channel agent`."
NOBODY = "You are not signed in to Cursor. Run `cursord login`, or set CURSOR_API_KEY and run `cursord restart`."


def check_client(client_digest: str, environ: Mapping[str, str], in_use: Iterable[str], source: str) -> None:
    """Refuse a client whose environment holds a credential that is neither the daemon's nor among those `in_use`."""
    if client_digest not in ("", credential_digest(environ), *map(digest, filter(None, in_use))):
        raise CursordError(
            Code.OTHER_CREDENTIAL,
            "The CURSOR_ACCESS_TOKEN or CURSOR_API_KEY of this environment is not the running daemon's credential "
            f"({source or 'it has none'}). To use it, run `cursord restart` here, or with the service "
            "`cursord service install`. Or unset it.",
        )


def checked_api_key(typed: str) -> str:
    key = typed.strip()
    if not fits_a_header(key):
        message = "That is not an API key, which is one word with no spaces. Copy it again from Cursor's dashboard."
        raise CursordError(Code.INVALID_ARGUMENT, message)
    if not is_api_key(key):
        message = "That is an access token, not an API key. Set CURSOR_ACCESS_TOKEN to it, or run `cursord login`."
        raise CursordError(Code.INVALID_ARGUMENT, message)
    return key


class SignIn:
    """Holds the credential in use, and stores each login and logout.

    A sign-in that fails raises CursordError, such as LOGIN_FAILED or NOTICE_REQUIRED.
    """

    def __init__(
        self,
        config: Config,
        store: CredentialStore,
        environ: Mapping[str, str],
        network: Network,
    ) -> None:
        self._config = config.account
        self._nobody = NOBODY_DIRECTLY if config.turns.channel == sdk.CHANNEL else NOBODY
        self._environ = environ
        self._network = network
        self._store = store
        self._pending: dict[str, auth.BrowserLogin] = {}
        self._from_environment = self._environment_credential()
        self._own = self._stored_credential()

    @property
    def credential(self) -> Credential:
        return self._from_environment or self._own

    async def find_borrowed_login(self) -> None:
        """Find a borrowed login, so that the status can name it before any request has."""
        if isinstance(self.credential, BorrowedLogin):
            await self.credential.look()

    async def call(self, method: str, body: Mapping[str, Any], account: str, timeout: float | None = None) -> Any:
        """A unary call on behalf of `account`, repeated once if its token or our client version has to be renewed."""
        credential = self.credential
        sent = ""

        async def attempt() -> Any:
            nonlocal sent
            caller = await credential.caller()
            sent = caller.token
            if caller.account != account:
                raise CursordError(Code.INTERRUPTED, "The account changed meanwhile. Try again.", retryable=True)
            return await self._network.call(method, body, caller, timeout=timeout)

        try:
            try:
                return await attempt()
            except UpstreamError as error:
                renewed = error.code is Code.NOT_SIGNED_IN and await credential.reject(sent)
                updated = error.code is Code.CLIENT_OUTDATED and await self._network.rediscover_client_version()
                if not (renewed or updated):
                    raise
            return await attempt()
        except UpstreamError as error:
            raise self.with_remedy(error) from None

    def with_remedy(self, error: CursordError) -> CursordError:
        """Cursor's refusal of a token, with the advice that suits where the token came from."""
        credential = self.credential
        if not (isinstance(error, UpstreamError) and error.code is Code.NOT_SIGNED_IN and credential.remedy):
            return error
        return CursordError(error.code, f"{error.message.removesuffix(' Run `cursord login`.')} {credential.remedy}")

    def check(self, client_digest: str) -> None:
        credential = self.credential
        secrets = (credential.key, credential.token.value if credential.token else "")
        check_client(client_digest, self._environ, secrets, credential.source)

    def secrets(self) -> list[str]:
        """Every credential that the daemon holds, whether or not it is the one in use."""
        login = self._store.stored.login or Login()
        token = self.credential.token.value if self.credential.token else ""
        variables = [self._environ.get(name, "").strip() for name in CREDENTIAL_VARIABLES]
        return [token, login.api_key, login.access_token, login.refresh_token, *variables]

    def status(self) -> AccountStatus:
        credential = self.credential
        status: AccountStatus = {}
        if credential.source:
            status["source"] = credential.source
        if credential.email:
            status["email"] = credential.email
        if credential.token:
            status["expiresAt"] = credential.token.expires_at
        if credential.problem:
            status["problem"] = credential.problem.to_json()
        if self._store.stored.notice_accepted:
            status["noticeAccepted"] = True
        if (borrow := self._config.local_logins and self._store.stored.borrow) is not None:
            status["borrow"] = borrow
        return status

    async def require_notice(self, accepted: bool) -> None:
        if self._store.stored.notice_accepted:
            return
        if not accepted:
            raise CursordError(
                Code.NOTICE_REQUIRED,
                "cursord is unofficial, and using it could get a Cursor account banned. Read and accept the whole "
                "notice with `cursord login`; a program that has shown it passes noticeAccepted.",
            )
        await self._store.update(notice_accepted=True)

    def start_browser_login(self) -> PendingLogin:
        pending = auth.BrowserLogin()
        self._pending[pending.id] = pending
        if len(self._pending) > PENDING_LOGINS:
            del self._pending[next(iter(self._pending))]
        return {"loginId": pending.id, "url": pending.url(self._network.website_url)}

    async def finish_browser_login(self, login_id: str) -> None:
        if login_id not in self._pending:
            raise CursordError(Code.NOT_FOUND, NO_SUCH_LOGIN)
        grant = await self._pending[login_id].approval(self._network)
        self._pending.pop(login_id, None)
        await self._adopt(Login(access_token=grant.access_token, refresh_token=grant.refresh_token))

    async def use_api_key(self, key: str) -> None:
        key = checked_api_key(key)
        token = await auth.exchange_key(self._network, key)
        if token is None:
            raise CursordError(Code.LOGIN_FAILED, KEY_REFUSED)
        await self._adopt(Login(api_key=key, access_token=token))

    async def use_access_token(self, token: str) -> None:
        token = token.strip()
        if is_api_key(token) or not fits_a_header(token):
            raise CursordError(Code.INVALID_ARGUMENT, "That is not an access token. An API key goes in apiKey.")
        await self._adopt(Login(access_token=token))

    async def borrow(self, consent: bool) -> None:
        if consent and not self._config.local_logins:
            raise CursordError(
                Code.LOGIN_FAILED, "Borrowing is switched off. Remove `local_logins = false` from config.toml first."
            )
        borrowed = BorrowedLogin(self._environ)
        if consent and await borrowed.look():
            await self._store.update(borrow=True, login=None)
            self._own = borrowed
            return
        await self._switch(borrow=consent)
        if consent:
            raise CursordError(Code.LOGIN_FAILED, NONE_FOUND)

    async def logout(self) -> None:
        await self._switch(login=None, borrow=None)

    async def _adopt(self, login: Login) -> None:
        caller = Caller(login.access_token, account_id(Token.read(login.access_token), login.api_key))
        with contextlib.suppress(CursordError):
            me = await self._network.call("aiserver.v1.DashboardService/GetMe", {}, caller, timeout=EMAIL_SECONDS)
            login = msgspec.structs.replace(login, email=str(me.get("email", "")))
        await self._switch(login=login)
        self._network.warm(caller)  # A turn usually follows.

    async def _switch(self, **changes: object) -> None:
        await self._store.update(**changes)
        self._own = self._stored_credential()

    async def _keep(self, renewed: Credential, login: Login) -> None:
        """A login or a logout may have overtaken the renewal."""
        await self._store.update_if_possible(lambda: renewed is self._own, login=login)

    def _environment_credential(self) -> Credential | None:
        if not (found := environment_credential(self._environ)):
            return None
        name, value = found
        remedy = f"Replace or unset {name}, then run `cursord restart`."
        if not fits_a_header(value):
            return Unusable(name, f"{name} holds a space or another character that no credential has. {remedy}")
        if is_api_key(value):
            return ApiKey(Login(api_key=value), name, remedy, self._network)
        return FixedToken(value, name, remedy)

    def _stored_credential(self) -> Credential:
        login = self._store.stored.login
        if login is None:
            return (
                BorrowedLogin(self._environ)
                if self._store.stored.borrow and self._config.local_logins
                else Unusable("", self._nobody)
            )
        if login.ended:  # Falling back on a borrowed login could bill another account.
            return Unusable("browser login", login.ended)
        if not (login.api_key or login.refresh_token):
            return FixedToken(login.access_token, "stored access token", SIGN_IN_AGAIN)
        kind, source = (ApiKey, "stored API key") if login.api_key else (BrowserSession, "browser login")
        return kind(login, source, SIGN_IN_AGAIN, self._network, self._keep)
