"""Subagents and interactions."""

import pytest

from cursord.generated import agent as pb
from cursord.sim import Checkpoint, Fault, Mcp, Plan, Question, Shell, Subagent, SwitchMode, WebSearch
from tests.support.turns import TOOLS, bodies, completed, executed, failure, paths, serve, submit

A = {"job": "a"}
CHILD = {"Look into it.": [Mcp("work", A), "Found: {result}"]}


async def start(client, **params):
    await client.start("Go.", tools=TOOLS, **{"capabilities": ["subagent", "shell"], **params})


async def childs_call(client):
    while (event := await client.event("toolCall"))["session"] == "s":
        assert not event["toolCall"].get("execute")
    return event


async def test_a_subagent_is_a_child_session_whose_calls_go_to_the_parents_owner(sim, client):
    sim.script([Subagent("Look into it."), "It says: {result}"], when=CHILD)
    await start(client, system="Be brief.")
    events = await serve(client)
    assert (completed(events), executed(events)) == ("It says: Found: did a", [A])
    assert "Be brief." in sim.runs[1].prompt.text
    listed = (await client.call("ListSessions", children=True))["sessions"]
    assert sorted(session.get("parent", "") for session in listed) == ["", "s"]
    await client.call("DeleteSession", session="s")
    assert not (await client.call("ListSessions", children=True)).get("sessions")


@pytest.mark.parametrize("ids", ["same", "new"])
async def test_a_restart_rejoins_the_child(sim, daemon, client, ids):
    sim.switches.set(resumed_call_ids=ids)
    sim.script([Subagent("Look into it."), "It says: {result}"], when=CHILD)
    await start(client)
    call = await childs_call(client)
    await daemon.settle()
    await daemon.restart()
    client = await daemon.connect()
    await client.call("Attach", session="s", runTools=True)
    again = await childs_call(client)
    assert again["toolCall"] == {**call["toolCall"], "redelivered": True}
    await submit(client, again, "late")
    assert completed(await client.until()) == "It says: Found: late"
    assert len((await client.call("ListSessions", children=True))["sessions"]) == 2


async def test_a_child_is_cancelled_with_its_parent(sim, client):
    sim.script([Subagent("Look into it.")], when=CHILD)
    await start(client)
    call = await childs_call(client)
    await client.call("CancelTurn", session="s")
    assert (await client.call("GetSession", session=call["session"]))["status"] == "CANCELLED"
    await sim.until(lambda: all(run.cancelled for run in sim.runs))


async def test_explore_is_read_only_and_a_custom_subagent_gets_its_prompt(sim, client):
    sim.script(
        [Subagent("Try it.", "explore"), Subagent("Try it.", "auditor"), "Done."],
        when={"Try it.": [Shell("rm x"), "{result}"]},
    )
    await start(client, project={"subagents": [{"name": "auditor", "prompt": "Audit everything."}]})
    assert len(executed(await serve(client))) == 1
    assert "ask mode" in sim.runs[0].results[0].text
    assert ["Audit everything." in run.prompt.text for run in sim.runs[1:]] == [False, True]


async def test_a_subagent_can_be_resumed_by_its_id_and_no_other_session_can(sim, client):
    await client.turn("Private.", "other")

    @sim.raw
    async def parent(run):
        first = (await run.exec(subagent_args={"tool_call_id": "1", "prompt": "Remember 7319."})).result.success
        await run.exec(subagent_args={"tool_call_id": "2", "prompt": "Recall.", "resume_agent_id": first.agent_id})
        await run.exec(subagent_await_args={"agent_id": first.agent_id})
        await run.exec(subagent_args={"tool_call_id": "3", "prompt": "Leak.", "resume_agent_id": "other"})
        await run.end_turn()

    await start(client)
    completed(await serve(client))
    assert [reply.case for reply in sim.runs[1].execs] == ["success", "success", "complete", "error"]
    assert "7319" in sim.runs[3].prompt.text and len(sim.runs) == 4


async def test_depth_is_capped(sim, client):
    sim.model = lambda prompt: prompt.results[0].text if prompt.results else Subagent("Deeper.")
    await start(client)
    assert "may not nest" in completed(await serve(client))
    assert len(sim.runs) == 3


async def test_a_childs_steps_count_against_the_parents_limit(sim, client):
    sim.script([Subagent("Look into it."), "Done."], when={"Look into it.": [Mcp("work", {"job": n}) for n in "abc"]})
    await start(client, maxSteps=2)
    events = await serve(client)
    assert (failure(events), executed(events)) == ("MAX_STEPS", [A])


@pytest.mark.parametrize("restart_at", ["b", "c"], ids=["in the child", "after the child"])
async def test_a_childs_steps_still_count_after_a_restart(sim, daemon, client, restart_at):
    a, b, c, d = (Mcp("work", {"job": name}) for name in "abcd")
    sim.script([Subagent("Look into it."), c, d, "Done."], when={"Look into it.": [a, b, "Found."]})
    await start(client, maxSteps=4)
    while (event := await client.event("toolCall"))["toolCall"]["arguments"].get("job") != restart_at:
        if event["toolCall"].get("execute"):
            await submit(client, event)
    await daemon.settle()
    await daemon.restart()
    client = await daemon.connect()
    await client.call("Attach", session="s", runTools=True)
    events = await serve(client)
    assert failure(events) == "MAX_STEPS"
    assert executed(events)[-1] == {"job": "c"}


