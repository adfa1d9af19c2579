"""A Responses body, turned into a HostRequest. Whatever needs a stored response is refused."""

from collections.abc import Mapping
from typing import Any

import msgspec

from cursord.gateway import bodies, openai_shapes, tools
from cursord.gateway.errors import invalid
from cursord.gateway.hosts import codex
from cursord.gateway.request import HostRequest
from cursord.gateway.requirements import Requirements
from cursord.gateway.responses.declared import DeclaredTools, function_name
from cursord.gateway.responses.items import ItemReader

NOT_STORED = "cursord stores no responses"
SEND_HISTORY = "Send the whole history in `input`, each item in full; many clients do so with `store: false`"


class Reasoning(msgspec.Struct):
    effort: str | None = None


class Text(msgspec.Struct):
    format: dict[str, Any] | None = None


class Body(bodies.Extensions):
    """The parameters that are read. Sampling and output limits are not among them, as Cursor has no such settings."""

    input: str | list[Any] = ""
    instructions: str | None = None
    model: str | None = None
    stream: bool | None = None
    tools: list[Any] | None = None
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    text: Text | None = None
    reasoning: Reasoning | None = None
    prompt_cache_key: str | None = None
    metadata: dict[str, Any] | None = None
    include: list[str] | None = None
    top_logprobs: int | None = None
    previous_response_id: str | None = None
    conversation: Any = None
    background: bool | None = None
    prompt: Any = None


def read(headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, DeclaredTools, dict[str, Any]]:
    """The request, its tools, and the parameters that a response repeats."""
    body = bodies.decode(data, Body, "a Responses request")
    items = body.input if isinstance(body.input, list) else [body.input]
    while items and _is_from_broken_stream(items[-1], headers):
        items.pop()
    reader = ItemReader(items)
    _refuse_unsupported(body, reader.unknown_types)
    declared = DeclaredTools([*(body.tools or ()), *reader.tools])
    offer = tools.offer(declared.functions, _choice(body.tool_choice))
    request = HostRequest(
        headers=headers,
        digest=bodies.digest(msgspec.json.encode(body)),
        cache_key=body.prompt_cache_key or "",
        purpose=body.x_purpose or "",
        model=body.model or "",
        options=body.model_options(reader.effort or (body.reasoning or Reasoning()).effort),
        system="\n\n".join(filter(None, [body.instructions, *reader.system, *declared.guidance])),
        messages=reader.messages,
        joins_user_messages=True,
        offer=offer,
        requirements=Requirements(
            schema=openai_shapes.schema((body.text or Text()).format or {}, "text.format"),
            must_call=offer.must_call,
            one_call=bool(offer.tools) and body.parallel_tool_calls is False,
        ),
        streams=bool(body.stream),
    )
    return request, declared, _echoed(body)


def _is_from_broken_stream(last_item: object, headers: Mapping[str, str]) -> bool:
    """Codex repeats a request with the items that it had received. That is still a retry, and gets the whole answer."""
    if not isinstance(last_item, dict):
        return False
    return last_item.get("type") == "reasoning" or (last_item.get("role") == "assistant" and codex.is_sender(headers))


def _refuse_unsupported(body: Body, kinds: set[str]) -> None:
    wants_logprobs = body.top_logprobs or "message.output_text.logprobs" in (body.include or ())
    for given, reason in (
        (body.previous_response_id, f"{NOT_STORED}, so `previous_response_id` cannot be used. {SEND_HISTORY}"),
        (body.conversation, f"{NOT_STORED}, so `conversation` cannot be used. {SEND_HISTORY}"),
        ("item_reference" in kinds, f"{NOT_STORED}, so an `item_reference` cannot be looked up. {SEND_HISTORY}"),
        (body.background, f"{NOT_STORED}, so `background` cannot be used. Leave it out, and set `stream` instead"),
        (body.prompt, "cursord stores no prompts. Send the text of `prompt` as `instructions`"),
        ("compaction_trigger" in kinds, "cursord makes no `compaction` items. Ask for a summary in a message instead"),
        (wants_logprobs, "Cursor reports no `logprobs`. Leave `top_logprobs` and that entry of `include` out"),
    ):
        if given:
            raise invalid(f"{reason}.")


def _choice(given: Any) -> Any:
    """`tool_choice`, with each tool in it named as a function."""
    match given:
        case {"tools": list(allowed)}:
            return {**given, "tools": [_as_function(tool) for tool in allowed]}
    return _as_function(given)


def _as_function(tool: Any) -> Any:
    match tool:
        case {"type": "function" | "custom", "name": name}:
            return {"type": "function", "name": function_name(tool.get("namespace"), name)}
    return tool


def _echoed(body: Body) -> dict[str, Any]:
    return {
        "model": body.model or "auto",
        "instructions": body.instructions,
        "metadata": body.metadata or {},
        "tools": body.tools or [],
        "tool_choice": body.tool_choice or "auto",
        "parallel_tool_calls": body.parallel_tool_calls is not False,
        "text": {"format": (body.text or Text()).format or {"type": "text"}},
    }
