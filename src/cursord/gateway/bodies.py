"""A request's JSON, in any dialect."""

from typing import TypeVar

import msgspec

from cursord.api.json_text import lenient_loads
from cursord.api.structure import excess
from cursord.gateway.errors import invalid

T = TypeVar("T")


def decode(data: bytes, kind: type[T], what: str) -> T:
    if fault := excess(data):
        raise invalid(f"The body {fault}. Send less at once.")
    try:
        body = lenient_loads(data)
        if isinstance(body, dict):  # Lua and PHP write an empty list and an empty object alike.
            body = {name: value for name, value in body.items() if value not in ([], {})}
        return msgspec.convert(body, kind, strict=False)
    except ValueError as error:
        raise invalid(f"The body is not {what}: {str(error)[:300]}.") from None
