"""The text of one response, on its way to a host that cannot take any of it back."""

from collections.abc import Sequence

from cursord.api.retraction import AppendOnlyAnswer


class Answer:
    """Cuts the text at a stop sequence, and keeps back what may yet turn out to be one. With `hold`, it keeps all."""

    def __init__(self, stop: Sequence[str], *, hold: bool) -> None:
        self.stopped = False
        self._stop, self._hold = stop, hold
        self._overlap = max(map(len, stop), default=1) - 1
        self._sent = AppendOnlyAnswer()
        self._clear: list[str] = []  # Not sent, and no part of a stop sequence.
        self._doubtful = ""  # What follows that.

    def add(self, text: str) -> str:
        """Returns what can be sent now."""
        if self.stopped:
            return ""
        text = self._doubtful + text
        # The first to be complete wins, so that the result does not depend on how the text was split.
        if found := [(start + len(each), start) for each in self._stop if (start := text.find(each)) >= 0]:
            self.stopped = True
            text = text[: min(found)[1]]
        end = len(text) if self.stopped else self._start_of_doubt(text)
        self._clear.append(text[:end])
        self._doubtful = text[end:]
        return "" if self._hold else self._send()

    def retract(self, text: str) -> None:
        if self.stopped:
            return
        unsent = "".join([*self._clear, self._doubtful])
        self._sent.retract(text[: max(len(text) - len(unsent), 0)])
        self._clear = [unsent[: max(len(unsent) - len(text), 0)]]
        self._doubtful = ""

    def release(self) -> str:
        """Returns all that has not been sent."""
        self._clear.append(self._doubtful)
        self._doubtful = ""
        return self._send()

    def _send(self) -> str:
        text = "".join(self._clear)
        self._clear.clear()
        return self._sent.append(text)

    def _start_of_doubt(self, text: str) -> int:
        starts = range(max(len(text) - self._overlap, 0), len(text))
        return next((at for at in starts if any(each.startswith(text[at:]) for each in self._stop)), len(text))
