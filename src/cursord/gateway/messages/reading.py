"""A Messages body, turned into a HostRequest. A parameter can be refused; a message never is."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import msgspec

from cursord.gateway import bodies, tools
from cursord.gateway.errors import HttpError, invalid
from cursord.gateway.hosts import claude_code
from cursord.gateway.parts import PartReader
from cursord.gateway.request import HostMessage, HostRequest
from cursord.gateway.requirements import Requirements

BILLING_BLOCK = "x-anthropic-billing-header:"  # Some hosts change it with every request. It is not for the model.
THINKING_BLOCKS = ("thinking", "redacted_thinking")
NO_THREADS = "thread_not_found"  # On this code, Anthropic's clients send the whole history again.
PREFILL = "Your last message is unfinished. Write the rest of it, from its very next character, and repeat none of it."
EFFORT_BY_THINKING = {"disabled": "off", "enabled": "on"}


class Thinking(msgspec.Struct):
    type: str = ""


class OutputConfig(msgspec.Struct):
    effort: str | None = None
    format: dict[str, Any] | None = None


class Body(bodies.Extensions):
    """The parameters that are read. Sampling and output limits are not among them, as Cursor has no such settings."""

    messages: Sequence[Any] = ()
    system: Any = None
    model: str | None = None
    stream: bool | None = None
    tools: list[Any] | None = None
    tool_choice: dict[str, Any] | None = None
    stop_sequences: list[str | None] | None = None
    thinking: Thinking | None = None
    output_config: OutputConfig | None = None
    output_format: dict[str, Any] | None = None  # The name that `output_config.format` had as a beta.
    speed: str | None = None
    mcp_servers: list[Any] | None = None
    thread: dict[str, Any] | None = None
    compaction: Any = None


def read(headers: Mapping[str, str], data: bytes) -> tuple[HostRequest, bool]:
    """The request, and whether it asks to see the model's thinking."""
    body = bodies.decode(data, Body, "a Messages request")
    _refuse_unsupported(body)
    if body.speed == "fast" and body.x_fast is None:
        body.x_fast = True
    offer = _offer(headers, body)
    output = body.output_config or OutputConfig()
    thinking = (body.thinking or Thinking()).type
    system, messages = _messages(body.system, body.messages)
    request = HostRequest(
        headers=headers,
        # Claude Code repeats a broken stream's request with only this changed.
        digest=bodies.digest(data.removesuffix(b'"stream":true}').removesuffix(b'"stream":false}')),
        purpose=body.x_purpose or "",
        model=body.model or "",
        options=body.model_options(output.effort or EFFORT_BY_THINKING.get(thinking)),
        system=f"{system}\n\n{PREFILL}".lstrip() if _is_prefilled(messages) else system,
        messages=messages,
        joins_user_messages=True,
        offer=offer,
        requirements=Requirements(
            stop=list(filter(None, body.stop_sequences or ())),
            schema=_schema(output.format or body.output_format),
            must_call=offer.must_call,
            one_call=bool(offer.tools) and (body.tool_choice or {}).get("disable_parallel_tool_use") is True,
        ),
        streams=bool(body.stream),
    )
    return request, thinking not in ("", "disabled")


def _refuse_unsupported(body: Body) -> None:
    if (body.thread or {}).get("type") == "continue":
        raise HttpError(404, NO_THREADS, "cursord keeps no threads. Leave `thread` out, and send the whole history.")
    if body.compaction:
        raise invalid("cursord makes no `compaction` blocks. Ask for a summary in a message instead.")
    if body.mcp_servers:
        raise invalid("`mcp_servers` is not supported, as cursord connects to nothing. Send their tools as `tools`.")


def _offer(headers: Mapping[str, str], body: Body) -> tools.ToolOffer:
    """Claude Code's WebSearch sends a request of its own, and takes an answer in plain text.

    Cursor's search cannot be held to a list of domains, so one that has such a list is refused.
    """
    match body.tools:
        case [{"name": "web_search", "type": str()} as tool] if claude_code.is_sender(headers):
            if tool.get("allowed_domains") or tool.get("blocked_domains"):
                raise invalid("Cursor's web search cannot allow or block domains. Search again without them.")
            return tools.ToolOffer(searches_web=True)
    return tools.offer(_current_tools(body), body.tool_choice)


def _current_tools(body: Body) -> list[Any]:
    """`tools`, after the additions and removals that system messages make."""
    added = {}
    removed = set()
    for block in _system_blocks(body.messages):
        match block:
            case {"type": "tool_addition", "tool": {"definition": {"name": str(name)} as definition}}:
                added[name] = definition
                removed.discard(name)
            case {"type": "tool_addition", "tool": {"name": str(name)}}:
                removed.discard(name)
            case {"type": "tool_removal", "tool": {"name": str(name)}}:
                removed.add(name)
    kept = [tool for tool in body.tools or () if _name_of(tool) not in added]
    return [tool for tool in (*kept, *added.values()) if _name_of(tool) not in removed]


def _system_blocks(messages: Sequence[Any]) -> Iterator[Any]:
    for message in messages:
        if isinstance(message, dict) and message.get("role") == "system" and isinstance(message.get("content"), list):
            yield from message["content"]


def _name_of(tool: Any) -> str:
    return bodies.as_text(tool.get("name") if isinstance(tool, dict) else tool)


def _schema(output_format: dict[str, Any] | None) -> dict[str, Any] | None:
    match output_format:
        case None:
            return None
        case {"schema": dict(schema)}:
            return schema
    raise invalid("`output_config.format` must be of the type `json_schema`, with a `schema`.")


def _messages(given_system: Any, messages: Sequence[Any]) -> tuple[str, list[HostMessage]]:
    """The system prompt and the rest. A `system` message is part of the prompt only before any other message."""
    reader = PartReader()
    system = reader.fill(HostMessage("system"), given_system)
    for given in messages:
        message = given if isinstance(given, dict) else {"content": given}
        role = message.get("role")
        content = message.get("content")
        if role == "system" and not reader.messages:
            reader.fill(system, content)
        elif role == "assistant":
            reader.messages.append(reader.fill(HostMessage("assistant"), _without_thinking(content)))
        else:
            filled = reader.fill(HostMessage("system" if role == "system" else "user"), content)
            if filled.parts or filled.images:  # It may have held nothing but results.
                reader.messages.append(filled)
    opening = [HostMessage("user", images=system.images)] if system.images else []
    prompt = "\n\n".join(part for part in system.parts if not part.startswith(BILLING_BLOCK))
    return prompt, [*opening, *reader.messages]


def _is_prefilled(messages: Sequence[HostMessage]) -> bool:
    """Whether the caller has begun the answer, and expects only the rest."""
    return any(last.role == "assistant" and last.parts and not last.calls for last in messages[-1:])


def _without_thinking(content: Any) -> Any:
    """Cursor keeps the model's thinking itself, and takes none back."""
    if not isinstance(content, list):
        return content
    return [block for block in content if not (isinstance(block, dict) and block.get("type") in THINKING_BLOCKS)]
