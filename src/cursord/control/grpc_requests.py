"""Decoding a gRPC request for the service, under the same limits as a JSON-RPC request."""

import itertools
import json
import math
from collections.abc import Iterator, Mapping, MutableSequence

from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.struct_pb2 import Value

from cursord.api.errors import Code, CursordError
from cursord.api.structure import MAX_VALUES, TOO_MANY
from cursord.control.methods import SERVICE, Json, Method

VARINT = 0
LENGTH_DELIMITED = 2
FIXED_WIDTHS = {1: 8, 5: 4}  # By wire type. The others are groups, which proto3 does not have.
LONGEST_VARINT = 10


def decode(method: Method, request: bytes) -> Json:
    root = SERVICE.methods_by_name[method.name].input_type
    try:
        if len(request) > MAX_VALUES and list(itertools.islice(fields_of(request, root), MAX_VALUES, MAX_VALUES + 1)):
            raise CursordError(Code.LIMIT_EXCEEDED, f"The request {TOO_MANY}. Send less at once.")
        try:
            parsed = method.request.FromString(request)
        except DecodeError:
            parsed = method.request.FromString(_with_valid_text(request, root))
        _spell_out_numbers(parsed)
        return json_format.MessageToDict(parsed)
    except (DecodeError, json_format.Error, ValueError):
        message = f"The request is not a valid {method.request.__name__}. Encode it by control.proto."
        raise CursordError(Code.INVALID_ARGUMENT, message) from None


def _spell_out_numbers(part: object) -> None:
    """JSON has no NaN or infinity. In arguments and schemas they become text, as they do over JSON-RPC."""
    if isinstance(part, Value) and not math.isfinite(part.number_value):
        part.string_value = json.dumps(part.number_value)
    elif isinstance(part, Message):
        for field, value in part.ListFields():
            if field.message_type:
                _spell_out_numbers(value)
    elif isinstance(part, Mapping | MutableSequence):
        for member in part.values() if isinstance(part, Mapping) else part:
            _spell_out_numbers(member)


def _with_valid_text(request: bytes, root: Descriptor) -> bytes:
    """Replace each byte of a string that is not UTF-8 with a question mark, so that every length stays true."""
    repaired = bytearray(request)
    for text in filter(None, fields_of(request, root)):
        repaired[text] = request[text].decode(errors="surrogateescape").encode(errors="replace")
    return bytes(repaired)


def fields_of(data: bytes, root: Descriptor) -> Iterator[slice | None]:
    """Yield one item for each field, at every level: a string's position, or None.

    This walks the bytes itself, because the protobuf library would have to build every value first.
    """
    position = 0
    enclosing = [(root, len(data))]
    while position < len(data):
        while position >= enclosing[-1][1]:
            enclosing.pop()
        tag, position = _varint(data, position)
        number, wire_type = divmod(tag, 8)
        if not number or wire_type not in (VARINT, LENGTH_DELIMITED, *FIXED_WIDTHS):
            raise DecodeError
        text = None
        if wire_type in FIXED_WIDTHS:
            position += FIXED_WIDTHS[wire_type]
        else:
            value, position = _varint(data, position)
        if wire_type == LENGTH_DELIMITED:
            field = enclosing[-1][0].fields_by_number.get(number)
            if field and field.type == field.TYPE_STRING:
                text = slice(position, position + value)
            if field and field.message_type:
                enclosing.append((field.message_type, position + value))
            else:
                position += value
        yield text


def _varint(data: bytes, start: int) -> tuple[int, int]:
    value = 0
    for index, byte in enumerate(data[start : start + LONGEST_VARINT]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, start + index + 1
    raise DecodeError
