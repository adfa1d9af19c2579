"""One turn in memory: its record, its calls, its mailbox, and where it stands."""

import enum

import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import TurnEnded, TurnRef
from cursord.journal.rows import TurnRow, turn_id
from cursord.sessions.calls import CallLog
from cursord.sessions.mailbox import Mailbox
from cursord.sessions.records import TurnRecord

CALL_WEIGHT = 800  # Rough bytes in memory.
COMPLETED: TurnEnded = {"status": "COMPLETED"}
CANCELLED: TurnEnded = {"status": "CANCELLED"}


class Stage(enum.Enum):
    """Where a turn stands. `NEXT_STAGES` has the legal moves."""

    PAUSED = enum.auto()  # Unfinished, with no runner. It lives in the journal until a client needs it.
    RUNNING = enum.auto()
    CLOSING = enum.auto()  # Its end is journalled, and its runner is taking in the Run's last checkpoint.
    CLOSED = enum.auto()


NEXT_STAGES = {
    Stage.PAUSED: (Stage.RUNNING,),
    Stage.RUNNING: (Stage.PAUSED, Stage.CLOSING),
    Stage.CLOSING: (Stage.CLOSED,),
    Stage.CLOSED: (),
}


class Turn:
    """A user's message and all the work on it.

    Only a commit changes `record` and `calls`, and only the turn's runner changes `stage`.
    """

    __slots__ = ("_moved", "calls", "fault", "mailbox", "record", "stage", "steps")

    def __init__(self, record: TurnRecord, calls: CallLog) -> None:
        self.record = record
        self.calls = calls
        self.mailbox = Mailbox()
        self.stage = Stage.CLOSED if record.ending else Stage.PAUSED
        self.fault: CursordError | None = None
        """Why it is paused, if that is because not even its end could be journalled."""
        self.steps = max(record.state.steps, len({call.state.step for call in calls if call.turn == record.row.number}))
        self._moved: trio.Event | None = None

    @property
    def is_over(self) -> bool:
        return self.stage in (Stage.CLOSING, Stage.CLOSED)

    @property
    def has_runner(self) -> bool:
        return self.stage in (Stage.RUNNING, Stage.CLOSING)

    @property
    def weight(self) -> int:
        state = self.record.state
        messages = [self.record.message, *(each.message for each in state.leftovers)]
        messages += [each.message for each in state.steers]
        images = sum(len(image["data"]) for message in messages for image in message.get("images", []))
        return images + sum(len(message.get("text", "")) for message in messages) + CALL_WEIGHT * len(self.calls)

    def take_step(self) -> None:
        """Count one of its steps, or of a subagent's. Raises MAX_STEPS for one too many.

        The count does not wait for its commit: subagents commit apart, so two could both take the last step.
        """
        self.steps += 1
        limit = self.record.state.max_steps
        if 0 < limit < self.steps:
            advice = "Raise --max-steps, or go on with `cursord retry`."
            raise CursordError(Code.MAX_STEPS, f"The turn reached its limit of {limit} steps. {advice}")

    def move_to(self, stage: Stage, fault: CursordError | None = None) -> None:
        """Raises RuntimeError for a move that NEXT_STAGES does not list."""
        if stage not in NEXT_STAGES[self.stage]:
            raise RuntimeError(f"a turn cannot go from {self.stage.name} to {stage.name}")
        self.stage = stage
        self.fault = fault
        if self._moved is not None:
            self._moved.set()
            self._moved = None

    async def moved(self) -> None:
        """Wait for the next change of stage."""
        if self._moved is None:
            self._moved = trio.Event()
        await self._moved.wait()


def failed(error: CursordError) -> TurnEnded:
    return {"status": "FAILED", "error": error.to_json()}


def turn_ref(session: str, row: TurnRow) -> TurnRef:
    return {"session": session, "turnId": turn_id(row.number), "seq": row.seq}
