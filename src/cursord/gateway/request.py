"""A host's request and its answer, in no particular dialect."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cursord.api.messages import Call, Image, ModelOptions, Notice
from cursord.gateway.requirements import Requirements
from cursord.gateway.tools import ToolOffer
from cursord.gateway.usage import Tokens


@dataclass(slots=True)
class HostMessage:
    """One message as a dialect has read it. Its text is still in parts, since hosts add parts of their own.

    A `system` message is one that the host put in mid-history. It stays there: the system prompt is fixed for a turn.
    """

    role: Literal["user", "assistant", "tool", "system"]
    parts: list[str] = field(default_factory=list)
    images: list[Image] = field(default_factory=list)  # And other attachments, not yet checked.
    calls: list[Call] = field(default_factory=list)
    call_id: str = ""
    is_error: bool = False  # Of a result, in a dialect that can say so.
    speaker: str = ""


@dataclass(frozen=True, kw_only=True)
class HostRequest:
    """What a dialect makes of a request's headers and body."""

    headers: Mapping[str, str]
    digest: str  # Of the body.
    cache_key: str = ""
    purpose: str = ""  # Such as a title, if the body says what the request is for.
    model: str
    options: ModelOptions
    system: str
    messages: Sequence[HostMessage]
    joins_user_messages: bool = False  # Several in a row are one, so that they start one turn.
    offer: ToolOffer
    requirements: Requirements
    streams: bool


class Delta(NamedTuple):
    """Some more of the answer's text, or of the reasoning."""

    text: str
    thinking: bool = False
    is_urgent: bool = False  # It says why the answer is held up, and so must not wait for the answer.


class Finish(NamedTuple):
    """How a response ends. With no calls, the turn is over."""

    calls: Sequence[Call]
    tokens: Tokens
    notices: Sequence[Notice] = ()
    stop_sequence: str = ""  # The one that ended the answer, if any did.

    @property
    def extra_fields(self) -> dict[str, object]:
        """What cursord adds to the response in every dialect."""
        return {"x_notices": self.notices} if self.notices else {}
