"""The editor at the other end, as one session sees it."""

import asyncio
import concurrent.futures
from collections.abc import Coroutine
from typing import Any, TypeVar

from acp.connection import Connection
from acp.schema import ClientCapabilities

from cursord.client import Job
from cursord.toolbox.failures import Withdrawn

T = TypeVar("T")
Json = dict[str, Any]


class Editor:
    def __init__(self, connection: Connection, capabilities: ClientCapabilities, session: str) -> None:
        self.reads = bool(capabilities.fs and capabilities.fs.read_text_file)
        self.writes = bool(capabilities.fs and capabilities.fs.write_text_file)
        self.has_terminals = bool(capabilities.terminal)
        self.has_forms = bool(capabilities.elicitation and capabilities.elicitation.form)
        self.has_notices = bool(capabilities.session and capabilities.session.notices)
        self.gone = False
        """The editor has quit, or has closed this session or opened it anew."""
        self._connection = connection
        self._session = session
        self._loop = asyncio.get_running_loop()

    async def update(self, *updates: Json) -> None:
        try:
            for update in () if self.gone else updates:
                params = {"sessionId": self._session, "update": update}
                await self._connection.send_notification("session/update", params)
        except ConnectionError:
            self.gone = True

    async def request(self, method: str, **params: object) -> Json:
        try:
            return await self._connection.send_request(method, {"sessionId": self._session, **params}) or {}
        except ConnectionError:
            self.gone = True
            raise

    def start(self, work: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
        """For the toolbox's threads."""
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def wait(self, work: Coroutine[Any, Any, T], job: Job) -> T:
        """Block a toolbox thread on the user, for as long as the job is wanted."""
        future = self.start(work)
        job.on_stop(future.cancel)
        try:
            return future.result()
        except concurrent.futures.CancelledError:
            raise Withdrawn from None
