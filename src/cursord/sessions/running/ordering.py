"""The order in which a model's parallel calls are handed out."""

from cursord.api.tool_facts import CHANGING
from cursord.channels.events import CallRequested
from cursord.channels.tools.requests import ToolRequest


class ChangeOrder:
    """A call waits for earlier changes to its file, and a command for all of them and for a bare `cd`.

    A change lasts from its call's first request until the call is finished, so an edit runs from its read to its write.
    """

    def __init__(self) -> None:
        self._changes: dict[str, str] = {}  # Call id to path, in order of arrival.
        self._queued: list[tuple[CallRequested, set[str]]] = []

    def admit(self, event: CallRequested, request: ToolRequest) -> bool:
        """Whether the request may go ahead now. If not, `finish` returns it once it may."""
        earlier = set()
        for call_id, path in self._changes.items():
            if call_id == event.call_id:
                break
            if request.builtin and (path == request.path or request.name == "shell"):
                earlier.add(call_id)
        changes_file = request.path and (request.name in CHANGING or request.arguments.get("whole"))
        if changes_file or request.sets_state:
            self._changes.setdefault(event.call_id, request.path)
        if earlier:
            self._queued.append((event, earlier))
        return not earlier

    def finish(self, call_id: str) -> list[CallRequested]:
        self._changes.pop(call_id, None)
        for _, earlier in self._queued:
            earlier.discard(call_id)
        released = [event for event, earlier in self._queued if not earlier]
        self._queued = [(event, earlier) for event, earlier in self._queued if earlier]
        return released

    def withdraw(self, ticket: int) -> None:
        self._queued = [(event, earlier) for event, earlier in self._queued if event.ticket != ticket]
