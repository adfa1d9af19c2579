"""One SQLite file, used from trio without ever blocking it."""

import contextlib
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import outcome
import trio

from cursord.api.errors import Code, CursordError
from cursord.journal import files
from cursord.journal.handover import QuickLock, on_worker

T = TypeVar("T")
Operation = Callable[[sqlite3.Connection], T]

LONGEST_READ_SECONDS = 30
READERS = 4  # A few long reads, such as an export, leave room for the short ones that turns wait on.


@dataclass(slots=True)
class _Write:
    operation: Operation[Any]
    durable: bool
    result: outcome.Outcome[Any] | None = None


class Database:
    """Runs operations on one SQLite file, on worker threads. Writes that wait together share one commit.

    A full, unwritable or damaged file raises CursordError with the code STORAGE.
    """

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        self.path = path
        with self._as_storage_errors():
            self._writer = files.open_for_writing(path, migrations)
            self._idle_readers = [files.open_for_reading(path) for _ in range(READERS)]
        self._waiting: list[_Write] = []
        self._writing = QuickLock()
        self._reading = trio.CapacityLimiter(READERS)

    async def read(self, operation: Operation[T]) -> T:
        return await trio.to_thread.run_sync(self._read, operation, limiter=self._reading)

    async def write(self, operation: Operation[T], *, durable: bool = False) -> T:
        """Commit `operation`, even if cancelled meanwhile. It survives a crash, and if `durable` a power cut too."""
        write = _Write(operation, durable)
        self._waiting.append(write)
        async with self._writing:
            if write.result is None:
                writes = self._waiting
                self._waiting = []
                await on_worker(lambda: self._commit_together(writes))
        assert write.result is not None
        return cast(T, write.result.unwrap())

    async def vacuum(self) -> None:
        """Return free pages to the file system and empty the log, which still holds what was deleted."""
        while await self.read(lambda db: db.execute("PRAGMA freelist_count").fetchone()[0]):
            async with self._writing:
                # Run it as a script: `execute` would free only one page, and would hide a commit that fails.
                with self._as_storage_errors():
                    await trio.to_thread.run_sync(self._writer.executescript, "PRAGMA incremental_vacuum(512)")
        with trio.move_on_after(LONGEST_READ_SECONDS):
            while (await self._maintain("PRAGMA wal_checkpoint(TRUNCATE)"))[0][0]:
                await trio.sleep(0.02)  # A read holds the log, perhaps in another process. Commits go on meanwhile.

    def close(self) -> None:
        for connection in (*self._idle_readers, self._writer):
            connection.close()

    async def _maintain(self, pragma: str) -> list[sqlite3.Row]:
        def without_waiting() -> list[sqlite3.Row]:
            self._writer.execute("PRAGMA busy_timeout = 0")
            try:
                return self._writer.execute(pragma).fetchall()
            finally:
                self._writer.execute("PRAGMA busy_timeout = 5000")

        async with self._writing:
            with self._as_storage_errors():
                return await trio.to_thread.run_sync(without_waiting)

    def _read(self, operation: Operation[T]) -> T:
        with self._as_storage_errors():
            reader = self._idle_readers.pop()
            try:
                with reader:
                    reader.execute("BEGIN")
                    return operation(reader)
            finally:
                self._idle_readers.append(reader)

    def _commit_together(self, writes: list[_Write]) -> None:
        try:
            values = self._commit(writes)
        except Exception as error:
            if len(writes) == 1:
                writes[0].result = outcome.Error(error)
            else:  # Only the write at fault should fail.
                for write in writes:
                    self._commit_together([write])
        else:
            for write, value in zip(writes, values, strict=True):
                write.result = outcome.Value(value)

    def _commit(self, writes: list[_Write]) -> list[Any]:
        durable = any(write.durable for write in writes)
        with self._as_storage_errors(), self._writer as db:
            db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            db.execute("BEGIN IMMEDIATE")
            return [write.operation(db) for write in writes]

    @contextlib.contextmanager
    def _as_storage_errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            advice = "Check that its disk has free space and can be written, then try again."
            if isinstance(error, sqlite3.Error) and files.is_damage(error):
                files.mark_suspect(self.path)
                advice = "Run `cursord restart`, which sets a damaged file aside."
            raise CursordError(Code.STORAGE, f"The journal failed at {self.path}: {error}. {advice}") from error


@contextlib.asynccontextmanager
async def open_database(path: Path, migrations: Sequence[str]) -> AsyncIterator[Database]:
    with contextlib.closing(await trio.to_thread.run_sync(Database, path, migrations)) as database:
        yield database
