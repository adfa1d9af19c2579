"""Searching the files that the daemon itself holds: Cursor's project folder, and terminal files.

A search that cannot be done here is an error that points to Read. It is never an empty result.
"""

import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cursord.api.messages import Entry, Listing
from cursord.channels.tools.requests import Failed

USE_READ = "Use the Read tool on the file, with a negative offset for its end."
MAX_PATTERN = 500
# One character or anchor of a regular expression that Python and ripgrep read alike. None of them can backtrack.
_ATOM = r"\\[^\w<>]|\\[bBdDsStwW]|\[\^?(?:[\w .,:/]-\w|[\w .,:/]|\\[dsw])+-?\]|[^\\()\[\]{}+?*|]"
_TOKEN = re.compile(rf"\.\*|\||{_ATOM}")


def search(tool: str, arguments: Mapping[str, Any], root: str, files: Mapping[str, str]) -> Listing:
    """Do an ls, glob or grep, given the files at or under `root`. Raises Failed."""
    found: list[Entry]
    if tool == "ls":
        names = {"".join(posixpath.relpath(path, root).partition("/")[:2]) for path in files}
        found = [{"path": name} for name in sorted(names)]
    elif tool == "glob":
        found = [{"path": path} for path in _globbed(files, arguments.get("pattern", ""))]
    else:
        matches = _matcher(arguments)
        paths = _globbed(files, arguments.get("glob", ""))
        found = [entry for path in paths for entry in _grep(path, files[path], matches, arguments)]
        found = found[arguments.get("offset", 0) :]
    limit = arguments.get("limit", len(found))
    return {"entries": found[:limit], "truncated": len(found) > limit}


def _globbed(files: Mapping[str, str], pattern: str) -> list[str]:
    if "{" in pattern or pattern.startswith("!"):
        raise Failed(f"A glob in this folder cannot have braces or begin with `!`. {USE_READ}")
    pattern = "*" + pattern.removeprefix("./").replace("**/", "*")
    return [path for path in sorted(files) if fnmatch.fnmatchcase(path, pattern)]


def _matcher(arguments: Mapping[str, Any]) -> Callable[[str], bool]:
    """Only patterns that run in linear time: a model's regular expression must not be able to stall the daemon."""
    pattern = arguments.get("pattern", "")
    tokens = [re.escape(pattern)] if arguments.get("literal") else _TOKEN.findall(pattern)
    refusal = Failed(f"A pattern for this file cannot have groups, or repetition other than `.*`. {USE_READ}")
    if len(pattern) > MAX_PATTERN or not (arguments.get("literal") or "".join(tokens) == pattern):
        raise refusal
    if arguments.get("multiline"):
        raise Failed(f"This file is searched line by line only. {USE_READ}")
    choices = [[""]]
    for token in tokens:
        if token == "|":
            choices.append([""])
        elif token == ".*":
            choices[-1].append("")
        else:
            choices[-1][-1] += token
    flags = re.IGNORECASE if arguments.get("ignoreCase") else 0
    try:
        compiled = [[re.compile(piece, flags) for piece in pieces] for pieces in choices]
    except re.error:
        raise refusal from None
    return lambda line: any(_in_order(pieces, line) for pieces in compiled)


def _in_order(pieces: list[re.Pattern[str]], line: str) -> bool:
    position = 0
    for piece in pieces:
        if not (found := piece.search(line, position)):
            return False
        position = found.end()
    return True


def _grep(path: str, text: str, matches: Callable[[str], bool], arguments: Mapping[str, Any]) -> Iterator[Entry]:
    lines = [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]
    hits = [index for index, line in enumerate(lines) if matches(line)]
    if arguments["outputMode"] != "content":
        if hits:
            yield {"path": path, "count": len(hits)} if arguments["outputMode"] == "count" else {"path": path}
        return
    matched = set(hits)
    shown = 0
    for hit in hits:
        first = max(shown, hit - arguments.get("before", 0))
        shown = min(hit + arguments.get("after", 0) + 1, len(lines))
        for index in range(first, shown):
            entry: Entry = {"path": path, "line": index + 1, "text": lines[index]}
            yield entry if index in matched else {**entry, "context": True}
