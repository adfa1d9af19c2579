"""Long output, cut down to its start and its end."""

import re

END_LINES = 5  # Shown of each end.
END_CHARACTERS = 600
_HEAD = re.compile(rf"(?:[^\n]*\n){{0,{END_LINES}}}")


class Fold:
    """One stretch of a command's output, or of the model's thinking, as it arrives. `text` is all of it."""

    def __init__(self, *, is_open: bool = False) -> None:
        """An open fold leaves nothing out."""
        self._is_open = is_open
        self._shown: list[str] = []
        self._unshown: list[str] = []
        self._is_full = False
        self.latest = ""
        """The end of what is not shown yet."""

    @property
    def text(self) -> str:
        return "".join([*self._shown, *self._unshown])

    def feed(self, text: str) -> str:
        """Returns the whole lines that can be shown now."""
        self._unshown.append(text)
        self.latest = (self.latest + text)[-END_CHARACTERS:]
        if self._is_full or "\n" not in text:
            return ""
        unshown = "".join(self._unshown)
        ready = unshown[: unshown.rindex("\n") + 1]
        if not self._is_open:
            shown = "".join(self._shown)
            head = _HEAD.findall((shown + ready)[:END_CHARACTERS])[0]
            self._is_full = len(head) < len(shown + ready)
            ready = head[len(shown) :]
        self._shown.append(ready)
        self._unshown = [unshown[len(ready) :]]
        self.latest = self._unshown[0][-END_CHARACTERS:]
        return ready

    def finish(self) -> tuple[int, str]:
        """How many lines are left out, and the rest, which is to be shown."""
        rest = "".join(self._unshown).removesuffix("\n")
        if self._is_open or (rest.count("\n") < 2 * END_LINES and len(rest) <= 2 * END_CHARACTERS):
            return 0, rest
        tail = "\n".join(rest[-END_CHARACTERS:].split("\n")[-END_LINES:])
        return max(rest.count("\n") - tail.count("\n"), 1), tail
