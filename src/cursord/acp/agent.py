"""The methods of ACP version 1."""

import asyncio
import contextlib
import logging
import os
import re
import signal
import socket
import stat
import webbrowser
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime
from functools import partial
from typing import Any

import anyio.to_thread
from acp import PROTOCOL_VERSION, RequestError, schema, stdio_streams
from acp.connection import Connection, StreamDirection, StreamEvent
from pydantic import BaseModel, Field, ValidationError

from cursord import __version__
from cursord.acp import prompts
from cursord.acp.editor import Editor, Json, tidied
from cursord.acp.lines import MAX_LINE_BYTES, LineTransport
from cursord.acp.session import HOST, EditorSession
from cursord.acp.settings import choices_file
from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.messages import ModelList, Session
from cursord.api.paths import chosen_places, own_command
from cursord.client.aio import AsyncClient

CATALOGUE_SECONDS = 10  # A session opens without the list of models rather than not at all.
PAGE_SESSIONS = 200
_OWN_NAME = re.compile(rf"{HOST}-[0-9a-f]{{12}}")
_AUTH_REQUIRED = -32000
_INTERNAL = -32603
_RPC_CODES = {
    **dict.fromkeys((Code.NOT_SIGNED_IN, Code.LOGIN_FAILED, Code.NOTICE_REQUIRED), _AUTH_REQUIRED),
    Code.NOT_FOUND: -32002,
    Code.INVALID_ARGUMENT: -32602,
}


# The library's own types for these requests would refuse the whole of one for a single odd server or block.
class NewSessionParams(BaseModel):
    cwd: str
    mcp_servers: Any = Field(None, alias="mcpServers")


class LoadSessionParams(NewSessionParams):
    session_id: str = Field(alias="sessionId")


class PromptParams(BaseModel):
    session_id: str = Field(alias="sessionId")
    prompt: list[Any]


async def serve_stdio() -> None:
    if not (_is_stream(0) and _is_stream(1)):
        raise CursordError(Code.INVALID_ARGUMENT, "`cursord acp` talks to an editor on pipes. Try `cursord setup zed`.")
    if stat.S_ISSOCK(os.fstat(0).st_mode) and os.path.sameopenfile(0, 1):
        # As under socat. A writer made for pipes would take the first input for the socket's end.
        reader, writer = await asyncio.open_connection(sock=socket.socket(fileno=os.dup(0)), limit=MAX_LINE_BYTES)
    else:
        reader, writer = await stdio_streams(MAX_LINE_BYTES)
    os.dup2(2, 1)  # The streams have their own copy, and a browser that we start must not write to the editor.
    serving = asyncio.create_task(Agent(reader, writer).serve())
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, serving.cancel)
    with contextlib.suppress(asyncio.CancelledError):
        await serving


