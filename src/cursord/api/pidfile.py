"""Which process serves a socket, found without connecting to it.

A connection cannot tell: it starts a socket-activated service, it succeeds to a suspended daemon, and on macOS a full
queue refuses it just as a dead socket does. So a daemon that is ready writes its pid to a file, and then locks it.
The lock goes with the process, so a pid that is read under it is never stale.
"""

from __future__ import annotations

import contextlib
import fcntl
import os

from cursord.api import paths, system

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping


@contextlib.contextmanager
def published(address: str, environ: Mapping[str, str]) -> Iterator[None]:
    """Publish this process as the server of `address`. The daemon must hold its home's lock."""
    with contextlib.ExitStack() as held:
        with contextlib.suppress(OSError):  # On a full disk the daemon must still start, to delete sessions.
            file = held.enter_context(open(paths.pid_file(environ), "wb", buffering=0))
            file.write(b"%d\n%s" % (os.getpid(), _scope(address)))
            fcntl.flock(file, fcntl.LOCK_EX)
        yield


def server_pid(address: str, environ: Mapping[str, str] = os.environ) -> int | None:
    """None unless this home's daemon is ready, serves `address`, and can be signalled from here."""
    pid, _, scope = (_read_if_locked(paths.pid_file(environ)) or b"").partition(b"\n")
    return int(pid) if pid and scope == _scope(address) else None


def home_is_locked() -> bool:
    """Whether any daemon has this home, even one that is still starting or already stopping."""
    return _read_if_locked(paths.lock_file()) is not None


def _scope(address: str) -> bytes:
    return os.fsencode(f"{system.local.pid_namespace()}\n{os.path.realpath(address)}")


def _read_if_locked(path: str) -> bytes | None:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return file.read()
    return None
