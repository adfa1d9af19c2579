"""Answers, errors and the model list, as Chat Completions has them."""

import itertools
import secrets
import time
from collections.abc import Sequence
from typing import Any

import msgspec

from cursord.api.errors import CursordError
from cursord.api.messages import ModelList
from cursord.gateway.chat.reading import Form
from cursord.gateway.errors import Fault, fault_of
from cursord.gateway.exchange import Exchange
from cursord.gateway.request import Ending, Piece
from cursord.gateway.usage import Tokens


class Completion:
    """The outlet of one request. Unless it streams, it gathers the answer and sends it at the end."""

    def __init__(self, exchange: Exchange, form: Form) -> None:
        self._exchange, self._form = exchange, form
        self._head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": form.model}
        self._gathered: list[Piece] = []

    async def write(self, pieces: Sequence[Piece]) -> None:
        if not self._form.stream:
            self._gathered += pieces
            return
        runs = itertools.groupby(pieces, key=lambda piece: "reasoning_content" if piece.thinking else "content")
        await self._stream(*(self._delta({key: "".join(piece.text for piece in run)}) for key, run in runs))

    async def keep_alive(self, *, audibly: bool) -> None:
        if self._form.stream:
            await self._stream(self._delta({"reasoning_content": " "}) if audibly else b": keep-alive\n\n")

    async def end(self, ending: Ending) -> None:
        reason = "tool_calls" if ending.calls else "stop"
        notices = {"x_notices": ending.notices} if ending.notices else {}
        calls: list[dict[str, Any]] = [
            {
                "id": call["id"],
                "type": "function",
                "function": {"name": call["name"], "arguments": msgspec.json.encode(call["arguments"]).decode()},
            }
            for call in ending.calls
        ]
        if not self._form.stream:
            choice = {"index": 0, "message": self._message(calls), "logprobs": None, "finish_reason": reason}
            whole = {"object": "chat.completion", "choices": [choice], "usage": _usage(ending.tokens), **notices}
            await self._exchange.send_json(200, self._head | whole)
            return
        # In one write, because a host starts a tool as soon as it has the call, and repeats a request that was cut.
        await self._stream(
            *(self._delta({"tool_calls": [{"index": index, **call}]}) for index, call in enumerate(calls)),
            self._delta({}, reason, **notices),
            self._chunk(choices=[], usage=_usage(ending.tokens)) if self._form.usage else b"",
            b"data: [DONE]\n\n",
        )

    async def fail(self, error: CursordError) -> None:
        await refuse(self._exchange, fault_of(error, self._exchange.headers))

    async def wait_for_hangup(self) -> None:
        await self._exchange.wait_for_hangup()

    def _message(self, calls: list[dict[str, Any]]) -> dict[str, Any]:
        text = "".join(piece.text for piece in self._gathered if not piece.thinking)
        message: dict[str, Any] = {"role": "assistant", "content": text or (None if calls else "")}
        if thinking := "".join(piece.text for piece in self._gathered if piece.thinking):
            message["reasoning_content"] = thinking
        if calls:
            message["tool_calls"] = calls
        return message

    async def _stream(self, *events: bytes) -> None:
        opening = b"" if self._exchange.started else self._delta({"role": "assistant", "content": ""})
        await self._exchange.send_events(opening + b"".join(events))

    def _delta(self, delta: dict[str, Any], reason: str | None = None, **more: object) -> bytes:
        return self._chunk(choices=[{"index": 0, "delta": delta, "finish_reason": reason}], **more)

    def _chunk(self, **fields: object) -> bytes:
        return _event({**self._head, "object": "chat.completion.chunk", **fields})


async def refuse(exchange: Exchange, fault: Fault) -> None:
    kind = "server_error" if fault.transient else "invalid_request_error"
    error = {"error": {"message": fault.message, "type": kind, "param": None, "code": fault.code}}
    await (exchange.send_events(_event(error)) if exchange.started else exchange.send_json(fault.status, error))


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
