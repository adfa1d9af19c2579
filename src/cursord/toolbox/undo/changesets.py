"""Changesets on disk. Each is one file in its session's folder, so that one sync makes all of it last.

The file holds the bytes of the versions, then the changeset as JSON, then that JSON's length. It is renamed into
place, and is never changed. Its name ends in `.begun` until the changes are known to have been made, then in `.done`.
"""

import contextlib
import json
import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from cursord.api import paths, undo_folders
from cursord.toolbox.undo.versions import Change, digest_of

T = TypeVar("T")
Kind = Literal["tool", "command", "undo", "redo"]
BEGUN = ".begun"
DONE = ".done"
_LENGTH_BYTES = 8


class Gap(msgspec.Struct, frozen=True, array_like=True):
    """Something that undo does not cover."""

    what: str  # A full path, or words.
    why: str = ""
    blind: bool = False  # Any file may have changed unseen.

    @property
    def is_of_file(self) -> bool:
        return self.what.startswith("/")


class Changeset(msgspec.Struct, omit_defaults=True):
    kind: Kind
    turn: str
    session: str
    began: int = msgspec.field(default_factory=time.time_ns)
    ended: int = 0
    changes: list[Change] = []
    gaps: list[Gap] = []
    reverses: list[str] = []  # For an undo or a redo, the ids of the changesets that it takes back.
    places: dict[str, tuple[int, int]] = {}  # By digest, the offset and length of bytes in this changeset's file.
    # Not stored:
    file: str = ""
    done_at: int = 0  # Its changes were made between `began` and this.

    @property
    def id(self) -> str:
        return Path(self.file).stem

    @property
    def is_done(self) -> bool:
        return self.file.endswith(DONE)

    def mark_done(self) -> None:
        now = time.time_ns()
        os.utime(self.file, ns=(now, now))
        self.file = str(Path(self.file).rename(Path(self.file).with_suffix(DONE)))


class ChangesetWriter:
    """Writes one changeset. Bytes go straight to the file, as there may be more than fit in memory. Raises OSError.

    `stored` has the digests that earlier changesets of the same turn hold.
    """

    def __init__(self, changeset: Changeset, stored: set[str]) -> None:
        self.changeset = changeset
        self._stored = stored
        self._folder = session_folder(changeset.session)  # If it is gone, so is the session.
        descriptor, self._draft = tempfile.mkstemp(".draft", dir=self._folder)
        self._file = os.fdopen(descriptor, "wb")

    def __enter__(self) -> "ChangesetWriter":
        return self

    def __exit__(self, *_: object) -> None:
        Path(self._draft).unlink(missing_ok=True)
        self._file.close()

    @property
    def size(self) -> int:
        return self._file.tell()

    def cost(self, data: bytes) -> int:
        """The bytes that `add` would write."""
        return 0 if self._has(digest_of(data)) else len(data)

    def add(self, data: bytes) -> str:
        digest = digest_of(data)
        if not self._has(digest):
            self.changeset.places[digest] = self.size, len(data)
            self._file.write(data)
        return digest

    def save(self, suffix: str) -> Changeset:
        changeset = self.changeset
        changeset.ended = changeset.ended or time.time_ns()
        self._file.write(trailer(changeset))
        self._file.flush()
        if changeset.changes:
            os.fsync(self._file)
        changeset.file = str(self._folder / f"{changeset.ended:020}-{changeset.turn}-{os.urandom(3).hex()}{suffix}")
        os.rename(self._draft, changeset.file)
        return changeset

    def _has(self, digest: str) -> bool:
        return digest in self._stored or digest in self.changeset.places


class Contents:
    """The bytes of versions, by digest: those in some changesets, and any that are added. `read` raises OSError."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        """The session's. Any working copy goes there too, so that one which a kill leaves is erased with it."""
        self._changesets: dict[str, Changeset] = {}
        self._added: dict[str, bytes] = {}

    def include(self, changesets: Iterable[Changeset]) -> None:
        self._changesets |= {digest: changeset for changeset in changesets for digest in changeset.places}

    def add(self, data: bytes) -> str:
        digest = digest_of(data)
        if digest not in self._changesets:
            self._added[digest] = data
        return digest

    def read(self, digest: str) -> bytes:
        if digest in self._added:
            return self._added[digest]
        if not (changeset := self._changesets.get(digest)):
            raise OSError("a copy that this needs is gone")
        offset, length = changeset.places[digest]
        with open(changeset.file, "rb") as file:
            file.seek(offset)
            data = file.read(length)
        if digest_of(data) != digest:
            raise OSError(f"the copy in {changeset.file} is damaged")
        return data


def save_gap(session: str, turn: str, gap: Gap) -> None:
    with ChangesetWriter(Changeset("tool", turn, session, gaps=[gap]), set()) as writer:
        writer.save(DONE)


def root_folder() -> Path:
    return Path(paths.state_dir(), undo_folders.FOLDER)


def session_folder(session: str) -> Path:
    return undo_folders.folder_of(Path(paths.state_dir()), session)


def make_folder(session: str, known_since: int) -> bool:
    """False if the session has been deleted or renamed since then: nothing of it may come back."""
    state = Path(paths.state_dir())
    if undo_folders.is_gone(state, session, known_since):
        return False
    folder = session_folder(session)
    folder.parent.parent.parent.mkdir(parents=True, exist_ok=True)
    for each in (folder.parent.parent, folder.parent, folder):
        each.mkdir(0o700, exist_ok=True)
    if is_gone := undo_folders.is_gone(state, session, known_since):  # It may have been erased just before the mkdir.
        with contextlib.suppress(OSError):
            folder.rmdir()
    return not is_gone


def files_in(folder: Path) -> list[Path]:
    """The oldest first."""
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        return [folder / name for name in sorted(os.listdir(folder)) if name.endswith((BEGUN, DONE))]
    return []


def ended_of(file: Path) -> int:
    return int(file.name.split("-")[0])


def turn_of(file: Path) -> str:
    return file.name.split("-")[1]


def read_all(files: Iterable[Path]) -> Iterator[Changeset]:
    for listed in files:
        for file in dict.fromkeys([listed, listed.with_suffix(DONE)]):  # It may have been finished meanwhile.
            with contextlib.suppress(FileNotFoundError):
                yield _read(file)
                break


def trailer(changeset: Changeset) -> bytes:
    encoded = encode(changeset)
    return encoded + len(encoded).to_bytes(_LENGTH_BYTES)


def _read(path: Path) -> Changeset:
    with path.open("rb") as file:
        status = os.fstat(file.fileno())
        end = file.seek(max(status.st_size - _LENGTH_BYTES, 0))
        length = min(int.from_bytes(file.read()), end)
        file.seek(end - length)
        try:
            changeset = decode(file.read(length), Changeset)
        except ValueError:
            changeset = Changeset("tool", turn_of(path), "", gaps=[Gap("some changes", "their record is damaged")])
    changeset.file = str(path)
    changeset.done_at = changeset.ended if changeset.kind == "command" else max(changeset.ended, status.st_mtime_ns)
    return changeset


def encode(value: Any) -> bytes:
    try:
        return msgspec.json.encode(value)
    except UnicodeEncodeError:  # Only the slower standard library can write a file name that is not UTF-8.
        return json.dumps(msgspec.to_builtins(value)).encode()


def decode(data: bytes, kind: type[T]) -> T:
    return msgspec.convert(json.loads(data), kind)
