"""The neutral tools as plain functions, for a channel on which the model has no tools of Cursor's."""

import zlib
from collections.abc import Callable
from typing import Any, NamedTuple

from cursord.api.messages import Message, Subagent
from cursord.api.tool_facts import CHANGING
from cursord.channels.tools import commands, files, listings
from cursord.channels.tools.catalogue import HOST_SERVER, HostTool
from cursord.channels.tools.context import ToolContext, shell_notes
from cursord.channels.tools.requests import Declined, Effects, Failed, Refused, ToolRequest, use, use_host_tool

Arguments = dict[str, Any]

MAX_NAME = 64  # What model providers allow.
JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


class Definition(NamedTuple):
    name: str
    description: str
    schema: dict[str, Any]


class Function(NamedTuple):
    description: str
    required: dict[str, type]
    optional: dict[str, type]
    handler: Callable[[ToolContext, Arguments], Effects[Message]]


def _read(context: ToolContext, given: Arguments) -> Effects[Message]:
    result = yield from files.read(context, given["path"], given.get("offset", 0), given.get("limit", 0))
    return {"text": files.shown_text(result), "images": result.get("images", [])}


def _write(context: ToolContext, given: Arguments) -> Effects[Message]:
    yield from files.overwrite(context, context.absolute(given["path"]), given["content"])
    return {"text": f"Wrote {given['path']}."}


def _edit(context: ToolContext, given: Arguments) -> Effects[Message]:
    yield from files.edit(context, context.absolute(given["path"]), [(given["oldText"], given["newText"])])
    return {"text": f"Edited {given['path']}."}


def _delete(context: ToolContext, given: Arguments) -> Effects[Message]:
    yield from use(context, "delete", {"path": context.absolute(given["path"])})
    return {"text": f"Deleted {given['path']}."}


def _shell(context: ToolContext, given: Arguments) -> Effects[Message]:
    timeout_ms = max(given.get("timeoutMs", 0), 0) or commands.FOREGROUND_MS
    result = yield from commands.perform(commands.Command(given["command"], timeout_ms=timeout_ms), context)
    text = commands.describe(result)
    if result["shell"].get("timedOut"):
        text = commands.with_remarks(text, commands.timeout_advice(timeout_ms))
    return {"text": text, "isError": commands.exit_code(result["shell"]) != 0}


def _search(tool: str, **fixed: str) -> Callable[[ToolContext, Arguments], Effects[Message]]:
    def handler(context: ToolContext, given: Arguments) -> Effects[Message]:
        where = {"path": context.absolute(given.get("path", "")), "limit": max(given.get("limit", 0), 0)}
        listing = yield from listings.search(context, tool, **given | where | fixed)
        return {"text": listings.describe(listing)}

    return handler


def _subagent(context: ToolContext, given: Arguments) -> Effects[Message]:
    defined = {agent.get("name", ""): agent for agent in _subagents(context)}
    if given["type"] not in defined:
        raise Failed(f"There is no subagent named {given['type']}. There are: {', '.join(defined) or 'none'}.")
    read_only = context.read_only or defined[given["type"]].get("readOnly", False)
    result = yield ToolRequest("subagent", given | ({"readOnly": True} if read_only else {}), changes=not read_only)
    return {"text": result.get("text", ""), "isError": result.get("isError", False)}


def _subagents(context: ToolContext) -> list[Subagent]:
    """Those that the daemon would run. A host that runs its own has a tool of its own for them."""
    is_ours = context.can("subagent") and "delegate" not in context.capabilities
    return context.project.get("subagents", []) if is_ours else []


# Named and shaped like the neutral tools, so that a transcript's earlier calls look like the ones on offer.
FUNCTIONS = {
    "read": Function("Read a file. `offset` is a line, from 1.", {"path": str}, {"offset": int, "limit": int}, _read),
    "write": Function("Create or overwrite a file.", {"path": str, "content": str}, {}, _write),
    "edit": Function(
        "Replace `oldText`, which must occur exactly once in the file.",
        {"path": str, "oldText": str, "newText": str},
        {},
        _edit,
    ),
    "delete": Function("Delete a file.", {"path": str}, {}, _delete),
    "shell": Function(
        "Run a command. It starts in the workspace, or where the last result said that the shell is now. "
        f"It is stopped after `timeoutMs`, by default {commands.FOREGROUND_MS}.",
        {"command": str},
        {"timeoutMs": int},
        _shell,
    ),
    "grep": Function(
        "Search files for a regular expression.",
        {"pattern": str},
        {"path": str, "glob": str, "literal": bool, "limit": int},
        _search("grep", outputMode="content"),
    ),
    "glob": Function(
        "List the files that match a pattern.", {"pattern": str}, {"path": str, "limit": int}, _search("glob")
    ),
    "ls": Function("List a folder.", {}, {"path": str, "limit": int}, _search("ls")),
    "subagent": Function(
        "Have a subagent do a task, and get its final message. It sees only `prompt`. `type` is one of these:",
        {"type": str, "prompt": str},
        {},
        _subagent,
    ),
}


