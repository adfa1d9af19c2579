"""A turn's answer, put together from its events."""

from __future__ import annotations

from cursord.api.retraction import AppendOnlyAnswer

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import Event


class Answer:
    """Collects a turn's text events, both as the final answer and as a stream that can only grow."""

    def __init__(self) -> None:
        self._pieces: list[tuple[int, str]] = []
        self._stream = AppendOnlyAnswer()
        self._interrupted = False

    def __str__(self) -> str:
        """The whole answer so far, without the text that was retracted."""
        return "".join(text for _, text in self._pieces)

    def add(self, event: Event) -> str:
        """Return what an output that cannot take text back should now show."""
        if "retracted" in event:
            withdrawn = []
            while self._pieces and self._pieces[-1][0] >= event["retracted"]["fromSeq"]:
                withdrawn.append(self._pieces.pop()[1])
            self._stream.retract("".join(reversed(withdrawn)))
            self._interrupted |= bool(withdrawn) and withdrawn[-1].startswith("\n\n")
        elif "toolCall" in event or "interaction" in event:
            self._interrupted = True
        elif text := event.get("text", {}).get("text"):
            # What the model says before and after a tool call are two messages, with no space between them.
            if self._interrupted and self._pieces and not self._pieces[-1][1][-1].isspace() and not text[0].isspace():
                text = "\n\n" + text
            self._interrupted = False
            self._pieces.append((event["seq"], text))
            return self._stream.append(text)
        return ""
