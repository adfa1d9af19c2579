"""The tools of an invocation. A call to one becomes the exec that the agent channel would have sent."""

import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from google.protobuf.message import Message

from cursord.generated import agent as pb
from cursord.generated import aiserver as ai
from cursord.wire.host_tools import HOST_SERVER, HostTool
from cursord.wire.offer import CHANGING_TOOLS, Offer

Arguments = dict[str, Any]

MAX_NAME = 64  # What model providers allow.
TEXT, NUMBER, FLAG = {"type": "string"}, {"type": "integer"}, {"type": "boolean"}


class BuiltIn(NamedTuple):
    description: str
    required: dict[str, dict[str, str]]
    optional: dict[str, dict[str, str]]
    exec_kind: str
    exec_arguments: Callable[[Arguments], Arguments] = dict


# Named and shaped like the neutral tools, so that a transcript's earlier calls look like the ones on offer.
BUILT_IN = {
    "read": BuiltIn(
        "Read a file. `offset` is a line, from 1.", {"path": TEXT}, {"offset": NUMBER, "limit": NUMBER}, "pi_read_args"
    ),
    "write": BuiltIn("Create or overwrite a file.", {"path": TEXT, "content": TEXT}, {}, "pi_write_args"),
    "edit": BuiltIn(
        "Replace `oldText`, which must occur exactly once in the file.",
        {"path": TEXT, "oldText": TEXT, "newText": TEXT},
        {},
        "pi_edit_args",
        lambda given: {"path": given["path"], "edits": [{"old_text": given["oldText"], "new_text": given["newText"]}]},
    ),
    "delete": BuiltIn("Delete a file.", {"path": TEXT}, {}, "delete_args"),
    "shell": BuiltIn(
        "Run a command. It starts in the workspace, or where the last result said that the shell is now.",
        {"command": TEXT},
        {"timeoutMs": NUMBER},
        "pi_bash_args",
        lambda given: {"command": given["command"], "timeout": given.get("timeoutMs", 0) / 1000},
    ),
    "grep": BuiltIn(
        "Search files for a regular expression.",
        {"pattern": TEXT},
        {"path": TEXT, "glob": TEXT, "literal": FLAG, "limit": NUMBER},
        "pi_grep_args",
    ),
    "glob": BuiltIn(
        "List the files that match a pattern.", {"pattern": TEXT}, {"path": TEXT, "limit": NUMBER}, "pi_find_args"
    ),
    "ls": BuiltIn("List a folder.", {}, {"path": TEXT, "limit": NUMBER}, "pi_ls_args"),
}


def definitions(offer: Offer) -> list[ai.InferenceAgentTool]:
    found = {
        name: (
            tool.description,
            {"type": "object", "properties": tool.required | tool.optional, "required": [*tool.required]},
        )
        for name, tool in BUILT_IN.items()
        if offer.can(name) and not (offer.read_only and name in CHANGING_TOOLS)
    }
    found |= {_function_name(tool): (tool.description, tool.schema) for tool in offer.catalogue.tools}
    return [
        ai.InferenceAgentTool(name=name, description=description, parameters={"jsonSchema": schema})
        for name, (description, schema) in found.items()
    ]


def to_exec(number: int, call_id: str, name: str, arguments: Arguments, offer: Offer) -> pb.ExecServerMessage:
    """Raises ValueError for arguments that do not fit a built-in tool."""
    own = next((tool for tool in offer.catalogue.tools if _function_name(tool) == name), None)
    if own or name not in BUILT_IN:
        call = pb.McpArgs(
            tool_call_id=call_id, tool_name=own.alias if own else name, provider_identifier=own and own.server
        )
        values = ai.InferenceToolCall(args=arguments).args.fields
        for key in values:
            call.args[key].CopyFrom(values[key])
        return pb.ExecServerMessage(id=number, mcp_args=call)
    tool = BUILT_IN[name]
    if missing := tool.required.keys() - arguments.keys():
        raise ValueError(f"missing {', '.join(sorted(missing))}")
    known = {key: arguments[key] for key in tool.required | tool.optional if arguments.get(key) is not None}
    try:
        request: Any = {"id": number, tool.exec_kind: tool.exec_arguments(known)}
        return pb.ExecServerMessage(**request)
    except (TypeError, KeyError) as error:
        raise ValueError("an argument has the wrong type") from error


def outcome(reply: pb.ExecClientMessage) -> tuple[str, bool, list[pb.McpImageContent]]:
    """The text of an exec's result, whether it is an error, and its images."""
    result = getattr(reply, reply.WhichOneof("message") or "")
    member = result.WhichOneof("result")
    detail: Message = getattr(result, member)
    if isinstance(detail, pb.McpSuccess):
        images = [item.image for item in detail.content if item.HasField("image")]
        return "".join(item.text.text for item in detail.content), detail.is_error, images
    words = (getattr(detail, name, "") for name in ("output", "error", "reason"))
    failed = member != "success"
    return next(filter(None, words), member.replace("_", " ") if failed else "(no output)"), failed, []


def function_names(offer: Offer) -> dict[str, str]:
    """What the model calls each of the client's tools, by the client's name for it."""
    return {tool.name: _function_name(tool) for tool in offer.catalogue.tools}


def _function_name(tool: HostTool) -> str:
    name = tool.alias if tool.server == HOST_SERVER else f"mcp__{tool.server}__{tool.alias}"
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 8]}{zlib.crc32(name.encode()):08x}"
