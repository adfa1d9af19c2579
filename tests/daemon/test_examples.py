"""The examples in docs/, and turns that outlive the daemon that began them."""

import contextlib
import json
import re
import sys
from pathlib import Path

import pytest
import trio

from cursord.sim import Fault, Mcp
from tests.daemon.grpc_client import GrpcClient
from tests.support.daemon import answer
from tests.support.sim import sim_env

DOCS = Path(__file__).parents[2] / "docs"
BUFFER_TOOL = {"name": "current_buffer", "inputSchema": {"type": "object"}}


def examples(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", (DOCS / "reference/control-api.md").read_text())


async def output(*command):
    return (await trio.run_process(command, capture_stdout=True)).stdout.decode()


async def neovim(command):
    """Runs the command over an unsaved buffer, and returns what the plugin shows once the turn has ended."""
    steps = (
        f"luafile {DOCS / 'examples/nvim.lua'}",
        "call setline(1, ['unsaved', 'wörds'])",
        "lua vim.notify = function(message) io.stdout:write(message) vim.cmd('qall!') end",
        "autocmd User CursordTurnEnded call writefile(getbufline(bufnr('$'), 1, '$'), $HOME .. '/shown') | qall!",
        command,
    )
    assert await output("nvim", "--headless", "--clean", "-n", *(f"+{step}" for step in steps)) == ""
    return (Path.home() / "shown").read_text()


async def test_the_python_example(sim, daemon):
    sim.script([Mcp("weather", {}), "It is {result}."])
    (program,) = examples("python")
    assert await output(sys.executable, "-c", program) == "It is 4 C, rain."


@pytest.mark.interop
@pytest.mark.parametrize("command", examples("sh"), ids=["nc", "grpcurl"])
async def test_the_shell_examples(daemon, command):
    reply = json.loads(await output("sh", "-c", command))
    assert reply.get("result", reply)["socket"] == daemon.socket


@pytest.mark.interop
async def test_neovim_streams_an_answer_and_serves_its_buffer(sim, daemon):
    sim.script(["Looking. ", Mcp("current_buffer", {}), "It says:\n{result}"])
    assert await neovim("Cursord What is this?") == "> What is this?\n\nLooking. It says:\nunsaved\nwörds\n\n\n"


@pytest.mark.interop
async def test_a_turn_started_over_grpc_is_watched_over_jsonrpc_and_answered_from_neovim(sim, daemon):
    sim.script([Mcp("current_buffer", {}), "It says {result}"])
    watcher = await daemon.connect()
    await watcher.call("Attach", session="shared")
    with contextlib.closing(GrpcClient(daemon.socket)) as starter:
        await starter.call("StartTurn", session="shared", text="Read it", tools=[BUFFER_TOOL])
    assert "It says unsaved\nwörds" in await neovim("CursordAttach shared")
    events = await watcher.until()
    assert (answer(events), events[-1]["turnEnded"]["status"]) == ("It says unsaved\nwörds", "COMPLETED")


async def test_restart_loses_no_turn_and_the_log_holds_no_secret(sim, spawn_daemon, home, stop_self_started):
    sim.script([Mcp("restart", {}), "Done."])
    daemon = await spawn_daemon(sim_env(sim), {"daemon": {"log_level": "debug"}})
    client = await daemon.connect()
    await client.start("a private question", tools=[{"name": "restart"}])
    called = await client.event("toolCall")
    assert (await daemon.run("restart")).returncode == 0
    client = await daemon.connect()
    await client.call("Attach", session="s", afterSeq=called["seq"], runTools=True)
    await client.call("SubmitToolResult", session="s", callId=called["toolCall"]["id"], text="a private result")
    assert answer(await client.until()) == "Done."
    assert "a private result" in sim.runs[-1].prompt.text
    assert (await client.call("GetStatus"))["pid"] != daemon.process.pid
    logged = daemon.log.read_text() + (home / "cursord.log").read_text()
    assert "turn ended" in logged and "private" not in logged and sim.token not in logged


@pytest.mark.interop
async def test_neovim_takes_back_withdrawn_text(sim, daemon):
    sim.script(["One\ntwo. ", Fault("eof"), "Three."])
    assert await neovim("Cursord Count") == "> Count\n\nOne\ntwo. Three.\n\n\n"
    client = await daemon.connect()
    (session,) = (await client.call("ListSessions"))["sessions"]
    await client.call("Attach", session=session["session"])
    assert any("retracted" in event for event in await client.until())
