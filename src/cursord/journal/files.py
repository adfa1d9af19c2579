"""Opening a database file: privacy, version, migration, and damage."""

import contextlib
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path

import structlog

from cursord.api.errors import Code, CursordError

log = structlog.get_logger()

OLDEST_SQLITE = (3, 25)  # For window functions.
DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
PAGE_BYTES = 2048  # Half the default: most commits change a few bytes in each of several pages, and log them whole.
CACHE_KIB = 256  # For each connection. The kernel caches the file too, so more would only add to our memory.
SUFFIXES = ("", "-wal", "-shm", "-journal")


def connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    connection.row_factory = sqlite3.Row
    connection.execute(f"PRAGMA cache_size = -{CACHE_KIB}")
    return connection


def open_for_writing(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        needed = ".".join(map(str, OLDEST_SQLITE))
        advice = "Install cursord with another Python, such as one from `uv python install`."
        message = f"This Python has SQLite {sqlite3.sqlite_version}, and the journal needs {needed} or later. {advice}"
        raise CursordError(Code.STORAGE, message)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        return _open_current(path, migrations)
    except sqlite3.DatabaseError as error:
        if not is_damage(error):
            raise
    _set_aside(path)
    return _open_current(path, migrations)


def open_for_reading(path: Path) -> sqlite3.Connection:
    """Open the write-ahead log too, so that a turn's reads never need a free descriptor."""
    connection = connect(path)
    connection.execute("PRAGMA user_version").fetchall()
    return connection


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in DAMAGED


def mark_suspect(path: Path) -> None:
    """Have the next start check the whole file, which is too slow to do on every start."""
    with contextlib.suppress(OSError):
        _suspect_mark(path).touch()


def size_on_disk(path: Path) -> int:
    return sum(file.stat().st_size for suffix in SUFFIXES if (file := Path(f"{path}{suffix}")).exists())


def _suspect_mark(path: Path) -> Path:
    return path.with_suffix(".suspect")


def _open_current(path: Path, migrations: Sequence[str]) -> sqlite3.Connection:
    if not path.exists():
        path.touch(mode=0o600)
    if _suspect_mark(path).exists():
        with contextlib.closing(connect(path)) as connection:
            sound = connection.execute("PRAGMA quick_check(1)").fetchone()[0] == "ok"
        if not sound:
            _set_aside(path)
        _suspect_mark(path).unlink(missing_ok=True)
        return _open_current(path, migrations)
    # Read-only, because closing a writable connection would fold a newer version's log into its file. A crash
    # before the switch to WAL leaves a rollback journal instead, and only a writer can play that back.
    mode = "rw" if Path(f"{path}-journal").exists() else "ro"
    with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode={mode}", uri=True)) as connection:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version > len(migrations):
            raise CursordError(
                Code.STORAGE,
                f"{path} is from a newer cursord (format {version}; this one reads up to {len(migrations)}) "
                "and was left untouched. Upgrade cursord.",
            )
        if 0 < version < len(migrations):
            _back_up(connection, path.with_suffix(f".v{version}.backup"))
    with contextlib.ExitStack() as on_failure:
        connection = on_failure.enter_context(contextlib.closing(connect(path)))
        if version == 0:
            connection.executescript(f"PRAGMA page_size = {PAGE_BYTES}; PRAGMA auto_vacuum = INCREMENTAL;")
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 2000; PRAGMA journal_size_limit = 16777216;"
            "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON; PRAGMA fullfsync = ON;"
        )
        for number, script in enumerate(migrations[version:], version + 1):
            connection.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
        on_failure.pop_all()
    return connection


def _back_up(connection: sqlite3.Connection, path: Path) -> None:
    path.touch(mode=0o600)
    with contextlib.closing(sqlite3.connect(path)) as backup:
        connection.backup(backup)


def _set_aside(path: Path) -> None:
    renamed = path.with_suffix(f".damaged-{time.strftime('%Y%m%d-%H%M%S')}")
    for suffix in SUFFIXES:
        with contextlib.suppress(FileNotFoundError):
            Path(f"{path}{suffix}").rename(f"{renamed}{suffix}")
    _suspect_mark(path).unlink(missing_ok=True)
    log.error("damaged database set aside", path=str(renamed))
