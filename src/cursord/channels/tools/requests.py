"""How the handler of a model's call gets what it needs without doing any I/O.

A handler is a generator. It yields effects, most of them requests, is resumed with the reply to each, and returns what
the model is to be told.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf.message import Message

from cursord.api.messages import Event, InteractionAnswer, ToolResult
from cursord.api.tool_facts import CHANGING, INTERACTIONS
from cursord.channels.tools.catalogue import HostTool
from cursord.channels.tools.context import ToolContext, in_project_folder
from cursord.channels.tools.seen import OUTPUT, Seen

T = TypeVar("T")


STALE = "The file has changed since it was read. Read it, and make the change again if it is still needed."


class EditBase(ToolResult, total=False):
    """The read that an edit is computed from."""

    stale: bool  # It was replayed from the record, and a recorded change to the file came after it.


@dataclass(frozen=True, slots=True)
class ToolRequest:
    """A tool call or an interaction, in the neutral vocabulary."""

    name: str
    arguments: Mapping[str, Any]
    builtin: bool = True
    changes: bool = False  # It may change something, so it must never run twice.
    forbidden_if_read_only: bool = False  # It is known to be a change, or the first half of one.
    objection: str = ""  # Unless it repeats a recorded call, it fails with this reason.
    inherits_cwd: bool = False  # A command that names no folder. It is given the shell's when it is handed out.
    sets_state: bool = False  # A bare `cd` or `export`, which is for the sake of the commands after it.

    @property
    def is_interaction(self) -> bool:
        return self.builtin and self.name in INTERACTIONS

    @property
    def path(self) -> str:
        return str(self.arguments.get("path", "")) if self.builtin else ""


@dataclass(frozen=True, slots=True)
class RecallRead:
    """Asks for the result of this call's earlier read of a path, or None."""

    path: str


@dataclass(frozen=True, slots=True)
class RecallSubagent:
    """Asks for the result of the latest call to a subagent, or None."""

    agent_id: str


@dataclass(frozen=True, slots=True)
class RecallSeen:
    """Asks for the session's record of what the model has seen of a path, and first makes any `update` to it."""

    path: str
    update: Callable[[Seen], Seen] | None = None


class RecallShellFolder:
    """Asks where the session's next command starts."""


@dataclass(frozen=True, slots=True)
class Emit:
    """An event for the session's clients."""

    event: Event


class CancelTurn:
    """The user said no: cancel the turn."""


Request = ToolRequest | RecallRead | RecallSeen | RecallSubagent | RecallShellFolder
Reply = ToolResult | InteractionAnswer | Seen | str | None
# A yielded message is a reply to Cursor that comes ahead of the returned one.
Effects = Generator[Request | Emit | CancelTurn | Message, Any, T]


class Declined(Exception):
    """Ends a handler with a reason, which the table turns into that request's own kind of refusal."""


class Refused(Declined):
    pass


class Failed(Declined):
    pass


class Missing(Failed):
    pass


class InvalidFile(Failed):
    pass


def require(context: ToolContext, name: str, path: str = "") -> None:
    if not (context.can(name) or in_project_folder(path)):
        raise Refused(f"That tool is not available here. {context.alternatives(name, 'shell')}")


def use(context: ToolContext, name: str, arguments: Mapping[str, Any], *, objection: str = "") -> Effects[EditBase]:
    """Have the client run a built-in tool, and return its result if it succeeded."""
    require(context, name, arguments.get("path", ""))
    changes = name in CHANGING
    forbidden = changes or bool(arguments.get("whole"))
    result: EditBase = yield ToolRequest(
        name, arguments, changes=changes, forbidden_if_read_only=forbidden, objection=objection
    )
    if result.get("isError"):
        kinds = {"REFUSED": Refused, "NOT_FOUND": Missing, "INVALID_FILE": InvalidFile}
        raise kinds.get(result.get("cause", "OTHER"), Failed)(result.get("text") or "The tool failed.")
    return result


def use_host_tool(tool: HostTool, arguments: Mapping[str, Any]) -> Effects[ToolResult]:
    """Have the client run one of its own tools. A failure is a result like any other, but a refusal is raised."""
    result: ToolResult = yield ToolRequest(
        tool.name,
        tool.repaired(arguments),
        builtin=False,
        changes=not tool.read_only,
        forbidden_if_read_only=tool.read_only is False,
    )
    if result.get("cause") == "REFUSED":
        raise Refused(result.get("text") or "The user refused.")
    return result


def note_output(text: str) -> Effects[None]:
    """A command or a search may show the model lines of a file, which it has then seen."""
    if text:
        yield RecallSeen(OUTPUT, lambda seen: seen.after_output(text))


def given(**arguments: Any) -> dict[str, Any]:
    """Arguments in their JSON form, which leaves defaults out."""
    return {name: value for name, value in arguments.items() if value}
