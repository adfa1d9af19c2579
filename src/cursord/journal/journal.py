"""The journal itself: opening it, committing to it, and the reads that turns depend on."""

import contextlib
import itertools
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Collection, Iterator
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import trio

from cursord.api.errors import CursordError
from cursord.config.turns import JournalConfig
from cursord.journal import files, large_values, reserve, schema
from cursord.journal.blobs import BlobStore
from cursord.journal.changes import SETTLE_SECONDS, Changes
from cursord.journal.database import Database, open_database
from cursord.journal.rows import (
    LAST_SEQ,
    SEEN,
    CallRow,
    CheckpointRow,
    EventRow,
    ItemRow,
    SessionRow,
    Snapshot,
    TurnRow,
    event_id,
)

T = TypeVar("T")

# A page is decoded and sent in a few milliseconds.
PAGE_EVENTS = 2000
PAGE_BYTES = 1 << 20
# Events are copied and erased in batches, so that other sessions' writes get their turn between commits.
BATCH_EVENTS = 500
BATCH_BYTES = 256 << 10  # Erased pages pass through the log, which on a full disk has only the reserve to grow into.
BATCH_END = f"""
    SELECT max(id) FROM (
        SELECT id, sum(size) OVER (ORDER BY id) - size AS ahead
        FROM (SELECT id, length(body) AS size FROM events WHERE id BETWEEN ?1 AND ?2 LIMIT {BATCH_EVENTS})
    ) WHERE ahead < {BATCH_BYTES}
"""
TURN_COLUMNS = ", ".join(TurnRow._fields)
EVENT_COLUMNS = f"id, turn, kind, CASE WHEN length(body) < {large_values.LARGE_EVENT_BYTES} THEN body END"


