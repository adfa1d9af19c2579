"""A picture of coloured squares: a fact that only a model with eyes can state."""

import struct
import zlib
from collections.abc import Sequence

COLOURS = {
    "red": b"\xff\x00\x00",
    "green": b"\x00\xa0\x00",
    "blue": b"\x00\x00\xff",
    "yellow": b"\xff\xff\x00",
    "black": b"\x00\x00\x00",
    "purple": b"\x90\x00\xb0",
}
WHITE = b"\xff\xff\xff"
SIDE = 64
GAP = 16


def squares(colours: Sequence[str]) -> bytes:
    """A PNG with one row of squares on white."""
    band = WHITE * GAP + b"".join(COLOURS[colour] * SIDE + WHITE * GAP for colour in colours)
    width = len(band) // len(WHITE)
    rows = [WHITE * width] * GAP + [band] * SIDE + [WHITE * width] * GAP
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, len(rows), 8, 2, 0, 0, 0),  # Eight bits each of red, green and blue.
        b"IDAT" + zlib.compress(b"".join(b"\0" + row for row in rows)),
        b"IEND",
    ]
    framed = (struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)
