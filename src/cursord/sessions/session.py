"""A session in memory: its records, its latest turn, and who is attached to it."""

import contextlib
import dataclasses
import itertools
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Protocol, cast

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Event
from cursord.channels.setup import Conversation, Setup
from cursord.journal import Journal
from cursord.journal.handover import QuickLock
from cursord.journal.rows import EventRow, SessionRow, Snapshot, TurnRow, turn_id
from cursord.sessions import fingerprints, transcript
from cursord.sessions.calls import Call, CallLog
from cursord.sessions.mailbox import Reconsider
from cursord.sessions.notes import Note
from cursord.sessions.records import OUTPUT, SessionRecord, TurnRecord
from cursord.sessions.shell_state import ShellState
from cursord.sessions.state import Checkpoint, TurnState
from cursord.sessions.transaction import Transaction
from cursord.sessions.turn import Turn

BASE_WEIGHT = 4096  # Rough bytes in memory.
RECENT_EVENTS = 8
FINGERPRINT_WEIGHT = 400

Change = Callable[[Transaction], Awaitable[None]]


class Subscriber(Protocol):
    """An attached client, as its session sees it. No method blocks."""

    owner_id: str
    claims_steps: bool

    def push(self, events: list[Event]) -> None: ...

    def push_unjournalled(self, event: Event) -> None: ...

    def notify(self) -> None: ...

    def restart(self) -> None: ...


