"""A chat at a terminal that can redraw, where the user may type while a turn runs."""

import argparse
import contextlib
import queue
import shlex
import threading
from collections.abc import Callable

from cursord.api.errors import CursordError
from cursord.cli import options
from cursord.cli.chat import resuming, shell_commands, slash_commands
from cursord.cli.chat.completion import ChatCompleter
from cursord.cli.chat.conversation import Conversation
from cursord.cli.chat.input_line import ChatHistory
from cursord.cli.chat.screen import ChatScreen
from cursord.cli.detaching import Foreground
from cursord.cli.interrupts import GRACE_SECONDS
from cursord.cli.printing import Printer
from cursord.client import Turn


class LiveChat:
    """Runs a chat at a terminal. The main thread always takes input, while a second one holds the conversation."""

    def __init__(self, args: argparse.Namespace, foreground: Foreground) -> None:
        self._foreground = foreground
        history = ChatHistory(session=lambda: self._conversation.name)
        self._screen = ChatScreen(options.workspace(), history)
        self._conversation: Conversation = Conversation(args, self._screen, self._follow)
        self._queued: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._steering: queue.Queue[str] = queue.Queue()
        self._worker = threading.Thread(target=self._work, args=[self._handle_queued], daemon=True)
        self._turn: Turn | None = None
        self._busy = False
        self._cancelled = False
        self._detaching = False
        self._failure: Exception | None = None

    def run(self, prompt: str) -> None:
        conversation = self._conversation
        conversation.confirm_folder(Printer(options.workspace(), as_json=False))  # There is no input line yet.
        self._screen.say([(f"cursord chat in {options.workspace()}. /help lists commands and keys.", "dim")])
        resuming.recap(conversation)
        if prompt:
            self._queued.put(prompt)
        with contextlib.closing(self._screen), contextlib.closing(conversation):
            try:
                self._screen.run(self, ChatCompleter(conversation))
                if self._detaching and self._turn:
                    self._go_on_detached()
            finally:
                shell_commands.report_stopping(conversation)
                self.interrupt()
                self._queued.put(None)
                if self._worker.is_alive():
                    self._worker.join(GRACE_SECONDS)
                resuming.say_how_to_return(conversation)
        if self._failure:
            raise self._failure

    def ready(self) -> None:
        self._worker.start()
        threading.Thread(target=self._work, args=[self._send_steering], daemon=True).start()

    def status(self) -> str:
        doing = "working: type to steer, Esc to interrupt · " if self._busy else ""
        waiting = f"{count} queued · " if self._busy and (count := self._queued.qsize()) else ""
        return waiting + doing + self._conversation.status

    def works_during_turn(self, text: str) -> bool:
        return text == slash_commands.DETACH or slash_commands.works_during_turn(text)

    def submit(self, text: str) -> None:
        is_message = not slash_commands.is_command(text) and not shell_commands.is_shell_command(text)
        if text == slash_commands.DETACH and (self._busy or not self._queued.empty()):
            self._detaching = True
            if self._turn:  # Otherwise it is just starting, and a failure to start is still to be shown.
                self._screen.leave()
        elif self._busy and slash_commands.works_during_turn(text):
            threading.Thread(target=self._carry_out, args=[text, slash_commands.handle], daemon=True).start()
        elif is_message and (self._turn or self._steering.unfinished_tasks):  # It may not overtake an earlier one.
            self._steering.put(text)
        else:
            self._queued.put(text)

    def interrupt(self) -> bool:
        self._drop_queued()
        self._cancelled = True
        if turn := self._turn:
            turn.cancel()
        if job := self._conversation.user_job:
            job.stop()
        return self._busy

    def _drop_queued(self) -> None:
        with contextlib.suppress(queue.Empty):
            while True:
                self._queued.get_nowait()

    def _go_on_detached(self) -> None:
        self._drop_queued()
        self._queued.put(None)
        self._screen.close()
        watch = f"cursord attach {shlex.quote(self._conversation.name)}"
        last_line = f"The turn goes on. `{watch}` watches it, and `cursord inbox` shows what it asks."
        self._foreground.leave(self._conversation.client, last_line)
        self._worker.join()

    def _send_steering(self) -> None:
        while True:
            text = self._steering.get()
            try:
                self._conversation.steer(text)
            except CursordError:
                self._queued.put(text)  # The turn has just ended, so this opens the next one.
            self._steering.task_done()

    def _handle_queued(self) -> None:
        for text in iter(self._queued.get, None):
            self._handle(text)

    def _work(self, loop: Callable[[], None]) -> None:
        try:
            loop()
        except Exception as error:  # The main thread reports it, once the terminal is as it was.
            self._failure = error
        finally:
            self._screen.leave()

    def _handle(self, text: str) -> None:
        self._busy = True
        self._cancelled = False
        self._carry_out(text, slash_commands.handle_typed)
        self._busy = False
        self._detaching = False
        self._screen.refresh()

    def _carry_out(self, text: str, handle: Callable[[Conversation, str], None]) -> None:
        self._screen.say([("", ""), (f"> {text}", "bold")])
        try:
            handle(self._conversation, text)
        except CursordError as error:
            self._screen.say([(error.message, "red")])
        if self._conversation.over:
            self._screen.leave()

    def _follow(self, turn: Turn) -> None:
        self._turn = turn
        if self._cancelled:
            turn.cancel()
        if self._detaching:
            self._screen.leave()
        try:
            for event in turn:
                self._screen.show(event)
                self._conversation.executor.note(event)
        finally:
            self._turn = None
            self._foreground.report_end(turn)
