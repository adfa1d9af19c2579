"""Connect stream framing: a flag byte, a big-endian length, then the payload."""

import struct
import zlib
from bisect import bisect_left
from itertools import accumulate

from cursord.api.errors import UpstreamError
from cursord.wire.errors import from_end_frame, interrupted

MAX_MESSAGE_BYTES = 64 << 20  # The largest request that Cursor is known to accept.
# A flood is taken in parts that are handled in a few milliseconds each, and between them other Runs get their turn.
PART_MESSAGES = 1000
PART_BYTES = 256 << 10

_PREFIX = struct.Struct(">BI")
_COMPRESSED = 0x01
_END = 0x02
_GZIP = 16 + zlib.MAX_WBITS
_GZIP_FROM_BYTES = 1024  # As Cursor's desktop client does.


def prefix(message: bytes) -> bytes:
    """What goes before `message` when it is sent as it is."""
    return _PREFIX.pack(0, len(message))


def enframe(message: bytes, *, gzip: bool) -> tuple[bytes, bytes]:
    """The prefix and the payload. Only RunInference takes gzip: a Run hangs on a compressed frame."""
    if not gzip or len(message) < _GZIP_FROM_BYTES:
        return prefix(message), message
    payload = zlib.compress(message, zlib.Z_BEST_SPEED, _GZIP)
    return _PREFIX.pack(_COMPRESSED, len(payload)), payload


class Decoder:
    """Turns the pieces of a response body into messages, copying each byte a fixed number of times.

    It raises nothing: a corrupt frame, or an error in the last frame, sets `error`.
    """

    __slots__ = ("_needed", "_pieces", "_secret", "buffered", "ended", "error")

    def __init__(self, secret: str = "") -> None:
        self._secret = secret
        self._pieces: list[bytes] = []
        self._needed = _PREFIX.size
        self.buffered = 0
        self.ended = False
        """Whether the last frame, or a corrupt one, has been read."""
        self.error: UpstreamError | None = None

    @property
    def ready(self) -> bool:
        return self.buffered >= self._needed and not self.ended

    def feed(self, data: bytes) -> None:
        self._pieces.append(data)
        self.buffered += len(data)

    def take(self) -> list[bytes]:
        """The next complete messages. Those before a corrupt frame are still returned."""
        if not self.ready:
            return []
        data = self._join(max(self._needed, PART_BYTES))
        messages: list[bytes] = []
        try:
            used = self._split(data, messages)
        except UpstreamError as error:
            self.ended = True
            self.error = error
            used = len(data)
        self._pieces.insert(0, data[used:])
        self.buffered -= used
        return messages

    def _join(self, wanted: int) -> bytes:
        """Remove and join the first pieces, as many as hold `wanted` bytes."""
        count = bisect_left(list(accumulate(map(len, self._pieces))), wanted) + 1
        first = self._pieces[:count]
        self._pieces = self._pieces[count:]
        return b"".join(first)

    def _split(self, data: bytes, messages: list[bytes]) -> int:
        offset = 0
        inflated = 0
        size = len(data)
        self._needed = _PREFIX.size
        for _ in range(PART_MESSAGES):
            if (start := offset + _PREFIX.size) > size:
                break
            flags, length = _PREFIX.unpack_from(data, offset)
            if flags > _COMPRESSED | _END:
                raise interrupted("it carried a corrupt frame")
            if length > MAX_MESSAGE_BYTES:
                raise _too_large()
            if start + length > size:
                self._needed += length
                break
            offset = start + length
            payload = data[start:offset]
            if flags & _COMPRESSED:
                payload = _inflate(payload)
                inflated += len(payload)
            if flags & _END:
                self.ended = True
                self.error = from_end_frame(payload, self._secret)
                break
            messages.append(payload)
            if inflated >= MAX_MESSAGE_BYTES:  # A small read can inflate to gigabytes.
                break
        return offset


def _inflate(payload: bytes) -> bytes:
    inflater = zlib.decompressobj(_GZIP)
    try:
        message = inflater.decompress(payload, MAX_MESSAGE_BYTES + 1)
    except zlib.error:
        raise interrupted("it carried a frame that is not gzip") from None
    if len(message) > MAX_MESSAGE_BYTES:
        raise _too_large()
    if not inflater.eof:
        raise interrupted("it carried truncated gzip")
    return message


def _too_large() -> UpstreamError:
    return interrupted(f"it carried a frame over the limit of {MAX_MESSAGE_BYTES >> 20} MiB")