class Journal:
    """Everything that the daemon remembers of its sessions. Writes go through `commit`, one `Changes` at a time.

    Every read and write raises CursordError with the code STORAGE if the disk or the file fails.
    """

    def __init__(self, db: Database, blobs: BlobStore, config: JournalConfig, first_free_id: int) -> None:
        self.db = db
        self.blobs = blobs
        self.config = config
        self._ids = itertools.count(first_free_id)
        self._forks: set[int] = set()  # Sessions whose events are being copied in, ahead of their row.

    def new_id(self) -> int:
        """An id for a session or a Run, so that a row can be named before it is written."""
        return next(self._ids)

    def size_on_disk(self) -> int:
        return files.size_on_disk(self.db.path) + files.size_on_disk(self.blobs.db.path)

    async def commit(self, changes: Changes) -> None:
        if changes.whole_reads:
            await self.blobs.put_whole_reads(changes.session, changes.whole_reads)
        await self.db.write(changes.apply, durable=changes.durable)

    async def snapshot(self, name: str) -> Snapshot | None:
        def read(db: sqlite3.Connection) -> Snapshot | None:
            if (row := db.execute("SELECT * FROM sessions WHERE name = ?", (name,)).fetchone()) is None:
                return None
            key = (row["id"],)
            query = f"SELECT name, body FROM documents WHERE session = ? AND name NOT GLOB '{SEEN}*'"
            documents = dict(map(tuple, db.execute(query, key)))
            saved = db.execute("SELECT conversation, state, raw FROM checkpoints WHERE session = ?", key).fetchone()
            turn = db.execute(
                f"SELECT {TURN_COLUMNS} FROM turns WHERE session = ? ORDER BY number DESC", key
            ).fetchone()
            (last,) = db.execute("SELECT max(id) FROM events WHERE id BETWEEN ? AND ?", _span(row["id"])).fetchone()
            return Snapshot(
                SessionRow(*row),
                (last or 0) & LAST_SEQ,
                documents,
                saved and CheckpointRow(*saved),
                turn and TurnRow(*turn),
            )

        return await self.db.read(read)

    async def event_page(self, session: int, after: int, last: int) -> list[EventRow]:
        """A replaced history comes as `msgspec.Raw`: watchers only pass it on, and decoded it can take 256 MiB."""

        def read(db: sqlite3.Connection) -> list[EventRow]:
            page = []
            size = 0
            query = f"SELECT {EVENT_COLUMNS} FROM events WHERE id BETWEEN ? AND ? LIMIT ?"
            for event, turn, kind, stored in db.execute(query, (*_span(session, after, last), PAGE_EVENTS)):
                body = stored or _large_body(db, event)
                decode = msgspec.Raw if kind == "historyReplaced" else msgspec.json.decode
                page.append(EventRow(event & LAST_SEQ, turn, kind, decode(body)))
                size += len(body)
                if size > PAGE_BYTES:
                    break
            return page

        return await self.db.read(read)

    async def fold_events(
        self, session: int, after: int, kinds: Collection[str], fold: Callable[[Iterator[EventRow]], T]
    ) -> T:
        """Run `fold` on a worker thread, over the events of these kinds."""
        return await self.db.read(lambda db: fold(read_events(db, session, after, kinds)))

    async def event_body(self, session: int, seq: int) -> Any:
        (row,) = await self.event_page(session, seq - 1, seq)
        return row.body

    async def turn_by_request(self, session: int, request_id: str) -> TurnRow | None:
        query = (
            f"SELECT {TURN_COLUMNS} FROM turns INDEXED BY turns_by_request "
            "WHERE session = ? AND request_id = ? AND request_id != ''"
        )
        row = await self._one(query, session, request_id)
        return row and TurnRow(*row)

    async def turns(self, session: int) -> list[TurnRow]:
        query = f"SELECT {TURN_COLUMNS} FROM turns WHERE session = ? ORDER BY number"
        return await self.db.read(lambda db: [TurnRow(*row) for row in db.execute(query, (session,))])

    async def calls(self, session: int, first_turn: int) -> list[CallRow]:
        query = "SELECT id, turn, seq, state FROM calls WHERE session = ? AND turn >= ? ORDER BY seq"
        return await self.db.read(lambda db: [CallRow(*row) for row in db.execute(query, (session, first_turn))])

    async def call(self, session: int, call: str) -> CallRow | None:
        row = await self._one("SELECT id, turn, seq, state FROM calls WHERE session = ? AND id = ?", session, call)
        return row and CallRow(*row)

    async def item(self, call: str) -> ItemRow | None:
        row = await self._one(f"SELECT {', '.join(ItemRow._fields)} FROM inbox WHERE call = ?", call)
        return row and ItemRow(*row)

    async def has_document(self, name: str) -> bool:
        """Whether any session has one of this name. The join makes it one look-up a session, and no scan."""
        query = "SELECT 1 FROM sessions CROSS JOIN documents ON session = id AND documents.name = ?"
        return await self._one(query, name) is not None

    async def seen_file(self, session: int, path: str) -> bytes | None:
        row = await self._one("SELECT body FROM documents WHERE session = ? AND name = ?", session, SEEN + path)
        return row and bytes(row[0])

    async def project_files(self, session: int, path: str) -> dict[str, bytes]:
        """The file at `path`, or those below it."""
        query = "SELECT path, data FROM project_files WHERE session = ?1 AND instr(path || '/', ?2 || '/') = 1"
        return await self.db.read(lambda db: dict(map(tuple, db.execute(query, (session, path)))))

    @contextlib.asynccontextmanager
    async def forking(self, source: int, target: int, last_turn: int, last_seq: int) -> AsyncIterator[None]:
        """Copy a session's events up to the end of a turn. The block must then commit the target's row."""

        def copy_batch(db: sqlite3.Connection) -> int | None:
            """Returns the id at which the batch ended."""
            end: int | None = db.execute(BATCH_END, (first, last)).fetchone()[0]
            db.execute(
                "INSERT INTO events SELECT id + ?, turn, kind, body FROM events WHERE id BETWEEN ? AND ? AND turn <= ?",
                (event_id(target, 0) - event_id(source, 0), first, end, last_turn),
            )
            return end

        first, last = _span(source, last=last_seq)
        self._forks.add(target)
        try:
            while end := await self.db.write(copy_batch):
                first = end + 1
            yield
        except CursordError:
            await self._erase_events(target)  # If this fails too, a sweep does it.
            raise
        finally:
            self._forks.remove(target)

    async def erase(self, session: int) -> None:
        """Delete a session. `vacuum` then clears the last traces."""
        has_reserve = await trio.to_thread.run_sync(reserve.balance, self.db.path.parent)
        delete = "DELETE FROM sessions WHERE id = ?"
        await self.db.write(lambda db: db.execute(delete, (session,)).rowcount, durable=True)
        await self._erase_events(session)
        if not has_reserve:
            await self.db.vacuum()
        await self.blobs.drop_whole_reads(session)
        for conversation in await self.blobs.conversations():
            if conversation.session == session:
                await self.blobs.drop(conversation.uuid)

    async def finish_erasing(self) -> None:
        """Delete the events that have no session, because its erasure or its forking was cut short."""
        query = """
            WITH RECURSIVE owners (id) AS (
                SELECT min(id) >> 32 FROM events
                UNION ALL SELECT (SELECT min(events.id) >> 32 FROM events WHERE events.id >= (owners.id + 1) << 32)
                FROM owners WHERE owners.id IS NOT NULL
            ) SELECT id FROM owners WHERE id IS NOT NULL AND id NOT IN (SELECT id FROM sessions)
        """
        for (session,) in await self.db.read(lambda db: db.execute(query).fetchall()):
            # A fork may have been under way at the listing, and have ended since.
            if session not in self._forks and not await self._one("SELECT 1 FROM sessions WHERE id = ?", session):
                await self._erase_events(session)

    async def vacuum(self) -> None:
        await self.db.vacuum()
        await self.blobs.db.vacuum()
        await trio.to_thread.run_sync(reserve.balance, self.db.path.parent)

    async def _erase_events(self, session: int) -> None:
        delete = f"DELETE FROM events WHERE id BETWEEN ?1 AND ({BATCH_END})"
        while await self.db.write(lambda db: db.execute(delete, _span(session)).rowcount):
            pass

    async def _one(self, query: str, *parameters: object) -> Any:
        return await self.db.read(lambda db: db.execute(query, parameters).fetchone())