class Session:
    """A name, and what the journal has under it, which may be nothing yet. It changes only through `transaction`."""

    def __init__(self, name: str, journal: Journal) -> None:
        self.name = name
        self.journal = journal
        self.loaded = False
        self.record = SessionRecord(journal.new_id())
        self.turn: Turn | None = None
        self.changing = trio.Lock()
        """Held while a turn is started, or the session is forked, renamed or deleted."""
        self.watchers: list[Subscriber] = []
        self.parent: Session | None = None
        """Set while it runs as a subagent."""
        self.children: list[Session] = []
        self._owners: list[Subscriber] = []  # The watchers that asked for the tools. The last one has them.
        self._writing = QuickLock()
        self._waiting_changes: list[Change] = []
        self._change: trio.Event | None = None
        # A stateless host attaches anew for each step of a turn. These spare it a read of the journal.
        self.recent_events: list[Event] = []
        self._fingerprints: list[fingerprints.Fingerprint] = []
        self._fingerprinted_seq = 0  # They take in the events up to here.
        self._reshaped_seq = 0  # Of the last event that can change them.

    async def load(self, *, again: bool = False) -> None:
        """Read the session from the journal. Do so `again` once its name stands for something else there."""
        async with self._writing:
            if self.loaded and not again:
                return
            self.loaded = False
            for watcher in self.watchers:
                watcher.restart()
            self.record = SessionRecord(self.journal.new_id())
            self.turn = None
            self._fingerprints = []
            self._reshaped_seq = 0
            self.recent_events = []
            if snapshot := await self.journal.snapshot(self.name):
                self.turn = snapshot.turn and await _load_turn(self.journal, snapshot.session.id, snapshot.turn)
                self.record = _record_of(snapshot)
            self.loaded = True
            for watcher in self.watchers:
                watcher.notify()

    def existing(self) -> tuple[SessionRow, Turn]:
        """Raises NOT_FOUND unless the session has had a turn."""
        if self.record.row is None or self.turn is None:
            raise CursordError(Code.NOT_FOUND, f"There is no session {self.name!r}. `cursord sessions` lists them.")
        return self.record.row, self.turn

    @property
    def weight(self) -> int:
        # Decoded JSON takes several times its text, and the conversation may hold a copy of the project's.
        stored = 4 * self.record.setup_bytes + len(self.record.checkpoint_raw)
        return (
            BASE_WEIGHT + stored + FINGERPRINT_WEIGHT * len(self._fingerprints) + (self.turn.weight if self.turn else 0)
        )

    @property
    def root(self) -> "Session":
        return self.parent.root if self.parent else self

    @property
    def owner(self) -> Subscriber | None:
        """The client that runs its tools. A subagent's go to its parent's owner."""
        owners = self.root._owners
        return owners[-1] if owners else None

    @property
    def abandoned(self) -> bool:
        """It waits on calls, its subagents' included, that nobody is there to answer."""
        return self.owner is None and any(self.calls_for_owner())

    def calls_for_owner(self) -> Iterator[tuple["Session", Call]]:
        if self.turn:
            yield from ((self, call) for call in self.turn.calls.open.values() if not call.state.internal)
        for child in self.children:
            yield from child.calls_for_owner()

    @contextlib.asynccontextmanager
    async def transaction(self, turn: Turn | None = None) -> AsyncIterator[Transaction]:
        """Commits at the end of the block, unless it raises. Raises STORAGE if the commit fails.

        It is about the latest turn, unless `turn` names an earlier one whose Run is still closing.
        """
        async with self._writing:
            await trio.lowlevel.checkpoint_if_cancelled()
            turn = turn or self.turn
            transaction = Transaction(self.record, turn)
            yield transaction
            if changes := transaction.finish():
                await self.journal.commit(changes)
            self._apply(transaction, turn)

    async def commit_with_others(self, change: Change) -> None:
        """Commit a change, and with it those that wait behind it, so that they share one sync.

        Each is made again in its own turn, so it must do nothing the second time. It may raise CursordError only
        before it has changed anything.
        """
        self._waiting_changes.append(change)
        try:
            async with self.transaction() as transaction:
                await change(transaction)
                for other in [other for other in self._waiting_changes if other is not change]:
                    await trio.lowlevel.checkpoint()  # Each may be large, and other clients must not wait for all.
                    with contextlib.suppress(CursordError):  # Its own caller will be told.
                        await other(transaction)
        finally:
            self._waiting_changes.remove(change)

    def next_change(self) -> trio.Event:
        """An event that is set at the next commit that changes a call, or when the tools pass to another owner."""
        if self._change is None:
            self._change = trio.Event()
        return self._change

    def add_owner(self, watcher: Subscriber) -> None:
        """The same id means the same client, whose old connection has yet to be found dead."""
        others = [other for other in self._owners if not (watcher.owner_id and other.owner_id == watcher.owner_id)]
        self._owners = [*others, watcher]
        self._note_change(in_subagents=True)

    def remove_owner(self, watcher: Subscriber) -> None:
        if watcher in self._owners:
            self._owners.remove(watcher)
            self._after_owner_left()
            self._note_change(in_subagents=True)

    def keep_only_owner(self, owner_id: str) -> None:
        self._owners = [watcher for watcher in self._owners if watcher.owner_id == owner_id]

    def offer_calls(self) -> None:
        """Tell the owner that there may be calls for it. With none, the ancestors need wait no longer."""
        self._note_change()
        if self.owner:
            self.owner.notify()
        elif self.parent and self.parent.turn:
            self.parent.turn.mailbox.post(Reconsider())
            self.parent.offer_calls()

    async def exchanges(self, after: int = 0, until: int = 0) -> list[transcript.Exchange]:
        """The transcript, from the events past `after`, and up to `until` if that is given."""

        def fold(events: Iterator[EventRow]) -> list[transcript.Exchange]:
            return transcript.fold(itertools.takewhile(lambda event: event.seq <= until, events) if until else events)

        return await self.journal.fold_events(self.record.id, after, transcript.KINDS, fold)

    async def fingerprints(self) -> list[fingerprints.Fingerprint]:
        """Only the latest exchange is read again, and not at each step, so a step's cost stays the same."""
        known = self._fingerprints
        if known and not known[-1].silent and self._fingerprinted_seq >= self._reshaped_seq:
            return known
        seq = self.record.seq
        last = next((index for index in reversed(range(len(known))) if known[index].seq), None)
        kept = known[: last or 0]
        after = 0 if last is None else known[last].seq - 1
        fresh = await self.journal.fold_events(self.record.id, after, transcript.KINDS, fingerprints.fold)
        if self._fingerprints is known:
            self._fingerprints = kept + fresh
            self._fingerprinted_seq = seq
        return kept + fresh

    def _note_change(self, *, in_subagents: bool = False) -> None:
        if self._change is not None:
            self._change.set()
            self._change = None
        for child in self.children if in_subagents else ():
            child._note_change(in_subagents=True)

    def _after_owner_left(self) -> None:
        if self.owner:
            self.owner.notify()
        elif self.turn and self.turn.has_runner:
            self.turn.mailbox.post(Reconsider())
        for child in self.children:
            child._after_owner_left()

    def _apply(self, transaction: Transaction, turn: Turn | None) -> None:
        self.record = transaction.session
        if transaction.begins_turn:
            self.turn = Turn(transaction.turn, transaction.calls)
        elif turn:
            turn.record = transaction.turn
            for call in transaction.changed_calls.values():
                turn.calls.put(call)
            for mail in transaction.posts:
                turn.mailbox.post(mail)
        if transaction.events:
            self._publish(transaction.events)
        if transaction.changed_calls:
            self._note_change()
        if any(call.body for call in transaction.changed_calls.values()):
            self.offer_calls()

    def _publish(self, rows: list[EventRow]) -> None:
        if any(row.kind == "historyReplaced" for row in rows):
            self._fingerprints = []
        events = [to_event(self.name, row) for row in rows]
        if any(row.kind in fingerprints.RESHAPING_KINDS for row in rows):
            self._reshaped_seq = rows[-1].seq
            self.recent_events = []
        elif self.record.setup.batches and self.turn and not self.turn.is_over:
            self.recent_events = [*self.recent_events, *events][-RECENT_EVENTS:]
        for watcher in self.watchers:
            watcher.push(events)
        if self.parent and (owner := self.owner):
            for event in filter(self._concerns_owner, events):
                owner.push_unjournalled(event)

    def _concerns_owner(self, event: Event) -> bool:
        """Which of a subagent's events the client that runs its tools is sent."""
        code = event.get("notice", {}).get("code")
        if code == "REFUSED_BY_MODE":  # It matters only if the user's own mode is the cause.
            return self.root.turn is not None and self.root.turn.record.row.mode != "agent"
        kinds = ("toolResult", "answer", "retrying", "itemPosted", "itemAnswered")
        return code in ("WAITING_FOR_TOOLS", "MODEL_ADJUSTED", "DECLINED") or any(kind in event for kind in kinds)


