"""How an exec or a query gets what it needs without doing any I/O.

A handler is a generator. It yields an `Ask`, is resumed with the client's result, and returns the reply.
"""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from google.protobuf.message import Message

from cursord.api.messages import Event, Notice, ToolResult
from cursord.wire.offer import CHANGING_TOOLS, INTERACTIONS, Offer, in_project_folder
from cursord.wire.seen import OUTPUT, Seen

T = TypeVar("T")


STALE = "The file has changed since it was read. Read it, and make the change again if it is still needed."


class Base(ToolResult, total=False):
    """The read that an edit is computed from."""

    stale: bool  # It was replayed from the record, and a recorded change to the file came after it.


@dataclass(frozen=True, slots=True)
class Ask:
    """A tool call or an interaction, in the neutral vocabulary."""

    name: str
    arguments: Mapping[str, Any]
    builtin: bool = True
    changes: bool = False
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
class Tell:
    event: Event


class Halt:
    """The user said no: cancel the turn."""


Need = Ask | RecallRead | RecallSeen | RecallSubagent | RecallShellFolder
# A yielded message is a reply that comes ahead of the returned one.
Steps = Generator[Need | Tell | Halt | Message, Any, T]


class Declined(Exception):
    """Ends a handler with a reason, which the table turns into that request's own kind of refusal."""


class Refused(Declined):
    pass


class RefusedByMode(Refused):
    """Ask and plan mode allow no change. No client sees the call, so a notice tells the user of it."""

    def __init__(self, offer: Offer, name: str, path: str = "") -> None:
        super().__init__(f"Nothing may be changed or run in {offer.mode} mode. {offer.alternatives()}")
        call = f"{name} {path.removeprefix(f'{offer.cwd}/')}".strip()
        self.notice: Notice = {"code": "REFUSED_BY_MODE", "text": f"{call}: not allowed in {offer.mode} mode"}


class Failed(Declined):
    pass


class Missing(Failed):
    pass


class InvalidFile(Failed):
    pass


def require(offer: Offer, name: str, path: str = "") -> None:
    if in_project_folder(path):
        return
    if offer.read_only and name in CHANGING_TOOLS:
        raise RefusedByMode(offer, name, path)
    if not offer.can(name):
        raise Refused(f"That tool is not available here. {offer.alternatives(name, 'shell')}")


def use(offer: Offer, name: str, arguments: Mapping[str, Any], *, objection: str = "") -> Steps[Base]:
    """Have the client run a built-in tool, and return its result if it succeeded."""
    require(offer, name, arguments.get("path", ""))
    result: Base = yield Ask(name, arguments, changes=name in CHANGING_TOOLS, objection=objection)
    if result.get("isError"):
        kinds = {"REFUSED": Refused, "NOT_FOUND": Missing, "INVALID_FILE": InvalidFile}
        raise kinds.get(result.get("cause", "OTHER"), Failed)(result.get("text") or "The tool failed.")
    return result


def note_output(text: str) -> Steps[None]:
    """A command or a search may show the model lines of a file, which it has then seen."""
    if text:
        yield RecallSeen(OUTPUT, lambda seen: seen.after_output(text))


def given(**arguments: Any) -> dict[str, Any]:
    """Arguments in their JSON form, which leaves defaults out."""
    return {name: value for name, value in arguments.items() if value}
