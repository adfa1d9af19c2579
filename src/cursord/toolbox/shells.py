"""The shell, shell_output and shell_input tools."""

import functools
import os
import queue
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from cursord.api.messages import ShellArguments, ShellInfo, ShellInputArguments, ShellOutputArguments, ToolResult
from cursord.api.text import unstyled
from cursord.client import Job
from cursord.toolbox import process_groups, shell_state
from cursord.toolbox.disk import temporary_folder
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.process_groups import Watchdog
from cursord.toolbox.processes import Command, Launch
from cursord.toolbox.shell_state import Ending, StatePipes, Variables
from cursord.toolbox.undo.recording import Recorder

# A command meant to be left this soon may be sent input. Others get none, or `rg word` would wait for it.
INTERACTIVE_MS = 10_000
LIVE_CHARACTERS = 1 << 20  # How much of a command's output is shown as it comes.
KILLED_CODES = (137, 143)  # How the shell that an editor puts around ours reports SIGKILL and SIGTERM.


class Shell:
    """One command, from its start to its result."""

    def __init__(self, arguments: ShellArguments, cwd: str, watchdog: Watchdog) -> None:
        self.line = arguments.get("command", "")
        self.pid = 0
        self.running = True
        self.ending: Ending | None = None
        self.on_end: Callable[[], None] = lambda: None
        self._arguments = arguments
        self._cwd = cwd
        self._watchdog = watchdog
        self._state: process_groups.State = "running"
        self._started_at = time.time()
        self._began = time.monotonic()
        self._ended = 0.0
        self._exited = threading.Event()
        self._timed_out = False
        # Showing output is left to the call's own thread, so that a slow screen cannot make the pump miss any.
        self._printed_text: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._room = LIVE_CHARACTERS
        self._has_pid = threading.Event()

    def start(self, launch: Launch, pipes_path: str, variables: Variables, background: list[int], job: Job) -> None:
        pipes = StatePipes(pipes_path, self.line, variables, background, self._found_pid)
        takes_input = self._arguments.get("backgroundAfterMs", INTERACTIVE_MS) < INTERACTIVE_MS
        printed = functools.partial(self._printed, job)
        command = Command(pipes.argv, pipes.editor_argv, self._cwd, takes_input, job, printed, self._exited.set)
        try:
            self.process = launch(command)
        except BaseException:
            pipes.close()
            raise
        if self.process.pid:
            self._found_pid(self.process.pid)
        threading.Thread(target=self._supervise, args=[pipes], daemon=True).start()
        job.on_stop(lambda: self._printed_text.put(None))

    def follow(self, seconds: float | None, show: Callable[[str], None]) -> None:
        """Show output until the command ends, its call is withdrawn or the time is up."""
        try:
            while text := self._printed_text.get(
                timeout=None if seconds is None else max(seconds - self._elapsed(), 0)
            ):
                show(text)
        except queue.Empty:
            self._has_pid.wait(shell_state.REPORT_SECONDS)  # The model needs it to stop the command.
        self._room = 0

    def has_processes(self) -> bool:
        return self.running or (self._state != "gone" and process_groups.has_processes(self.pid))

    def end(self) -> None:
        """End the command and all that it started. Harmless if they have ended."""
        self.process.stop()
        process_groups.end(self.pid, self._state)
        self._exited.wait(process_groups.GRACE_SECONDS)  # For the last of its output.

    def result(self, shell_id: int = 0, *, interleaved: bool = False) -> ToolResult:
        running = self.running  # Read this before the output, so that a finished command's output is complete.
        output = self.process.output(interleaved=interleaved)
        info: ShellInfo = {
            "stderr": unstyled(output.stderr),
            "command": self.line,
            "cwd": self._cwd,
            "pid": self.pid,
            "shellId": shell_id,
            "running": running,
            "timedOut": self._timed_out,
            "startedAt": self._started_at,
            "elapsedMs": int(self._elapsed() * 1000),
        }
        if not running and not self._timed_out and self.process.exit_code is not None:
            info["exitCode"] = self.process.exit_code
        result: ToolResult = {"text": unstyled(output.stdout), "shell": info}
        if interleaved and output.partial:
            result["file"] = {"partial": True}
        return result

    def _elapsed(self) -> float:
        return (self._ended or time.monotonic()) - self._began

    def _found_pid(self, pid: int) -> None:
        self.pid = pid
        self._watchdog.note(pid, "running")
        self._has_pid.set()

    def _printed(self, job: Job, text: str) -> None:
        job.note_output(text)
        if self._room > 0:
            self._room -= len(text)
            self._printed_text.put(text if self._room > 0 else f"{text}\n[Further output is not shown.]\n")

    def _supervise(self, pipes: StatePipes) -> None:
        self._timed_out = not self._exited.wait(self._arguments.get("timeoutMs", 0) / 1000 or None)
        code = self.process.exit_code
        cut_short = self._timed_out or code is None or code < 0
        if cut_short or code in KILLED_CODES:  # A model stops a command by its pid, and means its children too.
            self.end()
        ending = pipes.close()
        self.ending = None if cut_short else ending
        self._ended = time.monotonic()
        self._state = "orphans" if process_groups.has_processes(self.pid) else "gone"
        self.running = False  # Also if it is beyond our reach, as under sudo.
        self._printed_text.put(None)
        self._watchdog.note(self.pid, self._state)
        self.on_end()


