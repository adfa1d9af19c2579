"""JSON as other programs really write and read it."""

import json
import re
from typing import Any

import msgspec

# JavaScript cuts strings in the middle of a surrogate pair. The first two alternatives only step over what is sound.
_ESCAPES = rb"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)"
_SEPARATORS = "\x85\u2028\u2029"
LENIENT = json.JSONDecoder(strict=False, parse_constant=str)


def lenient_loads(data: bytes) -> Any:
    """Takes a BOM, stray bytes, unpaired surrogates, raw control characters and NaN. Raises ValueError for the rest."""
    try:
        return msgspec.json.decode(data)  # Many times faster, and enough for nearly every text.
    except ValueError:
        return LENIENT.decode(lenient_text(data))


def lenient_text(data: bytes) -> str:
    data = re.sub(_ESCAPES, lambda escape: rb"\ufffd" if escape[1] else escape[0], data)
    return data.decode("utf-8-sig", errors="replace")


def unsplittable(data: bytes) -> bytes:
    """JSON text with the characters escaped at which Python's `splitlines` or Node's `readline` would end a line."""
    if not data.isascii():
        for separator in _SEPARATORS:
            data = data.replace(separator.encode(), b"\\u%04x" % ord(separator))
    return data
