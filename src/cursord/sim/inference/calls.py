"""A scripted call, as a call of one of the tools that the invocation offered."""

import uuid
from dataclasses import dataclass
from typing import Any

import msgspec

from cursord.sim import steps
from cursord.sim.prompt import Tool

# Where a script's word for an argument is not the usual one.
SPELLINGS = {"old": "oldtext", "new": "newtext", "text": "content"}


@dataclass(frozen=True)
class ToolCall:
    id: str
    name: str
    args: dict[str, Any]


def tool_call(call: steps.Call, tools: tuple[Tool, ...]) -> ToolCall:
    """The server has no tools here: `Read` means the tool named read, with arguments spelt as in its schema."""
    call_id = call.id or f"call_{uuid.uuid4().hex[:12]}"
    if isinstance(call, steps.Mcp):
        served = (tool.name for tool in tools if tool.name.endswith(f"{call.server}__{call.tool}"))
        return ToolCall(call_id, next(served, call.tool), call.args)
    given = {key: value for key, value in msgspec.to_builtins(call).items() if key != "id"}
    name = given.pop("do")
    given |= given.pop("options") if isinstance(given.get("options"), dict) else {}
    offered = {_bare(key): key for tool in tools if tool.name == name for key in tool.schema.get("properties", {})}
    args = {offered.get(_bare(key)) or offered.get(SPELLINGS.get(key, ""), key): value for key, value in given.items()}
    return ToolCall(call_id, name, args)


def _bare(name: str) -> str:
    return name.replace("_", "").lower()
