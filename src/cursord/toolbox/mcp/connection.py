"""One MCP server, which is connected again whenever its connection is found to have ended.

A request is sent a second time only if the first is known not to have arrived. Any other request that loses its
answer fails with the cause UNKNOWN, and the next one gets a new connection.
"""

import contextlib
import json
import math
import os
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any, BinaryIO

import anyio
import httpx2
from anyio.abc import TaskGroup
from mcp import Client, MCPError, types
from mcp.client.stdio import get_default_environment
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import BaseModel

from cursord import __version__
from cursord.api.errors import CursordError
from cursord.config.network import NetworkConfig
from cursord.config.tools import McpServer
from cursord.toolbox.failures import ToolError
from cursord.toolbox.mcp.envelopes import GARBLED, Interrupted, NotReceived
from cursord.toolbox.mcp.http import WrongTransport, http_transport
from cursord.toolbox.mcp.stdio import stdio_transport
from cursord.toolbox.web import Route, network_variables

START_SECONDS = 30  # A server run by npx or uvx may first have to be downloaded.
LAST_WORDS_BYTES = 300  # Of what a failed server printed: about its last line or two.
_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "TMPDIR")  # Besides PATH, HOME and the like.

Json = dict[str, Any]
Request = Callable[[Client], Awaitable[BaseModel]]


class NotOffered(ToolError):
    """The server does not have the method."""


class _Link:
    """One life of the connection. Once retired it takes no more requests, and closes when the last has ended."""

    def __init__(self, log: BinaryIO) -> None:
        self.log = log
        self.client: Client | None = None
        self.fault = "It has been closed."
        self.retired = False
        self.settled = anyio.Event()
        self.unwanted = anyio.Event()
        self._requests = 0

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        self._requests += 1
        try:
            yield
        finally:
            self._requests -= 1
            if self.retired:
                self.retire()

    def retire(self) -> None:
        self.retired = True
        if not self._requests:
            self.unwanted.set()

    def last_words(self) -> str:
        if self.log.closed:
            return ""
        start = max(os.fstat(self.log.fileno()).st_size - LAST_WORDS_BYTES, 0)
        words = os.pread(self.log.fileno(), LAST_WORDS_BYTES, start).decode(errors="replace").split()
        return f" It said: {'…' * bool(start)}{' '.join(words)}" if words else ""


