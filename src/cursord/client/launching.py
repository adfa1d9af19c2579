"""Starting the daemon in the background."""

import json
import os
import subprocess
import sys

from cursord.client.errors import typed, unavailable

START_SECONDS = 60  # Room for migrating a large journal.
# This script exits at once, so that the daemon is not the client's child. It spawns, and does not fork: on
# macOS, the trust store and name look-ups can crash a process that was forked and has not called exec.
DETACH = "import os, sys; os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)"


def launch(socket: str) -> None:
    """Return once a daemon serves the socket. The launcher's output ends then, and is empty unless it failed."""
    try:
        launcher = subprocess.run(
            [sys.executable, "-I", "-S", "-c", DETACH, sys.executable, "-P", "-m", "cursord.daemon.background"],
            env={**os.environ, "CURSORD_SOCKET": os.path.abspath(socket)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            timeout=START_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise unavailable("The daemon did not start. Run `cursord serve` to see why.") from error
    if launcher.stdout:
        raise typed(json.loads(launcher.stdout))
