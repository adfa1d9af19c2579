"""The shape of a message, for a bug report: names, numbers and sizes, and nothing that anyone wrote."""

from typing import Any

from google.protobuf import empty_pb2
from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from cursord.generated import agent as pb

LENGTH_DELIMITED = 2
MAX_DEPTH = 12
MAX_ITEMS = 8  # Of a repeated field; the rest are only counted.
RAW_CHECKPOINTS = ("conversation_checkpoint_update", "conversation_state")


def shape(kind: type[Message], body: bytes) -> Any:
    try:
        return _message(kind.FromString(body), MAX_DEPTH, known=True)
    except DecodeError:
        return f"{len(body)} bytes that do not decode"


def _message(message: Message, depth: int, *, known: bool) -> Any:
    # A Value or Struct is a tool's arguments, where even a number is the user's.
    if not depth or (known and message.DESCRIPTOR.full_name.startswith("google.protobuf.")):
        return f"{message.ByteSize()} bytes"
    fields: dict[str, Any] = {}
    for field, value in message.ListFields():
        if field.message_type and field.message_type.GetOptions().map_entry:
            shown: Any = f"{len(value)} entries"
        elif field.is_repeated:
            shown = [_value(field, item, depth) for item in value[:MAX_ITEMS]]
            shown += [f"{len(value) - MAX_ITEMS} more"] * (len(value) > MAX_ITEMS)
        else:
            shown = _value(field, value, depth)
        fields[f"{field.number} {field.name}"] = shown
    unknown = UnknownFieldSet(message)
    for index in range(len(unknown)):
        item = unknown[index]
        shown = _unknown(item.data, depth) if item.wire_type == LENGTH_DELIMITED else f"wire type {item.wire_type}"
        fields.setdefault(f"{item.field_number} unknown", []).append(shown)
    return fields


def _value(field: FieldDescriptor, value: Any, depth: int) -> Any:
    if isinstance(value, Message):
        return _message(value, depth - 1, known=True)
    if field.name in RAW_CHECKPOINTS:
        return shape(pb.ConversationStateStructure, value)
    if isinstance(value, str | bytes):
        return f"{len(value)} {'characters' if isinstance(value, str) else 'bytes'}"
    return value


def _unknown(data: bytes, depth: int) -> Any:
    """Text can happen to parse as a message, and its letters would show as field numbers, so it is never tried."""
    if "".join(data.decode(errors="replace").split()).isprintable():
        return f"{len(data)} bytes"
    try:
        return _message(empty_pb2.Empty.FromString(data), depth - 1, known=False)
    except DecodeError:
        return f"{len(data)} bytes"
