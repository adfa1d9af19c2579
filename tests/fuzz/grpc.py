"""gRPC requests: counting fields without building them gives the library's count, and any bytes get an answer."""

import contextlib

from google.protobuf.message import DecodeError

from cursord.api.errors import CursordError
from cursord.control.grpc_requests import decode, fields_of
from cursord.control.methods import METHODS


def check(dice):
    method = METHODS[dice.pick(["StartTurn", "SubmitToolResult", *METHODS])]
    request = dice.fill(method.request(), depth=6)
    data = request.SerializeToString()
    assert len(list(fields_of(data, request.DESCRIPTOR))) == _count(request)
    data = dice.damaged(data)
    with contextlib.suppress(DecodeError):
        assert len(list(fields_of(data, request.DESCRIPTOR))) <= len(data)
    with contextlib.suppress(CursordError):
        decode(method, data)


def _count(value):
    if not hasattr(value, "ListFields"):
        return 0
    count = 0
    for field, held in value.ListFields():
        if field.message_type and field.message_type.GetOptions().map_entry:
            count += sum(3 + _count(member) for member in held.values())
        else:
            count += sum(1 + _count(member) for member in (held if field.is_repeated else [held]))
    return count
