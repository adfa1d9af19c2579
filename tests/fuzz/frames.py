"""Connect frames: however the bytes arrive, the messages are those that a naive reader finds."""

import gzip
import json
import re
import struct
import zlib

from cursord.wire.framing import MAX_MESSAGE_BYTES, Decoder
from tests.fuzz.dice import WORDS

CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
SECRET = "token-that-must-not-be-quoted"
ERROR_WORDS = (
    *("code", "message", "details", "debug", "error", "title", "detail", "isRetryable", "type", "value", "retryDelay"),
    *("resource_exhausted", "unauthenticated", "internal", "ERROR_RATE_LIMITED", "additionalInfo", "retryAfter", "3s"),
    *("aiserver.v1.ErrorDetails", "google.rpc.RetryInfo", "CAE", "nan", "\x1b[2J", SECRET, *WORDS),
)


def check(dice):
    stream = b"".join(_frame(dice) for _ in dice.times(6))
    if dice.one_in(3):
        stream = dice.damaged(stream)
    decoder, messages = Decoder(SECRET), []
    for piece in dice.pieces(stream):
        decoder.feed(piece)
        while decoder.ready:
            messages += decoder.take()
    assert (messages, decoder.ended) == _read_naively(stream)
    if error := decoder.error:
        assert not CONTROL.search(error.message) and SECRET not in error.message and len(error.message) < 2000
        assert error.retry_after is None or error.retry_after >= 0


def _frame(dice):
    flags = dice.pick((0, 0, 0, 1, 1, 2, 3))
    payload = json.dumps(_ending(dice)).encode() if flags & 2 else dice.bytes(40)
    payload = gzip.compress(payload, mtime=0) if flags & 1 else payload
    return struct.pack(">BI", flags, len(payload)) + payload


def _ending(dice):
    def shaped(**members):
        return dice.json(ERROR_WORDS) if dice.one_in(8) else members

    def value():
        return dice.json(ERROR_WORDS, 1)

    explanation = shaped(title=value(), detail=value(), isRetryable=value(), additionalInfo=dice.json(ERROR_WORDS))
    debug = shaped(error=value(), details=explanation, retryDelay=value())
    details = [shaped(type=value(), value=value(), debug=debug) for _ in dice.times(2)]
    return shaped(error=shaped(code=value(), message=value(), details=details))


def _read_naively(stream):
    messages = []
    while len(stream) >= 5:
        flags, length = struct.unpack(">BI", stream[:5])
        if flags > 3 or length > MAX_MESSAGE_BYTES:
            return messages, True
        payload, stream = stream[5 : 5 + length], stream[5 + length :]
        if len(payload) < length:
            break
        if flags & 2:
            return messages, True
        try:
            messages.append(zlib.decompress(payload, 31) if flags else payload)
        except zlib.error:
            return messages, True
    return messages, False
