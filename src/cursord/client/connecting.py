"""Reaching the daemon's socket, and starting the daemon when nothing listens there."""

from __future__ import annotations

import os
import socket
import time

from cursord.api.paths import log_file
from cursord.client.errors import DaemonUnavailable, unavailable

# How long a turn waits for a daemon that was stopped on purpose: enough for `cursord restart`, or for a new tunnel.
RETURN_SECONDS = 10.0
# Nothing tells a process that a socket has begun to listen.
DIAL_INTERVAL = 0.02


def connect(path: str, *, autostart: bool) -> socket.socket:
    if connection := dial(path):
        return connection
    if not autostart:
        raise unavailable(f"No daemon listens on {path}. Start one with `cursord serve`.")
    from cursord.client.launching import launch

    launch(path)
    if connection := dial(path):
        return connection
    raise unavailable(f"The daemon did not start. See {log_file()}, or run `cursord serve`.")


def reconnect(path: str, session: str, *, autostart: bool) -> socket.socket:
    """Connect again in mid-turn. A daemon that died is started afresh; one that was stopped is only waited for."""
    deadline = time.monotonic() + RETURN_SECONDS
    while time.monotonic() < deadline:
        if connection := dial(path):
            return connection
        # A daemon that stops in good order removes its socket.
        if autostart and os.path.exists(path):
            return connect(path, autostart=True)
        time.sleep(DIAL_INTERVAL)
    raise unavailable(f"The daemon was stopped. The turn is kept: `cursord retry {shell_word(session)}` carries it on.")


def dial(path: str) -> socket.socket | None:
    """A connection, or None if nothing listens."""
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(path)
    except OSError as error:
        connection.close()
        if isinstance(error, FileNotFoundError | ConnectionError):
            return None
        raise unavailable(f"Cannot use the socket {path}: {error.strerror or error}. Check CURSORD_SOCKET.") from error
    return connection


def no_reply(method: str) -> DaemonUnavailable:
    return unavailable(f"The daemon did not answer {method}. Try again, or run `cursord doctor`.")


def shell_word(text: str) -> str:
    import shlex

    return shlex.quote(text)
