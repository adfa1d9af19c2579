"""One simulator over TLS and one real daemon, shared by the tests of the clients, and ways to run commands on them."""

import os
import select
import subprocess
import tempfile
from pathlib import Path

import pytest

from cursord.client import Client
from cursord.sim import simulator_thread
from cursord.sim.script import default_model
from tests.support.daemon import CURSORD, DaemonProcess
from tests.support.sim import ca_file, server_tls, sim_env, take_violations

PATIENCE = 60  # Seconds. Only a hang takes this long.


class Stage:
    """A workspace, with the environment pointing at `daemon`."""

    def __init__(self, sim, workspace, daemon=None):
        self.sim, self.daemon, self.workspace = sim, daemon, workspace
        self.client = Client()
        self.processes = []

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            with process:
                process.kill()

    def run(self, *arguments, input="", **options):
        options = {"cwd": self.workspace, "timeout": PATIENCE, **options}
        return subprocess.run([*CURSORD, *arguments], input=input, capture_output=True, text=True, **options)

    def spawn(self, *arguments, **options):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.workspace, "text": True, **pipes, **options}
        self.processes.append(subprocess.Popen([*CURSORD, *arguments], **options))
        return self.processes[-1]

    def at_terminal(self, *arguments, program=CURSORD, **environ):
        ours, theirs = os.openpty()
        environ = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1", **environ}
        # A shell that leads a session and opens a terminal makes it the session's /dev/tty.
        command = ["sh", "-c", 'exec "$@" <>"$0" >&0 2>&0', os.ttyname(theirs), *program, *arguments]
        process = subprocess.Popen(command, pass_fds=[theirs], cwd=self.workspace, env=environ, start_new_session=True)
        self.processes.append(process)
        os.close(theirs)
        return Terminal(process, ours)

    def until(self, condition):
        self.sim.call(self.sim.until, condition)


class Terminal:
    def __init__(self, process, descriptor):
        self.process = process
        self.seen = b""
        self._file = open(descriptor, "r+b", buffering=0)  # noqa: SIM115
        self._position = 0

    def expect(self, text):
        while (found := self.seen.find(text.encode(), self._position)) < 0:
            assert self._read(), f"{text!r} never came in {self.seen.decode()!r}"
        self._position = found + len(text.encode())

    def type(self, text):
        self._file.write(os.fsencode(text))

    def hang_up(self):
        """As closing the terminal's window does."""
        self._file.close()

    def finish(self):
        with self._file:
            while self._read():
                pass
        return self.process.wait(PATIENCE)

    def _read(self):
        assert select.select([self._file], [], [], PATIENCE)[0], f"it hangs after {self.seen.decode()!r}"
        try:
            data = self._file.read(65536)
        except OSError:  # How Linux reports that the other side has closed.
            return False
        self.seen += data
        return bool(data)


@pytest.fixture(scope="module")
def shared_daemon():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, simulator_thread(tls=server_tls()) as sim:
        config = {"network": {"ca_files": [str(ca_file(Path(folder)))]}, "turns": {"backoff_seconds": 0}}
        with DaemonProcess(Path(folder, "home"), sim_env(sim), config) as daemon:
            yield sim, daemon.start_blocking()


@pytest.fixture
def stage(shared_daemon, tmp_path, monkeypatch):
    """The clients keep the test's own home, and so its config. They never start a daemon."""
    sim, daemon = shared_daemon
    sim.model = default_model
    sim.runs.clear()
    monkeypatch.setenv("CURSORD_SOCKET", daemon.socket)
    monkeypatch.setenv("CURSORD_NO_START", "1")
    with Stage(sim, tmp_path, daemon) as stage:
        yield stage
    for session in stage.client.list_sessions().get("sessions", []):
        stage.client.delete_session({"session": session["session"]})
    sim.injections.clear()
    assert take_violations(sim) == []


@pytest.fixture
def alone(threaded_sim, tmp_path, monkeypatch, stop_self_started):
    """A stage with no daemon, whose commands start their own."""
    for name, value in sim_env(threaded_sim).items():
        monkeypatch.setenv(name, value)
    with Stage(threaded_sim, tmp_path) as stage:
        yield stage
