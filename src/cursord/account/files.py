"""Small private JSON files, replaced whole."""

import contextlib
import os
import tempfile
from pathlib import Path
from typing import TypeVar

import msgspec
import structlog
import trio

from cursord.api.errors import Code, CursordError

log = structlog.get_logger()

T = TypeVar("T")


def load(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except (OSError, ValueError) as error:
        log.warning("unreadable file ignored", path=str(path), error=type(error).__name__)
        return None


async def save(path: Path, value: object) -> None:
    try:
        await trio.to_thread.run_sync(_replace, path, msgspec.json.encode(value))
    except OSError as error:
        raise CursordError(
            Code.STORAGE, f"Cannot write {path}: {error.strerror}. Check its disk's free space and permissions."
        ) from None


async def save_if_possible(path: Path, value: object) -> None:
    """Log a failure instead of raising it, for a value that is still useful while it is only in memory."""
    try:
        await save(path, value)
    except CursordError as error:
        log.warning("not saved", reason=error.message)


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")  # Created with mode 0600.
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft)
