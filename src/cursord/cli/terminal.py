"""Writing to a terminal."""

from __future__ import annotations

import json
import os
import sys

from cursord.api.text import exact, safe

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import TextIO

BULLET = "•" if "utf" in sys.getfilesystemencoding() else "*"
LONGEST_ANSWER = 16_384
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def one_line(text: str, width: int | None = None) -> str:
    """Safe text on one line, cut to `width` characters."""
    line = exact(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def is_dumb() -> bool:
    """Whether the terminal understands no escape sequences."""
    return os.environ.get("TERM") in ("dumb", "unknown")


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and not is_dumb()


def styled(text: str, style: str, stream: TextIO) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and has_colour(stream) else text


def tell(text: str, style: str = "") -> None:
    """Print a line on stderr."""
    sys.stderr.write(styled(safe(text), style, sys.stderr) + "\n")


def ring_bell() -> None:
    if sys.stderr.isatty():
        print("\a", end="", file=sys.stderr, flush=True)


def print_json(value: object) -> None:
    """Print one line of JSON. It is all ASCII, and so as safe as `safe` text."""
    print(json.dumps(value, separators=(",", ":")), flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns of safe text, with no final line feed."""
    cells = [[one_line(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def agrees(question: str, *, default: bool = True) -> bool:
    """Ask on stderr, and read a yes or a no from standard input. The end of the input is a no."""
    print(question, "[Y/n] " if default else "[y/N] ", end="", file=sys.stderr, flush=True)
    line = sys.stdin.readline(LONGEST_ANSWER)
    if not (sys.stdin.isatty() and line):  # No Enter was echoed.
        print(file=sys.stderr)
    answer = line.strip()
    return is_yes(answer) if answer else default and bool(line)


def is_yes(answer: str) -> bool:
    return answer.lower() in ("y", "yes")
