"""Under --json, a command that fails in any way ends its output with a line of JSON that says why."""

from __future__ import annotations

import argparse
import signal
import sys
from contextlib import suppress

from cursord.api.errors import Code, CursordError
from cursord.cli.interrupts import SIGNALLED, exit_on_signals
from cursord.cli.terminal import print_json

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from typing import NoReturn

last_line: dict[str, object] = {}
"""What the command had got done when it failed, to go on the line with the error."""


def prepare() -> None:
    """Turn wrong arguments and signals into exceptions. Either would end the process before it could report."""
    argparse.ArgumentParser.error = _refuse_arguments  # type: ignore[method-assign, assignment]
    exit_on_signals()


def report(error: CursordError) -> None:
    with suppress(OSError):  # With stdout gone, stderr and the exit status still say what happened.
        print_json({**last_line, "error": error.to_json()})


def report_exit(status: object) -> None:
    if isinstance(status, int) and status > SIGNALLED:
        report(CursordError(Code.ABORTED, f"Stopped by {signal.Signals(status - SIGNALLED).name}."))


def _refuse_arguments(parser: argparse.ArgumentParser, message: str) -> NoReturn:
    parser.print_usage(sys.stderr)
    raise CursordError(Code.INVALID_ARGUMENT, f"{message}. `{parser.prog} --help` lists the options.")
