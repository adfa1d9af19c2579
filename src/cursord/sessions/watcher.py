"""One attached client's view of a session."""

import bisect
import dataclasses
import operator
from typing import NamedTuple

import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Event
from cursord.journal.rows import EventRow
from cursord.sessions.calls import Call
from cursord.sessions.inbox import settle_item
from cursord.sessions.session import Session, to_event

MAX_QUEUED = 256  # A client that falls further behind reads the journal, so it costs a Run nothing.


class _Former(NamedTuple):
    """A session that has been renamed or deleted, as it stood then."""

    id: int
    seq: int
    queued: list[Event]


class Watcher:
    """Iterate for batches of events. Cancelling a wait loses nothing.

    While it owns the tools, it also gets each open call, once, marked `execute`. Raises NOT_FOUND if the session is
    deleted before the client has read all of it.
    """

    __slots__ = (
        "_changed",
        "_former",
        "_offered",
        "_queued",
        "_unjournalled",
        "claims_steps",
        "cursor",
        "owner_id",
        "session",
    )

    def __init__(self, session: Session, after: int, owner_id: str, *, claims_steps: bool = False) -> None:
        self.session = session
        self.cursor = min(after, session.record.seq)
        self.owner_id = owner_id
        self.claims_steps = claims_steps and bool(owner_id)  # A claim names its owner.
        self._queued: list[Event] = []
        self._former: list[_Former] = []
        self._unjournalled: list[Event] = []
        self._offered: set[str] = set()
        self._changed = trio.Event()

    def push(self, events: list[Event]) -> None:
        if len(self._queued) > MAX_QUEUED:
            self._queued = []
        self._queued += events
        self.notify()

    def push_unjournalled(self, event: Event) -> None:
        """Send an event that is not in this session's journal, after those that are."""
        self._unjournalled.append(event)
        self.notify()

    def notify(self) -> None:
        self._changed.set()

    def restart(self) -> None:
        """The name is about to stand for another session. What is still unread of the old one comes first."""
        self._former.append(_Former(self.session.record.id, self.session.record.seq, self._queued))
        self._queued = []

    def __aiter__(self) -> "Watcher":
        return self

    async def __anext__(self) -> list[Event]:
        while True:
            if self._changed.is_set():
                self._changed = trio.Event()
            if batch := await self._next_batch():
                return batch
            await self._changed.wait()

    async def _next_batch(self) -> list[Event]:
        while self._former:
            if self.cursor < self._former[0].seq:
                return await self._rest_of(self._former[0])
            del self._former[0]
            self.cursor = 0
        events = await self._unread(self.session.record.id, self.session.record.seq, self._queued)
        cursor = events[-1]["seq"] if events else self.cursor
        offers = await self._new_offers(cursor)
        self.cursor = cursor
        self._queued = _after(self._queued, cursor)
        if offers:
            events = self._with_offers(events, offers)
        if cursor >= self.session.record.seq:
            events = events + self._unjournalled
            self._unjournalled = []
        return events

    async def _unread(self, session_id: int, last: int, queued: list[Event]) -> list[Event]:
        events = _after(queued, self.cursor)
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

    def _with_offers(self, events: list[Event], offers: list[Event]) -> list[Event]:
        """An offer takes the place of its event. Older calls come before the events, and those of subagents after."""

        def is_journalled_here(offer: Event) -> bool:
            return offer["session"] == self.session.name and not offer.get("toolCall", {}).get("poll")

        own = {offer["seq"]: offer for offer in offers if is_journalled_here(offer)}
        events = [own.pop(event["seq"], event) for event in events]
        return [*own.values(), *events, *(offer for offer in offers if not is_journalled_here(offer))]

    async def _new_offers(self, cursor: int) -> list[Event]:
        """The open calls that this client, if it owns the tools, has yet to be given."""
        if self.session.owner is not self:
            return []
        wanted = [
            (session, call)
            for session, call in self.session.calls_for_owner()
            if call.id not in self._offered and (session is not self.session or call.seq <= cursor)
        ]
        for session, call in wanted:
            if call.is_poll:
                continue
            if call.state.holder not in ("", self.owner_id):
                await self._record_delivery(session, call.id)
            elif call.state.changes and call.first_owner is not self and not self.claims_steps:
                await _sync(session, call.id)
        if self.session.owner is not self:
            return []
        # Some may have been answered meanwhile.
        still_open = {call.id: call for _, call in self.session.calls_for_owner()}
        offers = [self._offer(session, still_open[call.id]) for session, call in wanted if call.id in still_open]
        self._offered = self._offered.union(call.id for _, call in wanted) & still_open.keys()
        return offers

    async def _record_delivery(self, session: Session, call_id: str) -> None:
        """It is journalled first, or a crash could hide from the next owner that the call may have run."""
        async with session.transaction() as transaction:
            if call := transaction.calls.open.get(call_id):
                if await settle_item(session, transaction, call):
                    return
                first = call.state.holder is None or call.state.unstarted
                call = call.with_state(holder=self.owner_id if first else "", unstarted=False)
                transaction.put_call(dataclasses.replace(call, first_owner=self if first else None))
                transaction.changes.durable = True

    def _offer(self, session: Session, call: Call) -> Event:
        body = {**(call.body or {}), "execute": True}
        is_its_own = call.first_owner is self or (self.owner_id and call.state.holder == self.owner_id)
        if not (is_its_own or call.is_poll):
            body["redelivered"] = True
        elif call.state.accepted:
            body["approvedEarlier"] = True
        kind = "interaction" if call.is_interaction else "toolCall"
        return to_event(session.name, EventRow(call.seq, call.turn, kind, body))


async def _sync(session: Session, call_id: str) -> None:
    """A call that was made for a client that claims its steps may not be on the disk yet."""
    async with session.transaction() as transaction:
        if call := transaction.calls.open.get(call_id):
            transaction.put_call(call)
            transaction.changes.durable = True


def _after(events: list[Event], seq: int) -> list[Event]:
    return events[bisect.bisect_right(events, seq, key=operator.itemgetter("seq")) :]
