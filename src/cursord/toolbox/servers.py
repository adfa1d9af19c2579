"""The user's MCP servers. The mcp package is asynchronous, so they live on an event loop in a thread of its own."""

import concurrent.futures
import contextlib
import functools
import logging
import math
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from typing import Any, TextIO, TypeVar

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client, types
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from cursord import __version__
from cursord.api.messages import Resource, Tool, ToolResult
from cursord.client import Job
from cursord.config.network import NetworkConfig
from cursord.config.tools import McpServer
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.web import Route, network_variables

T = TypeVar("T")

START_SECONDS = 30  # A server run by npx or uvx may first have to be downloaded.
CALL_SECONDS = 600
LAST_WORDS_BYTES = 300  # Of what a failed server wrote to standard error: about its last line or two.
MAX_PAGES = 100  # Of a listing, in case a server's cursor never ends.

logging.getLogger("mcp").addHandler(logging.NullHandler())  # Or its tracebacks would land among the answer.


class Servers:
    def __init__(
        self,
        wanted: Mapping[str, McpServer],
        network: NetworkConfig,
        permissions: Permissions,
        warn: Callable[[str], None],
    ) -> None:
        self._network = network
        self._permissions = permissions
        self._warn = warn
        self._clients: dict[str, Client] = {}
        self._tools: dict[str, Tool] = {}
        self._stack = contextlib.ExitStack()
        self._portal = self._stack.enter_context(start_blocking_portal())
        self._closing = self._portal.call(anyio.Event)
        settled = {name: self._portal.call(anyio.Event) for name in wanted}
        for name, server in wanted.items():
            self._portal.start_task_soon(self._keep, name, server, settled[name])
        for event in settled.values():
            self._portal.call(event.wait)

    def tools(self) -> list[Tool]:
        """The tools as the servers list them now, or as they last did."""
        for name in list(self._clients):
            with contextlib.suppress(Exception):
                self._portal.call(self._list_tools, name)
        return list(self._tools.values())

    def perform(self, job: Job) -> ToolResult:
        name, arguments = job.call["name"], job.call.get("arguments", {})
        if tool := self._tools.get(name):
            client = self._client(tool["server"])
            self._permissions.to_call(tool["server"], tool["name"], arguments, job)
            return _tool_result(self._wait(lambda: client.call_tool(tool["name"], arguments), job))
        server = arguments.get("server", "")
        if name == "list_resources":
            return {"resources": self._wait(functools.partial(self._list_resources, server), job)}
        if name == "read_resource":
            client = self._client(server)
            self._permissions.to_call(server, name, arguments, job)
            return _resource_result(self._wait(lambda: client.read_resource(arguments.get("uri", "")), job))
        raise ToolError(f"This client has no tool named {name}.")

    def close(self) -> None:
        self._portal.call(self._closing.set)
        self._stack.close()

    def _client(self, name: str) -> Client:
        if name not in self._clients:
            raise ToolError(f"No MCP server named {name!r} is connected.", "NOT_FOUND")
        return self._clients[name]

    def _wait(self, work: Callable[[], Awaitable[T]], job: Job) -> T:
        async def bounded() -> T:
            with anyio.fail_after(CALL_SECONDS):
                return await work()

        future = self._portal.start_task_soon(bounded)
        job.on_stop(future.cancel)
        try:
            return future.result()
        except concurrent.futures.CancelledError:
            raise Withdrawn from None
        except Exception as error:
            raise ToolError(f"The MCP server failed: {_describe(error)}") from error

    async def _keep(self, name: str, server: McpServer, settled: anyio.Event) -> None:
        """Hold one server's connection. Its failure leaves the others, and the turn, alone."""
        with tempfile.TemporaryFile("a+") as errors:
            try:
                with anyio.fail_after(START_SECONDS) as starting:
                    async with self._connect(server, errors) as client:
                        self._clients[name] = client
                        await self._list_tools(name)
                        starting.deadline = math.inf
                        settled.set()
                        await self._closing.wait()
            except Exception as error:
                if not self._closing.is_set():
                    why = f"{_describe(error)}. Check its settings.{_last_words(errors)}"
                    self._warn(f"The MCP server {name} is not available: {why}")
            finally:
                self._clients.pop(name, None)
                settled.set()

    @contextlib.asynccontextmanager
    async def _connect(self, server: McpServer, errors: TextIO) -> AsyncIterator[Client]:
        async with contextlib.AsyncExitStack() as stack:
            if server.command:
                program = StdioServerParameters(
                    command=os.path.expanduser(server.command),
                    args=list(server.args),
                    env=network_variables(self._network) | server.env,
                    cwd=self._permissions.absolute(server.cwd),
                )
                transport = stdio_client(program, errlog=errors)
            else:
                options = Route(httpx2.URL(server.url), self._network).client_options()
                timeout = httpx2.Timeout(START_SECONDS, read=CALL_SECONDS)
                http = httpx2.AsyncClient(headers=server.headers, timeout=timeout, **options)
                if server.sse:
                    transport = sse_client(server.url, httpx_client_factory=lambda *_, **__: http)
                else:
                    transport = streamable_http_client(server.url, http_client=await stack.enter_async_context(http))
            identity = types.Implementation(name="cursord", version=__version__)
            yield await stack.enter_async_context(Client(transport, client_info=identity, cache=None))

    async def _list_tools(self, name: str) -> None:
        client = self._clients[name]
        pages = await _pages(client.list_tools) if client.server_capabilities.tools else []
        tools = {key: tool for key, tool in self._tools.items() if tool["server"] != name}
        for number, tool in enumerate(tool for page in pages for tool in page.tools):
            described: Tool = {
                "server": name,
                "name": tool.name,
                "description": tool.description or "",
                "inputSchema": tool.input_schema,
                "readOnly": bool(tool.annotations and tool.annotations.read_only_hint),
            }
            if client.instructions and not number:
                described["serverInstructions"] = client.instructions
            tools[f"mcp__{name}__{tool.name}"] = described
        self._tools = tools

    async def _list_resources(self, server: str) -> list[Resource]:
        return [
            {
                "server": name,
                "uri": str(resource.uri),
                "name": resource.name,
                "description": resource.description or "",
                "mimeType": resource.mime_type or "",
            }
            for name, client in list(self._clients.items())
            if server in ("", name) and client.server_capabilities.resources
            for page in await _pages(client.list_resources)
            for resource in page.resources
        ]


