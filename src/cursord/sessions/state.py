"""What the journal keeps of a session, as JSON. A new field needs a default; any other change needs a migration."""

import hashlib
from typing import Literal

import msgspec

from cursord.account import Selection
from cursord.api.messages import ContextUsage, InteractionAnswer, ItemAnswer, Message, Usage
from cursord.channels.tools.results import Extent

ID_PREFIX = "cr_"  # Of the ids that the daemon gives to calls.


def digest(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value, order="sorted"), digest_size=16).hexdigest()


def acceptance(answer: ItemAnswer | InteractionAnswer) -> str:
    """A digest of what an answer agrees to. Empty for a refusal."""
    if choices := answer.get("choices"):
        return digest(choices)
    return "approved" if answer.get("approved") else ""


class Checkpoint(msgspec.Struct, frozen=True, omit_defaults=True):
    """What is known of the channel's latest checkpoint, whose own bytes are opaque."""

    turn: int  # The `origin` of the turn that it belongs to.
    seq: int  # The last event before it arrived.
    told: tuple[str, str]  # Digests of the system prompt and tool guidance that the model has by now.
    has_open_calls: bool = False
    context: ContextUsage | None = None
    after_cancel: bool = False  # It takes half an answer for the whole, so it can be continued but not resumed.


class SteeringMessage(msgspec.Struct, frozen=True, omit_defaults=True):
    """A message that was added to a running turn."""

    id: str
    message: Message
    request_id: str = ""
    held: bool = False  # A checkpoint or a rebuilt history has it.
    rule: str = ""  # The digest of the rule that it states, if it is ours and not the user's. No transcript has it.


class Leftover(msgspec.Struct, frozen=True, omit_defaults=True):
    """An earlier message that never reached the model."""

    message: Message
    background: bool = False  # Its own turn came to nothing, so it is not to be taken as a request.


class TurnState(msgspec.Struct, frozen=True, omit_defaults=True):
    """What a turn needs in order to go on after a restart, besides its events and its calls."""

    selection: Selection
    origin: int  # A retry is a new turn that goes on with the work of this one.
    origin_seq: int
    told: tuple[str, str] = ("", "")
    # Why the checkpoint from before this turn cannot be continued.
    rebuild_reason: str = msgspec.field(default="", name="gap")
    leftovers: list[Leftover] = msgspec.field(default=[], name="lead")
    steers: list[SteeringMessage] = []
    told_rules: list[str] = []  # The digests of the rules that earlier turns have steered into the conversation.
    deadline: float = 0
    max_steps: int = 0
    steps: int = 0  # The top turn's count, as of this turn's latest step. It is kept only under a limit.
    compacts: bool = False
    capture: bool = False
    shows_all_tools: bool = False  # Cursor refused a Run that asked it to hide some.
    answered: bool = False  # The model has ended it, so it must never run again.
    usage: Usage = {}
    trim: int = 0  # How much of the history is left out, as a `trimming.Trim`.
    stopped_calls: str = ""  # After a cancel, a report of the calls that its checkpoint lacks.
    run_id: str = ""  # Every Run of the turn has it, so that Cursor can tell a retry from a new request.


class CallState(msgspec.Struct, frozen=True, omit_defaults=True):
    """What it takes to recognise a call when it is asked again, and to know who may have run it."""

    name: str
    signature: str
    upstream_ids: list[str]
    step: int
    builtin: bool = False
    changes: bool = False
    subject: str = ""  # The path of a file tool, or the session of a subagent.
    extent: Extent = ""
    background: bool = False  # A question that the model does not wait for.
    internal: bool = False  # The daemon runs it: a subagent.
    holder: str | None = None  # The one owner id that it has gone to; "" for an anonymous owner, or several.
    steps_claimed: int = 0  # Its holder may have taken this many.
    item: str = ""  # The id of the inbox item that it has, or last had.
    accepted: str = ""  # The `acceptance` of that item's answer.
    unstarted: bool = False  # Its holder has stopped to ask the user, and has not been cleared to act.
    result_seq: int = 0
    result_digest: str = ""
    unanswered: bool = False  # The turn ended first, and the result only says so.
    held_by: Literal["", "checkpoint", "transcript"] = ""  # Where Cursor has its result from, if it has for certain.
    withdrawn: bool = False  # Cursor wants no result.
