"""A git work tree as it was last seen, with the means to get the bytes of each file back.

The repository already holds most files. So a snapshot copies only those that it does not hold byte for byte: changed,
untracked, filtered and converted ones. A small work tree is then watched by the status of each file. In a large one
that would be slow, so git names the tracked files that have changed, and their sizes tell whether it had converted
their line endings. A version's digest here is git's id for its bytes.
"""

import contextlib
import os
import stat
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import msgspec

from cursord.toolbox import git
from cursord.toolbox.disk import DRAFT, MAX_FILE_BYTES
from cursord.toolbox.failures import ToolError
from cursord.toolbox.undo.repository import Differences, Repository
from cursord.toolbox.undo.versions import Version, blob_id, read_bytes, status_of, unread_version

SMALL_INDEX_BYTES = 1 << 20  # Some 10,000 files.
BATCH_BYTES = 32 << 20  # Of blobs that are in memory at once.
# By how many nanoseconds a file's time may lag the clock. Some file systems count in seconds, or in twos.
FINE_TICK = 20_000_000
COARSE_TICK = 2_000_000_000
TOO_LARGE = f"it is over {MAX_FILE_BYTES >> 20} MiB, or cannot be read"
NO_ROOM = "there was no room for a copy"
LOST = "there is no exact copy of what it held"

Stamp = tuple[int, int, int, int, int]


class FileState(msgspec.Struct, frozen=True, array_like=True):
    """A path as it was last seen."""

    version: Version | None
    stamp: Stamp | None = None
    is_fresh: bool = False  # It had only just changed, so a second change could leave the same stamp.
    why: str = ""  # Why its bytes were not copied.


ABSENT = FileState(None)


class SnapshotState(msgspec.Struct):
    """All of a snapshot but its two files. Paths are relative to the root."""

    cwd: str
    root: str
    scope: str
    is_small: bool = True
    taken_at: int = 0
    head: str = ""
    entries: dict[str, FileState] = {}
    folders: dict[str, Version] = {}  # Those that hold an entry, and the untracked ones.
    untracked_folders: set[str] = set()
    hidden: set[str] = set()  # Ignored parts of those, and other repositories.
    places: dict[str, tuple[int, int]] = {}  # By digest, the offset and length of a copy.


