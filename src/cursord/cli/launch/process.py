"""Running a host as our child, while to its terminal and its caller it seems to run directly.

The host shares our process group, streams and terminal. So a signal to the group, such as Ctrl-C, reaches it without
our help, and only one that was sent to this process alone must be passed on. Hosts quit on a second Ctrl-C, so the
two must not be confused.
"""

import os
import resource
import select
import signal
import subprocess
from collections.abc import Callable, Mapping, Sequence
from types import FrameType

from cursord.api.errors import Code, CursordError

RELAYED = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGTSTP, signal.SIGUSR1, signal.SIGUSR2)
TICK_SECONDS = 0.25


class GroupProbe:
    """A shell in our process group, which exits on a signal to the group. macOS has no other way to tell.

    If this process is killed outright, the shell's input ends, and it kills the host too.
    """

    def __init__(self, host: int) -> None:
        names = " ".join(number.name.removeprefix("SIG") for number in RELAYED)
        self._command = ["/bin/sh", "-c", f"trap exit {names}; while read -r _; do echo; done; kill -KILL {host}"]
        self._start()

    def was_signalled(self) -> bool:
        """Since the last time that this was asked."""
        if self._answers():
            return False
        self.close()
        self._start()
        return True

    def close(self) -> None:
        with self._shell:
            self._shell.kill()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self._shell = subprocess.Popen(self._command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, bufsize=0)
        self._answers()  # By then its trap is set.

    def _answers(self) -> bool:
        assert self._shell.stdin
        assert self._shell.stdout
        self._shell.send_signal(signal.SIGCONT)  # It may have been suspended with the group.
        try:
            self._shell.stdin.write(b"\n")
        except BrokenPipeError:
            return False
        return bool(self._shell.stdout.read(1))


def run(command: Sequence[str], environ: Mapping[str, str], tick: Callable[[], None]) -> int:
    """Returns the host's status, which is negative for a signal. `tick` is called several times a second."""
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGCHLD, *RELAYED):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup. The host then ignores it too.
            signal.signal(number, _leave_to_wakeup_fd)
    try:
        host = subprocess.Popen(command, env=environ, close_fds=False)
    except OSError as error:
        raise CursordError(Code.BAD_CONFIG, f"Cannot run {command[0]}: {error.strerror}. Install it again.") from None
    probe = GroupProbe(host.pid)
    try:
        while host.returncode is None:
            if select.select([signals], [], [], TICK_SECONDS)[0]:
                _relay(os.read(signals, 256), host.pid, probe)
            else:
                tick()
            host.returncode = _poll(host.pid)
    finally:
        probe.close()
    return host.returncode


def exit_as(status: int) -> int:
    """A shell leaves its loop only if the command died of the signal, so this process does too."""
    if status >= 0:
        return status
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would replace the host's.
    if -status != signal.SIGKILL:
        signal.signal(-status, signal.SIG_DFL)
    signal.raise_signal(-status)
    return 128 - status


def _leave_to_wakeup_fd(number: int, frame: FrameType | None) -> None:
    """Python writes a signal to the wake-up descriptor only if it has a handler."""


def _relay(received: bytes, host: int, probe: GroupProbe) -> None:
    numbers = [number for number in received if number in RELAYED]
    if numbers and not probe.was_signalled():
        for number in numbers:
            os.kill(host, number)


def _poll(host: int) -> int | None:
    """While the host is suspended, so is this process: that is how the user's shell learns of it."""
    changed, status = os.waitpid(host, os.WNOHANG | os.WUNTRACED)
    if not changed:
        return None
    if not os.WIFSTOPPED(status):
        return os.waitstatus_to_exitcode(status)
    signal.raise_signal(signal.SIGSTOP)
    os.kill(host, signal.SIGCONT)
    return None
