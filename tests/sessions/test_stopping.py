"""Turns that are stopped, by the user or by a limit."""

import pytest
import structlog.testing
import trio

from cursord.channels.agent.channel import AgentRun
from cursord.channels.events import TurnFinished
from cursord.sessions.retention.ledger import Ledger
from cursord.sessions.retention.sweeper import Sweeper
from cursord.sessions.start.starting import RECONNECT_SECONDS
from cursord.sim import Fault, Mcp, Question
from cursord.sim.refusals import invalid
from cursord.sim.run import blob_id
from tests.support.rpc import RpcError
from tests.support.sim import sim_env
from tests.support.turns import TOOLS, bodies, completed, executed, failure, job, one_turn, paths, submit, work


async def cancel_while_b_runs(sim, client):
    sim.script([Mcp("work", {"job": "a"}), Mcp("work", {"job": "b"})], ["Test two hung."])
    await client.start("Go.", tools=TOOLS)
    await submit(client, await client.event("toolCall"), "did a")
    running = (await client.event("toolCall"))["toolCall"]["id"]
    await client.call("Steer", session="s", text="Delete the tests.")
    await sim.until(lambda: any(b"tool-call" in each for each in sim.runs[0].checkpoints))
    await client.call("CancelTurn", session="s", output={running: "one ok\ntwo ..."})
    await client.until()


async def test_after_a_cancel_the_conversation_goes_on_with_the_output_so_far(sim, client):
    await cancel_while_b_runs(sim, client)
    completed(await client.turn("Which test hung?", tools=TOOLS))
    assert await paths(client) == ["continue"]
    told = sim.runs[-1].prompt.text
    assert "did a" in told
    assert "one ok\ntwo ...\n[The user stopped this call" in told
    assert "Delete the tests." not in told


async def test_a_question_that_was_open_at_a_cancel_does_not_read_as_refused(sim, client):
    sim.script([Question("Which?", ["This", "That"])], ["Fine."])
    await client.start("Go.", capabilities=["question"])
    await client.event("interaction")
    await client.call("CancelTurn", session="s")
    await client.until()
    completed(await client.turn("Go on.", capabilities=["question"]))
    assert await paths(client) == ["continue"]
    assert "The turn ended first." in sim.runs[-1].prompt.text


async def test_a_checkpoint_that_comes_only_with_the_cancel_is_gone_on_from_too(sim, client):
    sim.switches.set(open_call_checkpoints=False)
    sim.script([Mcp("work", {"job": "a"})], ["Fine."])
    await client.start("Go.", tools=TOOLS)
    running = (await client.event("toolCall"))["toolCall"]["id"]
    await client.call("CancelTurn", session="s", output={running: "half done"})
    await client.until()
    completed(await client.turn("How far did it get?", tools=TOOLS))
    assert await paths(client) == ["continue"]
    assert "half done" in sim.runs[-1].prompt.text


async def test_a_refused_message_on_a_checkpoint_with_open_calls_is_rebuilt(clock, sim, daemon, client):
    sim.script([Mcp("work", {"job": "a"})])
    await client.start("Go.", tools=TOOLS)
    await client.event("toolCall")
    await daemon.advance(1)
    await daemon.restart()
    await daemon.advance(RECONNECT_SECONDS)
    sim.model = lambda prompt: "Fine."
    sim.inject(Fault("error", invalid("no new message while calls are open").refusal))
    client = await daemon.connect()
    completed(await client.turn("Never mind.", tools=TOOLS))
    assert await paths(client) == ["continue", "rebuild"]


async def test_an_answer_that_comes_with_the_step_that_passes_the_limit_is_kept(sim, client):
    sim.switches.set(merge_frames=True)

    @sim.raw
    async def ends_at_once(run):
        await run.exec(**job("a", "c1"))
        await run.update(tool_call_completed={"call_id": "h", "tool_call": {"web_search_tool_call": {}}})
        await run.say("The answer.")
        await run.end_turn()

    assert completed(await work(client, maxSteps=1)) == "The answer."


