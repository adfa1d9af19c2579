"""One piece of work that many tasks may be waiting for."""

from collections.abc import Awaitable, Callable

import structlog
import trio

from cursord.api.errors import CursordError

log = structlog.get_logger()


class _Flight:
    def __init__(self) -> None:
        self.done = trio.Event()
        self.error: Exception | None = None


class SingleFlight:
    """Runs in the nursery, one at a time, so it outlives a caller who gives up and is shared by all who ask."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._flight: _Flight | None = None

    def start(self, work: Callable[[], Awaitable[object]]) -> _Flight:
        """Begin `work` unless earlier work is under way. A failure reaches only those who wait."""
        if self._flight is None:
            self._flight = _Flight()
            self._nursery.start_soon(self._perform, self._flight, work)
        return self._flight

    async def run(self, work: Callable[[], Awaitable[object]]) -> None:
        flight = self.start(work)
        await flight.done.wait()
        if flight.error:
            raise flight.error

    async def _perform(self, flight: _Flight, work: Callable[[], Awaitable[object]]) -> None:
        try:
            await work()
        except Exception as error:
            flight.error = error
            if not isinstance(error, CursordError):
                log.exception("shared task crashed")
        self._flight = None
        flight.done.set()
