"""Where files are read and saved. An editor overrides `open` and `save`, to put its buffers first."""

import os
import shutil
import stat
import tempfile
from typing import BinaryIO

from cursord.toolbox.failures import ToolError

MAX_FILE_BYTES = 50 << 20  # The most that Cursor takes for an edit.


class Changed(ToolError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed by someone else meanwhile, so it was left alone. Read it again.")


class Disk:
    """Paths have their links resolved."""

    def open(self, path: str) -> BinaryIO:
        return open_regular(path)

    def load(self, path: str) -> bytes | None:
        """The whole file, or None if there is none."""
        try:
            with self.open(path) as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except FileNotFoundError:
            return None
        if len(data) > MAX_FILE_BYTES:
            raise ToolError(f"{path} is over {MAX_FILE_BYTES >> 20} MiB, too large to edit. Use the shell.")
        return data

    def save(self, path: str, before: bytes | None, after: bytes) -> None:
        """Put `after` in place of `before`, all or nothing. Raises Changed if the file holds anything else."""
        if before is None:
            _create(path, after)
        else:
            _replace(path, before, after)


def open_regular(path: str) -> BinaryIO:
    """Opening a pipe or a device can block for ever, or set something off."""
    mode = os.stat(path).st_mode
    if not stat.S_ISREG(mode):
        raise ToolError(
            f"{path} is a folder." if stat.S_ISDIR(mode) else f"{path} is not a regular file.", "INVALID_FILE"
        )
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK | os.O_NOFOLLOW))


def _create(path: str, data: bytes) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o666)
    except FileExistsError:
        raise Changed(path) from None
    try:
        _fill(descriptor, data)
    except OSError:
        os.unlink(path)
        raise


def _replace(path: str, before: bytes, after: bytes) -> None:
    try:
        old = os.stat(path)
    except FileNotFoundError:
        raise Changed(path) from None
    if old.st_nlink > 1:
        raise ToolError(f"{path} has other hard links, which replacing it would break. It was left alone.")
    if not old.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise ToolError(f"{path} is read-only.")
    descriptor, draft = tempfile.mkstemp(dir=os.path.dirname(path), prefix=".cursord-")
    try:
        _fill(descriptor, after)
        new = os.stat(draft)
        if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
            os.chown(draft, old.st_uid, old.st_gid)
        shutil.copystat(path, draft)  # The mode and extended attributes, but the times too.
        os.utime(draft)
        with open_regular(path) as current:  # Last, to leave another writer the least time.
            if current.read(len(before) + 1) != before:
                raise Changed(path)
        os.replace(draft, path)
    except BaseException:
        os.unlink(draft)
        raise


def _fill(descriptor: int, data: bytes) -> None:
    with open(descriptor, "wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file)
