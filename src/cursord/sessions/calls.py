"""The call log: a turn's tool calls and interactions, and the rules by which a repeated one finds its record.

Theory of operation. A call is journalled before any client sees it, and its result before the model does. When a Run
breaks, the next one may ask for some of the same calls again, and no tool may run twice. So each request is first
looked up in the log, in one of two ways:

- By id. The same id with the same arguments is the same call, at any time in the turn.
- By arguments alone, since a resumed or rebuilt model gives its calls new ids. That is right only while the model is
  catching up, so `Replay` allows it once for each call that the new Run lacks, and stops at the end of the first step
  that makes a new change. After that, the same command twice is two executions.

A call is *held* once a checkpoint or a rebuilt transcript is known to contain its result. After a resume, any call
that is not held is *owed*: if the Run ends without asking for it, the model never saw that result.
"""

import dataclasses
import itertools
import secrets
from collections import ChainMap
from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any

import msgspec

from cursord.api import messages
from cursord.api.tool_facts import INTERACTIONS, REPEATABLE
from cursord.channels.tools.requests import ToolRequest
from cursord.channels.tools.results import Extent
from cursord.journal.rows import CallRow
from cursord.sessions.state import ID_PREFIX, CallState, digest

# A model that writes the same command again seldom words these the same.
INCIDENTAL = ("description", "timeoutMs", "backgroundAfterMs")
POLL_PREFIX = ID_PREFIX + "0" * 16  # A poll leaves no record, so a late answer to one is known by its id alone.


@dataclasses.dataclass(frozen=True, slots=True)
class Call:
    """One tool call or interaction, as it stood at some commit."""

    id: str
    turn: int
    seq: int
    state: CallState
    body: messages.Call | None = None  # Set while it is open, which is to say unanswered.
    first_owner: object = None  # The one for whom it is not a redelivery.

    @classmethod
    def from_row(cls, row: CallRow) -> "Call":
        return cls(row.id, row.turn, row.seq, msgspec.json.decode(row.state, type=CallState))

    @classmethod
    def new(cls, request: ToolRequest, upstream_id: str, *, turn: int, seq: int, step: int) -> "Call":
        state = CallState(
            request.name,
            _signature(request),
            [upstream_id],
            step,
            request.builtin,
            request.changes,
            subject=request.path,
            extent=_extent(request),
            background=request.is_interaction and bool(request.arguments.get("nonBlocking")),
        )
        call_id = ID_PREFIX + secrets.token_hex(16)
        return cls(call_id, turn, seq, state, _body(call_id, request))

    @classmethod
    def poll(cls, request: ToolRequest, *, turn: int, seq: int) -> "Call":
        """One read of a wait. It is open until it is answered, and is never journalled."""
        call_id = POLL_PREFIX + secrets.token_hex(8)
        state = CallState(request.name, "", [], 0, builtin=True)
        return cls(call_id, turn, seq, state, {**_body(call_id, request), "poll": True})

    def to_row(self) -> CallRow:
        return CallRow(self.id, self.turn, self.seq, msgspec.json.encode(self.state))

    def with_state(self, **state: Any) -> "Call":
        """A copy, with these fields of its state changed."""
        return dataclasses.replace(self, state=msgspec.structs.replace(self.state, **state))

    def is_builtin(self, name: str) -> bool:
        return self.state.builtin and self.state.name == name

    @property
    def is_poll(self) -> bool:
        return self.id.startswith(POLL_PREFIX)

    @property
    def is_interaction(self) -> bool:
        return self.state.builtin and self.state.name in INTERACTIONS

    @property
    def is_edit_read(self) -> bool:
        """The first half of an edit, which the model never sees."""
        return self.state.extent == "whole"

    @property
    def only_looks(self) -> bool:
        """Whether asking again may give another answer, and can do no harm."""
        return self.state.builtin and self.state.name in REPEATABLE and not self.is_edit_read

    @property
    def never_ran(self) -> bool:
        """Of a call that no client has answered: it waits for the user, or no client was ever given it."""
        return self.state.unstarted or (self.state.holder is None and not self.state.internal)

    @property
    def is_harmless_twice(self) -> bool:
        return self.is_interaction or (self.state.builtin and self.state.name in REPEATABLE)

    @property
    def is_void(self) -> bool:
        """Closed with no answer, and harmless to ask afresh."""
        return (self.state.unanswered or self.state.withdrawn) and (self.never_ran or not self.state.changes)

    @property
    def is_news_to_model(self) -> bool:
        """Whether the model is meant to see its result, and is not known to have it."""
        return not (self.state.held_by or self.state.withdrawn or self.is_edit_read)

    @property
    def is_owed_after_resume(self) -> bool:
        if not self.is_news_to_model or self.is_void or (self.state.background and not self.state.result_seq):
            return False
        return not self.is_builtin("mode_switch")  # A repeat is approved without asking.


