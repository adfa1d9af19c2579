"""The daemon as Cursor's storage: one Run's blobs and checkpoints."""

from dataclasses import dataclass

import msgspec

from cursord.api.errors import CursordError
from cursord.journal.blobs import Shelf
from cursord.journal.rows import CheckpointRow
from cursord.sessions.entry import Entry
from cursord.sessions.state import Checkpoint
from cursord.sessions.turn import Turn
from cursord.wire import checkpoints, coverage
from cursord.wire.run import Phase, RunMachine
from cursord.wire.signals import BlobGiven, BlobWanted, Checkpointed

BATCH_BYTES = 1 << 20  # Blobs are read this much at a time, and only while the upload keeps up.
MAX_CANDIDATES = 4


@dataclass(slots=True, eq=False)
class Candidate:
    """A checkpoint that is not yet known to be complete and up to date."""

    signal: Checkpointed
    checkpoint: Checkpoint
    holds: set[str]  # Since the current checkpoint.
    said: int  # How many pieces of the Run's text came before it.
    has_output: bool
    is_last: bool  # It came after the turn's end, or its content shows all that came before it.
    missing: set[bytes] | None = None  # None until it has been checked.


class Keeper:
    def __init__(self, turn: Turn, conversation: str, machine: RunMachine) -> None:
        self._turn, self._conversation, self._machine = turn, conversation, machine
        self.wanted: list[BlobWanted] = []
        self.advanced = False  # A new checkpoint has become current.
        self.settled = False  # The current checkpoint is known to be no earlier than its arrival suggests.
        self._given: list[BlobGiven] = []
        self._candidates: list[Candidate] = []
        self._said: list[str] = []
        self._said_and_held = 0

    def note_text(self, text: str) -> None:
        self._said.append(text)

    def take(self, signal: BlobWanted | BlobGiven | Checkpointed, entry: Entry) -> None:
        turn = self._turn
        if isinstance(signal, BlobWanted):
            self.wanted.append(signal)
        elif isinstance(signal, BlobGiven):
            self._given.append(signal)
        elif len(signal.raw) > checkpoints.MAX_BYTES:
            entry.add_decision(turn.row.number, "evict", "the checkpoint is too large to send back")
        elif signal.raw:
            context = checkpoints.context_usage(signal.state)
            if context is None and (previous := turn.session.context):
                context = {**previous, "stale": True}
            open_calls = bool(signal.state.pending_tool_calls)
            cancelled = self._machine.phase in (Phase.CANCELLING, Phase.CANCELLED)
            checkpoint = Checkpoint(turn.state.origin, entry.seq, turn.state.told, open_calls, context, cancelled)
            holds = signal.holds.union(*(earlier.holds for earlier in self._candidates))
            ended = self._machine.phase is not Phase.OPEN
            candidate = Candidate(signal, checkpoint, holds, len(self._said), turn.has_output, is_last=ended)
            self._candidates = [*self._candidates, candidate][-MAX_CANDIDATES:]

    async def store(self, entry: Entry) -> None:
        """Store the blobs that came. A checkpoint that is not behind becomes current once its blobs are there."""
        given, self._given = self._given, []
        blobs = {blob.blob_id: blob.data for blob in given if blob.data is not None}
        session = self._turn.session
        due = [each for each in self._candidates if each.missing is None or not each.missing.isdisjoint(blobs)]

        def newest_complete(shelf: Shelf) -> Candidate | None:
            for candidate in reversed(due):
                candidate.missing = checkpoints.missing_blobs(candidate.signal.state, session.checkpoint_raw, shelf)
                if not candidate.missing and self._is_up_to_date(candidate, shelf):
                    return candidate
            return None

        problem, complete = "", None
        try:
            if blobs:
                complete = await session.journal.blobs.put(session.id, self._conversation, blobs, newest_complete)
            elif due:
                complete = await session.journal.blobs.inspect(self._conversation, newest_complete)
        except CursordError:
            problem = "the blob could not be stored"
            raise
        finally:
            for blob in given:
                self._machine.acknowledge_blob(blob.number, problem)
        if complete:
            del self._candidates[: self._candidates.index(complete) + 1]
            self._make_current(entry, complete)

    async def read_wanted(self) -> list[tuple[int, bytes | None]]:
        def read(shelf: Shelf) -> list[tuple[int, bytes | None]]:
            found, size = [], 0
            for request in self.wanted:
                found.append((request.number, data := shelf.get(request.blob_id)))
                if (size := size + len(data or b"")) >= BATCH_BYTES:
                    break
            return found

        found = await self._turn.session.journal.blobs.inspect(self._conversation, read)
        del self.wanted[: len(found)]
        return found

    def _is_up_to_date(self, candidate: Candidate, shelf: Shelf) -> bool:
        turn, state = self._turn, candidate.signal.state
        if turn.state.compacts:
            return True
        current = checkpoints.decode(turn.session.checkpoint_raw)
        # Half an answer that the user stopped is not worth a rebuild.
        text = "" if candidate.checkpoint.after_cancel else "".join(self._said[self._said_and_held : candidate.said])
        streamed = coverage.Streamed(
            text,
            results=[call_id for call_id in candidate.holds if turn.book.known_as(call_id)],
            steers=[steer.message.get("text", "") for steer in turn.state.steers if steer.id in candidate.holds],
        )
        behind = coverage.is_behind(state, current, streamed, shelf)
        candidate.is_last |= behind is False
        if behind or turn.has_checkpoint:
            return not behind
        unreadable_but_later = behind is None and candidate.has_output and state != current
        return unreadable_but_later or coverage.holds_request(state, current, shelf)

    def _make_current(self, entry: Entry, candidate: Candidate) -> None:
        turn, session = self._turn, self._turn.session
        signal, checkpoint, holds = candidate.signal, candidate.checkpoint, candidate.holds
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
            self.settled = candidate.is_last
            self._said_and_held = candidate.said

        def failed() -> None:
            for call in calls:
                call.state.held_by = ""

        entry.on_commit.append(made_current)
        entry.on_failure.append(failed)
