"""Display updates as events. They never ask for work."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from google.protobuf.json_format import MessageToDict

from cursord.api.messages import Event, Todo
from cursord.generated import agent as pb
from cursord.wire.unknown import unknown_number

# Tools that also come as an exec or a query, by their usual names. Any other is Cursor's own and keeps its name.
CLIENT_SIDE = {
    **{name: name for name in ("shell", "delete", "glob", "grep", "read", "edit", "ls", "fetch")},
    **{f"pi_{name}": name for name in ("read", "edit", "write", "grep", "ls")},
    "pi_bash": "shell",
    "pi_find": "glob",
    "task": "subagent",
    "write_shell_stdin": "shell_input",
    "list_mcp_resources": "list_resources",
    "read_mcp_resource": "read_resource",
    "ask_question": "question",
    "create_plan": "plan",
    "switch_mode": "mode_switch",
}
TODO_TOOLS = ("update_todos", "read_todos")
UNSHOWN = ("mcp", "get_mcp_tools")  # The route to a client's own tools; its `toolCall` says it all.
BULKY_ARGUMENTS = ("stream_content", "content", "edits", "plan", "tool_call_id")


class Shown(NamedTuple):
    """One display update about a tool call."""

    kind: str
    ids: tuple[str, ...]  # Every id that it gives, the one that execs use first.
    call: Any


def read_update(update: pb.ToolCallStartedUpdate | pb.ToolCallCompletedUpdate | pb.PartialToolCallUpdate) -> Shown:
    member = update.tool_call.WhichOneof("tool")
    call = getattr(update.tool_call, member) if member else None
    kind = member.removesuffix("_tool_call") if member else f"unknown_{unknown_number(update.tool_call)}"
    ids = (getattr(getattr(call, "args", None), "tool_call_id", ""), update.tool_call.tool_call_id, update.call_id)
    return Shown(kind, tuple(filter(None, ids)) or ("",), call)


def events(shown: Shown, *, done: bool) -> list[Event]:
    if shown.kind in UNSHOWN:
        return []
    name = "todo" if shown.kind in TODO_TOOLS else CLIENT_SIDE.get(shown.kind, shown.kind)
    found: list[Event] = [{"activity": {"id": shown.ids[-1], "name": name, "arguments": _arguments(shown.call)}}]
    if done:
        found[0]["activity"]["done"] = True
    if shown.kind not in CLIENT_SIDE:
        found[0]["activity"]["hosted"] = True
    # A read of the list may be filtered, so only an update gives all of it.
    if done and shown.kind == "update_todos" and shown.call.result.HasField("success"):
        found.append({"todos": {"items": todos(shown.call.result.success.todos)}})
    return found


def todos(items: Iterable[pb.TodoItem]) -> list[Todo]:
    names = {
        pb.TODO_STATUS_IN_PROGRESS: "in_progress",
        pb.TODO_STATUS_COMPLETED: "completed",
        pb.TODO_STATUS_CANCELLED: "cancelled",
    }
    return [{"id": item.id, "content": item.content, "status": names.get(item.status, "pending")} for item in items]


def _arguments(call: Any) -> dict[str, Any]:
    arguments = getattr(call, "args", None)
    if arguments is None:
        return {}
    for field, _ in arguments.ListFields():
        if field.name in BULKY_ARGUMENTS or field.type == field.TYPE_BYTES:
            arguments.ClearField(field.name)
    return MessageToDict(arguments)
