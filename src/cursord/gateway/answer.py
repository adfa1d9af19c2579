"""The text of one response, on its way to a host that cannot take any of it back."""

from collections.abc import Sequence

from cursord.api.retraction import AppendOnlyAnswer


class AnswerBuffer:
    """Cuts the text at a stop sequence, and keeps back what may yet turn out to be one. With `hold`, it keeps all."""

    def __init__(self, stop: Sequence[str], *, hold: bool) -> None:
        self.stopped = ""  # The stop sequence that has ended the text.
        self._stop = stop
        self._hold = hold
        self._overlap = max(map(len, stop), default=1) - 1
        self._sent = AppendOnlyAnswer()
        self._ready: list[str] = []  # Not sent, and no part of a stop sequence.
        self._possible_stop = ""  # What follows that, and may be the start of a stop sequence.

    def add(self, text: str) -> str:
        """Returns what can be sent now."""
        if self.stopped:
            return ""
        text = self._possible_stop + text
        # The first to be complete wins, so that the result does not depend on how the text was split.
        starts = {each: text.find(each) for each in self._stop}
        if found := [(start + len(each), start, each) for each, start in starts.items() if start >= 0]:
            _, start, self.stopped = min(found)
            text = text[:start]
        end = len(text) if self.stopped else self._start_of_possible_stop(text)
        self._ready.append(text[:end])
        self._possible_stop = text[end:]
        return "" if self._hold else self._send()

    def retract(self, text: str) -> None:
        """Withdraws the end of the answer. What has been sent of it is not sent again if the model repeats it."""
        if self.stopped:
            return
        unsent = "".join([*self._ready, self._possible_stop])
        self._sent.retract(text[: max(len(text) - len(unsent), 0)])
        self._ready = [unsent[: max(len(unsent) - len(text), 0)]]
        self._possible_stop = ""

    def release(self) -> str:
        """Returns all that has not been sent."""
        self._ready.append(self._possible_stop)
        self._possible_stop = ""
        return self._send()

    def _send(self) -> str:
        text = "".join(self._ready)
        self._ready.clear()
        return self._sent.append(text)

    def _start_of_possible_stop(self, text: str) -> int:
        starts = range(max(len(text) - self._overlap, 0), len(text))
        return next((at for at in starts if any(each.startswith(text[at:]) for each in self._stop)), len(text))
