"""The input line of `cursord chat`. It takes messages, and is lent to a question or a picker while one is open."""

import asyncio
import queue
import re
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import Completer
from prompt_toolkit.document import Document
from prompt_toolkit.filters import Condition, has_completions, is_searching
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.input.posix_utils import PosixStdinReader
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.styles import Style

from cursord.api import chat_history
from cursord.api.paths import state_dir
from cursord.cli.chat.picker import Picker
from cursord.cli.screen import LONE_KEY_SECONDS, PAUSE_SECONDS, Typing, is_key

REDRAW_SECONDS = 0.04
ESCAPE_SECONDS = 0.1  # Esc also opens the bytes of an arrow or of Alt-Enter, whose rest comes sooner than this.
MENU_ROWS = 7
_STYLE = Style.from_dict({"dim": "dim", "prompt": "bold"})
_COMPLETED_AS_TYPED = re.compile(r"\A/[\w-]*\Z|(?<![^\s(])@\S*\Z")


class Listener(Protocol):
    """What the keys do. Each method is called on the event loop, and must not block."""

    def ready(self) -> None: ...
    def submit(self, text: str) -> None: ...
    def status(self) -> str: ...
    def works_during_turn(self, text: str) -> bool:
        """Such a command is submitted even while a question is open, and does not answer it."""

    def interrupt(self) -> bool:
        """Returns whether there was anything to interrupt."""


@dataclass
class OpenQuestion:
    """What takes the input line over. Putting None in `answers` withdraws it."""

    text: str
    keys: str = ""
    picker: Picker | None = None
    is_part_of_turn: bool = False
    answers: queue.SimpleQueue[str | None] = field(default_factory=queue.SimpleQueue)
    draft: Document | None = None
    """What was on the input line when the question took it over. None until then."""
    typed: str = ""
    lone_key_timer: asyncio.TimerHandle | None = None


class _RawKeys(Vt100Input):
    def __init__(self) -> None:
        super().__init__(sys.stdin)
        # The default would make surrogates of bytes that are not text, and the history file cannot hold those.
        self.stdin_reader = PosixStdinReader(sys.stdin.fileno(), errors="replace", encoding=sys.stdin.encoding)

    def cooked_mode(self) -> AbstractContextManager[None]:
        """Stay raw while output is printed, or keys typed just then would be echoed into it."""
        return nullcontext()


class ChatHistory(FileHistory):
    """What was typed in every chat. Each entry names its session, so that deleting the session erases it."""

    def __init__(self, session: Callable[[], str]) -> None:
        self._path = Path(state_dir(), chat_history.FILE_NAME)
        self._session = session
        super().__init__(self._path)

    def store_string(self, string: str) -> None:
        chat_history.append(self._path, self._session(), string)


