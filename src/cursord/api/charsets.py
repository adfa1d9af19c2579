"""A file's bytes as text, and back. A byte that its encoding cannot explain becomes a character that stands for it."""

from __future__ import annotations

import codecs
import io
import re

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from typing import BinaryIO

SAMPLE_BYTES = 1 << 20
STRAY_BYTES = "cursord-stray-bytes"  # The name of the error handler.
STAND_INS = 0x10FE00  # Plus the byte: a private-use character that no font or script has taken.
GUESSED = ("cp1252", "latin-1")  # What any legacy encoding is taken for.
WIDE = {  # The order matters: the UTF-32 LE mark begins with the UTF-16 LE mark.
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def encoding_of(file: BinaryIO) -> str:
    """The encoding of the whole file, whichever part is to be read. Leaves the file at its start.

    A file that is mostly not UTF-8 is taken to have one character in each byte, so that every byte survives an edit.
    """
    sample = file.read(SAMPLE_BYTES)
    marked = next((name for mark, name in WIDE.items() if sample.startswith(mark)), None)
    while sample.isascii() and sample:
        sample = file.read(SAMPLE_BYTES)
    sample += file.read(3)  # The rest of a character.
    file.seek(0)
    valid = sample.decode(errors="ignore")
    stray = len(sample) - len(valid.encode())
    if marked or stray <= len(valid) - len(valid.encode("ascii", "ignore")):
        return marked or "utf-8"
    return "cp1252" if re.search(rb"[\x80-\x9f]", sample) else "latin-1"


def text_of(data: bytes) -> str:
    """For a file that is never written back: no byte order mark, LF line endings, and U+FFFD for a stray byte."""
    file = io.BytesIO(data)
    return io.TextIOWrapper(file, encoding_of(file), "replace").read().removeprefix("\ufeff")


def decode(data: bytes, encoding: str) -> str:
    return data.decode(encoding, STRAY_BYTES)


def encode(text: str, encoding: str) -> bytes:
    """Raises UnicodeEncodeError for a character that the encoding lacks."""
    pieces = re.split(f"([{chr(STAND_INS)}-{chr(STAND_INS + 0xFF)}])", text)
    return b"".join(
        bytes([ord(piece) - STAND_INS]) if number % 2 else piece.encode(encoding) for number, piece in enumerate(pieces)
    )


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(STAND_INS + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(STRAY_BYTES, _stand_in)
