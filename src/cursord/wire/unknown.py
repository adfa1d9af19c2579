"""Naming a field that our schema lacks."""

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet


def unknown_number(message: Message) -> int:
    """The number of the request that our schema lacks: the first unknown field that can hold a message."""
    fields = UnknownFieldSet(message)
    length_delimited = (fields[i].field_number for i in range(len(fields)) if fields[i].wire_type == 2)
    return next(length_delimited, 0)
