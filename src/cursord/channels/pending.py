"""Running the handlers of a model's calls."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from cursord.channels.events import CallRefused, CallRequested, CallWithdrawn, CancelRequested, Output, RunEvent
from cursord.channels.tools.context import in_project_folder
from cursord.channels.tools.requests import (
    CancelTurn,
    Declined,
    Effects,
    Emit,
    Failed,
    Refused,
    Reply,
    Request,
    ToolRequest,
)


@dataclass(eq=False, slots=True)
class Pending:
    """A request from the model or its server, from its arrival until its handler returns."""

    effects: Effects[Any]
    call_id: str
    number: int = 0
    is_call: bool = True  # False for what a server asks on its own behalf.
    is_poll: bool = False
    step: int = 0
    reached_client: bool = False


P = TypeVar("P", bound=Pending)


class PendingRequests(Generic[P]):
    """The open requests of one Run. It turns what their handlers yield into events, and resumes them with replies.

    `on_end` gets what a handler returned, or the Declined that it raised. `on_partial` gets anything else that it
    yields, which is a reply that comes ahead of the last one.
    """

    def __init__(
        self,
        emit: Callable[[RunEvent], None],
        on_end: Callable[[P, Any], None],
        on_partial: Callable[[P, Any], None] | None = None,
    ) -> None:
        self._emit = emit
        self._on_end = on_end
        self._on_partial = on_partial
        self._open: dict[int, P] = {}
        self._tickets = itertools.count()

    def __iter__(self) -> Iterator[P]:
        return iter(self._open.values())

    def __len__(self) -> int:
        return len(self._open)

    def start(self, pending: P) -> None:
        ticket = next(self._tickets)
        self._open[ticket] = pending
        self.resolve(ticket, None)

    def resolve(self, ticket: int, reply: Reply) -> None:
        """Run a handler until it needs something more, or ends. One that was withdrawn is gone."""
        while pending := self._open.get(ticket):
            try:
                effect = _resume(pending, reply)
            except StopIteration as done:
                self._on_end(self._open.pop(ticket), done.value)
                return
            except Declined as reason:
                self._on_end(self._open.pop(ticket), reason)
                if isinstance(reason, Refused) or not pending.reached_client:
                    self._emit(CallRefused(by_model=pending.is_call))
                return
            reply = None
            if isinstance(effect, Request):
                pending.reached_client |= isinstance(effect, ToolRequest) and not in_project_folder(effect.path)
                self._emit(
                    CallRequested(ticket, effect, pending.call_id, pending.step, pending.number, pending.is_poll)
                )
                return
            if isinstance(effect, Emit):
                self._emit(Output(effect.event))
            elif isinstance(effect, CancelTurn):
                self._emit(CancelRequested())
            elif self._on_partial:
                self._on_partial(pending, effect)

    def withdraw(self, unwanted: Callable[[P], bool]) -> list[P]:
        tickets = [ticket for ticket, pending in self._open.items() if unwanted(pending)]
        for ticket in tickets:
            self._emit(CallWithdrawn(ticket))
        return [self._open.pop(ticket) for ticket in tickets]


def _resume(pending: Pending, reply: Reply) -> object:
    """A result is on record by now, so one that cannot be passed on would otherwise fail every retry as well."""
    try:
        return pending.effects.send(reply)
    except (ValueError, OverflowError):
        raise Failed("The tool may have run, but a number in its call or its result is out of range.") from None
