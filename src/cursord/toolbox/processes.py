"""Where commands run. An editor supplies its own `Launch`, to use its terminals."""

import codecs
import os
import selectors
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, NamedTuple, Protocol

from cursord.api.credentials import CREDENTIAL_VARIABLES
from cursord.api.items import IN_TOOL_VARIABLE
from cursord.client import Job
from cursord.toolbox.failures import ToolError

SECRET_VARIABLES = (*CREDENTIAL_VARIABLES, "CURSORD_HTTP_KEY")
# With `true` for an editor, git keeps the message that it proposes, as `rebase --continue` and a merge need.
UNATTENDED = {
    "PAGER": "cat",
    "GIT_PAGER": "cat",
    "GIT_EDITOR": "true",
    "GIT_TERMINAL_PROMPT": "0",
    IN_TOOL_VARIABLE: "1",
}
KEPT_CHARACTERS = 50_000  # Of each end of a stream: the start says what ran, and the end how it went.
DRAIN_SECONDS = 0.2  # For output still on its way once the shell has exited, if a child keeps the pipe open.


class TakesNoInput(ToolError):
    """Input was sent to a command that was started without a pipe for it."""

    def __init__(self) -> None:
        super().__init__("This command takes no input. Start it again, in the background from the outset.")


@dataclass(frozen=True)
class Command:
    """What a `Launch` is given to start one command."""

    argv: list[str]
    editor_argv: list[str]  # For an editor's terminal, which may give no process group, or may be a sandbox.
    cwd: str
    takes_input: bool
    job: Job
    on_output: Callable[[str], None]
    on_exit: Callable[[], None]


class Output(NamedTuple):
    stdout: str
    stderr: str
    partial: bool = False  # Some of it was left out.


class Process(Protocol):
    """A command that leads a process group, by which `process_groups` ends it."""

    pid: int  # Zero if it is not known.
    exit_code: int | None  # Negative for a signal. None while it runs, or if the ending is not known.

    def output(self, *, interleaved: bool) -> Output:
        """What it has printed so far. If interleaved, both streams are in `stdout`, as a terminal would show them."""

    def send(self, text: str) -> None: ...

    def stop(self) -> None:
        """Have whoever runs the command stop it, before its group is ended. Harmless if it has exited."""


Launch = Callable[[Command], Process]


class OutputBuffer:
    """Keeps the start and the end of a stream of any length, and counts what it drops between them."""

    def __init__(self) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._kept = ("", 0, "")  # One value, so that another thread sees the head, the gap and the tail agree.

    def add(self, data: bytes) -> str:
        text = self._decoder.decode(data, final=not data)
        self.keep(text)
        return text

    def keep(self, text: str) -> None:
        head, gap, tail = self._kept
        room = KEPT_CHARACTERS - len(head)
        tail += text[room:]
        self._kept = head + text[:room], gap + max(len(tail) - KEPT_CHARACTERS, 0), tail[-KEPT_CHARACTERS:]

    @property
    def partial(self) -> bool:
        return bool(self._kept[1])

    def __str__(self) -> str:
        head, gap, tail = self._kept
        return f"{head}\n[{gap} characters were left out here.]\n{tail}" if gap else head + tail


class LocalProcess:
    """A command in a session of its own: it has no terminal to prompt on, and can be ended as a group."""

    def __init__(self, command: Command) -> None:
        environment = {name: value for name, value in os.environ.items() if name not in SECRET_VARIABLES}
        self._process = subprocess.Popen(
            command.argv,
            cwd=command.cwd,
            env=environment | UNATTENDED | {"PWD": command.cwd},
            stdin=subprocess.PIPE if command.takes_input else subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            bufsize=0,
            start_new_session=True,
        )
        self.pid = self._process.pid
        self.exit_code: int | None = None
        self._command = command
        self._captures = OutputBuffer(), OutputBuffer()
        self._both = OutputBuffer()
        self._drained = threading.Event()
        for work in (self._pump, self._reap):
            threading.Thread(target=work, daemon=True).start()

    def output(self, *, interleaved: bool) -> Output:
        if interleaved:
            return Output(str(self._both), "", self._both.partial)
        stdout, stderr = self._captures
        return Output(str(stdout), str(stderr), stdout.partial or stderr.partial)

    def send(self, text: str) -> None:
        stdin = self._process.stdin
        data = text.encode()
        if not stdin or stdin.closed:
            raise TakesNoInput
        os.set_blocking(stdin.fileno(), False)
        if (taken := stdin.write(data) or 0) < len(data):
            raise ToolError(f"The command is not reading its input: it took {taken} of {len(data)} bytes.")

    def stop(self) -> None:
        """There is nothing to do: ending a local command's group stops it."""

    def _pump(self) -> None:
        assert self._process.stdout and self._process.stderr
        pipes: tuple[IO[bytes], ...] = self._process.stdout, self._process.stderr
        with selectors.DefaultSelector() as selector, pipes[0], pipes[1]:
            for pipe, capture in zip(pipes, self._captures, strict=True):
                selector.register(pipe, selectors.EVENT_READ, capture)
            while selector.get_map():
                for key, _ in selector.select():
                    data = os.read(key.fd, 1 << 16)
                    if text := key.data.add(data):
                        self._both.keep(text)
                        self._command.on_output(text)
                    if not data:
                        selector.unregister(key.fileobj)
        self._drained.set()

    def _reap(self) -> None:
        code = self._process.wait()
        self._drained.wait(DRAIN_SECONDS)
        if self._process.stdin:
            self._process.stdin.close()
        self.exit_code = code
        self._command.on_exit()
