"""The interface that every channel has.

A channel opens Runs, and a Run is one attempt to have the model answer a turn. It speaks in the neutral events and
commands of `events`. It knows nothing of sessions, and never retries: recovery, replay from the record, mode checks and
the order of changes are written once, above all channels.
"""

import enum
from collections import Counter
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from cursord.account import Selection
from cursord.api.messages import Message, StartTurnRequest
from cursord.channels.account import ChannelAccount
from cursord.channels.capture import Capture
from cursord.channels.events import Command, RunEvent
from cursord.channels.setup import Conversation, Setup

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Features:
    resumes: bool
    """It makes checkpoints, and can go on from one. Otherwise every Run is given the whole transcript."""
    compacts: bool
    native_tools: bool
    """Cursor gives the model tools of its own, which it can be asked to hide."""
    function_guidance: bool = False
    """The model is given the guidance for built-in tools that are offered as functions."""


class Action(enum.Enum):
    ASK = enum.auto()  # Put the message, after the checkpoint or, with none, after the transcript.
    RESUME = enum.auto()  # Go on from the checkpoint, which is this turn's own.
    COMPACT = enum.auto()  # Summarise the checkpoint.


class Transcript(NamedTuple):
    """A session's history, split at the turn's request."""

    earlier: list[Message]
    request: Message | None  # None if the caller only asks to carry on.
    since: list[Message]
    summarised: list[Message] | None = None  # `earlier`, begun at the latest summary, if there is one.


@dataclass(frozen=True, slots=True)
class RunRequest:
    action: Action
    run_id: str
    is_retry: bool  # An earlier Run has been opened under this run id.
    selection: Selection
    setup: Setup
    mode: str
    conversation: Conversation
    message: Message
    checkpoint: bytes
    load_transcript: Callable[[], Awaitable[Transcript]]
    preface: Sequence[Message] = ()  # What the checkpoint or transcript lacks, to be said ahead of the message.
    edit_ids: Collection[str] = ()  # The calls of earlier Runs that read a file in order to edit it.
    hides_tools: bool = True  # False once Cursor has refused to hide those that the set-up names.
    capture: Capture | None = None


class Blobs(Protocol):
    def __contains__(self, blob_id: bytes) -> bool: ...

    def get(self, blob_id: bytes) -> bytes | None: ...


class ConversationStore(Protocol):
    """Where a channel keeps what Cursor gives it to keep. Every method raises STORAGE if the disk fails.

    A blob is kept only while the raw bytes of its id occur in the checkpoint, or in another blob that is kept.
    """

    async def with_blobs(self, added: Mapping[bytes, bytes], look: Callable[[Blobs], T]) -> T:
        """Store any `added` blobs, then call `look` on a worker thread."""

    async def project_files(self, path: str) -> dict[str, bytes]:
        """The file at `path`, or those below it."""

    async def put_project_file(self, path: str, data: bytes | None) -> None:
        """None deletes it."""


class Run(Protocol):
    async def receive(self) -> list[RunEvent]:
        """Wait for the next events, which belong in one commit. Loses nothing when cancelled.

        A Run keeps itself alive only while this is being awaited. A failure is reported by Closed, never raised.
        """

    def send(self, command: Command) -> None:
        """Never blocks. A command that comes too late to matter is dropped."""

    async def aclose(self) -> None:
        """Abandon the Run at once, even if the caller is cancelled. Safe to repeat."""


class Channel(Protocol):
    @property
    def features(self) -> Features: ...

    @property
    def account(self) -> ChannelAccount: ...

    @property
    def unknown_fields(self) -> Counter[str]:
        """What Cursor has sent on it that the schema lacks."""

    def check(self, request: StartTurnRequest) -> None:
        """Raises INVALID_ARGUMENT for a request that this channel cannot serve."""

    async def open(self, request: RunRequest, store: ConversationStore) -> Run:
        """Returns once Cursor has begun to respond. Raises CursordError if it cannot be reached."""
