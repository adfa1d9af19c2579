"""A Chat Completions body, turned into a HostRequest. A parameter can be refused; a message never is."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from cursord.api.attachments import spoken_by
from cursord.api.histories import known_role
from cursord.api.messages import ModelOptions, Tool
from cursord.gateway import bodies
from cursord.gateway.errors import invalid
from cursord.gateway.parts import PartReader, as_text
from cursord.gateway.request import HostMessage, HostRequest
from cursord.gateway.requirements import Requirements


class StreamOptions(msgspec.Struct):
    include_usage: bool | None = None


class Body(msgspec.Struct):
    """The parameters that are read. Sampling and output limits are not among them, as Cursor has no such settings."""

    messages: list[Any] = []
    model: str | None = None
    stream: bool | None = None
    stream_options: StreamOptions | None = None
    tools: list[Any] | None = None
    tool_choice: str | dict[str, Any] | None = None
    parallel_tool_calls: bool | None = None
    response_format: dict[str, Any] | None = None
    reasoning_effort: str | None = None
    prompt_cache_key: str | None = None
    x_purpose: str | None = None
    x_context: str | None = None
    x_fast: bool | None = None
    x_max: bool | None = None
    n: int | None = None
    stop: str | list[str | None] | None = None
    logprobs: bool | None = None
    modalities: list[str] | None = None
    functions: list[Any] | None = None


class ResponseOptions(NamedTuple):
    """How the answer is wanted."""

    model: str = ""
    stream: bool = False
    usage: bool = False


class ToolChoice(NamedTuple):
    """What `tool_choice` says."""

    names: Sequence[str] | None = None  # The only tools that may be called.
    required: bool = False


def read(headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, ResponseOptions]:
    body = bodies.decode(data, Body, "a chat completion request")
    _refuse_unsupported(body)
    choice = _choice(body.tool_choice)
    offered, unusable = _tools(body.tools or ())
    tools = [tool for tool in offered if choice.names is None or tool["name"] in choice.names]
    if choice.required and not tools:
        raise invalid("`tool_choice` asks for a tool that is not in `tools`. Add it there.")
    system, messages = _messages(body.messages)
    request = HostRequest(
        headers=headers,
        digest=hashlib.sha256(data).hexdigest(),
        cache_key=body.prompt_cache_key or "",
        purpose=body.x_purpose or "",
        model=body.model or "",
        options=_options(body),
        system=system,
        messages=messages,
        tools=tools,
        tools_forced=bool(offered) and choice.names is not None,
        unusable_tools=unusable,
        requirements=Requirements(
            stop=list(filter(None, body.stop if isinstance(body.stop, list) else [body.stop])),
            schema=_schema(body.response_format or {}),
            must_call=[tool["name"] for tool in tools if choice.required],
            one_call=bool(tools) and body.parallel_tool_calls is False,
        ),
        streams=bool(body.stream),
    )
    usage = bool(body.stream_options and body.stream_options.include_usage)
    return request, ResponseOptions(body.model or "auto", request.streams, usage)


def _refuse_unsupported(body: Body) -> None:
    for given, reason in (
        (body.n not in (None, 1), "`n` must be 1: Cursor gives one answer. Send the request once for each"),
        (body.logprobs, "Cursor reports no `logprobs`. Leave the parameter out"),
        (set(body.modalities or ()) - {"text"}, "Answers are text. Leave `modalities` out"),
        (body.functions, "`functions` is not supported. Send them as `tools`"),
    ):
        if given:
            raise invalid(f"{reason}.")


def _schema(response_format: dict[str, Any]) -> dict[str, Any] | None:
    match response_format:
        case {"json_schema": {"schema": dict(schema)}} | {"schema": dict(schema)}:
            return schema
        case {"type": "json_object"} | {"type": "json_schema", "json_schema": {"name": _}}:
            return {"type": "object"}
    if response_format.get("type") in (None, "text"):
        return None
    raise invalid("`response_format` must be `text`, `json_object`, or `json_schema` with a `json_schema.schema`.")


def _choice(given: str | dict[str, Any] | None) -> ToolChoice:
    match given:
        case None | "" | "auto" | {"type": "auto"}:
            return ToolChoice()
        case "none" | {"type": "none"}:
            return ToolChoice(names=())
        case "required" | "any" | {"type": "required" | "any"}:
            return ToolChoice(required=True)
        case {"allowed_tools": dict(allowed)}:
            return _choice(allowed)
        case {"tools": list(tools), **rest}:
            return ToolChoice([tool["name"] for tool in _tools(tools)[0]], rest.get("mode") == "required")
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return ToolChoice([name], required=True)
    raise invalid("`tool_choice` must be `auto`, `none`, `required`, a function or `allowed_tools`.")


def _tools(given: Sequence[Any]) -> tuple[list[Tool], list[str]]:
    """The functions, and the names or types of the other tools."""
    tools = []
    unusable = []
    for tool in given:
        declared: dict[str, Any] = tool if isinstance(tool, dict) else {"name": tool}
        kind = as_text(declared.get("type")) or "function"
        details = declared[kind] if isinstance(declared.get(kind), dict) else declared
        name = as_text(details.get("name"))
        schema = details.get("parameters") or details.get("input_schema")
        if name and kind == "function":
            schema = schema if isinstance(schema, dict) else {"type": "object"}
            tools.append(Tool(name=name, description=as_text(details.get("description")), inputSchema=schema))
        else:
            unusable.append((name or kind)[:60])
    return tools, unusable


def _options(body: Body) -> ModelOptions:
    given = {"effort": body.reasoning_effort, "context": body.x_context, "fast": body.x_fast, "max": body.x_max}
    return {name: value for name, value in given.items() if value not in (None, "")}  # type: ignore[return-value]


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
    match call:
        case {"function": dict(function)} | {"custom": dict(function)} | dict(function):
            return call.get("id"), function.get("name"), function.get("arguments") or function.get("input")
    return None, None, call
