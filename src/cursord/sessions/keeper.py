"""The daemon as Cursor's storage: one Run's blobs and checkpoints."""

from collections import deque

import msgspec

from cursord.api.errors import CursordError
from cursord.journal.blobs import Shelf
from cursord.journal.rows import CheckpointRow
from cursord.sessions.entry import Entry
from cursord.sessions.state import Checkpoint
from cursord.sessions.turn import Turn
from cursord.wire import checkpoints
from cursord.wire.run import RunMachine
from cursord.wire.signals import BlobGiven, BlobWanted, Checkpointed

BATCH_BYTES = 1 << 20  # Blobs are read this much at a time, and only while the upload keeps up.


class Keeper:
    def __init__(self, turn: Turn, conversation: str, machine: RunMachine) -> None:
        self._turn, self._conversation, self._machine = turn, conversation, machine
        self.wanted: deque[BlobWanted] = deque()
        self.advanced = False  # A new checkpoint has become current.
        self._given: list[BlobGiven] = []
        self._candidate: tuple[Checkpointed, Checkpoint] | None = None
        self._missing: set[bytes] | None = None  # Of the candidate; None until it has been checked.
        self._holds: set[str] = set()

    def take(self, signal: BlobWanted | BlobGiven | Checkpointed, entry: Entry) -> None:
        turn = self._turn
        if isinstance(signal, BlobWanted):
            self.wanted.append(signal)
        elif isinstance(signal, BlobGiven):
            self._given.append(signal)
        elif len(signal.raw) > checkpoints.MAX_BYTES:
            entry.add_decision(turn.row.number, "evict", "the checkpoint is too large to send back")
            self._candidate = None
        elif turn.has_checkpoint or signal.raw != turn.session.checkpoint_raw:  # An echo lacks the user's message.
            context = checkpoints.context_usage(signal.state)
            if context is None and (previous := turn.session.context):
                context = {**previous, "stale": True}
            open_calls = bool(signal.state.pending_tool_calls)
            self._candidate = signal, Checkpoint(turn.state.origin, entry.seq, turn.state.told, open_calls, context)
            self._missing = None
            self._holds |= signal.holds

    async def store(self, entry: Entry) -> None:
        """Store the blobs that came. A checkpoint becomes current once all that it needs is there."""
        given, self._given = self._given, []
        blobs = {blob.blob_id: blob.data for blob in given if blob.data is not None}
        session = self._turn.session
        due = self._candidate is not None and (self._missing is None or not self._missing.isdisjoint(blobs))

        def check(shelf: Shelf) -> set[bytes] | None:
            if not (due and self._candidate):
                return self._missing
            return checkpoints.missing_blobs(self._candidate[0].state, session.checkpoint_raw, shelf)

        problem = ""
        try:
            if blobs:
                self._missing = await session.journal.blobs.put(session.id, self._conversation, blobs, check)
            elif due:
                self._missing = await session.journal.blobs.inspect(self._conversation, check)
        except CursordError:
            problem = "the blob could not be stored"
            raise
        finally:
            for blob in given:
                self._machine.acknowledge_blob(blob.number, problem)
        if self._candidate and not self._missing:
            self._make_current(entry, *self._candidate)

    async def read_wanted(self) -> list[tuple[int, bytes | None]]:
        def read(shelf: Shelf) -> list[tuple[int, bytes | None]]:
            found, size = [], 0
            while self.wanted and size < BATCH_BYTES:
                request = self.wanted.popleft()
                found.append((request.number, data := shelf.get(request.blob_id)))
                size += len(data or b"")
            return found

        return await self._turn.session.journal.blobs.inspect(self._conversation, read)

    def _make_current(self, entry: Entry, signal: Checkpointed, checkpoint: Checkpoint) -> None:
        turn, session = self._turn, self._turn.session
        holds, self._holds, self._candidate = self._holds, set(), None
        calls = [call for upstream_id in holds for call in turn.book.known_as(upstream_id)]
        for call in calls:
            call.state.held_by = "checkpoint"
            entry.put_call(call.to_row())
        if steers := [steer for steer in turn.state.steers if steer.id in holds]:
            for steer in steers:
                steer.held = True
            turn.save(entry)
        entry.put_checkpoint(CheckpointRow(self._conversation, msgspec.json.encode(checkpoint), signal.raw))

        def made_current() -> None:
            self.advanced |= signal.raw != session.checkpoint_raw
            session.checkpoint, session.checkpoint_raw = checkpoint, signal.raw

        def failed() -> None:
            for call in calls:
                call.state.held_by = ""

        entry.on_commit.append(made_current)
        entry.on_failure.append(failed)