async def test_a_host_with_its_own_task_tool_gets_an_ordinary_call(sim, client):
    sim.script([Subagent("Look into it."), "It says: {result}"])
    await start(client, capabilities=["delegate"])
    assert completed(await serve(client, text="mine")) == "It says: mine"
    assert len(sim.runs) == 1


async def reply(client, **answer):
    event = await client.event("interaction")
    await client.call("Answer", session="s", callId=event["interaction"]["id"], **answer)
    return event["interaction"]


@pytest.mark.parametrize("checkpoints", [True, False], ids=["resume", "rebuild"])
async def test_a_question_is_asked_once_across_a_break(sim, client, checkpoints):
    sim.switches.set(open_call_checkpoints=checkpoints, resumed_call_ids="new")
    sim.script([Question("Which?", ["Red", "Blue"]), "Done."])
    sim.inject("reset", at="tool_call_completed")
    await client.start("Go.", capabilities=["question"])
    asked = await reply(client, choices=[{"questionId": "q1", "optionIds": ["o2"], "text": "navy"}])
    events = await client.until()
    assert [option["label"] for option in asked["arguments"]["questions"][0]["options"]] == ["Red", "Blue"]
    assert completed(events) == "Done."
    assert bodies(events, "interaction") == []
    assert "navy" in sim.runs[1].prompt.text


async def test_an_approved_plan_lifts_plan_mode_for_good(sim, client):
    sim.script([Shell("early"), Plan("# Do it"), Shell("make"), "Done."], "Next.")
    await client.start("Go.", mode="plan", capabilities=["plan", "shell"])
    await reply(client, approved=True)
    events = await serve(client)
    assert [call["command"] for call in executed(events)] == ["make"]
    assert bodies(events, "modeChanged") == [{"mode": "agent"}]
    await client.turn("On.")
    assert [run.request.action.user_message_action.user_message.mode for run in sim.runs] == [
        pb.AGENT_MODE_PLAN,
        pb.AGENT_MODE_AGENT,
    ]


async def test_a_bare_no_to_a_plan_cancels_the_turn(sim, client):
    sim.script([Plan("# Do it"), Shell("make")])
    await client.start("Go.", mode="plan", capabilities=["plan", "shell"])
    await reply(client)
    events = await client.until()
    assert (events[-1]["turnEnded"]["status"], executed(events)) == ("CANCELLED", [])


async def test_f02_a_client_that_cannot_answer_declines_and_still_sees_the_plan(sim, client):
    sim.script([[Question("Which?"), SwitchMode("plan"), WebSearch("news")], Plan("# Do it"), "Done."])
    assert completed(await client.turn("Go.")).split() == ["#", "Do", "it", "Done."]
    assert [result.is_error for result in sim.runs[0].results] == [True] * 4


async def test_after_a_restart_a_childs_result_alone_carries_the_parent_on(sim, daemon, client):
    sim.script([Subagent("Look into it."), "It says: {result}"], when=CHILD)
    await start(client)
    call = await childs_call(client)
    await daemon.settle()
    await daemon.restart()
    watcher = await daemon.connect()
    await watcher.call("Attach", session="s")
    await submit(watcher, call, "late")
    assert completed(await watcher.until()) == "It says: Found: late"


async def test_an_abandoned_family_holds_no_task(clock, sim, daemon):
    await daemon.restart(turns={"park_seconds": 2})
    sim.script([Subagent("Look into it.")], when=CHILD)
    await daemon.call("StartTurn", session="s", text="Go.", tools=TOOLS, capabilities=["subagent"])
    await daemon.advance(3)
    assert len(sim.runs) == 2
    assert (await daemon.call("GetStatus"))["sessions"].get("activeTurns", 0) == 0


@pytest.mark.parametrize("answered", [False, True])
async def test_a_non_blocking_question_does_not_hold_up_a_resumed_turn(sim, client, answered):
    sim.script([Question("Which?", ["x"], run_async=True), Checkpoint(), Fault("reset"), Mcp("work"), "Done."])
    await client.start("Go.", capabilities=["question"], tools=TOOLS)
    asked, call = await client.event("interaction"), await client.event("toolCall")
    if answered:
        await client.call("Answer", session="s", callId=asked["interaction"]["id"], choices=[{"text": "teal"}])
    await submit(client, call)
    completed(await client.until())
    assert await paths(client) == ["start", "resume"]
    assert ("teal" in sim.runs[1].prompt.text) == answered


async def test_an_approved_mode_switch_needs_no_rebuild_after_a_resume(sim, client):
    sim.switches.set(opening_checkpoint=True)
    sim.script([SwitchMode("plan"), "Done."])
    sim.inject("reset", at="tool_call_completed")
    await client.start("Go.", capabilities=["mode_switch"])
    await reply(client, approved=True)
    assert (completed(await client.until()), await paths(client)) == ("Done.", ["start", "resume"])