class Shells:
    """Runs one client's commands, and keeps those in the background. Raises ToolError for one that cannot run.

    The daemon keeps each session's folder. Its variables may be secrets, and are only ever kept here.
    """

    def __init__(
        self, permissions: Permissions, launch: Launch, show: Callable[[str, Job], None] | None, recorder: Recorder
    ) -> None:
        self._recorder = recorder
        self._permissions = permissions
        self._launch = launch
        self._show = show or (lambda *_: None)
        self._started: list[Shell] = []  # A finished command may have left a child running.
        self._background: dict[int, Shell] = {}
        self._variables: dict[str, Variables] = {}  # By session, so that a subagent has its own.
        self._watchdog: Watchdog | None = None
        self._pipes_prefix = ""
        self._lock = threading.Lock()
        self._starting = threading.Lock()  # A separate lock, since an editor may take minutes to open a terminal.
        self._closed = False

    def run(self, arguments: ShellArguments, job: Job) -> ToolResult:
        line = arguments.get("command", "")
        cwd = os.path.normpath(self._permissions.absolute(arguments.get("cwd", "")))
        if not line.strip() or "\0" in line:
            raise ToolError("Give a command, with no NUL character in it.")
        if not (os.path.isdir(cwd) and os.access(cwd, os.X_OK)):
            raise ToolError(f"The command was not run: the folder {cwd} is gone, or cannot be entered.", "NOT_FOUND")
        variables = self._variables.get(job.session, {})
        lost = [name for name in arguments.get("variables", []) if name not in variables]
        if any(re.search(rf"\$\{{?{re.escape(name)}\b", line) for name in lost):  # Think of `rm -rf "$OUT"/*`.
            text = f"The command was not run. {_loss(lost)}"
            return {"isError": True, "text": text, "shell": {"variables": shell_state.names(variables)}}
        self._permissions.to_run(line, cwd, job, shell_state.unsafe_variables(variables, cwd))
        foreground_ms = arguments.get("backgroundAfterMs")
        with self._recorder.command(job, line) as running:
            if job.stopped.is_set():  # The snapshot can take a while.
                raise Withdrawn
            shell = self._start(arguments, cwd, variables, job)
            shell.follow(None if foreground_ms is None else foreground_ms / 1000, lambda text: self._show(text, job))
            if job.stopped.is_set():
                shell.end()
                raise Withdrawn
            shell.on_end = self._recorder.look
            running.goes_on = shell.has_processes
        if shell.running or foreground_ms == 0:
            result = shell.result(self._hand_off(shell, int(arguments.get("lastShellId", 0))))
        else:
            result = shell.result()
            self._carry(shell.ending, variables, job.session, result["shell"])
        result["shell"]["variables"] = shell_state.names(self._variables.get(job.session, {}))
        if lost:
            result["shell"]["stderr"] += f"\n[{_loss(lost)}]\n"
        return result

    def run_for_user(self, line: str, job: Job) -> ToolResult:
        """Run a command that the user typed, and so need not be asked about. Stopping the job ends it."""
        shell = self._start({"command": line}, self._permissions.cwd, {}, job)
        shell.follow(None, lambda text: self._show(text, job))
        if job.stopped.is_set():
            shell.end()
        return shell.result(interleaved=True)

    def running(self) -> list[Shell]:
        """The commands that `close` would end: those that run, and those that have left a child running."""
        return [shell for shell in self._started if shell.has_processes()]

    def output(self, arguments: ShellOutputArguments, job: Job) -> ToolResult:
        shell_id = int(arguments.get("shellId", 0))
        return self._find(shell_id).result(shell_id, interleaved=True)

    def input(self, arguments: ShellInputArguments, job: Job) -> ToolResult:
        shell_id = int(arguments.get("shellId", 0))
        text = arguments.get("text", "")
        shell = self._find(shell_id)
        if not shell.running:
            raise ToolError(f"Background shell {shell_id} has ended.")
        self._permissions.to_type(text, shell_id, shell.line, job)
        shell.process.send(text)
        return shell.result(shell_id)

    def variable_names(self) -> list[str]:
        return sorted({name for variables in [*self._variables.values()] for name in shell_state.names(variables)})

    def close(self) -> None:
        with self._starting:
            self._closed = True
        with ThreadPoolExecutor() as pool:  # Each may take its whole grace period.
            list(pool.map(Shell.end, self._started))
        if self._watchdog:
            self._watchdog.finish()

    def _start(self, arguments: ShellArguments, cwd: str, variables: Variables, job: Job) -> Shell:
        with self._starting:
            if self._closed:
                raise Withdrawn
            folder = temporary_folder()
            if not self._watchdog:
                self._pipes_prefix = os.path.join(folder, f"cursord-shell-{os.urandom(8).hex()}-")
                self._watchdog = Watchdog(self._pipes_prefix)
            shell = Shell(arguments, cwd, self._watchdog)
            background = [other.pid for other in self._started if other.running and other.pid]
            shell.start(self._launch, self._pipes_prefix + os.urandom(8).hex(), variables, background, job)
            self._started.append(shell)
        return shell

    def _hand_off(self, shell: Shell, last_id: int) -> int:
        """The id is above any that the session knows, so that an earlier client's is never taken for it."""
        with self._lock:
            shell_id = max([last_id, *self._background]) + 1
            self._background[shell_id] = shell
        return shell_id

    def _carry(self, ending: Ending | None, at_start: Variables, session: str, info: ShellInfo) -> None:
        if ending and not re.search("[\ud800-\udfff]", ending.cwd):  # The API cannot name a folder that is not UTF-8.
            info["endCwd"] = ending.cwd
            with self._lock:
                current = self._variables.get(session, {})
                self._variables[session] = shell_state.merged(current, at_start, ending.variables)

    def _find(self, shell_id: int) -> Shell:
        if shell_id not in self._background:
            raise ToolError(f"There is no background shell {shell_id}. They end with their client.", "NOT_FOUND")
        return self._background[shell_id]


def _loss(names: list[str]) -> str:
    return f"The shell was restarted, so earlier changes to these variables are gone: {', '.join(names)}."
