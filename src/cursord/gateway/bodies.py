"""A request's JSON, in any dialect."""

import hashlib
from typing import Any, TypeVar

import msgspec

from cursord.api.json_text import lenient_loads
from cursord.api.messages import ModelOptions
from cursord.api.structure import excess
from cursord.gateway.errors import invalid

T = TypeVar("T")


class Extensions(msgspec.Struct, kw_only=True):
    """The parameters that cursord adds to every dialect's body."""

    x_purpose: str | None = None
    x_context: str | None = None
    x_fast: bool | None = None
    x_max: bool | None = None

    def model_options(self, effort: str | None) -> ModelOptions:
        given = {"effort": effort, "context": self.x_context, "fast": self.x_fast, "max": self.x_max}
        return {name: value for name, value in given.items() if value not in (None, "")}  # type: ignore[return-value]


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


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else "" if value is None else msgspec.json.encode(value).decode()
