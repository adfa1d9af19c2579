"""Turning signals and deadlines into an orderly end of the turn."""

from __future__ import annotations

import os
import signal
import sys
import threading

from cursord.api.errors import Code, CursordError
from cursord.client import Client

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from cursord.client import Turn

GRACE_SECONDS = 5.0  # For the daemon to confirm a cancel, or to report its own time-out.
CLEAN_UP_SECONDS = 60  # Then SIGALRM ends a process whose terminal has gone, and which nobody would see hang.
STOPPING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
SIGNALLED = 128  # A shell adds the signal's number to this.


class Interrupts:
    """Handles signals during a turn. The first signal cancels the turn, and waits for the daemon to confirm that.

    A second signal, or the end of the grace period, raises KeyboardInterrupt or SystemExit. A silent daemon raises
    TIMEOUT once the time limit has passed.
    """

    def __init__(self, timeout: float | None) -> None:
        self._signal = 0
        self._timeout = timeout
        self._turn: Turn | None = None
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Interrupts:
        heard, self._wakeup = os.pipe()
        os.set_blocking(self._wakeup, False)
        self._previous_wakeup = signal.set_wakeup_fd(self._wakeup)
        threading.Thread(target=self._cancel_when_signalled, args=[heard], daemon=True).start()
        for number in STOPPING:
            if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
                self._previous[number] = signal.signal(number, self._on_signal)
        self._previous[signal.SIGALRM] = signal.signal(signal.SIGALRM, self._on_alarm)
        if self._timeout:
            signal.setitimer(signal.ITIMER_REAL, self._timeout + GRACE_SECONDS)
        return self

    def __exit__(self, *_: object) -> None:
        signal.setitimer(signal.ITIMER_REAL, 0)
        for number, handler in self._previous.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(self._previous_wakeup)
        os.close(self._wakeup)

    def protect(self, turn: Turn) -> None:
        self._turn = turn
        if self._signal:
            turn.cancel()

    def exit_if_signalled(self) -> None:
        if self._signal == signal.SIGINT:
            raise KeyboardInterrupt
        if self._signal:
            raise SystemExit(SIGNALLED + self._signal)

    def _on_signal(self, number: int, _: object) -> None:
        self.exit_if_signalled()
        self._signal = number
        signal.setitimer(signal.ITIMER_REAL, GRACE_SECONDS)

    def _cancel_when_signalled(self, heard: int) -> None:
        """The signal handler cannot cancel: it may run while the turn's lock is held, or only after a blocked read."""
        with open(heard, "rb", buffering=0) as numbers:
            while number := numbers.read(1):
                if number[0] in STOPPING and self._turn:
                    _cancel(self._turn)

    def _on_alarm(self, *_: object) -> None:
        self.exit_if_signalled()
        raise CursordError(Code.TIMEOUT, "The time limit passed with no word from the daemon. Run `cursord doctor`.")


def exit_on_signals(exit_with: Callable[[int], object] = sys.exit) -> None:
    """Have SIGTERM and SIGHUP raise SystemExit, so that the command cleans up after itself, within a time limit."""

    def exit_once(number: int, _: object) -> None:
        signal.signal(number, lambda *_: None)  # A closing terminal sends several, which would cut the clean-up short.
        signal.alarm(CLEAN_UP_SECONDS)
        exit_with(SIGNALLED + number)

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, exit_once)


def _cancel(turn: Turn) -> None:
    """Use a new connection, as the turn's own may be sending large results for longer than the grace lasts."""
    if turn.ended is None:
        try:
            Client(autostart=False).cancel_turn(turn.cancel_request())
        except CursordError:
            turn.cancel()  # The turn sends this again when it has reconnected.
