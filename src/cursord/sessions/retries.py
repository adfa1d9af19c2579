"""Counting a turn's failures: patiently while nothing is being spent, and strictly when it is.

An attempt that reached the model spent some of the user's allowance, so only a few are made. One that did not costs
nothing, so an outage is sat out, for a bounded time. A turn that has never reached Cursor is not kept waiting at all:
the cause is then most likely on this machine, and the user is better told at once.
"""

import math
import random
from collections import Counter

from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.api.messages import Retrying
from cursord.config.turns import TurnsConfig
from cursord.sessions.recovery import TOLERATED, Failure, Path

CURED_AT_ONCE = (Code.BLOB_MISSING, Code.RESULT_UNSEEN, Code.NO_ANSWER)  # By a rebuild, so waiting is of no use.
SHORTEST_WAIT_SECONDS = 0.1  # Sitting out an outage must not spin, even with the back-off set to nothing.
FIRST_REMINDER_SECONDS = 30


class Retries:
    """One runner's count. It does no I/O, and is given the time."""

    def __init__(self, config: TurnsConfig) -> None:
        self.stale_resumes = 0
        self._config = config
        self._codes: Counter[Code] = Counter()
        self._since_checkpoint = 0
        self._since_result = 0
        self._end_outage()

    def _end_outage(self) -> None:
        self._offline_since = math.inf
        self._failing_since = math.inf
        self._tries = 0
        self._told: tuple[Code, Path] | None = None
        self._remind_at = 0.0

    def result_came(self) -> None:
        self._codes.clear()
        self._since_result = 0
        self.checkpoint_came()
        self._end_outage()

    def checkpoint_came(self) -> None:
        """This renews the attempts. It does not end an outage, for a Run may bring one as it opens."""
        self._since_checkpoint = 0
        self.stale_resumes = 0

    def has_seen(self, code: Code) -> bool:
        return code in self._codes

    def count(
        self, error: CursordError, now: float, *, corrected: bool, reached_cursor: bool, reached_model: bool
    ) -> Failure:
        """`reached_cursor` is about the whole turn, and `reached_model` about the attempt that failed."""
        self._codes[error.code] += 1
        times = self._codes[error.code]
        if reached_model:
            self._end_outage()
        if reached_cursor and not corrected and (patience := self._patience(error, reached_model=reached_model)):
            return Failure(error.code, True, times=times, waited=self._waited(error.code, now), patience=patience)
        if not corrected:
            self._since_checkpoint += 1
            self._since_result += 1
        return Failure(error.code, error.retryable, corrected, times, self._since_checkpoint, self._since_result)

    def delay(self, error: CursordError, failure: Failure) -> float:
        if failure.corrected or error.code in CURED_AT_ONCE:
            return 0
        first = self._config.backoff_seconds
        tries = failure.attempts
        if failure.patience:
            first = max(first, SHORTEST_WAIT_SECONDS)
            tries = self._tries
        if isinstance(error, UpstreamError) and error.retry_after is not None:
            return max(error.retry_after, SHORTEST_WAIT_SECONDS)
        return random.uniform(0, min(first * 2 ** min(tries - 1, 20), self._config.max_backoff_seconds))

    def should_report(self, failure: Failure, path: Path, now: float) -> bool:
        """Whether to tell clients. In an outage they hear of each new cause or path, and then ever less often."""
        if failure.corrected:
            return False
        if failure.patience and (failure.code, path) == self._told and now < self._remind_at:
            return False
        self._told = failure.code, path
        self._remind_at = now + max(failure.waited / 2, FIRST_REMINDER_SECONDS)
        return True

    def _patience(self, error: CursordError, *, reached_model: bool) -> float:
        """For how long such failures are sat out. Zero if they are counted instead."""
        if error.code is Code.OFFLINE:
            return self._config.offline_seconds
        if reached_model or not error.retryable or error.code in (*TOLERATED, *CURED_AT_ONCE):
            return 0
        return self._config.outage_seconds if self._config.retries else 0

    def _waited(self, code: Code, now: float) -> float:
        self._tries += 1
        if code is Code.OFFLINE:
            self._offline_since = min(self._offline_since, now)
            self._failing_since = math.inf  # Time with no network is not held against the service.
            return now - self._offline_since
        self._failing_since = min(self._failing_since, now)
        return now - self._failing_since


def report(path: Path, error: CursordError, failure: Failure, delay: float, wall_time: float) -> Retrying:
    """The event that tells clients of the next attempt."""
    retrying: Retrying = {
        "path": (path if path in (Path.RESUME, Path.REBUILD) else Path.REPEAT).value,
        "cause": {**error.to_json(), "message": _cause(error)},
        "delaySeconds": round(delay, 3),
    }
    if failure.patience:
        retrying["since"] = round(wall_time - failure.waited, 3)
        retrying["until"] = retrying["since"] + failure.patience
    else:
        retrying["attempt"] = failure.attempts
    return retrying


def outage_error(error: CursordError, failure: Failure) -> CursordError:
    """It is not marked retryable, or a host would sit through the whole wait again."""
    waited = f"{failure.waited / 60:.0f} minutes" if failure.waited >= 120 else f"{failure.waited:.0f} s"
    advice = "`cursord retry` takes the turn up again."
    return CursordError(error.code, f"{_cause(error)} That went on for {waited}. {advice}")


def _cause(error: CursordError) -> str:
    return error.message.removesuffix(" Try again.")
