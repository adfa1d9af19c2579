"""Encoding for the server: Connect messages, and the HTTP/2 frames around them."""

import struct

from cursord.generated import agent as pb

HEADER = struct.Struct(">IBI")  # Length and type in one word, flags, stream.
PREFIX = struct.Struct(">BI")
DATA, END_STREAM = 0, 1
MAX_FRAME = 16_384


def message(**fields):
    body = pb.AgentServerMessage(**fields).SerializeToString()
    return PREFIX.pack(0, len(body)) + body


def update(**fields):
    return message(interaction_update=fields)


def frame(kind, flags, stream, payload=b""):
    return HEADER.pack(len(payload) << 8 | kind, flags, stream) + payload


def data_frames(stream, data):
    for start in range(0, len(data), MAX_FRAME):
        piece = data[start : start + MAX_FRAME]
        yield len(piece), frame(DATA, 0, stream, piece)


def repeated_frames(stream, payload, count):
    """One DATA frame for each copy of the payload."""
    one, batch = frame(DATA, 0, stream, payload), MAX_FRAME // len(payload)
    for start in range(0, count, batch):
        copies = min(batch, count - start)
        yield len(payload) * copies, one * copies
