"""An answer, as Chat Completions has it."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from cursord.gateway import openai_shapes
from cursord.gateway.dialect import Encoder, server_sent
from cursord.gateway.errors import ErrorResponse
from cursord.gateway.request import Delta, Finish
from cursord.gateway.usage import Tokens


class CompletionEncoder(Encoder):
    """Spells one completion. A stream has a chunk for usage only with `wants_usage`."""

    def __init__(self, model: str, *, wants_usage: bool) -> None:
        self._head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": model}
        self._wants_usage = wants_usage

    def opening(self) -> bytes:
        return self._choice_chunk({"role": "assistant", "content": ""})

    def deltas(self, deltas: Sequence[Delta]) -> bytes:
        fields = ({"reasoning_content" if delta.thinking else "content": delta.text} for delta in deltas)
        return b"".join(map(self._choice_chunk, fields))

    def keep_alive(self, *, as_reasoning: bool) -> bytes:
        return self._choice_chunk({"reasoning_content": " "}) if as_reasoning else b": keep-alive\n\n"

    def ending(self, finish: Finish) -> bytes:
        calls = enumerate(_calls(finish))
        chunks = [self._choice_chunk({"tool_calls": [{"index": index, **call}]}) for index, call in calls]
        chunks.append(self._choice_chunk({}, _reason(finish), **finish.extra_fields))
        if self._wants_usage:
            chunks.append(self._chunk(choices=[], usage=_usage(finish.tokens)))
        return b"".join(chunks) + b"data: [DONE]\n\n"

    def error(self, error: ErrorResponse) -> bytes:
        return server_sent(openai_shapes.error_body(error))

    def whole(self, deltas: Sequence[Delta], finish: Finish) -> object:
        text = "".join(delta.text for delta in deltas if not delta.thinking)
        message: dict[str, Any] = {"role": "assistant", "content": text or (None if finish.calls else "")}
        if thinking := "".join(delta.text for delta in deltas if delta.thinking):
            message["reasoning_content"] = thinking
        if finish.calls:
            message["tool_calls"] = _calls(finish)
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _reason(finish)}
        body = {"object": "chat.completion", "choices": [choice], "usage": _usage(finish.tokens)}
        return self._head | body | finish.extra_fields

    def _choice_chunk(self, delta: dict[str, Any], reason: str | None = None, **more: object) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": reason}], **more)

    def _chunk(self, **fields: object) -> bytes:
        return server_sent({**self._head, "object": "chat.completion.chunk", **fields})


def _reason(finish: Finish) -> str:
    return "tool_calls" if finish.calls else "stop"


def _calls(finish: Finish) -> list[dict[str, Any]]:
    return [
        {
            "id": call["id"],
            "type": "function",
            "function": {"name": call["name"], "arguments": msgspec.json.encode(call["arguments"]).decode()},
        }
        for call in finish.calls
    ]


def _usage(tokens: Tokens) -> dict[str, Any]:
    usage: dict[str, Any] = {
        "prompt_tokens": tokens.prompt,
        "completion_tokens": tokens.completion,
        "total_tokens": tokens.prompt + tokens.completion,
    }
    if tokens.cached is not None:
        usage["prompt_tokens_details"] = {"cached_tokens": tokens.cached}
    if tokens.reasoning is not None:
        usage["completion_tokens_details"] = {"reasoning_tokens": tokens.reasoning}
    if tokens.estimated:
        usage["x_estimated"] = True
    return usage
