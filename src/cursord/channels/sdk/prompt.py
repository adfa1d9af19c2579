"""What the SDK is given for a Run: the agent's options, its file tree, the tools and the message."""

import posixpath
from pathlib import PurePosixPath
from typing import Any

from google.protobuf.json_format import MessageToDict

from cursord.channels import instructions
from cursord.channels.base import RunRequest
from cursord.channels.first_message import FirstMessage
from cursord.channels.sdk import pages
from cursord.channels.tools import functions
from cursord.channels.tools.context import ToolContext

Json = dict[str, Any]
RULES_FILE = ".cursor/rules/cursord.mdc"  # The SDK would cut an AGENTS.md off at 100,000 characters.
ALWAYS_APPLY = "---\nalwaysApply: true\n---\n"


def run_params(request: RunRequest, context: ToolContext, first: FirstMessage | None, api_key: str) -> Json:
    """The child's RunParams, but for the saved agent. With no message, the Run summarises the conversation."""
    selection = request.selection
    parameters = [{"id": name, "value": value} for name, value in selection.parameters]
    model: Json = {"id": selection.model_id, "params": parameters}
    if selection.max_mode:
        model["maxMode"] = True
    offered = tools(context)
    workspace = _workspace(context.cwd)
    return {
        "options": {
            "agentId": request.conversation.id,
            "apiKey": api_key,
            "model": model,
            "mode": "plan" if request.mode == "plan" else "agent",
            "tools": ["mcp"] if offered else [],
            "local": {"enableAgentRetries": False, "settingSources": ["project"], "reportedWorkspacePath": workspace},
        },
        "files": {posixpath.join(workspace, RULES_FILE): ALWAYS_APPLY + _rules(request)},
        "tools": offered,
        "message": _message(first, context) if first else None,
    }


def tools(context: ToolContext) -> dict[str, Json]:
    offered = {name: _tool(description, schema) for name, description, schema in functions.definitions(context)}
    # A client's own tools end at the same service as on the agent channel, so they are cut to the same limits.
    names = functions.function_names(context)
    for tool, fitted in zip(context.catalogue.tools, context.catalogue.definitions, strict=True):
        offered[names[tool.name]] = _tool(fitted.description, MessageToDict(fitted.input_schema.struct_value))
    if offered:
        offered[pages.TOOL.name] = _tool(pages.TOOL.description, pages.TOOL.schema)
    return offered


def _tool(description: str, schema: Json) -> Json:
    return {"description": description, "inputSchema": schema}


def _workspace(cwd: str) -> str:
    """Where the model is told that it works. The SDK keeps /tmp for itself, so there only the rules name the folder."""
    path = PurePosixPath(posixpath.normpath(cwd))
    return str(path) if path.root == "/" and not path.is_relative_to("/tmp") else "/"


def _rules(request: RunRequest) -> str:
    """They go up as one rule. The SDK's own system prompt option needs an account enabled for it."""
    project = request.conversation.project
    parts = [*request.conversation.rules, *instructions.project_rules(project)]
    parts.append(instructions.files_to_consult({**project, "skills": request.setup.project.get("skills", [])}))
    return "\n\n".join(filter(None, parts))


def _message(first: FirstMessage, context: ToolContext) -> Json:
    text = first.text_with_history
    if context.read_only:  # The SDK has no ask mode.
        note = instructions.note(f"For this request you are in {context.mode} mode: change nothing.")
        text = f"{note}\n\n{text}"
    return {"text": text, "images": [{"data": image["data"], "mimeType": image["mimeType"]} for image in first.images]}
