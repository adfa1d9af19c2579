"""What the daemon itself holds back: changes in a read-only mode, and a command behind an unfinished edit."""

import pytest

from cursord.sim import Delete, Edit, Mcp, Read, Shell, Subagent, Write
from tests.support.turns import bodies, completed, serve, submit

CAPABILITIES = ["read", "write", "edit", "delete", "shell", "subagent"]


@pytest.mark.parametrize("channel", ["agent", "inference"])
@pytest.mark.parametrize("mode", ["ask", "plan"])
async def test_ask_and_plan_mode_refuse_changes_and_allow_reads(sim, client, mode, channel):
    sim.switches.inference_enabled = True
    tools = [{"name": "push", "readOnly": False}, {"name": "log", "readOnly": True}]
    writes = {
        "agent": [Write("a", "b"), Edit("a", "b", "c")],
        "inference": [
            Mcp("write", {"path": "a", "content": "b"}),
            Mcp("edit", {"path": "a", "oldText": "b", "newText": ""}),
        ],
    }
    changes = [Shell("rm a"), *writes[channel], Delete("a"), Mcp("push")]
    sim.script([changes, [Read("a"), Mcp("log")], "Done."])
    await client.start("Go.", mode=mode, channel=channel, cwd="/src", capabilities=CAPABILITIES, tools=tools)
    events = await serve(client)
    completed(events)
    assert sorted(call["name"] for call in bodies(events, "toolCall")) == ["log", "read"]
    assert [notice["code"] for notice in bodies(events, "notice")] == ["REFUSED_BY_MODE"] * 5


async def test_a_subagent_of_a_read_only_turn_is_read_only(sim, client):
    sim.script([Subagent("Look."), "Done."], when={"Look.": [Shell("rm a"), "Refused."]})
    await client.start("Go.", mode="ask", cwd="/src", capabilities=CAPABILITIES)
    events = await serve(client)
    assert [call["name"] for call in bodies(events, "toolCall")] == ["subagent"]
    assert [notice["code"] for notice in bodies(events, "notice")] == ["REFUSED_BY_MODE"]


async def test_a_write_that_never_comes_does_not_hold_a_command_for_ever(clock, sim, daemon, client):
    @sim.raw
    async def never_writes(run):
        await run.update(tool_call_started={"call_id": "c1", "tool_call": {"edit_tool_call": {}}})
        await run.exec(read_args={"path": "/src/a", "tool_call_id": "c1"})
        await run.exec(shell_args={"command": "make", "tool_call_id": "c2"})

    await client.start("Go.", cwd="/src", capabilities=CAPABILITIES)
    await submit(client, await client.event("toolCall"))
    await daemon.advance(9)
    assert (await client.call("GetSession", session="s"))["seq"] == 4
    await daemon.advance(2)
    assert (await client.event("toolCall"))["toolCall"]["name"] == "shell"
