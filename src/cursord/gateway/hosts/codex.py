"""Codex. It has no tool that reads or searches, and its models know its own, so Cursor's native tools are hidden."""

from collections.abc import Mapping
from typing import Any

import msgspec

from cursord.api import picker
from cursord.api.messages import ModelList
from cursord.gateway.host import ClientHints, Host
from cursord.gateway.hosts.profile import last_capture

METADATA_HEADER = "x-codex-turn-metadata"
OUTPUT_BYTES = 40_000  # Of one result. It is what Codex allows a command that sets no limit; unlisted models get 10 KB.
REPLACEMENTS = {
    **dict.fromkeys(("read", "grep", "glob", "ls", "shell"), "exec_command"),
    **dict.fromkeys(("write", "edit", "delete"), "apply_patch"),
}
GUIDANCE = (
    "You are running inside Codex, and have only its tools. Read, search and run commands with exec_command, "
    "and change files with apply_patch."
)


class TurnMetadata(msgspec.Struct):
    """What Codex says a request is for."""

    request_kind: str = "turn"
    thread_source: str = "user"


def is_sender(headers: Mapping[str, str]) -> bool:
    """Each of Codex's interfaces has a name of its own, such as `codex_exec` or `codex-tui`."""
    return METADATA_HEADER in headers or headers.get("user-agent", "").lower().startswith("codex")


def recognise(hints: ClientHints) -> Host:
    metadata = _metadata(hints.headers)
    names = {tool["name"] for tool in hints.tools}
    contexts = (part for part in hints.all_user_parts if part.startswith("<environment_context>"))
    return Host(
        tools=hints.tools,
        name="codex",
        is_coding_agent=True,
        conversation=hints.headers.get("thread-id", ""),  # A subagent sends its parent's `session-id`.
        is_side_request=metadata.request_kind == "compaction" or metadata.thread_source == "thread_title",
        is_subagent="x-codex-parent-thread-id" in hints.headers,
        hides_native_tools=True,
        interruption_marks=("<turn_aborted>",),
        cwd=last_capture(r"<cwd>(/.*)</cwd>", contexts) or hints.header_cwd,
        replacements={builtin: own for builtin, own in REPLACEMENTS.items() if own in names},
        guidance=GUIDANCE if names.issuperset(REPLACEMENTS.values()) else "",
    )


def catalogue(listed: ModelList) -> list[dict[str, Any]]:
    """The model list in Codex's own form. Without an entry, a model lacks `apply_patch` or is taken for OpenAI's."""
    models = picker.entries(listed)
    return [
        {
            "slug": model.id,
            "display_name": model.name,
            "supported_reasoning_levels": [
                {"effort": picker.openai_effort(level), "description": ""} for level in model.efforts
            ],
            "context_window": model.window,
            "max_context_window": model.window,  # Or a `model_context_window` that is meant for another model applies.
            "input_modalities": model.inputs,
            "priority": position - len(models),  # Before OpenAI's own, which Codex adds to the list.
            "visibility": "list",
            "supported_in_api": True,
            "support_verbosity": False,
            "base_instructions": "",  # Cursor has a system prompt of its own.
            "shell_type": "unified_exec",
            "apply_patch_tool_type": "freeform",
            "experimental_supported_tools": [],
            "truncation_policy": {"mode": "bytes", "limit": OUTPUT_BYTES},
        }
        for position, model in enumerate(models)
    ]


def _metadata(headers: Mapping[str, str]) -> TurnMetadata:
    try:
        return msgspec.json.decode(headers.get(METADATA_HEADER, "{}"), type=TurnMetadata)
    except (msgspec.DecodeError, RecursionError):
        return TurnMetadata()
