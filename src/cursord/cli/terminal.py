"""Writing other people's text to a terminal.

Control characters are replaced one by one, with no attempt to recognise sequences. So there is no state, and an
escape that is split across two pieces of a stream is as harmless as a whole one.
"""

from __future__ import annotations

import json
import os
import sys

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import TextIO

_CONTROL_PICTURES = 0x2400  # Unicode has a visible twin for each C0 control, in order, from here.
_CONTROLS = {
    **{code: chr(_CONTROL_PICTURES + code) for code in range(0x20) if chr(code) not in "\t\n"},
    **dict.fromkeys(range(0x7F, 0xA0), "\N{REPLACEMENT CHARACTER}"),
}
_PROSE = _CONTROLS | {ord("\r"): ""}
_REORDERING = (*range(0x202A, 0x202F), *range(0x2066, 0x206A))
_EXACT = _CONTROLS | {code: f"<U+{code:04X}>" for code in _REORDERING}
_STYLES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def safe(text: str) -> str:
    """`text` with nothing that a terminal would obey, tabs and line feeds apart."""
    return text.translate(_PROSE)


def exact(text: str) -> str:
    """As `safe`, for what the user is asked to approve: nothing is dropped, and nothing reorders the line."""
    return text.translate(_EXACT)


def one_line(text: str, width: int | None = None) -> str:
    """Safe text on one line, cut to `width` characters."""
    line = exact(" ".join(text.split()))
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def has_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def styled(text: str, style: str, stream: TextIO) -> str:
    return f"\x1b[{_STYLES[style]}m{text}\x1b[0m" if style and has_colour(stream) else text


def tell(text: str, style: str = "") -> None:
    """Print a line on stderr."""
    sys.stderr.write(styled(safe(text), style, sys.stderr) + "\n")


def print_json(value: object) -> None:
    """Print one line of JSON. It is all ASCII, and so as safe as `safe` text."""
    print(json.dumps(value, separators=(",", ":")), flush=True)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns of safe text, with no final line feed."""
    cells = [[one_line(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