class Snapshot:
    """Keeps its copies, and its copy of the index, in `folder`. Every method raises OSError.

    `why_withheld` says why a path must not be copied, and `room` is the most that may be copied.
    """

    def __init__(self, folder: Path, state: SnapshotState, why_withheld: Callable[[str], str], room: int) -> None:
        self.state = state
        self._copies = folder / "copies"
        self.copied = 0
        self.why_withheld = why_withheld
        self._room = room
        self._repository = Repository(state.root, state.scope, str(folder / "index"))
        self._folders: dict[str, Version | None] = {}

    def take(self) -> None:
        state = self.state
        state.is_small = self._repository.copy_index() <= SMALL_INDEX_BYTES
        state.taken_at = time.time_ns()
        listing = self._repository.list_changes(dirty=True)
        unreliable = self._repository.unreliable()
        indexed = self._examine_tracked(unreliable.union(listing.dirty)) if state.is_small else {}
        present = (name for name in unreliable if os.path.lexists(self.path(name)))  # Few are, in a sparse checkout.
        indexed |= listing.dirty | dict.fromkeys(present)
        self._refresh(set(indexed) | listing.untracked, listing, indexed)

    def catch_up(self) -> tuple[Differences, list[str]]:
        """Bring the snapshot up to date. Returns git's listing, and the files that had to be read."""
        state = self.state
        self._repository.read_settings()
        self._folders = {}
        state.taken_at = time.time_ns()
        listing = self._repository.list_changes(dirty=not state.is_small)
        indexed = {name: version for name, version in listing.dirty.items() if name not in state.entries}
        return listing, self._refresh({*state.entries, *indexed, *listing.untracked}, listing, indexed)

    def read(self, digests: set[str]) -> Iterator[tuple[str, bytes]]:
        """The bytes of each version, but for those that the repository has lost or that are too large."""
        for digest in digests & self.state.places.keys():
            offset, length = self.state.places[digest]
            with self._copies.open("rb") as file:
                file.seek(offset)
                data = file.read(length)
            if self._digest(data) == digest:  # The copies are not synced, and may have met a power cut.
                yield digest, data
        in_git = list(digests - self.state.places.keys())
        batches: dict[int, list[str]] = {}
        total = 0
        for digest, size in zip(in_git, self._repository.sizes(in_git) if in_git else [], strict=True):
            if 0 <= size <= MAX_FILE_BYTES:
                total += size
                batches.setdefault(total // BATCH_BYTES, []).append(digest)
        for batch in batches.values():
            blobs = zip(batch, self._repository.blobs(batch), strict=True)
            yield from ((digest, data) for digest, data in blobs if data is not None)

    def as_indexed(self, indexed: dict[str, Version | None]) -> Iterator[tuple[str, FileState]]:
        """What these files held while their status was the index's."""
        blobs = {name: version for name, version in indexed.items() if version}
        if not blobs:
            return
        sizes = self._repository.indexed_sizes(blobs)
        blob_sizes = self._repository.sizes(version.digest for version in blobs.values())
        pairs = zip(blobs, blob_sizes, strict=True)
        converted = {name for name, size in pairs if size != sizes.get(name) and not self.why_withheld(self.path(name))}
        with_crlf = {}
        for digest, data in self.read({blobs[name].digest for name in converted}):
            data = data.replace(b"\n", b"\r\n")
            if self._copy(own := self._digest(data), data):
                with_crlf[digest, len(data)] = own
        for name, version in blobs.items():
            digest = with_crlf.get((version.digest, sizes.get(name, 0)), "") if name in converted else version.digest
            now = self.state.entries.get(name, ABSENT).version
            # Git keeps only whether a file is executable, so the rest of its mode is taken to be as it is now.
            is_alike = now and now.kind == version.kind and now.mode & 0o100 == version.mode & 0o100
            mode = now.mode if now and is_alike else version.mode
            yield name, FileState(Version(version.kind, mode, digest), why="" if digest else LOST)

    def folder(self, name: str) -> Version | None:
        """The folder of this name at the latest look, if there is one that no link leads to."""
        if name not in self._folders:
            status = self._status(name)
            self._folders[name] = unread_version(status) if status and stat.S_ISDIR(status.st_mode) else None
        return self._folders[name]

    def path(self, name: str) -> str:
        return f"{self.state.root.rstrip('/')}/{name}"

    def _examine_tracked(self, doubted: set[str]) -> dict[str, Version | None]:
        """Note the status of each file that the repository holds exactly. Returns the other tracked files."""
        tracked = self._repository.tracked()
        clean = {name: version for name, version in tracked.items() if version and name not in doubted}
        sizes = self._repository.sizes(version.digest for version in clean.values())
        for (name, version), size in zip(clean.items(), sizes, strict=True):
            status = self._status(name)
            if status and status.st_size == size and not self._is_fresh(status):
                found = unread_version(status)
                self.state.entries[name] = FileState(Version(found.kind, found.mode, version.digest), _stamp(status))
                del tracked[name]
        return tracked

    def _refresh(self, names: set[str], listing: Differences, indexed: dict[str, Version | None]) -> list[str]:
        """Read those of the files whose status has changed, and return their names."""
        entries = self.state.entries
        statuses = self._statuses(names)
        # Git does not list a folder that stands where its index has a file.
        unlisted = {name for name, status in statuses.items() if status and stat.S_ISDIR(status.st_mode)}
        self._repository.look_into(listing, unlisted - listing.folders)
        statuses |= self._statuses(listing.untracked - names)
        self._note_surroundings(listing)
        changed = []
        for name, status in statuses.items():
            entry = entries.get(name)
            if not entry or entry.is_fresh or entry.stamp != (status and _stamp(status)):
                changed.append((status.st_size if status else 0, name))
        # A file that may not be copied stays so under a new name.
        earlier = ((name, entries.get(name, ABSENT)) for _, name in changed if not statuses[name])
        moved = {old.stamp[:3]: old.why or self.why_withheld(self.path(name)) for name, old in earlier if old.stamp}
        for _, name in sorted(changed):  # The smallest first, in case there is no room for all.
            status = statuses[name]
            if status and (why := moved.get(_stamp(status)[:3])):
                entries[name] = FileState(unread_version(status), _stamp(status), why=why)
            else:
                entries[name] = self._read(name, status, indexed.get(name) or entries.get(name, ABSENT).version)
        return [name for _, name in changed]

    def _note_surroundings(self, listing: Differences) -> None:
        state = self.state
        state.head = self._repository.head()
        state.hidden = listing.ignored | listing.nested
        state.untracked_folders = listing.folders
        state.folders = {name: found for name in [*listing.folders, *self._folders] if (found := self.folder(name))}

    def _read(self, name: str, status: os.stat_result | None, held: Version | None) -> FileState:
        """`held` is a version whose bytes are at hand already."""
        if not status:
            return ABSENT
        version = unread_version(status)
        if version.kind in ("folder", "other") or os.path.basename(name) == DRAFT:
            return FileState(None, _stamp(status))
        if why := self.why_withheld(self.path(name)):
            return FileState(version, _stamp(status), why=why)
        if not held and self.copied + status.st_size > self._room:
            return FileState(version, _stamp(status), why=NO_ROOM)
        try:
            data = read_bytes(self.path(name), version.kind)
        except (FileNotFoundError, ToolError):  # It has gone or been replaced this instant.
            return ABSENT
        if data is None:
            return FileState(version, _stamp(status), why=TOO_LARGE)
        digest = self._digest(data)
        if not (held and held.digest == digest) and not self._copy(digest, data):
            return FileState(version, _stamp(status), why=NO_ROOM)
        return FileState(Version(version.kind, version.mode, digest), _stamp(status), self._is_fresh(status))

    def _copy(self, digest: str, data: bytes) -> bool:
        if digest not in self.state.places:
            if self.copied + len(data) > self._room:
                return False
            with self._copies.open("ab") as file:
                self.state.places[digest] = file.tell(), len(data)
                file.write(data)
                self.copied = file.tell()
        return True

    def _digest(self, data: bytes) -> str:
        return blob_id(data, self._repository.settings.get("extensions.objectformat", "sha1"))

    def _statuses(self, names: set[str]) -> dict[str, os.stat_result | None]:
        """A file in a folder that cannot be entered is left out, and so counts as unchanged."""
        statuses = {}
        for name in names:
            with contextlib.suppress(PermissionError):
                statuses[name] = self._status(name)
        return statuses

    def _status(self, name: str) -> os.stat_result | None:
        parent = name.rpartition("/")[0]
        return status_of(self.path(name)) if not parent or self.folder(parent) else None

    def _is_fresh(self, status: os.stat_result) -> bool:
        return not is_before(status.st_ctime_ns, self.state.taken_at)


def state_for(cwd: str) -> SnapshotState | None:
    """An empty one for the work tree that holds this folder, or None if none does."""
    if not (root := git.work_tree_of(cwd)):
        return None
    # A repository of dotfiles holds the whole home folder, which is too much to copy for a command in one corner of it.
    is_home = root != cwd and root == os.path.realpath(os.path.expanduser("~"))
    return SnapshotState(cwd, root, os.path.relpath(cwd, root) if is_home else "")


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_mode


def is_before(file_time: int, moment: int) -> bool:
    """Whether it certainly is."""
    return file_time < moment - (FINE_TICK if file_time % 1_000_000_000 else COARSE_TICK)
