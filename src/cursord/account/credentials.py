"""The kinds of credential that cursord holds, each renewed in its own way."""

import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable

import msgspec

from cursord.account import auth
from cursord.account.background import BackgroundTask
from cursord.account.tokens import Token, account_id
from cursord.api.errors import Code, CursordError
from cursord.transport import Caller, Network

HOUR = 3600
DAY = 86_400
USABLE_SECONDS = 30  # A token with less left than this could lapse on its way to Cursor.
FIRST_BACKOFF_SECONDS = 30
LONGEST_BACKOFF_SECONDS = 900


class Login(msgspec.Struct, frozen=True, omit_defaults=True):
    """cursord's own login, as it is stored: an API key or a browser session, and the latest token of either."""

    api_key: str = ""
    refresh_token: str = ""
    access_token: str = ""
    renew_after: float = 0
    email: str = ""
    ended: str = ""  # Why, once Cursor has ended the session.

    def __repr__(self) -> str:
        return "Login(...)"


SaveLogin = Callable[["Credential", Login], Awaitable[None]]


class Credential(ABC):
    """A source of access tokens. `caller` raises NOT_SIGNED_IN if it cannot give one.

    The attributes hold what was last learnt, so reading them sends no request.
    """

    source: str
    remedy: str
    """What the user should do when Cursor refuses this credential."""
    key = ""
    email = ""
    token: Token | None = None
    problem: CursordError | None = None
    """Set once there is no point in trying again."""

    @property
    def account(self) -> str | None:
        return account_id(self.token, self.key) if self.token else None

    @abstractmethod
    async def caller(self) -> Caller:
        """What a request needs, with a token that is fit to send."""

    async def identity(self) -> str:
        return (await self.caller()).account

    async def reject(self, refused: str) -> bool:
        """Cursor refused a token, which may have been replaced since. True if `caller` may now bring another."""
        return False

    def _caller_with(self, token: Token) -> Caller:
        return Caller(token.value, account_id(token, self.key))


class FixedToken(Credential):
    """An access token that cannot be renewed."""

    def __init__(self, value: str, source: str, remedy: str) -> None:
        self.source = source
        self.remedy = remedy
        self.token = self._token = Token.read(value)

    async def caller(self) -> Caller:
        return self._caller_with(self._token)


class Unusable(Credential):
    """Stands in when there is no credential or a faulty one, and raises NOT_SIGNED_IN with the reason."""

    def __init__(self, source: str, why: str) -> None:
        self.source = source
        self.remedy = ""
        self.problem = CursordError(Code.NOT_SIGNED_IN, why)
        self._why = why

    async def caller(self) -> Caller:
        raise CursordError(Code.NOT_SIGNED_IN, self._why)


class Renewable(Credential):
    """A credential whose token is renewed early, in the background. Only a caller with no usable token waits."""

    def __init__(self, login: Login, source: str, remedy: str, network: Network, save: SaveLogin | None = None) -> None:
        self.source = source
        self.remedy = remedy
        self.key = login.api_key
        self.email = login.email
        self.login = login
        self.token = Token.read(login.access_token) if login.access_token else None
        self._network = network
        self._save = save
        self._renewal = BackgroundTask("token renewal", network.nursery, self._renew)
        self._rejected = False
        self._backoff = FIRST_BACKOFF_SECONDS
        self._quiet_until = 0.0

    @abstractmethod
    def _is_due(self, token: Token) -> bool: ...

    @abstractmethod
    async def _renewed(self) -> Login:
        """Raises NOT_SIGNED_IN if the credential itself is refused."""

    async def caller(self) -> Caller:
        if self.problem:
            raise self.problem.with_traceback(None)
        if self.token is None or self._rejected or self.token.seconds_left < USABLE_SECONDS:
            await self._renewal.finish()
            assert self.token
        elif self._is_due(self.token) and time.time() >= self._quiet_until:
            self._renewal.start()
        return self._caller_with(self.token)

    async def identity(self) -> str:
        return self.account if self.account and not self.problem else await super().identity()

    async def reject(self, refused: str) -> bool:
        if self.token and self.token.value == refused:
            self._rejected = True
        return self.problem is None

    async def _renew(self) -> None:
        self._quiet_until = time.time() + self._backoff
        self._backoff = min(self._backoff * 2, LONGEST_BACKOFF_SECONDS)
        try:
            self.login = await self._renewed()
        except CursordError as error:
            if error.code is Code.NOT_SIGNED_IN:
                self.problem = error
                if self._save and not self.key:
                    await self._save(self, Login(email=self.email, ended=error.message))
            raise
        if self._save:
            await self._save(self, self.login)
        self.token = Token.read(self.login.access_token)
        self._rejected = False
        self._backoff = FIRST_BACKOFF_SECONDS


class ApiKey(Renewable):
    """An API key, which is exchanged for a short-lived token."""

    EARLY_SECONDS = 300

    def _is_due(self, token: Token) -> bool:
        return token.seconds_left < self.EARLY_SECONDS

    async def _renewed(self) -> Login:
        token = await auth.exchange_key(self._network, self.key)
        if token is None:
            raise CursordError(Code.NOT_SIGNED_IN, f"Cursor refused the API key. {self.remedy}")
        return msgspec.structs.replace(self.login, access_token=token)


class BrowserSession(Renewable):
    """A browser login, which is renewed with its refresh token."""

    EARLY_SECONDS = 53 * DAY  # A week into its 60 days.

    def _is_due(self, token: Token) -> bool:
        settled_at = max(token.issued_at + HOUR, self.login.renew_after)
        return token.seconds_left < self.EARLY_SECONDS and time.time() >= settled_at

    async def _renewed(self) -> Login:
        grant = await auth.renew_session(self._network, self.login.refresh_token)
        extended = self.token is None or Token.read(grant.access_token).expires_at > self.token.expires_at
        return msgspec.structs.replace(self.login, **grant._asdict(), renew_after=0 if extended else time.time() + DAY)
