"""An answer and its errors, as Messages has them."""

import secrets
from collections.abc import Sequence
from typing import Any

import msgspec

from cursord.api.messages import Call
from cursord.gateway.dialect import Encoder, joined, server_sent
from cursord.gateway.errors import OVERFLOW_CODE, ErrorResponse
from cursord.gateway.messages.reading import NO_THREADS
from cursord.gateway.request import Delta, Finish
from cursord.gateway.usage import Tokens

# Anthropic signs thinking so as to take it back, which we never do. Clients replay an unsigned block as plain text.
SIGNATURE = "cursord"
ERROR_TYPES = {
    401: "authentication_error",
    402: "billing_error",
    403: "permission_error",
    404: "not_found_error",
    408: "timeout_error",
    413: "request_too_large",
    429: "rate_limit_error",
    503: "api_error",
}


class MessageEncoder(Encoder):
    """Spells one message. A stream's blocks are numbered, and one at a time is open."""

    def __init__(self, model: str, *, shows_thinking: bool) -> None:
        self._head = {"id": f"msg_{secrets.token_hex(12)}", "type": "message", "role": "assistant", "model": model}
        self._shows_thinking = shows_thinking
        self._index = -1
        self._open = ""  # The type of the open block.

    def opening(self) -> bytes:
        usage = {"input_tokens": 0, "output_tokens": 0}  # The counts come with the end.
        empty = {"content": (), "stop_reason": None, "stop_sequence": None, "usage": usage}
        return _event("message_start", message=self._head | empty)

    def deltas(self, deltas: Sequence[Delta]) -> bytes:
        """Thinking that is not shown becomes a ping, since the client must still hear that the model is at work."""
        events = []
        for delta in self._shown(deltas):
            kind = "thinking" if delta.thinking else "text"
            if kind != self._open:
                events.append(self._start_block(_block(delta._replace(text=""), signature="")))
            events.append(self._add_to_block(f"{kind}_delta", **{kind: delta.text}))
        return b"".join(events) or _event("ping")

    def keep_alive(self, *, as_reasoning: bool) -> bytes:
        return self.deltas([Delta(" ", thinking=True)]) if as_reasoning else _event("ping")

    def ending(self, finish: Finish) -> bytes:
        events = []
        for call in finish.calls:
            arguments = msgspec.json.encode(call["arguments"]).decode()
            events.append(self._start_block(_tool_use(call) | {"input": {}}))
            events.append(self._add_to_block("input_json_delta", partial_json=arguments))
        events.append(self._stop_block())
        events.append(_event("message_delta", delta=_stop(finish), usage=_usage(finish.tokens), **finish.extra_fields))
        return b"".join(events) + _event("message_stop")

    def error(self, error: ErrorResponse) -> bytes:
        """Claude Code repeats a request unless the error is of a final type and follows a complete block."""
        if error.transient:
            return server_sent(error_body(error, "api_error"), "error")
        closing = b"" if error.code == OVERFLOW_CODE else self._stop_block()
        kind = "billing_error" if error.status == 402 else "invalid_request_error"
        return closing + server_sent(error_body(error, kind), "error")

    def whole(self, deltas: Sequence[Delta], finish: Finish) -> object:
        content = [_block(delta, signature=SIGNATURE) for delta in self._shown(deltas)]
        content += map(_tool_use, finish.calls)
        body = {"content": content, **_stop(finish), "usage": _usage(finish.tokens)}
        return self._head | body | finish.extra_fields

    def _shown(self, deltas: Sequence[Delta]) -> Sequence[Delta]:
        return deltas if self._shows_thinking else list(joined([delta for delta in deltas if not delta.thinking]))

    def _start_block(self, block: dict[str, Any]) -> bytes:
        closing = self._stop_block()
        self._index += 1
        self._open = block["type"]
        return closing + _event("content_block_start", index=self._index, content_block=block)

    def _add_to_block(self, kind: str, **fields: str) -> bytes:
        return _event("content_block_delta", index=self._index, delta={"type": kind, **fields})

    def _stop_block(self) -> bytes:
        if not self._open:
            return b""
        signature = self._add_to_block("signature_delta", signature=SIGNATURE) if self._open == "thinking" else b""
        self._open = ""
        return signature + _event("content_block_stop", index=self._index)


def error_body(error: ErrorResponse, kind: str) -> dict[str, Any]:
    details = {"details": {"error_code": NO_THREADS}} if error.code == NO_THREADS else {}
    return {"type": "error", "error": {"type": kind, "message": error.message, "x_code": error.code, **details}}


def _event(name: str, **fields: object) -> bytes:
    return server_sent({"type": name, **fields}, name)


def _block(delta: Delta, signature: str) -> dict[str, Any]:
    if delta.thinking:
        return {"type": "thinking", "thinking": delta.text, "signature": signature}
    return {"type": "text", "text": delta.text}


def _tool_use(call: Call) -> dict[str, Any]:
    return {"type": "tool_use", "id": call["id"], "name": call["name"], "input": call["arguments"]}


def _stop(finish: Finish) -> dict[str, str | None]:
    reason = "tool_use" if finish.calls else "stop_sequence" if finish.stop_sequence else "end_turn"
    return {"stop_reason": reason, "stop_sequence": finish.stop_sequence or None}


def _usage(tokens: Tokens) -> dict[str, Any]:
    """Here the cached tokens are no part of `input_tokens`: clients add the counts up."""
    cached = tokens.cached or 0
    usage: dict[str, Any] = {
        "input_tokens": tokens.prompt - cached,
        "cache_creation_input_tokens": 0,
        "cache_read_input_tokens": cached,
        "output_tokens": tokens.completion,
    }
    if tokens.reasoning is not None:
        usage["output_tokens_details"] = {"thinking_tokens": tokens.reasoning}
    if tokens.estimated:
        usage["x_estimated"] = True
    return usage
