"""Asking the person at the terminal, even when standard input is a pipe."""

from __future__ import annotations

import atexit
import codecs
import os
import re
import select
import sys
from contextlib import contextmanager, suppress

from cursord.cli.screen import LONE_KEY_SECONDS, PAUSE_SECONDS, is_key
from cursord.cli.terminal import is_dumb

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cursord.client import Job

READ_BYTES = 4096
END_OF_INPUT = "\x04"
ERASE_CHARACTER = "\x7f\b"
ERASE_WORD = "\x17"
ERASE_LINE = "\x15"
_SPECIAL_KEY = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.)?"  # Such as an arrow.


class Keyboard:
    """The terminal's input. It is read a key at a time, since one key can be a whole answer."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._decoder = codecs.getincrementaldecoder(sys.stderr.encoding)("replace")

    @classmethod
    def find(cls) -> Keyboard | None:
        """None unless somebody can see a question and answer it."""
        if not sys.stderr.isatty():
            return None
        try:
            return cls(0 if os.isatty(0) else os.open("/dev/tty", os.O_RDONLY))
        except OSError:
            return None

    def ask(self, question: str, job: Job | None, keys: str) -> str | None:
        """The line typed, or one of `keys` alone. None if the input ends or the job is stopped first."""
        import termios

        woken, waker = os.pipe()
        with open(woken, "rb"), open(waker, "wb") as stopper:
            if job:
                job.on_stop(stopper.close)
            try:
                with self._key_mode():
                    was_typing = self._discard_typing(question, woken)
                    answer = self._read_line(question, woken, keys)
                    if was_typing and answer == "":  # That Enter ends what was discarded, and is no refusal.
                        answer = self._read_line(question, woken, keys)
            except termios.error:  # The terminal has gone.
                return None
        if answer is None:  # Leave no question standing that can no longer be answered.
            _write("\n" if is_dumb() else "\r\x1b[K")
        return answer

    @contextmanager
    def _key_mode(self) -> Iterator[None]:
        import termios

        def restore() -> None:
            with suppress(termios.error):
                termios.tcsetattr(self._descriptor, termios.TCSAFLUSH, line_mode)

        line_mode = termios.tcgetattr(self._descriptor)
        key_mode = termios.tcgetattr(self._descriptor)
        key_mode[3] &= ~(termios.ICANON | termios.ECHO)
        key_mode[6][termios.VMIN] = 1
        atexit.register(restore)  # The process may exit without waiting for this thread.
        termios.tcsetattr(self._descriptor, termios.TCSANOW, key_mode)
        try:
            yield
        finally:
            restore()
            atexit.unregister(restore)

    def _discard_typing(self, question: str, woken: int) -> bool:
        """If keys were pressed before the question, drop them and all that follow without a pause."""
        if not self._read(woken, 0):
            return False
        _write(question)
        while self._read(woken, PAUSE_SECONDS):
            pass
        _write("\nWhat you were typing is not taken as the answer.\n")
        return True

    def _read_line(self, question: str, woken: int, keys: str) -> str | None:
        _write(question)
        line = ""
        is_lone_key = False
        while data := self._read(woken, LONE_KEY_SECONDS if is_lone_key else None):
            typed = self._decoder.decode(data)
            is_lone_key = not line and is_key(typed, keys)
            for key in re.sub(_SPECIAL_KEY, "", typed):
                if key in "\r\n":
                    _write("\n")
                    return line.strip()
                if key == END_OF_INPUT and not line:
                    return None
                line = _edited(line, key)
        if data is None and is_lone_key:
            _write("\n")
            return line
        return None

    def _read(self, woken: int, seconds: float | None) -> bytes | None:
        """None if the time passes. Empty if the input ends or the job is stopped."""
        ready, _, _ = select.select([self._descriptor, woken], [], [], seconds)
        if not ready:
            return None
        return b"" if woken in ready else os.read(self._descriptor, READ_BYTES)


def _edited(line: str, key: str) -> str:
    """The line after one more key, which is echoed as the terminal would in line mode."""
    from unicodedata import east_asian_width

    if key in ERASE_CHARACTER:
        kept = line[:-1]
    elif key == ERASE_WORD:
        kept = line[: line.rstrip().rfind(" ") + 1]
    elif key == ERASE_LINE:
        kept = ""
    else:
        added = key if key >= " " else ""
        _write(added)
        return line + added
    _write("\b \b" * sum(2 if east_asian_width(erased) in "WF" else 1 for erased in line[len(kept) :]))
    return kept


def _write(text: str) -> None:
    print(text, end="", file=sys.stderr, flush=True)
