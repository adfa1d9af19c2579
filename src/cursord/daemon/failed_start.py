"""Telling clients why a supervised daemon could not start, which the supervisor cannot do."""

import contextlib
import json
import select
import socket
from collections.abc import Sequence
from pathlib import Path

from cursord.api import paths
from cursord.api.errors import CursordError
from cursord.control.jsonrpc import refusal

# systemd gives up the sockets, and with them the HTTP port, after five starts in ten seconds.
LINGER_SECONDS = 2.5
REQUEST_SECONDS = 0.2  # A client that is refused before it has sent anything would see only a broken pipe.
READ_BYTES = 1 << 20


def record(error: CursordError) -> None:
    """Save the error for the command that asked the supervisor for this start."""
    with contextlib.suppress(OSError):
        Path(paths.start_error_file()).write_text(json.dumps(error.to_json()))


def refuse_waiting(listeners: Sequence[socket.socket], error: CursordError) -> None:
    """Answer every client queued on the inherited sockets: an unanswered one would trigger another start."""
    while waiting := select.select(listeners, [], [], 0)[0]:
        for listener in waiting:
            with contextlib.suppress(OSError), listener.accept()[0] as client:
                client.settimeout(REQUEST_SECONDS)
                client.recv(READ_BYTES)
                client.sendall(refusal(error) if client.family == socket.AF_UNIX else _http_refusal())


def another_client_comes(listeners: Sequence[socket.socket]) -> bool:
    return bool(select.select(listeners, [], [], LINGER_SECONDS)[0])


def _http_refusal() -> bytes:
    """The reply omits the cause, since the caller's key has not been checked. Hosts do not retry a 400."""
    body = json.dumps({"error": {"message": "cursord cannot start. `cursord restart` says why."}}).encode()
    head = f"HTTP/1.1 400 \r\ncontent-type: application/json\r\ncontent-length: {len(body)}\r\nconnection: close"
    return head.encode() + b"\r\n\r\n" + body
