"""A turn's inbox: the only way in which anything reaches its runner."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import trio

from cursord.api.errors import CursordError
from cursord.api.messages import InteractionAnswer, ToolResult
from cursord.sessions.calls import Call


@dataclass(frozen=True, slots=True)
class ResultRecorded:
    call: Call  # As it stood while it was open.
    reply: ToolResult | InteractionAnswer


@dataclass(frozen=True, slots=True)
class SubagentRequested:
    call: Call


@dataclass(frozen=True, slots=True)
class Steered:
    """The turn has another steering message."""


@dataclass(frozen=True, slots=True)
class SetupChanged:
    """The session has other tools or instructions."""


@dataclass(frozen=True, slots=True)
class OwnerChanged:
    """A client has come or gone, so whether anybody will answer the open calls has to be decided again."""


@dataclass(frozen=True, slots=True)
class StopLingering:
    """Something waits for this ended turn's Run to close."""


@dataclass(frozen=True, slots=True)
class Stop:
    """End the turn: as failed with this error, or else as cancelled."""

    error: CursordError | None = None
    output: Mapping[str, str] = field(default_factory=dict)  # By call, what it had put out when it was cancelled.


Notice = ResultRecorded | SubagentRequested | Steered | SetupChanged | OwnerChanged | StopLingering | Stop


class Inbox:
    """A queue of notices with one reader, whose waits it interrupts. Posting never blocks."""

    __slots__ = ("_notices", "_until_posted", "_until_stopped", "stop")

    def __init__(self) -> None:
        self.stop: Stop | None = None
        """The first Stop, which outranks every other notice."""
        self._notices: list[Notice] = []
        self._until_posted: trio.CancelScope | None = None
        self._until_stopped: trio.CancelScope | None = None

    def __bool__(self) -> bool:
        return bool(self._notices or self.stop)

    def post(self, notice: Notice) -> None:
        if isinstance(notice, Stop):
            self.stop = self.stop or notice
            scope = self._until_stopped
        else:
            self._notices.append(notice)
            scope = self._until_posted
        if scope:
            scope.cancel()

    def take(self) -> list[Notice]:
        notices = self._notices
        self._notices = []
        return notices

    def clear(self) -> None:
        self._notices = []
        self.stop = None

    def until_posted(self, deadline: float = math.inf) -> trio.CancelScope:
        """A scope that is cancelled as soon as there is a notice to take."""
        self._until_posted = trio.CancelScope(deadline=-math.inf if self._notices else deadline)
        return self._until_posted

    def until_stopped(self, deadline: float = math.inf) -> trio.CancelScope:
        self._until_stopped = trio.CancelScope(deadline=-math.inf if self.stop else deadline)
        return self._until_stopped
