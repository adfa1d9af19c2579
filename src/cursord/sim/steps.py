"""The vocabulary of a scripted model. Every class has a JSON form, tagged by `do`."""

import re
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Literal

import msgspec
from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from cursord.generated import agent as pb
from cursord.sim.faults import Fault
from cursord.sim.prompt import Prompt


def _tag(name: str) -> str:
    return re.sub(r"(?<=.)([A-Z])", r"_\1", name).lower()


def _check(message: Message, fields: dict[str, Any]) -> None:
    """Refuse a misspelt field when the script is made, and not in the middle of a Run."""
    try:
        ParseDict(fields, message)
    except ParseError as error:
        raise ValueError(str(error).partition("\n")[0]) from None


class _Tagged(msgspec.Struct, tag=_tag, tag_field="do", forbid_unknown_fields=True, omit_defaults=True):
    pass


class _Streamed(_Tagged):
    """A list gives the deltas; a string is one delta. `gap` seconds pass before each."""

    text: str | list[str]
    gap: float = 0

    @property
    def deltas(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text


class Say(_Streamed):
    """Answer text."""


class Think(_Streamed):
    """Reasoning text."""


class Pause(_Tagged):
    """Time passes, with a token count every `tokens_every` seconds if that is set."""

    seconds: float
    tokens_every: float = 0


class Checkpoint(_Tagged):
    """Ends the step and saves what was said, so that a resume goes on from here."""


class Summarize(_Tagged):
    """The server compacts the earlier turns by itself."""


class Usage(_Tagged):
    """Replaces the computed figures: `used_tokens` in checkpoints, and the counters of `turn_ended`."""

    used_tokens: int | None = None
    counters: dict[str, int] | None = None

    def __post_init__(self) -> None:
        _check(pb.TurnEndedUpdate(), self.counters or {})


class Update(_Tagged):
    """Any interaction update, as its fields."""

    fields: dict[str, Any]

    def __post_init__(self) -> None:
        _check(pb.InteractionUpdate(), self.fields)


class Call(_Tagged, kw_only=True):
    id: str = ""
    """The call id; a new one by default."""


class Read(Call):
    path: str
    offset: int | None = None
    limit: int | None = None


class Edit(Call):
    """Replaces the only occurrence of `old`, by the read-then-write handshake."""

    path: str
    old: str
    new: str


class Write(Call):
    """Writes a whole file, by the same handshake."""

    path: str
    text: str


class Delete(Call):
    path: str


class Ls(Call):
    path: str = "."


class Grep(Call):
    pattern: str
    path: str | None = None
    glob: str | None = None
    output_mode: str = "content"


class Glob(Call):
    pattern: str
    path: str | None = None


class Shell(Call):
    """A command that goes to the background after `wait` seconds. `options` are further fields of ShellArgs."""

    command: str
    options: dict[str, Any] = {}
    wait: float = 30

    def __post_init__(self) -> None:
        _check(pb.ShellArgs(), self.options)


class Wait(Call):
    """Polls a terminal file until its footer appears, `pattern` matches its output or the time is up.

    `shell` is the latest background shell by default. With 0 the server only sleeps.
    """

    pattern: str = ""
    seconds: float = 30
    shell: int | None = None


class Mcp(Call):
    """Calls a host tool. The server is looked up unless given; an unadvertised name is forwarded."""

    tool: str
    args: dict[str, Any] = {}
    server: str = ""


class Subagent(Call):
    prompt: str
    type: str = "generalPurpose"
    options: dict[str, Any] = {}

    def __post_init__(self) -> None:
        _check(pb.SubagentArgs(), self.options)


class Question(Call):
    """One question, `q1`. The ids of its options are `o1`, `o2` and so on."""

    prompt: str
    options: list[str] = []
    multiple: bool = False
    run_async: bool = False


class Plan(Call):
    plan: str
    name: str = "plan"


class SwitchMode(Call):
    mode: str


class WebSearch(Call):
    term: str
    found: str = "A simulated search result."


class WebFetch(Call):
    url: str
    found: str = "A simulated page."


class GenerateImage(Call):
    """Writes `data` with no query before it, by default under the project folder."""

    description: str
    data: bytes
    path: str = ""


class Todos(Call):
    items: dict[str, Literal["pending", "in_progress", "completed", "cancelled"]]


class Hosted(Call):
    """A call that the server runs alone: `kind` is a member of ToolCall, `fields` its value."""

    kind: str = "sem_search_tool_call"
    fields: dict[str, Any] = {}
    found: str = ""
    announced: bool = True

    def __post_init__(self) -> None:
        _check(pb.ToolCall(), {self.kind: self.fields})


class Exec(Call):
    """Any exec, by field name with proto3 JSON arguments, or by a number that the schema lacks."""

    kind: str | int
    args: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if isinstance(self.kind, str):
            _check(pb.ExecServerMessage(), {self.kind: self.args or None})


class Query(Call):
    """Any interaction query, named like an Exec."""

    kind: str | int
    args: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if isinstance(self.kind, str):
            _check(pb.InteractionQuery(), {self.kind: self.args or None})


FileCall = Read | Edit | Write | Delete | Ls | Grep | Glob | GenerateImage
AskingCall = Question | Plan | SwitchMode | WebSearch | WebFetch | Query
AnyCall = FileCall | AskingCall | Shell | Wait | Mcp | Subagent | Todos | Hosted | Exec
Action = Say | Think | Pause | Checkpoint | Summarize | Usage | Update | Fault | AnyCall

Step = str | Action | Sequence[str | Action]
"""One answer of the model. Its calls run in parallel; with no call and no Checkpoint it ends the turn."""
Model = Callable[[Prompt], Step | Awaitable[Step]]


def actions_of(step: Step) -> list[Action]:
    listed = [step] if isinstance(step, str) or not isinstance(step, Sequence) else step
    return [Say(action) if isinstance(action, str) else action for action in listed]
