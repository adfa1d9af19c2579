"""Measuring a request without building it. One made of tiny values decodes to 25 times its size."""

import itertools
from collections.abc import Iterator

MAX_DEPTH = 100
MAX_VALUES = 1_000_000  # Far more than the longest history holds.
TOO_MANY = f"holds more than {MAX_VALUES:,} values"
PIECE_BYTES = 256 << 10  # A piece takes about a millisecond, and other threads can run between two.

_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_DEPTH_CHANGE = dict(zip(b"[{]}", (1, 1, -1, -1), strict=True))


def excess(json: bytes) -> str | None:
    """The limit that the text is past, as the end of a sentence about it."""
    if len(json) <= MAX_VALUES and json.count(b"[") + json.count(b"{") <= MAX_DEPTH:
        return None
    depth = commas = brackets = 0
    for structure in _outside_strings(json):
        changes = [*map(_DEPTH_CHANGE.__getitem__, structure.translate(None, _NOT_BRACKETS))]
        if max(itertools.accumulate(changes, initial=depth)) > MAX_DEPTH:
            return f"is nested more than {MAX_DEPTH} deep"
        depth += sum(changes)
        commas += structure.count(b",")
        brackets += len(changes)
        if max(commas, brackets / 2) > MAX_VALUES:
            return TOO_MANY
    return None


def _outside_strings(json: bytes) -> Iterator[bytes]:
    """The text without its strings, in pieces."""
    in_string = 0
    open_escape = b""
    for start in range(0, len(json), PIECE_BYTES):
        piece = open_escape + json[start : start + PIECE_BYTES]
        unescaped = piece.replace(b"\\\\", b"").replace(b'\\"', b"")
        open_escape = b"\\" if unescaped.endswith(b"\\") else b""
        parts = unescaped.split(b'"')
        yield b"".join(parts[in_string::2])
        in_string = (in_string + len(parts) - 1) % 2
