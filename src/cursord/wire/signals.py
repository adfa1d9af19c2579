"""What the Run machine hands to its driver. Besides these there is `Tell`, with an event for clients."""

from dataclasses import dataclass

from cursord.generated import agent as pb
from cursord.wire.asking import Halt, Need, Tell
from cursord.wire.jobs import Job


@dataclass(frozen=True, slots=True)
class Wanted:
    """Answer with `RunMachine.resolve`."""

    job: Job
    need: Need


@dataclass(frozen=True, slots=True)
class Withdrawn:
    job: Job


@dataclass(frozen=True, slots=True)
class Rebuffed:
    """A request was refused, or failed without reaching a client. The step is None unless it is a model's call."""

    step: int | None


class Stepped:
    """The model has begun another step with calls in it."""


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


@dataclass(frozen=True, slots=True)
class UnknownField:
    name: str


Signal = Tell | Halt | Wanted | Withdrawn | Rebuffed | Stepped | BlobWanted | BlobGiven | Checkpointed | UnknownField
