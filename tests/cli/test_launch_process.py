"""To its caller and its terminal, a launched host behaves as if it ran directly."""

import contextlib
import os
import select
import signal
import subprocess
import sys

import pytest

LAUNCHER = """
import os, sys
from cursord.cli.launch import process
sys.exit(process.exit_as(process.run(sys.argv[1:], os.environ, lambda: os.write(2, b"."))))
"""
# It names each signal that it gets, and suspends itself as a full-screen program does.
HOST = """
import os, signal
awaited = {signal.SIGINT, signal.SIGTERM, signal.SIGTSTP, signal.SIGUSR2}
signal.pthread_sigmask(signal.SIG_BLOCK, awaited)
print("ready", flush=True)
while (number := signal.sigwait(awaited)) != signal.SIGTERM:
    if number == signal.SIGTSTP:
        os.kill(os.getpid(), signal.SIGSTOP)
    print(number.name, flush=True)
raise SystemExit(3)
"""


def start(*command, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen([sys.executable, "-c", LAUNCHER, *command], process_group=0, text=True, **pipes, **options)


def await_tick(launcher):
    assert os.read(launcher.stderr.fileno(), 65536).endswith(b".")


@pytest.fixture
def launcher():
    with start(sys.executable, "-I", "-S", "-c", HOST) as process:
        assert process.stdout.readline() == "ready\n"
        await_tick(process)
        yield process
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def test_a_signal_to_the_launcher_reaches_the_host_which_decides_the_status(launcher):
    launcher.send_signal(signal.SIGINT)
    assert launcher.stdout.readline() == "SIGINT\n"
    launcher.terminate()
    assert launcher.wait() == 3


def test_a_signal_to_the_group_such_as_ctrl_c_reaches_the_host_once(launcher):
    launcher.send_signal(signal.SIGSTOP)  # So that a second signal could not merge with the first.
    os.waitpid(launcher.pid, os.WUNTRACED)
    os.killpg(launcher.pid, signal.SIGINT)
    assert launcher.stdout.readline() == "SIGINT\n"
    if select.select([launcher.stderr], [], [], 0)[0]:
        await_tick(launcher)
    launcher.send_signal(signal.SIGCONT)
    await_tick(launcher)
    await_tick(launcher)  # By the second, it has dealt with the signal.

    launcher.send_signal(signal.SIGUSR2)
    assert launcher.stdout.readline() == "SIGUSR2\n"


def test_the_launcher_is_suspended_and_resumed_with_the_host(launcher):
    os.killpg(launcher.pid, signal.SIGTSTP)
    assert os.WIFSTOPPED(os.waitpid(launcher.pid, os.WUNTRACED)[1])
    launcher.send_signal(signal.SIGCONT)
    assert launcher.stdout.readline() == "SIGTSTP\n"


def test_killing_the_launcher_kills_the_host(launcher):
    launcher.kill()
    assert launcher.stdout.read() == ""  # The host held it open.


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_launcher_dies_of_the_signal_that_killed_the_host(number):
    with start("sh", "-c", f"kill -{number.value} $$") as process:
        assert process.wait() == -number


def test_the_host_gets_the_callers_input_descriptors_and_ignored_signals():
    extra, filled = os.pipe()
    os.write(filled, b"extra\n")
    os.close(filled)
    script = f"kill -HUP $$; cat - /dev/fd/{extra}"
    options = {"pass_fds": [extra], "preexec_fn": lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)}
    with start("sh", "-c", script, stdin=subprocess.PIPE, **options) as process:
        os.close(extra)
        assert process.communicate("typed\n")[0] == "typed\nextra\n"
