"""The one decision that precedes every Run: how to go on from here."""

import enum
from dataclasses import dataclass
from typing import NamedTuple

from cursord.api.errors import Code
from cursord.config.turns import TurnsConfig

STALE_RESUMES = 2  # Resumes that brought no new checkpoint, before that checkpoint is given up.
RESETS = 4  # New checkpoints renew the attempts, but this many times at most between two tool results.
# How often these may come before a rebuild is known not to help.
TOLERATED = {Code.REFUSED_WITHOUT_REASON: 2, Code.BLOB_MISSING: 1, Code.NO_ANSWER: 1}


class Path(enum.StrEnum):
    START = "start"  # A new conversation, with no history.
    CONTINUE = "continue"  # The last turn's checkpoint, and the new message.
    REPEAT = "repeat"  # The same request again.
    RESUME = "resume"  # This turn's checkpoint.
    REBUILD = "rebuild"  # A new conversation, from the transcript.
    WAIT = "wait"  # Until a client answers or returns.
    FAIL = "fail"


AFRESH = (Path.START, Path.REBUILD)  # The paths that begin a conversation.


class Saved(enum.Enum):
    NOTHING = enum.auto()
    EARLIER_TURN = enum.auto()
    THIS_TURN = enum.auto()


@dataclass(frozen=True, slots=True)
class Failure:
    code: Code
    retryable: bool = False
    corrected: bool = False  # The token, host or model id has since been put right.
    times: int = 1  # This code, since the turn last advanced.
    attempts: int = 1  # Any code, since the last new checkpoint.
    total: int = 1  # Any code, since the turn last advanced.
    offline_for: float = 0


@dataclass(frozen=True, slots=True)
class Situation:
    failure: Failure | None = None
    saved: Saved = Saved.NOTHING
    has_history: bool = False
    gap: str = ""  # Why the checkpoint cannot be used.
    sent: bool = False  # A request has been made for this turn.
    reached: bool = False  # Cursor has answered one.
    barrier: bool = False  # Something has happened that the same request would cause again.
    stale_resumes: int = 0
    open_calls: bool = False
    attended: bool = True  # A client owns the tools.
    shelved: bool = False  # The last Run was closed for being parked too long.


class Decision(NamedTuple):
    path: Path
    reason: str


def decide(now: Situation, config: TurnsConfig) -> Decision:
    cause = f"{now.failure.code}: " if now.failure else ""
    if reason := _reason_to_fail(now, config):
        return Decision(Path.FAIL, cause + reason)
    rebuild = _reason_to_rebuild(now)
    if now.open_calls and (rebuild or now.shelved or not now.attended):
        return Decision(Path.WAIT, cause + "calls are open, and a Run would only wait for them")
    if rebuild:
        return Decision(Path.REBUILD, cause + rebuild)
    if now.saved is Saved.THIS_TURN:
        return Decision(Path.RESUME, cause + "this turn has a checkpoint")
    if now.sent:
        return Decision(Path.REPEAT, cause + "nothing had happened yet")
    if now.saved is Saved.EARLIER_TURN:
        return Decision(Path.CONTINUE, cause + "the checkpoint holds the whole conversation")
    return Decision(Path.START, cause + "the session has no history")


def is_free(failure: Code, *, reached: bool) -> bool:
    """Being offline uses no attempts once a turn has begun. Before that, the user is better told at once."""
    return failure is Code.OFFLINE and reached


def _reason_to_fail(now: Situation, config: TurnsConfig) -> str:
    failure = now.failure
    if failure is None or failure.corrected:
        return ""
    if is_free(failure.code, reached=now.reached):
        return "offline for too long" if failure.offline_for > config.offline_seconds else ""
    if failure.times > TOLERATED.get(failure.code, failure.times):
        return "a rebuild did not help"
    if not (failure.retryable or _cured_by_rebuild(now)):
        return "the error is final"
    if failure.attempts > config.retries or failure.total > config.retries * RESETS:
        return "no attempts are left"
    return ""


def _cured_by_rebuild(now: Situation) -> str:
    match now.failure:
        case Failure(code=Code.BLOB_MISSING):
            return "Cursor asked for a blob that is not stored"
        case Failure(code=Code.RESULT_UNSEEN):
            return "a tool result never reached the model"
        case Failure(code=Code.NO_ANSWER):
            return "the model gave no answer"
        case Failure(code=Code.REFUSED_WITHOUT_REASON, times=2):
            return "Cursor keeps refusing this conversation id"
        case Failure(code=Code.UNKNOWN_MODEL, corrected=False) if now.saved is not Saved.NOTHING:
            return "Cursor may have lost this conversation"
    return ""


def _reason_to_rebuild(now: Situation) -> str:
    if reason := _cured_by_rebuild(now) or now.gap:
        return reason
    if now.saved is Saved.THIS_TURN:
        return "resuming brought no new checkpoint" if now.stale_resumes >= STALE_RESUMES else ""
    if now.barrier:
        return "output or tool work had begun, and this turn has no checkpoint"
    if now.saved is Saved.NOTHING and now.has_history and not now.sent:
        return "there is history, but no checkpoint"
    return ""
