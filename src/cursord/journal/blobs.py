"""Cursor's blobs, and the files that it edits. They are stored apart, so that their bulk never delays an event."""

import sqlite3
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from cursord.journal import large_values
from cursord.journal.database import Database

T = TypeVar("T")

DELETED_AT_ONCE = 200  # Other conversations' writes get their turn between commits.


class StoredConversation(NamedTuple):
    uuid: str
    session: int
    bytes: int
    pruned_bytes: int


class ConversationBlobs:
    """One conversation's blobs, for use inside a worker thread."""

    def __init__(self, db: sqlite3.Connection, conversation: str) -> None:
        self._db = db
        row = db.execute("SELECT id FROM conversations WHERE uuid = ?", (conversation,)).fetchone()
        self.key: int | None = row and row[0]

    def __contains__(self, blob_id: bytes) -> bool:
        query = "SELECT 1 FROM blobs WHERE conversation = ? AND id = ?"
        return self._db.execute(query, (self.key, blob_id)).fetchone() is not None

    def get(self, blob_id: bytes) -> bytes | None:
        query = "SELECT data FROM blobs WHERE conversation = ? AND id = ?"
        row = self._db.execute(query, (self.key, blob_id)).fetchone()
        return None if row is None else bytes(row[0])

    def ids(self) -> list[bytes]:
        return [row[0] for row in self._db.execute("SELECT id FROM blobs WHERE conversation = ?", (self.key,))]


class BlobStore:
    """Stores each conversation's blobs, and the whole reads that edits start from. Raises STORAGE if SQLite fails."""

    def __init__(self, db: Database) -> None:
        self.db = db

    async def inspect(self, conversation: str, examine: Callable[[ConversationBlobs], T]) -> T:
        return await self.db.read(lambda db: examine(ConversationBlobs(db, conversation)))

    async def put(
        self, session: int, conversation: str, blobs: Mapping[bytes, bytes], examine: Callable[[ConversationBlobs], T]
    ) -> T:
        """Store blobs, then `examine` them without a second trip to the thread."""

        def put(db: sqlite3.Connection) -> T:
            db.execute("INSERT OR IGNORE INTO conversations VALUES (NULL, ?, ?, 0, 0, 0)", (conversation, session))
            stored = ConversationBlobs(db, conversation)
            added = 0
            for blob_id, data in blobs.items():
                # Ids are opaque keys, so the same one may bring new data; an unchanged blob is not written again.
                added += len(data) * (
                    db.execute(
                        "INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT (conversation, id) "
                        "DO UPDATE SET data = excluded.data WHERE data != excluded.data",
                        (stored.key, blob_id, data),
                    ).rowcount
                )
            update = "UPDATE conversations SET bytes = bytes + ?, used_at = ? WHERE id = ?"
            db.execute(update, (added, time.time(), stored.key))
            return examine(stored)

        return await self.db.write(put)

    async def conversations(self) -> list[StoredConversation]:
        """Every stored conversation, the least recently used first."""
        query = "SELECT uuid, session, bytes, pruned_bytes FROM conversations ORDER BY used_at"
        return await self.db.read(lambda db: [StoredConversation(*row) for row in db.execute(query)])

    async def prune(self, conversation: str, unreachable: Sequence[bytes], allowed: Callable[[], bool]) -> None:
        """Delete the unreachable blobs in batches, and stop as soon as `allowed` returns false."""
        for start in range(0, len(unreachable), DELETED_AT_ONCE):
            if not allowed():
                return
            await self._delete(conversation, unreachable[start : start + DELETED_AT_ONCE])
        update = "UPDATE conversations SET pruned_bytes = bytes WHERE uuid = ?"
        await self.db.write(lambda db: db.execute(update, (conversation,)).rowcount)

    async def drop(self, conversation: str) -> None:
        await self.prune(conversation, await self.inspect(conversation, ConversationBlobs.ids), allowed=lambda: True)

        def forget(db: sqlite3.Connection) -> None:
            key = ConversationBlobs(db, conversation).key
            db.execute("DELETE FROM blobs WHERE conversation = ?", (key,))
            db.execute("DELETE FROM conversations WHERE id = ?", (key,))

        await self.db.write(forget)

    async def put_whole_reads(self, session: int, texts: Mapping[str, str]) -> None:
        def put(db: sqlite3.Connection) -> None:
            for call, text in texts.items():
                data = text.encode()
                row = db.execute("REPLACE INTO whole_reads VALUES (?, ?, zeroblob(?))", (call, session, len(data)))
                assert row.lastrowid is not None
                large_values.write(db, "whole_reads", "text", row.lastrowid, data)

        await self.db.write(put, durable=True)

    async def whole_read(self, call: str) -> str | None:
        def read(db: sqlite3.Connection) -> str | None:
            row = db.execute("SELECT rowid FROM whole_reads WHERE call = ?", (call,)).fetchone()
            return None if row is None else large_values.read(db, "whole_reads", "text", row[0]).decode()

        return await self.db.read(read)

    async def drop_whole_reads(self, session: int) -> None:
        await self.db.write(lambda db: db.execute("DELETE FROM whole_reads WHERE session = ?", (session,)).rowcount)

    async def _delete(self, conversation: str, blob_ids: Iterable[bytes]) -> None:
        def delete(db: sqlite3.Connection) -> None:
            key = ConversationBlobs(db, conversation).key
            rows = [(key, blob_id) for blob_id in blob_ids]
            measure = "SELECT length(data) FROM blobs WHERE conversation = ? AND id = ?"
            freed = sum(size for row in rows for (size,) in db.execute(measure, row))
            db.executemany("DELETE FROM blobs WHERE conversation = ? AND id = ?", rows)
            db.execute("UPDATE conversations SET bytes = bytes - ? WHERE id = ?", (freed, key))

        await self.db.write(delete)
