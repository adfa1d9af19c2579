"""Daemons for tests: in this process, wired as `serve` wires them, or as processes that can be killed."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import tomlkit
import trio
import trio.testing

from cursord.api import paths
from cursord.config import load_config
from cursord.daemon.wiring import open_daemon
from cursord.journal.handover import on_worker
from tests.support.rpc import RpcClient, RpcError, answer

__all__ = ["CURSORD", "DaemonProcess", "LocalDaemon", "RpcClient", "RpcError", "advance", "answer", "settle"]

CURSORD = [sys.executable, "-m", "cursord"]


def cursord(*arguments, **options):
    """Runs a command with no terminal, and returns its CompletedProcess, with text."""
    return subprocess.run([*CURSORD, *arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)


async def settle():
    """Returns when no task can run, no socket is ready and no worker thread is at work."""
    while True:
        await trio.testing.wait_all_tasks_blocked(0.002)  # The cushion lets loopback TCP deliver.
        if not any(_awaits_a_worker(task) for task in _tasks(trio.lowlevel.current_root_task())):
            return


async def advance(seconds):
    """Moves a MockClock on from one timer to the next, and lets the work of each finish before the following one."""
    clock, end = trio.lowlevel.current_clock(), trio.current_time() + seconds
    await settle()
    while (left := end - trio.current_time()) > 0:
        next_timer = trio.lowlevel.current_statistics().seconds_to_next_deadline
        clock.jump(max(min(left, next_timer), 0) + 1e-9)
        await settle()


def _tasks(task):
    yield task
    for nursery in task.child_nurseries:
        for child in nursery.child_tasks:
            yield from _tasks(child)


def _awaits_a_worker(task):
    codes = (trio.to_thread.run_sync.__code__, on_worker.__code__)
    frames = (frame for frame, _ in task.iter_await_frames() if frame.f_code in codes)
    return any(frame.f_locals.get("thread_name") != "grpc" for frame in frames)


class _Home:
    """`environ` goes over the test's own; None unsets a variable. `config` is config.toml, as dicts."""

    def __init__(self, home, environ=None, config=None):
        self.home = Path(home)
        merged = {**os.environ, "CURSORD_HOME": str(home), **(environ or {})}
        self.environ = {name: value for name, value in merged.items() if value is not None}
        self.socket = paths.socket_path(self.environ)
        self._clients = []
        if config is not None:
            self.configure(**config)

    def configure(self, **sections):
        """Replaces config.toml. It takes effect at the next start."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        (self.home / "config.toml").write_text(tomlkit.dumps(sections))

    async def connect(self):
        self._clients.append(await RpcClient.connect(self.socket))
        return self._clients[-1]

    async def call(self, method, **params):
        with contextlib.closing(await RpcClient.connect(self.socket)) as client:
            return await client.call(method, **params)

    async def run(self, *arguments, **options):
        """Runs a cursord command against this daemon, and returns its CompletedProcess, with text."""
        options = {"env": self.environ, "stdin": b"", "cwd": self.home.parent, **options}
        command = [*CURSORD, *arguments]
        done = await trio.run_process(command, capture_stdout=True, capture_stderr=True, check=False, **options)
        return subprocess.CompletedProcess(command, done.returncode, done.stdout.decode(), done.stderr.decode())

    def _close_clients(self):
        while self._clients:
            self._clients.pop().close()


class LocalDaemon(_Home):
    """A daemon on a real socket, as tasks of this test. `running` is the wiring's Daemon."""

    advance = staticmethod(advance)
    settle = staticmethod(settle)

    def __init__(self, nursery, home, environ=None, config=None, *, on_demand=False):
        super().__init__(home, environ, config)
        self._nursery = nursery
        self._on_demand = on_demand
        self.running = None
        self.stopped = trio.Event()

    async def start(self):
        self.stopped = trio.Event()
        self.running = await self._nursery.start(self._serve)
        return self

    async def stop(self):
        """As SIGTERM does."""
        self.running.shutdown()
        await self.stopped.wait()

    async def restart(self, **sections):
        await self.stop()
        if sections:
            self.configure(**sections)
        await self.start()

    async def _serve(self, task_status):
        config = load_config(Path(paths.config_file(self.environ)))
        try:
            async with open_daemon(config, self.environ, on_demand=self._on_demand) as daemon:
                task_status.started(daemon)
                await daemon.stopping.wait()
        except trio.Cancelled:
            self._close_clients()
            raise
        finally:
            self.stopped.set()


class DaemonProcess(_Home):
    """A real `cursord serve`. Use it in a `with`, which kills it at the end. Its stderr goes to `log`."""

    process = None

    @property
    def log(self):
        return self.home.parent / f"{self.home.name}.stderr"

    async def start(self):
        return await trio.to_thread.run_sync(self.start_blocking)

    def start_blocking(self):
        address = self.home.parent / f"{self.home.name}.notify"
        address.unlink(missing_ok=True)
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notifications, self.log.open("ab") as log:
            notifications.bind(str(address))
            notifications.settimeout(0.1)
            environ = {**self.environ, "NOTIFY_SOCKET": str(address)}
            self.process = subprocess.Popen([*CURSORD, "serve"], env=environ, stdin=subprocess.DEVNULL, stderr=log)
            while self.process.poll() is None:
                with contextlib.suppress(TimeoutError):
                    if notifications.recv(64) == b"READY=1":
                        return self
        raise AssertionError(self.log.read_text())

    def kill(self):
        """SIGKILL. Returns once the process is gone."""
        self.process.kill()
        self.process.wait()

    async def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(how)
        return await trio.to_thread.run_sync(self.process.wait)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._close_clients()
        if self.process:
            self.kill()