class InputLine:
    """It belongs to the event loop, which `run` holds on the main thread. Other threads may `ask` and `leave`."""

    def __init__(self, history: ChatHistory, typing: Typing, hint: Callable[[str], None]) -> None:
        self._hint = hint
        self._typing = typing
        self._question: OpenQuestion | None = None
        self._answered_at = 0.0
        self._session: PromptSession[str] = PromptSession(
            multiline=True,
            prompt_continuation="  ",
            history=history,
            complete_in_thread=True,
            complete_while_typing=Condition(self._completes_now),
            reserve_space_for_menu=MENU_ROWS,
            style=_STYLE,
            input=_RawKeys(),
            erase_when_done=True,
        )
        self._buffer = self._session.default_buffer
        self.app = self._session.app
        self.app.min_redraw_interval = REDRAW_SECONDS
        self.app.timeoutlen = self.app.ttimeoutlen = ESCAPE_SECONDS
        self.app.key_processor.before_key_press += lambda _: typing.note_key()
        self.app.key_processor.after_key_press += lambda _: self._note_answer_so_far()
        self.keys = KeyBindings()

    def run(
        self,
        listener: Listener,
        completer: Completer,
        above: Callable[[], StyleAndTextTuples],
        started: Callable[[], None],
    ) -> None:
        """Take input until the user leaves. `above` gives what is drawn over the line while no question is open."""
        self._bind_keys(listener)
        try:
            self._session.prompt(
                lambda: self._prompt(above), key_bindings=self.keys, completer=completer, pre_run=started
            )
        except EOFError:
            self._withdraw_own_question()

    def leave(self) -> None:
        self._in_loop(lambda: self.app.is_done or self.app.exit(exception=EOFError))

    def ask(self, question: OpenQuestion) -> str | None:
        self._in_loop(lambda: self._open(question))
        answer = question.answers.get()
        self._in_loop(lambda: self._close(question, answered=answer is not None))
        return answer

    def _bind_keys(self, listener: Listener) -> None:
        is_picking = Condition(lambda: bool(self._question and self._question.picker))

        @self.keys.add("enter", filter=~is_searching)
        def send(_: KeyPressEvent) -> None:
            if text := self._enter(listener):
                listener.submit(text)

        @self.keys.add("escape", "enter")
        def new_line(_: KeyPressEvent) -> None:
            self._buffer.newline(copy_margin=False)

        @self.keys.add("escape", filter=~is_searching & ~has_completions)
        def interrupt(_: KeyPressEvent) -> None:
            if not self._withdraw_own_question():
                listener.interrupt()

        @self.keys.add("escape", filter=has_completions)
        def close_menu(_: KeyPressEvent) -> None:
            self._buffer.cancel_completion()

        @self.keys.add("c-c", filter=~is_searching)
        @self.keys.add("<sigint>")
        def interrupt_or_clear(_: KeyPressEvent) -> None:
            if not self._withdraw_own_question() and not listener.interrupt():
                if not self._buffer.text:
                    self._hint("Ctrl-D leaves.")
                self._buffer.reset()

        @self.keys.add("up", filter=is_picking)
        @self.keys.add("down", filter=is_picking)
        def move(event: KeyPressEvent) -> None:
            if self._question and self._question.picker:
                self._question.picker.move(-1 if event.key_sequence[0].key == "up" else 1)

    def _enter(self, listener: Listener) -> str:
        """Act on Enter. Returns the message, if one is to be sent."""
        buffer = self._buffer
        question = self._question
        menu = buffer.complete_state
        text = buffer.text.strip()
        if menu and menu.current_completion and menu.current_completion.text.startswith("@"):
            buffer.insert_text(" ")
        elif buffer.document.text_before_cursor.endswith("\\"):
            buffer.delete_before_cursor()
            buffer.newline(copy_margin=False)
        elif question and question.picker:
            question.answers.put(question.picker.chosen)
        elif question and question.draft is not None and not (text and listener.works_during_turn(text)):
            buffer.reset()
            if text or not question.draft.text:  # A bare Enter may be meant for the draft.
                question.answers.put(text)
        elif time.monotonic() - self._answered_at > PAUSE_SECONDS:  # Sooner, it belongs to a one-key answer.
            buffer.reset(append_to_history=True)
            return text
        return ""

    def _completes_now(self) -> bool:
        return not self._question and bool(_COMPLETED_AS_TYPED.search(self._buffer.document.text_before_cursor[-500:]))

    def _withdraw_own_question(self) -> bool:
        """A turn's question goes when the turn is cancelled. Any other is simply left unanswered."""
        if not self._question or self._question.is_part_of_turn:
            return False
        self._question.answers.put(None)
        return True

    def _open(self, question: OpenQuestion) -> None:
        self._question = question
        if question.picker:  # What has been typed since the command is part of the search.
            question.draft = Document()
            self._buffer.reset(Document(question.picker.query + self._buffer.text))
            self._note_answer_so_far()
            self.app.invalidate()
            return
        if self._buffer.text:  # Whoever has half a message written is about to go on with it.
            self._typing.note_key()
        self._take_over(question)

    def _take_over(self, question: OpenQuestion) -> None:
        """Set the draft aside as soon as typing has paused. Until then, keys go on into the draft."""
        if self._question is not question:
            return
        if seconds := self._typing.seconds_to_pause():
            asyncio.get_running_loop().call_later(seconds, self._take_over, question)
        else:
            question.draft = self._buffer.document
            self._buffer.reset()
        self.app.invalidate()

    def _note_answer_so_far(self) -> None:
        self._answered_at = 0.0
        question = self._question
        if not question or question.draft is None:
            return
        typed = self._buffer.text
        if question.picker:
            question.picker.search(typed)
        if question.lone_key_timer:
            question.lone_key_timer.cancel()
        if not question.typed and is_key(typed, question.keys):
            loop = asyncio.get_running_loop()
            question.lone_key_timer = loop.call_later(LONE_KEY_SECONDS, self._answer_with_key, question)
        question.typed = typed

    def _answer_with_key(self, question: OpenQuestion) -> None:
        self._answered_at = time.monotonic()
        question.answers.put(question.typed)

    def _close(self, question: OpenQuestion, *, answered: bool) -> None:
        self._question = None
        if question.draft is not None:
            # The user was writing a reason, and may want it as a message now that the question has gone.
            is_cut_short = not answered and not question.picker and len(self._buffer.text) > 1
            kept = " ".join(filter(None, [question.draft.text, self._buffer.text]))
            self._buffer.reset(Document(kept) if is_cut_short else question.draft)
        self.app.invalidate()

    def _prompt(self, above: Callable[[], StyleAndTextTuples]) -> StyleAndTextTuples:
        question = self._question
        if not question:
            return [*above(), ("class:prompt", "> ")]
        if question.picker:
            return [*question.picker.rows(), ("class:prompt", question.text)]
        if question.draft is None:
            return [("class:dim", f"{question.text}(once you pause typing)\n"), ("class:prompt", "> ")]
        kept = "Your draft comes back after you answer.\n" if question.draft.text else ""
        return [("class:dim", kept), ("class:prompt", question.text)]

    def _in_loop(self, work: Callable[[], object]) -> None:
        if loop := self.app.loop:
            with suppress(RuntimeError):  # The user has just left.
                loop.call_soon_threadsafe(work, context=self.app.context and self.app.context.copy())


def exit_between_tasks(status: int) -> None:
    """For a signal handler. SystemExit in the middle of waking a task loses it, and the loop then never closes."""
    try:
        asyncio.get_running_loop().call_soon_threadsafe(sys.exit, status)
    except RuntimeError:
        sys.exit(status)
