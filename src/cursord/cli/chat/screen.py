"""The terminal of `cursord chat`: output scrolls by above an input line that is always there."""

import asyncio
import queue
import sys
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.document import Document
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.input.posix_utils import PosixStdinReader
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import StdoutProxy
from prompt_toolkit.styles import Style
from rich.console import Console
from rich.text import Text

from cursord.api import chat_history
from cursord.api.messages import Event, Message, TurnEnded
from cursord.api.paths import state_dir
from cursord.api.text import WholeSequences
from cursord.cli.chat.markdown import MarkdownStream
from cursord.cli.describing import EventDescriber, Line, ending
from cursord.cli.screen import LONE_KEY_SECONDS, Screen, is_key
from cursord.cli.terminal import has_colour, one_line, safe
from cursord.client import Job
from cursord.client.answers import Answer

PREVIEW_LINES = 6  # Of text that is still arriving, shown above the input line.
LONGEST_UNFINISHED_LINE = 2000  # Characters. A longer one is printed without waiting for its end.
RECALLED_WIDTH = 400  # Of an earlier message of the user's, which may hold a whole piped file.
REDRAW_SECONDS = 0.03
_STYLE = Style.from_dict({"dim": "dim", "prompt": "bold"})


@dataclass
class _Question:
    text: str
    keys: str
    answers: queue.SimpleQueue[str | None] = field(default_factory=queue.SimpleQueue)
    draft: Document | None = None
    """What was on the input line when the question took it over. None until then."""
    typed: str = ""
    timer: asyncio.TimerHandle | None = None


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