class CallLog:
    """The calls of a turn and of the turns that retry it, in order.

    A transaction works on a `draft`, which shows the log with its own changes on top. The log adopts those after the
    commit.
    """

    def __init__(self, calls: Iterable[Call] = ()) -> None:
        self.open: dict[str, Call] = {}
        self.last_step = 0
        self._calls: MutableMapping[str, Call] = {}
        self._by_upstream_id: MutableMapping[str, tuple[str, ...]] = {}
        for call in calls:
            self.put(call)

    def __iter__(self) -> Iterator[Call]:
        return iter(self._calls.values())

    def __len__(self) -> int:
        return len(self._calls)

    def get(self, call_id: str) -> Call | None:
        return self.open.get(call_id) or self._calls.get(call_id)

    def known_as(self, upstream_id: str) -> list[Call]:
        """The calls that the model's call of this id has made. An edit makes two."""
        return [self._calls[call_id] for call_id in self._by_upstream_id.get(upstream_id, ())]

    @property
    def blocks_turn(self) -> bool:
        return any(not call.state.background for call in self.open.values())

    def superseded(self, read: Call) -> bool:
        """Whether a change to the file was handed out after this read."""
        later = itertools.dropwhile(lambda call: call.seq <= read.seq, self)
        return any(call.state.changes and call.state.subject == read.state.subject for call in later)

    def put(self, call: Call) -> None:
        """Add a call, or replace it with a later version of itself."""
        if call.body:
            self.open[call.id] = call
        else:
            self.open.pop(call.id, None)
        if call.is_poll:
            return
        self._calls[call.id] = call
        self.last_step = max(self.last_step, call.state.step)
        for upstream_id in call.state.upstream_ids:
            known = self._by_upstream_id.get(upstream_id, ())
            if call.id not in known:
                self._by_upstream_id[upstream_id] = (*known, call.id)

    def draft(self) -> "CallLog":
        draft = CallLog()
        draft.open = dict(self.open)
        draft.last_step = self.last_step
        draft._calls = ChainMap({}, self._calls)
        draft._by_upstream_id = ChainMap({}, self._by_upstream_id)
        return draft


class Replay:
    """One Run's view of which recorded calls its model may still repeat under new ids, and which it owes."""

    def __init__(self, log: CallLog, *, resuming: bool) -> None:
        self._owed = [call.id for call in log if resuming and call.is_owed_after_resume]
        self._repeatable: list[Call] = []
        self._repeated: list[str] = []
        self._interrupted_step = log.last_step
        self._run_step: int | None = None  # This Run's number for the log's last step.
        self._changed_in: int | None = None  # This Run's step with the first new change.
        for call in log:
            # Even a model that is given every result may repeat the step that was interrupted.
            interrupted = call.state.step == log.last_step and call.state.held_by != "checkpoint"
            if interrupted and call.state.changes and not resuming:
                self._forget_reads()
            if interrupted or (resuming and not call.state.held_by):
                self._repeatable.append(call)
        self.repeatable_steps = len({call.state.step for call in self._repeatable})

    @property
    def owes_results(self) -> bool:
        """A resumed Run has not asked for something that its checkpoint lacks."""
        return bool(self._owed)

    def find(self, log: CallLog, upstream_id: str, request: ToolRequest, run_step: int) -> Call | None:
        """The call that this request repeats, as the log is to have it from now on."""
        if self._changed_in not in (None, run_step):
            self._repeatable = []
        signature = _signature(request)
        candidates = (*log.known_as(upstream_id), *self._repeatable)
        matching = (log.get(call.id) for call in candidates if call.state.signature == signature)
        found = next((call for call in matching if call and not call.is_void), None)
        if found is None:
            return None
        if found.id in self._owed:
            self._owed.remove(found.id)
        if any(call.id == found.id for call in self._repeatable):
            self._repeatable = [call for call in self._repeatable if call.id != found.id]
            self._repeated.append(found.id)
            if log.last_step > self._interrupted_step:
                # This Run has made new calls. Left behind them, this one would run again after another break.
                found = found.with_state(step=self._enter_step(log, run_step))
            elif found.state.step == log.last_step:
                self._run_step = run_step
        return found

    def place(self, log: CallLog, upstream_id: str, request: ToolRequest, run_step: int) -> int:
        """Take note of a request that repeats nothing, and return the step of the turn that it belongs to."""
        step = self._enter_step(log, run_step)
        if request.changes:
            self._forget_reads()
            # The write of a repeated edit is no new call. And a step's calls come in any order, so the rest of this
            # step may still be repeats.
            ends_repeated_edit = any(call.id in self._repeated for call in log.known_as(upstream_id))
            if self._changed_in is None and not ends_repeated_edit:
                self._changed_in = run_step
        return step

    def _enter_step(self, log: CallLog, run_step: int) -> int:
        """The turn's number for this step of the Run."""
        step = log.last_step + (run_step != self._run_step)
        self._run_step = run_step
        return step

    def _forget_reads(self) -> None:
        """Stop replaying earlier reads: a change may have altered their results."""
        self._repeatable = [
            call for call in self._repeatable if call.state.changes or call.is_edit_read or call.is_interaction
        ]


def _signature(request: ToolRequest) -> str:
    incidental = INCIDENTAL if request.builtin else ()
    arguments = {key: value for key, value in request.arguments.items() if key not in incidental}
    return digest([request.name, request.builtin, arguments])


def _extent(request: ToolRequest) -> Extent:
    if not (request.builtin and request.name == "read"):
        return ""
    if request.arguments.get("whole"):
        return "whole"
    return "range" if "offset" in request.arguments or "limit" in request.arguments else ""


def _body(call_id: str, request: ToolRequest) -> messages.Call:
    body: messages.Call = {"id": call_id, "name": request.name, "arguments": dict(request.arguments)}
    if request.builtin:
        body["builtin"] = True
    return body
