"""A lock and a hand-over to a worker thread, without the trips through trio's scheduler that trio's own ones add.

A turn makes many small commits, and those trips cost more than SQLite does.
"""

from collections.abc import Callable
from typing import TypeVar, cast

import outcome
import trio

T = TypeVar("T")


class QuickLock:
    """A fair lock for `async with`, for short holds. Taking it cannot be cancelled, and yields only if it is held."""

    __slots__ = ("_lock",)

    def __init__(self) -> None:
        self._lock = trio.Lock()

    async def __aenter__(self) -> None:
        if self._lock.locked():
            with trio.CancelScope(shield=True):
                await self._lock.acquire()
        else:
            self._lock.acquire_nowait()

    async def __aexit__(self, *_: object) -> None:
        self._lock.release()


async def on_worker(job: Callable[[], T]) -> T:
    """Run `job` on a worker thread. It cannot be cancelled, and the caller must limit how many run at once."""
    task = trio.lowlevel.current_task()
    token = trio.lowlevel.current_trio_token()

    def deliver(result: outcome.Outcome[T]) -> None:
        token.run_sync_soon(trio.lowlevel.reschedule, task, result)

    trio.lowlevel.start_thread_soon(job, deliver)
    return cast(T, await trio.lowlevel.wait_task_rescheduled(lambda _: trio.lowlevel.Abort.FAILED))
