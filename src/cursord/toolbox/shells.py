"""The shell, shell_output and shell_input tools."""

import itertools
import os
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from cursord.api.messages import ShellArguments, ShellInfo, ShellInputArguments, ShellOutputArguments, ToolResult
from cursord.client import Job
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.processes import Command, Launch

# A command meant to be left this soon may be sent input. Others get none, or `rg word` would wait for it.
INTERACTIVE_MS = 10_000
LIVE_CHARACTERS = 1 << 20  # How much of a command's output is shown as it comes.


class Shell:
    """One command, from its start to its result."""

    def __init__(self, arguments: ShellArguments, cwd: str, launch: Launch, job: Job) -> None:
        self.line = arguments.get("command", "")
        self.running = True
        self._cwd = cwd
        self._started_at, self._began, self._ended = time.time(), time.monotonic(), 0.0
        self._timed_out = False
        # Showing output is left to the call's own thread, so that a slow screen cannot make the pump miss any.
        self._news: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._room = LIVE_CHARACTERS
        self._timer = threading.Timer(arguments.get("timeoutMs", 0) / 1000, self._time_out)
        self._timer.daemon = True
        takes_input = arguments.get("backgroundAfterMs", INTERACTIVE_MS) < INTERACTIVE_MS
        self.process = launch(Command(self.line, cwd, takes_input, job, self._printed, self._exited))
        if arguments.get("timeoutMs"):
            self._timer.start()
        job.on_stop(lambda: self._news.put(None))

    def follow(self, seconds: float | None, show: Callable[[str], None]) -> None:
        """Show output until the command ends, its call is withdrawn or the time is up."""
        try:
            while text := self._news.get(timeout=None if seconds is None else max(seconds - self._elapsed(), 0)):
                show(text)
        except queue.Empty:
            pass
        self._room = 0

    def result(self, shell_id: int = 0) -> ToolResult:
        running = self.running  # Before the output, so that a finished command's is complete.
        stdout, stderr = self.process.output()
        info: ShellInfo = {
            "stderr": stderr,
            "command": self.line,
            "cwd": self._cwd,
            "pid": self.process.pid,
            "shellId": shell_id,
            "running": running,
            "timedOut": self._timed_out,
            "startedAt": self._started_at,
            "elapsedMs": int(self._elapsed() * 1000),
        }
        if not running and not self._timed_out and self.process.exit_code is not None:
            info["exitCode"] = self.process.exit_code
        return {"text": stdout, "shell": info}

    def _elapsed(self) -> float:
        return (self._ended or time.monotonic()) - self._began

    def _printed(self, text: str) -> None:
        if self._room > 0:
            self._room -= len(text)
            self._news.put(text if self._room > 0 else f"{text}\n[Further output is not shown.]\n")

    def _exited(self) -> None:
        self._timer.cancel()
        self._ended, self.running = time.monotonic(), False
        self._news.put(None)

    def _time_out(self) -> None:
        self._timed_out = True
        self.process.end()
        self._exited()  # Also if it is beyond our reach, as under sudo.


class Shells:
    def __init__(self, permissions: Permissions, launch: Launch, show: Callable[[str, Job], None] | None) -> None:
        self._permissions = permissions
        self._launch = launch
        self._show = show or (lambda *_: None)
        self._started: list[Shell] = []  # A finished command may have left a child running.
        self._background: dict[int, Shell] = {}
        self._ids = itertools.count(1)
        self._starting = threading.Lock()
        self._closed = False

    def run(self, arguments: ShellArguments, job: Job) -> ToolResult:
        line = arguments.get("command", "")
        cwd = os.path.normpath(self._permissions.absolute(arguments.get("cwd", "")))
        if not line.strip() or "\0" in line:
            raise ToolError("Give a command, with no NUL character in it.")
        if not os.path.isdir(cwd):
            raise ToolError(f"The working directory {cwd} does not exist.")
        self._permissions.to_run(line, cwd, job)
        with self._starting:
            if self._closed:
                raise Withdrawn
            shell = Shell(arguments, cwd, self._launch, job)
            self._started.append(shell)
        patience = arguments.get("backgroundAfterMs")
        shell.follow(None if patience is None else patience / 1000, lambda text: self._show(text, job))
        if job.stopped.is_set():
            shell.process.end()
            raise Withdrawn
        if not shell.running and patience != 0:
            return shell.result()
        shell_id = next(self._ids)
        self._background[shell_id] = shell
        return shell.result(shell_id)

    def output(self, arguments: ShellOutputArguments, job: Job) -> ToolResult:
        shell_id = int(arguments.get("shellId", 0))
        return self._find(shell_id).result(shell_id)

    def input(self, arguments: ShellInputArguments, job: Job) -> ToolResult:
        shell_id, text = int(arguments.get("shellId", 0)), arguments.get("text", "")
        shell = self._find(shell_id)
        if not shell.running:
            raise ToolError(f"Background shell {shell_id} has ended.")
        self._permissions.to_type(text, shell_id, shell.line, job)
        shell.process.send(text)
        return shell.result(shell_id)

    def close(self) -> None:
        with self._starting:
            self._closed = True
        with ThreadPoolExecutor() as pool:  # Each may take its whole grace period.
            list(pool.map(lambda shell: shell.process.end(), self._started))

    def _find(self, shell_id: int) -> Shell:
        if shell_id not in self._background:
            raise ToolError(f"There is no background shell {shell_id}. They end with their client.", "NOT_FOUND")
        return self._background[shell_id]
