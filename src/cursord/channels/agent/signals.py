"""What the Run machine needs of its own channel. These never leave it, unlike the events that they come among."""

from dataclasses import dataclass

from cursord.channels.events import RunEvent
from cursord.generated import agent as pb


@dataclass(frozen=True, slots=True)
class BlobWanted:
    """Answer with `RunMachine.send_blob`."""

    number: int
    blob_id: bytes


@dataclass(frozen=True, slots=True)
class BlobGiven:
    """Answer with `RunMachine.acknowledge_blob`."""

    number: int
    blob_id: bytes
    data: bytes | None


@dataclass(frozen=True, slots=True)
class Checkpointed:
    raw: bytes
    state: pb.ConversationStateStructure
    holds: set[str]  # The calls and steers that it is the first to hold.
    completed: set[str]  # The calls that Cursor has shown as completed since the last one, its own included.
    after_end: bool
    after_cancel: bool


@dataclass(frozen=True, slots=True)
class UnknownField:
    name: str


Signal = RunEvent | BlobWanted | BlobGiven | Checkpointed | UnknownField
