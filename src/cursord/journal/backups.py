"""Erasing a session from the copies of the journal that a migration or damage left beside it."""

import contextlib
import sqlite3
from pathlib import Path

# The statements for each file. Sessions keep their ids through migrations, and these tables are in every format.
_ERASE = {
    "journal": (
        "DELETE FROM sessions WHERE id = ?",
        "DELETE FROM events WHERE id >> 32 = ?",
    ),
    "blobs": (
        "DELETE FROM blobs WHERE conversation IN (SELECT id FROM conversations WHERE session = ?)",
        "DELETE FROM conversations WHERE session = ?",
        "DELETE FROM whole_reads WHERE session = ?",
    ),
}


def erase(folder: Path, session: int) -> None:
    """A backup that cannot be edited is removed. A damaged journal stays: none of its sessions still exists."""
    for name, statements in _ERASE.items():
        for path in folder.glob(f"{name}.v*.backup"):
            try:
                with contextlib.closing(sqlite3.connect(path)) as db, db:
                    db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON")
                    for statement in statements:
                        db.execute(statement, (session,))
            except sqlite3.DatabaseError:
                _remove(folder, f"{path.name}*")
    _remove(folder, "blobs.damaged-*")


def _remove(folder: Path, pattern: str) -> None:
    for path in folder.glob(pattern):
        path.unlink()
