import pytest

from cursord.api.errors import Code
from cursord.config.turns import TurnsConfig
from cursord.sessions.recovery import Failure, Path, Saved, Situation, decide

DAY = 24 * 3600
EARLIER = {"saved": Saved.EARLIER_TURN, "has_history": True}
OWN = {"saved": Saved.THIS_TURN, "unsafe_to_repeat": True}


def broke(code=Code.INTERRUPTED, retryable=True, reached=True, **counts):
    return {"failure": Failure(code, retryable, **counts), "sent": True, "reached_cursor": reached}


TABLE = {
    "a new session": ({}, Path.START),
    "the next turn": (EARLIER, Path.CONTINUE),
    "history with no checkpoint": ({"has_history": True}, Path.REBUILD),
    "a checkpoint that lacks something": ({**EARLIER, "rebuild_reason": "edited"}, Path.REBUILD),
    "a break before anything happened": ({**EARLIER, **broke()}, Path.REPEAT),
    "a rebuild that breaks before anything happened": ({"has_history": True, **broke()}, Path.REPEAT),
    "a break after something happened": ({**EARLIER, **broke(), "unsafe_to_repeat": True}, Path.REBUILD),
    "a break after a checkpoint": ({**OWN, **broke()}, Path.RESUME),
    "a restart after a checkpoint": (OWN, Path.RESUME),
    "two fruitless resumes": ({**OWN, **broke(), "stale_resumes": 2}, Path.REBUILD),
    "a resume while a tool runs": ({**OWN, **broke(), "open_calls": True}, Path.RESUME),
    "a rebuild while a tool runs": ({**broke(), "unsafe_to_repeat": True, "open_calls": True}, Path.WAIT),
    "open calls and no owner": ({**OWN, **broke(), "open_calls": True, "attended": False}, Path.WAIT),
    "no owner and nothing to ask of one": ({**OWN, **broke(), "attended": False}, Path.RESUME),
    "parked for too long": ({**OWN, "open_calls": True, "park_timed_out": True}, Path.WAIT),
    "a result hours later": ({**OWN, "park_timed_out": True}, Path.RESUME),
    "a wait for a command whose client has gone": ({**OWN, "park_timed_out": True, "attended": False}, Path.WAIT),
    "a final error": ({**OWN, **broke(Code.QUOTA_EXCEEDED, False)}, Path.FAIL),
    "a final error that has been corrected": (broke(Code.NOT_SIGNED_IN, False, corrected=True), Path.REPEAT),
    "the last attempt": (broke(attempts=3), Path.REPEAT),
    "no attempts left": (broke(attempts=4), Path.FAIL),
    "endless checkpoints and breaks": ({**OWN, **broke(total=13)}, Path.FAIL),
    "eight hours offline": ({**OWN, **broke(Code.OFFLINE, waited=8 * 3600, patience=DAY)}, Path.RESUME),
    "two days offline": ({**OWN, **broke(Code.OFFLINE, waited=2 * DAY, patience=DAY)}, Path.FAIL),
    "offline from the start": (broke(Code.OFFLINE, reached=False, attempts=4), Path.FAIL),
    "no attempts left while a tool runs": ({**OWN, **broke(attempts=4), "open_calls": True}, Path.WAIT),
    "a final error while a tool runs": (
        {**OWN, **broke(Code.QUOTA_EXCEEDED, False), "open_calls": True},
        Path.WAIT,
    ),
    "the step limit while a tool runs": (
        {**OWN, **broke(Code.MAX_STEPS, False), "open_calls": True},
        Path.FAIL,
    ),
    "a missing blob": ({**EARLIER, **broke(Code.BLOB_MISSING)}, Path.REBUILD),
    "a missing blob again": (broke(Code.BLOB_MISSING, times=2), Path.FAIL),
    "a result never asked for": ({**OWN, **broke(Code.RESULT_UNSEEN)}, Path.REBUILD),
    "one bare refusal": ({**EARLIER, **broke(Code.REFUSED_WITHOUT_REASON)}, Path.REPEAT),
    "two bare refusals": ({**EARLIER, **broke(Code.REFUSED_WITHOUT_REASON, times=2)}, Path.REBUILD),
    "three bare refusals": (broke(Code.REFUSED_WITHOUT_REASON, times=3), Path.FAIL),
    "not found when continuing": ({**EARLIER, **broke(Code.UNKNOWN_MODEL, False)}, Path.REBUILD),
    "not found afresh": (broke(Code.UNKNOWN_MODEL, False), Path.FAIL),
}


@pytest.mark.parametrize("name", TABLE)
def test_decision(name):
    situation, path = TABLE[name]
    assert decide(Situation(**situation), TurnsConfig()).path is path
