"""The Node child that runs Cursor's SDK: its life, its fence, and the messages that pass between it and the daemon.

The child starts at the first call, and ends when it has been idle for a while, or as soon as its socket closes. It
keeps nothing that matters, so it may be killed at any time: the open calls fail, and the next one starts another.

Messages are lines of JSON on a socket that it inherits. The daemon sends `{id, method, params}`:

    me {apiKey}                 -> the SDK's SDKUser
    models {apiKey}             -> a list of its ModelListItem
    login {its SdkLoginOptions} -> its SdkLoginResult, after the event `url`
    run {see `channel.py`}      -> its RunResult, after the events that `machine.py` reads

The child sends `{id, event, data}`, and the last event of a call is `result` or `error`. An event that also has a
`question` waits for `answer {question, value}`. That, `steer` and `cancel` are sent under the id of the open call. An
empty line is a heartbeat.
"""

import contextlib
import itertools
import os
import signal
import socket
import subprocess
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import structlog
import trio

from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.api.json_text import unsplittable
from cursord.channels.sdk.errors import Failure, classify

log = structlog.get_logger()

SCRIPT = Path(__file__).with_name("child.mjs")
HEARTBEAT_SECONDS = 2
SILENCE_SECONDS = 30
IDLE_SECONDS = 600
STDERR_KEPT = 4096
SMALL_HEAP = "--max-semi-space-size=8"  # MiB. By default the space for new objects alone grows to over 100.


@dataclass(frozen=True, slots=True)
class Launch:
    """How to start the child. `variables` is its whole environment, apart from its private folders."""

    node: Path | str
    sdk_dir: Path
    variables: Mapping[str, str] = field(default_factory=dict)
    http1: bool = False


class Event(msgspec.Struct, frozen=True):
    id: int
    event: str
    data: Any = None
    question: int = 0


async def fence(launch: Launch, home: Path) -> list[str]:
    """Node's flags. The child may read its code and its empty home, and can write, start or load nothing else."""
    modules = launch.sdk_dir / "node_modules"
    readable = {str(form) for path in (SCRIPT, modules, home) for form in (path, path.resolve())}
    flags = ["--permission", *(f"--allow-fs-read={path}" for path in sorted(readable))]
    # From Node 25 the fence shuts off the network as well, and earlier releases refuse the flag that opens it.
    trial = [os.fspath(launch.node), "--permission", "--allow-net", "--version"]
    quiet: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    if (await trio.run_process(trial, env=launch.variables, check=False, **quiet)).returncode == 0:
        flags.append("--allow-net")
    return flags


class Call:
    """One call to the child. Close it, whether or not it has ended."""

    def __init__(self, number: int, connection: "_Connection") -> None:
        self._number = number
        self._connection = connection
        self._events: list[Event] = []
        self._arrived = trio.Event()

    async def receive(self) -> list[Event]:
        """The next events. Raises CursordError once the child has gone. Loses nothing when cancelled."""
        while not self._events:
            if self._connection.failure:
                raise self._connection.failure
            await self._arrived.wait()
            self._arrived = trio.Event()
        events = self._events
        self._events = []
        return events

    def send(self, method: str, params: object = None) -> None:
        self._connection.send({"id": self._number, "method": method, "params": params})

    def answer(self, question: int, value: object) -> None:
        self.send("answer", {"question": question, "value": value})

    def close(self) -> None:
        if self._connection.forget(self._number):
            self.send("cancel")

    def deliver(self, *events: Event) -> None:
        self._events += events
        self._arrived.set()


