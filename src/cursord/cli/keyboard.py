"""Asking the person at the terminal, even when standard input is a pipe."""

from __future__ import annotations

import os
import select
import sys

from cursord.cli.screen import PAUSE_SECONDS

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.client import Job

LONGEST_LINE = 4096  # What a terminal in line mode holds.


class Keyboard:
    """The terminal's input, in line mode."""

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

        woken, waker = os.pipe()
        with open(woken, "rb"), open(waker, "wb") as stopper:
            if job:
                job.on_stop(stopper.close)
            try:
                was_typing = self._discard_typing(question, woken)
            except termios.error:  # The terminal has gone.
                return None
            _write(question)
            line = self._read(woken)
            if was_typing and line == b"\n":  # That Enter ends what was discarded, and is no refusal.
                _write(question)
                line = self._read(woken)
        if not line:
            _write("\n")
            return None
        return line.decode(sys.stderr.encoding, "replace").strip()

    def _discard_typing(self, question: str, woken: int) -> bool:
        """If keys were pressed before the question, drop them and all that follow without a pause."""
        import termios

        line_mode = termios.tcgetattr(self._descriptor)
        key_mode = termios.tcgetattr(self._descriptor)
        key_mode[3] &= ~termios.ICANON  # In line mode, half a line cannot be seen.
        key_mode[6][termios.VMIN] = 1
        termios.tcsetattr(self._descriptor, termios.TCSANOW, key_mode)
        try:
            if not self._read(woken, 0):
                return False
            _write(question)
            while self._read(woken, PAUSE_SECONDS):
                pass
            _write("\nWhat you were typing is not taken as the answer.\n")
            return True
        finally:
            termios.tcsetattr(self._descriptor, termios.TCSAFLUSH, line_mode)

    def _read(self, woken: int, seconds: float | None = None) -> bytes:
        ready, _, _ = select.select([self._descriptor, woken], [], [], seconds)
        return os.read(self._descriptor, LONGEST_LINE) if ready == [self._descriptor] else b""


def _write(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
