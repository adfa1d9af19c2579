"""What a session remembers of its shell. The values of variables stay with the client, as they may be secrets."""

from typing import Any

import msgspec

from cursord.api.messages import Call, ToolResult
from cursord.channels.setup import Setup


class ShellState(msgspec.Struct, frozen=True, omit_defaults=True):
    """The shell's folder and the names of its variables, as of the latest command."""

    workspace: str = ""  # The rest holds only while the session works there.
    cwd: str = ""  # Empty until a command has left the workspace's root.
    variables: list[str] = []
    seq: int = 0  # Of the latest command that has a result.
    last_id: int = 0  # The highest id of a background shell.

    def folder(self, setup: Setup) -> str:
        """Where the next command starts, unless the model names a folder."""
        carries = "shell_state" in setup.capabilities and self.workspace == setup.cwd
        return (carries and self.cwd) or setup.cwd

    def lost_before(self, setup: Setup, turn_seq: int) -> list[str]:
        """The variables that earlier turns set, and that the client of the turn at `turn_seq` does not have."""
        return [name for name in self.variables if name not in setup.shell_variables] if self.seq < turn_seq else []

    def note(self, setup: Setup, turn_seq: int, *, disoriented: bool) -> str:
        """After a rebuild, a fork or a change of client, the model's last result may not say where the shell is."""
        where = f"The next command starts in {self.folder(setup)}."
        if lost := ", ".join(self.lost_before(setup, turn_seq)):
            return f"The shell was restarted, so earlier changes to these variables are gone: {lost}. {where}"
        return where if disoriented and self.cwd else ""

    def arguments(self, setup: Setup, turn_seq: int, last_id: int, *, inherits_cwd: bool) -> dict[str, Any]:
        """What a client that keeps shell state needs besides the command."""
        if "shell_state" not in setup.capabilities:
            return {}
        told = self.lost_before(setup, turn_seq)  # The model has heard of these ahead of the turn's message.
        arguments = {
            "cwd": self.folder(setup) if inherits_cwd else "",
            "variables": [name for name in self.variables if name not in told],
            "lastShellId": max(self.last_id, last_id),
        }
        return {name: value for name, value in arguments.items() if value}

    def after(self, setup: Setup, call: Call, seq: int, result: ToolResult) -> "ShellState":
        """Of commands that run side by side, the one that was asked last decides the folder.

        Its result is the last that the model reads, in whatever order they finish.
        """
        folder = self.folder(setup)
        if result.get("cause") == "NOT_FOUND" and call.get("arguments", {}).get("cwd") == folder:
            return msgspec.structs.replace(self, cwd=self.cwd and setup.cwd)
        if "shell" not in result:
            return self
        shell = result["shell"]
        if seq > self.seq:
            folder = shell.get("endCwd") or folder
        last_id = max(self.last_id, shell.get("shellId", 0))
        cwd = folder if self.cwd or folder != setup.cwd else ""
        state = ShellState(setup.cwd, cwd, shell.get("variables", []), max(seq, self.seq), last_id)
        return state if "shell_state" in setup.capabilities else ShellState(last_id=last_id)
