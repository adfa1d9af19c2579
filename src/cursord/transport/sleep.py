"""Noticing that the machine slept, which kills connections without a word to either end."""

from collections.abc import Callable

import structlog
import trio

from cursord.api.errors import Code, UpstreamError

log = structlog.get_logger()


class SleepWatch:
    """Tells its listeners when the machine has slept, so that they drop their connections.

    Trio's clock stands still during a suspend while the wall clock runs on. The two are compared whenever the
    network is used, so the watch needs no timer of its own.
    """

    def __init__(self, wall_clock: Callable[[], float], threshold: float) -> None:
        self._wall_clock = wall_clock
        self._threshold = threshold
        self._lead = wall_clock() - trio.current_time()
        self.sleeps = 0
        self.listeners: set[Callable[[UpstreamError], None]] = set()

    def check(self) -> None:
        lead = self._wall_clock() - trio.current_time()
        slept = lead - self._lead
        self._lead = lead
        if slept > self._threshold:
            log.info("woke from sleep", seconds=round(slept))
            self.sleeps += 1
            message = "The connection to Cursor was lost while this machine slept. Try again."
            for listener in list(self.listeners):
                listener(UpstreamError(Code.OFFLINE, message, retryable=True))
