"""A host's request and its answer, in no particular dialect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from cursord.api.errors import CursordError
from cursord.api.messages import Call, Image, ModelOptions, Notice, Tool
from cursord.gateway.requirements import Requirements
from cursord.gateway.usage import Tokens


@dataclass(slots=True)
class Entry:
    role: Literal["user", "assistant", "tool"]
    parts: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)  # And other attachments, not yet checked.
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""
    speaker: str = ""


@dataclass(frozen=True, kw_only=True)
class Request:
    headers: Mapping[str, str]
    digest: str  # Of the body.
    cache_key: str
    purpose: str  # What a request on the side is for, if the host says.
    model: str
    options: ModelOptions
    system: str
    entries: Sequence[Entry]
    tools: Sequence[Tool]
    tools_forced: bool  # The model may call these tools and no others.
    unusable_tools: Sequence[str]  # Those that are not functions.
    requirements: Requirements
    streams: bool


class Piece(NamedTuple):
    text: str
    thinking: bool = False


class Ending(NamedTuple):
    calls: Sequence[Call]
    tokens: Tokens
    notices: Sequence[Notice] = ()


class Outlet(Protocol):
    """Where an answer goes. It is over after `end` or `fail`."""

    async def write(self, pieces: Sequence[Piece]) -> None: ...

    async def keep_alive(self, *, audibly: bool) -> None: ...

    async def end(self, ending: Ending) -> None: ...

    async def fail(self, error: CursordError) -> None: ...

    async def wait_for_hangup(self) -> None: ...
