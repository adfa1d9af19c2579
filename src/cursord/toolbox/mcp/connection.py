"""One MCP server, which is connected again whenever its connection is found to have ended.

A request is sent a second time only if the first is known not to have arrived. Any other request that loses its
answer fails with the cause UNKNOWN, and the next one gets a new connection.
"""

import contextlib
import io
import json
import math
import os
import shlex
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import Any, BinaryIO

import anyio
import httpx2
from anyio.abc import TaskGroup
from dotenv import dotenv_values
from mcp import Client, MCPError, types
from mcp.client.stdio import get_default_environment
from mcp.shared.exceptions import ConnectionClosedError
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS
from pydantic import BaseModel

from cursord import __version__
from cursord.api.errors import CursordError
from cursord.api.items import IN_TOOL_VARIABLE
from cursord.config.network import NetworkConfig
from cursord.config.tools import McpServer
from cursord.toolbox.agent_settings import read_settings_text
from cursord.toolbox.disk import temporary_folder
from cursord.toolbox.failures import ToolError
from cursord.toolbox.mcp import oauth
from cursord.toolbox.mcp.envelopes import GARBLED, Interrupted, NotReceived
from cursord.toolbox.mcp.http import NO_SESSION, SignInRequired, WrongTransport, http_transport
from cursord.toolbox.mcp.stdio import stdio_transport
from cursord.toolbox.web import HttpRoute, network_variables

START_SECONDS = 30  # A server run by npx or uvx may first have to be downloaded.
LOG_TAIL_BYTES = 300  # Of what a failed server printed: about its last line or two.
_DESKTOP = ("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR")  # For a server that opens a browser.
_INHERITED = ("LANG", "LC_ALL", "LC_CTYPE", "TMPDIR", *_DESKTOP)  # Besides PATH, HOME and the like.

Json = dict[str, Any]
SendRequest = Callable[[Client], Awaitable[BaseModel]]


class NotOffered(ToolError):
    """The server does not have the method."""


class NotSignedIn(ToolError):
    """The server wants the user to sign in."""


class _Session:
    """One MCP session with the server. Once retired it takes no more requests, and closes when the last has ended."""

    def __init__(self, log: BinaryIO) -> None:
        self.log = log
        self.client: Client | None = None
        self.fault = "It has been closed."
        self.needs_sign_in = False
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

    def log_tail(self) -> str:
        if self.log.closed:
            return ""
        start = max(os.fstat(self.log.fileno()).st_size - LOG_TAIL_BYTES, 0)
        words = os.pread(self.log.fileno(), LOG_TAIL_BYTES, start).decode(errors="replace").split()
        return f" It said: {'…' * bool(start)}{' '.join(words)}" if words else ""


