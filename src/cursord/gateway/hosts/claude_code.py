"""Claude Code. The model gets its tools and none of Cursor's: its Edit and Write alter whitespace, among other things.

Nothing here depends on the tools' schemas, so every version is served alike.
"""

import itertools
import re
from collections.abc import Mapping

from cursord.api.messages import Call
from cursord.gateway.host import ClientHints, Host, HostCalls, Reply

NAME = "claude"
SESSION_HEADER = "x-claude-code-session-id"  # Subagents and side requests send it too.
AGENT_HEADER = "x-claude-code-agent-id"
CLASS_HEADER = "x-claude-code-request-class"  # Only with CLAUDE_CODE_GATEWAY_HINT_HEADERS=1.
TURN_CLASSES = ("main", "subagent")
# Without that header, only these tell a summary, a suggestion or a /btw from a turn: they have the chat's tools.
SIDE_OPENINGS = re.compile(
    r"CRITICAL: Respond with TEXT ONLY|\[SUGGESTION MODE:|<system-reminder>\s*This is a side question from the user"
)
WORKSPACE = re.compile(r"^ *- Primary working directory: (/.*?)(?: \(was /.*\))?$", re.MULTILINE)
REPLACEMENTS = {
    "read": "Read",
    "write": "Write",
    "edit": "Edit",
    "shell": "Bash",
    "grep": "Grep",
    "glob": "Glob",
    "fetch": "WebFetch",
    "subagent": "Agent",
    "question": "AskUserQuestion",
}
PLACEHOLDER_TOOL = "DeferredToolPlaceholder"  # Stands for the tools that ToolSearch has yet to load.
SEARCH_GUIDANCE = (
    "Use your built-in web search, and report what it finds, with the title and the URL of each source. "
    "If you cannot search the web, say only that. Do not answer from memory."
)


class WebSearch(Host):
    """The request that its WebSearch tool sends, once the user has allowed that tool."""

    def perform(self, call: Call) -> HostCalls[Reply]:
        yield from ()
        return {"approved": call.get("arguments", {}).get("action") == "web_search"}


def is_sender(headers: Mapping[str, str]) -> bool:
    return headers.get("user-agent", "").startswith("claude-cli/")


def recognise(hints: ClientHints) -> Host:
    headers = hints.headers
    if hints.searches_web:
        return WebSearch(
            tools=(),
            name=NAME,
            is_coding_agent=True,
            is_side_request=True,
            always_names_effort=True,
            capabilities=["approval"],
            guidance=SEARCH_GUIDANCE,
        )
    tools = [tool for tool in hints.tools if tool["name"] != PLACEHOLDER_TOOL]
    names = {tool["name"] for tool in tools}
    is_turn = headers.get(CLASS_HEADER) in TURN_CLASSES
    return Host(
        tools=tools,
        name=NAME,
        is_coding_agent=True,
        conversation="-".join(filter(None, map(headers.get, (SESSION_HEADER, AGENT_HEADER)))),
        is_side_request=not is_turn if CLASS_HEADER in headers else _looks_like_side_request(hints),
        is_turn=is_turn,
        is_subagent=AGENT_HEADER in headers,
        hides_native_tools=True,
        always_names_effort=True,
        invented_answers=("No response requested.",),
        cwd=_workspace(hints) or hints.header_cwd,
        replacements={builtin: own for builtin, own in REPLACEMENTS.items() if own in names},
    )


def status_for(status: int, *, compacts: bool) -> int:
    """It sends a request three more times after a 400, and after a 404 it shows its own message and not ours."""
    return 403 if status in (400, 404) and not compacts else status


def _looks_like_side_request(hints: ClientHints) -> bool:
    return any(SIDE_OPENINGS.match(part.lstrip()) for part in hints.latest_user_parts)


def _workspace(hints: ClientHints) -> str:
    """The first that is named. It follows each `cd`, and another workspace would mean another conversation."""
    texts = itertools.chain(hints.system_parts, [hints.system], hints.all_user_parts)
    return next((found[1] for found in map(WORKSPACE.search, texts) if found), "")
