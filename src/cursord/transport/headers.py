"""The headers by which Cursor knows who is calling."""

import functools
import uuid
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from cursord.api.errors import Code, CursordError

STREAM = "application/connect+proto"
_MCP_TOOLS = ("mcp", "get_mcp_tools", "list_mcp_resources", "read_mcp_resource", "mcp_auth")
# What Cursor's SDK excludes for each of these built-in tools.
_EXCLUDED_WITH = {"shell": ("shell", "write_shell_stdin"), "edit": ("edit",)}


class HiddenTools(NamedTuple):
    """The built-in tools that Cursor is asked not to offer the model. It may send their execs all the same."""

    every: bool = False
    named: Collection[str] = ()

    @property
    def headers(self) -> dict[str, str]:
        header = "x-cursor-agent-allowed-tools" if self.every else "x-cursor-agent-exclude-tools"
        tools = _MCP_TOOLS if self.every else [tool for name in self.named for tool in _EXCLUDED_WITH.get(name, ())]
        return {header: ",".join(f"{tool}_tool_call" for tool in tools)} if tools else {}


class Caller(NamedTuple):
    """Whom a request is made for: the token to send, and what is known of its account."""

    token: str
    account: str
    """A stable key, under which the account's agent host is cached."""
    team_id: int = 0
    cached_hosts: Mapping[str, Any] | None = None
    """The `agentUrlConfig` that Cursor's CLI last saw: a last resort."""

    def __repr__(self) -> str:
        return f"Caller(account={self.account!r})"


class RequestIds:
    """The ids of a turn's attempts, as Cursor's own client gives them.

    The first attempt's id is the run id, and every attempt names the run id as its original.
    """

    def __init__(self, run_id: str, *, used: bool = False) -> None:
        self.run_id = run_id
        self._used = used

    def next_attempt(self, headers: Mapping[str, str]) -> dict[str, str]:
        request_id = str(uuid.uuid4()) if self._used else self.run_id
        self._used = True
        return {**headers, "x-request-id": request_id, "x-original-request-id": self.run_id}


def connect_headers(caller: Caller, content_type: str, *, version: str, privacy: bool, checksum: str) -> dict[str, str]:
    headers = {
        "authorization": f"Bearer {caller.token}",
        "content-type": content_type,
        "connect-protocol-version": "1",
        "x-cursor-client-type": "cli",
        "x-cursor-client-version": version,
        "x-ghost-mode": "true" if privacy else "false",
    }
    if caller.team_id > 0:
        headers["x-cursor-team-id"] = str(caller.team_id)
    if checksum:
        headers["x-cursor-checksum"] = checksum
    return headers


def with_request_id(headers: Mapping[str, str]) -> dict[str, str]:
    """Every attempt gets an id of its own."""
    return {**headers, "x-request-id": str(uuid.uuid4())}


def bearer(headers: Mapping[str, str]) -> str:
    return _token_in(headers.get("authorization", ""))


@functools.lru_cache(maxsize=1)  # All the open Runs then share one copy.
def _token_in(authorization: str) -> str:
    return authorization.removeprefix("Bearer ")


def validated(headers: Mapping[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            message = f"The {name} header would hold a line break or a non-ASCII character. Check your credential."
            raise CursordError(Code.INVALID_ARGUMENT, message)
    return {name.lower(): value for name, value in headers.items()}
