"""Differences between two observations, and the table in the docs that must explain each of them."""

import json
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

TABLE = Path(__file__).parents[3] / "docs/internals/protocol/differences.md"
ABSENT = "none"
SHOWN = 300


class Difference(NamedTuple):
    """`where` is the name of a Run, call or folder, a colon, and a path inside it. The values are rendered."""

    where: str
    sdk: str
    cursord: str

    def __str__(self):
        return f"{self.where}\n    SDK:     {self.sdk[:SHOWN]}\n    cursord: {self.cursord[:SHOWN]}"


def differences(sdk, cursord):
    """Compare two observations, and yield the smallest parts that differ."""
    for name in sdk | cursord:
        yield from _compare(f"{name}:", sdk.get(name, {}), cursord.get(name, {}))


def _compare(where, theirs, ours):
    if _are_messages(theirs) and _are_messages(ours) and len(theirs) == len(ours):
        theirs = dict(enumerate(theirs))
        ours = dict(enumerate(ours))
    if isinstance(theirs, dict) and isinstance(ours, dict) and (theirs.keys() & ours.keys() or not (theirs and ours)):
        for name in theirs | ours:
            path = f"{where} {name}" if where.endswith(":") else f"{where}.{name}"
            yield from _compare(path, theirs.get(name), ours.get(name))
    elif theirs != ours:
        yield Difference(where, _render(theirs), _render(ours))


def _are_messages(value):
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)


def _render(value):
    match value:
        case None:
            return ABSENT
        case dict():
            return "{" + ", ".join(f"{name}: {_render(item)}" for name, item in value.items()) + "}"
        case list():
            return "[" + ", ".join(map(_render, value)) + "]"
        case bytes():
            return repr(value)[2:-1] or '""'
        case str():
            return json.dumps(value, ensure_ascii=False)[1:-1] or '""'
    return json.dumps(value)


class Row(NamedTuple):
    """One line of the table: three lists of patterns, in which `*` stands for any text, and the reason."""

    where: list
    sdk: list
    cursord: list
    why: str


def read_rows(markdown):
    """The table's rows. A place with no colon is that path in any Run, call or folder."""
    lines = [line.split("|")[1:-1] for line in markdown.splitlines() if line.startswith("| `")]
    return [Row(*(re.findall("`(.+?)`", cell) for cell in cells), why.strip()) for *cells, why in lines]


def judge(found, rows):
    """Return the differences that no row explains, and the patterns that explain no difference."""
    unused = {(row.why, column, pattern): None for row in rows for column in range(3) for pattern in row[column]}
    unexplained = []
    for difference in found:
        matches = ((row, [_matching(row, difference, column) for column in range(3)]) for row in rows)
        row, patterns = next((match for match in matches if all(match[1])), (None, ()))
        if row is None:
            unexplained.append(difference)
            continue
        for column, pattern in enumerate(patterns):
            unused.pop((row.why, column, pattern), None)
    return unexplained, [f"`{pattern}` in the row: {why}" for why, _, pattern in unused]


def _matching(row, difference, column):
    """The first of a cell's patterns that fits."""
    for pattern in row[column]:
        text = difference[column]
        if column == 0 and ": " not in pattern:
            text = text.partition(": ")[2]
        if fnmatchcase(text, re.sub(r"([\[?])", r"[\1]", pattern)):
            return pattern
    return None
