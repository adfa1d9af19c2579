"""The sessions that are in memory, and the tasks that drive their turns."""

import contextlib
import shlex
from collections import Counter
from collections.abc import AsyncIterator

import trio

from cursord.account import Account
from cursord.api.errors import Code, CursordError
from cursord.config.turns import TurnsConfig
from cursord.journal import Journal, reports
from cursord.sessions.driving.driver import Driver
from cursord.sessions.intake import validation
from cursord.sessions.session import Session
from cursord.sessions.turn import Turn
from cursord.sessions.upkeep.janitor import Janitor
from cursord.sessions.upkeep.ledger import Ledger

MAX_UNKNOWN_FIELDS = 200


class Sessions:
    def __init__(self, journal: Journal, account: Account, config: TurnsConfig, nursery: trio.Nursery) -> None:
        self.journal, self.account, self.config = journal, account, config
        self.ledger = Ledger(journal, account)
        self.janitor = Janitor(self)
        self.drivers: dict[Driver, Session] = {}
        self.unknown_fields: Counter[str] = Counter()
        self._nursery = nursery
        self._bound: dict[str, Session] = {}
        self._idle: dict[str, int] = {}  # Names and weights, the least recently used first.
        self._idle_weight = 0

    def __len__(self) -> int:
        return len(self._bound)

    @property
    def idle(self) -> bool:
        return len(self._idle) == len(self._bound)

    @contextlib.asynccontextmanager
    async def use(self, name: str) -> AsyncIterator[Session]:
        """Bind a session, which need not exist yet, and keep it in memory meanwhile."""
        if (session := self._bound.get(name)) is None:
            session = self._bound[name] = Session(validation.check_name(name), self.journal)
        self._pin(session)
        try:
            if not session.loaded:
                await session.load()
            yield session
        finally:
            self._unpin(session)

    def wake(self, session: Session, predecessor: Turn | None = None) -> None:
        """Somebody is waiting for the session's turn: see that it is being driven."""
        turn = session.turn
        if turn is None or turn.ending or self._nursery.cancel_scope.cancel_called:
            return
        for child in session.children:
            self.wake(child)
        if turn.driver:
            turn.nudge()
            return
        turn.driver = Driver(self, turn)
        self.drivers[turn.driver] = session
        self._pin(session)
        self._nursery.start_soon(self._drive, turn, turn.driver, predecessor)

    async def wake_family(self, session: Session) -> None:
        """Wake a session, and the parents that wait for it if it is a subagent's."""
        self.wake(session)
        if (parent := session.row and session.row.parent) and not session.parent:
            for name in await self.journal.db.read(lambda db: reports.name_of(db, parent)):
                async with self.use(name) as waiting:
                    await self.wake_family(waiting)

    async def cancel(self, session: Session) -> None:
        """Only a driver ends a turn, so one that has none is given one that is already stopped."""
        turn = session.turn
        while turn and not turn.ending:
            self.wake(session)
            if (driver := turn.driver) is None:
                raise CursordError(Code.DAEMON_UNAVAILABLE, "The daemon is stopping. Try again.", retryable=True)
            driver.stop()
            await (driver.released if driver.settled.is_set() else driver.settled).wait()
            if driver.fault and not turn.ending:
                raise driver.fault

    async def quiet(self, session: Session) -> None:
        """Wait until no Run can write to the session any more."""
        for driver in [driver for driver, driven in self.drivers.items() if driven is session]:
            driver.hurry()
            await driver.released.wait()

    async def make_room(self, session: Session) -> None:
        """End a turn that nobody is waiting for, so that another can start."""
        if (turn := session.turn) and not turn.ending:
            if turn.driver and not (session.abandoned or turn.state.answered):
                raise busy(session)
            await self.cancel(session)
        if len(self.drivers) >= self.config.max_active:
            message = f"{len(self.drivers)} turns are active already. Cancel some, or raise turns.max_active."
            raise CursordError(Code.LIMIT_EXCEEDED, message, retryable=True)

    def note_unknown(self, field: str) -> None:
        if field in self.unknown_fields or len(self.unknown_fields) < MAX_UNKNOWN_FIELDS:
            self.unknown_fields[field] += 1

    async def _drive(self, turn: Turn, driver: Driver, predecessor: Turn | None) -> None:
        try:
            await driver.drive(predecessor)
        finally:
            turn.driver = None
            del self.drivers[driver]
            if driver.course.bell.rung and not driver.fault:  # A client came just as the turn was left to wait.
                self.wake(turn.session)
            self._unpin(turn.session)
            self.janitor.nudge()

    def _pin(self, session: Session) -> None:
        session.pins += 1
        self._idle_weight -= self._idle.pop(session.name, 0)

    def _unpin(self, session: Session) -> None:
        session.pins -= 1
        if session.pins:
            return
        if not (session.loaded and session.row):
            del self._bound[session.name]
            return
        self._idle[session.name] = session.weight
        self._idle_weight += session.weight
        while len(self._idle) > self.config.idle_sessions or self._idle_weight > self.config.idle_sessions_mib << 20:
            oldest = next(iter(self._idle))
            self._idle_weight -= self._idle.pop(oldest)
            del self._bound[oldest]


def busy(session: Session) -> CursordError:
    advice = f"Wait for it, or end it with `cursord cancel {shlex.quote(session.name)}`."
    return CursordError(Code.SESSION_BUSY, f"Session {session.name!r} has a turn running. {advice}")


@contextlib.asynccontextmanager
async def open_sessions(journal: Journal, account: Account, config: TurnsConfig) -> AsyncIterator[Sessions]:
    """Leaving the block closes the Runs. Their turns stay in the journal, unfinished, for the next daemon."""
    async with trio.open_nursery() as nursery:
        sessions = Sessions(journal, account, config, nursery)
        nursery.start_soon(sessions.ledger.run)
        nursery.start_soon(sessions.janitor.run)
        try:
            yield sessions
        finally:
            nursery.cancel_scope.cancel()
