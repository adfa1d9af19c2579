"""What passes between a Run and the turn's runner: events come up, and commands go down."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import cast

from cursord.api.errors import Code, CursordError
from cursord.api.messages import ContextUsage, Event, Message, Usage
from cursord.channels.setup import Setup
from cursord.channels.tools.requests import Reply, Request

CONNECTION_FAULTS = (Code.INTERRUPTED, Code.OFFLINE, Code.STALLED)
MAX_TOKENS = 2**32 - 1  # The most that a field of Usage holds.


@dataclass(frozen=True, slots=True)
class Output:
    """Something for the session's clients, such as text, thinking or a notice."""

    event: Event


@dataclass(frozen=True, slots=True)
class StepStarted:
    """The model has begun another step that has calls in it."""


@dataclass(frozen=True, slots=True)
class CallRequested:
    """One of the model's calls needs something, and waits for a ToolReply with this ticket.

    A call can need several things in turn: an edit reads its file, and then changes it.
    """

    ticket: int
    request: Request
    call_id: str  # The model's id for the call.
    step: int  # Counted within this Run.
    number: int = 0  # The channel's own. The same call under another number asks how things are now.
    is_poll: bool = False  # One of the reads by which the model waits for a command.


@dataclass(frozen=True, slots=True)
class CallWithdrawn:
    """The reply to this ticket is no longer wanted."""

    ticket: int


@dataclass(frozen=True, slots=True)
class CallRefused:
    """A request was refused, or failed before any client saw it."""

    by_model: bool  # If not, Cursor may have made it by itself.


@dataclass(frozen=True, slots=True)
class CallFinished:
    """This call will ask for nothing more, so those that are queued behind it may go ahead."""

    call_id: str


@dataclass(frozen=True, slots=True)
class BatchClosed:
    """No further call is expected until those that are open have been answered."""


@dataclass(frozen=True, slots=True)
class CancelRequested:
    """The user's answer to an interaction means that the turn must stop."""


@dataclass(frozen=True, slots=True)
class CheckpointSeen:
    """Marks a checkpoint's place among the events. It cannot be used before CheckpointStored, which may never come."""

    number: int


@dataclass(frozen=True, slots=True)
class CheckpointStored:
    """The checkpoint is complete, and holds all that came before it was seen."""

    number: int
    raw: bytes
    holds: frozenset[str] = frozenset()  # The ids of the calls and steering messages that it is the first to hold.
    context: ContextUsage | None = None
    has_open_calls: bool = False
    after_cancel: bool = False
    verified: bool = True  # If not, only the order of arrival says what it holds, and a better one may follow.


@dataclass(frozen=True, slots=True)
class CheckpointDropped:
    reason: str


@dataclass(frozen=True, slots=True)
class TurnFinished:
    """The model has ended the turn. Checkpoints may still follow."""

    usage: Usage
    wrote_call: bool = False  # Its answer is a tool call that was written as text.


@dataclass(frozen=True, slots=True)
class Closed:
    """A Run's last event. With no error and no TurnFinished before it, the Run was cancelled or parked too long."""

    error: CursordError | None = None
    got_response: bool = True
    reached_model: bool = False  # The model thought, spoke or began a call, so some of the allowance is spent.
    unsafe_to_repeat: bool = False  # The same request would cause something to happen again.

    @property
    def turned_away(self) -> bool:
        """Cursor refused the request before the model did anything, so nothing was billed."""
        return self.error is not None and self.error.code not in CONNECTION_FAULTS and not self.unsafe_to_repeat


RunEvent = (
    Output
    | StepStarted
    | CallRequested
    | CallWithdrawn
    | CallRefused
    | CallFinished
    | BatchClosed
    | CancelRequested
    | CheckpointSeen
    | CheckpointStored
    | CheckpointDropped
    | TurnFinished
    | Closed
)


def usage_of(counts: Mapping[str, int]) -> Usage:
    """From the counts that Cursor gives at the end of a turn, whose input includes the cache's."""
    own = {name: count for name, count in counts.items() if name in Usage.__annotations__}
    if "inputTokens" in own:
        own["inputTokens"] -= own.get("cacheReadTokens", 0) + own.get("cacheWriteTokens", 0)
    return cast(Usage, {name: min(max(int(count), 0), MAX_TOKENS) for name, count in own.items()})


def may_hand_out_calls(events: Iterable[RunEvent]) -> bool:
    """If so, BatchClosed must wait for a later list: a reply from the record can lead at once to another request."""
    return any(isinstance(event, CallRequested | CallFinished) for event in events)


@dataclass(frozen=True, slots=True)
class ToolReply:
    ticket: int
    reply: Reply


@dataclass(frozen=True, slots=True)
class Steer:
    """A message for the model, to be read at its next step."""

    id: str
    message: Message


@dataclass(frozen=True, slots=True)
class ToolsChanged:
    """A stateless host can change its tools in mid-turn."""

    setup: Setup


@dataclass(frozen=True, slots=True)
class Cancel:
    """Stop the model. The Run goes on only to deliver its last checkpoint, and then Closed."""


Command = ToolReply | Steer | ToolsChanged | Cancel
