"""Working out what files must become, and making them so."""

import contextlib
import os
import stat
from typing import NamedTuple

from cursord.toolbox.disk import Changed, Disk, change_lock, put_file, put_link
from cursord.toolbox.undo import merging
from cursord.toolbox.undo.changesets import Contents
from cursord.toolbox.undo.merging import Overlap
from cursord.toolbox.undo.versions import Change, Version, is_behind_link, is_folder, read_version, with_unsaved


class RevertPlan(NamedTuple):
    changes: list[Change]  # From what each path holds now.
    overlaps: dict[str, str]  # By path. If there are any, the plan must not be carried out.


class Reverter:
    """Changes the files that `disk` shows, with bytes from `contents`. Raises OSError or ToolError."""

    def __init__(self, disk: Disk, contents: Contents) -> None:
        self._disk = disk
        self._contents = contents

    def plan(self, chains: dict[str, list[Change]]) -> RevertPlan:
        """How to make each path's changes, in order. Nothing is touched."""
        changes: dict[str, Change] = {}
        overlaps = {}
        for path, chain in chains.items():
            current, data = self._look(path, is_to_go=chain[-1].after is None)
            wanted = current
            try:
                for change in chain:
                    wanted = self._apply(change, wanted, data)
            except Overlap as overlap:
                overlaps[path] = str(overlap)
                continue
            if wanted != current:
                changes[path] = Change(path, current, wanted)
                if data is not None:
                    self._contents.add(data)
        for path, change in sorted(changes.items(), reverse=True):  # What is in a folder comes before the folder.
            if _removes_folder(change) and not _will_be_empty(path, changes):
                del changes[path]
                if change.after:
                    overlaps[path] = "is a folder that holds other files now"
            elif obstacle := _obstacle(change, changes):
                overlaps[path] = obstacle
        return RevertPlan([change for _, change in sorted(changes.items())], overlaps)

    def carry_out(self, changes: list[Change]) -> None:
        """Raises Changed at a file that no longer holds what the plan found there."""
        for change in changes:
            if change.before and change.after and change.is_of_folder:  # Its files may need the wider mode.
                os.chmod(change.path, change.before.mode | change.after.mode)
        for change in reversed(changes):
            if _removes_folder(change):
                with contextlib.suppress(OSError):  # Something has been put in it this instant.
                    os.rmdir(change.path)
            elif change.before and not change.is_of_folder and _is_no_file(change.after):
                self._remove(change)
        for change in changes:
            if change.after and is_folder(change.after):
                os.makedirs(change.path, change.after.mode | stat.S_IRWXU, exist_ok=True)
            elif change.after:
                self._put(change, change.after)
        for change in reversed(changes):
            if change.after and is_folder(change.after):
                os.chmod(change.path, change.after.mode)

    def _apply(self, change: Change, current: Version | None, data: bytes | None) -> Version | None:
        # A folder is not worth an overlap. Any file that it should hold is one.
        if change.is_of_folder and current and not (change.before and is_folder(current)):
            return current
        if change.is_of_folder and change.before and not current:
            return None
        if data is not None and current not in (change.before, change.after):
            self._contents.add(data)
        return merging.apply(change, current, self._contents)

    def _look(self, path: str, *, is_to_go: bool = False) -> tuple[Version | None, bytes | None]:
        """A buffer with no file counts only if it is to go, since an editor may keep that of a deleted file."""
        if is_behind_link(path):
            return None, None
        version, data = read_version(path)
        has_buffer = version.kind == "file" and data is not None if version else is_to_go
        if self._disk.is_exact or not has_buffer:
            return version, data
        return with_unsaved((version, data), self._disk.load(path))

    def _remove(self, change: Change) -> None:
        with change_lock(change.path):
            current, held = self._look(change.path, is_to_go=True)
            if current != change.before:
                raise Changed(change.path)
            if os.path.lexists(change.path):
                os.unlink(change.path)
            else:  # The editor has yet to save it, and cannot be asked to close it.
                self._disk.save(change.path, held, b"")

    def _put(self, change: Change, wanted: Version) -> None:
        path = change.path
        data = self._contents.read(wanted.digest)
        with change_lock(path):
            current, held = self._look(path)
            if current != (None if is_folder(change.before) else change.before) or is_behind_link(path):
                raise Changed(path)
            is_file = current is not None and current.kind == "file"
            if wanted.kind == "link":
                put_link(path, data)
            elif is_file and held == data:
                os.chmod(path, wanted.mode)
            elif is_file and not self._disk.is_exact and self._disk.load(path) == held and os.access(path, os.W_OK):
                self._disk.save(path, held, data)
                os.chmod(path, wanted.mode)
            else:
                put_file(path, data, wanted.mode)


def _is_no_file(version: Version | None) -> bool:
    return not version or is_folder(version)


def _removes_folder(change: Change) -> bool:
    return is_folder(change.before) and not is_folder(change.after)


def _will_be_empty(folder: str, changes: dict[str, Change]) -> bool:
    inside = (os.path.join(folder, name) for name in os.listdir(folder))
    return all(path in changes and not changes[path].after for path in inside)


def _obstacle(change: Change, changes: dict[str, Change]) -> str:
    """What would stop the change midway. Empty if nothing would."""
    folder = os.path.dirname(change.path)
    while not os.path.lexists(folder) or is_behind_link(folder):
        folder = os.path.dirname(folder)
    if os.path.islink(folder) or not os.path.isdir(folder):
        makes_way = folder in changes and _is_no_file(changes[folder].after)
        return "" if makes_way else f"cannot be put back, since {os.path.basename(folder)} is no longer a folder"
    return "" if folder in changes or os.access(folder, os.W_OK | os.X_OK) else "is in a folder that cannot be written"