class Connection:
    """Its methods run on the event loop of `tasks`, and raise ToolError."""

    def __init__(self, name: str, server: McpServer, cwd: str, network: NetworkConfig, tasks: TaskGroup) -> None:
        self.name = name
        self.instructions = ""
        self.has_resources = False
        self._server = server
        self._cwd = cwd
        self._network = network
        self._tasks = tasks
        self._link: _Link | None = None

    async def request(self, request: Request, seconds: float) -> Json:
        """The result as the server wrote it."""
        with contextlib.suppress(NotReceived):
            return await self._try(request, seconds)
        try:
            return await self._try(request, seconds)
        except NotReceived as error:
            raise ToolError(f"The MCP server {self.name} did not take the request. {error}") from None

    async def _try(self, request: Request, seconds: float) -> Json:
        if self._link is None or self._link.retired:
            self._link = _Link(tempfile.TemporaryFile("a+b", buffering=0))  # noqa: SIM115
            self._tasks.start_soon(self._hold, self._link)
        link = self._link
        with link.in_use():
            await link.settled.wait()
            if link.client is None:
                raise ToolError(f"The MCP server {self.name} is not available. {link.fault}")
            try:
                with anyio.fail_after(seconds):
                    result = await request(link.client)
                return result.model_dump(by_alias=True, mode="json", exclude_none=True)
            except _Unchecked as unchecked:
                return unchecked.result
            except NotReceived:
                link.retire()
                raise
            except Exception as error:
                raise self._failure(link, error) from error

    def _failure(self, link: _Link, error: Exception) -> ToolError:
        if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError) and error.code != GARBLED:
            details = f" {json.dumps(error.data, ensure_ascii=False)}" if error.data else ""
            kind = NotOffered if error.code == types.METHOD_NOT_FOUND else ToolError
            return kind(f"The MCP server {self.name} answered with an error: {error.message}{details}")
        if isinstance(error, ConnectionClosedError | TimeoutError):
            link.retire()
        advice = "The call may or may not have run: check before repeating it."
        why = _describe(error) + link.last_words()
        return ToolError(f"The MCP server {self.name} gave no result. {advice} {why}", "UNKNOWN")

    async def _hold(self, link: _Link) -> None:
        """Keep one link open. Its failure leaves other servers, and the turn, alone."""
        with link.log:
            try:
                with anyio.fail_after(START_SECONDS) as starting:
                    async with self._connected(link) as client:
                        starting.deadline = math.inf
                        link.client = client
                        self.instructions = client.instructions or ""
                        self.has_resources = client.server_capabilities.resources is not None
                        link.settled.set()
                        await link.unwanted.wait()
            except Exception as error:
                link.fault = f"{_describe(error)} Check its settings.{link.last_words()}"
            finally:
                link.retire()
                link.settled.set()
            await link.unwanted.wait()

    @contextlib.asynccontextmanager
    async def _connected(self, link: _Link) -> AsyncIterator[Client]:
        """The handshake comes first, as many servers hang or exit when probed for the stateless protocol."""
        async with contextlib.AsyncExitStack() as stack:
            try:
                client = await stack.enter_async_context(self._client(link, "legacy", sse=self._server.sse))
            except Exception as error:
                cause = _first(error)
                if isinstance(cause, WrongTransport) and not self._server.sse:
                    second = self._client(link, "legacy", sse=True)
                elif type(cause) is MCPError:
                    second = self._client(link, "auto", sse=self._server.sse)
                else:
                    raise
                link.retired = False  # That was the end of the first attempt.
                client = await stack.enter_async_context(second)
            yield client

    def _client(self, link: _Link, mode: str, *, sse: bool) -> Client:
        server = self._server
        if server.command:
            if not os.path.isdir(self._cwd):
                raise ToolError(f"Its `cwd`, {self._cwd}, is not a folder.")
            inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            env = get_default_environment() | inherited | network_variables(self._network) | server.env
            command = [os.path.expanduser(server.command), *server.args]
            transport = stdio_transport(command, self._cwd, env, link.log, link.retire)
        else:
            url = server.url.strip()
            transport = http_transport(url, server.headers, Route(httpx2.URL(url), self._network), link.retire, sse=sse)
        identity = types.Implementation(name="cursord", version=__version__)
        return Client(
            transport, mode=mode, client_info=identity, cache=None, middleware=[_lenient], validate_tool_results=False
        )


class _Unchecked(Exception):
    """Carries a result past the mcp package's validation, which would refuse all of it for one flaw."""

    def __init__(self, result: Json) -> None:
        self.result = result


async def _lenient(message: Any, send: Callable[[Any], Awaitable[Json]]) -> Json:
    result = await send(message)
    if message.method == "initialize":
        version = result.get("protocolVersion")
        offered = result.get("capabilities")
        instructions = result.get("instructions")
        return {
            "protocolVersion": version if version in HANDSHAKE_PROTOCOL_VERSIONS else HANDSHAKE_PROTOCOL_VERSIONS[0],
            "capabilities": {"resources": {}} if isinstance(offered, dict) and "resources" in offered else {},
            "serverInfo": {"name": "", "version": ""},
            "instructions": instructions if isinstance(instructions, str) else "",
        }
    # In the stateless protocol the package has to see results, as they can call for headers and further rounds.
    if message.is_notification or message.context.protocol_version not in HANDSHAKE_PROTOCOL_VERSIONS:
        return result
    raise _Unchecked(result)


def _first(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def _describe(error: BaseException) -> str:
    match _first(error):
        case Interrupted() | ToolError() | CursordError() as known:
            return str(known)
        case TimeoutError():
            return "It did not answer in time."
        case FileNotFoundError(filename=name):
            return f"There is no {name!r} (`command` is the program alone, and the rest goes in `args`)."
        case OSError(filename=name, strerror=why) if name:
            return f"{name}: {why}."
        case ConnectionClosedError():
            return "It exited, or the connection broke."
        case MCPError(message=words):
            return f"{words.rstrip('.')}."
        case ValueError() as invalid if "null" in str(invalid):
            return "Its `command`, `args` or `env` holds a NUL character."
        case httpx2.InvalidURL():
            return "Its `url` is not a valid address."
    return "What it sent is not MCP."
