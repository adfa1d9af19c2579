"""`cursord chat`: a conversation at a terminal, or a line at a time through pipes."""

import argparse
import contextlib
import itertools
import sys

from cursord.api.errors import CursordError
from cursord.api.exits import Exit
from cursord.cli import options, prompt
from cursord.cli.chat import resuming, shell_commands, slash_commands
from cursord.cli.chat.conversation import Conversation, ConversationScreen
from cursord.cli.detaching import Foreground, make_detachable
from cursord.cli.interrupts import Interrupts, exit_on_signals
from cursord.cli.printing import Printer
from cursord.cli.run import relay, sign_in_if_needed
from cursord.cli.session_folder import session_folder
from cursord.cli.terminal import is_dumb
from cursord.client import Client, Turn


class LineScreen(ConversationScreen, Printer):
    """The screen of a chat that is read a line at a time."""


def chat(argv: list[str]) -> int:
    parser = options.parser_for("chat", "Hold a conversation in the terminal.", session=False)
    parser.add_argument("prompt", nargs="*", metavar="PROMPT", help="the first message")
    options.add_turn_options(parser)
    args = options.parse_with_prompt(parser, argv)
    args.prompt = prompt.from_words(args.prompt).strip()
    if shell_commands.is_shell_command(args.prompt):  # As from "$(cat issue.txt)", it may be anybody's text.
        args.prompt = f" {args.prompt}"
    at_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    foreground = make_detachable(["chat", *argv]) if at_terminal and not is_dumb() else None
    if at_terminal:
        sign_in_if_needed(Client(), args.channel)
    with session_folder(Client(), args):
        return _live(args, foreground) if foreground else _line_by_line(args, at_terminal=at_terminal)


def _line_by_line(args: argparse.Namespace, *, at_terminal: bool) -> int:
    """Through pipes, the first failure ends the chat. At a terminal that cannot redraw a line, the user goes on."""
    printer = LineScreen(options.workspace(), as_json=False)

    def follow(turn: Turn) -> None:
        with Interrupts(args.timeout) as interrupts:
            interrupts.protect(turn)
            relay(turn, printer, conversation.executor)
        interrupts.exit_if_signalled()
        if printer.status and not at_terminal:
            raise SystemExit(printer.status)

    def read_line() -> str | None:
        if at_terminal:
            print("> ", end="", flush=True)
        return next(lines, None)

    lines = itertools.chain(filter(None, [args.prompt]), prompt.lines())
    handle = slash_commands.handle_typed if at_terminal else slash_commands.handle
    with contextlib.closing(Conversation(args, printer, follow)) as conversation:
        conversation.confirm_folder()
        while not conversation.over and (text := read_line()) is not None:
            try:
                if text:
                    handle(conversation, text)
            except CursordError as error:
                if not at_terminal:
                    raise
                printer.say([(error.message, "red")])
        shell_commands.report_stopping(conversation)
        if at_terminal:
            resuming.say_how_to_return(conversation)
    return Exit.OK


def _live(args: argparse.Namespace, foreground: Foreground) -> int:
    # Their libraries are slow to load, and pipes need none of them.
    from cursord.cli.chat.input_line import exit_between_tasks
    from cursord.cli.chat.live import LiveChat

    exit_on_signals(exit_between_tasks)
    foreground.leave_hangups_to_parent()
    LiveChat(args, foreground).run(args.prompt)
    return Exit.OK
