"""A turn's tool calls and interactions, and the rules by which a repeated one finds its record."""

import itertools
import secrets
from collections.abc import Iterable
from typing import Any

import msgspec

from cursord.api import messages
from cursord.journal.rows import CallRow
from cursord.sessions.state import CallState, digest
from cursord.wire.asking import Ask
from cursord.wire.offer import INTERACTIONS

# A model that writes the same command again seldom words these the same.
INCIDENTAL = ("description", "timeoutMs", "backgroundAfterMs")
LOOKING_TOOLS = ("read", "grep", "glob", "ls", "diagnostics", "shell_output")
POLL_PREFIX = "cr_" + "0" * 16  # A poll leaves no record, so a late answer to one is known by its id alone.


class Call:
    __slots__ = ("body", "id", "reserved_for", "seq", "state", "turn")

    def __init__(self, call_id: str, turn: int, seq: int, state: CallState) -> None:
        self.id, self.turn, self.seq, self.state = call_id, turn, seq, state
        self.body: messages.Call | None = None  # Set while it is journalled and unanswered.
        self.reserved_for: object = None  # The owner for whom it is not a redelivery.

    @classmethod
    def from_row(cls, row: CallRow) -> "Call":
        return cls(row.id, row.turn, row.seq, msgspec.json.decode(row.state, type=CallState))

    @classmethod
    def poll(cls, ask: Ask, turn: int, seq: int) -> "Call":
        """One read of a wait. It is open until it is answered, and is never journalled."""
        call = cls(POLL_PREFIX + secrets.token_hex(8), turn, seq, CallState(ask.name, "", [], 0, builtin=True))
        call.body = {"id": call.id, "name": ask.name, "arguments": dict(ask.arguments), "builtin": True, "poll": True}
        return call

    def to_row(self, **changed: Any) -> CallRow:
        return CallRow(
            self.id, self.turn, self.seq, msgspec.json.encode(msgspec.structs.replace(self.state, **changed))
        )

    @property
    def is_poll(self) -> bool:
        return self.id.startswith(POLL_PREFIX)

    @property
    def only_looks(self) -> bool:
        """Whether asking again may give another answer, and can do no harm."""
        return self.state.builtin and self.state.name in LOOKING_TOOLS and self.state.extent != "whole"

    @property
    def is_interaction(self) -> bool:
        return self.state.builtin and self.state.name in INTERACTIONS

    @property
    def is_void(self) -> bool:
        """Closed with no answer, and harmless to ask afresh."""
        return (self.state.unanswered or self.state.withdrawn) and not self.state.changes

    @property
    def must_be_asked_again(self) -> bool:
        """Whether, after a resume, Cursor has to ask for this for the model to know all that it should."""
        state = self.state
        if state.held_by or state.withdrawn or self.is_void or state.extent == "whole":
            return False
        if state.background and not state.result_seq:
            return False
        return not (self.is_interaction and state.name == "mode_switch")  # A repeat is approved without asking.