def read_events(db: sqlite3.Connection, session: int, after: int, kinds: Collection[str]) -> Iterator[EventRow]:
    query = f"SELECT {EVENT_COLUMNS} FROM events WHERE id BETWEEN ? AND ? AND kind IN ({', '.join('?' * len(kinds))})"
    for event, turn, kind, stored in db.execute(query, (*_span(session, after), *kinds)):
        yield EventRow(event & LAST_SEQ, turn, kind, msgspec.json.decode(stored or _large_body(db, event)))


def _span(session: int, after: int = 0, last: int = LAST_SEQ) -> tuple[int, int]:
    return event_id(session, after) + 1, event_id(session, last)


def _large_body(db: sqlite3.Connection, event: int) -> bytes:
    return large_values.read(db, "events", "body", event)


def _recover(db: sqlite3.Connection) -> int:
    """Close the Runs that the last daemon left open, and return the first id that nothing has used."""
    now = time.time()
    close = "UPDATE runs SET closed_at = ?, settle_until = CASE WHEN account != '' THEN ? END WHERE closed_at IS NULL"
    db.execute(close, (now, now + SETTLE_SECONDS))
    used = db.execute(
        "SELECT (SELECT max(id) FROM sessions), (SELECT max(id) FROM runs), (SELECT max(id) >> 32 FROM events)"
    ).fetchone()
    return 1 + max(int(last or 0) for last in used)


@contextlib.asynccontextmanager
async def open_journal(folder: Path, config: JournalConfig) -> AsyncIterator[Journal]:
    await trio.to_thread.run_sync(reserve.balance, folder)
    async with (
        open_database(folder / "journal.db", schema.JOURNAL) as db,
        open_database(folder / "blobs.db", schema.BLOBS) as blobs,
    ):
        yield Journal(db, BlobStore(blobs), config, await db.write(_recover))
