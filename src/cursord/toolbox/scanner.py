"""The part of ripgrep that the search tools use, as a program for machines that lack it."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from cursord.api import charsets
from cursord.toolbox.ignore_files import IgnoreFile, ignore_files_in, inherited, is_ignored

if TYPE_CHECKING:
    from cursord.api.messages import GrepArguments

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
    # A folder that is asked for by name is searched, even if git ignores it.
    for path in _walk(here, inherited(here) or []) if target == "./" else [os.path.abspath(target)]:
        if names and not any(fnmatchcase(os.path.basename(path), name) for name in names):
            continue
        shown = f"./{path[len(here) :].lstrip('/')}"
        if regex:
            yield from (f"{shown}\0{os.fsdecode(hit.encode())}" for hit in _hits(_text(path), regex, query, columns))
        else:
            yield shown


def _regex(query: GrepArguments) -> re.Pattern[str]:
    pattern = re.sub(r"\[:(\w+):\]", lambda name: POSIX_CLASSES.get(name[1], name[0]), query["pattern"])
    flags = re.MULTILINE | re.IGNORECASE * query.get("ignoreCase", False) | re.DOTALL * query.get("multiline", False)
    return re.compile(re.escape(query["pattern"]) if query.get("literal") else pattern, flags)


def _walk(folder: str, ignores: list[IgnoreFile]) -> Iterator[str]:
    if folder != os.getcwd() and os.path.lexists(os.path.join(folder, ".git")):  # A repository of its own.
        ignores = inherited(folder) or []
    ignores = ignores + ignore_files_in(folder)
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        is_folder = entry.is_dir(follow_symlinks=False)
        if entry.name == ".git" or "\n" in entry.name or is_ignored(entry.path + "/" * is_folder, ignores):
            continue
        if is_folder:
            yield from _walk(entry.path, ignores)
        elif entry.is_file(follow_symlinks=False):
            yield entry.path


def _text(path: str) -> str:
    """Empty for what is binary, special or unreadable."""
    if not os.path.isfile(path):
        return ""
    try:
        with open(path, "rb") as file:
            if b"\0" in file.peek() and not file.peek().startswith(tuple(charsets.WIDE)):
                return ""
            encoding = charsets.encoding_of(file)
            return charsets.decode(file.read(), encoding).removeprefix("\ufeff").replace("\r\n", "\n")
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
    before = int(query.get("before", 0))
    after = int(query.get("after", 0))
    unseen = 0
    for match in sorted(matched):
        for number in range(max(match - before, unseen), min(match + after + 1, len(lines))):
            cut = " [... omitted end of long line]" * (len(lines[number]) > columns)
            yield f"{number + 1}{':' if number in matched else '-'}{lines[number][:columns]}{cut}"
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
