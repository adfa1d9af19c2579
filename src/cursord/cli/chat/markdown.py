"""Markdown that arrives in pieces, rendered a block at a time.

Each block is rendered once, when it is complete, and no block is long. So the cost follows the answer's length.
"""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt
from rich.console import Console, RenderableType
from rich.markdown import Markdown
from rich.padding import Padding
from rich.segment import Segment, Segments
from rich.syntax import Syntax

# A block that grows past either is shown in parts, so that the user does not wait for its end.
BLOCK_LINES = 24
BLOCK_CHARACTERS = 4000
CODE_THEME = "ansi_dark"  # The terminal's own colours, which suit a light background too.

_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([^\s`]*)[^`]*$")
_ITEM = re.compile(r"([-*+]|\d{1,9}[.)]) ")
_TABLE_RULE = re.compile(r"\s*\|?\s*:?-+:?\s*\|")


class MarkdownStream:
    """Prints Markdown to a console as each block completes, and holds the unfinished block in `pending`."""

    def __init__(self, console: Console) -> None:
        self._console = console
        # Without HTML, which rich would leave out, taking the <T> of List<T> with it.
        self._parser = MarkdownIt(options_update={"html": False}).enable(["strikethrough", "table"])
        self._document = Markdown("", code_theme=CODE_THEME, hyperlinks=False)
        self._block: list[str] = []
        self._line = ""
        self._fence = ""
        self._language = ""
        self._gap = False

    @property
    def pending(self) -> str:
        """The text that has arrived and is not rendered yet."""
        return "\n".join([*self._block, self._line])

    def feed(self, text: str) -> None:
        *lines, self._line = (self._line + text).split("\n")
        for line in lines:
            for part in _parts(line):
                self._take(part)
        *whole, self._line = _parts(self._line)
        for part in whole:
            self._take(part)

    def finish(self) -> None:
        """Render what is left. What comes next starts afresh."""
        line = self._line
        self._line = ""
        if line:
            self._take(line)
        self._render()
        self._fence = ""
        self._gap = False

    def _take(self, line: str) -> None:
        fence = _FENCE.match(line)
        if self._fence:
            if fence and fence[1].startswith(self._fence) and not fence[2]:
                self._render()
                self._fence = ""
                return
        elif fence:
            self._render()
            self._fence = fence[1]
            self._language = fence[2]
            return
        elif not line.strip():
            self._render()
            self._gap = True
            return
        elif _ITEM.match(line):
            self._render()
        if len(self._block) >= BLOCK_LINES or sum(map(len, self._block)) >= BLOCK_CHARACTERS:
            in_table = not self._fence and len(self._block) > 2 and _TABLE_RULE.match(self._block[1])
            header = self._block[:2] if in_table else []
            self._render()
            self._block = header
        self._block.append(line)

    def _render(self) -> None:
        if not self._block:
            return
        source = "\n".join(self._block)
        self._block = []
        renderable: RenderableType = self._document
        if self._fence:
            code = Syntax(source, self._language or "text", theme=CODE_THEME, word_wrap=True)
            renderable = Padding(code, (0, 0, 0, 2), expand=False)
        else:
            self._document.parsed = self._parser.parse(source)
        lines = [_trimmed(line) for line in self._console.render_lines(renderable, pad=False)]
        if not self._fence:  # rich opens lists and tables with an empty line of its own. The source decides here.
            lines = [line for line in lines if line]
        if self._gap:
            self._console.line()
        self._gap = False
        self._console.print(Segments(segment for line in lines for segment in (*line, Segment.line())), end="")


def _trimmed(line: list[Segment]) -> list[Segment]:
    """Without the spaces that fill it to the terminal's width, which would be copied along with it."""
    while line and not line[-1].text.strip():
        line.pop()
    return [*line[:-1], Segment(line[-1].text.rstrip(), line[-1].style)] if line else []


def _parts(line: str) -> Iterator[str]:
    """The line, cut between words wherever it is longer than a block."""
    start = 0
    while len(line) - start > BLOCK_CHARACTERS:
        end = line.rfind(" ", start + BLOCK_CHARACTERS // 2, start + BLOCK_CHARACTERS) + 1 or start + BLOCK_CHARACTERS
        yield line[start:end]
        start = end
    yield line[start:]
