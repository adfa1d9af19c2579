"""JSON with comments and trailing commas."""

import json
import re
from typing import Any

from cursord.cli.setup.document import ONE_LINE_DEPTH, Document, Keys, Span

_SCALARS = json.JSONDecoder()


class JsonDocument(Document):
    """A JSON file that may have comments and trailing commas."""

    GAP = re.compile(r"(?:[ \t\r\n]+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)

    def __init__(self, text: str) -> None:
        if self._skip(text, 0) == len(text):
            text = f"{text.rstrip()}\n{{}}\n".lstrip()
        super().__init__(text)
        self._step = next((self._indent(each.key_start) for each in self._root.members.values()), "") or "  "

    def _parse(self, text: str) -> tuple[Any, Span]:
        try:
            value, span = self._value(text, self._skip(text, 0))
            if (rest := self._skip(text, span.end)) < len(text):
                raise json.JSONDecodeError("Extra data", text, rest)
        except json.JSONDecodeError as error:
            fault = error.msg.removesuffix(" at").lower()
            raise ValueError(f"line {error.lineno}, column {error.colno} is not valid JSON ({fault})") from None
        return value, span

    def _value(self, text: str, start: int) -> tuple[Any, Span]:
        closer = {"{": "}", "[": "]"}.get(text[start : start + 1])
        if closer is None:
            scalar, end = _SCALARS.raw_decode(text, start)
            return scalar, Span(start, end)
        entries = []
        members = {}
        position = self._skip(text, start + 1)
        while not text.startswith(closer, position):
            key = ""
            key_start = position
            if closer == "}":
                key, position = self._key(text, position)
            value, span = self._value(text, position)
            span.key_start = key_start
            members[key] = span
            entries.append((key, value))
            position = self._skip(text, span.end)
            if text.startswith(",", position):
                position = self._skip(text, position + 1)
            elif not text.startswith(closer, position):
                raise json.JSONDecodeError(f"Expecting , or {closer}", text, position)
        return dict(entries) if closer == "}" else [value for _, value in entries], Span(start, position + 1, members)

    def _key(self, text: str, start: int) -> tuple[str, int]:
        if not text.startswith('"', start):
            raise json.JSONDecodeError("Expecting a name in straight double quotes", text, start)
        key, end = _SCALARS.raw_decode(text, start)
        colon = self._skip(text, end)
        if not text.startswith(":", colon):
            raise json.JSONDecodeError("Expecting :", text, colon)
        return key, self._skip(text, colon + 1)

    def _replace(self, holder: Span, keys: Keys, value: object) -> str:
        member = holder.members[keys[-1]]
        if isinstance(value, dict) and len(value) == 1 and self.text[member.start] == "{" and not member.members:
            [(key, inner)] = value.items()  # Filled, not replaced: it may hold comments.
            return self._add(member, (*keys, key), inner)
        return self._splice(member.start, member.end, self._render(value, self._indent(member.key_start), len(keys)))

    def _add(self, holder: Span, keys: Keys, value: object) -> str:
        last = max(holder.members.values(), key=lambda member: member.end, default=None)
        tail = len(self.text[: holder.end - 1].rstrip())
        closes_below = "\n" in self.text[tail : holder.end]
        if last and not closes_below:
            return self._add_on_the_same_line(holder, keys[-1], value)
        outer = self._indent(holder.start)
        indent = self._indent(last.key_start) if last else outer + self._step
        entry = f"\n{indent}{json.dumps(keys[-1])}: {self._render(value, indent, len(keys))}"
        if last is None:
            return self._splice(tail, tail, entry if closes_below else f"{entry}\n{outer}")
        if self._comma_after(last) is not None:
            return self._splice(tail, tail, f"{entry},")
        return self._splice(last.end, tail, f",{self.text[last.end : tail]}{entry}")

    def _render(self, value: object, indent: str, depth: int) -> str:
        if not value or not isinstance(value, dict | list) or depth >= ONE_LINE_DEPTH:
            return json.dumps(value, ensure_ascii=False)
        inner = indent + self._step
        if isinstance(value, list):
            brackets = "[]"
            entries = [self._render(each, inner, depth + 1) for each in value]
        else:
            brackets = "{}"
            entries = [f"{json.dumps(key)}: {self._render(each, inner, depth + 1)}" for key, each in value.items()]
        return f"{brackets[0]}\n{inner}" + f",\n{inner}".join(entries) + f"\n{indent}{brackets[1]}"

    def _indent(self, position: int) -> str:
        line = self.text[self._line_start(position) : position]
        return line[: len(line) - len(line.lstrip())]
