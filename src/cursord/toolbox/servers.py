"""The user's MCP servers. The mcp package is asynchronous, so they live on an event loop in a thread of its own."""

import concurrent.futures
import contextlib
import functools
import json
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

import anyio
from anyio.abc import TaskGroup, TaskStatus
from anyio.from_thread import start_blocking_portal
from mcp import Client

from cursord.api.messages import Resource, Tool, ToolResult
from cursord.api.structure import excess
from cursord.client import Job
from cursord.config.network import NetworkConfig
from cursord.config.tools import McpServer
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.mcp import results
from cursord.toolbox.mcp.connection import Connection, NotOffered
from cursord.toolbox.permissions import Permissions

T = TypeVar("T")

LIST_SECONDS = 30  # For each page.
CALL_SECONDS = 600
MAX_PAGES = 100  # Of a listing, in case a server's cursor never ends.

for library in ("mcp", "client"):  # Without a handler, the package's tracebacks would be printed into the answer.
    logging.getLogger(library).addHandler(logging.NullHandler())


class Servers:
    """The tools and resources of the MCP servers that could be started. `perform` raises ToolError.

    Methods block, and any thread may call them.
    """

    def __init__(
        self,
        wanted: Mapping[str, McpServer],
        network: NetworkConfig,
        permissions: Permissions,
        warn: Callable[[str], None],
    ) -> None:
        self._permissions = permissions
        self._warn = warn
        self._stack = contextlib.ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        _, self._tasks = self._portal.start_task(_until_cancelled)
        self._connections = {
            name: Connection(name, server, permissions.absolute(server.cwd), network, self._tasks)
            for name, server in wanted.items()
        }
        self._tools: dict[str, list[Tool]] = {}
        self._portal.call(self._list_all_tools)
        self._is_fresh = True

    def tools(self) -> list[Tool]:
        """The tools as the servers list them now, or as they last did."""
        if not self._is_fresh:
            self._portal.call(self._list_all_tools)
        self._is_fresh = False
        return self.known_tools()

    def perform(self, job: Job) -> ToolResult:
        name = job.call["name"]
        arguments = job.call.get("arguments", {})
        for tool in self.known_tools():
            if name == f"mcp__{tool['server']}__{tool['name']}":
                self._permissions.to_call(tool["server"], tool["name"], arguments, job)
                return self._wait(functools.partial(self._call, tool, arguments), job)
        server = arguments.get("server", "")
        if name == "list_resources":
            return {"resources": self._wait(functools.partial(self._list_resources, server), job)}
        if name == "read_resource":
            connection = self._connection(server)
            self._permissions.to_call(server, name, arguments, job)
            return self._wait(functools.partial(_read_resource, connection, arguments.get("uri", "")), job)
        raise ToolError(f"This client has no tool named {name}.")

    def close(self) -> None:
        self._portal.call(self._tasks.cancel_scope.cancel)
        self._stack.close()

    def known_tools(self) -> list[Tool]:
        return [tool for name in list(self._connections) for tool in self._tools.get(name, [])]

    def _connection(self, name: str) -> Connection:
        if name not in self._connections:
            raise ToolError(f"No MCP server named {name!r} is connected.", "NOT_FOUND")
        return self._connections[name]

    def _wait(self, work: Callable[[], Awaitable[T]], job: Job) -> T:
        future = self._portal.start_task_soon(work)
        job.on_stop(future.cancel)
        try:
            return future.result()
        except concurrent.futures.CancelledError:
            raise Withdrawn from None

    async def _call(self, tool: Tool, arguments: dict[str, Any]) -> ToolResult:
        connection = self._connection(tool["server"])
        answer = await connection.request(lambda client: client.call_tool(tool["name"], arguments), CALL_SECONDS)
        return results.tool_result(answer)

    async def _list_all_tools(self) -> None:
        async with anyio.create_task_group() as tasks:
            for connection in self._connections.values():
                tasks.start_soon(self._list_tools, connection)

    async def _list_tools(self, connection: Connection) -> None:
        name = connection.name
        try:
            listed = await _listing(connection, "tools")
        except ToolError as error:
            self._warn(str(error))
            if name not in self._tools:  # It has never worked, so later turns do not wait for it.
                del self._connections[name]
            return
        self._tools[name] = tools = []
        for tool in (results.tool(name, entry) for entry in listed):
            # The daemon would refuse the whole request that holds such a tool.
            if fault := excess(json.dumps({"params": {"turn": {"tools": [tool]}}}).encode()):
                self._warn(f"The tool {tool['name']} of the MCP server {name} was left out: its schema {fault}.")
            else:
                tools.append(tool)
        if tools and connection.instructions:
            tools[0]["serverInstructions"] = connection.instructions

    async def _list_resources(self, server: str) -> list[Resource]:
        resources = []
        for connection in [self._connection(server)] if server else list(self._connections.values()):
            try:
                listed = await _listing(connection, "resources") if connection.has_resources else []
                resources += [results.resource(connection.name, entry) for entry in listed]
            except ToolError as error:
                if server:
                    raise
                self._warn(str(error))
        return resources


async def _until_cancelled(task_status: TaskStatus[TaskGroup]) -> None:
    async with anyio.create_task_group() as tasks:
        task_status.started(tasks)
        await anyio.sleep_forever()


async def _read_resource(connection: Connection, uri: str) -> ToolResult:
    return results.resource_result(await connection.request(lambda client: client.read_resource(uri), CALL_SECONDS))


async def _listing(connection: Connection, kind: str) -> list[Any]:
    """All the "tools" or "resources" of a server."""
    listed: list[Any] = []
    cursors: list[str | None] = [None]

    def next_page(client: Client) -> Any:
        return getattr(client, f"list_{kind}")(cursor=cursors[-1])

    with contextlib.suppress(NotOffered):
        while len(cursors) <= MAX_PAGES:
            page = await connection.request(next_page, LIST_SECONDS)
            listed += results.entries(page.get(kind))
            if not page.get("nextCursor") or str(page["nextCursor"]) in cursors:
                break
            cursors.append(str(page["nextCursor"]))
    return listed
