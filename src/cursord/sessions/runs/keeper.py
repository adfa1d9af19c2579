"""The daemon as Cursor's storage: one Run's blobs and checkpoints."""

from dataclasses import dataclass

import msgspec

from cursord.api.errors import CursordError
from cursord.journal.blobs import Shelf
from cursord.journal.rows import CheckpointRow
from cursord.sessions.entry import Entry
from cursord.sessions.state import Checkpoint
from cursord.sessions.turn import Turn
from cursord.wire import checkpoints
from cursord.wire.run import Phase, RunMachine
from cursord.wire.signals import BlobGiven, BlobWanted, Checkpointed

BATCH_BYTES = 1 << 20  # Blobs are read this much at a time, and only while the upload keeps up.
MAX_CANDIDATES = 4


@dataclass(slots=True, eq=False)
class Candidate:
    """A checkpoint that is not yet known to be complete."""

    signal: Checkpointed
    checkpoint: Checkpoint
    holds: set[str]  # Since the current checkpoint.
    missing: set[bytes] | None = None  # None until it has been checked.


class Keeper:
    def __init__(self, turn: Turn, conversation: str, machine: RunMachine) -> None:
        self._turn, self._conversation, self._machine = turn, conversation, machine
        self.wanted: list[BlobWanted] = []
        self.advanced = False  # A new checkpoint has become current.
        self._given: list[BlobGiven] = []
        self._candidates: list[Candidate] = []

    def take(self, signal: BlobWanted | BlobGiven | Checkpointed, entry: Entry) -> None:
        turn = self._turn
        if isinstance(signal, BlobWanted):
            self.wanted.append(signal)
        elif isinstance(signal, BlobGiven):
            self._given.append(signal)
        elif len(signal.raw) > checkpoints.MAX_BYTES:
            entry.add_decision(turn.row.number, "evict", "the checkpoint is too large to send back")
        elif not self._is_echo(signal):
            context = checkpoints.context_usage(signal.state)
            if context is None and (previous := turn.session.context):
                context = {**previous, "stale": True}
            open_calls = bool(signal.state.pending_tool_calls)
            cancelled = self._machine.phase in (Phase.CANCELLING, Phase.CANCELLED)
            checkpoint = Checkpoint(turn.state.origin, entry.seq, turn.state.told, open_calls, context, cancelled)
            holds = signal.holds.union(*(earlier.holds for earlier in self._candidates))
            self._candidates = [*self._candidates, Candidate(signal, checkpoint, holds)][-MAX_CANDIDATES:]

    def _is_echo(self, signal: Checkpointed) -> bool:
        """The last turn's checkpoint, sent back before this turn's message is in it."""
        turn, raw = self._turn, self._turn.session.checkpoint_raw
        if turn.has_checkpoint or turn.has_output or turn.state.compacts or not raw:
            return not signal.raw
        prompt = signal.state.root_prompt_messages_json
        return signal.raw == raw or bool(prompt and prompt == checkpoints.decode(raw).root_prompt_messages_json)

    async def store(self, entry: Entry) -> None:
        """Store the blobs that came. A checkpoint becomes current once all that it needs is there."""
        given, self._given = self._given, []
        blobs = {blob.blob_id: blob.data for blob in given if blob.data is not None}
        session = self._turn.session
        due = [each for each in self._candidates if each.missing is None or not each.missing.isdisjoint(blobs)]

        def newest_complete(shelf: Shelf) -> Candidate | None:
            for candidate in reversed(due):
                candidate.missing = checkpoints.missing_blobs(candidate.signal.state, session.checkpoint_raw, shelf)
                if not candidate.missing:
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
            self._make_current(entry, complete.signal, complete.checkpoint, complete.holds)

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

    def _make_current(self, entry: Entry, signal: Checkpointed, checkpoint: Checkpoint, holds: set[str]) -> None:
        turn, session = self._turn, self._turn.session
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
