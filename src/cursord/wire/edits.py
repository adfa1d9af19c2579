"""From a file's text before and after, the one replacement that makes the change."""

from collections.abc import Callable


def replacement(before: str, after: str) -> tuple[str, str]:
    """Return whole lines that occur once in `before`, and what they become. `before` must not be empty."""
    shorter = min(len(before), len(after))
    start = _common_length(shorter, lambda a, b: before[a:b] == after[a:b])
    tail = _common_length(
        shorter - start,
        lambda a, b: before[len(before) - b : len(before) - a] == after[len(after) - b : len(after) - a],
    )
    end, margin = len(before) - tail, 1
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


def _common_length(limit: int, same: Callable[[int, int], bool]) -> int:
    """Bisect on slices, so that the comparing is done in C."""
    low, high = 0, limit
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if same(low, middle) else (low, middle - 1)
    return low
