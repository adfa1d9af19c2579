"""Normalising a JSON request: clients spell values in many ways, and the service sees only one."""

import base64
import contextlib
import functools
import operator
from collections.abc import Iterator
from typing import Any

import msgspec
from google.protobuf import json_format
from google.protobuf.descriptor import Descriptor, FieldDescriptor

from cursord.api.attachments import decoded
from cursord.api.json_text import lenient_loads
from cursord.api.structure import excess
from cursord.control.methods import SERVICE, Json, Method

LONG_TEXT = 1024
_WHOLE_NUMBERS = (FieldDescriptor.CPPTYPE_INT32, FieldDescriptor.CPPTYPE_UINT32)
_STRUCT = "google.protobuf.Struct"
_HISTORY = [SERVICE.file.message_types_by_name[name] for name in ("Message", "Call")]

KeyPath = tuple[Any, ...]  # Names and indexes, from a message down to one of its values.


def canonical(method: Method, params: Json) -> Json:
    """Raises json_format.Error for a value whose meaning is ambiguous."""
    taken_out = list(_prepare(SERVICE.methods_by_name[method.name].input_type, params, ()))
    request = json_format.MessageToDict(json_format.ParseDict(params, method.request()))
    for (*keys, name), value in taken_out:
        functools.reduce(operator.getitem, keys, request)[name] = value
    return request


def _prepare(kind: Descriptor, message: object, path: KeyPath) -> Iterator[tuple[KeyPath, object]]:
    """Respells the values in place. Takes out those that must not go through json_format, and leaves placeholders.

    A Struct would lose the order of its keys and round large integers. Searching a long text for stray surrogates,
    which have been replaced already, would stop every other thread for up to a second.
    """
    if not isinstance(message, dict):
        return
    for key, given in message.items():
        if (field := kind.fields_by_camelcase_name.get(key) or kind.fields_by_name.get(key)) is None or given is None:
            continue
        value = message[key] = _respelled(field, given)
        here = (*path, field.json_name)
        inner = field.message_type
        if field.type == field.TYPE_STRING and isinstance(value, str) and len(value) > LONG_TEXT:
            message[key] = "text"
            yield here, value
        elif inner is None:
            continue
        elif inner.full_name == _STRUCT:
            if isinstance(value, dict):
                message[key] = {}
                yield here, value
        elif not field.is_repeated:
            yield from _prepare(inner, value, here)
        elif isinstance(value, list):
            for index, item in enumerate(value):
                yield from _prepare(inner, item, (*here, index))


def _respelled(field: FieldDescriptor, value: Any) -> Any:
    """What a loosely typed program means by the value, where that is plain."""
    if field.is_repeated and isinstance(value, list):
        return [item for item in value if item is not None] or None
    if field.is_repeated and isinstance(value, dict):  # A map, or an empty list as Lua writes it.
        return {name: item for name, item in value.items() if item is not None} or None
    if field.message_type and field.message_type.full_name == _STRUCT:
        return _object(value)
    if field.message_type and value == []:
        return {}
    if field.type == field.TYPE_BYTES and isinstance(value, str):
        return base64.b64encode(decoded(value)).decode()
    if field.type == field.TYPE_BOOL and value in (0, 1, "true", "false"):
        return value in (1, "true")
    if field.cpp_type in _WHOLE_NUMBERS and isinstance(value, float):
        return round(value)
    if field.type == field.TYPE_STRING and not field.is_repeated and not isinstance(value, str):
        if field.full_name != "cursord.v1.ToolResult.text" and field.containing_type not in _HISTORY:
            raise json_format.ParseError(f"`{field.json_name}` must be a string")
        return msgspec.json.encode(value).decode()
    return value


def _object(value: Any) -> Json:
    """A schema or a call's arguments may come as JSON text. Anything else counts as an empty object."""
    if isinstance(value, str) and not excess(value.encode()):
        with contextlib.suppress(ValueError):
            value = lenient_loads(value.encode())
    return value if isinstance(value, dict) else {}
