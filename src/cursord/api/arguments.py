"""The parser of every command's arguments."""

from __future__ import annotations

import argparse

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import NoReturn


class ParserExit(SystemExit):
    """A parser has printed its help, or else `problem`, and the command is over."""

    def __init__(self, status: int, parser: Parser, problem: str) -> None:
        super().__init__(status)
        self.parser = parser
        self.problem = problem


class Parser(argparse.ArgumentParser):
    """Exits as argparse does, but with ParserExit: --json repeats its problem, and Tab completion reads its parser."""

    _problem = ""

    def error(self, message: str) -> NoReturn:
        self._problem = message
        super().error(message)

    def exit(self, status: int = 0, message: str | None = None) -> NoReturn:
        try:
            super().exit(status, message)
        except SystemExit:
            raise ParserExit(status, self, self._problem) from None


def options_end(arguments: Sequence[str]) -> int:
    """What follows a `--` is no option, whatever it looks like."""
    return arguments.index("--") if "--" in arguments else len(arguments)
