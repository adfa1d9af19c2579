"""Naming a field that our schema lacks."""

from typing import Any

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

LENGTH_DELIMITED = 2  # The wire type of strings, bytes and messages.


def unknown_fields(message: Message) -> list[Any]:
    fields = UnknownFieldSet(message)
    return [fields[index] for index in range(len(fields))]


def unknown_number(message: Message) -> int:
    """The number of the request that our schema lacks: the first unknown field that can hold a message."""
    return next((field.field_number for field in unknown_fields(message) if field.wire_type == LENGTH_DELIMITED), 0)