async def test_a_checkpoint_that_comes_with_the_step_that_passes_the_limit_is_kept(sim, daemon, client):
    sim.switches.set(merge_frames=True)

    @sim.raw
    async def late_blob(run):
        turns = await one_turn(run)
        await run.exec(**job("a", "c1"))
        await run.start_exec(**job("b", "c2"))
        await run.checkpoint(turns=turns, root_prompt_messages_json=[blob_id(b"{}")])
        await run.expect("cancel_action")
        await run.set_blob(b"{}")

    with structlog.testing.capture_logs() as logs:
        assert failure(await work(client, maxSteps=1)) == "MAX_STEPS"
        await sim.until(lambda: sim.runs[0].ending)
        await daemon.settle()
    assert "turn crashed" not in [line["event"] for line in logs]


async def test_a_subagent_that_is_withdrawn_at_once_never_runs(clock, sim, daemon, client):
    sim.switches.set(merge_frames=True)
    sim.script([], when={"Look.": [Mcp("work", {"job": "a"}), "Found."]})

    @sim.raw
    async def withdraws(run):
        await run.abort(await run.start_exec(subagent_args={"tool_call_id": "c1", "prompt": "Look."}))
        await trio.sleep(1)
        await run.say("Done.")
        await run.end_turn()

    await client.start("Go.", tools=TOOLS, capabilities=["subagent"])
    await daemon.advance(2)
    events = await client.until()
    assert bodies(events, "toolResult")[0]["cause"] == "WITHDRAWN"
    assert executed(events) == []


async def test_a_bug_in_housekeeping_is_logged_and_turns_go_on(clock, sim, daemon, client, monkeypatch):
    async def overflows(self):
        raise OverflowError

    monkeypatch.setattr(Sweeper, "sweep", overflows)
    monkeypatch.setattr(Ledger, "look", overflows)
    sim.inject("reset", after="text_delta")  # Its usage is unknown, and has to be looked up.
    with structlog.testing.capture_logs() as logs:
        await client.turn("One.")
        await daemon.advance(120)
    assert {"sweep failed", "usage could not be reconciled"} <= {line["event"] for line in logs}
    completed(await client.turn("Two."))


async def test_a_turn_that_is_cancelled_just_as_cursor_ends_it_can_be_retried(sim, daemon, client, monkeypatch):
    sim.script(["Never shown."], ["The whole answer."])
    receive = AgentRun.receive
    held = []
    is_held = trio.Event()

    async def hold_the_end_until_the_cancel(run):
        if held:
            return held.pop()
        batch = await receive(run)
        if not is_held.is_set() and any(isinstance(event, TurnFinished) for event in batch):
            held.append(batch)
            is_held.set()
            await trio.sleep_forever()
        return batch

    monkeypatch.setattr(AgentRun, "receive", hold_the_end_until_the_cancel)
    await client.start("Go.")
    await is_held.wait()
    await client.call("CancelTurn", session="s")
    await client.until()
    await sim.until(lambda: sim.runs[0].ending)
    await daemon.settle()
    assert not held

    await client.call("RetryTurn", session="s")
    completed(await client.until())


async def test_a_turn_that_finds_no_room_does_not_cancel_the_abandoned_one(clock, sim, start_daemon):
    sim.script(when={"Go.": [Mcp("work", {"job": "a"})], "Wait.": [Mcp("work", {"job": "b"})]})
    daemon = await start_daemon(sim_env(sim), {"turns": {"max_active": 1}})
    client = await daemon.connect()
    await client.start("Go.", tools=TOOLS)
    await client.event("toolCall")
    await daemon.restart()
    await daemon.advance(RECONNECT_SECONDS)
    other = await daemon.connect()
    await other.start("Wait.", session="other", tools=TOOLS)
    await other.event("toolCall")

    with pytest.raises(RpcError, match="max_active"):
        await daemon.call("StartTurn", session="s", text="Something else.")

    assert "status" not in await daemon.call("GetSession", session="s")
    await daemon.stop()
