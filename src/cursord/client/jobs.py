"""The calls that a turn hands to its tool owner."""

from __future__ import annotations

import threading
import time

from cursord.api.errors import CursordError
from cursord.api.tool_facts import REPEATABLE

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable

    from cursord.api.messages import Call, InteractionAnswer, ToolResult

    Reply = ToolResult | InteractionAnswer

KEPT_OUTPUT = 20_000  # Characters.


class Job:
    """A tool call to run, or an interaction to answer. Its reply needs no `session` or `callId`."""

    def __init__(
        self,
        session: str,
        call: Call,
        *,
        interaction: bool = False,
        root_session: str = "",
        turn_id: str = "",
        owner: str = "",
        known_since: int = 0,
    ) -> None:
        self.session = session
        """The turn's session, or a subagent's."""
        self.root_session = root_session or session
        """The session that is being followed, also for a call of its subagent."""
        self.turn_id = turn_id
        """The turn of that session."""
        self.owner = owner
        """The id under which this client was given the job."""
        self.known_since = known_since or time.time_ns()
        """In nanoseconds. If the session has been deleted since then, the job is the deleted session's."""
        self.call = call
        self.interaction = interaction
        self.stopped = threading.Event()
        """Set once nobody wants the reply: the call was withdrawn, or the turn is over."""
        self.output = ""
        """The end of what `note_output` was given."""
        self.under_way = False
        """Set it before asking the user about a job of which a part is done. Until then, it counts as not run."""
        self.items_posted = 0
        self._on_stop: list[Callable[[], object]] = []

    def note_output(self, text: str) -> None:
        """Keep output as it comes, so that the model still gets it if this client cancels the turn first."""
        self.output = (self.output + text)[-KEPT_OUTPUT:]

    def on_stop(self, callback: Callable[[], object]) -> None:
        """For work that cannot wait on `stopped`. The callback must not block, and may be called twice."""
        self._on_stop.append(callback)
        if self.stopped.is_set():
            callback()

    def twin(self) -> Job:
        """A job for the same call, which is stopped with this one and may be stopped sooner."""
        twin = Job(self.session, self.call, interaction=self.interaction)
        self.on_stop(twin.stop)
        return twin

    def stop(self) -> None:
        self.stopped.set()
        for callback in self._on_stop:
            callback()

    @property
    def repeatable(self) -> bool:
        """Whether it is harmless to do this although somebody may have done it already."""
        return self.interaction or (self.call.get("builtin", False) and self.call["name"] in REPEATABLE)

    def failed(self, error: BaseException) -> Reply:
        if isinstance(error, CursordError):
            return self._refusal(error.message)
        import traceback  # Unlike str(), it copes with an exception that cannot be printed.

        return self._refusal("".join(traceback.format_exception_only(error)).strip())

    def undelivered(self, why: str) -> Reply:
        return self._refusal(f"The call was carried out, but its result could not be delivered. {why}")

    def unserved(self) -> Reply:
        return self._refusal("This client runs no tools.")

    def _refusal(self, text: str) -> Reply:
        return {"text": text} if self.interaction else {"text": text, "isError": True}
