"""Two faults of the Composer models: an answer can come in the thinking channel, and tool calls as text."""

import re

THINK_END = "</think>"
BARS = ("", "|", "\N{FULLWIDTH VERTICAL LINE}")
FINAL_STARTS = tuple(f"<{bar}final{bar}>" for bar in BARS)
FINAL_ENDS = (*(f"<{bar}/final{bar}>" for bar in BARS), *(f"</{bar}final{bar}>" for bar in BARS))
MARKERS = ("<think>", THINK_END, *FINAL_STARTS, *FINAL_ENDS)
_MARKER = re.compile(f"({'|'.join(map(re.escape, MARKERS))})")
_CALL_START = re.compile(r"<[|\uff5c]tool[_\u2581]calls?[_\u2581]begin[|\uff5c]>")
_QUOTED = re.compile(r"```.*?```|`[^`\n]*`", re.DOTALL)


def may_be_composer(model_id: str) -> bool:
    return model_id == "default" or "composer" in model_id


def has_written_call(answer: str) -> bool:
    """Whether the model wrote its call markup as text, where no tool will run it. Code that quotes it is no call."""
    return bool(_CALL_START.search(answer) and _CALL_START.search(_QUOTED.sub("", answer)))


class ThinkingSplitter:
    """Sorts one block of thinking into ("thinking" | "text", piece) pairs."""

    def __init__(self) -> None:
        self._held = ""
        self._answering = self._answer_begun = False

    def feed(self, delta: str) -> list[tuple[str, str]]:
        text = self._held + delta
        self._held = ""
        tail = text[text.rfind("<") :]
        if tail and tail not in MARKERS and any(marker.startswith(tail) for marker in MARKERS):
            text = text.removesuffix(tail)
            self._held = tail
        pieces = []
        for piece in _MARKER.split(text):
            if piece in MARKERS:
                self._answering |= piece == THINK_END or piece in FINAL_STARTS
            else:
                pieces += self._sort(piece)
        return pieces

    def finish(self) -> list[tuple[str, str]]:
        pieces = self._sort(self._held)
        self._held = ""
        self._answering = self._answer_begun = False
        return pieces

    def _sort(self, piece: str) -> list[tuple[str, str]]:
        if self._answering and not self._answer_begun:
            piece = piece.lstrip()
            self._answer_begun = bool(piece)
        return [("text" if self._answering else "thinking", piece)] if piece else []
