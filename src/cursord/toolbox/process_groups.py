"""Ending a command with all that it started, also when the client itself is killed.

A command leads a session or a group of its own, and is known by its pid. This file is also the watchdog's program,
so it imports only the standard library.
"""

import glob
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Literal

GRACE_SECONDS = 2  # Between SIGTERM and SIGKILL.
CHECK_SECONDS = 0.02
PYTHON = (sys.executable, "-I", "-S")

# "orphans" means that the command has exited and left children, as `server >log 2>&1 &` does.
State = Literal["running", "orphans", "gone"]


class Watchdog:
    """A process that outlives the client, to end the commands that it was told of and remove their files.

    It acts when its standard input closes, which the kernel sees to however the client ends.
    """

    def __init__(self, file_prefix: str) -> None:
        self._lock = threading.Lock()
        self._process = subprocess.Popen(
            [*PYTHON, __file__, file_prefix],
            cwd="/",
            env={"PATH": os.environ.get("PATH", os.defpath)},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            start_new_session=True,
        )

    def note(self, pid: int, state: State) -> None:
        with self._lock, suppress(BrokenPipeError):
            if pid and self._process.stdin and not self._process.stdin.closed:
                self._process.stdin.write(f"{pid} {state}\n".encode())

    def finish(self) -> None:
        """Have the watchdog clean up now, and wait for it to exit."""
        with self._lock, suppress(BrokenPipeError), self._process:
            pass


def end(pid: int, state: State) -> None:
    """Ask a command's processes to end, and kill those that have not when the grace period is over."""
    if _is_ours(pid, state):
        _end_all([pid])


def has_processes(pid: int) -> bool:
    return bool(pid and _groups([pid]))


def _is_ours(pid: int, state: State) -> bool:
    # A number is not reused while its group lives, so a process that has it now shows that our orphans are gone.
    return pid > 0 and (state == "running" or (state == "orphans" and not _signal(pid, 0)))


def _end_all(leaders: Collection[int]) -> None:
    for group in {*leaders, *_groups(leaders)}:
        _signal(-group, signal.SIGTERM)
    deadline = time.monotonic() + GRACE_SECONDS
    while (left := _groups(leaders)) and time.monotonic() < deadline:
        time.sleep(CHECK_SECONDS)
    for group in left:
        _signal(-group, signal.SIGKILL)


def _groups(leaders: Collection[int]) -> set[int]:
    """The live groups of these commands. `timeout` and `set -m` start further groups in a command's session."""
    groups = set()
    for pid in _pids():
        with suppress(OSError):  # It has just ended, or is not ours to look at.
            group = os.getpgid(pid)
            if (group in leaders or os.getsid(pid) in leaders) and not _is_zombie(pid):
                groups.add(group)
    return groups


def _pids() -> list[int]:
    if sys.platform == "linux":
        return [int(name) for name in os.listdir("/proc") if name.isdigit()]
    listing = subprocess.run(["/bin/ps", "-A", "-o", "pid=", "-o", "stat="], capture_output=True, text=True).stdout
    return [int(row.split()[0]) for row in listing.splitlines() if "Z" not in row]


def _is_zombie(pid: int) -> bool:
    """In a container, nobody may ever reap one. Elsewhere than on Linux, `_pids` has left them out."""
    if sys.platform != "linux":
        return False
    with open(f"/proc/{pid}/stat", "rb") as file:
        return file.read().rpartition(b") ")[2].startswith(b"Z")


def _signal(pid: int, number: int) -> bool:
    """Whether there was anything to send it to. A negative pid names a group."""
    try:
        os.kill(pid, number)
    except (ProcessLookupError, PermissionError):  # macOS refuses a group of zombies.
        return False
    return True


def _watch(file_prefix: str) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A SIGTERM to every Python process must leave us to clean up.
    states: dict[int, State] = {}
    for line in sys.stdin:
        pid, state = line.split()
        states[int(pid)] = state  # type: ignore[assignment]
    _end_all({pid for pid, state in states.items() if _is_ours(pid, state)})
    for path in glob.glob(f"{glob.escape(file_prefix)}*"):
        os.unlink(path)


if __name__ == "__main__":
    _watch(sys.argv[1])
