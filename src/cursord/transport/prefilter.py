"""A pass over incoming HTTP/2 frames before h2 sees them, for two things that h2 does badly.

h2 treats GOAWAY as the end of the connection, though the streams that the server has accepted may still finish.
It also spends 11 µs on each DATA frame, while a model may send one for every token.
"""

import struct
from typing import NamedTuple

from h2.exceptions import ProtocolError

_HEADER = struct.Struct(">IBI")  # Length and type in one word, flags, stream.
_GOAWAY_BODY = struct.Struct(">II")
_DATA = 0x0
_GOAWAY = 0x7
_MAX_PAYLOAD = 16_384  # The protocol's default, which we leave alone.


class GoAway(NamedTuple):
    last_stream_id: int
    error_code: int


class FramePrefilter:
    """Splits bytes into frames for h2, and keeps GOAWAY from it. Raises ProtocolError for a frame of a wrong size."""

    def __init__(self) -> None:
        self._rest = b""

    def feed(self, data: bytes) -> list[bytes | GoAway]:
        """Whole frames in order, with each run of plain DATA frames on one stream joined into one."""
        data = self._rest + data
        frames: list[bytes | GoAway] = []
        run: list[bytes] = []
        run_stream = offset = 0
        while len(data) - offset >= _HEADER.size:
            word, flags, stream = _HEADER.unpack_from(data, offset)
            length = word >> 8
            kind = word & 0xFF
            start = offset + _HEADER.size
            if length > _MAX_PAYLOAD or (kind == _GOAWAY and length < _GOAWAY_BODY.size):
                raise ProtocolError("frame of the wrong size")
            if start + length > len(data):
                break
            plain = kind == _DATA and not flags
            if run and not (plain and stream == run_stream):
                frames.append(_joined(run, run_stream))
                run = []
            if plain:
                run.append(data[start : start + length])
                run_stream = stream
            elif kind == _GOAWAY:
                last, code = _GOAWAY_BODY.unpack_from(data, start)
                frames.append(GoAway(last & 0x7FFFFFFF, code))
            else:
                frames.append(data[offset : start + length])
            offset = start + length
        if run:
            frames.append(_joined(run, run_stream))
        self._rest = data[offset:]
        return frames


def _joined(payloads: list[bytes], stream: int) -> bytes:
    return b"".join([_HEADER.pack(sum(map(len, payloads)) << 8 | _DATA, 0, stream), *payloads])
