"""A host's request and its answer, in no particular dialect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from cursord.api.errors import CursordError
from cursord.api.messages import Call, Image, ModelOptions, Notice, Tool
from cursord.gateway.requirements import Requirements
from cursord.gateway.usage import Tokens


@dataclass(slots=True)
class HostMessage:
    """One message as a dialect has read it. Its text is still in parts, since hosts add parts of their own."""

    role: Literal["user", "assistant", "tool"]
    parts: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)  # And other attachments, not yet checked.
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""
    speaker: str = ""


@dataclass(frozen=True, kw_only=True)
class HostRequest:
    """What a dialect makes of a request's headers and body."""

    headers: Mapping[str, str]
    digest: str  # Of the body.
    cache_key: str
    purpose: str  # Such as a title, if the host says what the request is for.
    model: str
    options: ModelOptions
    system: str
    messages: Sequence[HostMessage]
    tools: Sequence[Tool]
    tools_forced: bool  # The model may call these tools and no others.
    unusable_tools: Sequence[str]  # Those that are not functions.
    requirements: Requirements
    streams: bool


class Delta(NamedTuple):
    """Some more of the answer's text, or of the reasoning."""

    text: str
    thinking: bool = False


class Finish(NamedTuple):
    """How a response ends. With no calls, the turn is over."""

    calls: Sequence[Call]
    tokens: Tokens
    notices: Sequence[Notice] = ()


class ResponseWriter(Protocol):
    """Writes one response in a dialect. The response is over after `finish` or `fail`."""

    async def write(self, deltas: Sequence[Delta]) -> None: ...

    async def keep_alive(self, *, as_reasoning: bool) -> None:
        """With `as_reasoning`, for a host that ignores comments in a stream."""

    async def finish(self, finish: Finish) -> None: ...

    async def fail(self, error: CursordError) -> None: ...

    async def wait_for_hangup(self) -> None: ...
