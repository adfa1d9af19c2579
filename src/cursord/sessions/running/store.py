"""A conversation's share of the journal, as a channel sees it."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from cursord.channels.base import Blobs
from cursord.journal import Journal
from cursord.journal.changes import Changes

T = TypeVar("T")

FOLDER_BYTES = 64 << 20  # Past this, the oldest files of the project folder go.


class JournalStore:
    """The `ConversationStore` of one Run. What it holds is in no record, so it needs no transaction."""

    def __init__(self, journal: Journal, session: int, conversation: str) -> None:
        self._journal = journal
        self._session = session
        self._conversation = conversation

    async def with_blobs(self, added: Mapping[bytes, bytes], look: Callable[[Blobs], T]) -> T:
        if added:
            return await self._journal.blobs.put(self._session, self._conversation, added, look)
        return await self._journal.blobs.inspect(self._conversation, look)

    async def project_files(self, path: str) -> dict[str, bytes]:
        return await self._journal.project_files(self._session, path)

    async def put_project_file(self, path: str, data: bytes | None) -> None:
        changes = Changes(self._session)
        if data is None:
            changes.drop_project_file(path)
        else:
            changes.put_project_file(path, data, FOLDER_BYTES)
        await self._journal.commit(changes)
