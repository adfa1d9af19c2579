"""The user's MCP servers, as a turn sees them.

The mcp package takes most of a second to import, and a server often longer to start. So a turn is offered the tools
that each server listed last time, and waits only for a server whose tools are not known. The rest start behind it.
"""

from __future__ import annotations

import threading

from cursord.api.errors import CursordError
from cursord.toolbox.failures import Withdrawn
from cursord.toolbox.mcp import records
from cursord.toolbox.mcp.definitions import Definitions

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from cursord.api.messages import Tool, ToolResult
    from cursord.client import Job
    from cursord.config.tools import McpServer
    from cursord.toolbox.mcp.definitions import Definition
    from cursord.toolbox.mcp.pool import Pool, ToolListing
    from cursord.toolbox.permissions import Permissions

HEAD_START_SECONDS = 1  # For the turn's request, which the import and the servers' start would slow down.


class Servers:
    """The tools and resources of a workspace's MCP servers. Methods block, and any thread may call them.

    `perform` raises ToolError, and a faulty config.toml raises BAD_CONFIG.
    """

    def __init__(self, cwd: str, given: Mapping[str, McpServer], warn: Callable[[str], None]) -> None:
        self._cwd = cwd
        self._given = given
        self._warn = warn
        self._wanted: dict[str, Definition] | None = None
        self._tools: dict[str, list[Tool]] = {}  # By the definition's key.
        self._pool: Pool | None = None
        self._starting = threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_closed = False

    def tools(self) -> list[Tool] | None:
        """The tools for a new turn, as the settings now stand. None if there is no server."""
        definitions = Definitions(self._cwd, self._given)
        self._wanted = wanted = definitions.usable()
        warnings = definitions.warnings()
        for key in (definition.key for definition in wanted.values()):
            if known := records.known_tools(key):
                self._tools[key] = known[0]
                warnings += known[1]
        for warning in warnings:
            self._warn(warning)
        unknown = [name for name, definition in wanted.items() if definition.key not in self._tools]
        if unknown or self._pool:
            self._started().refresh(wanted, wait_for=unknown)
        elif wanted and not self._timer:
            self._timer = threading.Timer(HEAD_START_SECONDS, self._start_behind_the_turn)
            self._timer.daemon = True
            self._timer.start()
        return self.known_tools() if wanted else None

    def known_tools(self) -> list[Tool]:
        if self._wanted is None:  # This client has taken over a turn that another began.
            self.tools()
        return [tool for each in (self._wanted or {}).values() for tool in self._tools.get(each.key, [])]

    def tool_named(self, name: str) -> Tool | None:
        """The tool that a call of this name is for."""
        return next((tool for tool in self.known_tools() if name == f"mcp__{tool['server']}__{tool['name']}"), None)

    def perform(self, job: Job, permissions: Permissions) -> ToolResult | None:
        """None if the call is not for a server."""
        name = job.call["name"]
        arguments = job.call.get("arguments", {})
        if tool := self.tool_named(name):
            permissions.to_call(tool["server"], tool["name"], arguments, job)
            return self._started().call(tool, arguments, job)
        server = arguments.get("server", "")
        if name == "list_resources":
            return {"resources": self._started().list_resources(server, job)}
        if name == "read_resource":
            permissions.to_call(server, name, arguments, job)
            return self._started().read_resource(server, arguments.get("uri", ""), job)
        return None

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        with self._starting:
            self._is_closed = True
            if self._pool:
                self._pool.close()
            self._pool = None

    def _start_behind_the_turn(self) -> None:
        try:
            self._started()
        except CursordError as error:
            self._warn(error.message)
        except Withdrawn:
            pass  # The client is leaving.

    def _started(self) -> Pool:
        with self._starting:
            if self._is_closed:
                raise Withdrawn
            if not self._pool:
                from cursord.toolbox.mcp.pool import Pool

                self._pool = Pool(self._note)
                self._pool.refresh(self._wanted or {}, wait_for=[])
            return self._pool

    def _note(self, definition: Definition, listing: ToolListing) -> None:
        # A server that has failed may be back for a call, so what it once listed stands.
        if listing.has_failed and not listing.needs_sign_in:
            self._tools.setdefault(definition.key, [])
        else:
            self._tools[definition.key] = listing.tools
        for warning in listing.warnings:
            self._warn(warning)
