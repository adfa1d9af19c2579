"""Fetching an account's models from the private endpoints that Cursor's own CLI uses."""

import contextlib
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import trio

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
from cursord.account.models import Models
from cursord.api.errors import CursordError
from cursord.config.account import ModelsConfig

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


class Discovery(Models):
    """Builds the model list by joining the replies of Cursor's three discovery calls."""

    def __init__(self, path: Path, call: Call, config: ModelsConfig, nursery: trio.Nursery) -> None:
        super().__init__(path, config, nursery)
        self._call = call

    async def _fetch(self) -> list[Model]:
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
            if AVAILABLE in failures:
                raise failures[AVAILABLE]
            return []
        known = names_in(available)
        if USABLE in failures and self.saved:
            models += [model for model in self.saved.models if model.is_slug and model.name not in known]
        return models + await self._slug_models(usable, known)

    async def _slug_models(self, usable: Mapping[str, Any], known: set[str]) -> list[Model]:
        """The models that only the usable list has, with their parameters and limits if Cursor will give them."""
        if not (entries := only_usable(usable, {AUTO, *known})):
            return []
        everything = {}
        with contextlib.suppress(CursordError):
            everything = await self._call(AVAILABLE, EVERY_MODEL, timeout=self._config.list_seconds)
        return [slug_model(entry, everything) for entry in entries]