class Agent:
    """Serves one editor. Whatever goes wrong in a method becomes a JSON-RPC error that names the cause."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._connection = Connection(
            self._handle, LineTransport(reader, writer), observers=[self._observe], listening=False
        )
        self._client = AsyncClient()
        self._initialize_request = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION)
        self._sessions: dict[str, EditorSession] = {}
        self._unacknowledged: list[tuple[Json, EditorSession]] = []
        self._closing = False
        self._methods: dict[str, tuple[type[BaseModel], Callable[[Any], Awaitable[Json]]]] = {
            "initialize": (schema.InitializeRequest, self._initialize),
            "authenticate": (schema.AuthenticateRequest, self._authenticate),
            "session/new": (NewSessionParams, self._new),
            "session/load": (LoadSessionParams, partial(self._reopen, replay=True)),
            "session/resume": (LoadSessionParams, partial(self._reopen, replay=False)),
            "session/list": (schema.ListSessionsRequest, self._list),
            "session/close": (schema.CloseSessionRequest, self._close),
            "session/delete": (schema.DeleteSessionRequest, self._delete),
            "session/prompt": (PromptParams, self._prompt),
            "session/cancel": (schema.CancelNotification, self._cancel),
            "session/set_mode": (schema.SetSessionModeRequest, self._set_mode),
            "session/set_config_option": (schema.SetSessionConfigOptionSelectRequest, self._set_option),
        }

    async def serve(self) -> None:
        """Serve until the editor disconnects, then close its sessions."""
        try:
            with contextlib.suppress(ConnectionError):
                await self._connection.main_loop()
        finally:
            self._closing = True
            with contextlib.suppress(ConnectionError):
                await self._connection.close()
            await asyncio.gather(*(session.close() for session in self._sessions.values()))

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Json | None:
        if method not in self._methods:
            if is_notification:
                return None
            raise RequestError.method_not_found(method)
        model, handler = self._methods[method]
        try:
            return await handler(model.model_validate(tidied(params or {})))
        except Exception as failure:
            error = _explained(method, failure)
            raise RequestError(_RPC_CODES.get(error.code, _INTERNAL), error.message, error.to_json()) from None

    def _observe(self, event: StreamEvent) -> None:
        """An editor drops the updates of a session until it has the reply that opens it."""
        if event.direction is StreamDirection.OUTGOING and "result" in event.message:
            for reply, session in self._unacknowledged.copy():
                if reply == event.message["result"]:
                    self._unacknowledged.remove((reply, session))
                    session.replied()
                    break

    async def _initialize(self, request: schema.InitializeRequest) -> Json:
        self._initialize_request = request
        return {
            "protocolVersion": PROTOCOL_VERSION,
            "agentInfo": {"name": "cursord", "version": __version__},
            "authMethods": _auth_methods(request.client_capabilities or schema.ClientCapabilities()),
            "agentCapabilities": {
                "loadSession": True,
                "promptCapabilities": {"image": True, "embeddedContext": True},
                "mcpCapabilities": {"http": True, "sse": True},
                "sessionCapabilities": {"list": {}, "resume": {}, "close": {}, "delete": {}},
            },
        }

    async def _authenticate(self, request: schema.AuthenticateRequest) -> Json:
        """The daemon refuses until the account-risk notice has been accepted, which only `cursord login` shows."""
        if not await self._signed_in():
            pending = await self._client.start_login({})
            if not await anyio.to_thread.run_sync(webbrowser.open, pending["url"], abandon_on_cancel=True):
                raise CursordError(Code.LOGIN_FAILED, "No browser could be opened. Run `cursord login` in a terminal.")
            await self._client.login({"loginId": pending["loginId"]}, timeout=None)  # The daemon bounds the wait.
        return {}

    async def _new(self, request: NewSessionParams) -> Json:
        session = await self._prepare(f"{HOST}-{os.urandom(6).hex()}", request)
        return self._opened(session, sessionId=session.name)

    async def _reopen(self, request: LoadSessionParams, *, replay: bool) -> Json:
        session = await self._prepare(request.session_id, request)
        if earlier := self._sessions.pop(session.name, None):
            await earlier.close()
        try:
            await session.load(replay=replay)
        except CursordError as error:
            # The daemon hears of a session at its first turn, and an editor may restart before that.
            if error.code is not Code.NOT_FOUND or not _OWN_NAME.fullmatch(session.name):
                raise
        return self._opened(session)

    async def _list(self, request: schema.ListSessionsRequest) -> Json:
        if not re.fullmatch("[0-9]{0,9}", request.cursor or ""):
            raise CursordError(Code.INVALID_ARGUMENT, "That cursor is not one of ours. List from the start.")
        end = int(request.cursor or 0) + PAGE_SESSIONS
        found = (await self._client.list_sessions({"cwd": request.cwd or "", "limit": end + 1})).get("sessions", [])
        page = [_listed(session) for session in found[end - PAGE_SESSIONS : end] if "cwd" in session]
        return {"sessions": page, **({"nextCursor": str(end)} if len(found) > end else {})}

    async def _close(self, request: schema.CloseSessionRequest | schema.DeleteSessionRequest) -> Json:
        if session := self._sessions.pop(request.session_id, None):
            await session.finish()
        return {}

    async def _delete(self, request: schema.DeleteSessionRequest) -> Json:
        await self._close(request)
        choices_file(request.session_id).unlink(missing_ok=True)
        try:
            await self._client.delete_session({"session": request.session_id})
        except CursordError as error:
            if error.code is not Code.NOT_FOUND:
                raise
        return {}

    async def _prompt(self, request: PromptParams) -> Json:
        session = self._session(request.session_id)
        try:
            return await session.prompt(prompts.read(request.prompt, session.cwd))
        except asyncio.CancelledError:
            if not self._closing:  # The editor withdrew the request, and is still there.
                await self._client.cancel_turn({"session": session.name})
            raise

    async def _cancel(self, request: schema.CancelNotification) -> Json:
        if session := self._sessions.get(request.session_id):
            session.cancel()
        return {}

    async def _set_mode(self, request: schema.SetSessionModeRequest) -> Json:
        await self._session(request.session_id).choose("mode", request.mode_id)
        return {}

    async def _set_option(self, request: schema.SetSessionConfigOptionSelectRequest) -> Json:
        session = self._session(request.session_id)
        await session.choose(request.config_id, request.value)
        return {"configOptions": session.settings.options()}

    def _session(self, name: str) -> EditorSession:
        if name not in self._sessions:
            raise CursordError(Code.NOT_FOUND, f"The session {name!r} is not open. Load it, or start a new one.")
        return self._sessions[name]

    async def _signed_in(self) -> bool:
        account = (await self._client.get_status()).get("account", {})
        return "source" in account and account.get("problem", {}).get("code") != Code.NOT_SIGNED_IN

    async def _prepare(self, name: str, request: NewSessionParams) -> EditorSession:
        if not os.path.isabs(request.cwd) or not os.path.isdir(request.cwd):
            raise CursordError(
                Code.INVALID_ARGUMENT, f"{request.cwd!r} is not a folder's full path in UTF-8. Open one that is."
            )
        if not await self._signed_in():
            raise CursordError(Code.NOT_SIGNED_IN, "You are not signed in to Cursor. Run `cursord login`.")
        catalogue: ModelList = {}
        with contextlib.suppress(CursordError):  # The first turn will say what is wrong.
            wanted = {"credentialDigest": credential_digest()}
            catalogue = await self._client.call("ListModels", wanted, timeout=CATALOGUE_SECONDS)
        editor = Editor(self._connection, self._initialize_request, name)
        cwd = os.path.normpath(request.cwd)
        return EditorSession(
            name, cwd, client=self._client, editor=editor, catalogue=catalogue, mcp_servers=request.mcp_servers
        )

    def _opened(self, session: EditorSession, **more: str) -> Json:
        self._sessions[session.name] = session
        reply = {**more, **session.open()}
        self._unacknowledged.append((reply, session))
        return reply


def _is_stream(descriptor: int) -> bool:
    mode = os.fstat(descriptor).st_mode
    return stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode) or os.isatty(descriptor)


def _auth_methods(capabilities: schema.ClientCapabilities) -> list[Json]:
    browser = {
        "id": "browser",
        "name": "Sign in to Cursor",
        "description": "The first time, run `cursord login` instead",
    }
    terminal: Json = {"id": "terminal", "name": "Run cursord login"}
    if capabilities.auth and capabilities.auth.terminal:
        return [{**terminal, "type": "terminal", "args": ["--login"]}, browser]
    if (capabilities.field_meta or {}).get("terminal-auth"):  # The older form, which gives the whole command.
        program, *arguments = own_command("login")
        login = {"command": program, "args": arguments, "env": chosen_places()}
        return [{**terminal, "_meta": {"terminal-auth": {"label": "cursord login", **login}}}, browser]
    return [browser]


def _explained(method: str, failure: Exception) -> CursordError:
    match failure:
        case CursordError():
            return failure
        case ValidationError():
            field = ".".join(map(str, failure.errors()[0]["loc"])) or "params"
            return CursordError(Code.INVALID_ARGUMENT, f"In {method}, `{field}` is missing or of the wrong type.")
        case OSError(strerror=str(reason)):
            return CursordError(Code.STORAGE, f"Cannot use {failure.filename or 'a file'}: {reason}.")
    logging.getLogger(__name__).error("%s failed", method, exc_info=failure)
    return CursordError(Code.INTERNAL, f"{method} failed through a fault in cursord. The agent's log has the details.")


def _listed(session: Session) -> Json:
    return {
        "sessionId": session["session"],
        "cwd": session["cwd"],
        "title": session.get("title") or session["session"],
        "updatedAt": datetime.fromtimestamp(session.get("usedAt", 0), UTC).isoformat(timespec="seconds"),
    }
