"""Ways to break a Run, and the rules that say when."""

from dataclasses import dataclass
from typing import Any, Literal

import msgspec
from google.protobuf.message import Message

from cursord.generated import agent as pb
from cursord.generated import aiserver
from cursord.sim.refusals import REFUSALS, Form, Refusal

FaultKind = Literal[
    "reset",
    "refuse_stream",
    "goaway",
    "goaway_graceful",
    "eof",
    "clean_end",
    "truncated_frame",
    "corrupt_frame",
    "oversized_frame",
    "drop",
    "silence",
    "heartbeats",
    "stop_reading",
    "error",
    "grpc_trailer",
    "http_error",
    "error_part",
    "error_message",
    "invocation_error",
]
INVOCATION_FAULTS = ("error_part", "error_message", "invocation_error")


class Fault(msgspec.Struct, tag="fault", tag_field="do", forbid_unknown_fields=True):
    """One way to break a Run. In a script it fires `times` times, and is skipped after that."""

    kind: FaultKind
    error: str | Refusal = "unavailable"
    form: Form | None = None
    times: int = 1
    error_type: str = "UNKNOWN"
    """For `error_part`: the end of an InferenceStreamErrorType's name."""

    def __post_init__(self) -> None:
        msgspec.convert(self.kind, FaultKind)
        aiserver.InferenceStreamErrorType.Value(f"INFERENCE_STREAM_ERROR_TYPE_{self.error_type}")
        if isinstance(self.error, str) and self.error not in REFUSALS:
            raise ValueError(f"unknown error {self.error!r}: use one of {', '.join(REFUSALS)}")

    @property
    def refusal(self) -> Refusal:
        return REFUSALS[self.error] if isinstance(self.error, str) else self.error

    @classmethod
    def of(cls, fault: "Fault | Refusal | str") -> "Fault":
        """A fault from the name of its kind, or from an error or its name."""
        if isinstance(fault, Fault):
            return fault
        if isinstance(fault, Refusal) or fault in REFUSALS:
            return cls("error", fault)
        return cls(msgspec.convert(fault, FaultKind))


@dataclass(frozen=True, slots=True)
class Frame:
    """Something that the server is about to send. `index` counts a Run's frames, without heartbeats."""

    kind: str
    index: int
    message: Any = None


@dataclass
class Injection:
    """Fires a fault before a frame of kind `at`, or before whatever follows a frame of kind `after`."""

    fault: Fault
    at: str | int | None
    after: str | None
    skip: int
    times: int

    def fires(self, frame: Frame, previous: str | None) -> bool:
        if not (previous == self.after if self.after else self.at in (frame.kind, frame.index)) or not self.times:
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.times -= 1
        return True


def member(message: Message) -> tuple[str, Message]:
    """The name and value of the message's oneof member; the name is empty if none is set."""
    for field, value in message.ListFields():
        if field.containing_oneof and not field.containing_oneof.name.startswith("_"):
            return field.name, value
    return "", message


def kind_of(message: pb.AgentServerMessage | pb.AgentClientMessage) -> str:
    """A message's short name: `text_delta`, `read_args`, `mcp_result`, `checkpoint`, `cancel_action`."""
    name, inner = member(message)
    if isinstance(inner, bytes):
        return "checkpoint" if name == "conversation_checkpoint_update" else name
    return member(inner)[0] or name or "unknown"
