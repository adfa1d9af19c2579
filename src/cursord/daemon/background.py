"""How a client starts the daemon: `python -P -m cursord.daemon.background`.

Standard output closes once the socket serves. If it never will, an Error is written there first, as JSON.
"""

import contextlib
import json
import os
import time
from pathlib import Path

from cursord.api import paths
from cursord.api.errors import Code, CursordError
from cursord.api.supervisors import installed_supervisor
from cursord.config import load_config
from cursord.daemon.command import run_daemon
from cursord.daemon.premises import AlreadyRunning, answers, explained, locked, private_state_dir

QUEUE_SECONDS = 45  # The client ahead may be migrating a large journal on a busy machine.
SUPERVISOR_SECONDS, LOOKS_PER_SECOND = 15, 20  # Longer than the agent's ThrottleInterval.
# The client may itself be a service, whose sockets and supervisor are not the daemon's.
NOT_OURS = ("LISTEN_FDS", "LISTEN_PID", "NOTIFY_SOCKET", "WATCHDOG_USEC")


def main() -> None:
    if os.fork():  # The client reaps the parent, and so is left with no child to wait for.
        os._exit(0)
    os.setsid()
    for name in NOT_OURS:
        os.environ.pop(name, None)
    try:
        _start()
    except AlreadyRunning:
        pass
    except CursordError as error:
        with contextlib.suppress(OSError):  # The client has stopped waiting.
            os.write(1, json.dumps(error.to_json()).encode())


def _start() -> None:
    address = paths.socket_path()
    with contextlib.ExitStack() as starting:
        with explained():  # Clients that start at once queue here, and all but the first find the work done.
            starting.enter_context(locked(private_state_dir(os.environ) / "start.lock", QUEUE_SECONDS))
        if answers(address):
            return
        if supervisor := installed_supervisor():
            load_config(Path(paths.config_file()))  # A supervisor could say only that the daemon failed.
            supervisor.start()
            _await_socket(address, supervisor.name)
            return

        def ready() -> None:
            starting.close()
            with open(os.devnull, "r+b") as nowhere:
                for descriptor in (0, 1, 2):
                    os.dup2(nowhere.fileno(), descriptor)

        run_daemon(on_demand=True, ready=ready)


def _await_socket(address: str, supervisor: str) -> None:
    """launchd does not say when an agent is ready, so this has to look."""
    for _ in range(SUPERVISOR_SECONDS * LOOKS_PER_SECOND):
        if answers(address):
            return
        time.sleep(1 / LOOKS_PER_SECOND)
    advice = "Look at its log, or run `cursord service install` again."
    raise CursordError(Code.DAEMON_UNAVAILABLE, f"The {supervisor} service does not answer at {address}. {advice}")


if __name__ == "__main__":
    main()
