"""What the default retry policy promises to sit out, so that the faults stay within it.

It is reckoned from what the simulator and the clients saw, and never from the daemon's own count. Where that leaves a
doubt, such as whether a frame arrived before its stream broke, the fault is taken to count.
"""

from dataclasses import dataclass

import trio

from cursord.config.turns import TurnsConfig

DEFAULTS = TurnsConfig()
STALLS = {"silence": DEFAULTS.silence_seconds, "heartbeats": DEFAULTS.progress_seconds}
MARGIN_SECONDS = 30  # For back-offs, and for a busy machine.
FROM_THE_MODEL = ("thinking_delta", "text_delta", "partial_tool_call", "tool_call_started", "turn_ended")


@dataclass
class Attempt:
    run: object
    number: int
    life: int  # Of the daemon that opened it.
    opened_at: float
    reached_model: bool = False
    charged: bool = False


class Allowance:
    """That of one task: a user's turn, or a subagent's."""

    def __init__(self):
        self.attempts = []
        self._renewed_at = trio.current_time()
        self._charges = []  # When each fault that counts struck.
        self._asked_at = None  # Set until Cursor is known to have answered.

    def ask(self):
        """A request that may begin a turn is on its way. Such a turn is meant to fail quickly."""
        self._asked_at = trio.current_time()

    def answer_came(self):
        self._asked_at = None

    @property
    def is_unanswered(self):
        return self._asked_at is not None

    def note_frame(self, attempt, kind):
        attempt.reached_model |= kind in FROM_THE_MODEL
        if self.is_unanswered and attempt.opened_at > self._asked_at and _has_replied(attempt.run):
            self.answer_came()

    def renew(self, since):
        """The daemon began to count afresh at some time after `since`."""
        self._renewed_at = max(self._renewed_at, since)
        # It may learn of a fault long after it struck, but always before it opens the next Run.
        settled = max((each.opened_at for each in self.attempts if each.opened_at <= since), default=0)
        self._charges = [at for at in self._charges if at >= settled]

    @property
    def seconds_left(self):
        """For how long the service may yet stall or be out."""
        return DEFAULTS.outage_seconds - MARGIN_SECONDS - (trio.current_time() - self._renewed_at)

    def can_bear(self, seconds):
        """Whether its Run may be broken, and the service then be of no use for this long."""
        return seconds < self.seconds_left and not (self._would_count and len(self._charges) >= DEFAULTS.retries)

    def charge(self):
        if self._would_count:
            self._charges.append(trio.current_time())
            for attempt in self.attempts:
                attempt.charged = attempt.reached_model

    @property
    def _would_count(self):
        return self.is_unanswered or any(each.reached_model and not each.charged for each in self.attempts[-1:])


def _has_replied(run):
    return any(each.HasField("exec_client_message") or each.HasField("kv_client_message") for each in run.received)
