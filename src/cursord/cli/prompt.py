"""The user's messages, from the arguments and from what is piped in."""

from __future__ import annotations

import os
import select
import sys
import time

from cursord.api.errors import Code, CursordError
from cursord.api.text import well_formed
from cursord.cli.options import workspace
from cursord.cli.terminal import tell

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator

MAX_PIPED_BYTES = 32 << 20  # More than the longest text that the daemon takes can need.
SILENT_PIPE_SECONDS = 3  # After which a silent pipe is more likely an inherited one than a slow program.
READ_BYTES = 1 << 20


def message(words: list[str], timeout: float | None) -> str:
    """The message of `cursord run`, with a `/command` filled in. Raises TIMEOUT if standard input does not end."""
    typed = "" if words == ["-"] else " ".join(words)
    if typed.startswith("/") or "@" in typed:
        from cursord.toolbox.custom_commands import expand

        typed = expand(typed, workspace())
    piped = "" if sys.stdin.isatty() else _text(_read_to_end(timeout or float("inf")))
    return _repaired("\n\n".join(filter(None, [typed, piped])))


def from_words(words: list[str]) -> str:
    return _repaired(" ".join(words))


def lines() -> Iterator[str]:
    """The lines of standard input, each as soon as it has come."""
    if not sys.stdin.isatty() and not select.select([sys.stdin], [], [], SILENT_PIPE_SECONDS)[0]:
        tell("cursord: Waiting for a line on standard input. Each is a message, and closing it ends the chat.", "dim")
    while line := sys.stdin.buffer.readline(MAX_PIPED_BYTES + 1):
        yield _repaired(_text(line)).strip()


def _read_to_end(timeout: float) -> bytes:
    data = bytearray()
    started = time.monotonic()
    told = False
    while len(data) <= MAX_PIPED_BYTES:
        waited = time.monotonic() - started
        if waited >= timeout:
            advice = f"Close it, or run with <{os.devnull}."
            raise CursordError(Code.TIMEOUT, f"The time limit passed before standard input ended. {advice}")
        if waited >= SILENT_PIPE_SECONDS and not told:
            tell(f"cursord: Waiting for standard input to end. Run with <{os.devnull} if none is coming.", "dim")
            told = True
        if select.select([sys.stdin], [], [], min(timeout - waited, SILENT_PIPE_SECONDS))[0]:
            if not (piece := os.read(sys.stdin.fileno(), READ_BYTES)):
                break
            data += piece
    return bytes(data)


def _text(data: bytes) -> str:
    if len(data) > MAX_PIPED_BYTES:
        raise CursordError(Code.LIMIT_EXCEEDED, "Standard input is over 32 MiB. Send less, or name a file to read.")
    if b"\0" in data:
        advice = "Convert it if it is UTF-16. For a picture, use `cursord run --image`."
        raise CursordError(Code.INVALID_ARGUMENT, f"Standard input is not UTF-8 text. {advice}")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return os.fsdecode(data)  # By the locale, as the arguments are.


def _repaired(text: str) -> str:
    repaired = well_formed(text)
    if repaired != text:
        tell("cursord: Some bytes of the message are not UTF-8. The model sees U+FFFD in their place.", "yellow")
    return repaired