class Connection:
    """Sends requests to one MCP server, connecting when needed. Methods run in `tasks`' loop, and raise ToolError."""

    def __init__(self, name: str, server: McpServer, network: NetworkConfig, tasks: TaskGroup) -> None:
        self.name = name
        self.instructions = ""
        self.has_resources = False
        self._server = server
        self._network = network
        self._tasks = tasks
        self._session: _Session | None = None

    @property
    def is_open(self) -> bool:
        return self._session is not None and self._session.client is not None and not self._session.retired

    def close(self) -> None:
        """Requests that are under way end first."""
        if self._session:
            self._session.retire()

    async def request(self, request: SendRequest, seconds: float) -> Json:
        """The result as the server wrote it."""
        with contextlib.suppress(NotReceived):
            return await self._try(request, seconds)
        try:
            return await self._try(request, seconds)
        except SignInRequired:
            raise self._not_signed_in() from None
        except NotReceived as error:
            raise ToolError(f"The MCP server {self.name} did not take the request. {error}") from None

    async def _try(self, request: SendRequest, seconds: float) -> Json:
        if self._session is None or self._session.retired:
            self._session = _Session(tempfile.TemporaryFile("a+b", buffering=0, dir=temporary_folder()))  # noqa: SIM115
            self._tasks.start_soon(self._hold, self._session)
        session = self._session
        with session.in_use():
            await session.settled.wait()
            if session.needs_sign_in:
                raise self._not_signed_in()
            if session.client is None:
                raise ToolError(f"The MCP server {self.name} is not available. {session.fault}")
            try:
                with anyio.fail_after(seconds):
                    result = await request(session.client)
                return result.model_dump(by_alias=True, mode="json", exclude_none=True)
            except _Unchecked as unchecked:
                return unchecked.result
            except NotReceived:
                session.retire()
                raise
            except Exception as error:
                if self._server.url and await _has_forgotten(session.client, error):
                    session.retire()
                    raise NotReceived(_describe(error)) from None
                raise self._failure(session, error) from error

    def _not_signed_in(self) -> NotSignedIn:
        advice = f"Run `cursord mcp login {shlex.quote(self.name)}`, or put a token in its `headers`."
        return NotSignedIn(f"The MCP server {self.name} needs a sign-in (HTTP 401). {advice}")

    def _failure(self, session: _Session, error: Exception) -> ToolError:
        if isinstance(error, MCPError) and not isinstance(error, ConnectionClosedError) and error.code != GARBLED:
            details = f" {json.dumps(error.data, ensure_ascii=False)}" if error.data else ""
            kind = NotOffered if error.code == types.METHOD_NOT_FOUND else ToolError
            return kind(f"The MCP server {self.name} answered with an error: {error.message}{details}")
        if isinstance(error, ConnectionClosedError | TimeoutError):
            session.retire()
        advice = "The call may or may not have run: check before repeating it."
        why = _describe(error) + session.log_tail()
        return ToolError(f"The MCP server {self.name} gave no result. {advice} {why}", "UNKNOWN")

    async def _hold(self, session: _Session) -> None:
        """Keep one session open. Its failure leaves other servers, and the turn, alone."""
        with session.log:
            try:
                with anyio.fail_after(START_SECONDS) as starting:
                    async with self._connected(session) as client:
                        starting.deadline = math.inf
                        session.client = client
                        self.instructions = client.instructions or ""
                        self.has_resources = client.server_capabilities.resources is not None
                        session.settled.set()
                        await session.unwanted.wait()
            except Exception as error:
                session.needs_sign_in = isinstance(_first(error), SignInRequired)
                session.fault = f"{_describe(error)} Check its settings.{session.log_tail()}"
            finally:
                session.retire()
                session.settled.set()
            await session.unwanted.wait()

    @contextlib.asynccontextmanager
    async def _connected(self, session: _Session) -> AsyncIterator[Client]:
        """The handshake comes first, as many servers hang or exit when probed for the stateless protocol."""
        async with contextlib.AsyncExitStack() as stack:
            try:
                client = await stack.enter_async_context(self._client(session, "legacy", sse=self._server.sse))
            except Exception as error:
                cause = _first(error)
                if isinstance(cause, WrongTransport) and not self._server.sse:
                    second = self._client(session, "legacy", sse=True)
                elif type(cause) is MCPError:
                    second = self._client(session, "auto", sse=self._server.sse)
                else:
                    raise
                session.retired = False  # Only the first attempt has ended.
                client = await stack.enter_async_context(second)
            yield client

    def _client(self, session: _Session, mode: str, *, sse: bool) -> Client:
        server = self._server
        if server.command:
            if not os.path.isdir(server.cwd):
                raise ToolError(f"Its `cwd`, {server.cwd}, is not a folder.")
            inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            env = get_default_environment() | inherited | network_variables(self._network) | _variables(server)
            env[IN_TOOL_VARIABLE] = "1"
            command = [os.path.expanduser(server.command), *map(_at_home, server.args)]
            transport = stdio_transport(command, server.cwd, env, session.log, session.retire)
        else:
            url = server.url.strip()
            route = HttpRoute(httpx2.URL(url), self._network)
            auth = oauth.authentication(server, self._network)
            transport = http_transport(url, server.headers, auth, route, session.retire, sse=sse)
        identity = types.Implementation(name="cursord", version=__version__)
        return Client(
            transport, mode=mode, client_info=identity, cache=None, middleware=[_lenient], validate_tool_results=False
        )


def _at_home(argument: str) -> str:
    """Expand `~` if the path exists here. Otherwise it may be meant for another machine, as after `ssh`."""
    path = os.path.expanduser(argument) if argument.partition("/")[0] == "~" else argument
    return path if os.path.exists(path) else argument


async def _has_forgotten(client: Client, error: Exception) -> bool:
    """Whether an error means that the session is gone. A tool may use the same words, so ask for something else."""
    if not isinstance(error, MCPError) or not NO_SESSION.search(error.message):
        return False
    try:
        with anyio.fail_after(START_SECONDS):
            await client.list_tools()
    except Exception as second:
        return isinstance(second, MCPError) and second.message == error.message
    return False


def _variables(server: McpServer) -> dict[str, str]:
    if not server.env_file:
        return server.env
    path = os.path.join(server.cwd, os.path.expanduser(server.env_file))
    try:
        from_file = dotenv_values(stream=io.StringIO(read_settings_text(path)), interpolate=False)
    except ValueError as error:
        raise ToolError(f"Its file of variables, {path}, cannot be read: {error}.") from None
    return {name: value for name, value in from_file.items() if value is not None} | server.env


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