def to_event(session: str, row: EventRow) -> Event:
    return cast(Event, {"session": session, "turnId": turn_id(row.turn), "seq": row.seq, row.kind: row.body})


def _record_of(snapshot: Snapshot) -> SessionRecord:
    documents = snapshot.documents
    saved = snapshot.checkpoint
    return SessionRecord(
        id=snapshot.session.id,
        row=snapshot.session,
        seq=snapshot.seq,
        setup=msgspec.json.decode(documents["setup"], type=Setup),
        setup_bytes=len(documents["setup"]),
        shell=msgspec.json.decode(documents.get("shell", b"{}"), type=ShellState),
        notes=msgspec.json.decode(documents.get("notes", b"[]"), type=list[Note]),
        conversation=msgspec.json.decode(documents.get("conversation", b"null"), type=Conversation | None),
        checkpoint=msgspec.json.decode(saved.state, type=Checkpoint) if saved else None,
        checkpoint_raw=saved.raw if saved else b"",
    )


async def _load_turn(journal: Journal, session: int, row: TurnRow) -> Turn:
    state = msgspec.json.decode(row.state, type=TurnState)
    message = transcript.user_message(await journal.event_body(session, state.origin_seq))
    calls = CallLog()
    for call in map(Call.from_row, await journal.calls(session, state.origin)):
        body = None if call.state.result_seq else await journal.event_body(session, call.seq)
        calls.put(dataclasses.replace(call, body=body))

    def with_events(events: Iterator[EventRow]) -> TurnRecord:
        record = TurnRecord(row._replace(state=b""), state, message, msgspec.json.decode(row.ending or b"null"))
        for event in events:
            record = record.after_event(event.kind, event.seq)
        return record

    return Turn(await journal.fold_events(session, state.origin_seq, OUTPUT, with_events), calls)
