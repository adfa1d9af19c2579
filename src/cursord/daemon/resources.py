"""What a daemon must hold before it can serve: the lock on its state folder, and its sockets."""

import contextlib
import fcntl
import os
import secrets
import socket
import stat
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from cursord.api import paths
from cursord.api.errors import Code, CursordError
from cursord.config import Config
from cursord.config.daemon import HttpConfig, Port

HANDOVER_SECONDS = 8  # A daemon that is stopping releases its lock within 5 seconds.
LOCK_POLL_SECONDS = 0.05  # flock has no time limit of its own.
BACKLOG = 4096  # Clients that connect during a start wait here.


class AlreadyRunning(CursordError):
    def __init__(self, address: str) -> None:
        super().__init__(Code.ALREADY_EXISTS, f"A daemon already serves {address}. Use it, or run `cursord stop`.")


@dataclass(frozen=True)
class HttpListeners:
    """The HTTP endpoint's listening sockets, with its key and its settings."""

    sockets: Sequence[socket.socket]
    key: str
    settings: HttpConfig

    @property
    def url(self) -> str:
        host, port, *_ = self.sockets[0].getsockname()
        return f"http://[{host}]:{port}/v1" if ":" in host else f"http://{host}:{port}/v1"


@dataclass(frozen=True)
class DaemonResources:
    """The state folder and the listening sockets that `acquire` holds for one daemon."""

    state_dir: Path
    control: Sequence[socket.socket]
    http: HttpListeners | None
    stop_listening: Callable[[], None]


@contextlib.contextmanager
def acquire(
    config: Config, environ: Mapping[str, str], inherited: Sequence[socket.socket] = ()
) -> Iterator[DaemonResources]:
    """Lock the state folder, and listen on the sockets that were not inherited.

    Raises AlreadyRunning if a daemon serves the socket, and CursordError if the folder, lock or port is unusable.
    """
    control = [sock for sock in inherited if sock.family == socket.AF_UNIX]
    tcp = [sock for sock in inherited if sock.family != socket.AF_UNIX]
    http = _http_settings(config, environ)
    with contextlib.ExitStack() as held, contextlib.ExitStack() as listening:
        with explain_os_errors():
            if not control and is_listening(paths.socket_path(environ)):
                raise AlreadyRunning(paths.socket_path(environ))
            state_dir = private_state_dir(environ)
            held.enter_context(locked(Path(paths.lock_file(environ)), HANDOVER_SECONDS))
            if http and not tcp:
                tcp = [listening.enter_context(_listen_on_loopback(http.port))]
            endpoint = HttpListeners(_only_loopback(tcp), _http_key(environ), http or HttpConfig()) if tcp else None
            control = control or [listening.enter_context(_listen(paths.socket_path(environ)))]
        yield DaemonResources(state_dir, control, endpoint, listening.close)


def is_listening(address: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(address)
        except BlockingIOError:  # The listener's queue is full.
            return True
        except OSError:
            return False
        return True


def private_state_dir(environ: Mapping[str, str]) -> Path:
    folder = Path(paths.state_dir(environ))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    found = folder.stat()
    if found.st_uid != os.geteuid() or found.st_mode & stat.S_ISVTX:
        raise CursordError(Code.STORAGE, f"{folder} is not yours alone. Set CURSORD_HOME to a folder that is.")
    if found.st_mode & 0o077:
        folder.chmod(found.st_mode & 0o700)
    return folder


@contextlib.contextmanager
def locked(path: Path, timeout: float) -> Iterator[None]:
    deadline = time.monotonic() + timeout
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600), "rb") as file:
        while True:
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            if time.monotonic() >= deadline:
                advice = "It may listen on another CURSORD_SOCKET, or be stuck. Stop it, or use another CURSORD_HOME."
                raise CursordError(Code.DAEMON_UNAVAILABLE, f"Another daemon holds {path}. {advice}")
            time.sleep(LOCK_POLL_SECONDS)
        yield


@contextlib.contextmanager
def explain_os_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = error.filename or "its socket"
        advice = "Check its permissions and its disk, or set CURSORD_HOME to a folder that you can write."
        raise CursordError(Code.STORAGE, f"The daemon cannot use {place}: {error.strerror}. {advice}") from None


@contextlib.contextmanager
def _listen(address: str) -> Iterator[socket.socket]:
    path = Path(address)
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if path.is_socket():  # A daemon that was killed left this socket behind.
        path.unlink()
    elif os.path.lexists(path):
        raise CursordError(Code.BAD_CONFIG, f"{path} is not a socket. Move it away, or set CURSORD_SOCKET.")
    with socket.socket(socket.AF_UNIX) as sock:
        sock.bind(address)
        path.chmod(0o600)  # Nobody can connect before `listen`.
        ours = path.stat()
        sock.listen(BACKLOG)
        try:
            yield sock
        finally:
            with contextlib.suppress(OSError):
                if os.path.samestat(path.stat(), ours):
                    path.unlink()


def _http_settings(config: Config, environ: Mapping[str, str]) -> HttpConfig | None:
    if port := environ.get("CURSORD_HTTP_PORT"):
        try:
            return msgspec.structs.replace(config.http or HttpConfig(), port=msgspec.convert(port, Port, strict=False))
        except msgspec.ValidationError:
            message = f"CURSORD_HTTP_PORT is {port!r}. Set it to a number from 0 to 65535, or unset it."
            raise CursordError(Code.BAD_CONFIG, message) from None
    return config.http or (HttpConfig() if environ.get("CURSORD_HTTP_KEY") else None)


def _listen_on_loopback(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port), backlog=BACKLOG)
    except OSError as error:
        advice = "Choose another port, under [http] or in CURSORD_HTTP_PORT."
        cause = os.strerror(error.errno or 0)
        raise CursordError(Code.BAD_CONFIG, f"Cannot listen on 127.0.0.1:{port}: {cause}. {advice}") from None


def _only_loopback(sockets: Sequence[socket.socket]) -> Sequence[socket.socket]:
    for sock in sockets:
        if (host := sock.getsockname()[0]) not in ("127.0.0.1", "::1"):
            message = f"The daemon was handed a socket on {host}, and serves this machine only. Listen on 127.0.0.1."
            raise CursordError(Code.BAD_CONFIG, message)
    return sockets


def _http_key(environ: Mapping[str, str]) -> str:
    if key := environ.get("CURSORD_HTTP_KEY", "").strip():
        return key
    path = Path(paths.http_key_file(environ))
    path.touch(mode=0o600)
    if not (key := path.read_text(errors="replace").strip()):
        key = secrets.token_urlsafe(32)
        path.write_text(key)
    return key
