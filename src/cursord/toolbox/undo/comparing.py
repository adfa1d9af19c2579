"""What changed between two looks at a work tree, and which of that can be taken back."""

import os

import msgspec

from cursord.api import system
from cursord.toolbox.ignore_files import IgnoreFile, is_ignored
from cursord.toolbox.undo.changesets import Gap
from cursord.toolbox.undo.snapshot import ABSENT, FileState, Snapshot, is_before
from cursord.toolbox.undo.versions import Change, Version, default_mode, is_known

UNSEEN = "it was there before the command, ignored or in another place"
NESTED = "it is a repository of its own"
MOVED_HEAD = Gap("git's branch, commits and index", "a command moved them, and they stay as they are")


class Comparison:
    """Brings a snapshot up to date, and gives the difference with full paths. Raises OSError."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._old = old = msgspec.structs.replace(snapshot.state, entries=snapshot.state.entries.copy())
        listing, names = snapshot.catch_up()
        self._new = snapshot.state
        newly_dirty = {name: version for name, version in listing.dirty.items() if name not in old.entries}
        old.entries |= dict(snapshot.as_indexed(newly_dirty))
        pairs = {name: (old.entries.get(name, ABSENT), self._new.entries[name]) for name in sorted(names)}
        self._pairs = {name: pair for name, pair in pairs.items() if _differ(*pair)}
        self._displaced = {before.version.digest for before, _ in self._pairs.values() if before.version}
        self._rules = self._old_rules() if any(name.endswith(".gitignore") for name in self._pairs) else []
        self.gaps = [Gap(snapshot.path(name), NESTED) for name in sorted(listing.nested - old.hidden)]
        self.gaps += [MOVED_HEAD] if old.head != self._new.head else []
        self.changes = self._with_folders(self._files())

    def _files(self) -> dict[str, tuple[Version | None, Version | None]]:
        found = {}
        for name, (before, after) in self._pairs.items():
            path = self._snapshot.path(name)
            why = self._snapshot.why_withheld(path) or before.why or after.why
            if why or (not before.version and self._was_unseen(name, after)):
                self.gaps.append(Gap(path, why or UNSEEN))
            else:
                found[name] = before.version, after.version
        return found

    def _was_unseen(self, name: str, entry: FileState) -> bool:
        """Whether a file that is new to the snapshot has only come into view, and so must not be deleted."""
        assert entry.stamp and entry.version
        _inode, _size, modified, changed, _mode = entry.stamp
        ways = [*(f"{folder}/" for folder in _folders_of(name)), name]
        if any(self._was_ignored(self._snapshot.path(way)) for way in ways):
            return True
        if entry.version.digest in self._displaced:  # It was moved from a place to which undo puts it back.
            return False
        if is_before(changed, self._old.taken_at):
            return True
        # Its time alone does not tell a file that was moved here from one that was unpacked or copied with its time.
        if is_before(modified, self._old.taken_at) or not self._old.hidden.isdisjoint(_folders_of(name)):
            born = system.local.birth_time(self._snapshot.path(name))
            return not born or is_before(born, self._old.taken_at)
        return False

    def _old_rules(self) -> list[IgnoreFile]:
        versions = {name: entry.version for name, entry in self._old.entries.items() if name.endswith(".gitignore")}
        digests = {name: version.digest for name, version in versions.items() if version and version.digest}
        read = self._snapshot.read(set(digests.values()))
        texts = {digest: data.decode("utf-8-sig", "surrogateescape") for digest, data in read}
        return [
            IgnoreFile(os.path.dirname(self._snapshot.path(name)), texts.get(digests[name], "*").splitlines())
            for name in sorted(digests, key=len)
        ]

    def _was_ignored(self, path: str) -> bool:
        return is_ignored(path, [file for file in self._rules if file.applies_to(path)])

    def _with_folders(self, found: dict[str, tuple[Version | None, Version | None]]) -> list[Change]:
        old = self._old
        emptied = {folder for name, (_, after) in found.items() if not after for folder in _folders_of(name)}
        for name in {*emptied, *old.folders, *self._new.untracked_folders}:
            after = self._snapshot.folder(name)
            before = old.folders.get(name)
            if not before and name not in self._new.untracked_folders:  # Only git knew of it, and keeps no mode.
                before = after or Version("folder", default_mode(executable=True))
            if before != after and not self._is_out_of_view(name):
                file_before, file_after = found.get(name, (None, None))
                found[name] = before or file_before, after or file_after
        return [Change(self._snapshot.path(name), *pair) for name, pair in sorted(found.items())]

    def _is_out_of_view(self, folder: str) -> bool:
        if not self._old.hidden.isdisjoint([*_folders_of(folder), folder]):
            return True
        return folder in self._new.hidden and bool(os.listdir(self._snapshot.path(folder)))


def _differ(before: FileState, after: FileState) -> bool:
    if is_known(before.version) and is_known(after.version):
        return before.version != after.version
    return before.stamp != after.stamp


def _folders_of(name: str) -> list[str]:
    """Those above it, from the top down."""
    return [name[:end] for end, character in enumerate(name) if character == "/"]
