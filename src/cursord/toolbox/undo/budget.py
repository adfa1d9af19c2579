"""Keeping the changesets of all sessions within a disk budget."""

import contextlib
import fcntl
import os
import shutil
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from cursord.toolbox.undo import changesets
from cursord.toolbox.undo.changesets import Changeset, Gap

EVICTED = Gap("all of the turn", "its copies made way for newer ones, to keep to `undo.budget_mib`")
TALLY = "bytes"  # At least what all the copies take. It spares each changeset a count of all the others.
TALLY_DIGITS = 20
ABANDONED_SECONDS = 86_400
FREED_SHARE = 0.1  # Of the budget, so that the next changeset does not start another count.


class Budget:
    """Makes room for new copies by erasing those of the oldest turns. Raises OSError."""

    def __init__(self, mebibytes: int) -> None:
        self.limit = mebibytes << 20

    def reserve(self, size: int, session: str, turn: str, unsaved: int = 0) -> bool:
        """Count this many bytes as used. False if they do not fit beside the turn's other copies.

        `unsaved` bytes have been reserved already, for a changeset that is still being written.
        """
        if unsaved + size > self.limit:
            return False
        own = changesets.session_folder(session), turn
        with _tally() as tally:
            used = self._read(tally)
            if used + size > self.limit:
                used = self._evict(unsaved + size, own) + unsaved
            fits = used + size <= self.limit
            _write(tally, used + size if fits else used)
        return fits

    def count(self, size: int, session: str, turn: str) -> None:
        """For bytes that are on the disk already, and that must be kept whatever the budget."""
        with _tally() as tally:
            _write(tally, self._read(tally) + size)
        self.reserve(0, session, turn)

    def _read(self, tally: int) -> int:
        counted = os.pread(tally, TALLY_DIGITS, 0).strip()
        return int(counted) if counted.isdigit() else self.limit

    def _evict(self, wanted: int, own: tuple[Path, str]) -> int:
        """Returns what is still used."""
        turns: dict[tuple[Path, str], dict[Path, int]] = defaultdict(dict)
        used = 0
        for folder in changesets.root_folder().iterdir():
            with contextlib.suppress(FileNotFoundError, NotADirectoryError):
                used += _tidy(folder)
            for file in changesets.files_in(folder):
                with contextlib.suppress(FileNotFoundError):
                    turns[folder, changesets.turn_of(file)][file] = file.stat().st_size
        used += sum(sum(files.values()) for files in turns.values())
        if sum(turns.pop(own, {}).values()) + wanted > self.limit:
            return used
        for files in sorted(turns.values(), key=lambda files: changesets.ended_of(max(files))):
            if used + wanted <= self.limit * (1 - FREED_SHARE):
                break
            used -= sum(files.values())
            with contextlib.suppress(FileNotFoundError):  # Its session has just been deleted.
                _erase_turn(list(files))
        return used


def _tidy(folder: Path) -> int:
    """Erase what killed processes left in a session's folder. Returns the size of the snapshots that stay."""
    size = 0
    for path in set(folder.iterdir()).difference(changesets.files_in(folder)):
        files = list(path.iterdir()) if path.is_dir() else []
        if time.time() - max(each.stat().st_mtime for each in [path, *files]) < ABANDONED_SECONDS:
            size += sum(file.stat().st_size for file in files)
        elif path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()
    return size


def _write(tally: int, used: int) -> None:
    os.pwrite(tally, str(used).rjust(TALLY_DIGITS).encode(), 0)


def _erase_turn(files: list[Path]) -> None:
    """A note comes first, so that what a kill leaves of the turn is not taken for all of it."""
    note = files[-1].with_suffix(".draft")
    note.write_bytes(changesets.trailer(Changeset("tool", changesets.turn_of(note), "", gaps=[EVICTED])))
    note.replace(files[-1])
    for file in files[:-1]:
        file.unlink()


@contextlib.contextmanager
def _tally() -> Iterator[int]:
    descriptor = os.open(changesets.root_folder() / TALLY, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)
