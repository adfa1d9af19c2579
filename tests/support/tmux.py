"""A real terminal: one pane of a tmux server of the test's own."""

import os
import subprocess
import tempfile
import time

import pytest

from tests.support.terminal import PATIENCE


class Tmux:
    def __init__(self, socket):
        self._socket = socket

    def __call__(self, *arguments):
        command = ["tmux", "-u", "-f", os.devnull, "-S", self._socket, *arguments]
        return subprocess.run(command, check=True, capture_output=True, text=True, timeout=PATIENCE).stdout

    def start(self, command, cwd, width=80, height=24):
        """The pane stays after the command, and shows its exit status."""
        script = 'trap : INT; "$@"; echo "exited with $?"; exec cat'
        size = ["-x", str(width), "-y", str(height)]
        self("new-session", "-d", *size, "-c", cwd, "sh", "-c", script, "sh", *command)

    def type(self, text):
        self("send-keys", "-l", "--", text)

    def press(self, *keys):
        self("send-keys", *keys)

    def enter(self, text):
        self.type(f"{text}\r")

    def resize(self, width, height=24):
        self("resize-window", "-x", str(width), "-y", str(height))

    def screen(self):
        return self("capture-pane", "-p")

    def history(self):
        """All that was printed and is still there, as the user would see it by scrolling up."""
        return self("capture-pane", "-p", "-S", "-")

    def until(self, condition):
        """Returns the history once it meets the condition."""
        deadline = time.monotonic() + PATIENCE
        while not condition(history := self.history()):
            assert time.monotonic() < deadline, f"the terminal stays at:\n{history}"
            time.sleep(0.05)
        return history

    def expect(self, text, times=1):
        return self.until(lambda history: history.count(text) >= times)


@pytest.fixture
def tmux(monkeypatch):
    monkeypatch.setenv("LANG", "C.UTF-8")
    for name in ("LC_ALL", "TMUX", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        tmux = Tmux(f"{folder}/socket")
        yield tmux
        if os.path.exists(f"{folder}/socket"):
            tmux("kill-server")