class CallBook:
    def __init__(self, calls: Iterable[Call] = ()) -> None:
        self.calls: dict[str, Call] = {}
        self.open: dict[str, Call] = {}
        self.step = 0
        self._by_upstream_id: dict[str, list[Call]] = {}
        self._step_marker: object = None
        self._repeatable: list[Call] = []
        self._repeated: set[Call] = set()
        self._changed_in: object = None  # The step of the first new change since the recovery.
        self._owed: set[Call] = set()
        for call in calls:
            self._index(call)

    @property
    def owes_results(self) -> bool:
        """A resumed Run has not asked for something that its checkpoint lacks."""
        return bool(self._owed)

    @property
    def all_held(self) -> bool:
        return all(
            call.state.held_by or call.state.withdrawn or call.state.extent == "whole" for call in self.calls.values()
        )

    def known_as(self, upstream_id: str) -> list[Call]:
        return self._by_upstream_id.get(upstream_id, [])

    @property
    def blocks_turn(self) -> bool:
        return any(not call.state.background for call in self.open.values())

    @property
    def repeatable_steps(self) -> int:
        return len({call.state.step for call in self._repeatable})

    def superseded(self, read: Call) -> bool:
        """Whether a change to the file was handed out after this read."""
        later = itertools.takewhile(lambda call: call is not read, reversed(self.calls.values()))
        return any(call.state.changes and call.state.subject == read.state.subject for call in later)

    def edit_ids(self) -> list[str]:
        return [
            name for call in self.calls.values() if call.state.extent == "whole" for name in call.state.upstream_ids
        ]

    def expect_resume(self) -> None:
        """Cursor may now ask again, under any id, for whatever its checkpoint lacks."""
        calls, self._changed_in = self.calls.values(), None
        self._owed = {call for call in calls if call.must_be_asked_again}
        self._repeatable = [call for call in calls if not call.state.held_by or self._interrupted(call)]

    def expect_rebuild(self) -> list[Call]:
        """The model now sees every result, but may still repeat its last step. Returns the calls that changed."""
        self._owed, self._repeatable, self._changed_in = set(), [], None
        for call in filter(self._interrupted, self.calls.values()):
            if call.state.changes:
                self._forget_what_was_seen()
            self._repeatable.append(call)
        unheld = [call for call in self.calls.values() if not call.state.held_by]
        for call in unheld:
            call.state.held_by = "transcript"
        return unheld

    def join(self, upstream_id: str, ask: Ask, step_marker: object) -> Call | None:
        """Find the record that this request repeats."""
        if self._changed_in not in (None, step_marker):
            self._repeatable = []
        signature = _signature(ask)
        candidates = (*self.known_as(upstream_id), *self._repeatable)
        call = next((call for call in candidates if call.state.signature == signature and not call.is_void), None)
        if call is None:
            return None
        self._owed.discard(call)
        if call in self._repeatable:
            self._repeatable.remove(call)
            self._repeated.add(call)
            if call.state.step == self.step:
                self._step_marker = step_marker
        if upstream_id not in call.state.upstream_ids:
            call.state.upstream_ids.append(upstream_id)
            self._by_upstream_id.setdefault(upstream_id, []).append(call)
        return call

    def add(self, upstream_id: str, ask: Ask, step_marker: object, turn: int, seq: int) -> Call:
        self.step += step_marker != self._step_marker
        self._step_marker = step_marker
        if ask.changes:
            self._forget_what_was_seen()
        # The write of a repeated edit is no new call. And one step's calls come in any order, so the rest of
        # this one may still be repeats.
        if (
            ask.changes
            and self._changed_in is None
            and not any(call in self._repeated for call in self.known_as(upstream_id))
        ):
            self._changed_in = step_marker
        state = CallState(ask.name, _signature(ask), [upstream_id], self.step, ask.builtin, ask.changes)
        state.subject, state.background = ask.path, ask.is_interaction and bool(ask.arguments.get("nonBlocking"))
        if ask.builtin and ask.name == "read":
            ranged = "offset" in ask.arguments or "limit" in ask.arguments
            state.extent = "whole" if ask.arguments.get("whole") else "range" if ranged else ""
        call = Call(f"cr_{secrets.token_hex(16)}", turn, seq, state)
        self._index(call)
        return call

    def discard(self, call: Call) -> None:
        """Forget a call that the journal could not take."""
        del self.calls[call.id]
        for upstream_id in call.state.upstream_ids:
            self._by_upstream_id[upstream_id].remove(call)

    def _forget_what_was_seen(self) -> None:
        """What was merely looked at before a change may look different now."""
        self._repeatable = [
            call
            for call in self._repeatable
            if call.state.changes or call.state.extent == "whole" or call.is_interaction
        ]

    def _interrupted(self, call: Call) -> bool:
        return call.state.step == self.step and call.state.held_by != "checkpoint"

    def _index(self, call: Call) -> None:
        self.calls[call.id] = call
        self.step = max(self.step, call.state.step)
        for upstream_id in call.state.upstream_ids:
            self._by_upstream_id.setdefault(upstream_id, []).append(call)


def _signature(ask: Ask) -> str:
    incidental = INCIDENTAL if ask.builtin else ()
    return digest(
        [ask.name, ask.builtin, {key: value for key, value in ask.arguments.items() if key not in incidental}]
    )
