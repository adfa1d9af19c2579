"""What a host sees of a turn that waits for Cursor, and when its request stops waiting.

The daemon sits out an outage for ten minutes, or for a day with no network. A stream can be kept alive for that long,
and is told what it waits for. A request that is not streamed gets no bytes meanwhile, and hosts hang up on that after
five minutes and send it again, so it is failed first.
"""

import math

import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Event, Retrying
from cursord.api.retrying import describe
from cursord.gateway.errors import OutageError

UNSTREAMED_SECONDS = 200  # With SHORT_WAIT_SECONDS it is under four minutes.
SHORT_WAIT_SECONDS = 30  # What any request waits, however old it is and however long its predecessor waited.
# Each of these shows that the turn has moved on. A wait that goes on after a tool's result is announced again.
PROGRESS = frozenset({"text", "thinking", "activity", "toolCall", "interaction", "toolResult", "answer", "turnStarted"})
# Hosts repeat a request whose error has words such as "unavailable" or "503", so Cursor's own are not quoted.
CAUSES = {
    Code.OFFLINE: "This machine has been unable to reach Cursor",
    Code.OVERLOADED: "Cursor has been too busy",
    Code.RATE_LIMITED: "Cursor has been holding back this account's requests",
}


class OutageTracker:
    """Follows one response's events, and knows whether the turn is waiting for Cursor."""

    def __init__(self, arrived: float, *, streams: bool, follows_outage: bool) -> None:
        # A host that repeats a request in spite of its error must not sit through the whole wait again.
        patience = 0 if follows_outage else math.inf if streams else UNSTREAMED_SECONDS
        self._patient_until = arrived + patience
        self._streams = streams
        self._cause: Code | None = None
        self._began = math.inf
        self._line = ""
        self._shown_limit: int | None = None

    @property
    def deadline(self) -> float:
        """When the request gives up, unless the turn moves on first."""
        return max(self._patient_until, self._began + SHORT_WAIT_SECONDS)

    def observe(self, event: Event) -> None:
        if "retrying" in event:
            self._note_retry(event["retrying"])
        elif is_wait_notice(event):
            self._line = event["notice"]["text"]
        elif not PROGRESS.isdisjoint(event):
            self._cause = None
            self._began = math.inf
            self._line = ""
            self._shown_limit = None

    def take_line(self) -> str:
        """What the user has yet to be told. Ask after a whole batch of events: the wait may have ended within it."""
        line = self._line if self._streams else ""
        self._line = ""
        return line

    def explains(self, error: CursordError) -> bool:
        """Whether a turn that failed with this error did so because the daemon's own wait ran out."""
        return self._shown_limit is not None and not error.retryable and error.code is self._cause

    def error(self) -> OutageError:
        assert self._cause is not None
        seconds = trio.current_time() - self._began
        waited = f"{seconds / 60:.0f} minutes" if seconds >= 100 else f"{seconds:.0f} seconds"
        cause = CAUSES.get(self._cause, "Cursor has been failing")
        advice = "The turn is kept: send the same request or a new message to go on. `cursord journal` has the details."
        return OutageError(self._cause, f"{cause} for {waited}. {advice}")

    def _note_retry(self, retrying: Retrying) -> None:
        cause = CursordError.from_json(retrying.get("cause", {}))
        self._cause = cause.code
        self._began = min(self._began, trio.current_time())
        if "until" not in retrying:
            return
        # One line is enough while the limit stands, and oh-my-pi aborts an answer that repeats itself.
        limit = round(retrying["until"] - retrying["since"])
        if limit != self._shown_limit:
            self._shown_limit = limit
            self._line = describe(retrying)


def is_wait_notice(event: Event) -> bool:
    """Unlike other notices, it holds only until the next result, and a host mostly reads it after sending that."""
    return event.get("notice", {}).get("code") == "WAITING_FOR_TOOLS"
