"""A session's binding: the part of its journal that is kept in memory, and who is attached to it."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Iterator

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import ContextUsage
from cursord.journal import Journal
from cursord.journal.rows import SessionRow
from cursord.sessions import rewind, transcript
from cursord.sessions.calls import Call
from cursord.sessions.entry import Entry, to_event
from cursord.sessions.shell_state import ShellState
from cursord.sessions.state import Checkpoint, Conversation, Setup
from cursord.sessions.turn import Turn, load_turn
from cursord.sessions.watcher import Watcher

BASE_WEIGHT, MARK_WEIGHT, CALL_WEIGHT = 4096, 400, 800  # Rough bytes in memory.


class Session:
    def __init__(self, name: str, journal: Journal) -> None:
        self.name = name
        self.journal = journal
        self.pins = 0
        self.loaded = False
        self.changing = trio.Lock()  # Held while a turn is started, or the session is forked, renamed or deleted.
        self._writing = trio.Lock()
        self.watchers: list[Watcher] = []
        self.owners: list[Watcher] = []  # Those who asked for the tools. The last one has them.
        self.parent: Session | None = None  # While it runs as a subagent.
        self.children: list[Session] = []
        self._clear()

    def _clear(self) -> None:
        self.id = self.journal.new_id()
        self.row: SessionRow | None = None  # None until its first turn.
        self.seq = 0
        self.setup = Setup()
        self.shell = ShellState()
        self.conversation: Conversation | None = None
        self.checkpoint: Checkpoint | None = None
        self.checkpoint_raw = b""
        self.turn: Turn | None = None
        self.document_bytes = 0
        self._marks: list[rewind.Mark] = []

    async def load(self, *, again: bool = False) -> None:
        async with self._writing:
            if self.loaded and not again:
                return
            self.loaded = False
            for watcher in self.watchers:
                watcher.restart()
            self._clear()
            if snapshot := await self.journal.snapshot(self.name):
                self.row, self.id, self.seq = snapshot.session, snapshot.session.id, snapshot.seq
                self.setup = msgspec.json.decode(snapshot.documents["setup"], type=Setup)
                self.conversation = msgspec.json.decode(
                    snapshot.documents.get("conversation", b"null"), type=Conversation | None
                )
                self.shell = msgspec.json.decode(snapshot.documents.get("shell", b"{}"), type=ShellState)
                self.document_bytes = len(snapshot.documents["setup"])
                if saved := snapshot.checkpoint:
                    self.checkpoint, self.checkpoint_raw = msgspec.json.decode(saved.state, type=Checkpoint), saved.raw
                self.turn = snapshot.turn and await load_turn(self, snapshot.turn)
            self.loaded = True
            for watcher in self.watchers:
                watcher.nudge()

    def existing(self) -> tuple[SessionRow, Turn]:
        if self.row is None or self.turn is None:
            raise CursordError(Code.NOT_FOUND, f"There is no session {self.name!r}. `cursord sessions` lists them.")
        return self.row, self.turn

    @property
    def weight(self) -> int:
        turn = self.turn.weight + CALL_WEIGHT * len(self.turn.book.calls) if self.turn else 0
        # Decoded JSON takes several times its text, and the conversation may hold a copy of the project's.
        return BASE_WEIGHT + 4 * self.document_bytes + len(self.checkpoint_raw) + MARK_WEIGHT * len(self._marks) + turn

    @property
    def root(self) -> Session:
        return self.parent.root if self.parent else self

    @property
    def owner(self) -> Watcher | None:
        owners = self.root.owners
        return owners[-1] if owners else None

    @property
    def abandoned(self) -> bool:
        """It waits on calls, its subagents' included, that nobody is there to answer."""
        return self.owner is None and any(self.calls_for_owner())

    @property
    def context(self) -> ContextUsage | None:
        if not (self.checkpoint and self.checkpoint.context):
            return None
        behind = self.turn is not None and self.turn.news_seq > self.checkpoint.seq
        return {**self.checkpoint.context, "stale": True} if behind else self.checkpoint.context

    def calls_for_owner(self) -> Iterator[tuple[Session, Call]]:
        if self.turn:
            yield from ((self, call) for call in self.turn.book.open.values() if not call.state.internal)
        for child in self.children:
            yield from child.calls_for_owner()

    @contextlib.asynccontextmanager
    async def writing(self) -> AsyncIterator[Entry]:
        """Journal first, then tell. What others may act on changes in `on_commit`, never before."""
        async with self._writing:
            entry = Entry(self.id, self.seq)
            try:
                yield entry
                if entry:
                    await self.journal.commit(entry)
            except BaseException:
                for undo in reversed(entry.on_failure):
                    undo()
                raise
            for apply in entry.on_commit:
                apply()
            self._publish(entry)

    def call_upwards(self) -> None:
        """A subagent may have calls: tell the owner, or else its ancestors, who need wait no longer."""
        if self.parent and self.owner:
            self.owner.nudge()
        elif self.parent and self.parent.turn:
            self.parent.turn.nudge()
            self.parent.call_upwards()

    def put_shell(self, entry: Entry, shell: ShellState) -> None:
        if shell != self.shell:
            entry.put_document("shell", shell)
            entry.on_commit.append(lambda: setattr(self, "shell", shell))

    def forget_checkpoint(self, entry: Entry) -> None:
        def forget() -> None:
            self.checkpoint, self.checkpoint_raw = None, b""

        entry.drop_checkpoint()
        entry.on_commit.append(forget)

    async def passages(self, after: int = 0) -> list[transcript.Passage]:
        return await self.journal.fold_events(self.id, after, transcript.KINDS, transcript.fold)

    async def marks(self) -> list[rewind.Mark]:
        """Only the latest passage is read again, so a turn's cost does not grow with the session."""
        marks = self._marks
        last = next((index for index in reversed(range(len(marks))) if marks[index].seq), None)
        kept, after = ([], 0) if last is None else (marks[:last], marks[last].seq - 1)
        fresh = await self.journal.fold_events(
            self.id,
            after,
            transcript.KINDS,
            lambda events: [rewind.mark(passage) for passage in transcript.fold(events)],
        )
        if self._marks is marks:
            self._marks = kept + fresh
        return kept + fresh

    def _publish(self, entry: Entry) -> None:
        if not entry.events:
            return
        self.seq = entry.seq
        if any(row.kind == "historyReplaced" for row in entry.events):
            self._marks = []
        events = [to_event(self.name, row) for row in entry.events]
        for watcher in self.watchers:
            watcher.push(events)
        if any(row.kind in ("toolCall", "interaction") for row in entry.events):
            self.call_upwards()
        if self.parent and (owner := self.owner):
            # What a read-only subagent is refused concerns the user only if their own choice of mode is the cause.
            limited = self.root.turn is not None and self.root.turn.row.mode != "agent"
            for event in events:
                refused = limited and event.get("notice", {}).get("code") == "REFUSED_BY_MODE"
                if "toolResult" in event or "answer" in event or refused:
                    owner.push_aside(event)
