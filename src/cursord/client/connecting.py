"""Reaching the daemon's socket, and starting the daemon when nothing listens there."""

from __future__ import annotations

import contextlib
import os
import time
from _socket import AF_UNIX, SHUT_WR, socket  # The module that wraps it takes a twentieth of a client's start-up.

from cursord.api import pidfile, system
from cursord.api.paths import log_file
from cursord.client.errors import DaemonUnavailable, unavailable

# How long a turn waits for a daemon that was stopped on purpose: enough for `cursord restart`, or for a new tunnel.
RETURN_SECONDS = 10.0
# We poll, because nothing tells a process that a socket has begun to listen.
DIAL_INTERVAL = 0.02
SLOW_DIAL_INTERVAL = 0.5
SILENCE_SECONDS = 3.0  # How long a daemon may ignore a new client before the reason is looked into.


def connect(path: str, *, autostart: bool) -> socket:
    _refuse_suspended(path)
    if connection := dial(path):
        return connection
    if not autostart:
        raise unavailable(f"No daemon listens on {path}. Start one with `cursord serve`.")
    from cursord.client.launching import launch

    launch(path)
    if connection := dial(path):
        return connection
    raise unavailable(f"The daemon did not start. See {log_file()}, or run `cursord serve`.")


def reconnect(path: str, session: str, *, autostart: bool, patience: float = 0) -> socket:
    """Connect again in mid-turn. A daemon that died is started afresh; one that was stopped is only waited for."""
    soon = time.monotonic() + RETURN_SECONDS
    # No daemon returns to a folder that has been removed.
    while (now := time.monotonic()) < soon or (now < soon + patience and os.path.isdir(os.path.dirname(path))):
        if connection := dial(path):
            return connection
        # A daemon that stops in good order removes its socket.
        if autostart and os.path.exists(path):
            return connect(path, autostart=True)
        time.sleep(DIAL_INTERVAL if now < soon else SLOW_DIAL_INTERVAL)
    from shlex import quote  # Importing this at the top would slow every client's start.

    raise unavailable(f"The daemon was stopped. The turn is kept: `cursord retry {quote(session)}` carries it on.")


def dial(path: str) -> socket | None:
    """A connection, or None if no daemon is there. Waits out a full queue, for which macOS refuses too."""
    deadline = time.monotonic() + RETURN_SECONDS
    while not (connection := _dial_once(path)):
        if not (pid := pidfile.server_pid(path)):
            return None
        if not os.path.exists(path) and pidfile.server_pid(path) == pid:  # The daemon is not just stopping.
            raise unavailable(f"The daemon (process {pid}) runs, but {path} has been removed. Run `cursord restart`.")
        if time.monotonic() > deadline:
            raise unavailable(f"The daemon (process {pid}) takes no connections on {path}. Run `cursord restart`.")
        time.sleep(DIAL_INTERVAL)
    return connection


def _refuse_suspended(path: str) -> None:
    """The kernel accepts connections for a suspended daemon, and a request would wait on one in silence."""
    if not (pid := pidfile.server_pid(path)):
        return
    if system.local.has_proc and not system.local.is_suspended(pid):  # Without /proc, a probe costs less than ps.
        return
    with contextlib.suppress(OSError), contextlib.closing(socket(AF_UNIX)) as probe:
        probe.settimeout(SILENCE_SECONDS)
        probe.connect(path)
        probe.shutdown(SHUT_WR)
        probe.recv(1)  # A running daemon closes its side too.
        return
    if system.local.is_suspended(pid):
        raise unavailable(f"The daemon (process {pid}) is suspended. Run `kill -CONT {pid}`, or `cursord restart`.")


def _dial_once(path: str) -> socket | None:
    connection = socket(AF_UNIX)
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
