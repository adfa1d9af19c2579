"""The daemon of a round, started again after each kill as systemd would, so that it is this program's own child."""

import contextlib
import os
import re
import signal
from pathlib import Path

import trio

from tests.chaos.saboteur import START_KILLED
from tests.support.daemon import DaemonProcess
from tests.support.sdk_channel import sdk_children

START_UP_STEPS = {"first_start": 30, "later_start": 20}  # About how often a start acts on the state folder.
LATEST_KILL = 0.005  # Seconds after such an act, so that a kill also lands in what SQLite does.
MAX_KILLED_STARTS = 2  # In a row.


class Supervisor:
    def __init__(self, folder, environ, config, in_daemon):
        """`in_daemon` are the variables that `in_daemon/sitecustomize.py` reads."""
        self.life = 0
        """How many daemons have been killed."""
        self.url = ""
        self.problems = []
        self.uses_sdk = "sdk" in config
        kept = ("PATH", "LANG", "TMPDIR", "PYTHONPATH")
        environ = {name: None for name in os.environ if name not in kept} | environ
        environ |= {"HOME": str(folder), "CURSORD_HOME": str(folder / "home")}
        environ |= {"CURSORD_HTTP_PORT": "0", "CURSORD_HTTP_KEY": "key-for-chaos"}
        self.daemon = DaemonProcess(folder / "home", environ, config)
        self.client_environ = dict(self.daemon.environ)
        paths = filter(None, (str(Path(__file__).with_name("in_daemon")), os.environ.get("PYTHONPATH")))
        self.daemon.environ |= {**in_daemon, "PYTHONPATH": os.pathsep.join(paths)}
        self._control = None
        self._up, self._killed = trio.Event(), trio.Event()

    @property
    def is_up(self):
        return self._up.is_set()

    async def run(self, random, strike):
        """`strike(point, kinds)` says whether a start is to be killed."""
        with self.daemon:
            while True:
                point = "later_start" if self.life else "first_start"
                for _ in range(MAX_KILLED_STARTS):
                    if strike(point, [START_KILLED]):
                        await self._start_to_die(
                            random.randint(1, START_UP_STEPS[point]), random.uniform(0, LATEST_KILL)
                        )
                await self.daemon.start()
                self._control = await self.daemon.connect()
                self.url = (await self.daemon.call("GetStatus"))["httpUrl"]
                self._up.set()
                await self._killed.wait()
                self._killed = trio.Event()

    async def _start_to_die(self, step, delay):
        self.daemon.environ["CHAOS_DEATH"] = f"{step} {delay}"
        with contextlib.suppress(AssertionError):  # It never gets ready.
            await self.daemon.start()
        del self.daemon.environ["CHAOS_DEATH"]
        trio.lowlevel.current_clock().note_activity()  # Several slow starts in a row are no hang.
        self.life += 1
        if (status := self.daemon.process.poll()) != -signal.SIGKILL:
            self.problems.append(f"daemon failed: a start that was to be killed ended with status {status}")

    async def wait_until_up(self):
        while not self.is_up:
            await self._up.wait()

    async def catch_up(self):
        """Returns once the daemon's event loop has gone round, and so has seen the time."""
        with contextlib.suppress(EOFError, trio.BrokenResourceError):
            await self._control.call("GetStatus")

    def condemn(self):
        """It counts as down from now on, although `kill` may come a moment later."""
        self._up = trio.Event()

    def kill(self):
        if (status := self.daemon.process.poll()) is not None:
            self.problems.append(f"daemon failed: it exited by itself with status {status}")
        self.daemon.kill()
        self.life += 1
        self._killed.set()

    @property
    def child(self):
        """The id of the process that runs Cursor's SDK, or None."""
        return next(iter(sdk_children(self.daemon.process.pid)), None) if self.uses_sdk and self.is_up else None

    def child_is_busy(self):
        """The child keeps real time, so none is skipped while it has something to do."""
        with contextlib.suppress(OSError):
            return any(") R " in stat.read_text() for stat in Path(f"/proc/{self.child}/task").glob("*/stat"))
        return False

    def kill_child(self):
        if child := self.child:
            os.kill(child, signal.SIGKILL)

    def complaints(self):
        logged = re.findall(r".*(?:level=error|Traceback).*", self.daemon.log.read_text())
        return [*self.problems, *(f"daemon failed: {complaint[:300]}" for complaint in logged)]
