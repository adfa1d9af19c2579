"""Answers, errors and the model list, as Chat Completions has them."""

import itertools
import secrets
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from cursord.api.errors import CursordError
from cursord.api.messages import ModelList
from cursord.gateway.chat.reading import ResponseOptions
from cursord.gateway.errors import ErrorResponse, response_for
from cursord.gateway.exchange import HttpExchange
from cursord.gateway.request import Delta, Finish
from cursord.gateway.usage import Tokens


class CompletionWriter:
    """The ResponseWriter of one request. Unless it streams, it gathers the answer and sends it at the end."""

    def __init__(self, exchange: HttpExchange, options: ResponseOptions) -> None:
        self._exchange = exchange
        self._options = options
        self._head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": options.model}
        self._gathered: list[Delta] = []

    async def write(self, deltas: Sequence[Delta]) -> None:
        if not self._options.stream:
            self._gathered += deltas
            return
        runs = itertools.groupby(deltas, key=lambda delta: "reasoning_content" if delta.thinking else "content")
        await self._stream(*(self._choice_chunk({key: "".join(delta.text for delta in run)}) for key, run in runs))

    async def keep_alive(self, *, as_reasoning: bool) -> None:
        if self._options.stream:
            await self._stream(self._choice_chunk({"reasoning_content": " "}) if as_reasoning else b": keep-alive\n\n")

    async def finish(self, finish: Finish) -> None:
        reason = "tool_calls" if finish.calls else "stop"
        notices = {"x_notices": finish.notices} if finish.notices else {}
        calls: list[dict[str, Any]] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": msgspec.json.encode(call["arguments"]).decode()},
            }
            for call in finish.calls
        ]
        if not self._options.stream:
            choice = {"index": 0, "message": self._message(calls), "logprobs": None, "finish_reason": reason}
            whole = {"object": "chat.completion", "choices": [choice], "usage": _usage(finish.tokens), **notices}
            await self._exchange.send_json(200, self._head | whole)
            return
        # In one write, because a host starts a tool as soon as it has the call, and repeats a request that was cut.
        await self._stream(
            *(self._choice_chunk({"tool_calls": [{"index": index, **call}]}) for index, call in enumerate(calls)),
            self._choice_chunk({}, reason, **notices),
            self._chunk(choices=[], usage=_usage(finish.tokens)) if self._options.usage else b"",
            b"data: [DONE]\n\n",
        )

    async def fail(self, error: CursordError) -> None:
        await send_error(self._exchange, response_for(error, self._exchange.headers))

    async def wait_for_hangup(self) -> None:
        await self._exchange.wait_for_hangup()

    def _message(self, calls: list[dict[str, Any]]) -> dict[str, Any]:
        text = "".join(delta.text for delta in self._gathered if not delta.thinking)
        message: dict[str, Any] = {"role": "assistant", "content": text or (None if calls else "")}
        if thinking := "".join(delta.text for delta in self._gathered if delta.thinking):
            message["reasoning_content"] = thinking
        if calls:
            message["tool_calls"] = calls
        return message

    async def _stream(self, *events: bytes) -> None:
        opening = b"" if self._exchange.started else self._choice_chunk({"role": "assistant", "content": ""})
        await self._exchange.send_events(opening + b"".join(events))

    def _choice_chunk(self, delta: dict[str, Any], reason: str | None = None, **more: object) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": reason}], **more)

    def _chunk(self, **fields: object) -> bytes:
        return _event({**self._head, "object": "chat.completion.chunk", **fields})


async def send_error(exchange: HttpExchange, response: ErrorResponse) -> None:
    kind = "server_error" if response.transient else "invalid_request_error"
    error = {"error": {"message": response.message, "type": kind, "param": None, "code": response.code}}
    if exchange.started:
        await exchange.send_events(_event(error))
    else:
        await exchange.send_json(response.status, error, response.headers)


def models(listed: ModelList) -> list[dict[str, Any]]:
    return [
        {
            "id": model["name"],
            "object": "model",
            "created": int(listed.get("fetchedAt", 0)),
            "owned_by": "cursor",
            "name": model.get("displayName", model["name"]),
            "context_length": model.get("contextWindow"),
        }
        for model in listed.get("models", [])
    ]


def _event(data: object) -> bytes:
    return b"data: " + msgspec.json.encode(data) + b"\n\n"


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
