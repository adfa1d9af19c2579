"""What is known of each built-in tool and interaction. The daemon and the clients both go by this one table."""

from __future__ import annotations

import json
import os

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

_SUBJECTS = ("command", "pattern", "path", "url", "uri", "prompt", "query")  # The first that a call has names it.


class ToolFacts:
    """A plain class, since importing dataclasses would add to every client's start-up."""

    def __init__(self, *granted_by: str, changes: bool = False, repeatable: bool = False, asks: bool = False) -> None:
        self.granted_by = granted_by
        """The capabilities, any one of which means that a client has it."""
        self.changes = changes
        """It changes something, so ask and plan mode forbid it."""
        self.repeatable = repeatable
        """Doing it again is harmless, although the answer may differ."""
        self.asks = asks
        """It is an interaction, which the user answers."""


TOOLS = {
    "read": ToolFacts("read", repeatable=True),
    "write": ToolFacts("write", changes=True),
    "edit": ToolFacts("edit", changes=True),
    "delete": ToolFacts("delete", changes=True),
    "shell": ToolFacts("shell", changes=True),
    "grep": ToolFacts("grep", repeatable=True),
    "glob": ToolFacts("glob", repeatable=True),
    "ls": ToolFacts("ls", repeatable=True),
    "fetch": ToolFacts("fetch"),  # A request can have effects on its server.
    "diagnostics": ToolFacts("diagnostics", repeatable=True),
    "shell_output": ToolFacts("background", repeatable=True),
    "shell_input": ToolFacts("background", changes=True),
    "list_resources": ToolFacts("resources"),
    "read_resource": ToolFacts("resources"),
    "subagent": ToolFacts("subagent", "delegate"),  # Whether it changes things depends on the call.
    "question": ToolFacts("question", asks=True),
    "plan": ToolFacts("plan", asks=True),
    "mode_switch": ToolFacts("mode_switch", asks=True),
    "approval": ToolFacts("approval", asks=True),
}

CAPABILITIES = frozenset({"shell_state", "web_rules", *(name for facts in TOOLS.values() for name in facts.granted_by)})
CHANGING = frozenset(name for name, facts in TOOLS.items() if facts.changes)
REPEATABLE = frozenset(name for name, facts in TOOLS.items() if facts.repeatable)
INTERACTIONS = frozenset(name for name, facts in TOOLS.items() if facts.asks)
# Those that a model knows by these names, and that a refusal can therefore point it to.
WORKSPACE_TOOLS = tuple(name for name, facts in TOOLS.items() if facts.granted_by == (name,) and not facts.asks)


def call_title(name: str, arguments: Mapping[str, Any], cwd: str) -> str:
    """Such as "read src/a.py". It may be of any length, and hold any character."""
    key = next((key for key in _SUBJECTS if isinstance(arguments.get(key), str)), None)
    subject = arguments[key] if key else json.dumps(arguments, ensure_ascii=False) if arguments else ""
    if key == "path":
        subject = "." if subject == cwd else subject.removeprefix(os.path.join(cwd, ""))
    return f"{name} {subject}"
