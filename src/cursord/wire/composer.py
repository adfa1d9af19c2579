"""Composer models can put their answer in the thinking channel, after a closing think tag."""

import re

THINK_END = "</think>"
BARS = ("", "|", "\N{FULLWIDTH VERTICAL LINE}")
FINAL_MARKERS = (
    *(f"<{bar}{slash}final{bar}>" for bar in BARS for slash in ("", "/")),
    *(f"</{bar}final{bar}>" for bar in BARS),
)
MARKERS = ("<think>", THINK_END, *FINAL_MARKERS)
_MARKER = re.compile(f"({'|'.join(map(re.escape, MARKERS))})")


def may_be_composer(model_id: str) -> bool:
    return model_id == "default" or "composer" in model_id


class ThinkingSplitter:
    """Sorts one block of thinking into ("thinking" | "text", piece) pairs."""

    def __init__(self) -> None:
        self._held = ""
        self._answering = self._answer_begun = False

    def feed(self, delta: str) -> list[tuple[str, str]]:
        text, self._held = self._held + delta, ""
        tail = text[text.rfind("<") :]
        if tail and tail not in MARKERS and any(marker.startswith(tail) for marker in MARKERS):
            text, self._held = text.removesuffix(tail), tail
        pieces = []
        for piece in _MARKER.split(text):
            if piece in MARKERS:
                self._answering |= piece == THINK_END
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
