"""`cursord chat`: a conversation at a terminal, or a line at a time through pipes."""

import argparse
import contextlib
import queue
import shlex
import signal
import sys
import threading

from cursord.api.errors import CursordError
from cursord.api.exits import Exit
from cursord.cli import options, prompt
from cursord.cli.conversation import COMMANDS, Conversation, is_command
from cursord.cli.interrupts import GRACE_SECONDS, SIGNALLED, Interrupts
from cursord.cli.printing import Printer
from cursord.cli.run import relay, sign_in_if_needed
from cursord.cli.terminal import is_dumb
from cursord.client import Client, Turn
from cursord.client.following import random_id

RECAP_EXCHANGES = 3  # Of a resumed session: enough to pick up the thread.


def chat(argv: list[str]) -> int:
    parser = options.parser_for("chat", "Hold a conversation in the terminal.", session=False)
    options.add_turn_options(parser)
    args = parser.parse_args(argv)
    at_terminal = sys.stdin.isatty() and sys.stdout.isatty()
    if at_terminal:
        sign_in_if_needed(Client(), args.channel)
    return _live(args) if at_terminal and not is_dumb() else _line_by_line(args, at_terminal=at_terminal)


def _line_by_line(args: argparse.Namespace, *, at_terminal: bool) -> int:
    """Through pipes, the first failure ends the chat. At a terminal that cannot redraw a line, the user goes on."""
    printer = Printer(options.workspace(), as_json=False)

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

    lines = prompt.lines()
    with contextlib.closing(Conversation(args, printer, follow)) as conversation:
        conversation.confirm_folder()
        while (text := read_line()) not in (None, "/quit"):
            try:
                if text:
                    conversation.handle(text)
            except CursordError as error:
                if not at_terminal:
                    raise
                printer.say([(error.message, "red")])
    return Exit.OK


def _live(args: argparse.Namespace) -> int:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: sys.exit(SIGNALLED + number))
    LiveChat(args).run()
    return Exit.OK


class LiveChat:
    """Runs a chat at a terminal. The main thread always takes input, while a second one holds the conversation."""

    def __init__(self, args: argparse.Namespace) -> None:
        from cursord.cli.chat_screen import ChatHistory, ChatScreen

        history = ChatHistory(session=lambda: self._conversation.name)
        self._screen = ChatScreen(options.workspace(), history, list(COMMANDS))
        self._conversation: Conversation = Conversation(args, self._screen, self._follow)
        self._inbox: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._turn: Turn | None = None
        self._busy = False
        self._cancelled = False
        self._failure: Exception | None = None

    def run(self) -> None:
        self._conversation.confirm_folder(Printer(options.workspace(), as_json=False))  # There is no input line yet.
        worker = threading.Thread(target=self._work, daemon=True)
        self._screen.say([(f"cursord chat in {options.workspace()}. /help lists commands and keys.", "dim")])
        self._recap()
        if self._conversation.unfinished:
            self._screen.say([("This session has an unfinished turn. /retry takes it over.", "yellow")])
        with contextlib.closing(self._screen), contextlib.closing(self._conversation):
            worker.start()
            try:
                self._screen.run(self._submit, self._interrupt, self._status)
            finally:
                self._interrupt()
                self._inbox.put(None)
                worker.join(GRACE_SECONDS)
        if self._failure:
            raise self._failure

    def _recap(self) -> None:
        messages = self._conversation.transcript()
        starts = [index for index, message in enumerate(messages) if message.get("role") == "user"]
        if len(starts) > RECAP_EXCHANGES:
            messages = messages[starts[-RECAP_EXCHANGES] :]
            whole = f"cursord sessions show {shlex.quote(self._conversation.name)}"
            self._screen.say([(f"Earlier messages are left out. `{whole}` prints them all.", "dim")])
        for message in messages:
            self._screen.recall(message)

    def _status(self) -> str:
        doing = "working: type to steer, Ctrl-C to cancel · " if self._busy else ""
        return doing + self._conversation.status

    def _submit(self, text: str) -> None:
        if text == "/quit":
            self._screen.leave()
        elif self._turn and not is_command(text):
            threading.Thread(target=self._steer, args=[text], daemon=True).start()
        else:
            self._inbox.put(text)

    def _steer(self, text: str) -> None:
        try:
            self._conversation.client.steer(
                {"session": self._conversation.name, "text": text, "requestId": random_id()}
            )
        except CursordError:
            self._inbox.put(text)  # The turn has just ended, so this opens the next one.

    def _interrupt(self) -> bool:
        with contextlib.suppress(queue.Empty):
            while True:
                self._inbox.get_nowait()
        self._cancelled = True
        if turn := self._turn:
            turn.cancel()
        return self._busy

    def _work(self) -> None:
        try:
            for text in iter(self._inbox.get, None):
                self._handle(text)
        except Exception as error:  # The main thread reports it, once the terminal is as it was.
            self._failure = error
        finally:
            self._screen.leave()

    def _handle(self, text: str) -> None:
        self._busy = True
        self._cancelled = False
        self._screen.say([("", ""), (f"> {text}", "bold")])
        try:
            self._conversation.handle(text)
        except CursordError as error:
            self._screen.say([(error.message, "red")])
        self._busy = False
        self._screen.refresh()

    def _follow(self, turn: Turn) -> None:
        self._turn = turn
        if self._cancelled:
            turn.cancel()
        try:
            for event in turn:
                self._screen.show(event)
                self._conversation.executor.note(event)
        finally:
            self._turn = None
