"""The daemon as Cursor's storage: one Run's blobs and checkpoints."""

import itertools
from dataclasses import dataclass

from cursord.channels import checkpoints, coverage
from cursord.channels.agent.signals import BlobGiven, BlobWanted, Checkpointed
from cursord.channels.base import Action, Blobs, ConversationStore
from cursord.channels.events import (
    CallRequested,
    CheckpointDropped,
    CheckpointSeen,
    CheckpointStored,
    Output,
    RunEvent,
    Steer,
)
from cursord.channels.tools.requests import ToolRequest

BATCH_BYTES = 1 << 20  # Blobs are read this much at a time, and only while the upload keeps up.
MAX_CANDIDATES = 4


@dataclass(slots=True, eq=False)
class Candidate:
    """A checkpoint that is not yet known to be complete and up to date."""

    number: int
    signal: Checkpointed
    holds: frozenset[str]  # Since the current checkpoint.
    said: int  # How many pieces of the Run's text came before it.
    after_output: bool
    missing: set[bytes] | None = None  # None until it has been checked.
    was_read: bool = False  # Its content showed all that came before it.


class CheckpointStore:
    """Stores the blobs that Cursor writes, and picks the checkpoints that can be gone on from.

    A checkpoint becomes current once every blob that it names is stored, unless it is behind the stream. Until then
    its predecessor stands. To tell what is behind, the store is shown the Run's events and steering messages.
    """

    def __init__(self, store: ConversationStore, current: bytes, action: Action) -> None:
        self.wanted: list[BlobWanted] = []
        self._store = store
        self._current = current
        self._compacts = action is Action.COMPACT
        self._holds_request = action is Action.RESUME
        self._candidates: list[Candidate] = []
        self._numbers = itertools.count()
        self._said: list[str] = []
        self._said_and_held = 0
        self._calls: set[str] = set()
        self._completed: set[str] = set()
        self._steers: dict[str, str] = {}

    def observe(self, seen: RunEvent | Steer) -> None:
        match seen:
            case Output({"text": {"text": str(text)}}):
                self._said.append(text)
            case CallRequested(request=ToolRequest(), is_poll=False):
                self._calls.add(seen.call_id)
            case Steer():
                self._steers[seen.id] = seen.message.get("text", "")

    def consider(self, signal: Checkpointed) -> list[RunEvent]:
        self._completed |= signal.completed
        if len(signal.raw) > checkpoints.MAX_BYTES:
            return [CheckpointDropped("the checkpoint is too large to send back")]
        if not signal.raw:
            return []
        holds = frozenset(signal.holds).union(*(earlier.holds for earlier in self._candidates))
        candidate = Candidate(next(self._numbers), signal, holds, len(self._said), bool(self._said or self._calls))
        self._candidates = [*self._candidates, candidate][-MAX_CANDIDATES:]
        return [CheckpointSeen(candidate.number)]

    async def save(self, given: list[BlobGiven]) -> list[RunEvent]:
        """Store these blobs, and report the newest checkpoint that has become usable. Raises STORAGE."""
        blobs = {blob.blob_id: blob.data for blob in given if blob.data is not None}
        due = [each for each in self._candidates if each.missing is None or not each.missing.isdisjoint(blobs)]
        if not (blobs or due):
            return []
        usable = await self._store.with_blobs(blobs, lambda stored: self._newest_usable(due, stored))
        return [self._make_current(usable)] if usable else []

    async def read_wanted(self) -> list[tuple[int, bytes | None]]:
        """The next batch of the blobs that Cursor asked for, each with its request's number. Raises STORAGE."""

        def read(stored: Blobs) -> list[tuple[int, bytes | None]]:
            found = []
            size = 0
            for request in self.wanted:
                data = stored.get(request.blob_id)
                found.append((request.number, data))
                size += len(data or b"")
                if size >= BATCH_BYTES:
                    break
            return found

        found = await self._store.with_blobs({}, read)
        del self.wanted[: len(found)]
        return found

    def _newest_usable(self, due: list[Candidate], stored: Blobs) -> Candidate | None:
        for candidate in reversed(due):
            candidate.missing = checkpoints.missing_blobs(candidate.signal.state, self._current, stored)
            if not candidate.missing and self._is_up_to_date(candidate, stored):
                return candidate
        return None

    def _is_up_to_date(self, candidate: Candidate, stored: Blobs) -> bool:
        if self._compacts:
            return True
        state = candidate.signal.state
        current = checkpoints.decode(self._current)
        # Half an answer that the user stopped is not worth a rebuild.
        text = "" if candidate.signal.after_cancel else "".join(self._said[self._said_and_held : candidate.said])
        steers = [self._steers[steer] for steer in candidate.holds & self._steers.keys()]
        results = candidate.holds & self._calls
        # The result of a refused call, or of Cursor's own tool, must not pass for a client's. They can be told apart
        # only if Cursor has shown the client's calls under the ids that their requests had.
        other_calls = self._completed - self._calls if results <= self._completed else set()
        streamed = coverage.Streamed(text, results, steers, other_calls)
        behind = coverage.is_behind(state, current, streamed, stored)
        candidate.was_read = behind is False
        if behind or self._holds_request:
            return not behind
        unreadable_but_later = behind is None and candidate.after_output and state != current
        return unreadable_but_later or coverage.holds_request(state, current, stored)

    def _make_current(self, candidate: Candidate) -> CheckpointStored:
        signal = candidate.signal
        del self._candidates[: self._candidates.index(candidate) + 1]
        self._current = signal.raw
        self._holds_request = True
        self._said_and_held = candidate.said
        return CheckpointStored(
            candidate.number,
            signal.raw,
            candidate.holds,
            checkpoints.context_usage(signal.state),
            has_open_calls=bool(signal.state.pending_tool_calls),
            after_cancel=signal.after_cancel,
            verified=candidate.was_read or signal.after_end or signal.after_cancel,
        )