class ChatScreen(Screen):
    """A `Screen` with an input line that stays below the output.

    The input line and `_question` belong to the event loop, which runs on the main thread.
    """

    interactive = True

    def __init__(self, cwd: str, history: ChatHistory, commands: Callable[[], list[str]]) -> None:
        super().__init__()
        self._describer = EventDescriber(cwd)
        self._answer = Answer()
        self._answer_pieces = WholeSequences()
        self._dim_line = ""  # The unfinished line of thinking, or of a command's output.
        self._question: _Question | None = None
        self._session: PromptSession[str] = PromptSession(
            multiline=True,
            prompt_continuation="  ",
            history=history,
            completer=WordCompleter(commands, sentence=True),
            complete_while_typing=False,
            reserve_space_for_menu=0,
            style=_STYLE,
            input=_RawKeys(),
            erase_when_done=True,
        )
        self._session.app.min_redraw_interval = REDRAW_SECONDS
        self._session.app.key_processor.before_key_press += lambda _: self._typing.note_key()
        self._session.app.key_processor.after_key_press += lambda _: self._watch_for_lone_key()
        self._above = StdoutProxy(sleep_between_writes=REDRAW_SECONDS, raw=True)
        self._console = Console(
            file=self._above,  # type: ignore[arg-type]
            force_terminal=True,
            color_system="standard" if has_colour(sys.stdout) else None,
        )
        self._markdown = MarkdownStream(self._console)

    def run(self, submit: Callable[[str], None], interrupt: Callable[[], bool], status: Callable[[], str]) -> None:
        """Take input until the user leaves. `interrupt` returns whether there was anything to interrupt."""
        keys = KeyBindings()

        @keys.add("enter")
        def send(event: KeyPressEvent) -> None:
            buffer = event.current_buffer
            if buffer.document.text_before_cursor.endswith("\\"):
                buffer.delete_before_cursor()
                buffer.newline(copy_margin=False)
                return
            text = buffer.text.strip()
            question = self._question
            if question and question.draft is not None:
                buffer.reset()
                if text or not question.draft.text:  # A bare Enter may be meant for the draft.
                    question.answers.put(text)
                return
            buffer.reset(append_to_history=True)
            if text:
                submit(text)

        @keys.add("escape", "enter")
        def new_line(event: KeyPressEvent) -> None:
            event.current_buffer.newline(copy_margin=False)

        @keys.add("c-c")
        @keys.add("<sigint>")
        def cancel(event: KeyPressEvent) -> None:
            if not interrupt():
                if not event.current_buffer.text:
                    self.say([("Ctrl-D leaves.", "dim")])
                event.current_buffer.reset()

        try:
            self._session.prompt(lambda: self._prompt(status()), key_bindings=keys)
        except EOFError:
            return

    def leave(self) -> None:
        app = self._session.app
        self._in_loop(lambda: app.is_done or app.exit(exception=EOFError))

    def close(self) -> None:
        self._above.close()

    def refresh(self) -> None:
        self._session.app.invalidate()

    def show(self, event: Event) -> None:
        self._when_free(lambda: self._show(event))

    def recall(self, message: Message) -> None:
        """Show a message of an earlier turn, without its tools' results."""
        if message.get("role") == "user":
            self._say([("", ""), (f"> {one_line(message.get('text', ''), RECALLED_WIDTH)}", "bold")])
        elif message.get("role") == "assistant":
            self._markdown.feed(safe(message.get("text", "")))
            self._markdown.finish()
            self._say(self._describer.call_line(call) for call in message.get("toolCalls", []))

    def _read_answer(self, question: str, job: Job | None, keys: str) -> str | None:
        asked = _Question(question, keys)
        self._in_loop(lambda: self._open_question(asked))
        if job:
            job.on_stop(lambda: asked.answers.put(None))
        answer = asked.answers.get()
        self._in_loop(lambda: self._close_question(asked))
        if answer is not None:
            with self._lock:
                self._say([(question + answer, "dim")])
        return answer

    def _open_question(self, question: _Question) -> None:
        self._question = question
        if self._session.default_buffer.text:  # Whoever has half a message written is about to go on with it.
            self._typing.note_key()
        self._take_input_line(question)

    def _take_input_line(self, question: _Question) -> None:
        """Set the draft aside as soon as typing has paused. Until then, keys go on into the draft."""
        if self._question is not question:
            return
        if seconds := self._typing.seconds_to_pause():
            asyncio.get_running_loop().call_later(seconds, self._take_input_line, question)
        else:
            question.draft = self._session.default_buffer.document
            self._session.default_buffer.reset()
        self.refresh()

    def _watch_for_lone_key(self) -> None:
        question = self._question
        if not question or question.draft is None:
            return
        if question.timer:
            question.timer.cancel()
        typed = self._session.default_buffer.text
        if not question.typed and is_key(typed, question.keys):
            question.timer = asyncio.get_running_loop().call_later(LONE_KEY_SECONDS, question.answers.put, typed)
        question.typed = typed

    def _close_question(self, question: _Question) -> None:
        self._question = None
        if question.draft is not None:
            self._session.default_buffer.reset(question.draft)
        self.refresh()

    def _in_loop(self, work: Callable[[], object]) -> None:
        if loop := self._session.app.loop:
            with suppress(RuntimeError):  # The user has just left.
                loop.call_soon_threadsafe(work)

    def _when_free(self, write: Callable[[], None]) -> None:
        super()._when_free(write)
        self.refresh()

    def _prompt(self, status: str) -> StyleAndTextTuples:
        if question := self._question:
            if question.draft is None:
                return [("class:dim", f"{question.text}(once you pause typing)\n"), ("class:prompt", "> ")]
            kept = "Your draft comes back after you answer.\n" if question.draft.text else ""
            return [("class:dim", kept), ("class:prompt", question.text)]
        style, text = ("class:dim", self._dim_line) if self._dim_line else ("", self._markdown.pending)
        width = self._console.width
        rows = [line[i : i + width] for line in text.expandtabs().split("\n") for i in range(0, len(line), width)]
        return [
            (style, "".join(row + "\n" for row in rows[-PREVIEW_LINES:])),
            ("class:dim", f"\n{one_line(status, max(width - 1, 1))}\n"),
            ("class:prompt", "> "),
        ]

    def _show(self, event: Event) -> None:
        if text := self._answer_pieces.feed(self._answer.add(event)):
            self._finish_dim_line()
            self._markdown.feed(safe(text))
        if "thinking" in event:
            self._show_output(event["thinking"].get("text", ""))
        self._say(self._describer.lines(event))
        if "turnEnded" in event:
            self._end(event["turnEnded"])

    def _end(self, ended: TurnEnded) -> None:
        self._finish_dim_line()
        self._markdown.finish()
        self._answer = Answer()
        self._answer_pieces = WholeSequences()
        self._say(ending(ended))

    def _say(self, lines: Iterable[Line]) -> None:
        for text, style in lines:
            self._finish_dim_line()
            self._markdown.finish()
            self._print(text, style)

    def _show_output(self, text: str) -> None:
        self._markdown.finish()
        whole, newline, self._dim_line = (self._dim_line + safe(text)).rpartition("\n")
        if newline:
            self._print(whole, "dim")
        if len(self._dim_line) > LONGEST_UNFINISHED_LINE:
            self._finish_dim_line()

    def _finish_dim_line(self) -> None:
        if self._dim_line:
            self._print(self._dim_line, "dim")
            self._dim_line = ""

    def _print(self, text: str, style: str) -> None:
        # A character that the locale lacks would become a question mark, and a command must be shown as it is.
        shown = safe(text).encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)
        self._console.print(Text(shown, style), soft_wrap=text.startswith(" "))  # Diffs and commands stay whole.
