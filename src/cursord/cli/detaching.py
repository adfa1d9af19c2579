"""Letting a command go on after its shell has moved on.

A shell waits for the process that it started, and a process with threads cannot safely fork. So a command that may
detach starts itself again as a child, and the first process only stands in for it: it passes signals on, and ends as
the child does. To detach, the child leaves the terminal and tells its parent to exit. That child is the worker. Nothing
is handed over, so running commands, shell variables, MCP servers and open approvals all stay as they were.
"""

import os
import signal
import socket
import sys
import threading
from contextlib import suppress

from cursord.api.paths import own_command
from cursord.cli.describing import ending
from cursord.cli.interrupts import SIGNALLED, STOPPING
from cursord.client import Client, Turn

LINK_VARIABLE = "CURSORD_PARENT_FD"
DAEMON_PATIENCE = 86_400  # Seconds. Nobody is there to type `cursord retry` when a stopped daemon returns.


class Foreground:
    """A child's tie to the shell that waits for its parent. If the parent is killed, so is the child."""

    def __init__(self, link: socket.socket) -> None:
        self._link = link
        self._has_left = False
        link.set_inheritable(False)
        threading.Thread(target=self._die_with_parent, daemon=True).start()

    def leave_hangups_to_parent(self) -> None:
        """The parent passes one on as SIGTERM. A SIGHUP of our own may only mean that the parent was killed."""
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
            signal.signal(signal.SIGHUP, lambda *_: None)  # Commands would inherit SIG_IGN.

    def leave(self, client: Client, last_line: str) -> None:
        """Print a line and let the shell go on, with a status of 0. No terminal or pipe of the caller's stays open."""
        with suppress(OSError):  # The turn has started, and goes on even if nobody reads this.
            print(last_line, flush=True)
        client.patience = DAEMON_PATIENCE
        self._has_left = True
        os.setsid()
        with open(os.devnull, "r+b") as nowhere:
            for descriptor in map(int, os.listdir("/dev/fd")):
                with suppress(OSError):  # It was the listing's own, or has just been closed.
                    # Python makes no descriptor inheritable, so those that are came from the caller.
                    if os.get_inheritable(descriptor) or os.isatty(descriptor):
                        os.dup2(nowhere.fileno(), descriptor, inheritable=descriptor <= 2)
        with suppress(OSError):
            self._link.send(b".")

    def report_end(self, turn: Turn) -> None:
        """Run the user's notify command, if the turn was detached."""
        if not self._has_left:
            return
        from cursord.toolbox.notifying import notify

        problems = ending(turn.ended) if turn.ended else [("The worker stopped before the turn had ended.", "")]
        title = next((text for text, _ in problems), "The turn has finished.")
        notify("ended", turn.session, title)

    def _die_with_parent(self) -> None:
        with suppress(OSError):
            self._link.recv(1)
        if not self._has_left:
            signal.raise_signal(signal.SIGKILL)


def make_detachable(argv: list[str]) -> Foreground:
    """Call this first, with the command's name and arguments. It returns only in the child, which runs them anew."""
    if link := os.environ.pop(LINK_VARIABLE, ""):
        return Foreground(socket.socket(fileno=int(link)))
    sys.exit(_stand_in(argv))


def _stand_in(argv: list[str]) -> int:
    ours, theirs = socket.socketpair()
    with theirs:
        theirs.set_inheritable(True)
        environment = {**os.environ, LINK_VARIABLE: str(theirs.fileno())}
        child = os.posix_spawn(sys.executable, own_command(*argv), environment)
    has_hung_up = False

    def pass_on(number: int, _: object) -> None:
        nonlocal has_hung_up
        has_hung_up |= number == signal.SIGHUP
        os.kill(child, signal.SIGTERM if number == signal.SIGHUP else number)

    for number in STOPPING:
        if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(number, pass_on)
    if ours.recv(1):
        return 0
    for number in STOPPING:  # Once the child is reaped, its pid may be another process's.
        signal.signal(number, signal.SIG_DFL)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if has_hung_up and status == SIGNALLED + signal.SIGTERM:
        return SIGNALLED + signal.SIGHUP
    if status < 0:
        signal.raise_signal(-status)
    return abs(status)
