"""The one decision that precedes every Run: how to go on from here."""

import enum
from typing import NamedTuple

import msgspec

from cursord.api.errors import Code
from cursord.config.turns import TurnsConfig

STALE_RESUMES = 2  # Resumes that brought no new checkpoint, before that checkpoint is given up.
RESETS = 4  # New checkpoints renew the attempts, but this many times at most between two tool results.
# How often these may come before a rebuild is known not to help.
TOLERATED = {Code.REFUSED_WITHOUT_REASON: 2, Code.BLOB_MISSING: 1, Code.NO_ANSWER: 1}
OWN_FAILURES = (Code.MAX_STEPS, Code.LOOP, Code.STORAGE)  # These are meant to stop the work.


class Path(enum.StrEnum):
    """What the next Run is opened with, or why none is."""

    START = "start"  # A new conversation, with no history.
    CONTINUE = "continue"  # The last turn's checkpoint, and the new message.
    REPEAT = "repeat"  # The same request again.
    RESUME = "resume"  # This turn's checkpoint.
    REBUILD = "rebuild"  # A new conversation, from the transcript.
    WAIT = "wait"  # Until a client answers or returns.
    FAIL = "fail"


AFRESH = (Path.START, Path.REBUILD)  # The paths that begin a conversation.


class Saved(enum.Enum):
    """Which turn the session's checkpoint comes from."""

    NOTHING = enum.auto()
    EARLIER_TURN = enum.auto()
    THIS_TURN = enum.auto()


class Failure(msgspec.Struct, frozen=True):
    """How the last attempt failed, as `retries` has counted it."""

    code: Code
    retryable: bool = False
    corrected: bool = False  # What Cursor objected to has since been put right.
    times: int = 1  # This code, since the last tool result.
    attempts: int = 0  # Those that count, since the last new checkpoint.
    total: int = 0  # Those that count, since the last tool result.
    waited: float = 0  # Seconds since the outage began.
    patience: float = 0  # How long the outage is sat out. Zero if the failure is counted instead.


class Situation(msgspec.Struct):
    """All that the decision rests on."""

    failure: Failure | None = None
    saved: Saved = Saved.NOTHING
    has_history: bool = False
    rebuild_reason: str = ""  # Why the checkpoint cannot be used.
    sent: bool = False  # A request has been made for this turn.
    reached_cursor: bool = False  # Cursor has answered one.
    unsafe_to_repeat: bool = False  # Something has happened that the same request would cause again.
    stale_resumes: int = 0
    open_calls: bool = False
    waits_for_user: bool = False  # An open call, or a subagent's, has an unanswered item in the inbox.
    attended: bool = True  # A client owns the tools.
    park_timed_out: bool = False  # The last Run was closed for being parked too long.


class Decision(NamedTuple):
    path: Path
    reason: str


def decide(now: Situation, config: TurnsConfig) -> Decision:
    cause = f"{now.failure.code}: " if now.failure else ""
    if reason := given_up(now, config):
        if _must_outlast_calls(now):
            return Decision(Path.WAIT, f"{cause}{reason}, but calls are still running")
        return Decision(Path.FAIL, cause + reason)
    rebuild = _reason_to_rebuild(now)
    if now.open_calls and (rebuild or now.park_timed_out or not now.attended):
        return Decision(Path.WAIT, cause + "calls are open, and a Run would only wait for them")
    if now.open_calls and now.waits_for_user:
        return Decision(Path.WAIT, cause + "a call waits for the user, and a Run would only spend the allowance")
    if now.park_timed_out and not now.attended:
        return Decision(Path.WAIT, "the model waits for a command whose client has gone")
    if rebuild:
        return Decision(Path.REBUILD, cause + rebuild)
    if now.saved is Saved.THIS_TURN:
        return Decision(Path.RESUME, cause + "this turn has a checkpoint")
    if now.sent:
        return Decision(Path.REPEAT, cause + "nothing had happened yet")
    if now.saved is Saved.EARLIER_TURN:
        return Decision(Path.CONTINUE, cause + "the checkpoint holds the whole conversation")
    return Decision(Path.START, cause + "the session has no history")


def given_up(now: Situation, config: TurnsConfig) -> str:
    """Why no further attempt is made. Empty if one is."""
    failure = now.failure
    if failure is None or failure.corrected:
        return ""
    if failure.patience:
        return "the outage has lasted too long" if failure.waited > failure.patience else ""
    if failure.times > TOLERATED.get(failure.code, failure.times):
        return "a rebuild did not help"
    if not (failure.retryable or _cured_by_rebuild(now)):
        return "the error is final"
    if failure.attempts > config.retries or failure.total > config.retries * RESETS:
        return "no attempts are left"
    return ""


def _must_outlast_calls(now: Situation) -> bool:
    """Ending the turn would stop the tools that are running, and no failure of Cursor's is worth that."""
    assert now.failure is not None
    return now.open_calls and now.failure.code not in OWN_FAILURES and (now.attended or now.failure.retryable)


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
    if reason := _cured_by_rebuild(now) or now.rebuild_reason:
        return reason
    if now.saved is Saved.THIS_TURN:
        return "resuming brought no new checkpoint" if now.stale_resumes >= STALE_RESUMES else ""
    if now.unsafe_to_repeat:
        return "output or tool work had begun, and this turn has no checkpoint"
    if now.saved is Saved.NOTHING and now.has_history and not now.sent:
        return "there is history, but no checkpoint"
    return ""
