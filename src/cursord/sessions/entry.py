"""One commit to a session's journal, with the events to publish once it has succeeded."""

from collections.abc import Callable
from typing import Any

from cursord.api.messages import Event
from cursord.journal.changes import Changes
from cursord.journal.rows import EventRow, turn_id


class Entry(Changes):
    def __init__(self, session: int, seq: int) -> None:
        super().__init__(session)
        self.seq = seq
        self.events: list[EventRow] = []
        self.on_commit: list[Callable[[], object]] = []
        self.on_failure: list[Callable[[], object]] = []

    def tell(self, turn: int, event: Event) -> int:
        """Add an event, given as its one `kind` member, and return its number."""
        ((kind, body),) = event.items()
        self.seq += 1
        self.events.append(EventRow(self.seq, turn, kind, body))
        self.add_event(self.events[-1])
        return self.seq


def to_event(session: str, row: EventRow) -> Event:
    event: Any = {"session": session, "turnId": turn_id(row.turn), "seq": row.seq, row.kind: row.body}
    return event  # type: ignore[no-any-return]
