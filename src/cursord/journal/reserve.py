"""Disk space that is held back, because SQLite needs some even to open a file or to delete from it."""

import contextlib
import os
import shutil
from pathlib import Path

RESERVE_BYTES = 16 << 20  # A full write-ahead log, twice over, for each file.


def balance(folder: Path) -> bool:
    """Give the space up if the disk is full, and take it if there is plenty. Returns whether it is held."""
    reserve = folder / "journal.reserve"
    with contextlib.suppress(OSError):
        free = shutil.disk_usage(folder).free
        if free < RESERVE_BYTES:
            reserve.unlink()
        elif free > 2 * RESERVE_BYTES:
            with open(os.open(reserve, os.O_WRONLY | os.O_CREAT, 0o600), "ab") as file:
                file.write(bytes(max(RESERVE_BYTES - file.tell(), 0)))  # A crash may have cut it short.
    return reserve.exists()
