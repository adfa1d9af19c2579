"""The editor at the other end, as one session sees it."""

import asyncio
import concurrent.futures
from collections.abc import Coroutine
from typing import Any, TypeVar

from acp.connection import Connection
from acp.schema import ClientCapabilities, InitializeRequest

from cursord.client import Job
from cursord.toolbox.failures import Withdrawn

T = TypeVar("T")
Json = dict[str, Any]


def tidied(value: Any) -> Any:
    """A JSON value without its nulls, which editors send for what they mean to leave out."""
    match value:
        case list():
            return [tidied(item) for item in value if item is not None]
        case dict():
            return {key: tidied(item) for key, item in value.items() if item is not None}
    return value


class Editor:
    """What the editor can do, and the way to send it one session's updates and requests."""

    def __init__(self, connection: Connection, initialize: InitializeRequest, session: str) -> None:
        capabilities = initialize.client_capabilities or ClientCapabilities()
        is_codecompanion = bool(initialize.client_info and initialize.client_info.name == "CodeCompanion.nvim")
        # CodeCompanion reads the disk and writes over the buffer, which erases unsaved lines and changes line endings.
        files = None if is_codecompanion else capabilities.fs
        self.reads = bool(files and files.read_text_file)
        self.writes = bool(files and files.write_text_file)
        self.shows_details = not is_codecompanion
        """If not, a request for permission is shown by its title or its diff alone, with one button for each kind."""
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
            reply = tidied(await self._connection.send_request(method, {"sessionId": self._session, **params}))
        except ConnectionError:
            self.gone = True
            raise
        return reply if isinstance(reply, dict) else {}

    def start(self, work: Coroutine[Any, Any, T]) -> concurrent.futures.Future[T]:
        """Run `work` on the event loop, from one of the toolbox's threads."""
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def wait(self, work: Coroutine[Any, Any, T], job: Job) -> T:
        """Block a toolbox thread on the user, for as long as the job is wanted."""
        future = self.start(work)
        job.on_stop(future.cancel)
        try:
            return future.result()
        except concurrent.futures.CancelledError:
            raise Withdrawn from None
