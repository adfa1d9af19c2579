"""Changing one setting in someone else's file, and leaving every other character where it was."""

import json
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any, ClassVar

Keys = tuple[str, ...]
ONE_LINE_DEPTH = 4  # Where hosts keep a model. With a line for each, a refresh reads as a short diff.


@dataclass
class Span:
    """Where a value is written."""

    start: int
    end: int
    members: dict[str, "Span"] = field(default_factory=dict)
    key_start: int = 0


class Document(ABC):
    """A settings file that is edited in place, keeping the user's comments and layout.

    Raises ValueError, worded for the user, for text that it cannot read or cannot change exactly.
    """

    GAP: ClassVar[re.Pattern[str]]  # White space and comments.

    def __init__(self, text: str) -> None:
        self._load(text)

    def get(self, *keys: str) -> Any:
        return value_at(self._data, keys)

    def set(self, keys: Keys, value: object) -> None:
        *parents, key = keys
        holder = self.get(*parents)
        if not isinstance(holder, dict | None):
            raise ValueError(f"{'.'.join(parents)} should hold named settings")
        if holder is None or (parents and not holder):
            self.set(tuple(parents), {key: value})
        elif holder.get(key) != value:
            holder[key] = value
            span = self._span(parents)
            self._adopt(self._replace(span, keys, value) if key in span.members else self._add(span, keys, value), keys)

    def remove(self, keys: Keys) -> None:
        """A parent that is left with nothing in it, not even a comment, goes too."""
        *parents, key = keys
        holder = self.get(*parents)
        if not isinstance(holder, dict) or key not in holder:
            return
        span = self._span(parents)
        if key not in span.members:
            raise _intricate(keys)
        member = span.members[key]
        around = self.text[span.key_start : member.key_start] + self.text[member.end : span.end]
        if parents and len(holder) == 1 and not re.search("[#/]", around):
            self.remove(tuple(parents))
        else:
            del holder[key]
            self._adopt(self._drop(span, key), keys)

    @abstractmethod
    def _parse(self, text: str) -> tuple[Any, Span]: ...

    @abstractmethod
    def _replace(self, holder: Span, keys: Keys, value: object) -> str: ...

    @abstractmethod
    def _add(self, holder: Span, keys: Keys, value: object) -> str: ...

    def _drop(self, holder: Span, key: str) -> str:
        """From between braces."""
        text = self.text
        member = holder.members[key]
        start = member.key_start
        end = member.end
        if (comma := self._comma_after(member)) is not None:
            text = text[:comma] + text[comma + 1 :]
        # Joining this line to the one before could put what follows inside a comment.
        alone = not text[end:].partition("\n")[0].strip()
        text = text[:start].rstrip(None if alone else " ") + text[end:]
        earlier = [each for each in holder.members.values() if each.end <= start]
        if comma is None and earlier and (comma := self._comma_after(earlier[-1])) is not None:
            text = text[:comma] + text[comma + 1 :]
        return text

    def _add_on_the_same_line(self, holder: Span, key: str, value: object) -> str:
        entry = f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
        if not holder.members:
            return self._splice(holder.start + 1, holder.start + 1, entry)
        end = max(member.end for member in holder.members.values())
        return self._splice(end, end, f", {entry}")

    def _comma_after(self, member: Span) -> int | None:
        position = self._skip(self.text, member.end)
        return position if self.text.startswith(",", position) else None

    def _skip(self, text: str, position: int) -> int:
        gap = self.GAP.match(text, position)
        return gap.end() if gap else position

    def _splice(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _span(self, keys: list[str]) -> Span:
        span = self._root
        for key in keys:
            if key not in span.members:
                raise _intricate(tuple(keys))
            span = span.members[key]
        return span

    def _load(self, text: str) -> None:
        try:
            data, self._root = self._parse(text)
            self._data: Any = _meaning(data) or {}
        except RecursionError:
            raise ValueError("it is nested too deeply") from None
        if not isinstance(data, dict):
            raise ValueError("it should hold named settings")
        self.text = text

    def _adopt(self, text: str, keys: Keys) -> None:
        """The new text must read back as the old one with that one change."""
        intended = _meaning(self._data) or {}
        try:
            self._load(text)
        except ValueError:
            raise _intricate(keys) from None
        if self._data != intended:
            raise _intricate(keys)


def value_at(value: Any, keys: Keys) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _meaning(value: object) -> object:
    """A copy that shares no mapping. An empty one is null, as it is in YAML once it has lost its last key."""
    return {key: _meaning(each) for key, each in value.items()} or None if isinstance(value, dict) else value


def _intricate(keys: Keys) -> ValueError:
    return ValueError(f"{'.'.join(keys)} is repeated or shared, so it cannot be changed by itself")
