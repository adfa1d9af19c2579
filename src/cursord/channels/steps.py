"""The model's steps: which of its calls belong together."""

import math
from collections.abc import Sequence

from cursord.channels import events

COUNT_PATIENCE = 30.0  # Seconds without news before a count that is never reached stops holding calls back.


class StepCounter:
    """Cursor's count of a step's calls may come before them, among them, after them or never."""

    def __init__(self, quiet_seconds: float) -> None:
        self.step = 0
        self._quiet_seconds = quiet_seconds
        self._known: set[str] = set()
        self._calls = 0
        self._count: int | None = None
        self._count_is_overdue = False  # Either it is too high, or the model is still writing a call.
        self._counted_before = False
        self._checkpointed = False  # Since the last call.
        self._model_spoke = False  # Likewise.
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
        """Count a call, and return whether it may be the first of its step.

        Without a count, a call that follows the last one's answer may begin a step, or may have been slow to write.
        The limits on steps and on refusals count it either way. But `step` moves on only after a checkpoint: if a step
        were taken to end too soon, the rest of its repeated calls would run again.
        """
        if call_id in self._known:
            return False
        self._known.add(call_id)
        follows_answer = not (others_open or self._counted_before)
        if self._complete or (self._count_is_overdue and self._checkpointed):
            self._next_step()
        elif follows_answer and self._checkpointed:
            self.step += 1
        self._checkpointed = False
        self._model_spoke = False
        self._calls += 1
        return self._calls == 1 or follows_answer

    def speech(self) -> None:
        self._model_spoke = True

    def checkpoint(self, *, has_open_calls: bool = False) -> None:
        """Cursor makes one when the model has finished a step. One that follows speech may be an earlier step's."""
        self._checkpointed |= has_open_calls or not self._model_spoke

    def count(self, count: int) -> None:
        if self._count is not None:
            self._next_step()
        self._count = count
        self._counted_before = True

    def news(self, now: float) -> None:
        self._last_news = now

    def end_batch(self, before: Sequence[events.RunEvent], now: float) -> list[events.RunEvent]:
        """BatchClosed, if it is due after a list of events that began with `before`."""
        if events.may_hand_out_calls(before):
            self._unbatched = True
            self.news(now)
            return []
        if now < self.deadline:
            return []
        self._unbatched = False
        self._count_is_overdue = self._count is not None and not self._complete
        return [events.BatchClosed()]

    @property
    def _complete(self) -> bool:
        return self._count is not None and self._calls >= self._count

    def _next_step(self) -> None:
        self.step += 1
        self._calls = 0
        self._count = None
        self._count_is_overdue = False
