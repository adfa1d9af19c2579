"""What tools and dialogues need of a terminal client."""

from __future__ import annotations

import threading
import time
from abc import ABC, abstractmethod

from cursord.api.text import WholeSequences, command_output, exact

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from cursord.api.messages import Event
    from cursord.cli.describing import Line
    from cursord.client import Job

PAUSE_SECONDS = 0.75  # Longer than the gaps within a sentence, and short enough not to be waited for.
LONE_KEY_SECONDS = 0.5  # A key that another follows sooner is no answer: it opens a sentence, such as "actually, no".


class Typing:
    """When a key was last pressed. Somebody who is still typing has not read a question that has just appeared."""

    def __init__(self) -> None:
        self._pause_at = 0.0

    def note_key(self) -> None:
        self._pause_at = time.monotonic() + PAUSE_SECONDS

    def seconds_to_pause(self) -> float:
        return max(self._pause_at - time.monotonic(), 0)


class Screen(ABC):
    """Shows a turn and asks the user one question at a time. Any thread may call any method."""

    interactive: bool
    """Whether there is somebody to ask."""

    def __init__(self) -> None:
        self._typing = Typing()
        self._output = WholeSequences()
        self._lock = threading.RLock()
        self._asking = threading.Lock()
        self._held: list[Callable[[], None]] | None = None

    @abstractmethod
    def show(self, event: Event) -> None: ...

    def say(self, lines: Iterable[Line]) -> None:
        self._when_free(lambda: self._say(lines))

    def output(self, text: str) -> None:
        """Show what a running command prints."""
        self._when_free(lambda: self._show_output(command_output(self._output.feed(text))))

    def ask(self, lines: Iterable[Line], question: str, job: Job | None = None, keys: str = "") -> str | None:
        """Show the lines and wait for an answer. Each of `keys` is one by itself, with no Enter.

        None if there will be no answer. Stopping the job withdraws the question, and takes it off the screen.
        """
        with self._asking:
            time.sleep(self._typing.seconds_to_pause())
            if not self.interactive or (job and job.stopped.is_set()):
                return None
            with self._lock:
                self._say((exact(text), style) for text, style in lines)
                held = self._held = []
            try:
                return self._read_answer(question, job, keys)
            finally:
                self._typing.note_key()  # A late or doubled answer must not settle the next question.
                with self._lock:
                    self._held = None
                    for write in held:
                        self._when_free(write)

    def _when_free(self, write: Callable[[], None]) -> None:
        """Nothing may come between a question and its answer, or the user could approve the wrong thing."""
        with self._lock:
            if self._held is None:
                write()
            else:
                self._held.append(write)

    @abstractmethod
    def _say(self, lines: Iterable[Line]) -> None: ...

    @abstractmethod
    def _show_output(self, text: str) -> None: ...

    @abstractmethod
    def _read_answer(self, question: str, job: Job | None, keys: str) -> str | None:
        """Show the question. Keys count as its answer only once typing has paused."""


def is_key(typed: str, keys: str) -> bool:
    return len(typed) == 1 and typed.lower() in keys
