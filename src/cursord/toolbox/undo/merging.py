"""Making a change to a file that has since been changed in other ways."""

import os
import subprocess
import tempfile
from pathlib import Path

from cursord.toolbox import git
from cursord.toolbox.undo.changesets import Contents
from cursord.toolbox.undo.versions import Change, Version, is_known

MARKER_SIZE = 67  # Unlike any conflict marker that a file may hold already.
MAX_CONFLICTS = 127  # Git exits with their number, and with more for a failure.


class Overlap(Exception):
    """The change cannot be made without losing another. The message says where, to follow a file's name."""


def apply(change: Change, current: Version | None, contents: Contents) -> Version | None:
    """What `current` becomes with the change. Any new bytes are added to `contents`. Raises Overlap."""
    base = change.before
    wanted = change.after
    if current in (base, wanted):
        return wanted
    if not current:
        raise Overlap("has been deleted since")
    if not base:
        raise Overlap("has been made anew since")
    if (not wanted or wanted.kind != base.kind) and (base.kind, base.digest) == (current.kind, current.digest):
        return wanted
    if not (wanted and is_known(current) and base.kind == wanted.kind == current.kind != "link"):
        raise Overlap("has been changed since")
    flipped = base.mode ^ wanted.mode
    mode = current.mode & ~flipped | wanted.mode & flipped
    if current.digest in (base.digest, wanted.digest):
        return Version(current.kind, mode, wanted.digest)
    if base.digest == wanted.digest:
        return Version("file", mode, current.digest)
    merged = _merge(contents.folder, *(contents.read(version.digest) for version in (current, base, wanted)))
    return Version("file", mode, contents.add(merged))


def git_on(scratch: Path, texts: dict[str, bytes], *arguments: str) -> subprocess.CompletedProcess[bytes] | None:
    """Run git on files with these names and bytes, outside any repository. None if it is not installed."""
    with tempfile.TemporaryDirectory(".draft", dir=scratch) as folder:
        for name, data in texts.items():
            Path(folder, name).write_bytes(data)
        command, environment = git.invocation(folder, {}, *arguments, *texts)
        environment |= {"GIT_DIR": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "HOME": folder, "XDG_CONFIG_HOME": folder}
        try:
            return git.run(command, environment)
        except git.GitFailed:
            return None


def _merge(scratch: Path, current: bytes, base: bytes, wanted: bytes) -> bytes:
    texts = {"current": current, "base": base, "wanted": wanted}
    if not (ran := git_on(scratch, texts, "merge-file", "--stdout", f"--marker-size={MARKER_SIZE}")):
        raise Overlap("has been changed since, and it takes git to tell the changes apart")
    if not 0 <= ran.returncode <= MAX_CONFLICTS:
        raise Overlap("has been changed since, and is not text that can be merged")
    if ran.returncode:
        raise Overlap(f"has been changed since, at {_places(current, ran.stdout)}")
    return ran.stdout


def _places(current: bytes, marked: bytes) -> str:
    """The lines of the current file at which the conflicts start."""
    lines = current.splitlines()
    numbers = []
    place = 0
    for conflict in marked.split(b"<" * MARKER_SIZE)[1:]:
        ours = conflict.partition(b"=" * MARKER_SIZE)[0].splitlines()[1:]
        starts = (start for start in range(place, len(lines)) if ours and lines[start : start + len(ours)] == ours)
        fallback = marked[: marked.index(conflict)].count(b"\n")
        place = next(starts, fallback)
        numbers.append(str(place + 1))
    return f"line {numbers[0]}" if len(numbers) == 1 else f"lines {', '.join(numbers)}"
