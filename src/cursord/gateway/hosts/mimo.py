"""MiMo Code, which is built on OpenCode 1 and spells its arguments differently."""

from typing import ClassVar

from cursord.gateway.host import ClientHints
from cursord.gateway.hosts.opencode import OpenCode


class Mimo(OpenCode):
    """The profile of MiMo Code. Its requests do not name the workspace, so only an `x-cwd` header can."""

    name = "mimo"
    newest_version = (0, 1)
    signatures: ClassVar = {
        "page": ("read", "file_path", "offset", "limit"),
        "ls": ("read", "file_path"),
        "write": ("write", "file_path", "content"),
        "edit": ("edit", "file_path", "old_string", "new_string"),
        "shell": ("bash", "command", "timeout", "workdir"),
        "grep": ("grep", "pattern", "path", "include"),
        "glob": ("glob", "pattern", "path"),
    }
    subagent_tool = "actor"  # Its `task` keeps a list of things to do.
    unfaithful: ClassVar = {"shell": "bash", "subagent": subagent_tool}
    drops_byte_order_mark = True

    def __init__(self, hints: ClientHints) -> None:
        super().__init__(hints)
        self.is_side_request = [tool.get("name") for tool in hints.tools] == ["StructuredOutput"]  # For a title.
        # A subagent differs from its parent only in that it cannot start another. GPT models call tools through `exec`.
        can_delegate = self.tools.among("actor") or "\n  actor(" in self.tools.description("exec")
        self.has_parents_id = not (can_delegate or self.is_subagent)
