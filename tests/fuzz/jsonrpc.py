"""JSON-RPC lines: each gives a brief failure, or a request in the one spelling of what the client meant."""

import json

import msgspec
from google.protobuf import json_format

from cursord.api.structure import MAX_DEPTH
from cursord.control.methods import METHODS
from cursord.control.parsing import CANCEL, Failure, LineSplitter, RpcRequest, parse
from cursord.control.spelling import LONG_TEXT
from tests.fuzz.dice import WORDS

SAID = (*WORDS, "x" * (LONG_TEXT + 1), "[" * (MAX_DEPTH + 1), "NaN", "QQ==", "session", "turn", "text", "id")


def check(dice):
    stream = b"\n".join(_line(dice) for _ in range(1 + dice.below(2))) + b"\n"
    splitter = LineSplitter()
    lines = [line for piece in dice.pieces(stream) for line in splitter.feed(piece)]
    assert lines == [line for line in stream.split(b"\n") if line.strip()]
    for line in lines:
        parsed = parse(line)
        for entry in parsed if isinstance(parsed, list) else [parsed]:
            _check_entry(entry)
        if isinstance(parsed, RpcRequest):
            _check_meaning(line, parsed)
        _check_depth(line, parsed)


def _line(dice):
    message = [_request(dice) for _ in dice.times(3)] if dice.one_in(8) else _request(dice)
    for _ in range(MAX_DEPTH - dice.below(6) if dice.one_in(16) else 0):
        message = [message]
    line = json.dumps(message, ensure_ascii=dice.one_in(2)).encode()
    return dice.damaged(line) if dice.one_in(4) else line


def _request(dice):
    name = dice.pick(["StartTurn", "SubmitToolResult", CANCEL, *METHODS])
    params = {"id": dice.json(SAID)}
    if name != CANCEL:
        try:
            message = dice.fill(METHODS[name].request(), SAID)
            params = json_format.MessageToDict(message, preserving_proto_field_name=dice.one_in(4))
        except (ValueError, json_format.Error):  # A Struct cannot hold NaN.
            params = {}
    request = {"jsonrpc": "2.0", "id": 1, "method": name, "params": params}
    for _ in dice.times(2):
        _spoil(dice, request)
    return request


def _spoil(dice, holder):
    """Replaces one value, or gives it again under its other name."""
    key = dice.pick(list(holder) if isinstance(holder, dict) else range(len(holder)))
    key = "params" if "params" in holder and not dice.one_in(4) and isinstance(holder, dict) else key
    if holder[key] and isinstance(holder[key], dict | list) and not dice.one_in(4):
        return _spoil(dice, holder[key])
    if isinstance(key, str) and dice.one_in(4):
        key = "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in key)
    holder[key] = dice.json(SAID)
    return None


def _check_entry(entry):
    if isinstance(entry, Failure):
        msgspec.json.encode({**entry.to_json(), "id": None})
        assert "\n" not in entry.error.message and len(entry.error.message) < 1000
    elif isinstance(entry, RpcRequest):
        assert isinstance(entry.session, str)


def _check_meaning(line, request):
    ours = _meaning(request, request.params)
    try:
        theirs = _meaning(request, msgspec.json.decode(line).get("params") or {})
    except (ValueError, json_format.Error):
        return  # It is one of the spellings that only we accept.
    assert ours == theirs


def _meaning(request, params):
    return json_format.ParseDict(params, request.method.request()).SerializeToString(deterministic=True)


def _check_depth(line, parsed):
    try:
        document = json.loads(line.decode(), object_pairs_hook=lambda pairs: [value for _, value in pairs])
    except (ValueError, RecursionError):
        return
    assert (_depth(document) > MAX_DEPTH) == (isinstance(parsed, Failure) and "nested" in parsed.error.message)


def _depth(value):
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0
