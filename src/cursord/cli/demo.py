"""`cursord demo`: a real client and a real daemon, against a simulated Cursor."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from cursord.api.arguments import Parser
from cursord.api.credentials import PROXY_VARIABLES
from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit
from cursord.api.paths import own_command
from cursord.cli.interrupts import exit_on_signals
from cursord.cli.lifecycle import stop_daemon
from cursord.cli.terminal import styled
from cursord.client import Client
from cursord.sim import Edit, Frame, Read, Run, Say, Shell, Simulator, simulator_thread

PROJECT = {
    "prices.py": "def total(prices, discount):\n    return sum(prices) + discount\n",
    "test_prices.py": (
        "import unittest\n\nfrom prices import total\n\n\n"
        "class Prices(unittest.TestCase):\n"
        "    def test_discount(self):\n"
        "        self.assertEqual(total([10, 20], 5), 25)\n"
    ),
}
TEST = [sys.executable, "-B", "-m", "unittest", "-q"]
FATAL_WORD = "Now "  # The daemon dies as the model is about to say this.
WORD_SECONDS = 0.03  # Slow enough to see the answer stream.
DEADLINE_SECONDS = 60
# Whatever could point the demo at the user's own account, daemon, proxy or service manager.
_NOT_INHERITED = ("CURSOR", "LISTEN_", "NOTIFY_SOCKET", "WATCHDOG_", *PROXY_VARIABLES)


def demo(argv: list[str]) -> int:
    description = "Run a whole turn against a simulated Cursor, and kill the daemon in the middle of it."
    Parser(prog="cursord demo", description=description).parse_args(argv)
    exit_on_signals()
    _narrate("The model here is simulated: it follows a script, and nothing leaves this machine.")
    with simulator_thread() as simulator, _workspace(simulator) as workspace:
        _narrate(f"The client, the daemon and the tools are real. They work in the temporary folder {workspace.parent}")
        killed = _stage(simulator)
        _cursord(
            workspace, "run", "fix the failing test", "--session", "demo", "--yes", "--timeout", str(DEADLINE_SECONDS)
        )
        _cursord(workspace, "journal", "demo")
        if not killed or subprocess.run(TEST, cwd=workspace, capture_output=True).returncode:
            raise CursordError(Code.INTERNAL, "The demo did not go as scripted. Please report its output as a bug.")
        successor = Client(autostart=False).get_status()["pid"]
    _narrate(f"\nProcess {killed[0]} was killed, process {successor} finished its turn, and the test passes.")
    _narrate('For the real thing: cursord login, then cursord run "fix the failing test"')
    return Exit.OK


def _stage(simulator: Simulator) -> list[int]:
    """Script the model and the kill. The list gets the daemon's pid once it is dead."""
    simulator.script(
        [
            _say("I will look at the code first."),
            Read("prices.py"),
            _say("The discount is added where it should be subtracted."),
            Edit("prices.py", "sum(prices) + discount", "sum(prices) - discount"),
            _say(f"That is fixed. {FATAL_WORD}I will run the tests."),
            Shell(shlex.join(TEST)),
            _say("The test passes: total() subtracts the discount."),
        ]
    )
    killed: list[int] = []

    def kill_in_mid_sentence(_: Run, frame: Frame) -> None:
        if not killed and frame.message and frame.message.interaction_update.text_delta.text == FATAL_WORD:
            killed.append(Client(autostart=False).get_status()["pid"])
            _narrate(f"\n\n$ kill -9 {killed[0]}    # the daemon, in mid-turn\n")
            os.kill(killed[0], signal.SIGKILL)

    simulator.before_frame = kill_in_mid_sentence
    return killed


def _say(sentence: str) -> Say:
    *words, last = sentence.split()
    return Say([*(f"{word} " for word in words), last], gap=WORD_SECONDS)


@contextlib.contextmanager
def _workspace(simulator: Simulator) -> Iterator[Path]:
    # Not in TMPDIR, whose path can leave no room for a socket's.
    with tempfile.TemporaryDirectory(prefix="cursord-demo-", dir="/tmp") as folder:
        for name in [name for name in os.environ if name.upper().startswith(_NOT_INHERITED)]:
            del os.environ[name]
        os.environ["CURSORD_HOME"] = os.path.join(folder, "home")
        os.environ["CURSOR_API_BASE_URL"] = simulator.url
        os.environ["CURSOR_ACCESS_TOKEN"] = simulator.token
        workspace = Path(folder, "shop")
        workspace.mkdir()
        for name, text in PROJECT.items():
            (workspace / name).write_text(text)
        try:
            yield workspace
        finally:
            stop_daemon()


def _cursord(workspace: Path, *arguments: str) -> None:
    _narrate(f"\n$ cursord {shlex.join(arguments)}")
    if status := subprocess.run(own_command(*arguments), cwd=workspace, stdin=subprocess.DEVNULL).returncode:
        raise SystemExit(status)


def _narrate(text: str) -> None:
    print(styled(text, "bold", sys.stdout), flush=True)
