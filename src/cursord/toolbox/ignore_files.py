"""Files in the syntax of .gitignore, read as git reads them.

The pathspec package would slow every start, and lets `!a` undo `a/b`, which git does not.
"""

import itertools
import os
import re
from collections.abc import Iterable

from cursord.toolbox.git import folders_down_to, global_ignore_file
from cursord.toolbox.globs import braceless_regex, parent_of


class IgnoreFile:
    """The patterns of one ignore file, which apply below `folder`. Paths are full, with a slash after a folder."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._prefix = os.path.join(folder, "")
        self._folders: dict[str, bool] = {}
        self._patterns: list[tuple[re.Pattern[str], bool]] = []
        self.faulty: list[str] = []
        """The lines that are no pattern. Git passes over them."""
        for line in lines:
            try:
                if line.strip() and not line.startswith("#"):
                    self._patterns.append((_regex(line.removeprefix("!")), not line.startswith("!")))
            except (ValueError, re.error):
                self.faulty.append(line)

    def applies_to(self, path: str) -> bool:
        return path != self._prefix and path.startswith(self._prefix)

    def verdict(self, path: str) -> bool | None:
        """Whether the last pattern that matches the path itself ignores it, or None if none matches."""
        relative = path.removeprefix(self._prefix)
        return next((ignores for regex, ignores in reversed(self._patterns) if regex.fullmatch(relative)), None)

    def ignores(self, path: str) -> bool:
        """Nothing can be taken back out of an ignored folder."""
        if not self.applies_to(path):
            return False
        parent = parent_of(path)
        if parent not in self._folders:
            self._folders[parent] = self.ignores(parent)
        return self._folders[parent] or bool(self.verdict(path))


def _regex(line: str) -> re.Pattern[str]:
    pattern = re.sub(r"(?<!\\) +$", "", line)
    if re.search(r"\[[!^]?(?:\]|[^]]*[\[\\])|(?<!\\)\\$", pattern.replace("\\[", "")):
        raise ValueError(line)  # A class such as [[:digit:]], or a backslash with nothing after it.
    slash = "/" if pattern.endswith("/") else "/?"
    pattern = re.sub(r"\*{2,}(?=[^/*])", "*", pattern.removesuffix("/")).replace("[^", "[!")
    return re.compile(f"(?s){braceless_regex(re.sub('^/', './', pattern))}(?<=[^/]){slash}")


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
