"""The account as the rest of the daemon sees it."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from cursord.account import selection
from cursord.account.catalogue import AUTO, is_auto
from cursord.account.dashboard import BilledEvent, Dashboard, reset_clause
from cursord.account.discovery import Discovery
from cursord.account.models import REFETCH_SECONDS, within
from cursord.account.options import checked, split
from cursord.account.selection import ALLOW_MAX_ALWAYS, Selection
from cursord.account.signin import SignIn
from cursord.account.store import CredentialStore
from cursord.account.tokens import Token
from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.api.messages import (
    AccountStatus,
    LoginRequest,
    ModelList,
    ModelOptions,
    NetworkStatus,
    Notice,
    PendingLogin,
    StartLoginRequest,
    UsageReport,
)
from cursord.config import Config
from cursord.transport import Caller, Network, open_network
from cursord.transport.headers import HiddenTools, RequestIds
from cursord.transport.stream import RunStream

FIRST_FETCH_SECONDS = 10  # How long a turn waits for a catalogue, or for figures that it must have, with none saved.
# Each turn has a task of its own, so a refusal is held against the token that its Run carried.
_run_token = ContextVar("run_token", default="")


@dataclass
class _AccountState:
    """What has been learnt about one account. None of it is ever used for another."""

    discovery: Discovery
    dashboard: Dashboard
    takes_slugs: bool = False
    max_only: set[str] = field(default_factory=set)


class Account:
    """The account of the direct channels: its credential, models and usage, through Cursor's private endpoints.

    Methods raise CursordError: NOT_SIGNED_IN without a usable credential, or an UpstreamError if Cursor fails.
    """

    is_direct = True

    def __init__(
        self, config: Config, state_dir: Path, store: CredentialStore, environ: Mapping[str, str], network: Network
    ) -> None:
        self.config = config
        self.sign_in = SignIn(config, store, environ, network)
        self._cache_dir = state_dir / "cache"
        self._network = network
        self._accounts: dict[str, _AccountState] = {}

    async def start_login(self, request: StartLoginRequest) -> PendingLogin:
        await self.sign_in.require_notice(request.get("noticeAccepted", False))
        return self.sign_in.start_browser_login()

    async def login(self, request: LoginRequest) -> None:
        if request.get("borrow", True) or request.get("noticeAccepted"):  # Declining to borrow needs no notice.
            await self.sign_in.require_notice(request.get("noticeAccepted", False))
        if "loginId" in request:
            await self.sign_in.finish_browser_login(request["loginId"])
        elif "apiKey" in request:
            await self.sign_in.use_api_key(request["apiKey"])
        elif "accessToken" in request:
            await self.sign_in.use_access_token(request["accessToken"])
        else:
            await self.sign_in.borrow(request["borrow"])

    async def logout(self) -> None:
        await self.sign_in.logout()

    def secrets(self) -> list[str]:
        return self.sign_in.secrets()

    def check_credential(self, digest: str) -> None:
        """Refuse a client whose environment holds a credential other than the one in use."""
        self.sign_in.check(digest)

    async def identity(self) -> str:
        """A stable id of the account in use. It is no secret."""
        return await self.sign_in.credential.identity()

    async def select(self, model: str, options: ModelOptions, remembered: Mapping[str, ModelOptions]) -> Selection:
        name, suffixed = split(model or self.config.models.default)
        options = checked(options)
        if self.config.account.on_demand == "refuse":
            await self._known(await self.identity()).dashboard.wait_for_figures(FIRST_FETCH_SECONDS)
        if is_auto(name):
            return selection.select_auto((suffixed or remembered.get(AUTO, {})) | options)
        known = self._known(await self.identity())
        chosen = await self._select_named(known.discovery, name, suffixed, options, remembered)
        form = self.config.models.id_form
        if chosen.slug and (form == "slug" or (form == "auto" and known.takes_slugs)):
            chosen = replace(chosen, model_id=chosen.slug)
        return (chosen.name in known.max_only and self._in_max_mode(chosen)) or chosen

    def admit(self, chosen: Selection) -> list[Notice]:
        """The notices for a starting turn, from figures already fetched. Raises ON_DEMAND_REFUSED."""
        known = self._known_now()
        return [*chosen.notices, *(known.dashboard.admit(chosen.name) if known else ())]

    async def open_run(self, first: bytes, ids: RequestIds, hidden: HiddenTools) -> RunStream:
        return await self._network.open_run(first, await self._run_caller(), ids, hidden)

    async def open_inference(self, first: bytes) -> RunStream:
        return await self._network.open_inference(first, await self._run_caller())

    async def correct(self, error: CursordError, chosen: Selection) -> Selection | None:
        """Put right what Cursor objects to, if that can be done, and return what to ask for next."""
        match error.code:
            case Code.NOT_SIGNED_IN if isinstance(error, UpstreamError):
                return chosen if await self.sign_in.credential.reject(_run_token.get()) else None
            case Code.WRONG_REGION:
                with contextlib.suppress(CursordError):
                    caller = await self.sign_in.credential.caller()
                    return chosen if await self._network.refresh_agent_host(caller) else None
            case Code.CLIENT_OUTDATED:
                return chosen if await self._network.rediscover_client_version() else None
            case Code.UNKNOWN_MODEL if self.config.models.id_form == "auto" and chosen.slug not in ("", chosen.name):
                return replace(chosen, model_id=chosen.slug if chosen.model_id == chosen.name else chosen.name)
            case Code.MAX_MODE_REQUIRED:
                corrected = self._in_max_mode(chosen)
                if corrected and (known := self._known_now()):
                    known.max_only.add(chosen.name)
                return corrected
        return None

    def confirm(self, chosen: Selection) -> None:
        """Note that a Run has produced output: its form of model id works, and a usage refresh cannot delay it now."""
        if known := self._known_now():
            if chosen.slug not in ("", chosen.name):
                known.takes_slugs = chosen.model_id == chosen.slug
            known.dashboard.refresh_in_background()

    async def explain(self, error: CursordError, chosen: Selection) -> CursordError:
        """A turn's final error, with what only the account can add."""
        addition = ""
        if error.code is Code.MAX_MODE_REQUIRED and isinstance(error, UpstreamError) and not chosen.max_mode:
            addition = ALLOW_MAX_ALWAYS
        elif error.code is Code.QUOTA_EXCEEDED and (known := self._known_now()):
            known.dashboard.refresh_in_background(even_if_fresh=True)
            await known.dashboard.wait_for_figures(REFETCH_SECONDS)
            plan = known.dashboard.plan
            clause = reset_clause(plan) if plan else ""
            addition = f"The allowance is per billing period{clause}." if clause else "The reset time is unknown."
        if addition:
            return CursordError(error.code, f"{error.message} {addition}", retryable=error.retryable)
        return self.sign_in.with_remedy(error)

    async def list_models(self, *, with_hidden: bool, refresh: bool, only: str = "") -> ModelList:
        discovery = self._known(await self.identity()).discovery
        return await discovery.listing(with_hidden=with_hidden, refresh=refresh, only=only)

    async def plan_usage(self) -> UsageReport:
        caller = await self.sign_in.credential.caller()
        return await self._known(caller.account).dashboard.report(Token.read(caller.token))

    async def billed_events(self, account: str, since: float, until: float) -> list[BilledEvent]:
        return await self._known(account).dashboard.events(since, until)

    def status(self) -> AccountStatus:
        """What is already known of the account. This sends no request."""
        known = self._known_now()
        return self.sign_in.status() | (known.discovery.status() if known else {})

    def network_status(self) -> NetworkStatus:
        return self._network.status()

    async def _run_caller(self) -> Caller:
        caller = await self.sign_in.credential.caller()
        _run_token.set(caller.token)
        return caller

    async def _select_named(
        self,
        discovery: Discovery,
        name: str,
        suffixed: ModelOptions,
        options: ModelOptions,
        remembered: Mapping[str, ModelOptions],
    ) -> Selection:
        pick = partial(
            selection.select,
            name=name,
            suffixed=suffixed,
            options=options,
            remembered=remembered,
            allow_max=self.config.models.allow_max_mode,
        )
        try:
            catalogue = await within(FIRST_FETCH_SECONDS, discovery.catalogue)
        except CursordError as error:
            if error.code in (Code.NOT_SIGNED_IN, Code.OFFLINE, Code.NETWORK_REFUSED):
                raise
            if unchecked := selection.select_unchecked(name, (suffixed or remembered.get(name, {})) | options):
                return unchecked
            message = f"Those options for {name} need Cursor's model list, which could not be fetched. {error.message}"
            raise CursordError(error.code, message, retryable=error.retryable) from None
        return await discovery.pick(pick, catalogue)

    def _in_max_mode(self, chosen: Selection) -> Selection | None:
        return selection.in_max_mode(chosen, allow_max=self.config.models.allow_max_mode)

    def _known_now(self) -> _AccountState | None:
        account = self.sign_in.credential.account
        return self._known(account) if account else None

    def _known(self, account: str) -> _AccountState:
        if account not in self._accounts:
            call = partial(self.sign_in.call, account=account)
            models, plan = (self._cache_dir / f"{kind}-{account}.json" for kind in ("models", "plan"))
            self._accounts[account] = _AccountState(
                Discovery(models, call, self.config.models, self._network.nursery),
                Dashboard(plan, call, self.config.account, self._network),
            )
        return self._accounts[account]


@contextlib.asynccontextmanager
async def open_account(
    config: Config, state_dir: Path, store: CredentialStore, environ: Mapping[str, str]
) -> AsyncIterator[Account]:
    """Contacts nothing until it is used."""
    async with open_network(config.network, state_dir / "cache", environ) as network:
        account = Account(config, state_dir, store, environ, network)
        await account.sign_in.find_borrowed_login()
        yield account
