"""Breaking text into rows at its spaces. The text may have colours in it."""

from collections.abc import Callable

from prompt_toolkit.utils import get_cwidth

from cursord.api.text import unstyled

Block = Callable[[int], str]
"""A piece of output. Given the terminal's width, it returns its rows, with no final line feed."""


def columns(text: str) -> int:
    plain = unstyled(text)
    return len(plain) if plain.isascii() else sum(map(get_cwidth, plain))


def wrap(line: str, width: int, first: str = "", rest: str = "") -> list[str]:
    """The rows of one line, which open with `first` and then with `rest`.

    A word that is wider than a row stays whole for the terminal to break, so that a URL or a path can be copied.
    """
    line = line.expandtabs()
    room = width - columns(first)
    if columns(line) <= room:
        return [first + line]
    rows: list[list[str]] = [[]]
    used = -1
    for word in line.split(" "):
        size = columns(word) + 1
        if used + size > room and used > 0:
            if not word:
                continue
            rows.append([])
            used = -1
        rows[-1].append(word)
        used += size
    return [(rest if number else first) + " ".join(row) for number, row in enumerate(rows)]


def prose(text: str, first: str = "", rest: str = "") -> Block:
    return lambda width: "\n".join(row for line in text.split("\n") for row in wrap(line, width, first, rest))


def verbatim(text: str) -> Block:
    """For code, diffs and a command's output, where an added line break would change what is read or copied."""
    return lambda _: text
