"""Showing a change, in time that grows no faster than the file."""

import difflib
import io
import itertools
import re

CONTEXT_LINES = 3
MATCHED_LINES = 2000  # difflib can be quadratic. A longer stretch is shown as removed whole and added whole.


def unified_diff(before: str, after: str) -> str:
    """The hunks, without file headers."""
    skipped, old, new = changed_lines(before, after)
    if max(len(old), len(new)) <= MATCHED_LINES:
        lines = list(difflib.unified_diff(old, new, n=CONTEXT_LINES))[2:]
    else:
        lines = [f"@@ -1,{len(old)} +1,{len(new)} @@\n", *(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    return "".join(_renumbered(line, skipped) if line.startswith("@@") else _terminated(line) for line in lines)


def changed_lines(before: str, after: str) -> tuple[int, list[str], list[str]]:
    """How many lines to skip, then the stretch that differs in each text, with its context."""
    old, new = (list(io.StringIO(text, newline="\n")) for text in (before, after))
    head = _shared(old, new)
    tail = _shared(old[head:][::-1], new[head:][::-1])
    head = max(head - CONTEXT_LINES, 0)
    tail = max(tail - CONTEXT_LINES, 0)
    return head, old[head : len(old) - tail], new[head : len(new) - tail]


def _shared(old: list[str], new: list[str]) -> int:
    return sum(itertools.takewhile(bool, map(str.__eq__, old, new)))


def _renumbered(header: str, skipped: int) -> str:
    return re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + skipped), header)


def _terminated(line: str) -> str:
    return line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
