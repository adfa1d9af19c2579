"""systemd's two protocols: sockets handed down, and notifications sent up."""

import contextlib
import os
import socket
from collections.abc import Mapping

import trio

from cursord.api.errors import Code, CursordError

FIRST_DESCRIPTOR = 3


def inherited_sockets(environ: Mapping[str, str]) -> list[socket.socket]:
    """Return copies, so that the original descriptors are still there for the next version after an upgrade."""
    if not _meant_for_us(environ, "LISTEN_PID"):
        return []
    try:
        descriptors = range(FIRST_DESCRIPTOR, FIRST_DESCRIPTOR + int(environ.get("LISTEN_FDS") or 0))
        originals = [socket.socket(fileno=descriptor) for descriptor in descriptors]
    except (OSError, ValueError):
        message = "LISTEN_FDS does not count this process's sockets. Unset it, or start the daemon by a socket unit."
        raise CursordError(Code.BAD_CONFIG, message) from None
    return [socket.socket(fileno=os.dup(original.detach())) for original in originals]


def notify(environ: Mapping[str, str], state: str) -> None:
    if address := environ.get("NOTIFY_SOCKET"):
        with contextlib.suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as sock:
            sock.sendto(state.encode(), socket.MSG_DONTWAIT, "\0" + address[1:] if address[0] == "@" else address)


async def feed_watchdog(environ: Mapping[str, str]) -> None:
    """This runs in the event loop, so that systemd restarts a daemon whose loop is stuck."""
    microseconds = environ.get("WATCHDOG_USEC", "")
    if microseconds.isdecimal() and int(microseconds) and _meant_for_us(environ, "WATCHDOG_PID"):
        while True:
            notify(environ, "WATCHDOG=1")
            await trio.sleep(int(microseconds) / 1e6 / 3)  # A third of the limit leaves room for delays.


def _meant_for_us(environ: Mapping[str, str], variable: str) -> bool:
    return environ.get(variable) in (None, str(os.getpid()))
