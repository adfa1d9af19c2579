"""The tools that a request declares, and which of them the model may call. Each dialect's shapes are read."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cursord.api.messages import Tool
from cursord.gateway.bodies import as_text
from cursord.gateway.errors import invalid


class ToolOffer(NamedTuple):
    """What `tools` and `tool_choice` say together."""

    tools: Sequence[Tool] = ()  # Those that the model may call.
    forced: bool = False  # It may call no others, Cursor's native tools included.
    must_call: Sequence[str] = ()  # The answer is a call of one of these.
    unusable: Sequence[str] = ()  # The names or types of those that are not functions.
    searches_web: bool = False  # The request is for a search by the server, and has no other tool.


class ToolChoice(NamedTuple):
    """What `tool_choice` says."""

    names: Sequence[str] | None = None  # The only tools that may be called.
    required: bool = False


def offer(declared: Sequence[Any] | None, tool_choice: str | dict[str, Any] | None) -> ToolOffer:
    """Raises INVALID_ARGUMENT for a choice that is unknown, or that no tool can meet."""
    choice = _choice(tool_choice)
    functions, unusable = _functions(declared or ())
    tools = [tool for tool in functions if choice.names is None or tool["name"] in choice.names]
    if choice.required and not tools:
        raise invalid("`tool_choice` asks for a tool that is not a function in `tools`. Add it there.")
    return ToolOffer(
        tools=tools,
        forced=bool(functions) and choice.names is not None,
        must_call=[tool["name"] for tool in tools if choice.required],
        unusable=unusable,
    )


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
            return ToolChoice([tool["name"] for tool in _functions(tools)[0]], rest.get("mode") == "required")
        case {"function": {"name": str(name)}} | {"name": str(name)}:
            return ToolChoice([name], required=True)
    raise invalid("`tool_choice` must be `auto`, `none`, `required`, `any`, one tool by name, or `allowed_tools`.")


def _functions(given: Sequence[Any]) -> tuple[list[Tool], list[str]]:
    """The functions, and the names or types of the other tools."""
    tools = []
    unusable = []
    for tool in given:
        declared: dict[str, Any] = tool if isinstance(tool, dict) else {"name": tool}
        kind = as_text(declared.get("type")) or "function"
        details = declared[kind] if isinstance(declared.get(kind), dict) else declared
        name = as_text(details.get("name"))
        schema = details.get("parameters") or details.get("input_schema")
        # Anthropic calls a function `custom`. OpenAI's tools of that type take free text, and have no schema.
        if name and (kind == "function" or (kind == "custom" and schema)):
            schema = schema if isinstance(schema, dict) else {"type": "object"}
            tools.append(Tool(name=name, description=_description(details), inputSchema=schema))
        else:
            unusable.append((name or kind)[:60])
    return tools, unusable


def _description(tool: dict[str, Any]) -> str:
    """Cursor has no field for Anthropic's `input_examples`."""
    description = as_text(tool.get("description"))
    if examples := tool.get("input_examples"):
        return f"{description}\n\nExamples of its arguments: {as_text(examples)}".lstrip()
    return description
