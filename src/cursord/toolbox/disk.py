"""Where files are read and saved. An editor overrides `open` and `save`, to put its buffers first."""

import contextlib
import os
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from typing import BinaryIO

from cursord.api import system
from cursord.toolbox.failures import ToolError
from cursord.toolbox.locks import lock

MAX_FILE_BYTES = 50 << 20  # The most that Cursor takes for an edit.
LOCK_SECONDS = 30
DRAFT = ".cursord-draft"  # One name will do, since a folder's files are changed one at a time.
DESCRIPTORS = "/proc/self/fd"


class Changed(ToolError):
    """The file no longer holds what the change was computed from."""

    def __init__(self, path: str) -> None:
        super().__init__(f"{path} was changed by someone else meanwhile, so it was left alone. Read it again.")


class Disk:
    """Reads and saves whole files, given paths whose links are already resolved. Raises ToolError or OSError."""

    is_exact = True
    """Whether these are the disk's own bytes. An editor may hold unsaved text, hide line endings, or format a file."""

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
        """Put `after` in place of `before`, all or nothing. Raises Changed if the file holds anything else.

        The caller holds `change_lock`.
        """
        try:
            _save(path, before, after)
        except OSError as error:  # The error may name the draft, which means nothing to the model.
            raise OSError(error.errno, error.strerror, path) from None


def put_file(path: str, data: bytes, mode: int) -> None:
    """Replace whatever file or link is there, all or nothing. The caller holds `change_lock`, and has checked it."""
    with _new_file(os.path.dirname(path), 0o600) as (file, draft):
        file.write(data)
        file.flush()
        if os.path.isfile(path) and not os.path.islink(path):
            _copy_metadata(path, os.stat(path), draft)
        os.fchmod(file.fileno(), mode)
        os.fsync(file)
        _move(draft, path)


def put_link(path: str, target: bytes) -> None:
    """As `put_file`, for a symbolic link."""
    draft = os.path.join(os.path.dirname(path), DRAFT)
    _remove(draft)
    os.symlink(os.fsdecode(target), draft)
    os.replace(draft, path)


@contextlib.contextmanager
def change_lock(path: str) -> Iterator[None]:
    """Makes checking a file and changing it one step, among cursord's processes and threads.

    The lock is on the file's folder, so it needs no file of its own and ends with the process that holds it.
    """
    folder = os.path.dirname(path)
    os.makedirs(folder, exist_ok=True)
    deadline = time.monotonic() + LOCK_SECONDS
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):  # Some network file systems cannot lock a folder.
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            while not lock(descriptor, wait=False):
                if time.monotonic() > deadline:
                    raise ToolError(f"Another process keeps {folder} locked, so {path} was left alone. Try again.")
                time.sleep(0.005)
        yield


def temporary_folder() -> str:
    """Python chooses this folder once, and a command or a cleaner may have removed it since."""
    folder = tempfile.gettempdir()
    os.makedirs(folder, 0o700, exist_ok=True)
    return folder


def open_regular(path: str) -> BinaryIO:
    """Opening a pipe or a device can block for ever, or set something off."""
    mode = os.stat(path).st_mode
    if not stat.S_ISREG(mode):
        raise ToolError(
            f"{path} is a folder." if stat.S_ISDIR(mode) else f"{path} is not a regular file.", "INVALID_FILE"
        )
    return open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK | os.O_NOFOLLOW))


def _save(path: str, before: bytes | None, after: bytes) -> None:
    old = None if before is None else _replaceable(path)
    with _new_file(os.path.dirname(path), 0o600 if old else 0o666) as (file, draft):
        file.write(after)
        file.flush()
        if old:
            _copy_metadata(path, old, draft)
        os.fsync(file)
        if not _holds(path, before):  # Check last, so that a writer without the lock has the least time to slip in.
            raise Changed(path)
        _move(draft, path)


def _replaceable(path: str) -> os.stat_result:
    try:
        old = os.stat(path)
    except FileNotFoundError:
        raise Changed(path) from None
    if old.st_nlink > 1:
        raise ToolError(
            f"{path} has other hard links, so it was left alone. Use the shell: write into it to change it under "
            "every name, or replace it to change only this one."
        )
    if not old.st_mode & 0o222 or not os.access(path, os.W_OK):
        raise ToolError(f"{path} is read-only.")
    return old


def _holds(path: str, expected: bytes | None) -> bool:
    if not os.path.lexists(path):
        return expected is None
    if expected is None:
        return False
    with open_regular(path) as file:
        return file.read(len(expected) + 1) == expected


@contextlib.contextmanager
def _new_file(folder: str, mode: int) -> Iterator[tuple[BinaryIO, str]]:
    """An open file on the folder's file system, and a path to it. A kill should not leave it in the folder."""
    draft = os.path.join(folder, DRAFT)
    with contextlib.ExitStack() as stack:
        _remove(draft)
        stack.callback(_remove, draft)
        if (descriptor := _open_unnamed(folder, mode)) is not None:
            draft = f"{DESCRIPTORS}/{descriptor}"
        else:
            if os.stat(temporary_folder()).st_dev == os.stat(folder).st_dev:
                draft = os.path.join(stack.enter_context(tempfile.TemporaryDirectory(prefix="cursord-")), DRAFT)
            descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with open(descriptor, "wb") as file:
            yield file, draft


def _open_unnamed(folder: str, mode: int) -> int | None:
    """Only Linux has such files, and not on every file system."""
    if hasattr(os, "O_TMPFILE") and os.path.isdir(DESCRIPTORS):
        with contextlib.suppress(OSError):
            return os.open(folder, os.O_WRONLY | os.O_TMPFILE, mode)
    return None


def _move(draft: str, path: str) -> None:
    if draft.startswith(DESCRIPTORS):  # An unnamed file must be given a name before it can be renamed.
        unnamed = draft
        draft = os.path.join(os.path.dirname(path), DRAFT)
        # Python follows the link only when it is given a descriptor, which an absolute path then leaves unused.
        os.link(unnamed, draft, src_dir_fd=0)
    os.replace(draft, path)


def _copy_metadata(path: str, old: os.stat_result, draft: str) -> None:
    """Copy the owner, mode, access list and extended attributes."""
    new = os.stat(draft)
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        os.chown(draft, old.st_uid, old.st_gid)
    shutil.copystat(path, draft)
    system.local.copy_attributes(path, draft)
    os.utime(draft)


def _remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
