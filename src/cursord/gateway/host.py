"""What the gateway needs to know of the program that sent a request. `gateway.hosts` supplies it."""

import itertools
from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from cursord.api.messages import Call, Image, InteractionAnswer, ProjectContext, Todo, Tool, ToolResult


class ClientHints(NamedTuple):
    """What a request shows of its sender, whatever its dialect."""

    headers: Mapping[str, str]  # Names in lower case.
    system: str
    user_parts: Sequence[Sequence[str]]  # The text parts of each user message, the oldest first.
    tools: Sequence[Tool]
    native_tools: bool  # False if Cursor's native tools are withheld, so that every tool stays the host's own.
    system_parts: Sequence[str] = ()  # The text of the system messages in mid-history, the oldest first.
    searches_web: bool = False  # The request is for a search by the server.

    @property
    def all_user_parts(self) -> Iterator[str]:
        return itertools.chain.from_iterable(self.user_parts)

    @property
    def latest_user_parts(self) -> Sequence[str]:
        return self.user_parts[-1] if self.user_parts else ()

    @property
    def header_cwd(self) -> str:
        """The workspace, for a host whose prompts do not name it."""
        return self.headers.get("x-cwd", "")


class HostCall(NamedTuple):
    """A call of one of the host's tools."""

    name: str
    arguments: dict[str, Any]
    changes: bool = True  # Only a call that changes nothing may be sent twice.


class HostResult(NamedTuple):
    """What the host sent back for a call."""

    text: str
    images: Sequence[Image] = ()
    is_error: bool = False


Reply = ToolResult | InteractionAnswer
T = TypeVar("T")
HostCalls = Generator[HostCall, HostResult, T]  # Yields calls one at a time, is sent their results, and returns a T.


@dataclass(frozen=True, kw_only=True)
class Host:
    """The program that sent a request. The defaults are for an unknown one, which runs only its own tools."""

    tools: Sequence[Tool]  # Those that the model calls by their own names.
    name: str = "http"
    is_coding_agent: bool = False  # If so, its requests without tools are for titles and summaries.
    conversation: str = ""  # Its id for the chat, if that is not in one of the usual headers.
    is_side_request: bool = False  # It shows, as by a header, that this request is no part of any chat.
    is_turn: bool = False  # It shows the opposite, so the request belongs to the chat even if it has no tools.
    is_subagent: bool = False  # The request's history may have its parent's calls, which are not its to answer.
    has_parents_id: bool = False  # It is a subagent with no id of its own, and is found like any chat without one.
    always_names_effort: bool = False  # Also when the user has chosen none, or one in the model's id.
    invented_answers: Sequence[str] = ()  # Assistant messages that it adds to a history by itself.
    hides_native_tools: bool = False  # The model is to have this host's tools and none of Cursor's.
    joins_user_messages: bool = False  # Several in a row are one, in whichever dialect they come.
    interruption_marks: tuple[str, ...] = ()  # A user message that opens with one is never joined to the one before.
    cwd: str = ""
    mode: str = "agent"
    capabilities: Sequence[str] = ()
    replacements: Mapping[str, str] = field(default_factory=dict)  # Its own tools, for built-in ones that are hidden.
    project: ProjectContext = field(default_factory=ProjectContext)
    guidance: str = ""  # Follows the system prompt.
    comments_keep_alive: bool = True  # Whether an SSE comment keeps it waiting.

    def lasting_text(self, parts: Sequence[str]) -> str:
        """A user message's text, without whatever the host may leave out or change when it sends it again."""
        return "\n".join(parts)

    def perform(self, call: Call) -> HostCalls[Reply]:
        """Carry out a built-in call or an interaction with the host's tools, one at a time.

        It is run from its start for every request, and sent the results that the request holds, so it must be pure.
        """
        yield from ()
        return {"isError": True, "cause": "REFUSED", "text": f"This client has no {call['name']} tool."}

    def show_todos(self, todos: Sequence[Todo]) -> HostCall | None:
        """The call that makes the host display the whole list. Its result is ignored."""
        return None
