"""Asking the person at the terminal, even when standard input is a pipe."""

from __future__ import annotations

import os
import select
import sys

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.client import Job

LONGEST_LINE = 4096  # What a terminal in line mode holds.


class Keyboard:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    @classmethod
    def find(cls) -> Keyboard | None:
        """None unless somebody can see a question and answer it."""
        if not sys.stderr.isatty():
            return None
        try:
            return cls(0 if os.isatty(0) else os.open("/dev/tty", os.O_RDONLY))
        except OSError:
            return None

    def ask(self, question: str, job: Job | None = None) -> str | None:
        """The line typed, or None if the input ends or the job is stopped first."""
        import termios

        termios.tcflush(self._descriptor, termios.TCIFLUSH)  # What was typed before the question does not answer it.
        print(question, end="", file=sys.stderr, flush=True)
        woken, waker = os.pipe()
        with open(woken, "rb"), open(waker, "wb") as stopper:
            if job:
                job.on_stop(stopper.close)
            ready, _, _ = select.select([self._descriptor, woken], [], [])
        line = b"" if woken in ready else os.read(self._descriptor, LONGEST_LINE)
        if not line:
            print(file=sys.stderr)
            return None
        return line.decode(errors="replace").strip()
