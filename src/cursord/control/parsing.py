"""Parsing a JSON-RPC line into checked requests, within the limits on size and depth."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

import msgspec
from google.protobuf import json_format

from cursord.api.errors import Code, CursordError
from cursord.api.json_text import lenient_loads
from cursord.api.structure import excess
from cursord.control.methods import MAX_REQUEST_BYTES, METHODS, Json, Method
from cursord.control.spelling import canonical

MAX_BATCH = 1024
MAX_ERROR_CHARACTERS = 200  # A parser's message can quote the whole of a bad value.
CANCEL = "$/cancelRequest"
_ONE_A_LINE = "Send one JSON-RPC message a line."

Id = str | int | float | msgspec.UnsetType | None  # A notification's id is unset.


class RpcCode(IntEnum):
    """JSON-RPC's own numbers. Clients should go by the code in `error.data`."""

    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    FAILED = -32000
    CANCELLED = -32800


@dataclass(frozen=True, slots=True)
class RpcRequest:
    id: Id
    method: Method
    params: Json

    @property
    def session(self) -> str:
        name: str = self.params.get("turn", self.params).get("session", "")
        return name


@dataclass(frozen=True, slots=True)
class Cancellation:
    """A `$/cancelRequest`, which names the request to cancel as its `target`."""

    id: Id
    target: Id


@dataclass(frozen=True, slots=True)
class Failure:
    """A JSON-RPC error reply."""

    id: Id
    number: RpcCode
    error: CursordError

    @classmethod
    def of(cls, id: Id, error: CursordError) -> "Failure":
        numbers = {Code.INVALID_ARGUMENT: RpcCode.INVALID_PARAMS, Code.INTERNAL: RpcCode.INTERNAL_ERROR}
        return cls(id, numbers.get(error.code, RpcCode.FAILED), error)

    def to_json(self) -> Json:
        error = {"code": self.number, "message": self.error.message, "data": self.error.to_json()}
        return {"jsonrpc": "2.0", "id": self.id, "error": error}


Parsed = RpcRequest | Cancellation | Failure


class LineSplitter:
    """Splits a stream into lines in linear time. A line past the limit comes out as None, at once, and is not kept."""

    def __init__(self) -> None:
        self._partial = bytearray()
        self._skipping = False

    @property
    def pending(self) -> int:
        """The size of the line that is still arriving."""
        return len(self._partial)

    def skip_line(self) -> None:
        """Drops the line that is arriving, and whatever more of it comes."""
        self._partial = bytearray()
        self._skipping = True

    def feed(self, data: bytes) -> Iterator[bytes | None]:
        for index, piece in enumerate(data.split(b"\n")):
            if index:
                line = bytes(self._partial)
                self._partial = bytearray()
                self._skipping = False
                if line and not line.isspace():
                    yield line
            if not self._skipping:
                self._partial += piece
                if len(self._partial) > MAX_REQUEST_BYTES:
                    self.skip_line()
                    yield None


def parse(line: bytes | None) -> Parsed | list[Parsed]:
    """A list stands for a batch. Never raises."""
    if line is None:
        return _too_much(f"The line is longer than {MAX_REQUEST_BYTES >> 20} MiB.")
    if fault := excess(line):
        return _too_much(f"The line {fault}.")
    try:
        document = lenient_loads(line)
    except (ValueError, RecursionError) as error:
        return _invalid(None, RpcCode.PARSE_ERROR, f"The JSON is malformed: {_brief(error)}. {_ONE_A_LINE}")
    if not isinstance(document, list) or not document:
        return _parse_message(document)
    if len(document) > MAX_BATCH:
        return _too_much(f"The batch holds more than {MAX_BATCH} requests.")
    return [_parse_message(message) for message in document]


def _parse_message(message: object) -> Parsed:
    if not isinstance(message, dict) or not _is_id(message.get("id", msgspec.UNSET)):
        return _invalid(None, RpcCode.INVALID_REQUEST, "Send a JSON object whose id is a string or a number.")
    id = message.get("id", msgspec.UNSET)
    name = message.get("method")
    params = message.get("params")
    if message.get("jsonrpc") != "2.0" or not isinstance(name, str):
        advice = 'A request needs "jsonrpc": "2.0" and the name of a "method".'
        return _invalid(None if id is msgspec.UNSET else id, RpcCode.INVALID_REQUEST, advice)
    if name != CANCEL and name not in METHODS:
        advice = f"There is no method {name[:40]!r}. Use one of {', '.join(METHODS)}."
        return _invalid(id, RpcCode.METHOD_NOT_FOUND, advice)
    if params in (None, []):  # Lua and PHP write an empty object as [].
        params = {}
    if not isinstance(params, dict):
        return _invalid(id, RpcCode.INVALID_PARAMS, "Give params by name, as a JSON object.")
    if name == CANCEL:
        target = params.get("id", ...)
        if not _is_id(target):
            return _invalid(id, RpcCode.INVALID_PARAMS, "Give the id of the request to cancel.")
        return Cancellation(id, target)
    try:
        return RpcRequest(id, METHODS[name], canonical(METHODS[name], params))
    except (json_format.Error, ValueError, LookupError, OverflowError) as error:
        return _invalid(id, RpcCode.INVALID_PARAMS, f"{_brief(error)}. See {name} in the reference.")


def _is_id(value: object) -> bool:
    return isinstance(value, Id) and not isinstance(value, bool)


def _brief(error: Exception) -> str:
    return str(error).partition("\n")[0][:MAX_ERROR_CHARACTERS].rstrip(". ")


def _invalid(id: Id, number: RpcCode, message: str) -> Failure:
    return Failure(id, number, CursordError(Code.INVALID_ARGUMENT, message))


def _too_much(cause: str) -> Failure:
    return Failure(None, RpcCode.INVALID_REQUEST, CursordError(Code.LIMIT_EXCEEDED, f"{cause} Send less at once."))
