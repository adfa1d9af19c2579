"""A turn as plain streams: the answer on stdout and all else on stderr, or its events as lines of JSON."""

from __future__ import annotations

import os
import sys

from cursord.api.errors import CursordError
from cursord.api.exits import Exit, exit_code
from cursord.api.text import WholeSequences, safe
from cursord.cli.describing import EventDescriber, ending
from cursord.cli.keyboard import Keyboard
from cursord.cli.screen import Screen
from cursord.cli.terminal import print_json, styled, tell
from cursord.client.answers import Answer

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import TextIO

    from cursord.api.messages import Event
    from cursord.cli.describing import Line
    from cursord.client import Job


class Printer(Screen):
    """The screen of `run`, `retry`, `attach`, and of a `chat` that is read a line at a time."""

    def __init__(self, cwd: str, *, as_json: bool, prompts: bool = False) -> None:
        """With `prompts`, the user's messages are shown too, for somebody who did not type them."""
        super().__init__()
        self.status = Exit.FAILED
        """The exit status that the last turn earned."""
        self._as_json = as_json
        self._prompts = prompts
        self._describer = EventDescriber(cwd)
        self._answer = Answer()
        self._answer_pieces = WholeSequences()
        self._mid_line: set[TextIO] = set()
        self._one_screen = os.path.sameopenfile(1, 2)  # A terminal, or a log that takes both.
        self._keyboard = Keyboard.find()
        self.interactive = self._keyboard is not None

    def show(self, event: Event) -> None:
        if self._as_json:
            self._print_event(event)
        else:
            self._when_free(lambda: self._narrate(event))
        if "turnEnded" in event:
            with self._asking, self._lock:  # The end of the turn has stopped any question.
                self._end(event)

    def end_lines(self) -> None:
        self._end_line(sys.stdout)
        self._end_line(sys.stderr)

    def _print_event(self, event: Event) -> None:
        print_json(event)

    def _print_answer(self, text: str) -> None:
        self._write(sys.stdout, text)

    def _show_output(self, text: str) -> None:
        if not self._as_json:
            self._write(sys.stderr, text, "dim")

    def _read_answer(self, question: str, job: Job | None, keys: str) -> str | None:
        return self._keyboard.ask(styled(question, "bold", sys.stderr), job, keys) if self._keyboard else None

    def _say(self, lines: Iterable[Line]) -> None:
        for text, style in lines:
            self._end_line(sys.stderr)
            if self._one_screen:
                self._end_line(sys.stdout)
            tell(text, style)

    def _narrate(self, event: Event) -> None:
        self._print_answer(self._answer_pieces.feed(self._answer.add(event)))
        if "thinking" in event and sys.stderr.isatty():
            self._write(sys.stderr, event["thinking"].get("text", ""), "dim")
        if self._prompts and (asked := event.get("turnStarted", {}).get("text")):
            self._say([(f"> {asked}", "bold")])
        self._say(self._describer.lines(event))

    def _end(self, event: Event) -> None:
        ended = event["turnEnded"]
        self.end_lines()
        self._answer = Answer()
        self._answer_pieces = WholeSequences()
        self._say((f"cursord: {text}", style) for text, style in ending(ended))
        if ended.get("status") == "FAILED":
            self.status = exit_code(CursordError.from_json(ended.get("error", {})).code)
        else:
            self.status = Exit.OK if ended.get("status") == "COMPLETED" else Exit.CANCELLED

    def _write(self, stream: TextIO, text: str, style: str = "") -> None:
        if not (text := safe(text)):
            return
        if self._one_screen:
            self._end_line(sys.stderr if stream is sys.stdout else sys.stdout)
        stream.write(styled(text, style, stream))
        stream.flush()
        if text.endswith("\n"):
            self._mid_line.discard(stream)
        else:
            self._mid_line.add(stream)

    def _end_line(self, stream: TextIO) -> None:
        if stream in self._mid_line:
            self._mid_line.remove(stream)
            print(file=stream, flush=True)
