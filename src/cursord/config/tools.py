"""The [permissions] and [mcp.NAME] sections. Only the bundled clients act on them."""

from typing import Annotated

import msgspec

Rule = Annotated[str, msgspec.Meta(pattern=r"^(read|write|shell|fetch|mcp)(\(\S.*\))?$")]


class PermissionsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    allow: tuple[Rule, ...] = ()
    """What may be done without asking, such as "shell(git status)" or "write(docs/**)"."""
    deny: tuple[Rule, ...] = ()
    """What is always refused, also with --yes, such as "read(.env)"."""


class McpServer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    command: str = ""
    """The program of a server that speaks on its standard streams."""
    args: tuple[str, ...] = ()
    """That program's arguments."""
    env: dict[str, str] = {}
    """Variables for it. Of your own it inherits only basic ones, such as PATH and HOME."""
    url: str = ""
    """The address of an HTTP server, in place of a command."""
    headers: dict[str, str] = {}
    """Headers to send to that address."""
    sse: bool = False
    """Whether that server uses MCP's older SSE transport."""

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("give the server either a `command` or a `url`.")
