"""The [permissions], [notify] and [mcp.NAME] sections. Only the bundled clients act on them."""

import re

import msgspec

ACTIONS = ("read", "write", "shell", "fetch", "mcp")


class PermissionsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    allow: tuple[str, ...] = ()
    """What may be done without asking, such as "shell(git status)" or "write(docs/**)"."""
    deny: tuple[str, ...] = ()
    """What is always refused, also with --yes, such as "read(.env)"."""

    def __post_init__(self) -> None:
        for key, rules in (("allow", self.allow), ("deny", self.deny)):
            for number, rule in enumerate(rules):
                if not re.fullmatch(rf"({'|'.join(ACTIONS)})(\(\S.*\))?", rule):
                    advice = f'Write a rule such as "shell(git status)", for one of: {", ".join(ACTIONS)}.'
                    raise ValueError(f'`permissions.{key}[{number}]` cannot be "{rule}". {advice}')


class NotifyConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    command: str = ""
    """A shell command that [tells you](inbox.md#being-told) when a turn needs you, or a detached one ends."""


class McpServer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    command: str = ""
    """The program of a server that speaks on its standard streams."""
    args: tuple[str, ...] = ()
    """That program's arguments."""
    env: dict[str, str] = {}
    """Variables for it. Of your own it inherits only basic ones, such as PATH, HOME and those for proxies."""
    cwd: str = "~"
    """The folder that it starts in. With "." that is the workspace, whose files `npx` or `python -m` may then run."""
    url: str = ""
    """The address of an HTTP server, in place of a command."""
    headers: dict[str, str] = {}
    """Headers to send to that address."""
    sse: bool = False
    """Whether that server uses MCP's older SSE transport. It is also tried if the address takes no POST."""

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("give the server either a `command` or a `url`.")
