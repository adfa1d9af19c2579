"""What every test gets: an environment that cannot reach the user's account or files, and a daemon on request."""

import contextlib
import gc
import os
import re
import select
import signal
import tempfile
from pathlib import Path

import hypothesis
import pytest
import trio.testing

pytest_plugins = ["tests.support.sim"]

# A run gives the same verdict each time. `--hypothesis-profile search` looks further.
hypothesis.settings.register_profile("search", max_examples=5000, deadline=None)
hypothesis.settings.register_profile("steady", derandomize=True, deadline=None, suppress_health_check=["too_slow"])
hypothesis.settings.load_profile("steady")

SCRUBBED = ("CURSOR", "XDG_", "LISTEN_", "NOTIFY_SOCKET", "WATCHDOG_", "JOURNAL_STREAM", "DBUS_", "SSL_CERT_")
NOWHERE = "http://127.0.0.1:1"  # A loopback base URL keeps cursord from contacting anything else.
ORIGINAL_ENVIRON = dict(os.environ)
RUN_MARK = "STARTED_BY_TEST_RUN"  # A variable that the processes of this run inherit, however they detach.


def pytest_collection_finish():
    gc.freeze()  # Or every full collection would walk all the tests and their modules.


def scrub(patch, folder):
    for name in list(os.environ):
        if name.startswith(SCRUBBED) or name.upper().endswith(("_PROXY", "_CA_BUNDLE", "_CA_CERTS")):
            patch.delenv(name)
    patch.delenv("PYTHONUNBUFFERED", raising=False)  # Commands must buffer as they do for users.
    patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # Or each command would compile all that it imports.
    (folder / "user").mkdir()
    patch.setenv("HOME", str(folder / "user"))
    patch.setenv("CURSORD_HOME", str(folder / "home"))
    patch.setenv("CURSOR_API_BASE_URL", NOWHERE)


def kill_daemons_marked(mark):
    """Returns the test that started each. One that is on its way out gets a moment to finish."""
    starters = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):  # It has ended, or is another user's.
            if not re.search(rb"cursord(\.daemon\.background|\0serve)\0", (process / "cmdline").read_bytes()):
                continue
            environ = os.fsdecode((process / "environ").read_bytes()).split("\0")
            if mark in environ:
                with open(os.pidfd_open(int(process.name))) as handle:
                    if not select.select([handle], [], [], 5)[0]:
                        signal.pidfd_send_signal(handle.fileno(), signal.SIGKILL)
                        starters.append([line for line in environ if line.startswith("PYTEST_CURRENT_TEST=")])
    return starters


@pytest.fixture(scope="session", autouse=True)
def scrubbed_session():
    """Covers the fixtures that outlive a test, and fails the run if it leaves a daemon behind."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, pytest.MonkeyPatch.context() as patch:
        scrub(patch, Path(folder))
        patch.setenv(RUN_MARK, folder)
        yield
        assert not kill_daemons_marked(f"{RUN_MARK}={folder}"), "these tests left a daemon running"


@pytest.fixture(scope="session", autouse=True)
def usual_signals():
    """A run under `nohup` or `&` ignores these, and so would every process that a test starts."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler if number == signal.SIGINT else signal.SIG_DFL)


@pytest.fixture(autouse=True)
def home(monkeypatch):
    """CURSORD_HOME, which does not exist yet. It is under /tmp, because tmp_path can be too long for a socket."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        scrub(monkeypatch, Path(folder))
        yield Path(folder, "home")


@pytest.fixture(scope="session")
def original_environ():
    """For installers, which need the user's proxy and registry settings, and for tests on a real account."""
    return dict(ORIGINAL_ENVIRON)


@pytest.fixture
def clock():
    """Time stands still, but for `await daemon.advance(seconds)`."""
    return trio.testing.MockClock()


@pytest.fixture
async def start_daemon(nursery, home):
    """`await start_daemon(environ, config)` gives a LocalDaemon."""
    from tests.support.daemon import LocalDaemon  # Here, so that tests without a daemon do not wait for its imports.

    async def start(environ=None, config=None, *, home=home, **options):
        return await LocalDaemon(nursery, home, environ, config, **options).start()

    return start


@pytest.fixture
def daemon_config():
    """Override this to configure the `daemon` fixture."""
    return


@pytest.fixture
async def daemon(sim, start_daemon, daemon_config):
    """A LocalDaemon, signed in to the `sim` fixture."""
    from tests.support.sim import sim_env

    daemon = await start_daemon(sim_env(sim), daemon_config)
    yield daemon
    with trio.CancelScope(shield=True):
        await daemon.stop()  # Before the simulator goes.


@pytest.fixture
async def spawn_daemon(home):
    """`await spawn_daemon(environ, config)` gives a DaemonProcess."""
    from tests.support.daemon import DaemonProcess

    with contextlib.ExitStack() as stack:

        async def spawn(environ=None, config=None, *, home=home):
            return await stack.enter_context(DaemonProcess(home, environ, config)).start()

        yield spawn


@pytest.fixture
def stop_self_started(home):
    """For tests whose commands start a daemon by themselves."""
    from cursord.cli.lifecycle import stop_daemon

    yield
    stop_daemon()
