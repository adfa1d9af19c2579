"""Which sessions are in memory, and which turns have a runner."""

import contextlib
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Mapping

import trio

from cursord.api.errors import Code, CursordError
from cursord.channels.base import Channel
from cursord.config.turns import TurnsConfig
from cursord.journal import Journal, reports
from cursord.journal.search import SearchIndex
from cursord.sessions.inbox import Items
from cursord.sessions.mailbox import Reconsider, Stop, StopLingering
from cursord.sessions.retention import searchable
from cursord.sessions.retention.archive import Archive
from cursord.sessions.retention.ledger import Ledger
from cursord.sessions.retention.sweeper import Sweeper
from cursord.sessions.running.runner import Environment, TurnRunner
from cursord.sessions.session import Session
from cursord.sessions.start import validation
from cursord.sessions.start.attaching import Clients
from cursord.sessions.start.continuing import TurnContinuer
from cursord.sessions.start.starting import TurnStarter
from cursord.sessions.start.subagents import Subagents
from cursord.sessions.turn import Stage, Turn


class Sessions:
    """The top of the stack. It is the `Directory` and the `Runners` of `interfaces`, and builds the layers below.

    A session is in memory while it is in use or has a runner. After that, the most recent ones stay as a cache.
    """

    def __init__(
        self, journal: Journal, channels: Mapping[str, Channel], config: TurnsConfig, nursery: trio.Nursery
    ) -> None:
        self.channels = channels
        self.starter = TurnStarter(self, self, channels, config)
        self.continuer = TurnContinuer(self, self.starter)
        self.clients = Clients(self, self)
        self.items = Items(journal, self)
        self.archive = Archive(self, self)
        self.ledger = Ledger(journal, channels[config.channel].account)
        self.index = SearchIndex(journal.db, searchable.KINDS, searchable.fold)
        self.sweeper = Sweeper(journal, self, self.archive, self.index)
        self._environment = Environment(
            channels, config, Subagents(self, self, self.starter, config), self.ledger.notify
        )
        self._journal = journal
        self._config = config
        self._nursery = nursery
        self._runners: set[TurnRunner] = set()
        self._in_memory: dict[str, Session] = {}
        self._users: Counter[str] = Counter()
        self._idle: dict[str, int] = {}  # Names and weights, the least recently used first.
        self._idle_weight = 0
        self.last_used = trio.current_time()

    def __len__(self) -> int:
        return len(self._in_memory)

    @property
    def idle(self) -> bool:
        return not self._users

    @property
    def active_turns(self) -> int:
        return sum(runner.turn.stage is Stage.RUNNING for runner in self._runners)

    @property
    def parked_runs(self) -> int:
        return sum(runner.is_parked for runner in self._runners)

    @contextlib.asynccontextmanager
    async def use(self, name: str) -> AsyncIterator[Session]:
        if (session := self._in_memory.get(name)) is None:
            session = self._in_memory[name] = Session(validation.check_name(name), self._journal)
        self._pin(session)
        try:
            if not session.loaded:
                await session.load()
            yield session
        finally:
            self._unpin(session)

    def in_memory(self, name: str) -> Session | None:
        """The session, unless that would take loading it. One that is not in memory has no runner and no client."""
        return self._in_memory.get(name)

    def users_of(self, session: Session) -> int:
        return self._users[session.name]

    def running(self) -> Iterable[Session]:
        return [runner.session for runner in self._runners]

    def wake(self, session: Session, predecessor: Turn | None = None) -> None:
        turn = session.turn
        if turn is None or turn.is_over or self._nursery.cancel_scope.cancel_called:
            return
        for child in session.children:
            self.wake(child)
        if turn.has_runner:
            turn.mailbox.post(Reconsider())
            return
        runner = TurnRunner(session, turn, self._environment, predecessor)
        self._runners.add(runner)
        self._pin(session)
        self._nursery.start_soon(self._run, runner)

    async def wake_family(self, session: Session) -> None:
        self.wake(session)
        row = session.record.row
        parent = row and row.parent
        if not parent or session.parent:
            return
        if name := await self._journal.db.read(lambda db: reports.name_of(db, parent)):
            async with self.use(name) as waiting:
                await self.wake_family(waiting)

    async def cancel(self, session: Session, stop: Stop | None = None) -> None:
        """Only a runner ends a turn, so one that has none is given one, which finds the Stop waiting."""
        turn = session.turn
        while turn and not turn.is_over:
            self.wake(session)
            if not turn.has_runner:
                raise CursordError(Code.DAEMON_UNAVAILABLE, "The daemon is stopping. Try again.", retryable=True)
            turn.mailbox.post(stop or Stop())
            await turn.moved()
            if turn.fault:
                raise turn.fault

    async def drain(self, session: Session) -> None:
        for turn in [runner.turn for runner in self._runners if runner.session is session]:
            while turn.has_runner:
                turn.mailbox.post(StopLingering())
                await turn.moved()

    def check_capacity(self, session: Session) -> None:
        active = len(self._runners) - bool(session.turn and session.turn.has_runner)
        if active >= self._config.max_active:
            message = f"{active} turns are active already. Cancel some, or raise turns.max_active."
            raise CursordError(Code.LIMIT_EXCEEDED, message, retryable=True)

    async def _run(self, runner: TurnRunner) -> None:
        try:
            await runner.run()
        finally:
            self._runners.remove(runner)
            if runner.turn.mailbox:  # A client came just as the turn was left to wait.
                self.wake(runner.session)
            self._unpin(runner.session)
            self.sweeper.notify()

    def _pin(self, session: Session) -> None:
        self._users[session.name] += 1
        self._idle_weight -= self._idle.pop(session.name, 0)

    def _unpin(self, session: Session) -> None:
        name = session.name
        self._users[name] -= 1
        if self._users[name]:
            return
        del self._users[name]
        self.last_used = trio.current_time()
        if not (session.loaded and session.record.row):
            del self._in_memory[name]
            return
        self._idle[name] = session.weight
        self._idle_weight += self._idle[name]
        while len(self._idle) > self._config.idle_sessions or self._idle_weight > self._config.idle_sessions_mib << 20:
            oldest = next(iter(self._idle))
            self._idle_weight -= self._idle.pop(oldest)
            del self._in_memory[oldest]


@contextlib.asynccontextmanager
async def open_sessions(
    journal: Journal, channels: Mapping[str, Channel], config: TurnsConfig
) -> AsyncIterator[Sessions]:
    """Leaving the block closes the Runs. Their turns stay in the journal, unfinished, for the next daemon."""
    async with trio.open_nursery() as nursery:
        sessions = Sessions(journal, channels, config, nursery)
        nursery.start_soon(sessions.ledger.run)
        nursery.start_soon(sessions.sweeper.run)
        try:
            yield sessions
        finally:
            nursery.cancel_scope.cancel()
