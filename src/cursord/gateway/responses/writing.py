"""An answer, as Responses has it: a list of items, each announced, filled and closed by events of its own."""

import itertools
import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cursord.gateway import openai_shapes
from cursord.gateway.dialect import Encoder, joined, server_sent
from cursord.gateway.errors import OVERFLOW_CODE, ErrorResponse
from cursord.gateway.request import Delta, Finish
from cursord.gateway.responses.declared import DeclaredTools
from cursord.gateway.usage import Tokens

Item = dict[str, Any]


class TextKind(NamedTuple):
    """How one of the two kinds of item that hold text is spelled."""

    item: Mapping[str, Any]
    id_prefix: str
    parts_key: str
    part: Mapping[str, Any]
    part_event: str
    text_event: str
    text_fields: Mapping[str, Any]  # What its text events have besides the text.


MESSAGE = TextKind(
    item={"type": "message", "role": "assistant"},
    id_prefix="msg",
    parts_key="content",
    part={"type": "output_text", "annotations": [], "logprobs": []},
    part_event="content_part",
    text_event="output_text",
    text_fields={"logprobs": []},
)
REASONING = TextKind(
    item={"type": "reasoning"},
    id_prefix="rs",
    parts_key="summary",
    part={"type": "summary_text"},
    part_event="reasoning_summary_part",
    text_event="reasoning_summary_text",
    text_fields={},
)
# For each kind of call, the field that is streamed and the name of its events.
STREAMED_FIELDS = {
    "function_call": ("arguments", "function_call_arguments"),
    "custom_tool_call": ("input", "custom_tool_call_input"),
}


class TextItem:
    """A message or some reasoning, in one part."""

    def __init__(self, kind: TextKind, index: int) -> None:
        self.kind = kind
        self.pieces: list[str] = []
        self._id = f"{kind.id_prefix}_{secrets.token_hex(12)}"
        self.place = {"item_id": self._id, "output_index": index, f"{kind.parts_key}_index": 0}

    def part(self) -> Item:
        return {**self.kind.part, "text": "".join(self.pieces)}

    def item(self, status: str) -> Item:
        parts = [self.part()] if self.pieces else []
        return {**self.kind.item, "id": self._id, "status": status, self.kind.parts_key: parts}


