"""What a path holds at one time, and how it changes."""

import codecs
import hashlib
import os
import stat
from collections.abc import Iterable
from typing import Literal

import msgspec

from cursord.toolbox.disk import MAX_FILE_BYTES, open_regular

Kind = Literal["file", "link", "folder", "other"]


class Version(msgspec.Struct, frozen=True, array_like=True):
    """Where there is nothing at a path, its version is None."""

    kind: Kind
    mode: int = 0  # Of a file or a folder.
    digest: str = ""  # Of a file's bytes, or of a link's target. Empty if they were not read.


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    path: str  # In full, with the links of its folders resolved.
    before: Version | None
    after: Version | None
    named: bool = False  # The command during which it was seen has the file's name in it.

    def reversed(self) -> "Change":
        return Change(self.path, self.after, self.before)

    @property
    def digests(self) -> set[str]:
        return {version.digest for version in (self.before, self.after) if version and version.digest}

    @property
    def is_of_folder(self) -> bool:
        return all(is_folder(version) for version in (self.before, self.after) if version)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    """Git's id for these bytes."""
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def status_of(path: str) -> os.stat_result | None:
    try:
        return os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


def is_behind_link(path: str) -> bool:
    """Whether one of the path's folders has become a link, so that the path now leads to some other file."""
    return os.path.realpath(folder := os.path.dirname(path)) != folder


def unread_version(status: os.stat_result) -> Version:
    if stat.S_ISREG(status.st_mode):
        return Version("file", stat.S_IMODE(status.st_mode))
    if stat.S_ISLNK(status.st_mode):
        return Version("link")
    return Version("folder", stat.S_IMODE(status.st_mode)) if stat.S_ISDIR(status.st_mode) else Version("other")


def read_bytes(path: str, kind: Kind) -> bytes | None:
    """A file's bytes or a link's target. None for anything else, and for a file that is too large or unreadable."""
    if kind == "link":
        return os.readlink(os.fsencode(path))
    if kind != "file" or os.path.getsize(path) > MAX_FILE_BYTES or not os.access(path, os.R_OK):
        return None
    with open_regular(path) as file:
        return file.read()


def read_version(path: str) -> tuple[Version | None, bytes | None]:
    if not (status := status_of(path)):
        return None, None
    version = unread_version(status)
    data = read_bytes(path, version.kind)
    return version if data is None else Version(version.kind, version.mode, digest_of(data)), data


def with_unsaved(
    on_disk: tuple[Version | None, bytes | None], buffer: bytes | None
) -> tuple[Version | None, bytes | None]:
    """A file as an editor holds it. Many editors hide line endings and a byte order mark, which is no difference."""
    version, data = on_disk
    if buffer is None or (data is not None and _plain(data) == _plain(buffer)):
        return on_disk
    return Version("file", version.mode if version else default_mode(), digest_of(buffer)), buffer


def _plain(data: bytes) -> bytes:
    return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def is_folder(version: Version | None) -> bool:
    return version is not None and version.kind == "folder"


def is_known(version: Version | None) -> bool:
    """Whether it says all that is needed to make the path so again."""
    return not version or is_folder(version) or bool(version.digest)


def missing_folders(path: str) -> list[str]:
    """Those above the path that do not exist, from the top down."""
    folder = os.path.dirname(path)
    return [] if os.path.lexists(folder) else [*missing_folders(folder), folder]


def default_mode(*, executable: bool = False) -> int:
    return (0o777 if executable else 0o666) & ~_UMASK


def by_path(changes: Iterable[Change]) -> dict[str, list[Change]]:
    """Each path's changes in order. Two with nobody between them are one, and one that ends as it began is none."""
    chains: dict[str, list[Change]] = {}
    for change in changes:
        chain = chains.setdefault(change.path, [])
        if chain and chain[-1].after == change.before:
            change = Change(change.path, chain.pop().before, change.after)
        if change.before != change.after:
            chain.append(change)
    return {path: chain for path, chain in sorted(chains.items()) if chain}


def _umask() -> int:
    mask = os.umask(0o077)  # It can only be read by setting it. Another thread's file is private meanwhile.
    os.umask(mask)
    return mask


_UMASK = _umask()
