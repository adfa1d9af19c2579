"""Faults that the chaos test found, each as the fixed exchange that shows it."""

import pytest

from cursord.sim import Mcp, Pause
from tests.gateway.client import Door, http_client, http_env
from tests.support.sim import sim_env
from tests.support.turns import TOOLS, completed, executed, job, serve


async def test_the_write_of_a_repeated_edit_does_not_make_the_rest_of_its_step_new(sim, start_daemon):
    def read(call_id):
        return {"read_args": {"path": "/w/notes", "tool_call_id": call_id}}

    async def start_edit(run, call_id):
        await run.update(tool_call_started={"call_id": call_id, "tool_call": {"edit_tool_call": {}}})
        return await run.exec(**read(call_id))

    @sim.raw
    async def broken_before_the_write(run):
        await run.checkpoint(self_summary_count=1)
        await start_edit(run, "edit-1")
        await run.exec(**job("deploy", "deploy-1"))
        await run.fail("reset")

    @sim.raw
    async def repeated_under_new_ids(run):
        await start_edit(run, "edit-2")
        await run.exec(write_args={"path": "/w/notes", "file_text": "new", "tool_call_id": "edit-2"})
        await run.exec(**job("deploy", "deploy-2"))
        await run.end_turn()

    client = await (await start_daemon(sim_env(sim), {"turns": {"backoff_seconds": 0}})).connect()
    await client.start("Go.", cwd="/w", tools=TOOLS, capabilities=["read", "write", "edit"])
    events = await serve(client)
    completed(events)
    assert executed(events).count({"job": "deploy"}) == 1


async def hang_up_then_restart(door, sim, chat):
    """The hang-up cancels the turn, and the restart takes with it what the endpoint knew of the request."""
    async with chat.until("Thinking"):
        pass
    await sim.until(lambda: sim.runs[-1].cancelled)
    await door.daemon.settle()
    await door.daemon.restart()
    await door.locate()


@pytest.mark.parametrize("hang_up", ["before the call", "after the call"])
async def test_a_call_is_not_sent_again_after_a_hang_up_and_a_restart(sim, start_daemon, hang_up):
    stalling = False

    def model(prompt):
        if stalling and ("deploy" in prompt.text) == (hang_up == "after the call"):
            return ["Thinking", Pause(60)]
        return "Done." if "deploy" in prompt.text else Mcp("note", {"text": "deploy"})

    sim.model = model
    async with http_client() as http:
        door = await Door(await start_daemon(http_env(sim)), http).locate()
        chat = door.chat("s").user("Go.")
        if hang_up == "after the call":
            assert (await chat.send(keep=False)).arguments == [{"text": "deploy"}]
        stalling = True
        await hang_up_then_restart(door, sim, chat)
        stalling = False
        if hang_up == "before the call":
            assert (await chat.send(keep=False)).arguments == [{"text": "deploy"}]
        assert (await chat.send()).calls == []