async def _pages(request: Callable[..., Awaitable[Any]]) -> list[Any]:
    with anyio.fail_after(START_SECONDS):
        pages = [await request()]
        while pages[-1].next_cursor and len(pages) < MAX_PAGES:
            pages.append(await request(cursor=pages[-1].next_cursor))
    return pages


def _tool_result(answer: types.CallToolResult) -> ToolResult:
    texts: list[str] = []
    result: ToolResult = {"isError": answer.is_error, "images": []}
    for item in answer.content:
        match item:
            case types.TextContent(text=text) | types.EmbeddedResource(resource=types.TextResourceContents(text=text)):
                texts.append(text)
            case types.ImageContent():
                result["images"].append({"mimeType": item.mime_type, "data": item.data})
            case types.ResourceLink():
                texts.append(f"[Resource {item.name}: {item.uri}]")
            case _:
                texts.append(f"[Content of type {item.type} was left out.]")
    if not answer.content and answer.structured_content is not None:
        texts.append(answer.model_dump_json(include={"structured_content"}))
    result["text"] = "\n".join(texts)
    return result


def _resource_result(answer: types.ReadResourceResult) -> ToolResult:
    texts = [item.text for item in answer.contents if isinstance(item, types.TextResourceContents)]
    result: ToolResult = {"text": "\n".join(texts)}
    for item in answer.contents[:1]:
        result["download"] = {"contentType": item.mime_type or ""}
        if not texts and isinstance(item, types.BlobResourceContents):
            result["download"]["data"] = item.blob
    return result


def _last_words(errors: TextIO) -> str:
    start = max(os.fstat(errors.fileno()).st_size - LAST_WORDS_BYTES, 0)
    words = os.pread(errors.fileno(), LAST_WORDS_BYTES, start).decode(errors="replace").split()
    return f" It said: {'…' * bool(start)}{' '.join(words)}" if words else ""


def _describe(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, FileNotFoundError):
        return f"there is no {error.filename!r} (`command` is the program alone, and the rest goes in `args`)"
    return "it did not answer in time" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
