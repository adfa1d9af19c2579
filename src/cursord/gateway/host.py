"""What the bridge needs to know of the program that sent a request. `gateway.hosts` supplies it."""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cursord.api.messages import Call, Image, InteractionAnswer, ProjectContext, Todo, Tool, ToolResult


class Evidence(NamedTuple):
    """What a request shows of its sender, whatever its dialect."""

    headers: Mapping[str, str]  # Names in lower case.
    system: str
    user_parts: Sequence[Sequence[str]]  # The text parts of each user message, the oldest first.
    tools: Sequence[Tool]
    native_tools: bool  # False if Cursor's native tools are withheld, so that every tool stays the host's own.


class HostCall(NamedTuple):
    name: str
    arguments: dict[str, Any]
    changes: bool = True  # Only a call that changes nothing may be sent twice.


class HostResult(NamedTuple):
    text: str
    images: Sequence[Image] = ()


Reply = ToolResult | InteractionAnswer
Steps = Generator[HostCall, HostResult, Reply]


@dataclass(frozen=True, kw_only=True)
class Host:
    """As it stands, a client that nothing is known of: it keeps its tools, and no native one reaches it."""

    tools: Sequence[Tool]  # Those that the model calls by their own names.
    name: str = "http"
    known: bool = False  # A coding agent, whose requests without tools are for titles and summaries.
    cwd: str = ""
    mode: str = "agent"
    capabilities: Sequence[str] = ()
    replacements: Mapping[str, str] = field(default_factory=dict)  # Its own tools, for built-in ones that are hidden.
    project: ProjectContext = field(default_factory=ProjectContext)
    guidance: str = ""  # Follows the system prompt.
    hears_comments: bool = True  # Whether an SSE comment keeps it waiting.

    def spoken(self, parts: Sequence[str]) -> str:
        """A user message's text, without whatever the host may leave out or change when it sends it again."""
        return "\n".join(parts)

    def perform(self, call: Call) -> Steps:
        """Carry out a built-in call or an interaction with the host's tools, one at a time.

        It is run from its start for every request, and sent the results that the request holds, so it must be pure.
        """
        yield from ()
        return {"isError": True, "cause": "REFUSED", "text": f"This client has no {call['name']} tool."}

    def show_todos(self, todos: Sequence[Todo]) -> HostCall | None:
        """The call that makes the host display the whole list. Its result is ignored."""
        return None
