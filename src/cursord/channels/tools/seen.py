"""What the model has seen of a file, so that its writes destroy nothing else.

Cursor's edit tool and its write tool look the same on the wire: a read of the whole file, then all of its new text.
So it is the change that is judged. It may not take away a line that came into the file unseen, nor put back what
somebody else took out. It may replace lines that the model never read only if it has the shape of a targeted edit.

A text is known by its marks, which are checksums: one of each line, without the characters that formatters change,
and an exact one of each pair of neighbouring lines. A line with no word in it counts as part of the line before.
A file's text is plain here, as in `edits`.
"""

import itertools
import re
from collections.abc import Iterable
from zlib import crc32

import msgspec

from cursord.channels.tools import edits

OUTPUT = ""  # In place of a path, it names the record of what commands, searches and messages showed.
OUTPUT_MARKS = 8192  # Of those, only the latest are kept.
OUTPUT_CHARACTERS = 128 << 10  # About as much as has that many.
LONGEST_WRITE = 512 << 10  # Characters. No model writes that many, so a change that keeps more is a targeted edit.
SMALL_EDIT = 200  # Characters.
TINY_FILE = 6  # Bytes: one number or short word, so that any edit replaces all of it.
LAYOUT = b" \t\r'\",;"

CHANGED = (
    "{} has changed since you last read it, and this would undo that, so the file was left alone. "
    "Read it, and make your change to what it holds now."
)
UNREAD = "This would replace text in {} that you have not read, so the file was left alone. Read it, then change it."


class Seen(msgspec.Struct, frozen=True, omit_defaults=True):
    """One session's record of one file."""

    shown: tuple[int, ...] = ()  # The marks of what the model read or wrote.
    unread: tuple[int, ...] | None = None  # Those of the rest of the file at that time, if all of it was at hand.
    in_parts: bool = False  # Parts of the file have been read since the whole of it was.

    def after_reading(self, text: str, *, whole: bool) -> "Seen":
        if whole:
            return Seen(tuple(_marks(text)), ())
        return Seen(tuple(_marks(text).union(self.shown)), self.unread, in_parts=True)

    def after_output(self, text: str) -> "Seen":
        latest = dict.fromkeys([*_marks(edits.plain(text[:OUTPUT_CHARACTERS])), *self.shown])
        return Seen(tuple(itertools.islice(latest, OUTPUT_MARKS)))

    def after_writing(self, before: str, after: str) -> "Seen":
        if max(len(before), len(after)) > LONGEST_WRITE:
            return Seen(self.shown)
        if not before:
            return self.after_reading(after, whole=True)
        old = _marks(before)
        new = _marks(after)
        shown = set(self.shown)
        unread = old - shown if self.unread is None else set(self.unread)
        removed = old - new
        added = new - old
        if removed - shown - unread:  # Next to somebody's unseen change, the new pairs are not the model's own.
            added.intersection_update(map(_line_mark, _lines(after)))
        return Seen(tuple((shown - removed) | added), tuple(unread - removed), self.in_parts)

    def objection(self, before: str, after: str, output: "Seen", *, may_be_edit: bool) -> str:
        """Why the model may not make this change, with a place for the path. Empty if it may."""
        head, tail = edits.shared_ends(before, after)
        if may_be_edit and head + tail > LONGEST_WRITE:
            return ""
        old = _marks(before)
        new = _marks(after)
        shown = {*self.shown, *output.shown}
        unseen = old - new - shown
        lines = set(map(_line_mark, _lines(before)))
        lost = unseen & lines
        if self.unread is not None:
            keeps_new_lines = bool((lines & new).difference(shown, self.unread))
            if may_be_edit and keeps_new_lines and "\n" not in before[head : len(before) - tail]:
                return ""  # It was made from the file as it is now, and stays within one line.
            foreign = unseen.difference(self.unread)
            restored = (new - old).intersection(self.shown + self.unread)
            # A part that was read may have shown the model that something is gone, which it may then put back.
            if foreign & lost or (restored and (foreign or not self.in_parts)):
                return CHANGED
        if lost and not (may_be_edit and _is_targeted(before, after, shown)):
            return UNREAD
        return ""


def _is_targeted(before: str, after: str, shown: set[int]) -> bool:
    """Whether the change keeps unread text that the model could not have written itself."""

    def unread(lines: Iterable[bytes]) -> int:
        return sum(len(line) for line in lines if _line_mark(line) not in shown)

    start, tail = edits.shared_ends(before, after)
    end = len(before) - tail
    lines = _lines(before)
    total = unread(lines)
    touched = unread(_lines(before[before.rfind("\n", 0, start) + 1 : before.find("\n", end - 1) + 1 or None]))
    replaced = min(end - start, touched)
    if 2 * replaced <= total:  # By chance a new text may share a line or two with the old one, but not half of it.
        return True
    # In a very short file, an edit of a line or two is most of it.
    is_tiny = len(lines) == 1 and total <= TINY_FILE
    return replaced <= SMALL_EDIT and len(_lines(after)) >= len(lines) and (touched < total or is_tiny)


def _marks(text: str) -> set[int]:
    """Newlines at the end are left out, since some hosts' reads do not show them truly."""
    pieces = [b"", *map(str.encode, re.split(r"\n(?=[^\w\n]*\w)", text.rstrip("\n"))), b""]
    pairs = map(crc32, map(b"\n".join, itertools.pairwise(pieces)))
    return {*map(_line_mark, _lines(text)), *pairs}


def _lines(text: str) -> list[bytes]:
    """Those with a word in them."""
    return [line.encode() for line in re.findall(r"(?m)^[^\w\n]*\w.*", text)]


def _line_mark(line: bytes) -> int:
    return crc32(line.translate(None, LAYOUT))
