"""Pointing a daemon at Cursor's SDK, and that at a simulator."""

import contextlib
import os
from pathlib import Path

from cursord.sim import Mcp
from tests.support.interop import ROOT, package, program

SERVER = "custom-user-tools"
OTHER_NODE = os.environ.get("INTEROP_NODE")  # To try another release than the pinned one.


def sdk_env(sim):
    return {"CURSOR_API_BASE_URL": sim.url, "CURSOR_API_KEY": sim.auth.api_key()}


def sdk_config(**turns):
    """A config whose default channel is sdk."""
    package("@cursor/sdk")
    return {"sdk": {"dir": str(ROOT), "node": OTHER_NODE or str(program("node"))}, "turns": {"channel": "sdk", **turns}}


def sdk_children(daemon_pid):
    """The ids of the SDK's processes that a daemon has started."""
    found = []
    for children in Path(f"/proc/{daemon_pid}/task").glob("*/children"):
        with contextlib.suppress(OSError):  # A thread or a process has just ended.
            pids = children.read_text().split()
            found += [int(pid) for pid in pids if b"child.mjs" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    return found


def use(tool, **arguments):
    """The model's call of a tool that the channel offers."""
    return Mcp(tool, arguments, SERVER)
