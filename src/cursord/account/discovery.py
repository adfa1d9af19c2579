"""One account's catalogue: served from the disk at once, and refreshed behind."""

import time
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import trio

from cursord.account import files
from cursord.account.catalogue import Catalogue, read_models
from cursord.account.job import Job
from cursord.api.errors import Code, CursordError
from cursord.config.account import ModelsConfig

RETRY_SECONDS = 5  # After a failure. Only a use of the list starts a refresh, so this is no timer.
REQUESTS: dict[str, dict[str, Any]] = {
    "aiserver.v1.AiService/AvailableModels": {
        "useModelParameters": True,
        "doNotUseMarkdown": True,
        "includeLongContextModels": True,
    },
    "agent.v1.AgentService/GetUsableModels": {},
    "agent.v1.AgentService/GetDefaultModelForCli": {},
}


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
        self.saved = files.load(path, Catalogue)
        self._path = path
        self._call = call
        self._config = config
        self._refresh = Job("model discovery", nursery, self._fetch)
        self._fresh_until = 0.0

    async def catalogue(self) -> Catalogue:
        """Waits only if there has never been one."""
        if self.saved is None:
            return await self.fresh_catalogue()
        if time.time() >= self._fresh_until:
            self._refresh.start()
        return self.saved

    async def fresh_catalogue(self) -> Catalogue:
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
        available, usable, default = REQUESTS
        if available in failures:
            raise failures[available]
        models = read_models(replies[available], replies.get(usable, {}), replies.get(default, {}))
        if not models:
            raise CursordError(Code.UPSTREAM_FAULT, "Cursor sent an empty model list. Try again later.", retryable=True)
        self.saved = Catalogue(tuple(models), time.time())
        self._fresh_until = time.time() + self._config.refresh_seconds
        await files.save_if_possible(self._path, self.saved)
