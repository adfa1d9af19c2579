"""A Chat Completions body, turned into a HostRequest. A parameter can be refused; a message never is."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from cursord.api.attachments import spoken_by
from cursord.api.histories import known_role
from cursord.gateway import bodies, openai_shapes, tools
from cursord.gateway.bodies import as_text
from cursord.gateway.errors import invalid
from cursord.gateway.parts import PartReader
from cursord.gateway.request import HostMessage, HostRequest
from cursord.gateway.requirements import Requirements


class StreamOptions(msgspec.Struct):
    include_usage: bool | None = None


class Body(bodies.Extensions):
    """The parameters that are read. Sampling and output limits are not among them, as Cursor has no such settings."""

    messages: Sequence[Any] = ()
    model: str | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    tools: list[Any] | None = None
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    response_format: dict[str, Any] | None = None
    reasoning_effort: str | None = None
    prompt_cache_key: str | None = None
    n: int | None = None
    stop: str | list[str | None] | None = None
    logprobs: bool | None = None
    modalities: list[str] | None = None
    functions: list[Any] | None = None


def read(headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, bool]:
    """The request, and whether its stream is to report usage."""
    body = bodies.decode(data, Body, "a chat completion request")
    _refuse_unsupported(body)
    offer = tools.offer(body.tools, body.tool_choice)
    system, messages = _messages(body.messages)
    request = HostRequest(
        headers=headers,
        digest=bodies.digest(data),
        cache_key=body.prompt_cache_key or "",
        purpose=body.x_purpose or "",
        model=body.model or "",
        options=body.model_options(body.reasoning_effort),
        system=system,
        messages=messages,
        offer=offer,
        requirements=Requirements(
            stop=list(filter(None, body.stop if isinstance(body.stop, list) else [body.stop])),
            schema=openai_shapes.schema(body.response_format or {}, "response_format"),
            must_call=offer.must_call,
            one_call=bool(offer.tools) and body.parallel_tool_calls is False,
        ),
        streams=bool(body.stream),
    )
    return request, bool(body.stream_options and body.stream_options.include_usage)


def _refuse_unsupported(body: Body) -> None:
    for given, reason in (
        (body.n not in (None, 1), "`n` must be 1: Cursor gives one answer. Send the request once for each"),
        (body.logprobs, "Cursor reports no `logprobs`. Leave the parameter out"),
        (set(body.modalities or ()) - {"text"}, "Answers are text. Leave `modalities` out"),
        (body.functions, "`functions` is not supported. Send them as `tools`"),
    ):
        if given:
            raise invalid(f"{reason}.")


def _messages(messages: Sequence[Any]) -> tuple[str, list[HostMessage]]:
    """The system prompt and the rest. What is attached to the system prompt opens the chat."""
    reader = PartReader()
    system = HostMessage("user")
    for given in messages:
        message = given if isinstance(given, dict) else {"content": given}
        given_role = as_text(message.get("role"))
        role = known_role(given_role)
        speaker = as_text(message.get("name"))
        content = message.get("content")
        if given_role.lower() in ("system", "developer"):
            filled = reader.fill(HostMessage("user"), content)
            system.parts += [spoken_by(speaker, part) for part in filled.parts]
            system.images += filled.images
        elif role == "tool":
            reader.messages.append(reader.result(message.get("tool_call_id"), content))
        elif role == "assistant":
            filled = reader.fill(HostMessage("assistant", speaker=speaker), content or message.get("refusal"))
            calls = message.get("tool_calls") or message.get("function_call") or []
            for call in calls if isinstance(calls, list) else [calls]:
                filled.calls.append(reader.call(*_call(call)))
            reader.messages.append(filled)
        else:
            speaker = speaker if role else speaker or given_role
            reader.messages.append(reader.fill(HostMessage("user", speaker=speaker), content))
    opening = [HostMessage("user", images=system.images)] if system.images else []
    return "\n\n".join(system.parts), [*opening, *reader.messages]


def _call(call: Any) -> tuple[Any, Any, Any]:
    """Its id, name and arguments."""
    if not isinstance(call, dict):
        return None, None, call
    function = call.get("function") or call.get("custom")
    function = function if isinstance(function, dict) else call
    return call.get("id"), function.get("name"), function.get("arguments") or function.get("input")
