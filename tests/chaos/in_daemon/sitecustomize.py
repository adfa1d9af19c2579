"""What the chaos test changes in a daemon's process, by way of its PYTHONPATH. Each part has a variable of its own."""

import itertools
import mmap
import os
import signal
import struct
import sys
import threading
import time

# The audit events of a start that act on a file or a socket.
START_UP_EVENTS = ("open", "os.mkdir", "os.chmod", "os.rename", "os.remove", "sqlite3.connect", "socket.bind")


def follow_skips(path):
    """Every clock of the process is ahead by the seconds that the file holds."""
    with open(path, "rb") as file:
        skipped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def ahead(clock):
        return lambda: clock() + struct.unpack("d", skipped)[0]

    for name in ("time", "monotonic", "perf_counter"):
        setattr(time, name, ahead(getattr(time, name)))


def trust_child():
    """The SDK's process keeps real time, so after a skip its heartbeat would seem to have stopped."""
    from cursord.channels.sdk import child

    assert child.SILENCE_SECONDS
    child.SILENCE_SECONDS = float("inf")


def die_in_start_up(step, delay):
    """SIGKILL comes `delay` seconds after that many acts in the state folder, and at the latest before "ready"."""
    steps = itertools.count(1)

    def die():
        os.kill(os.getpid(), signal.SIGKILL)

    def watch(event, arguments):
        if event == "socket.sendto":
            die()
        if event in START_UP_EVENTS and os.environ["CURSORD_HOME"] in str(arguments[:2]) and next(steps) == step:
            threading.Timer(delay, die).start()

    sys.addaudithook(watch)


def forget_calls():
    """Every repeated call is taken for a new one."""
    from cursord.sessions.calls import Replay

    assert callable(Replay.find)
    Replay.find = lambda *_: None


if clock := os.environ.get("CHAOS_CLOCK"):
    follow_skips(clock)
if os.environ.get("CHAOS_TRUST_CHILD"):
    trust_child()
if death := os.environ.get("CHAOS_DEATH"):
    step, delay = death.split()
    die_in_start_up(int(step), float(delay))
if os.environ.get("CHAOS_FORGET_CALLS"):
    forget_calls()
