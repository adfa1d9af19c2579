import io
import subprocess
import sys
import time

import pytest
import structlog.testing
import trio

from cursord.account import auth
from cursord.api.errors import CursordError
from cursord.api.exits import exit_code
from cursord.cli import account, doctor


@pytest.fixture
def wall(monkeypatch, sim):
    """`wall(seconds)` moves the time of day on, for the daemon and the simulator alike."""
    real, moved = time.time, []
    monkeypatch.setattr(time, "time", lambda: real() + sum(moved))
    sim.auth.now = time.time
    return moved.append


@pytest.fixture
def eager_polls(monkeypatch):
    monkeypatch.setattr(auth, "FIRST_POLL_SECONDS", 0.005)


@pytest.fixture
def start(start_daemon, sim, eager_polls):
    """`await start(credential, **sections)` gives a daemon on the simulator, with that in its environment."""

    async def start(credential=None, environ=None, **sections):
        variable = "CURSOR_API_KEY" if (credential or "").startswith("crsr_") else "CURSOR_ACCESS_TOKEN"
        environ = {"CURSOR_API_BASE_URL": sim.url, variable: credential, **(environ or {})}
        return await start_daemon(environ, {"turns": {"backoff_seconds": 0}} | sections)

    return start


@pytest.fixture
def command(capsys, monkeypatch):
    """`await command("models", "--all", stdin="...")` runs it in this process, which saves an interpreter's start."""

    def run(name, argv):
        try:
            return getattr(doctor if name == "doctor" else account, name)(argv)
        except CursordError as error:
            print(error, file=sys.stderr)
            return exit_code(error.code)

    async def command(name, *argv, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(stdin))
        capsys.readouterr()
        status = await trio.to_thread.run_sync(run, name, list(argv))
        return subprocess.CompletedProcess(argv, status, *capsys.readouterr())

    with structlog.testing.capture_logs():  # The in-process daemon would log to the same stdout.
        yield command
