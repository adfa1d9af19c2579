"""`cursord diff`, `undo` and `redo`, and the same in a chat."""

import sys
from collections.abc import Iterable

from cursord.api.arguments import Parser
from cursord.api.exits import Exit
from cursord.api.text import exact
from cursord.cli.confirming import confirm
from cursord.cli.describing import Line, diff_lines
from cursord.cli.options import session_to_show, workspace
from cursord.cli.printing import Printer
from cursord.cli.screen import Screen
from cursord.cli.terminal import styled, tell
from cursord.client import Client
from cursord.toolbox.undo.commands import UndoCommands


def diff(argv: list[str]) -> int:
    parser = _parser("diff", "Print what a session has changed in files, as a unified diff.")
    parser.add_argument("--turn", default="", metavar="ID", help="only this turn, as `cursord journal` names it")
    args = parser.parse_args(argv)
    client = Client()
    name = args.session and session_to_show(client, args.session)["session"]
    commands = UndoCommands(client, workspace(), lambda line: tell(exact(line), "dim"))
    for patch in commands.diff(name, args.turn, to_apply=not sys.stdout.isatty()):
        if sys.stdout.isatty():
            sys.stdout.writelines(f"{styled(text, style, sys.stdout)}\n" for text, style in patch_lines(patch))
        else:
            sys.stdout.buffer.write(patch)
        sys.stdout.flush()
    return Exit.OK


def undo(argv: list[str]) -> int:
    parser = _parser(
        "undo", "Take back the file changes of a session's latest turn that made any, and keep later ones."
    )
    parser.add_argument("--turn", default="", metavar="ID", help="this turn instead, as `cursord journal` names it")
    parser.add_argument("-y", "--yes", action="store_true", help="also undo what changed during commands, unasked")
    parser.add_argument(
        "--keep", action="append", default=[], metavar="PATH", help="leave this file or folder as it is"
    )
    args = parser.parse_args(argv)
    screen = Printer(workspace(), as_json=False)
    _commands().undo(args.session, args.turn, lambda lines: confirm_undo(screen, lines, yes=args.yes), args.keep)
    return Exit.OK


def redo(argv: list[str]) -> int:
    parser = _parser("redo", "Take back a session's latest undo, and keep later changes.")
    parser.add_argument("-y", "--yes", action="store_true", help="ask nothing, which is also the default")
    _commands().redo(parser.parse_args(argv).session)
    return Exit.OK


def patch_lines(patch: bytes) -> Iterable[Line]:
    return ((text.removeprefix("  "), style) for text, style in diff_lines(patch.decode(errors="replace")))


def confirm_undo(screen: Screen, listing: list[str], *, yes: bool = False) -> bool:
    lines = [(exact(line), "" if number else "yellow") for number, line in enumerate(listing)]
    if not yes:
        lines.append(("`cursord undo --keep PATH` leaves a file out.", "dim"))
    if screen.interactive and not yes:
        return confirm(screen, lines, "Undo these too? [y/N] ").allowed
    screen.say(lines if yes else [*lines, ("With no terminal to ask at, `cursord undo --yes` confirms.", "yellow")])
    return yes


def _parser(command: str, description: str) -> Parser:
    parser = Parser(f"cursord {command}", description=description)
    parser.add_argument("session", nargs="?", metavar="SESSION", help="default: the latest in this folder that has any")
    return parser


def _commands() -> UndoCommands:
    return UndoCommands(Client(), workspace(), lambda line: print(exact(line), flush=True))
