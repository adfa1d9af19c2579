"""JSON as programs really write it."""

import json
import re
from typing import Any, TypeVar

import msgspec

from cursord.api.structure import excess
from cursord.gateway.errors import invalid

T = TypeVar("T")

# JavaScript hosts cut strings in the middle of a surrogate pair, and would send the half back with every request.
ESCAPES = re.compile(rb"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
SURROGATE = re.compile(rb"\\u[dD]")


def decode(data: bytes, kind: type[T], what: str) -> T:
    if fault := excess(data):
        raise invalid(f"The body {fault}. Send less at once.")
    try:
        return msgspec.convert(loads(data), kind, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise invalid(f"The body is not {what}: {str(error)[:300]}.") from None


def loads(data: bytes) -> Any:
    """Raises ValueError. The caller has checked the text with `excess`."""
    if SURROGATE.search(data):
        data = ESCAPES.sub(lambda escape: rb"\ufffd" if escape[1] else escape[0], data)
    try:
        return msgspec.json.decode(data)
    except (ValueError, msgspec.DecodeError):  # One NaN or stray byte in an old message must not end the chat.
        return json.loads(data.decode("utf-8-sig", errors="replace"), strict=False, parse_constant=str)
