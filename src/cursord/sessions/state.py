"""What the journal keeps of a session, as JSON. A new field needs a default; any other change needs a migration."""

import hashlib
from typing import Literal

import msgspec

from cursord.account import Selection
from cursord.api.messages import ContextUsage, Message, ModelOptions, ProjectContext, Tool, Usage


def digest(value: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(value, order="sorted"), digest_size=16).hexdigest()


class Setup(msgspec.Struct, frozen=True, omit_defaults=True):
    """What the latest turn's caller brought. It seldom changes, so it is stored apart from the turn."""

    cwd: str = ""
    system: str = ""
    tools: list[Tool] = []
    capabilities: frozenset[str] = frozenset()
    project: ProjectContext = {}
    model_options: dict[str, ModelOptions] = {}
    batches: bool = False
    hide_native_tools: bool = False
    replacements: dict[str, str] = {}
    compacts_history: bool = False
    channel: str = "agent"
    shell_variables: list[str] = []


class Conversation(msgspec.Struct, frozen=True, omit_defaults=True):
    """One of Cursor's conversations, with what must stay byte-identical for as long as it lasts."""

    id: str
    group_id: str
    account: str
    cwd: str
    rules: tuple[str, str]
    project: ProjectContext = {}


class Checkpoint(msgspec.Struct, frozen=True, omit_defaults=True):
    turn: int  # The `origin` of the turn that it belongs to.
    seq: int  # The last event before it arrived.
    told: tuple[str, str]  # Digests of the system prompt and tool guidance that the model has by now.
    has_open_calls: bool = False
    context: ContextUsage | None = None
    after_cancel: bool = False  # It takes half an answer for the whole, so it can be continued but not resumed.


class Steer(msgspec.Struct, omit_defaults=True):
    id: str
    message: Message
    request_id: str = ""
    held: bool = False  # A checkpoint or a rebuilt history has it.


class Leftover(msgspec.Struct, frozen=True, omit_defaults=True):
    """An earlier message that never reached the model."""

    message: Message
    background: bool = False  # Its own turn came to nothing, so it is not to be taken as a request.


class TurnState(msgspec.Struct, omit_defaults=True):
    selection: Selection
    origin: int  # A retry is a new turn that goes on with the work of this one.
    origin_seq: int
    told: tuple[str, str] = ("", "")
    gap: str = ""  # Why the checkpoint from before this turn cannot be continued.
    lead: list[Leftover] = []
    steers: list[Steer] = []
    deadline: float = 0
    max_steps: int = 0
    compacts: bool = False
    capture: bool = False
    shows_all_tools: bool = False  # Cursor refused a Run that asked it to hide some.
    answered: bool = False  # Cursor has ended it, so it must never run again.
    usage: Usage = {}
    trim: int = 0  # How much of the history is left out, as a `trimming.Trim`.
    run_id: str = ""  # Every Run of the turn has it, so that Cursor can tell a retry from a new request.


class CallState(msgspec.Struct, omit_defaults=True):
    name: str
    signature: str
    upstream_ids: list[str]
    step: int
    builtin: bool = False
    changes: bool = False
    subject: str = ""  # The path of a file tool, or the session of a subagent.
    extent: Literal["", "whole", "range"] = ""  # Of a read.
    background: bool = False  # A question that the model does not wait for.
    internal: bool = False  # The daemon runs it: a subagent.
    holder: str | None = None  # The one owner id that it has gone to; "" for an anonymous owner, or several.
    steps_claimed: int = 0  # Its holder may have taken this many.
    result_seq: int = 0
    result_digest: str = ""
    unanswered: bool = False  # The turn ended first, and the result only says so.
    held_by: Literal["", "checkpoint", "transcript"] = ""  # Where Cursor has its result from, if it has for certain.
    withdrawn: bool = False  # Cursor wants no result.
