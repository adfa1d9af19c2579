"""The toolbox's entry point. It loads before a turn's first token, so the tools themselves load at the first call."""

from __future__ import annotations

import os
import threading

from cursord.api import tool_facts
from cursord.toolbox.agent_settings import config_mentions, mcp_files
from cursord.toolbox.project import project_context

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Self

    from cursord.api.messages import InteractionAnswer, StartTurnRequest, ToolResult
    from cursord.client import Job
    from cursord.config.tools import McpServer
    from cursord.toolbox.disk import Disk
    from cursord.toolbox.processes import Launch
    from cursord.toolbox.requests import Ask, Dialogue
    from cursord.toolbox.servers import Servers
    from cursord.toolbox.shells import Shell
    from cursord.toolbox.tools import Tools

# These need the user, an editor, an MCP server or the daemon, so having a toolbox is not enough to offer them.
_NOT_PROVIDED = {*tool_facts.INTERACTIONS, "diagnostics", "resources", "subagent", "delegate"}
CAPABILITIES = sorted(tool_facts.CAPABILITIES - _NOT_PROVIDED)


class Toolbox:
    """The tools of one workspace. Methods block, and any thread may call them.

    `ask` puts a request to the user. With `inbox`, it also goes to the daemon's inbox, and the first answer wins. With
    neither, whatever needs asking is refused.

    `output` gets what commands print, and `warn` hears of MCP servers that do not start and of settings that cannot be
    used. An editor passes its own `disk`, `launch` and `servers`.

    A tool that fails gives an error result. Only a faulty config.toml raises, as CursordError with BAD_CONFIG.
    """

    def __init__(
        self,
        cwd: str | os.PathLike[str],
        *,
        yes: bool = False,
        ask: Ask | None = None,
        inbox: bool = False,
        output: Callable[[str, Job], None] | None = None,
        warn: Callable[[str], None] | None = None,
        disk: Disk | None = None,
        launch: Launch | None = None,
        servers: Mapping[str, McpServer] | None = None,
    ) -> None:
        folder = os.fspath(cwd) if os.path.isabs(cwd) else os.path.abspath(cwd)

        def load() -> Tools:
            from cursord.toolbox.tools import Tools

            return Tools(
                folder,
                yes=yes,
                ask=ask,
                inbox=inbox,
                output=output,
                warn=warn,
                disk=disk,
                launch=launch,
                servers=self._mcp,
            )

        self.cwd = folder
        self._load = load
        self._warn = warn
        self._warnings: set[str] = set()
        self._given_servers = servers or {}
        self._servers: Servers | None = None
        self._tools: Tools | None = None
        self._loading = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def offer(self) -> StartTurnRequest:
        """What a turn is told of this workspace. It waits only for MCP servers whose tools are not known."""
        project = project_context(self.cwd, self._warn_once)
        offer: StartTurnRequest = {"capabilities": [*CAPABILITIES], "project": project}
        if self._tools:
            offer["shellVariables"] = self._tools.shells.variable_names()
            self._tools.begin_turn()
        if (servers := self._mcp()) and (tools := servers.tools()) is not None:
            offer["tools"] = tools
            offer["capabilities"].append("resources")
        return offer

    def perform(self, job: Job) -> ToolResult:
        return self.tools.perform(job)

    def settle(self, job: Job) -> InteractionAnswer | None:
        """The answer to an interaction that a deny rule or the config decides. None leaves it to the caller."""
        return self.tools.settle(job) if job.call["name"] == "approval" else None

    @property
    def tools(self) -> Tools:
        """The tools themselves, which the first use loads."""
        with self._loading:
            self._tools = self._tools or self._load()
            return self._tools

    def running_commands(self) -> list[Shell]:
        return self._tools.shells.running() if self._tools else []

    def end_turn(self, session: str, turn_id: str) -> str:
        """Returns a line that names the files which the turn changed, or nothing."""
        return self._tools.recorder.end_turn(session, turn_id) if self._tools else ""

    def interact(self, job: Job, dialogue: Dialogue | None) -> InteractionAnswer:
        """Put an interaction in the inbox, and return the first answer: the dialogue's, or one from elsewhere."""
        return self.tools.asker.interaction(job, dialogue)

    def take_refusals(self) -> list[str]:
        """The titles of the actions that were refused since the last call of this method."""
        return self._tools.permissions.take_refusals() if self._tools else []

    def close(self) -> None:
        """End the commands and MCP servers that still run."""
        with self._loading:
            if self._tools:
                self._tools.close()
            if self._servers:
                self._servers.close()

    def _warn_once(self, text: str) -> None:
        if self._warn and text not in self._warnings:
            self._warnings.add(text)
            self._warn(text)

    def _mcp(self) -> Servers | None:
        with self._loading:
            if not self._servers and (self._given_servers or mcp_files(self.cwd) or config_mentions("mcp")):
                from cursord.toolbox.servers import Servers

                self._servers = Servers(self.cwd, self._given_servers, self._warn_once)
            return self._servers
