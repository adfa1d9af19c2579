"""Retractions, for outputs that cannot take text back."""


class AppendOnlyAnswer:
    """Drops new text that repeats what was retracted, and starts a new paragraph where it differs."""

    def __init__(self) -> None:
        self._shown_ahead = ""

    def retract(self, text: str) -> None:
        self._shown_ahead = text + self._shown_ahead

    def append(self, text: str) -> str:
        """Return the part of `text` to show."""
        ahead = self._shown_ahead
        if not ahead:
            return text
        same = next((i for i, (old, new) in enumerate(zip(ahead, text, strict=False)) if old != new), None)
        if same is None:
            self._shown_ahead = ahead[len(text) :]
            return text[len(ahead) :]
        self._shown_ahead = ""
        # Back to the start of the word, so that the new paragraph does not open with half of one.
        return "\n\n" + text[text.rfind(" ", 0, same) + 1 :]
