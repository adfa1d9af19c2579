"""The [permissions], [notify] and [mcp.NAME] sections. Only the bundled clients act on them."""

import re

import msgspec

ACTIONS = ("read", "write", "shell", "fetch", "mcp")


class PermissionsConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    allow: tuple[str, ...] = ()
    """Rules for what the model may do without asking, such as "shell(git status)" or "write(docs/**)"."""
    deny: tuple[str, ...] = ()
    """Rules for what is always refused, even with --yes, such as "read(.env)"."""

    def __post_init__(self) -> None:
        for key, rules in (("allow", self.allow), ("deny", self.deny)):
            for number, rule in enumerate(rules):
                if not re.fullmatch(rf"({'|'.join(ACTIONS)})(\(\S.*\))?", rule):
                    advice = f'Write a rule such as "shell(git status)", for one of: {", ".join(ACTIONS)}.'
                    raise ValueError(f'`permissions.{key}[{number}]` cannot be "{rule}". {advice}')


class NotifyConfig(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    command: str = ""
    """A shell command that [tells you](../guides/inbox.md#being-told) when a turn needs you, or a detached one ends."""


class McpServer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    command: str = ""
    """The program of a server that speaks on its standard streams."""
    args: tuple[str, ...] = ()
    """That program's arguments. A leading `~` is expanded if the path exists."""
    env: dict[str, str] = {}
    """Variables for the program. From your environment it inherits only basic ones, such as PATH, HOME and those for
    proxies and the display."""
    env_file: str = ""
    """A file of further variables for the program, in the form of a .env file."""
    cwd: str = "~"
    """The folder in which the program starts. "." is the workspace, whose files `npx` or `python -m` may then run."""
    url: str = ""
    """The address of an HTTP server, in place of a command."""
    headers: dict[str, str] = {}
    """Headers to send to that address."""
    sse: bool = False
    """Whether the server uses MCP's older SSE transport. cursord also tries that if the address refuses a POST."""
    client_id: str = ""
    """The OAuth client id, for a server that does not let cursord register itself."""
    client_secret: str = ""
    """That client's secret, if it has one."""
    scopes: tuple[str, ...] = ()
    """The OAuth scopes to ask for, in place of those that the server suggests."""
    disabled: bool = False
    """Whether to leave the server out, along with any server of the same name in an mcp.json."""

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url) and not self.disabled:
            raise ValueError("give the server either a `command` or a `url`.")
