"""A named piece of background work, whose failures are logged and always typed."""

from collections.abc import Awaitable, Callable

import structlog
import trio

from cursord.api.errors import Code, CursordError
from cursord.transport.single_flight import SingleFlight

log = structlog.get_logger()


class BackgroundTask:
    """Work that can be started without waiting, or waited for. A reply of an unknown shape raises UNKNOWN_MESSAGE.

    A waiter that is cancelled leaves the work running, so a token that Cursor has rotated is still saved.
    """

    def __init__(self, name: str, nursery: trio.Nursery, work: Callable[[], Awaitable[None]]) -> None:
        self._name = name
        self._work = work
        self._flight = SingleFlight(nursery)

    def start(self) -> None:
        self._flight.start(self._run)

    async def finish(self) -> None:
        """Start the work unless it is under way, wait for it, and raise what it raised."""
        await self._flight.run(self._run)

    async def _run(self) -> None:
        try:
            await self._work()
        except CursordError as error:
            log.info("background work failed", work=self._name, code=error.code.value)
            raise
        except (AttributeError, TypeError, ValueError) as error:  # Omit the error's text, which could quote a token.
            log.warning("reply of an unknown shape", work=self._name, error=type(error).__name__)
            message = f"Cursor's reply to the {self._name} has a shape that cursord does not know. Update cursord."
            raise CursordError(Code.UNKNOWN_MESSAGE, message) from None
