"""Turning signals and deadlines into an orderly end of the turn."""

from __future__ import annotations

import signal
import threading

from cursord.api.errors import Code, CursordError

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from typing import Any

    from cursord.client import Turn

GRACE_SECONDS = 5.0  # For the daemon to confirm a cancel, or to report its own time-out.
SIGNALLED = 128  # A shell adds the signal's number to this.


class Interrupts:
    """The first signal cancels the turn upstream and waits for that. A second one, or the grace running out, exits."""

    def __init__(self, timeout: float | None) -> None:
        self._signal = 0
        self._timeout = timeout
        self._turn: Turn | None = None
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> Interrupts:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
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
        if self._turn:
            # On a thread, because this handler may have interrupted the turn while it holds its lock.
            threading.Thread(target=self._turn.cancel, daemon=True).start()

    def _on_alarm(self, *_: object) -> None:
        self.exit_if_signalled()
        raise CursordError(Code.TIMEOUT, "The time limit passed with no word from the daemon. Run `cursord doctor`.")
