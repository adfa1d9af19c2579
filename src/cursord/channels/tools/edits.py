"""From the text that a model wrote to the one replacement that makes the change in the file.

As with Cursor's own client, a model reads and writes plain text: lines end in LF, and there is no byte order mark.
"""

import re
from collections import Counter
from collections.abc import Callable

BOM = "\ufeff"
LONGEST_SLICE = 1 << 16  # Characters. A longer one would be copied into fresh memory, and miss the cache.


def plain(text: str) -> str:
    text = text.removeprefix(BOM)
    return text.replace("\r\n", "\n") if _has_crlf(text) else text


def _has_crlf(text: str) -> bool:
    return "\r" in text and "\r\n" in text  # The search for one character is many times quicker.


def restore(original: str, edited: str) -> str:
    """Give `edited`, which was made from `plain(original)`, the original's byte order mark and line endings."""
    if original.startswith(BOM):
        return BOM + restore(original[1:], edited.removeprefix(BOM))
    if not _has_crlf(original):
        return edited
    if "\r" not in edited and original.count("\r\n") == original.count("\n"):
        return edited.replace("\n", "\r\n")
    before = original.replace("\r\n", "\n")
    start, end, new_end = _changed_lines(before, edited)
    head = _position_in(original, start)
    tail = _position_in(original, end)
    changed = _with_endings(split_lines(original[head:tail]), split_lines(edited[start:new_end]))
    return "".join([original[:head], *changed, original[tail:]])


def split_lines(text: str) -> list[str]:
    """With their endings. Unlike in `str.splitlines`, only LF ends a line."""
    return re.findall(r".*\n|.+", text)


def shared_ends(before: str, after: str) -> tuple[int, int]:
    """How many characters the texts have in common at their start, and then at their end."""
    shorter = min(len(before), len(after))
    head = _common_length(shorter, lambda a, b: before[a:b] == after[a:b])
    tail = _common_length(
        shorter - head,
        lambda a, b: before[len(before) - b : len(before) - a] == after[len(after) - b : len(after) - a],
    )
    return head, tail


def replacement(before: str, after: str) -> tuple[str, str]:
    """Return whole lines that occur once in `before`, and what they become. `before` must not be empty."""
    start, tail = shared_ends(before, after)
    end = len(before) - tail
    margin = 1
    while True:
        start = before.rfind("\n", 0, max(start - margin, 0)) + 1
        end = before.find("\n", end + margin - 1) + 1 or len(before)
        old = before[start:end]
        if occurs_once(old, before):
            return old, after[start : end + len(after) - len(before)]
        margin = max(4 * margin, len(old))


def occurs_once(part: str, text: str) -> bool:
    """Overlapping occurrences count, unlike in `str.count`."""
    first = text.find(part)
    return first >= 0 and text.find(part, first + 1) < 0


def _changed_lines(before: str, after: str) -> tuple[int, int, int]:
    """The lines that differ, and one more on each side: where they start, and where they end in each text."""
    head, tail = shared_ends(before, after)
    start = before.rfind("\n", 0, max(before.rfind("\n", 0, head), 0)) + 1
    end = before.find("\n", len(before) - tail) + 1 or len(before)
    end = before.find("\n", end) + 1 or len(before)
    return start, end, end + len(after) - len(before)


def _position_in(original: str, position: int) -> int:
    """Where a position in the plain text lies once the carriage returns are back."""
    found = position
    while (further := position + original.count("\r\n", 0, found + 1)) > found:
        found = further
    return found


def _with_endings(old: list[str], new: list[str]) -> list[str]:
    """A line that was there before keeps its ending. Any other takes that of the line in whose place it stands."""
    sources = _match_lines([line.replace("\r\n", "\n") for line in old], new)
    last_ended = len(old) - 1 - (not old[-1].endswith("\n"))
    replaced = set(range(len(old))) - set(sources.values())
    doubled = any(old[place].endswith("\r\r\n") for place in replaced)  # The model saw such an ending as CRLF.
    lines = []
    place = -1
    for number, line in enumerate(new):
        place = sources.get(number, place + 1)
        if number in sources:
            line = old[place]
        elif doubled if line.endswith("\r\n") else old[min(place, last_ended)].endswith("\r\n"):
            line = line.replace("\n", "\r\n")
        lines.append(line)
    return lines


def _match_lines(old: list[str], new: list[str]) -> dict[int, int]:
    """The number in `old` of each line of `new` that is still the same.

    This is Heckel's algorithm, since difflib can take quadratic time: lines that occur once in each text match, and
    so do equal lines at either end or next to a match.
    """
    in_old = Counter(old)
    in_new = Counter(new)
    unique = {line: number for number, line in enumerate(old) if in_old[line] == in_new[line] == 1}
    sources = {number: unique[line] for number, line in enumerate(new) if line in unique}
    for step, order in ((-1, reversed), (1, iter)):
        for number, place in zip(order(range(len(new))), order(range(len(old))), strict=False):
            if new[number] != old[place]:
                break
            sources[number] = place
        for number in order(range(len(new))):
            place = sources.get(number - step, -2) + step
            if 0 <= place < len(old) and old[place] == new[number]:
                sources.setdefault(number, place)
    return sources


def _common_length(limit: int, same: Callable[[int, int], bool]) -> int:
    """Bisect on slices, so that the comparing is done in C."""
    low = 0
    high = limit
    while low < high:
        middle = min((low + high + 1) // 2, low + LONGEST_SLICE)
        low, high = (middle, high) if same(low, middle) else (low, middle - 1)
    return low
