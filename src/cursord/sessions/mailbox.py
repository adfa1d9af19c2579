"""A turn's mailbox: the only way in which anything reaches its runner."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import trio

from cursord.api.errors import CursordError
from cursord.api.messages import InteractionAnswer, ToolResult
from cursord.sessions.calls import Call


@dataclass(frozen=True, slots=True)
class ResultRecorded:
    call: Call  # The answered call, which still has its body.
    reply: ToolResult | InteractionAnswer


@dataclass(frozen=True, slots=True)
class SubagentRequested:
    call: Call


@dataclass(frozen=True, slots=True)
class SteerAdded:
    """The turn has another steering message."""


@dataclass(frozen=True, slots=True)
class SetupChanged:
    """The session has other tools or instructions."""


@dataclass(frozen=True, slots=True)
class Reconsider:
    """A client has come, gone or asked for the turn, so whether to wait or go on has to be decided again."""


@dataclass(frozen=True, slots=True)
class StopLingering:
    """Something waits for this ended turn's Run to close."""


@dataclass(frozen=True, slots=True)
class Stop:
    """End the turn: as failed with this error, or else as cancelled."""

    error: CursordError | None = None
    output: Mapping[str, str] = field(default_factory=dict)  # By call, what it had put out when it was cancelled.


Mail = ResultRecorded | SubagentRequested | SteerAdded | SetupChanged | Reconsider | StopLingering | Stop


class Mailbox:
    """A queue with one reader, whose waits it interrupts. Posting never blocks."""

    __slots__ = ("_queue", "_until_posted", "_until_stopped", "stop")

    def __init__(self) -> None:
        self.stop: Stop | None = None
        """The first Stop, which outranks all other mail."""
        self._queue: list[Mail] = []
        self._until_posted: trio.CancelScope | None = None
        self._until_stopped: trio.CancelScope | None = None

    def __bool__(self) -> bool:
        return bool(self._queue or self.stop)

    def post(self, mail: Mail) -> None:
        if isinstance(mail, Stop):
            self.stop = self.stop or mail
            scope = self._until_stopped
        else:
            self._queue.append(mail)
            scope = self._until_posted
        if scope:
            scope.cancel()

    def take(self) -> list[Mail]:
        queued = self._queue
        self._queue = []
        return queued

    def clear(self) -> None:
        self._queue = []
        self.stop = None

    def until_posted(self, deadline: float = math.inf) -> trio.CancelScope:
        """A scope that is cancelled as soon as there is mail to take."""
        self._until_posted = trio.CancelScope(deadline=-math.inf if self._queue else deadline)
        return self._until_posted

    def cancel_at_stop(self, scope: trio.CancelScope) -> None:
        self._until_stopped = scope
        if self.stop:
            scope.cancel()
