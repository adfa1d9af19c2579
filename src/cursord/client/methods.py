"""What the blocking and the async client have in common: every RPC, and the ways into a turn."""

from __future__ import annotations

import os

from cursord.api.credentials import credential_digest
from cursord.api.paths import socket_path
from cursord.client.following import Follower, random_id

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Awaitable, Callable, Iterable, Mapping
    from contextlib import AbstractAsyncContextManager
    from typing import Any, Generic, Protocol, TypeVar, overload

    from cursord.api import messages as m
    from cursord.client.functions import Functions
    from cursord.client.workspace import Workspace

    Params = TypeVar("Params", contravariant=True)
    Response = TypeVar("Response", covariant=True)

    class Bound(Protocol[Params, Response]):
        def __call__(self, request: Params = ..., /, *, timeout: float | None = ...) -> Response: ...

    class Rpc(Generic[Params, Response]):
        """An RPC's result is awaited on a client whose turns are async context managers, and plain on any other."""

        @overload
        def __get__(
            self, client: Methods[AbstractAsyncContextManager[Any], Any], owner: type
        ) -> Bound[Params, Awaitable[Response]]: ...
        @overload
        def __get__(self, client: object, owner: type) -> Bound[Params, Response]: ...
        def __get__(self, client: Any, owner: type) -> Any: ...

else:
    from functools import partial

    TypeVar = str

    class Generic:
        def __class_getitem__(cls, _):
            return cls

    class Rpc:
        """A method that makes the RPC of its own name."""

        def __set_name__(self, owner, name):
            self._method = name.title().replace("_", "")

        def __get__(self, client, owner):
            return self if client is None else partial(client.call, self._method)


TurnT = TypeVar("TurnT")
PerformT = TypeVar("PerformT")

CALL_TIMEOUT = 120.0  # Longer than the daemon's deadlines for Cursor, so that its more exact error comes first.


