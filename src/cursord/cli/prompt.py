"""The message of `cursord run`: its arguments and what is piped in."""

import os
import select
import sys

from cursord.api.errors import Code, CursordError
from cursord.cli.terminal import tell

MAX_PIPED_BYTES = 32 << 20  # More than the longest text that the daemon takes can need.
PATIENCE_SECONDS = 3  # After which a silent pipe is more likely an inherited one than a slow program.


def message(words: list[str]) -> str:
    return "\n\n".join(filter(None, ["" if words == ["-"] else " ".join(words), _piped()]))


def _piped() -> str:
    if sys.stdin.isatty():
        return ""
    if not select.select([sys.stdin], [], [], PATIENCE_SECONDS)[0]:
        tell(f"cursord: Waiting for standard input. Run with <{os.devnull} if none is coming.", "dim")
    data = sys.stdin.buffer.read(MAX_PIPED_BYTES + 1)
    if len(data) > MAX_PIPED_BYTES:
        raise CursordError(Code.LIMIT_EXCEEDED, "Standard input is over 32 MiB. Send less, or name a file to read.")
    if b"\0" in data:
        raise CursordError(Code.INVALID_ARGUMENT, "Standard input is not UTF-8 text. For a picture, use --image.")
    return data.decode("utf-8-sig", "replace")
