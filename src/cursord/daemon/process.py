"""The daemon as a process: its limits, signals and supervisor, and its end."""

import contextlib
import gc
import os
import resource
import signal
import socket
import sys
import threading
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NoReturn

import structlog
import trio

from cursord import __version__
from cursord.api import paths, system
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.supervisors import LABEL
from cursord.config import Config, load_config
from cursord.daemon import failed_start, logs, systemd
from cursord.daemon.resources import explain_os_errors, private_state_dir
from cursord.daemon.wiring import Daemon, open_daemon

log = structlog.get_logger()

# The GIL's switch interval. A token takes some twenty system calls, and may wait this long for the GIL after each.
SWITCH_SECONDS = 0.0002
STOP_SECONDS = 4.5  # Past this the process exits at once. The journal survives that as it does a crash.
OPEN_FILES = 10_240  # The most that macOS grants by default.


def run(*, on_demand: bool, ready: Callable[[], None]) -> None:
    """Serve until stopped. `on_demand` means that a client started the daemon, not the user or a supervisor."""
    inherited = systemd.inherited_sockets(os.environ)
    supervisor = "" if on_demand else _supervisor(inherited)
    _prepare_process()
    try:
        daemon = _load_and_serve(inherited, supervisor, on_demand, ready)
    except CursordError as error:
        if error.code is Code.INTERNAL or not (inherited or supervisor == "launchd"):
            raise
        _give_up(error, inherited)
    log.info("stopped")
    if daemon.upgraded:
        _start_again(on_demand=on_demand)


def _load_and_serve(
    inherited: Sequence[socket.socket], supervisor: str, on_demand: bool, ready: Callable[[], None]
) -> Daemon:
    config = load_config(Path(paths.config_file()))
    with explain_os_errors():
        private_state_dir(os.environ)
        to_file = on_demand or supervisor == "launchd"
        logs.configure(config.daemon.log_level, os.environ, paths.log_file() if to_file else None)
    try:
        return trio.run(partial(_serve, config, inherited, supervisor, on_demand, ready))
    except Exception as error:
        raise _reportable(error) from None


def _give_up(error: CursordError, inherited: Sequence[socket.socket]) -> NoReturn:
    """Ends a service that cannot start, with the status that tells its supervisor not to try again."""
    print("cursord:", error.message, file=sys.stderr, flush=True)
    failed_start.record(error)
    if not inherited:
        sys.exit(Exit.OK)  # launchd respawns an agent that exits with any other status.
    failed_start.refuse_waiting(inherited, error)
    if failed_start.another_client_comes(inherited):  # The fault may have been corrected meanwhile.
        _start_again(on_demand=False)
    sys.exit(Exit.USAGE)  # The unit's RestartPreventExitStatus.


def _start_again(*, on_demand: bool) -> NoReturn:
    """Replace this process in place, so that a supervisor or a terminal keeps its child."""
    entry = ["cursord.daemon.background"] if on_demand else ["cursord", "serve"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", *entry])


async def _serve(
    config: Config, inherited: Sequence[socket.socket], supervisor: str, on_demand: bool, ready: Callable[[], None]
) -> Daemon:
    overdue = threading.Timer(STOP_SECONDS, _exit_overdue)
    overdue.daemon = True
    stop_signals = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}
    if signal.getsignal(signal.SIGHUP) is signal.SIG_IGN:  # Under nohup.
        stop_signals.remove(signal.SIGHUP)
    with trio.open_signal_receiver(*stop_signals) as signals:
        async with (
            open_daemon(config, os.environ, inherited=inherited, supervisor=supervisor, on_demand=on_demand) as daemon,
            trio.open_nursery() as nursery,
        ):

            async def stop_on_signal() -> None:
                async for _ in signals:
                    daemon.upgraded = False
                    daemon.shutdown()

            nursery.start_soon(stop_on_signal)
            systemd.notify(os.environ, "READY=1")
            nursery.start_soon(systemd.feed_watchdog, os.environ)
            ready()
            log.info("serving", version=__version__, pid=os.getpid(), socket=daemon.status()["socket"])
            gc.freeze()  # What start-up made stays for good, and need not be scanned again.
            await daemon.stopping.wait()
            if not daemon.upgraded:
                systemd.notify(os.environ, "STOPPING=1")
                overdue.start()
            nursery.cancel_scope.cancel()
    return daemon


def _exit_overdue() -> None:
    log.warning("stopped without waiting further")
    os._exit(0)


def _supervisor(inherited: Sequence[socket.socket]) -> str:
    if inherited or "NOTIFY_SOCKET" in os.environ:
        return "systemd"
    return "launchd" if os.environ.get("XPC_SERVICE_NAME") == LABEL else ""


def _prepare_process() -> None:
    """Leave the folder that the daemon was started in, keep its files private, and make room for many clients."""
    os.environ.update(paths.chosen_places())
    if certificates := os.environ.get("SSL_CERT_FILE"):
        os.environ["SSL_CERT_FILE"] = os.path.abspath(certificates)
    os.chdir("/")
    os.umask(0o077)
    sys.setswitchinterval(SWITCH_SECONDS)
    system.local.limit_kept_memory()
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = OPEN_FILES if hard == resource.RLIM_INFINITY else min(OPEN_FILES, hard)
    with contextlib.suppress(OSError, ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))


def _reportable(error: Exception) -> CursordError:
    cause = error
    while isinstance(cause, ExceptionGroup):
        cause = cause.exceptions[0]
    if isinstance(cause, CursordError):
        return cause
    log.error("crashed", exc_info=error)
    message = f"The daemon met a bug in cursord ({type(cause).__name__}). Please report it, with the log."
    return CursordError(Code.INTERNAL, message)
