"""The running MCP servers. The mcp package is asynchronous, so they live on an event loop in a thread of its own."""

import atexit
import concurrent.futures
import contextlib
import dataclasses
import functools
import json
import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from typing import Any, TypeVar

import anyio
import msgspec
from anyio.abc import TaskGroup, TaskStatus
from anyio.from_thread import start_blocking_portal
from mcp import Client

from cursord.api.messages import Resource, Tool, ToolResult
from cursord.api.structure import excess
from cursord.client import Job
from cursord.config import load_config
from cursord.config.network import NetworkConfig
from cursord.config.tools import McpServer
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.mcp import records, results
from cursord.toolbox.mcp.connection import Connection, NotOffered, NotSignedIn
from cursord.toolbox.mcp.definitions import Definition

T = TypeVar("T")

LIST_SECONDS = 30  # For each page.
RELIST_SECONDS = 0.1  # That a turn waits for news from running servers. What comes later serves the next turn.
CALL_SECONDS = 600
MAX_PAGES = 100  # Of a listing, in case a server's cursor never ends.

for library in ("mcp", "client", "dotenv"):  # Without a handler, their tracebacks would be printed into the answer.
    logging.getLogger(library).addHandler(logging.NullHandler())


@dataclasses.dataclass(frozen=True)
class ToolListing:
    """What came of asking a server for its tools."""

    tools: list[Tool] = dataclasses.field(default_factory=list)
    warnings: list[str] = dataclasses.field(default_factory=list)
    has_failed: bool = False
    needs_sign_in: bool = False


@dataclasses.dataclass
class _Member:
    definition: Definition
    connection: Connection
    listed: anyio.Event | None = None  # Set when its latest listing has ended.


class Pool:
    """Connections to a set of servers. Methods block, any thread may call them, and they raise ToolError.

    Each listing is kept for the next run, and given to `on_listing`.
    """

    def __init__(self, on_listing: Callable[[Definition, ToolListing], None]) -> None:
        self._on_listing = on_listing
        self._members: dict[str, _Member] = {}
        self._stack = contextlib.ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        _, self._tasks = self._portal.start_task(_until_cancelled)
        # An open portal that is collected during shutdown waits for ever for its thread, which can no longer run.
        atexit.register(self.close)

    def refresh(self, wanted: Mapping[str, Definition], *, wait_for: Collection[str]) -> None:
        """Run these servers and no others, and list the tools of each. Raises BAD_CONFIG for a faulty config.toml."""
        self._portal.call(self._refresh, wanted, wait_for, load_config().network)

    def call(self, tool: Tool, arguments: dict[str, Any], job: Job) -> ToolResult:
        return self._wait(functools.partial(self._call, tool, arguments), job)

    def list_resources(self, server: str, job: Job) -> list[Resource]:
        """Those of every server, if none is named."""
        return self._wait(functools.partial(self._list_resources, server), job)

    def read_resource(self, server: str, uri: str, job: Job) -> ToolResult:
        return self._wait(functools.partial(self._read_resource, server, uri), job)

    def close(self) -> None:
        atexit.unregister(self.close)
        self._portal.call(self._tasks.cancel_scope.cancel)
        self._stack.close()

    def _wait(self, work: Callable[[], Awaitable[T]], job: Job) -> T:
        future = self._portal.start_task_soon(work)
        job.on_stop(future.cancel)
        try:
            return future.result()
        except concurrent.futures.CancelledError:
            raise Withdrawn from None

    def _member(self, name: str) -> _Member:
        if name not in self._members:
            raise ToolError(f"No MCP server named {name!r} is connected.", "NOT_FOUND")
        return self._members[name]

    async def _refresh(
        self, wanted: Mapping[str, Definition], wait_for: Collection[str], network: NetworkConfig
    ) -> None:
        for name, member in list(self._members.items()):
            if name not in wanted or wanted[name].key != member.definition.key:
                self._members.pop(name).connection.close()
        for name, definition in wanted.items():
            if name not in self._members:
                self._members[name] = _Member(definition, Connection(name, server_of(definition), network, self._tasks))
            member = self._members[name]
            if member.listed is None or (member.listed.is_set() and name not in wait_for):
                member.listed = anyio.Event()
                self._tasks.start_soon(self._list_tools, member, member.listed)
        with anyio.move_on_after(RELIST_SECONDS):
            for member in [member for member in self._members.values() if member.connection.is_open]:
                await _listed(member)
        for name in wait_for:
            await _listed(self._members[name])

    async def _list_tools(self, member: _Member, done: anyio.Event) -> None:
        try:
            listing = await _tools_of(member.connection)
            if listing.has_failed and not listing.needs_sign_in:  # The next run waits to see if it has been mended.
                records.forget_tools(member.definition.key)
            else:
                records.keep_tools(member.definition.key, listing.tools, listing.warnings)
            self._on_listing(member.definition, listing)
        finally:
            done.set()

    async def _call(self, tool: Tool, arguments: dict[str, Any]) -> ToolResult:
        connection = self._member(tool["server"]).connection
        answer = await connection.request(lambda client: client.call_tool(tool["name"], arguments), CALL_SECONDS)
        return results.tool_result(answer)

    async def _list_resources(self, server: str) -> list[Resource]:
        resources = []
        for member in [self._member(server)] if server else list(self._members.values()):
            await _listed(member)  # Only then is it known whether it has resources.
            connection = member.connection
            try:
                listed = await _listing(connection, "resources") if connection.has_resources else []
                resources += [results.resource(connection.name, entry) for entry in listed]
            except ToolError as error:
                if server:
                    raise
                self._on_listing(member.definition, ToolListing([], [str(error)], has_failed=True))
        return resources

    async def _read_resource(self, server: str, uri: str) -> ToolResult:
        connection = self._member(server).connection
        return results.resource_result(await connection.request(lambda client: client.read_resource(uri), CALL_SECONDS))


