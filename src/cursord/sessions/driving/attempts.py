"""Counting a turn's failures, so that recovery is bounded."""

import random
from collections import Counter

import trio

from cursord.api.errors import Code, CursordError
from cursord.config.turns import TurnsConfig
from cursord.sessions.driving.recovery import Failure, is_free
from cursord.wire.errors import UpstreamError


class Attempts:
    def __init__(self) -> None:
        self.stale_resumes = 0
        self._codes: Counter[Code] = Counter()
        self._used = self._total = self._offline_tries = 0
        self._offline_since = 0.0

    @property
    def still_offline(self) -> bool:
        return self._offline_tries > 1

    def advanced(self) -> None:
        """A tool result has come in."""
        self._codes.clear()
        self._total = 0
        self.checkpointed()

    def checkpointed(self) -> None:
        self._used = self.stale_resumes = 0

    def connected(self) -> None:
        self._offline_tries = 0

    def has_seen(self, code: Code) -> bool:
        return code in self._codes

    def count(self, error: CursordError, *, corrected: bool, reached: bool) -> Failure:
        self._codes[error.code] += 1
        if is_free(error.code, reached=reached):
            self._offline_since = self._offline_since if self._offline_tries else trio.current_time()
            self._offline_tries += 1
            return Failure(error.code, True, attempts=0, offline_for=trio.current_time() - self._offline_since)
        self._offline_tries = 0
        self._used += not corrected
        self._total += not corrected
        return Failure(error.code, error.retryable, corrected, self._codes[error.code], self._used, self._total)

    def delay(self, error: CursordError, failure: Failure, config: TurnsConfig) -> float:
        if failure.corrected or error.code in (Code.BLOB_MISSING, Code.RESULT_UNSEEN, Code.NO_ANSWER):
            return 0
        if isinstance(error, UpstreamError) and error.retry_after is not None:
            return error.retry_after
        doublings = min((self._offline_tries or self._used) - 1, 20)
        # Waiting for the network must not spin, even with the back-off set to nothing.
        base = max(config.backoff_seconds, 0.1) if self._offline_tries else config.backoff_seconds
        return random.uniform(0, min(base * 2**doublings, config.max_backoff_seconds))
