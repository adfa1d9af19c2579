"""YAML. PyYAML says where each value is written, and the text around it is left alone."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from cursord.cli.setup.document import ONE_LINE_DEPTH, Document, Keys, Span

STEP = "  "


class YamlDocument(Document):
    """A YAML file, edited by the positions that its parser's events give."""

    GAP = re.compile(r"(?:\s+|#[^\n]*)*+")

    def _parse(self, text: str) -> tuple[Any, Span]:
        try:
            data = yaml.safe_load(text)
            events = yaml.parse(text, yaml.SafeLoader)
            first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise ValueError(f"line {line} is not valid YAML ({error.problem})") from None
        except yaml.YAMLError:
            raise ValueError("it has a control character, which YAML does not allow") from None
        return ({}, Span(len(text), len(text))) if data is None else (data, _span(first, events, text))

    def _replace(self, holder: Span, keys: Keys, value: object) -> str:
        member = holder.members[keys[-1]]
        if self._is_braced(holder):
            return self._splice(member.start, member.end, json.dumps(value, ensure_ascii=False))
        indent = self._indent(member)
        first, *below = _lines(keys[-1], value, indent, len(keys))
        line_end = self._line_end(member.end)
        remark = self.text[member.end : line_end]
        return self._splice(member.key_start, line_end, "\n".join([first.lstrip() + remark, *below]))

    def _add(self, holder: Span, keys: Keys, value: object) -> str:
        if self._is_braced(holder):
            return self._add_on_the_same_line(holder, keys[-1], value)
        indent = next(map(self._indent, holder.members.values()), "")
        entry = "\n".join(_lines(keys[-1], value, indent, len(keys)))
        if not holder.members:
            return self.text + ("\n" if self.text[-1:].strip("\n") else "") + entry + "\n"
        end = self._line_end(holder.end)
        return self._splice(end, end, "\n" + entry)

    def _drop(self, holder: Span, key: str) -> str:
        if self._is_braced(holder):
            return super()._drop(holder, key)
        member = holder.members[key]
        start = self._line_start(member.key_start)
        end = self._line_end(member.end)
        return self._splice(start - 1, end, "") if start else self._splice(0, end + 1, "")

    def _is_braced(self, span: Span) -> bool:
        return self.text.startswith("{", span.start)

    def _indent(self, member: Span) -> str:
        return " " * (member.key_start - self._line_start(member.key_start))

    def _line_end(self, position: int) -> int:
        return position + len(self.text[position:].partition("\n")[0])


def _span(first: Any, events: Iterator[Any], text: str) -> Span:
    """From events, not nodes: a node that an alias repeats is marked where its anchor is."""
    span = Span(first.start_mark.index, first.end_mark.index)
    if not isinstance(first, yaml.CollectionStartEvent):
        span.end = span.start + len(text[span.start : span.end].rstrip("\n"))
        return span
    for event in events:
        if isinstance(event, yaml.CollectionEndEvent):
            break
        inner = _span(event, events, text)
        if isinstance(first, yaml.MappingStartEvent):
            key_start = inner.start
            inner = _span(next(events), events, text)
            inner.key_start = key_start
            span.members[getattr(event, "value", "")] = inner
        span.end = inner.end
    if first.flow_style and event.end_mark:
        span.end = event.end_mark.index
    return span


def _lines(key: str, value: object, indent: str, depth: int) -> list[str]:
    """Keys are our own plain words. Values are written as JSON, which every version of YAML reads alike."""
    if not value or not isinstance(value, dict | list) or depth >= ONE_LINE_DEPTH:
        return [f"{indent}{key}: {json.dumps(value, ensure_ascii=False)}"]
    if isinstance(value, list):
        below = [f"{indent}{STEP}- {json.dumps(each, ensure_ascii=False)}" for each in value]
    else:
        below = [line for name, each in value.items() for line in _lines(name, each, indent + STEP, depth + 1)]
    return [f"{indent}{key}:", *below]
