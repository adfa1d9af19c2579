"""A chat at a terminal that can redraw, where the user may type while a turn runs."""

import argparse
import contextlib
import queue
import shlex
import threading

from cursord.api.errors import CursordError
from cursord.cli import options
from cursord.cli.chat import slash_commands
from cursord.cli.chat.conversation import Conversation
from cursord.cli.chat.screen import ChatHistory, ChatScreen
from cursord.cli.interrupts import GRACE_SECONDS
from cursord.cli.printing import Printer
from cursord.client import Turn
from cursord.client.following import random_id

RECAP_EXCHANGES = 3  # Of a resumed session: enough to pick up the thread.


class LiveChat:
    """Runs a chat at a terminal. The main thread always takes input, while a second one holds the conversation."""

    def __init__(self, args: argparse.Namespace) -> None:
        history = ChatHistory(session=lambda: self._conversation.name)
        self._screen = ChatScreen(
            options.workspace(), history, lambda: list(slash_commands.available(self._conversation))
        )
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
        if self._busy and slash_commands.works_during_turn(self._conversation, text):
            threading.Thread(target=self._carry_out, args=[text], daemon=True).start()
        elif self._turn and not slash_commands.is_command(text):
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
        self._carry_out(text)
        self._busy = False
        self._screen.refresh()

    def _carry_out(self, text: str) -> None:
        self._screen.say([("", ""), (f"> {text}", "bold")])
        try:
            slash_commands.handle(self._conversation, text)
        except CursordError as error:
            self._screen.say([(error.message, "red")])
        if self._conversation.over:
            self._screen.leave()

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
