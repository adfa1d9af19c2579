"""The shape of a message, for a bug report: names, numbers and sizes, and nothing that anyone wrote."""

from collections import defaultdict
from collections.abc import Sized
from typing import Any

from google.protobuf import empty_pb2
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message

from cursord.generated import agent as pb
from cursord.wire.unknown import LENGTH_DELIMITED, unknown_fields

MAX_DEPTH = 12
MAX_ITEMS = 8  # Of a repeated field; the rest are only counted.
RAW_CHECKPOINTS = ("conversation_checkpoint_update", "conversation_state")


def shape(kind: type[Message], body: bytes, depth: int = MAX_DEPTH) -> Any:
    try:
        return _message(kind.FromString(body), depth)
    except DecodeError:
        return f"{len(body)} bytes that do not decode"


def _message(message: Message, depth: int) -> Any:
    # A Value or Struct is a tool's arguments, where even a number is the user's.
    if not depth or message.DESCRIPTOR.full_name.startswith("google.protobuf."):
        return f"{message.ByteSize()} bytes"
    fields: dict[str, Any] = {}
    for field, value in message.ListFields():
        if field.message_type and field.message_type.GetOptions().map_entry:
            shown: Any = f"{len(value)} entries"
        elif field.is_repeated:
            shown = [_value(field, item, depth) for item in value[:MAX_ITEMS]] + _rest(value)
        else:
            shown = _value(field, value, depth)
        fields[f"{field.number} {field.name}"] = shown
    return fields | _by_number(unknown_fields(message), depth)


def _value(field: FieldDescriptor, value: Any, depth: int) -> Any:
    if isinstance(value, Message):
        return _message(value, depth - 1)
    if field.name in RAW_CHECKPOINTS:
        return shape(pb.ConversationStateStructure, value, depth - 1)
    if isinstance(value, str | bytes):
        return f"{len(value)} {'characters' if isinstance(value, str) else 'bytes'}"
    return value


def _by_number(fields: list[Any], depth: int) -> dict[str, Any]:
    by_number = defaultdict(list)
    for field in fields:
        by_number[field.field_number].append(field)
    return {
        f"{number} unknown": [_unknown(field, depth) for field in repeats[:MAX_ITEMS]] + _rest(repeats)
        for number, repeats in by_number.items()
    }


def _unknown(field: Any, depth: int) -> Any:
    if field.wire_type != LENGTH_DELIMITED:
        return f"wire type {field.wire_type}"
    inner = _fields_of(field.data) if depth > 1 else []
    return _by_number(inner, depth - 1) if inner else f"{len(field.data)} bytes"


def _fields_of(data: bytes) -> list[Any]:
    """Empty unless the data looks like a message: text can happen to parse, and its letters would show as numbers."""
    if "".join(data.decode(errors="replace").split()).isprintable():
        return []
    try:
        fields = unknown_fields(empty_pb2.Empty.FromString(data))
    except DecodeError:
        return []
    numbers = [field.field_number for field in fields]
    return fields if numbers == sorted(numbers) else []  # As every encoder writes them.


def _rest(items: Sized) -> list[str]:
    return [f"{len(items) - MAX_ITEMS} more"] if len(items) > MAX_ITEMS else []
