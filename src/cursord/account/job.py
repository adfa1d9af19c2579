"""Work that runs in the background, one at a time, and that any number of callers may wait for."""

from collections.abc import Awaitable, Callable

import structlog
import trio

from cursord.api.errors import Code, CursordError

log = structlog.get_logger()


class Job:
    """A waiter that is cancelled leaves the work running, so a token that Cursor has rotated is still saved."""

    def __init__(self, name: str, nursery: trio.Nursery, work: Callable[[], Awaitable[None]]) -> None:
        self._name = name
        self._nursery = nursery
        self._work = work
        self._running: trio.Event | None = None
        self._failure: CursordError | None = None

    def start(self) -> trio.Event:
        if self._running is None:
            self._running = trio.Event()
            self._nursery.start_soon(self._run, self._running, name=self._name)
        return self._running

    async def finish(self) -> None:
        """Start the work unless it is under way, wait for it, and raise what it raised."""
        await self.start().wait()
        if self._failure:
            raise self._failure.with_traceback(None)

    async def _run(self, done: trio.Event) -> None:
        try:
            await self._work()
            self._failure = None
        except CursordError as error:
            log.info("background work failed", work=self._name, code=error.code.value)
            self._failure = error
        except Exception as error:  # A surprising reply must not end every turn. Its text could hold a token.
            log.error("background work crashed", work=self._name, error=type(error).__name__)
            self._failure = CursordError(
                Code.INTERNAL, f"The {self._name} failed with {type(error).__name__}. Please report this."
            )
        finally:
            self._running = None
            done.set()