class ResponseEncoder(Encoder):
    """Spells one response. `echoed` has the request's parameters that a response repeats.

    Codex takes the last message for the whole answer. So reasoning that comes in the middle of the text, as it does
    when a broken Run is repeated, is held back until the message is closed.
    """

    def __init__(self, echoed: Mapping[str, Any], tools: DeclaredTools, *, fails_in_stream: bool) -> None:
        self.fails_in_stream = fails_in_stream
        self._head = {"id": f"resp_{secrets.token_hex(12)}", "object": "response", "created_at": int(time.time())}
        self._echoed = echoed
        self._tools = tools
        self._numbers = itertools.count()
        self._output: list[Item] = []  # The items that are closed.
        self._open: TextItem | None = None
        self._held_reasoning: list[str] = []

    def opening(self) -> bytes:
        return self._event("response.created", response=self._response("in_progress")) + self._in_progress()

    def deltas(self, deltas: Sequence[Delta]) -> bytes:
        events = b""
        for delta in deltas:
            if delta.thinking and not delta.is_urgent and self._open and self._open.kind is MESSAGE:
                self._held_reasoning.append(delta.text)
                events += self._delta(Delta(""))  # The host must still see that the model is at work.
            else:
                events += self._delta(delta)
        return events

    def keep_alive(self, *, as_reasoning: bool) -> bytes:
        """Codex does not count a comment as a sign of life."""
        return self._delta(Delta(" ", thinking=True)) if as_reasoning else self._in_progress()

    def ending(self, finish: Finish) -> bytes:
        events = [self._close_text()]
        if self._held_reasoning:
            events += [self._delta(Delta("".join(self._held_reasoning), thinking=True)), self._close_text()]
        events += (self._call(self._tools.item(call)) for call in finish.calls)
        return b"".join(events) + self._event("response.completed", response=self._completed(finish))

    def error(self, error: ErrorResponse) -> bytes:
        """The open item stays open: Codex would keep a closed one, and its retry would be another request."""
        # The official client raises only for an event with an `error` in it, and Codex reads only the last event.
        raised = self._event(
            "error", code=error.code, message=error.message, param=None, **openai_shapes.error_body(error)
        )
        failed = self._response("failed", error={"code": _failure_code(error), "message": error.message})
        return raised + self._event("response.failed", response=failed)

    def whole(self, deltas: Sequence[Delta], finish: Finish) -> object:
        for index, delta in enumerate(joined(sorted(deltas, key=lambda delta: not delta.thinking))):
            text = TextItem(_kind(delta), index)
            text.pieces.append(delta.text)
            self._output.append(text.item("completed"))
        self._output += map(self._tools.item, finish.calls)
        return self._completed(finish)

    def _delta(self, delta: Delta) -> bytes:
        kind = _kind(delta)
        events = b""
        if not (self._open and self._open.kind is kind):
            events += self._close_text()
            self._open = TextItem(kind, len(self._output))
            events += self._add_item(self._open.item("in_progress"))
            events += self._event(f"response.{kind.part_event}.added", **self._open.place, part=self._open.part())
        self._open.pieces.append(delta.text)
        fields = {**self._open.place, **kind.text_fields, "delta": delta.text}
        return events + self._event(f"response.{kind.text_event}.delta", **fields)

    def _close_text(self) -> bytes:
        if not (text := self._open):
            return b""
        self._open = None
        kind = text.kind
        part = text.part()
        events = self._event(f"response.{kind.text_event}.done", **text.place, **kind.text_fields, text=part["text"])
        events += self._event(f"response.{kind.part_event}.done", **text.place, part=part)
        return events + self._close_item(text.item("completed"))

    def _call(self, item: Item) -> bytes:
        if item["type"] not in STREAMED_FIELDS:
            return self._add_item(item) + self._close_item(item)
        field, name = STREAMED_FIELDS[item["type"]]
        place = {"item_id": item["id"], "output_index": len(self._output)}
        events = self._add_item({**item, "status": "in_progress", field: ""})
        events += self._event(f"response.{name}.delta", **place, delta=item[field])
        events += self._event(f"response.{name}.done", **place, name=item["name"], **{field: item[field]})
        return events + self._close_item(item)

    def _add_item(self, item: Item) -> bytes:
        return self._event("response.output_item.added", output_index=len(self._output), item=item)

    def _close_item(self, item: Item) -> bytes:
        self._output.append(item)
        return self._event("response.output_item.done", output_index=len(self._output) - 1, item=item)

    def _in_progress(self) -> bytes:
        return self._event("response.in_progress", response=self._response("in_progress"))

    def _completed(self, finish: Finish) -> Item:
        return self._response("completed", usage=_usage(finish.tokens), **finish.extra_fields)

    def _response(self, status: str, **more: object) -> Item:
        state = {"status": status, "output": self._output, "error": None, "incomplete_details": None, "usage": None}
        return {**self._head, **self._echoed, "store": False, **state, **more}

    def _event(self, kind: str, /, **fields: object) -> bytes:
        return server_sent({"type": kind, "sequence_number": next(self._numbers), **fields}, kind)


def _kind(delta: Delta) -> TextKind:
    return REASONING if delta.thinking else MESSAGE


def _failure_code(error: ErrorResponse) -> str:
    """Codex stops at `invalid_prompt` and shows the message, compacts after an overflow, and retries anything else."""
    if error.code == OVERFLOW_CODE:
        return error.code
    if error.transient:
        return "rate_limit_exceeded" if error.status == 429 else "server_error"
    return "invalid_prompt"


def _usage(tokens: Tokens) -> Item:
    usage: Item = {
        "input_tokens": tokens.prompt,
        "input_tokens_details": {"cached_tokens": tokens.cached or 0, "cache_write_tokens": 0},
        "output_tokens": tokens.completion,
        "output_tokens_details": {"reasoning_tokens": tokens.reasoning or 0},
        "total_tokens": tokens.prompt + tokens.completion,
    }
    return usage | ({"x_estimated": True} if tokens.estimated else {})
