"""One account's model list: served from the disk at once, refreshed in the background, and chosen from."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import trio
from msgspec.structs import replace

from cursord.account import files, listing, selection
from cursord.account.background import BackgroundTask
from cursord.account.catalogue import Model, ModelCatalogue, public_name
from cursord.api.errors import Code, CursordError
from cursord.api.messages import AccountStatus, ModelList
from cursord.config.account import ModelsConfig

RETRY_SECONDS = 5  # After a failure. Only a use of the list starts a refresh, so this is no timer.
REFETCH_SECONDS = 3  # How long a turn that is about to fail waits for fresher facts.
JUST_FETCHED_SECONDS = 5

T = TypeVar("T")


class Models(ABC):
    """Caches an account's model list. A subclass says how the list is fetched.

    A method raises CursordError only when it has to wait for a fetch, and that fetch fails.
    """

    def __init__(self, path: Path, config: ModelsConfig, nursery: trio.Nursery) -> None:
        self.saved = files.load(path, ModelCatalogue)
        self._path = path
        self._config = config
        self._refresh = BackgroundTask("model discovery", nursery, self._renew)
        self._fresh_until = 0.0

    @abstractmethod
    async def _fetch(self) -> Sequence[Model]: ...

    @property
    def is_stale(self) -> bool:
        return time.time() >= self._fresh_until

    async def catalogue(self) -> ModelCatalogue:
        """The saved catalogue. This waits for Cursor only if none has ever been saved."""
        if self.saved is None:
            return await self.fresh_catalogue()
        if self.is_stale:
            self._refresh.start()
        return self.saved

    async def fresh_catalogue(self) -> ModelCatalogue:
        await self._refresh.finish()
        assert self.saved
        return self.saved

    async def pick(self, pick: Callable[[Sequence[Model]], T], catalogue: ModelCatalogue) -> T:
        """Apply `pick` to the catalogue, and to a fresh one if it finds no such model: that may be newer."""
        try:
            return pick(catalogue.models)
        except CursordError as error:
            if error.code is not Code.UNKNOWN_MODEL or time.time() < catalogue.fetched_at + JUST_FETCHED_SECONDS:
                raise
        with contextlib.suppress(CursordError):
            catalogue = await within(REFETCH_SECONDS, self.fresh_catalogue)
        return pick(catalogue.models)

    async def listing(self, *, with_hidden: bool, refresh: bool, only: str) -> ModelList:
        catalogue = await (self.fresh_catalogue() if refresh else self.catalogue())
        if only:
            catalogue = replace(
                catalogue, models=await self.pick(partial(selection.matching, model_id=only), catalogue)
            )
        return listing.model_list(catalogue, self._config, with_hidden=with_hidden or bool(only))

    def status(self) -> AccountStatus:
        if not self.saved:
            return {}
        status: AccountStatus = {"catalogueFetchedAt": self.saved.fetched_at}
        if hidden := [model for model in self.saved.models if listing.is_hidden(model, self._config)]:
            status["hiddenModels"] = [public_name(model.name) for model in hidden]
        return status

    async def _renew(self) -> None:
        self._fresh_until = time.time() + RETRY_SECONDS
        models = await self._fetch()
        if not models:
            raise CursordError(Code.UPSTREAM_FAULT, "Cursor sent an empty model list. Try again later.", retryable=True)
        self._fresh_until = time.time() + self._config.refresh_seconds
        await self._save(ModelCatalogue(tuple(models), time.time()))

    async def _save(self, catalogue: ModelCatalogue) -> None:
        self.saved = catalogue
        await files.save_if_possible(self._path, catalogue)


async def within(seconds: float, fetch: Callable[[], Awaitable[ModelCatalogue]]) -> ModelCatalogue:
    with trio.move_on_after(seconds):
        return await fetch()
    raise CursordError(
        Code.STALLED, f"Cursor did not send the model list within {seconds} s. Try again shortly.", retryable=True
    )
