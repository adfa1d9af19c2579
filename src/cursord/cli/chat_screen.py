"""The terminal of `cursord chat`: output scrolls by above an input line that is always there."""

import queue
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.history import FileHistory
from prompt_toolkit.input.vt100 import Vt100Input
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.patch_stdout import StdoutProxy
from prompt_toolkit.styles import Style
from rich.console import Console
from rich.text import Text

from cursord.api.messages import Event, Message, TurnEnded
from cursord.cli.describing import Line, Narrator, ending
from cursord.cli.markdown import MarkdownStream
from cursord.cli.screen import Screen
from cursord.cli.terminal import has_colour, one_line, safe
from cursord.client import Job
from cursord.client.answers import Answer

PREVIEW_LINES = 6  # Of text that is still arriving, shown above the input line.
LONGEST_UNFINISHED_LINE = 2000  # Characters. A longer one is printed without waiting for its end.
RECALLED_WIDTH = 400  # Of an earlier message of the user's, which may hold a whole piped file.
REDRAW_SECONDS = 0.03
_STYLE = Style.from_dict({"aside": "dim", "prompt": "bold"})


class _RawKeys(Vt100Input):
    def cooked_mode(self) -> AbstractContextManager[None]:
        """Stay raw while output is printed, or keys typed just then would be echoed into it."""
        return nullcontext()


class ChatScreen(Screen):
    interactive = True

    def __init__(self, cwd: str, history_file: str, commands: list[str]) -> None:
        self._narrator = Narrator(cwd)
        self._answer = Answer()
        self._aside = ""  # The unfinished line of thinking, or of a command's output.
        self._lock = threading.RLock()
        self._asking = threading.Lock()
        self._question: tuple[str, queue.SimpleQueue[str | None]] | None = None
        self._held: list[Callable[[], None]] = []
        self._session: PromptSession[str] = PromptSession(
            multiline=True,
            prompt_continuation="  ",
            history=FileHistory(history_file),
            completer=WordCompleter(commands, sentence=True),
            complete_while_typing=False,
            reserve_space_for_menu=0,
            style=_STYLE,
            input=_RawKeys(sys.stdin),
            erase_when_done=True,
        )
        self._session.app.min_redraw_interval = REDRAW_SECONDS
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
            buffer.reset(append_to_history=not self._question)
            if not self._reply(text) and text:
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
        if app.loop:
            app.loop.call_soon_threadsafe(lambda: app.is_done or app.exit(exception=EOFError))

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
            self._say(self._narrator.call_line(call) for call in message.get("toolCalls", []))

    def say(self, lines: Iterable[Line]) -> None:
        self._when_free(lambda: self._say(lines))

    def output(self, text: str) -> None:
        self._when_free(lambda: self._add_aside(text))

    def ask(self, lines: Iterable[Line], question: str, job: Job | None = None) -> str | None:
        answers: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        with self._asking:
            if job and job.stopped.is_set():
                return None
            with self._lock:
                self._question = question, answers
                self._say(lines)
            self.refresh()
            if job:
                job.on_stop(lambda: answers.put(None))
            answer = answers.get()
            with self._lock:
                self._question = None
                self._say([(question + (answer or ""), "dim")])
                held, self._held = self._held, []
                for write in held:
                    write()
            self.refresh()
            return answer

    def _reply(self, text: str) -> bool:
        if question := self._question:
            question[1].put(text)
        return question is not None

    def _when_free(self, write: Callable[[], None]) -> None:
        with self._lock:
            if self._question:
                self._held.append(write)
            else:
                write()
        self.refresh()

    def _prompt(self, status: str) -> StyleAndTextTuples:
        if question := self._question:
            return [("class:prompt", question[0])]
        style, text = ("class:aside", self._aside) if self._aside else ("", self._markdown.pending)
        width = self._console.width
        rows = [line[i : i + width] for line in text.expandtabs().split("\n") for i in range(0, len(line), width)]
        return [
            (style, "".join(row + "\n" for row in rows[-PREVIEW_LINES:])),
            ("class:aside", f"\n{one_line(status, max(width - 1, 1))}\n"),
            ("class:prompt", "> "),
        ]

    def _show(self, event: Event) -> None:
        if text := self._answer.add(event):
            self._finish_aside()
            self._markdown.feed(safe(text))
        if "thinking" in event:
            self._add_aside(event["thinking"].get("text", ""))
        self._say(self._narrator.lines(event))
        if "turnEnded" in event:
            self._end(event["turnEnded"])

    def _end(self, ended: TurnEnded) -> None:
        self._finish_aside()
        self._markdown.finish()
        self._answer = Answer()
        self._say(ending(ended))

    def _say(self, lines: Iterable[Line]) -> None:
        for text, style in lines:
            self._finish_aside()
            self._markdown.finish()
            self._print(text, style)

    def _add_aside(self, text: str) -> None:
        self._markdown.finish()
        whole, newline, self._aside = (self._aside + safe(text)).rpartition("\n")
        if newline:
            self._print(whole, "dim")
        if len(self._aside) > LONGEST_UNFINISHED_LINE:
            self._finish_aside()

    def _finish_aside(self) -> None:
        if self._aside:
            self._print(self._aside, "dim")
            self._aside = ""

    def _print(self, text: str, style: str) -> None:
        self._console.print(Text(safe(text), style), soft_wrap=text.startswith(" "))  # Diffs and commands stay whole.
