"""The part of ripgrep that the search tools use, as a program for machines that lack it."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from pathspec import GitIgnoreSpec

from cursord.toolbox.git import folders_down_to

if TYPE_CHECKING:
    from cursord.api.messages import GrepArguments

    Ignores = list[tuple[str, GitIgnoreSpec]]  # Each with the folder that it speaks of, outermost first.

# Any other type is taken for an extension.
EXTENSIONS = {
    "py": "py pyi",
    "python": "py pyi",
    "js": "js jsx mjs cjs vue",
    "ts": "ts tsx mts cts",
    "typescript": "ts tsx mts cts",
    "rust": "rs",
    "ruby": "rb",
    "c": "c h",
    "cpp": "cpp cc cxx h hpp hh",
    "csharp": "cs",
    "kotlin": "kt kts",
    "markdown": "md markdown",
    "yaml": "yaml yml",
    "sh": "sh bash zsh",
}
POSIX_CLASSES = {
    "alpha": "a-zA-Z",
    "digit": "0-9",
    "alnum": "a-zA-Z0-9",
    "upper": "A-Z",
    "lower": "a-z",
    "space": r"\s",
}


def scan(query: GrepArguments, names: list[str], target: str, columns: int) -> Iterator[str]:
    regex = _regex(query) if "pattern" in query else None
    if kind := query.get("fileType"):
        names = [f"*.{extension}" for extension in EXTENSIONS.get(kind, kind).split()]
    here = os.getcwd()
    for path in _walk(here, _inherited(here)) if target == "./" else [os.path.abspath(target)]:
        if names and not any(fnmatchcase(os.path.basename(path), name) for name in names):
            continue
        shown = f"./{path[len(here) :].lstrip('/')}"
        if regex:
            yield from (f"{shown}\0{hit}" for hit in _hits(_text(path), regex, query, columns))
        else:
            yield shown


def _regex(query: GrepArguments) -> re.Pattern[str]:
    pattern = re.sub(r"\[:(\w+):\]", lambda name: POSIX_CLASSES.get(name[1], name[0]), query["pattern"])
    flags = re.MULTILINE | re.IGNORECASE * query.get("ignoreCase", False) | re.DOTALL * query.get("multiline", False)
    return re.compile(re.escape(query["pattern"]) if query.get("literal") else pattern, flags)


def _inherited(folder: str) -> Ignores:
    above = folders_down_to(folder)
    ignores = _ignores(above[0], ".git/info/exclude")
    ignores += [spec for parent in above[:-1] for spec in _ignores(parent, ".gitignore", ".ignore")]
    # A folder that is asked for by name is searched, but pathspec would ignore all that an ignored one holds.
    inside = os.path.join(folder, "")
    return [(base, spec) for base, spec in ignores if base == inside or not spec.match_file(inside[len(base) :])]


def _ignores(folder: str, *names: str) -> Ignores:
    texts = [_text(os.path.join(folder, name)) for name in names]
    specs = (GitIgnoreSpec.from_lines(filter(_is_valid, text.splitlines())) for text in texts if text)
    return [(os.path.join(folder, ""), spec) for spec in specs]


def _is_valid(line: str) -> bool:
    """Git passes over a faulty line."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _walk(folder: str, ignores: Ignores) -> Iterator[str]:
    ignores = ignores + _ignores(folder, ".gitignore", ".ignore")
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name == ".git" or _is_ignored(entry.path + "/" * is_folder, ignores):
            continue
        if is_folder:
            yield from _walk(entry.path, ignores)
        elif entry.is_file(follow_symlinks=False):
            yield entry.path


def _is_ignored(path: str, ignores: Ignores) -> bool:
    verdicts = (spec.check_file(path[len(base) :]).include for base, spec in reversed(ignores))
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _text(path: str) -> str:
    """Empty for what is binary, special or unreadable."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            return "" if b"\0" in file.peek() else os.fsdecode(file.read()).replace("\r\n", "\n")
    except OSError:
        return ""


def _hits(text: str, regex: re.Pattern[str], query: GrepArguments, columns: int) -> Iterator[str]:
    if not text or not regex.search(text):
        return
    lines = text.removesuffix("\n").split("\n")
    if query.get("multiline"):
        matched = {number for number in _spanned(text, regex) if number < len(lines)}
    else:
        matched = {number for number, line in enumerate(lines) if regex.search(line)}
    if matched and query.get("outputMode") in ("count", "files_with_matches"):
        yield str(len(matched))
        return
    before, after, unseen = int(query.get("before", 0)), int(query.get("after", 0)), 0
    for match in sorted(matched):
        for number in range(max(match - before, unseen), min(match + after + 1, len(lines))):
            yield f"{number + 1}{':' if number in matched else '-'}{lines[number][:columns]}"
        unseen = match + after + 1


def _spanned(text: str, regex: re.Pattern[str]) -> Iterator[int]:
    line = position = 0
    for match in regex.finditer(text):
        line += text.count("\n", position, match.start())
        position = match.start()
        yield from range(line, line + match[0][:-1].count("\n") + 1)


if __name__ == "__main__":
    try:
        sys.stdout.buffer.writelines(os.fsencode(line) + b"\n" for line in scan(*json.loads(sys.argv[1])))
    except (re.error, ValueError) as error:
        print(f"A pattern is not valid: {error}.", file=sys.stderr)
        sys.exit(2)
