"""The daemon that a client starts: `python -P -m cursord.daemon.background`.

Standard output closes once the socket serves. If it never will, an Error is written there first, as JSON.
"""

import contextlib
import json
import os

from cursord.api import paths, pidfile
from cursord.api.errors import CursordError
from cursord.api.supervisors import Refused, installed_supervisor
from cursord.config import load_config
from cursord.daemon.command import run_daemon
from cursord.daemon.resources import AlreadyRunning, explain_os_errors, is_listening, locked, private_state_dir

QUEUE_SECONDS = 45  # The client ahead may be migrating a large journal on a busy machine.
# The client may itself be a service, whose sockets and supervisor are not the daemon's.
SUPERVISOR_VARIABLES = ("LISTEN_FDS", "LISTEN_PID", "NOTIFY_SOCKET", "WATCHDOG_USEC")


def main() -> None:
    for name in SUPERVISOR_VARIABLES:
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
        with explain_os_errors():  # Clients that start at once queue here, and all but the first find the work done.
            starting.enter_context(locked(private_state_dir(os.environ) / "start.lock", QUEUE_SECONDS))
        if pidfile.server_pid(address) or is_listening(address) or _started_by_supervisor():
            return

        def ready() -> None:
            starting.close()
            with open(os.devnull, "r+b") as nowhere:
                for descriptor in (0, 1, 2):
                    os.dup2(nowhere.fileno(), descriptor)

        run_daemon(on_demand=True, ready=ready)


def _started_by_supervisor() -> bool:
    if not (supervisor := installed_supervisor()):
        return False
    load_config()  # launchd could take five seconds to show the same fault.
    try:
        supervisor.start()
    except Refused:
        if supervisor.holds_sockets:  # The supervisor would later take the socket from a daemon that we started.
            raise
        return False
    return True


if __name__ == "__main__":
    main()
