"""One attached client's view of a session."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Event
from cursord.journal.rows import EventRow
from cursord.sessions.bell import Bell
from cursord.sessions.calls import Call
from cursord.sessions.entry import to_event

if TYPE_CHECKING:
    from cursord.sessions.session import Session

MAX_QUEUED = 256  # A client that falls further behind reads the journal, so it costs a Run nothing.


class _Former(NamedTuple):
    """A session that has been renamed or deleted, as it stood then."""

    id: int
    seq: int
    queued: list[Event]


class Watcher:
    """Iterate for batches of events. Cancelling a wait loses nothing."""

    __slots__ = ("_asides", "_bell", "_former", "_offered", "_queued", "cursor", "owner_id", "session")

    def __init__(self, session: Session, after: int, owner_id: str) -> None:
        self.session = session
        self.cursor = min(after, session.seq)
        self.owner_id = owner_id
        self._queued: list[Event] = []
        self._former: list[_Former] = []
        self._asides: list[Event] = []
        self._offered: set[str] = set()
        self._bell = Bell()

    def push(self, events: list[Event]) -> None:
        if len(self._queued) > MAX_QUEUED:
            self._queued = []
        self._queued += events
        self.nudge()

    def push_aside(self, event: Event) -> None:
        """Send an event that is not in this session's journal, after those that are."""
        self._asides.append(event)
        self.nudge()

    def nudge(self) -> None:
        self._bell.ring()

    def restart(self) -> None:
        """The name is about to stand for another session. What is unread of the old one comes first."""
        self._former.append(_Former(self.session.id, self.session.seq, self._queued))
        self._queued = []

    def __aiter__(self) -> Watcher:
        return self

    async def __anext__(self) -> list[Event]:
        while True:
            self._bell.silence()
            if batch := await self._next_batch():
                return batch
            await self._bell.wait()

    async def _next_batch(self) -> list[Event]:
        session = self.session
        while self._former:
            if self.cursor < self._former[0].seq:
                return await self._rest_of(self._former[0])
            del self._former[0]
            self.cursor = 0
        events = await self._unread(session.id, session.seq, self._queued)
        cursor = events[-1]["seq"] if events else self.cursor
        offers = await self._claim_calls(cursor)
        self.cursor = cursor
        self._queued = [event for event in self._queued if event["seq"] > cursor]
        if offers:
            own = {offer["seq"]: offer for offer in offers if self._is_journalled_here(offer)}
            events = [own.pop(event["seq"], event) for event in events]
            events = [*own.values(), *events, *(offer for offer in offers if not self._is_journalled_here(offer))]
        if cursor >= session.seq:
            events, self._asides = events + self._asides, []
        return events

    async def _unread(self, session_id: int, last: int, queued: list[Event]) -> list[Event]:
        events = [event for event in queued if event["seq"] > self.cursor]
        if self.cursor < last and not (events and events[0]["seq"] == self.cursor + 1):
            page = await self.session.journal.event_page(session_id, self.cursor, last)
            events = [to_event(self.session.name, row) for row in page]
        return events

    async def _rest_of(self, former: _Former) -> list[Event]:
        events = await self._unread(*former)
        if not events or events[0]["seq"] != self.cursor + 1:
            message = f"The session {self.session.name!r} was deleted before all of its output had been read."
            raise CursordError(Code.NOT_FOUND, message)
        self.cursor = events[-1]["seq"]
        return events

    def _is_journalled_here(self, offer: Event) -> bool:
        return offer["session"] == self.session.name and not offer.get("toolCall", {}).get("poll")

    async def _claim_calls(self, cursor: int) -> list[Event]:
        """The unanswered calls that this client, if it owns the tools, has yet to be given."""
        if self.session.owner is not self:
            return []
        wanted = [
            (session, call)
            for session, call in self.session.calls_for_owner()
            if call.id not in self._offered and (session is not self.session or call.seq <= cursor)
        ]
        for session, call in wanted:
            if not call.is_poll and call.state.holder not in ("", self.owner_id):
                await self._record_delivery(session, call)
        self._offered &= {call.id for _, call in self.session.calls_for_owner()}
        offers = [self._offer(session, call) for session, call in wanted if call.body]
        return offers if self.session.owner is self else []

    async def _record_delivery(self, session: Session, call: Call) -> None:
        """Journalled first, or a crash could hide from the next owner that the call may have run."""
        async with session.writing() as entry:
            first = call.state.holder is None
            holder = self.owner_id if first else ""
            entry.put_call(call.to_row(holder=holder))
            entry.durable = True

            def delivered() -> None:
                call.state.holder, call.reserved_for = holder, self if first else None

            entry.on_commit.append(delivered)

    def _offer(self, session: Session, call: Call) -> Event:
        if self.session.owner is self:
            self._offered.add(call.id)
        body = {**(call.body or {}), "execute": True}
        is_its_own = call.reserved_for is self or (self.owner_id and call.state.holder == self.owner_id)
        if not (is_its_own or call.is_poll):
            body["redelivered"] = True
        return to_event(
            session.name, EventRow(call.seq, call.turn, "interaction" if call.is_interaction else "toolCall", body)
        )
