"""Files in the syntax of .gitignore, read as git reads them."""

import itertools
import os
import re
from collections.abc import Iterable

from cursord.toolbox.git import folders_down_to, global_ignore_file
from cursord.toolbox.globs import parent_of


class IgnoreFile:
    """The patterns that speak of what is in `folder`. Paths are full, with a slash after a folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        from pathspec import GitIgnoreSpec  # Slow to import, and many projects need none of it.

        self._prefix = os.path.join(folder, "")
        self._folders: dict[str, bool] = {}
        self.faulty: list[str] = []
        """The lines that are no pattern. Git passes over them."""
        self._spec = GitIgnoreSpec([])
        for line in lines:
            try:
                self._spec += GitIgnoreSpec.from_lines([_with_end_mark(line)])
            except (ValueError, re.error):
                self.faulty.append(line)

    def verdict(self, path: str) -> bool | None:
        """Whether the last pattern that matches the path itself ignores it, or None if none matches."""
        marked = f"{path}\0d" if path.endswith("/") else f"{path}/\0f"
        return self._spec.check_file(marked.removeprefix(self._prefix)).include

    def ignores(self, path: str) -> bool:
        """Nothing can be taken back out of an ignored folder."""
        if path == self._prefix or not path.startswith(self._prefix):
            return False
        parent = parent_of(path)
        if parent not in self._folders:
            self._folders[parent] = self.ignores(parent)
        return self._folders[parent] or bool(self.verdict(path))


def _with_end_mark(line: str) -> str:
    """The pattern, with a last step that matches only the mark that `verdict` puts after a file or folder.

    Without it pathspec lets a pattern cover all that is in a folder, so `!a` would undo `a/b`, unlike in git.
    """
    negation = "!" * line.startswith("!")
    pattern = re.sub(r"(?<!\\) +$", "", line.removeprefix("!"))
    mark = "\0d" if pattern.endswith("/") else "\0?"
    pattern = pattern.removesuffix("/")
    if not pattern or line.startswith("#"):
        return ""
    anchored = pattern if "/" in pattern else f"**/{pattern}"
    return f"{negation}{anchored}{'/*' * anchored.endswith('/**')}/{mark}"


def ignore_files_in(folder: str, paths: Iterable[str] = (".gitignore", ".ignore")) -> list[IgnoreFile]:
    files = []
    for path in (os.path.join(folder, path) for path in paths):
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
                files.append(IgnoreFile(folder, file.read().split("\n")))
    return files


def inherited(folder: str) -> list[IgnoreFile] | None:
    """What git applies to a folder from above it, weakest first. None if that ignores the folder itself."""
    above = folders_down_to(folder)
    files = ignore_files_in(above[0], [global_ignore_file(), ".git/info/exclude"])
    for parent, child in itertools.pairwise(above):
        files += ignore_files_in(parent)
        if is_ignored(f"{child}/", files):
            return None
    return files


def is_ignored(path: str, files: list[IgnoreFile]) -> bool:
    verdicts = (file.verdict(path) for file in reversed(files))
    return next((verdict for verdict in verdicts if verdict is not None), False)
