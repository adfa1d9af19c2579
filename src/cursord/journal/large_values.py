"""Reading and writing a value of many megabytes in place.

Passed the ordinary way, it is copied twice inside SQLite, and the cached statement keeps one copy until its next use.
"""

import sqlite3
import sys

# Before Python 3.11.4, `blobopen` takes only 32-bit row ids, and those of events are longer.
LARGE_EVENT_BYTES = 8 << 20 if sys.version_info >= (3, 11, 4) else sys.maxsize


def write(db: sqlite3.Connection, table: str, column: str, row: int, data: bytes) -> None:
    """Fill a value that was inserted as a `zeroblob` of the same length."""
    with db.blobopen(table, column, row) as blob:
        blob.write(data)


def read(db: sqlite3.Connection, table: str, column: str, row: int) -> bytes:
    with db.blobopen(table, column, row, readonly=True) as blob:
        return blob.read()
