"""Pointing a daemon at Cursor's SDK, and that at a simulator."""

from cursord.sim import Mcp
from tests.support.interop import ROOT, package, program

SERVER = "custom-user-tools"


def sdk_env(sim):
    return {"CURSOR_API_BASE_URL": sim.url, "CURSOR_API_KEY": sim.auth.api_key()}


def sdk_config(**turns):
    """A config whose default channel is sdk."""
    package("@cursor/sdk")
    return {"sdk": {"dir": str(ROOT), "node": str(program("node"))}, "turns": {"channel": "sdk", **turns}}


def use(tool, **arguments):
    """The model's call of a tool that the channel offers."""
    return Mcp(tool, arguments, SERVER)
