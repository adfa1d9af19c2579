"""The task that owns a turn: its time limit, its subagents, its cancellation and its end."""

from __future__ import annotations

import contextlib
import math
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import structlog
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import TurnEnded
from cursord.sessions.calls import Call
from cursord.sessions.driving import subagents
from cursord.sessions.driving.course import Course
from cursord.sessions.turn import CANCELLED, COMPLETED, Turn, failed

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

log = structlog.get_logger()


class Driver:
    def __init__(self, sessions: Sessions, turn: Turn) -> None:
        self._sessions, self._turn = sessions, turn
        self.course = Course(sessions, turn)
        self.settled = trio.Event()  # The turn has ended, or been left to wait in the journal.
        self.released = trio.Event()  # Its last Run has closed too.
        self.fault: CursordError | None = None  # Why not even the turn's end could be journalled.
        self._scope = trio.CancelScope()
        self._stopped_with: TurnEnded | None = None
        self._hurried = False

    def deliver(self, call: Call, reply: Any) -> None:
        if self._stopped_with is None:
            self.course.deliver(call, reply)
        if call.state.internal and reply.get("cause") == "WITHDRAWN":
            self._beside(subagents.cancel, call)

    def start_subagent(self, call: Call) -> None:
        self._beside(subagents.serve, call)

    def stop(self, error: CursordError | None = None) -> None:
        self._stopped_with = self._stopped_with or (failed(error) if error else CANCELLED)
        self._scope.cancel()

    def hurry(self) -> None:
        """Something is waiting: stop lingering as soon as the checkpoint holds the whole turn."""
        self._hurried = True
        self.course.nudge()

    async def drive(self, predecessor: Turn | None) -> None:
        turn = self._turn
        try:
            if ending := await self._outcome(predecessor):
                await self._end(ending)
            self.settled.set()
            await self.course.linger(hurried=lambda: self._hurried)
        except Exception as error:
            self.fault = _explain(error)
            if not turn.ending:
                turn.abandon(self.fault)
        finally:
            self.course.abort()
            self.settled.set()
            self.released.set()

    async def _outcome(self, predecessor: Turn | None) -> TurnEnded | None:
        """None leaves the turn unfinished, for a client to wake."""
        state, ending = self._turn.state, None
        self._scope.relative_deadline = max(state.deadline - time.time(), 0) if state.deadline else math.inf
        with self._scope:
            async with trio.open_nursery() as self._subagents:
                try:
                    if predecessor:
                        await self._take_over_from(predecessor)
                    for call in self._turn.book.open.values():
                        if call.state.internal:
                            self.start_subagent(call)
                    ending = await self.course.follow()
                except Exception as error:
                    ending = failed(_explain(error))
                self._subagents.cancel_scope.cancel()
        if ending or not self._scope.cancel_called:
            return ending
        if state.answered:
            return COMPLETED
        message = "The turn ran out of time. Raise --timeout, or go on with `cursord retry`."
        return self._stopped_with or failed(CursordError(Code.TIMEOUT, message))

    async def _take_over_from(self, predecessor: Turn) -> None:
        """The last turn's Run may still be delivering the checkpoint that this one needs."""
        if (driver := predecessor.driver) is not None:
            driver.hurry()
            with trio.CancelScope(shield=True):  # Its linger is short, and two Runs must not write checkpoints at once.
                await driver.released.wait()
        state = self._turn.state
        if predecessor.has_checkpoint and state.origin != predecessor.state.origin:
            state.gap = predecessor.gap()
            state.lead = [leftover for leftover in predecessor.leftovers() if leftover in state.lead]

    async def _end(self, ending: TurnEnded) -> None:
        await self.course.wind_up()
        await subagents.cancel_all(self._sessions, self._turn)
        await self._turn.end(ending)
        code = ending.get("error", {}).get("code")
        log.info("turn ended", session=self._turn.session.id, status=ending["status"], code=code)

    def _beside(self, work: Callable[[Sessions, Turn, Call], Awaitable[None]], call: Call) -> None:
        with contextlib.suppress(RuntimeError):  # The nursery has closed: the turn is ending, which settles the call.
            self._subagents.start_soon(work, self._sessions, self._turn, call)


def _explain(error: Exception) -> CursordError:
    if isinstance(error, CursordError):
        return error
    log.error("turn crashed", exc_info=error)
    message = f"cursord hit a bug ({type(error).__name__}). Its log has the details; please report it."
    return CursordError(Code.INTERNAL, message)