def server_of(definition: Definition) -> McpServer:
    """Call it once config.toml has been checked. A definition from another file is checked as it is read."""
    return msgspec.convert(definition.fields, McpServer)


async def _listed(member: _Member) -> None:
    if member.listed:
        await member.listed.wait()


async def _tools_of(connection: Connection) -> ToolListing:
    try:
        entries = await _listing(connection, "tools")
    except ToolError as error:
        return ToolListing([], [str(error)], has_failed=True, needs_sign_in=isinstance(error, NotSignedIn))
    name = connection.name
    tools = []
    warnings = []
    for tool in (results.tool(name, entry) for entry in entries):
        # The daemon would refuse the whole request that holds such a tool.
        if fault := excess(json.dumps({"params": {"turn": {"tools": [tool]}}}).encode()):
            warnings.append(f"The tool {tool['name']} of the MCP server {name} was left out: its schema {fault}.")
        else:
            tools.append(tool)
    if tools and connection.instructions:
        tools[0]["serverInstructions"] = connection.instructions
    return ToolListing(tools, warnings)


async def _until_cancelled(task_status: TaskStatus[TaskGroup]) -> None:
    async with anyio.create_task_group() as tasks:
        task_status.started(tasks)
        await anyio.sleep_forever()


async def _listing(connection: Connection, kind: str) -> list[Any]:
    """All the "tools" or "resources" of a server."""
    listed: dict[str, Any] = {}
    cursors: list[str | None] = [None]

    def next_page(client: Client) -> Any:
        return getattr(client, f"list_{kind}")(cursor=cursors[-1])

    with contextlib.suppress(NotOffered):
        while len(cursors) <= MAX_PAGES:
            try:
                page = await connection.request(next_page, LIST_SECONDS)
            except ToolError:
                if cursors[-1] == "":  # The specification makes it a cursor, but many servers mean the end by it.
                    break
                raise
            # A server that ignores the cursor sends a page again.
            listed |= {json.dumps(entry): entry for entry in results.entries(page.get(kind))}
            cursor = page.get("nextCursor")
            if (not cursor and cursor != "") or str(cursor) in cursors:
                break
            cursors.append(str(cursor))
    return list(listed.values())
