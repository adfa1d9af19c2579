"""One account's catalogue: served from the disk at once, and refreshed behind."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import trio

from cursord.account import files
from cursord.account.background import BackgroundTask
from cursord.account.catalogue import (
    AUTO,
    Model,
    ModelCatalogue,
    names_in,
    names_of,
    only_usable,
    read_models,
    slug_model,
)
from cursord.api.errors import Code, CursordError
from cursord.config.account import ModelsConfig

RETRY_SECONDS = 5  # After a failure. Only a use of the list starts a refresh, so this is no timer.
AVAILABLE = "aiserver.v1.AiService/AvailableModels"
USABLE = "agent.v1.AgentService/GetUsableModels"
DEFAULT = "agent.v1.AgentService/GetDefaultModelForCli"
REQUESTS: dict[str, dict[str, Any]] = {
    AVAILABLE: {"useModelParameters": True, "doNotUseMarkdown": True, "includeLongContextModels": True},
    USABLE: {},
    DEFAULT: {},
}
EVERY_MODEL = {**REQUESTS[AVAILABLE], "scope": 3}  # Also those that the account lacks.


class Call(Protocol):
    """A unary call on behalf of one account."""

    def __call__(self, method: str, body: Mapping[str, Any], *, timeout: float | None = None) -> Awaitable[Any]: ...


async def gather(calls: Mapping[str, Callable[[], Awaitable[Any]]]) -> tuple[dict[str, Any], dict[str, CursordError]]:
    """Make the calls at once, each free to fail alone. Returns the replies and the failures, by name."""
    replies: dict[str, Any] = {}
    failures: dict[str, CursordError] = {}

    async def make(name: str) -> None:
        try:
            replies[name] = await calls[name]()
        except CursordError as error:
            failures[name] = error

    async with trio.open_nursery() as nursery:
        for name in calls:
            nursery.start_soon(make, name)
    return replies, failures


class Discovery:
    def __init__(self, path: Path, call: Call, config: ModelsConfig, nursery: trio.Nursery) -> None:
        self.saved = files.load(path, ModelCatalogue)
        self._path = path
        self._call = call
        self._config = config
        self._refresh = BackgroundTask("model discovery", nursery, self._fetch)
        self._fresh_until = 0.0

    async def catalogue(self) -> ModelCatalogue:
        """Waits only if there has never been one."""
        if self.saved is None:
            return await self.fresh_catalogue()
        if time.time() >= self._fresh_until:
            self._refresh.start()
        return self.saved

    async def fresh_catalogue(self) -> ModelCatalogue:
        await self._refresh.finish()
        assert self.saved
        return self.saved

    async def _fetch(self) -> None:
        self._fresh_until = time.time() + RETRY_SECONDS
        replies, failures = await gather(
            {
                method: partial(self._call, method, body, timeout=self._config.list_seconds)
                for method, body in REQUESTS.items()
            }
        )
        available = replies.get(AVAILABLE, {})
        usable = replies.get(USABLE, {})
        models = read_models(available, usable, replies.get(DEFAULT, {}))
        if not models:
            # The usable list alone knows no parameters, so it may add to a saved list but never replace it.
            if self.saved and (extra := await self._slug_models(usable, names_of(self.saved.models))):
                await self._save(ModelCatalogue((*self.saved.models, *extra), self.saved.fetched_at))
            empty = CursordError(
                Code.UPSTREAM_FAULT, "Cursor sent an empty model list. Try again later.", retryable=True
            )
            raise failures.get(AVAILABLE, empty)
        known = names_in(available)
        if USABLE in failures and self.saved:
            models += [model for model in self.saved.models if model.is_slug and model.name not in known]
        models += await self._slug_models(usable, known)
        self._fresh_until = time.time() + self._config.refresh_seconds
        await self._save(ModelCatalogue(tuple(models), time.time()))

    async def _slug_models(self, usable: Mapping[str, Any], known: set[str]) -> list[Model]:
        """The models that only the usable list has, with their parameters and limits if Cursor will give them."""
        if not (entries := only_usable(usable, {AUTO, *known})):
            return []
        everything = {}
        with contextlib.suppress(CursordError):
            everything = await self._call(AVAILABLE, EVERY_MODEL, timeout=self._config.list_seconds)
        return [slug_model(entry, everything) for entry in entries]

    async def _save(self, catalogue: ModelCatalogue) -> None:
        self.saved = catalogue
        await files.save_if_possible(self._path, catalogue)