class _Connection:
    """One child process, from before its start until its end."""

    def __init__(self) -> None:
        self.failure: CursordError | None = None
        self.pid: int | None = None
        self._calls: dict[int, Call] = {}
        self._numbers = itertools.count()
        self._outgoing = bytearray()
        self._has_outgoing = trio.Event()
        self._stderr = b""
        self._last_used = trio.current_time()

    def open_call(self) -> Call:
        number = next(self._numbers)
        self._calls[number] = Call(number, self)
        return self._calls[number]

    def forget(self, number: int) -> bool:
        self._last_used = trio.current_time()
        return self._calls.pop(number, None) is not None

    def send(self, message: object) -> None:
        self._outgoing += unsplittable(msgspec.json.encode(message)) + b"\n"
        self._has_outgoing.set()

    async def run(self, launch: Launch, home: Path) -> None:
        try:
            ours, theirs = socket.socketpair()
        except OSError as error:
            self._fail(_interrupted(f"could not be started ({error.strerror})"))
            return
        async with trio.SocketStream(trio.socket.from_stdlib_socket(ours)) as stream:
            try:
                with theirs:
                    process = await _spawn(launch, home, theirs.fileno())
            except OSError as error:
                self._fail(_cannot_start(f"{error.filename or launch.node}: {error.strerror}"))
                return
            self.pid = process.pid
            log.info("sdk child started", pid=process.pid)
            try:
                async with trio.open_nursery() as tasks:
                    tasks.start_soon(self._write, stream)
                    tasks.start_soon(self._keep_stderr, process)
                    self._fail(await self._read(stream, process))
                    tasks.cancel_scope.cancel()
            finally:
                self._fail(_interrupted("was stopped"))
                process.kill()
                with trio.CancelScope(shield=True):
                    await process.wait()
                log.info("sdk child ended", pid=process.pid, status=process.returncode)

    async def _read(self, stream: trio.SocketStream, process: trio.Process) -> CursordError:
        """Hand out events for as long as the child is of use, and return what its open calls are to be told."""
        unfinished = bytearray()
        has_spoken = False
        while self._calls or trio.current_time() < self._last_used + IDLE_SECONDS:
            data = b""
            with trio.move_on_after(SILENCE_SECONDS) as waiting, contextlib.suppress(trio.BrokenResourceError):
                data = await stream.receive_some(1 << 18)
            if waiting.cancelled_caught:
                return _interrupted(f"did not respond for {SILENCE_SECONDS} s")
            if not data:
                return await self._explain_exit(process, has_spoken=has_spoken)
            has_spoken = True
            unfinished += data
            if b"\n" in data:
                *lines, unfinished = unfinished.split(b"\n")
                try:
                    events = [msgspec.json.decode(line, type=Event) for line in lines if line]
                except (ValueError, RecursionError):
                    return _interrupted("sent a message that cannot be read")
                for event in events:
                    if call := self._calls.get(event.id):
                        call.deliver(event)
        return _interrupted("was idle")

    async def _write(self, stream: trio.SocketStream) -> None:
        with contextlib.suppress(trio.BrokenResourceError):  # The reader reports it.
            while True:
                await self._has_outgoing.wait()
                self._has_outgoing = trio.Event()
                data = self._outgoing
                self._outgoing = bytearray()
                await stream.send_all(data)

    async def _keep_stderr(self, process: trio.Process) -> None:
        assert process.stderr is not None
        async with process.stderr:
            async for data in process.stderr:
                self._stderr = (self._stderr + data)[-STDERR_KEPT:]

    async def _explain_exit(self, process: trio.Process, *, has_spoken: bool) -> CursordError:
        with trio.move_on_after(HEARTBEAT_SECONDS):
            await process.wait()
        status = process.returncode or 0
        if status <= 0:
            return _interrupted(f"ended ({signal.strsignal(-status)})" if status else "ended")
        # The SDK's logs may quote a conversation, so only Node's complaint or the script's own last line is passed on.
        lines = self._stderr.decode(errors="replace").splitlines()
        said = next((line for line in lines if line.startswith("fatal: ") or ": bad option: " in line), "")
        cause = said.removeprefix("fatal: ")[:200] or f"status {status}"
        return _interrupted(f"crashed ({cause})") if has_spoken else _cannot_start(cause)

    def _fail(self, error: CursordError) -> None:
        self.failure = self.failure or error
        for call in self._calls.values():
            call.deliver()


class Child:
    """Whichever child is running, or the next one. `launch` is asked at each start, and may raise CursordError."""

    def __init__(self, nursery: trio.Nursery, home: Path, launch: Callable[[], Launch]) -> None:
        self._nursery = nursery
        self._home = home
        self._launch = launch
        self._connection: _Connection | None = None

    @property
    def pid(self) -> int | None:
        return self._connection.pid if self._connection and not self._connection.failure else None

    def start(self, method: str, params: object = None) -> Call:
        if self._connection is None or self._connection.failure:
            launch = self._launch()
            self._connection = _Connection()
            self._nursery.start_soon(self._connection.run, launch, self._home)
        call = self._connection.open_call()
        call.send(method, params)
        return call

    async def call(self, method: str, params: object = None, on_event: Callable[[str, Any], None] | None = None) -> Any:
        """The call's result. Raises CursordError. It sets no time limit, and a cancellation is passed on to the SDK."""
        with contextlib.closing(self.start(method, params)) as call:
            while True:
                for event in await call.receive():
                    if event.event == "result":
                        return event.data
                    if event.event == "error":
                        raise classify(msgspec.convert(event.data, Failure))
                    if on_event:
                        on_event(event.event, event.data)


@contextlib.asynccontextmanager
async def open_child(home: Path, launch: Callable[[], Launch]) -> AsyncIterator[Child]:
    """Starts nothing yet. Leaving the block ends the child."""
    async with trio.open_nursery() as nursery:
        yield Child(nursery, home, launch)
        nursery.cancel_scope.cancel()


async def _spawn(launch: Launch, home: Path, fd: int) -> trio.Process:
    home.mkdir(mode=0o700, exist_ok=True)
    settings = {"fd": fd, "sdkDir": str(launch.sdk_dir), "http1": launch.http1, "heartbeatMs": HEARTBEAT_SECONDS * 1000}
    flags = await fence(launch, home)
    return await trio.lowlevel.open_process(
        [os.fspath(launch.node), SMALL_HEAP, *flags, os.fspath(SCRIPT), msgspec.json.encode(settings).decode()],
        cwd=home,
        env={**launch.variables, "HOME": str(home), "TMPDIR": str(home), "NODE_NO_WARNINGS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        pass_fds=[fd],
        start_new_session=True,  # Ctrl-C at the daemon's terminal is for the daemon.
    )


def _interrupted(what: str) -> UpstreamError:
    return UpstreamError(Code.INTERRUPTED, f"The process that runs Cursor's SDK {what}. Try again.", retryable=True)


def _cannot_start(cause: str) -> CursordError:
    return CursordError(Code.BAD_CONFIG, f"Cursor's SDK cannot start ({cause}). Run `cursord setup sdk`.")
