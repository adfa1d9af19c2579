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
    """Runs one piece of work at a time, and shares it among all callers. `run` raises what the work raised.

    The work runs in the nursery, so it outlives a caller who is cancelled.
    """

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._flight: _Flight | None = None

    def start(self, work: Callable[[], Awaitable[object]]) -> _Flight:
        """Begin `work` unless earlier work is under way. Only callers of `run` see a failure."""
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