class Methods(Generic[TurnT, PerformT]):
    """The base of both clients. A subclass supplies `call`, and its own way to follow a turn and to run a function."""

    start_turn: Rpc[m.StartTurnRequest, m.TurnRef] = Rpc()
    submit_tool_result: Rpc[m.ToolResult, m.Empty] = Rpc()
    answer: Rpc[m.InteractionAnswer, m.Empty] = Rpc()
    continue_turn: Rpc[m.ContinueTurnRequest, m.TurnRef] = Rpc()
    claim_steps: Rpc[m.ClaimStepsRequest, m.Claims] = Rpc()
    steer: Rpc[m.SteerRequest, m.Empty] = Rpc()
    add_note: Rpc[m.AddNoteRequest, m.Empty] = Rpc()
    cancel_turn: Rpc[m.CancelTurnRequest, m.Empty] = Rpc()
    retry_turn: Rpc[m.RetryTurnRequest, m.TurnRef] = Rpc()
    compact: Rpc[m.SessionRef, m.TurnRef] = Rpc()
    list_inbox: Rpc[m.ListInboxRequest, m.Inbox] = Rpc()
    answer_item: Rpc[m.AnswerItemRequest, m.Empty] = Rpc()
    post_item: Rpc[m.PostItemRequest, m.InboxItem] = Rpc()
    claim_item: Rpc[m.ClaimItemRequest, m.Claims] = Rpc()
    list_sessions: Rpc[m.ListSessionsRequest, m.SessionList] = Rpc()
    search_sessions: Rpc[m.SearchSessionsRequest, m.SearchResults] = Rpc()
    get_session: Rpc[m.GetSessionRequest, m.Session] = Rpc()
    find_session: Rpc[m.FindSessionRequest, m.SessionRef] = Rpc()
    fork_session: Rpc[m.ForkSessionRequest, m.Session] = Rpc()
    rename_session: Rpc[m.RenameSessionRequest, m.Session] = Rpc()
    delete_session: Rpc[m.SessionRef, m.Empty] = Rpc()
    get_journal: Rpc[m.SessionRef, m.JournalReport] = Rpc()
    start_login: Rpc[m.StartLoginRequest, m.PendingLogin] = Rpc()
    login: Rpc[m.LoginRequest, m.AccountStatus] = Rpc()
    logout: Rpc[m.Empty, m.AccountStatus] = Rpc()
    list_models: Rpc[m.ListModelsRequest, m.ModelList] = Rpc()
    get_usage: Rpc[m.GetUsageRequest, m.UsageReport] = Rpc()
    get_status: Rpc[m.Empty, m.Status] = Rpc()
    shutdown: Rpc[m.Empty, m.Empty] = Rpc()

    def __init__(self, socket: str | os.PathLike[str] | None = None, *, autostart: bool = True) -> None:
        """A client holds no connection: each call and each turn has its own. So it may be shared, and needs no closing.

        With `autostart`, a daemon is started when none listens on the socket.
        """
        self.socket = os.fspath(socket or socket_path())
        self.autostart = autostart and not os.environ.get("CURSORD_NO_START")

    def ask(
        self,
        text: str,
        *,
        session: str = "",
        model: str = "",
        system: str | None = None,
        tools: Iterable[Callable[..., object]] = (),
        workspace: Workspace | None = None,
    ) -> TurnT:
        """Start a turn whose tools are plain functions, and those of `workspace`, a `cursord.toolbox.Toolbox`.

        With no `session`, it gets a new one.
        """
        if isinstance(workspace, str | os.PathLike):
            raise TypeError("`workspace` takes a cursord.toolbox.Toolbox(path), which the caller closes, not a path.")
        request: m.StartTurnRequest = {"session": session, "text": text, "model": model}
        if system is not None:
            request["system"] = system
        perform = None
        if tools:
            from cursord.client.functions import Functions

            functions = Functions(tools)
            request["tools"] = functions.definitions
            perform = self._make_perform(functions)
        return self._start_in(workspace, request, perform) if workspace else self.start(request, perform)

    def start(self, request: m.StartTurnRequest, perform: PerformT | None = None) -> TurnT:
        """Start a turn. `perform` is given each of its jobs, and returns the reply."""
        session = request.get("session") or f"python-{random_id()[:8]}"
        return self._open("StartTurn", {"host": "python", **request, "session": session}, perform)

    def retry(self, request: m.RetryTurnRequest, perform: PerformT | None = None) -> TurnT:
        """Carry on the session's last turn, which failed or was cancelled."""
        return self._open("RetryTurn", request, perform)

    def join(self, session: str, perform: PerformT | None = None, *, cwd: str = "", any_folder: bool = False) -> TurnT:
        """Follow the session's latest turn from its first event. With `perform`, take over its tools."""
        attach: m.AttachRequest = {"session": session}
        if perform:
            attach |= {"runTools": True, "owner": random_id(), "cwd": cwd, "anyFolder": any_folder}
        return self._follow(Follower(attach, ("GetSession", {"session": session})), perform)

    def watch(self, session: str, after_seq: int = 0) -> TurnT:
        """Follow a session, turn after turn, until closed."""
        return self._follow(Follower({"session": session, "afterSeq": after_seq}), None)

    def _open(self, method: str, request: Mapping[str, Any], perform: PerformT | None) -> TurnT:
        params = {"requestId": random_id(), "owner": random_id(), "credentialDigest": credential_digest(), **request}
        # The client owns the tools even if it has none, because only an owner revives a turn after a restart.
        attach: m.AttachRequest = {"session": request["session"], "runTools": True, "owner": params["owner"]}
        return self._follow(Follower(attach, (method, params)), perform)

    def _follow(self, follower: Follower, perform: PerformT | None) -> TurnT:
        raise NotImplementedError

    def _start_in(self, workspace: Workspace, request: m.StartTurnRequest, functions: PerformT | None) -> TurnT:
        raise NotImplementedError

    def _make_perform(self, functions: Functions) -> PerformT:
        raise NotImplementedError
