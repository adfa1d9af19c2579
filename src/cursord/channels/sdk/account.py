"""The SDK channel's account. Whatever it learns from Cursor, it learns through the SDK: it opens no connection."""

import contextlib
from collections.abc import AsyncIterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import trio
from msgspec.structs import replace

from cursord.account import selection
from cursord.account.catalogue import AUTO, ModelCatalogue, is_auto
from cursord.account.dashboard import BilledEvent
from cursord.account.options import checked, split
from cursord.account.selection import ALLOW_MAX_ALWAYS, Selection
from cursord.account.signin import check_client
from cursord.account.store import CredentialStore
from cursord.api import sdk
from cursord.api.credentials import digest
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
from cursord.channels.sdk.child import Child, open_child
from cursord.channels.sdk.launch import Launcher
from cursord.channels.sdk.models import SdkModels
from cursord.channels.sdk.signin import SdkSignIn, ask
from cursord.config import Config

NO_PLAN = "The plan's figures are unavailable: Cursor's SDK does not give them. They are at cursor.com/dashboard."


class SdkAccount:
    """A `ChannelAccount`. A guard of the user's that the SDK cannot obey refuses the turn."""

    is_direct = False

    def __init__(
        self,
        config: Config,
        state_dir: Path,
        store: CredentialStore,
        environ: Mapping[str, str],
        launcher: Launcher,
        child: Child,
        nursery: trio.Nursery,
    ) -> None:
        self.child = child
        self._config = config
        self._cache_dir = state_dir / "cache"
        self._store = store
        self._environ = environ
        self._launcher = launcher
        self._nursery = nursery
        self._sign_in = SdkSignIn(store, environ, child, nursery)
        self._models_by_key: dict[str, SdkModels] = {}

    def api_key(self) -> str:
        return self._sign_in.api_key()

    async def start_login(self, request: StartLoginRequest) -> PendingLogin:
        return await self._sign_in.start_browser_login()

    async def login(self, request: LoginRequest) -> None:
        if "loginId" in request:
            await self._sign_in.finish_browser_login(request["loginId"])
        elif "apiKey" in request:
            await self._sign_in.use_api_key(request["apiKey"], self._config.models.list_seconds)
        else:
            message = "Cursor's SDK takes only an API key or its own browser login. Run `cursord login`."
            raise CursordError(Code.INVALID_ARGUMENT, message)

    async def logout(self) -> None:
        await self._sign_in.logout()

    def check_credential(self, digest: str) -> None:
        found = self._sign_in.found
        check_client(digest, self._environ, [found.key.api_key] if found else [], found.source if found else "")

    def secrets(self) -> list[str]:
        """The direct account reports those of the environment."""
        return [own.api_key] if (own := self._store.stored.sdk) else []

    async def identity(self) -> str:
        return _identity(self._sign_in.api_key())

    async def select(self, model: str, options: ModelOptions, remembered: Mapping[str, ModelOptions]) -> Selection:
        self._check_guards()
        name, suffixed = split(model or self._config.models.default)
        options = checked(options)
        models = self._models()
        catalogue = await _current(models)
        if is_auto(name):
            listed_id = next((each.variants[0].slug for each in catalogue.models if each.name == AUTO), AUTO)
            return replace(selection.select_auto((suffixed or remembered.get(AUTO, {})) | options), model_id=listed_id)
        pick = partial(
            selection.select,
            name=name,
            suffixed=suffixed,
            options=options,
            remembered=remembered,
            allow_max=self._config.models.allow_max_mode,
        )
        return await models.pick(pick, catalogue)

    def admit(self, chosen: Selection) -> list[Notice]:
        self._check_guards()  # Again, for a turn that was begun under another config.
        notices = list(chosen.notices)
        if self._config.network.privacy_mode and not self._store.stored.told_of_sdk_privacy:
            notices.append({"code": "PRIVACY_MODE", "text": sdk.PRIVACY})
            self._nursery.start_soon(partial(self._store.update_if_possible, told_of_sdk_privacy=True))
        return notices

    def confirm(self, chosen: Selection) -> None:
        pass

    async def correct(self, error: CursordError, chosen: Selection) -> Selection | None:
        if error.code is Code.NOT_SIGNED_IN and isinstance(error, UpstreamError):
            return chosen  # The SDK renews a token that Cursor has refused, but only for its next run.
        if error.code is Code.MAX_MODE_REQUIRED:
            return selection.in_max_mode(chosen, allow_max=self._config.models.allow_max_mode)
        return None

    async def explain(self, error: CursordError, chosen: Selection) -> CursordError:
        if error.code is Code.MAX_MODE_REQUIRED and isinstance(error, UpstreamError) and not chosen.max_mode:
            return CursordError(error.code, f"{error.message} {ALLOW_MAX_ALWAYS}")
        return self._sign_in.with_remedy(error)

    async def list_models(self, *, with_hidden: bool, refresh: bool, only: str = "") -> ModelList:
        return await self._models().listing(with_hidden=with_hidden, refresh=refresh, only=only)

    async def plan_usage(self) -> UsageReport:
        return {"planUnavailable": NO_PLAN}

    async def billed_events(self, account: str, since: float, until: float) -> list[BilledEvent]:
        return []

    def status(self) -> AccountStatus:
        status = self._sign_in.status()
        return status if "problem" in status else status | self._models().status()

    def network_status(self) -> NetworkStatus:
        status: NetworkStatus = {"transport": sdk.CHANNEL, "apiHost": str(self._launcher.api)}
        if pid := self.child.pid:
            status["sdkPid"] = pid
        try:
            self._launcher.check()
        except CursordError as error:
            status["problem"] = error.to_json()
        return status

    def _check_guards(self) -> None:
        if self._config.account.on_demand == "refuse":
            raise CursordError(Code.ON_DEMAND_REFUSED, sdk.NO_ON_DEMAND_GUARD)
        self._launcher.check()

    def _models(self) -> SdkModels:
        key = self._sign_in.api_key()
        if key not in self._models_by_key:
            path = self._cache_dir / f"models-{_identity(key)}.json"
            items = partial(self._model_items, key)
            self._models_by_key[key] = SdkModels(path, items, self._config.models, self._nursery)
        return self._models_by_key[key]

    async def _model_items(self, key: str) -> Any:
        try:
            return await ask(self.child, "models", key, self._config.models.list_seconds)
        except CursordError as error:
            raise self._sign_in.with_remedy(error) from None


async def _current(models: SdkModels) -> ModelCatalogue:
    """The SDK switches Max Mode on wherever today's list demands it, so an old list could not guard against that."""
    try:
        return await (models.fresh_catalogue() if models.is_stale else models.catalogue())
    except CursordError as error:
        if models.saved and error.retryable:
            return models.saved
        raise


def _identity(key: str) -> str:
    """Unlike any id of the direct account, so a session that changes channel is rebuilt from its transcript."""
    return f"{sdk.CHANNEL}-{digest(key)[:16]}"


@contextlib.asynccontextmanager
async def open_sdk_account(
    config: Config, state_dir: Path, store: CredentialStore, environ: Mapping[str, str]
) -> AsyncIterator[SdkAccount]:
    """Starts nothing until it is used."""
    launcher = Launcher(config, state_dir, environ)
    async with open_child(state_dir / sdk.HOME, launcher.launch) as child, trio.open_nursery() as nursery:
        yield SdkAccount(config, state_dir, store, environ, launcher, child, nursery)
        nursery.cancel_scope.cancel()
