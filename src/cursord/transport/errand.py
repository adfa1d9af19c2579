"""One piece of work that many tasks may be waiting for."""

from collections.abc import Awaitable, Callable

import structlog
import trio

from cursord.api.errors import CursordError

log = structlog.get_logger()


class _Trip:
    def __init__(self) -> None:
        self.done = trio.Event()
        self.error: Exception | None = None


class Errand:
    """Runs in the nursery, one at a time, so it outlives a caller who gives up and is shared by all who ask."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._trip: _Trip | None = None

    def start(self, work: Callable[[], Awaitable[object]]) -> _Trip:
        """Begin `work` unless the errand is under way. A failure reaches only those who wait."""
        if self._trip is None:
            self._trip = _Trip()
            self._nursery.start_soon(self._make, self._trip, work)
        return self._trip

    async def run(self, work: Callable[[], Awaitable[object]]) -> None:
        trip = self.start(work)
        await trip.done.wait()
        if trip.error:
            raise trip.error

    async def _make(self, trip: _Trip, work: Callable[[], Awaitable[object]]) -> None:
        try:
            await work()
        except Exception as error:
            trip.error = error
            if not isinstance(error, CursordError):
                log.exception("errand crashed")
        self._trip = None
        trip.done.set()