def definitions(context: ToolContext) -> list[Definition]:
    """What the model is offered. A client's own tool hides a built-in one of the same name."""
    found = {
        name: Definition(name, function.description, _schema(function))
        for name, function in FUNCTIONS.items()
        if context.can(name) and not (context.read_only and name in CHANGING)
    }
    offer = found.pop("subagent", None)
    if offer and (listed := [f"- {each.get('name')}: {each.get('description')}" for each in _subagents(context)]):
        found["subagent"] = offer._replace(description="\n".join([offer.description, *listed]))
    for tool in context.catalogue.tools:
        name = _function_name(tool)
        found[name] = Definition(name, tool.description, tool.schema)
    return list(found.values())


def guidance(context: ToolContext) -> str:
    """What the model is told of these functions, beyond their definitions."""
    catalogue = context.catalogue
    parts = [f"The workspace root is {context.cwd}."] if context.cwd else []
    if names := [definition.name for definition in definitions(context)]:
        parts.append(f"Use the tools that the user's program provides: {', '.join(names)}.")
    parts += shell_notes(context.capabilities)
    for server in catalogue.servers:
        if server != HOST_SERVER:
            parts += [f"On the mcp__{server} tools: {entry.instructions}" for entry in catalogue.instructions(server)]
    return "\n".join(parts)


def function_names(context: ToolContext) -> dict[str, str]:
    """What the model calls each of the client's tools, by the client's name for it."""
    return {tool.name: _function_name(tool) for tool in context.catalogue.tools}


def call(context: ToolContext, name: str, arguments: Arguments) -> Effects[Message]:
    """The handler of one call. It returns the tool message's text, images and error flag."""
    if tool := next((tool for tool in context.catalogue.tools if _function_name(tool) == name), None):
        result = yield from use_host_tool(tool, arguments)
        return {
            "text": result.get("text", ""),
            "images": result.get("images", []),
            "isError": result.get("isError", False),
        }
    if name not in FUNCTIONS:
        raise Refused(f"There is no tool named {name}. Use one of those that you were given.")
    function = FUNCTIONS[name]
    message = yield from function.handler(context, _checked(function, arguments))
    return message if message["text"] or message.get("images") else {**message, "text": "(no output)"}


def result_of(outcome: Message | Declined) -> Message:
    """The tool message for what `call` returned or raised."""
    return {"text": str(outcome), "isError": True} if isinstance(outcome, Declined) else outcome


def _checked(function: Function, arguments: Arguments) -> Arguments:
    kinds = function.required | function.optional
    given = {name: arguments[name] for name in kinds if arguments.get(name) is not None}
    if missing := function.required.keys() - given.keys():
        raise Failed(f"The arguments are not valid: missing {', '.join(sorted(missing))}.")
    for name, value in given.items():
        if kinds[name] is int and isinstance(value, float) and value.is_integer():
            given[name] = int(value)
        elif type(value) is not kinds[name]:
            raise Failed(
                f"The arguments are not valid: `{name}` has the wrong type, and must be {JSON_TYPES[kinds[name]]}."
            )
    return given


def _schema(function: Function) -> dict[str, Any]:
    properties = {name: {"type": JSON_TYPES[kind]} for name, kind in (function.required | function.optional).items()}
    return {"type": "object", "properties": properties, "required": [*function.required]}


def _function_name(tool: HostTool) -> str:
    name = tool.alias if tool.server == HOST_SERVER else f"mcp__{tool.server}__{tool.alias}"
    return name if len(name) <= MAX_NAME else f"{name[: MAX_NAME - 8]}{zlib.crc32(name.encode()):08x}"
