"""Markdown that arrives in pieces, rendered a line at a time. Only code and tables wait for more lines.

Each line is parsed once, and no block is long. So the cost follows the answer's length.
"""

import functools
import itertools
import re
from collections.abc import Callable, Iterator

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.formatters import TerminalFormatter
from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.util import ClassNotFound

from cursord.cli.chat.wrapping import Block, columns, prose, verbatim, wrap
from cursord.cli.terminal import BULLET

# A block that grows past either is shown in parts, so that the user does not wait for its end.
BLOCK_LINES = 24
BLOCK_CHARACTERS = 4000
HIGHLIGHTED_CHARACTERS = 50_000  # Of one answer's code. Highlighting is slow, and nobody reads that much.
COLUMN_GAP = "  "

_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)\s*+([^\s`]*+)[^`]*$")
_HEADING = re.compile(r"#{1,6} +(.*)")
_RULE = re.compile(r" *([-*_])(?: *\1){2,} *")
_LINE_START = re.compile(r"( *(?:> ?)*)(?:([-*+]|\d{1,9}[.)]) +)?")
_TABLE_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_CELL_BORDER = re.compile(r"(?<!\\)\|")
_INLINE_MARK = re.compile(r"[*`\[~\\]")
_SPANS = {"strong": ("\x1b[1m", "\x1b[22m"), "em": ("\x1b[3m", "\x1b[23m"), "s": ("\x1b[9m", "\x1b[29m")}
_FORMATTER = TerminalFormatter()  # The terminal's own colours, which suit a light background too.


class _InlineParser(MarkdownIt):
    """Leaves HTML and entities as they are typed: the <T> of List<T> is no tag."""

    def __init__(self) -> None:
        super().__init__("zero")
        self.enable(["backticks", "emphasis", "escape", "link", "strikethrough"])

    def normalizeLink(self, url: str) -> str:
        return url


_PARSER = _InlineParser()


class MarkdownStream:
    """Emits each block as it completes, and holds the unfinished one in `pending`."""

    def __init__(self, emit: Callable[[Block], None]) -> None:
        self._emit = emit
        self._held: list[str] = []  # Lines of code, or rows of a table.
        self._line = ""
        self._fence = ""
        self._language = ""
        self._gap = False
        self._highlighted = 0

    @property
    def pending(self) -> str:
        """The text that has arrived and is not rendered yet."""
        return "\n".join([*self._held, self._line])

    def feed(self, text: str) -> None:
        self._line += text
        if "\n" not in text and len(self._line) <= BLOCK_CHARACTERS:
            return
        *lines, last = self._line.split("\n")
        *parts, self._line = _parts(last)
        for part in itertools.chain(*map(_parts, lines), parts):
            self._take(part)

    def finish(self) -> None:
        """Render what is left. What comes next starts afresh."""
        line = self._line
        self._line = ""
        if line:
            self._take(line)
        self._render_held()
        self._fence = ""
        self._gap = False
        self._highlighted = 0

    def _take(self, line: str) -> None:
        fence = _FENCE.match(line)
        if self._fence and fence and fence[1].startswith(self._fence) and not fence[2]:
            self._render_held()
            self._fence = ""
        elif self._fence or line.lstrip().startswith("|"):
            self._hold(line)
        else:
            self._render_held()
            if fence:
                self._fence = fence[1]
                self._language = fence[2]
            elif line.strip():
                self._show(_text_line(line))
            else:
                self._gap = True

    def _hold(self, line: str) -> None:
        if len(self._held) >= BLOCK_LINES or sum(map(len, self._held)) >= BLOCK_CHARACTERS:
            header = self._held[:2] if self._holds_table() and len(self._held) > 2 else []
            self._render_held()
            self._held = header
        self._held.append(line)

    def _holds_table(self) -> bool:
        return not self._fence and len(self._held) > 1 and bool(_TABLE_RULE.fullmatch(self._held[1]))

    def _render_held(self) -> None:
        if not self._held:
            return
        source = "\n".join(self._held)
        if self._holds_table():
            self._show(_table([self._held[0], *self._held[2:]]))
        elif self._fence:
            self._highlighted += len(source)
            self._show(_code(source, self._language if self._highlighted <= HIGHLIGHTED_CHARACTERS else ""))
        else:
            self._show(verbatim(source))
        self._held = []

    def _show(self, block: Block) -> None:
        if self._gap:
            self._emit(verbatim(""))
        self._gap = False
        self._emit(block)


def _text_line(line: str) -> Block:
    if heading := _HEADING.fullmatch(line):
        return prose(_styled("strong", _inline(heading[1])))
    if _RULE.fullmatch(line):
        return verbatim("---")
    start = _LINE_START.match(line)
    assert start  # All of the pattern is optional.
    indent, marker = start.groups("")
    bullet = marker and (f"{marker} " if marker[0].isdigit() else f" {BULLET} ")
    return prose(_inline(line[start.end() :].rstrip()), indent + bullet, indent + " " * len(bullet))


def _styled(span: str, text: str) -> str:
    return text.join(_SPANS[span])


def _inline(text: str) -> str:
    if not _INLINE_MARK.search(text):
        return text
    tokens = _PARSER.inline.parse(text, _PARSER, {}, [])
    shown = ""
    closers = []
    for index, token in enumerate(tokens):
        if token.type == "link_open":
            closers.append(f" ({token.attrs['href']})")
        elif token.nesting > 0:
            before = tokens[index - 1].content[-1:] if index else ""
            is_typed = _is_part_of_name(token, before, tokens[index + 1].content)
            opener, closer = (token.markup, token.markup) if is_typed else _SPANS[token.tag]
            shown += opener
            closers.append(closer)
        elif token.nesting < 0:
            shown += closers.pop()
        else:
            shown += f"\x1b[36m{token.content}\x1b[39m" if token.type == "code_inline" else token.content
    return shown


def _is_part_of_name(opening: Token, before: str, after: str) -> bool:
    """Markdown would take the marks out of __init__.py, src/*/*.py and 2*3*4, and so change what they say."""
    if opening.markup.startswith("_") or before == "/" or (before.isascii() and before.isalnum()):
        return True
    return after.startswith(("/", ".") if opening.markup == "*" else "/*") or after == "/"


def _code(source: str, language: str) -> Block:
    if lexer := _lexer(language):
        source = pygments.highlight(source, lexer, _FORMATTER)
    return verbatim("\n".join(line and f"  {line}" for line in source.split("\n")))


@functools.lru_cache
def _lexer(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False, ensurenl=False)
    except ClassNotFound:
        return None


def _table(lines: list[str]) -> Block:
    header, *body = (_CELL_BORDER.split(line.strip().removeprefix("|").removesuffix("|")) for line in lines)
    rows = [[_styled("strong", _inline(cell.strip())) for cell in header]]
    rows += ([_inline(cell.strip().replace("\\|", "|")) for cell in row] for row in body)
    natural = [max(map(columns, column)) for column in itertools.zip_longest(*rows, fillvalue="")]

    def render(width: int) -> str:
        widths = _shared(width - len(COLUMN_GAP) * (len(natural) - 1), natural)
        return "\n".join(line for row in rows for line in _table_row(row, widths))

    return render


def _shared(room: int, natural: list[int]) -> list[int]:
    """The columns' widths. Narrow ones get all that they need, and the others share the rest."""
    widths = natural.copy()
    for done, index in enumerate(sorted(range(len(natural)), key=natural.__getitem__)):
        widths[index] = min(natural[index], max(room // (len(natural) - done), 1))
        room -= widths[index]
    return widths


def _table_row(cells: list[str], widths: list[int]) -> Iterator[str]:
    for pieces in itertools.zip_longest(*map(wrap, cells, widths), fillvalue=""):
        padded = (piece + " " * (width - columns(piece)) for piece, width in zip(pieces, widths, strict=False))
        yield COLUMN_GAP.join(padded).rstrip()


def _parts(line: str) -> Iterator[str]:
    """The line, cut between words wherever it is longer than a block."""
    start = 0
    while len(line) - start > BLOCK_CHARACTERS:
        end = line.rfind(" ", start + BLOCK_CHARACTERS // 2, start + BLOCK_CHARACTERS) + 1 or start + BLOCK_CHARACTERS
        yield line[start:end]
        start = end
    yield line[start:]
