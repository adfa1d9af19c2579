"""The model's steps: which calls belong together, and which of them a checkpoint holds."""

import json
import math
from collections.abc import Sequence

COUNT_PATIENCE = 30.0  # Seconds without news before a count that is never reached stops holding calls back.


class StepCounter:
    """Cursor's count of a step's calls may come before them, among them, after them or never."""

    def __init__(self, quiet_seconds: float) -> None:
        self.step = 0
        self._quiet_seconds = quiet_seconds
        self._known: set[str] = set()
        self._calls = 0
        self._count: int | None = None
        self._counted_before = False
        self._unbatched = False
        self._last_news = 0.0

    @property
    def deadline(self) -> float:
        if not self._unbatched:
            return math.inf
        if self._complete:
            return self._last_news
        return self._last_news + (self._quiet_seconds if self._count is None else COUNT_PATIENCE)

    def call(self, call_id: str, *, others_open: bool) -> bool:
        """Count a call, and return whether it is the first of its step."""
        if call_id in self._known:
            return False
        self._known.add(call_id)
        before = self.step
        if self._complete:
            self._next_step()
        elif self._count is None and not (others_open or self._counted_before):
            self.step += 1  # Without counts, a call that follows the last one's answer is the only sign.
        self._calls += 1
        return self._calls == 1 or self.step != before

    def count(self, count: int) -> None:
        if self._count is not None:
            self._next_step()
        self._count, self._counted_before = count, True

    def news(self, now: float) -> None:
        self._last_news = now

    def handed_out(self, now: float) -> None:
        self._unbatched = True
        self.news(now)

    def close_batch(self, now: float) -> bool:
        """Whether a batch of calls closes now."""
        if now < self.deadline:
            return False
        self._unbatched = False
        if self._count is not None:
            self._count = min(self._count, self._calls)
        return True

    @property
    def _complete(self) -> bool:
        return self._count is not None and self._calls >= self._count

    def _next_step(self) -> None:
        self.step, self._calls, self._count = self.step + 1, 0, None


class Receipts:
    """Tracks what has gone up, until a checkpoint shows that Cursor has taken it in.

    A checkpoint can cross a result on the wire, so arriving after it is not enough. A call that Cursor showed
    as started must also have been shown as completed, or the model must have gone on.
    """

    def __init__(self) -> None:
        self._sent: dict[str, bool] = {}  # By id, whether Cursor knows it by that id.
        self._in_progress: set[str] = set()

    @property
    def has_unconfirmed(self) -> bool:
        return bool(self._in_progress)

    def started(self, call_id: str) -> None:
        self._in_progress.add(call_id)

    def completed(self, call_id: str) -> None:
        self._in_progress.discard(call_id)

    def model_went_on(self) -> None:
        self._in_progress -= self._sent.keys()

    def sent(self, item_id: str, *, named: bool = True) -> None:
        self._sent[item_id] = named

    def reopened(self, call_id: str) -> None:
        self._sent.pop(call_id, None)

    def held_by(self, pending: Sequence[str]) -> set[str]:
        """What a checkpoint that names these calls as open is the first to hold."""
        held = {
            item_id
            for item_id, named in self._sent.items()
            if item_id not in self._in_progress and not any(not named or _names(entry, item_id) for entry in pending)
        }
        self._sent = {item_id: named for item_id, named in self._sent.items() if item_id not in held}
        return held


def _names(entry: str, call_id: str) -> bool:
    """The form of an entry is not known, so the id may be all of it, or a string in JSON."""
    return (
        entry == call_id or json.dumps(call_id, ensure_ascii=False) in entry or ('"' not in entry and call_id in entry)
    )
