"""Under --json, a command that fails in any way ends its output with a line of JSON that says why."""

import signal
from contextlib import suppress

from cursord.api.arguments import ParserExit
from cursord.api.errors import Code, CursordError
from cursord.cli.interrupts import SIGNALLED
from cursord.cli.terminal import print_json

last_line: dict[str, object] = {}
"""What the command had got done when it failed, to go on the line with the error."""


def report(error: CursordError) -> None:
    with suppress(OSError):  # With stdout gone, stderr and the exit status still say what happened.
        print_json({**last_line, "error": error.to_json()})


def report_exit(leaving: SystemExit) -> None:
    """Wrong arguments and signals are the exits that have not reported themselves."""
    if isinstance(leaving, ParserExit) and leaving.problem:
        advice = f"`{leaving.parser.prog} --help` lists the options."
        report(CursordError(Code.INVALID_ARGUMENT, f"{leaving.problem}. {advice}"))
    elif isinstance(leaving.code, int) and leaving.code > SIGNALLED:
        report(CursordError(Code.ABORTED, f"Stopped by {signal.Signals(leaving.code - SIGNALLED).name}."))
