"""Measuring a request without building it. One made of tiny values decodes to 25 times its size."""

import itertools

MAX_DEPTH = 100
MAX_VALUES = 1_000_000  # Far more than the longest history holds.
TOO_MANY = f"holds more than {MAX_VALUES:,} values"

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_DEPTH_CHANGE = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))


def excess(json: bytes) -> str | None:
    """The limit that the text is past, as the end of a sentence about it."""
    if json.count(b"[") + json.count(b"{") <= MAX_DEPTH and len(json) <= MAX_VALUES:
        return None
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') > 4 * MAX_VALUES:  # A value and its name have two each.
        return TOO_MANY
    structure = b"".join(unescaped.split(b'"')[::2])
    brackets = structure.translate(None, _NOT_BRACKETS)[: 2 * MAX_VALUES + 1]
    if any(depth > MAX_DEPTH for depth in itertools.accumulate(map(_DEPTH_CHANGE.__getitem__, brackets))):
        return f"is nested more than {MAX_DEPTH} deep"
    return TOO_MANY if max(structure.count(b","), len(brackets) / 2) > MAX_VALUES else None
