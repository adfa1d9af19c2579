"""Where clients keep the copies that undo needs. The daemon only moves and erases them, along with their session."""

import contextlib
import hashlib
import os
import shutil
import time
from pathlib import Path

FOLDER = "undo"
MARK_SECONDS = 24 * 3600  # Far longer than a client takes to hear that its turn is over.


def folder_of(state: Path, session: str) -> Path:
    return state / FOLDER / hashlib.sha256(session.encode()).hexdigest()[:32]


def erase(state: Path, session: str) -> None:
    """The folder is moved aside first, since a client whose turn was just cancelled may still be writing to it."""
    folder = folder_of(state, session)
    aside = folder.with_suffix(".erasing")
    if aside.exists():
        shutil.rmtree(aside)
    if folder.exists():
        shutil.rmtree(folder.rename(aside))


def rename(state: Path, session: str, name: str) -> None:
    if (folder := folder_of(state, session)).exists():
        erase(state, name)
        folder.rename(folder_of(state, name))


def mark_gone(state: Path, session: str) -> None:
    """Keep a tool that is still in flight from making the folder again. This comes before `erase` or `rename`."""
    mark = _mark_of(state, session)
    for each in (state, mark.parent.parent, mark.parent):
        each.mkdir(0o700, parents=True, exist_ok=True)
    for old in mark.parent.iterdir():
        with contextlib.suppress(FileNotFoundError):
            if old.stat().st_mtime < time.time() - MARK_SECONDS:
                old.unlink()
    mark.touch()
    now = time.time_ns()  # The file system's own clock can lag.
    os.utime(mark, ns=(now, now))


def is_gone(state: Path, session: str, since: int) -> bool:
    """Whether the session that had this name at `since`, in nanoseconds, has lost it. A later one may have it."""
    try:
        return since <= _mark_of(state, session).stat().st_mtime_ns <= time.time_ns()
    except FileNotFoundError:
        return False


def _mark_of(state: Path, session: str) -> Path:
    return state / "cache" / "gone" / folder_of(state, session).name
