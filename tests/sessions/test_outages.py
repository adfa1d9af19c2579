"""Retries with default settings: patient while nothing is being spent, strict when it is, and always visible."""

import pytest
import trio

from cursord.sim import Fault, Mcp, Say, Subagent, Wait
from tests.support.daemon import settle
from tests.support.turns import TOOLS, bodies, completed, executed, failure, job, one_turn, paths, serve, submit

A = {"job": "a"}
ALWAYS = 10**6
LOOK = "Look into it."


@pytest.fixture
def daemon_config():
    return {}


async def pass_time(daemon, clock, seconds):
    """In strides, since an outage's timers do not need every second."""
    for _ in range(seconds // 10):
        await daemon.settle()
        clock.jump(10)
    await daemon.settle()


async def status(client):
    return (await client.call("GetSession", session="s")).get("status", "unfinished")


def fired(sim):
    return ALWAYS - sim.injections[-1].times


async def begin_outage(sim, client, fault="unavailable"):
    """Returns the call that is running as the service goes away."""
    sim.script([Mcp("work", A), "Done."])
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await sim.until(lambda: any(b"tool-call" in each for each in sim.runs[0].checkpoints))
    await settle()
    sim.inject(fault, times=ALWAYS)
    sim.connections[-1].drop()
    return call


@pytest.mark.parametrize("fault", ["unavailable", "reset"])
async def test_an_outage_of_minutes_is_sat_out_and_shown(clock, sim, daemon, client, fault):
    await submit(client, await begin_outage(sim, client, fault))
    await pass_time(daemon, clock, 300)
    sim.injections.clear()
    await pass_time(daemon, clock, 20)
    events = await serve(client)
    assert completed(events) == "Done."
    assert executed(events) == []
    waits = [retry for retry in bodies(events, "retrying") if "until" in retry]
    assert 2 <= len(waits) <= 12
    assert waits[-1]["until"] - waits[-1]["since"] == pytest.approx(600)


async def test_an_outage_fails_the_turn_after_ten_minutes_and_invites_no_repeat(clock, sim, daemon, client):
    await submit(client, await begin_outage(sim, client))
    await pass_time(daemon, clock, 570)
    assert await status(client) == "unfinished"
    await pass_time(daemon, clock, 70)
    error = (await client.until())[-1]["turnEnded"]["error"]
    assert "`cursord retry`" in error["message"]
    assert not error.get("retryable")


@pytest.mark.parametrize("fault", ["unavailable", "allowance_spent"])
async def test_no_failure_of_cursors_stops_a_running_tool(clock, sim, daemon, client, fault):
    await daemon.restart(turns={"outage_seconds": 30})
    client = await daemon.connect()
    call = await begin_outage(sim, client, fault)
    await pass_time(daemon, clock, 80)
    assert (await client.event("notice"))["notice"]["code"] == "WAITING_FOR_TOOLS"
    assert await status(client) == "unfinished"
    sim.injections.clear()
    await submit(client, call, "built")
    await pass_time(daemon, clock, 20)
    events = await client.until()
    assert bodies(events, "toolResult")[0]["text"] == "built"
    assert events[-1]["turnEnded"]["status"] == ("COMPLETED" if fault == "unavailable" else "FAILED")


async def test_a_run_that_stalls_while_it_is_parked_is_given_up_five_minutes_after_the_result(
    clock, sim, daemon, client
):
    sim.script([Mcp("work", A), "Done."])
    sim.inject("heartbeats", after="mcp_args")
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await pass_time(daemon, clock, 320)
    await submit(client, call)
    await pass_time(daemon, clock, 290)
    assert len(sim.runs) == 1
    await pass_time(daemon, clock, 30)
    assert completed(await client.until()) == "Done."


async def test_a_first_request_that_cannot_reach_cursor_fails_quickly(clock, sim, daemon, client):
    sim.inject("drop", times=ALWAYS)
    await client.start("Go.")
    await daemon.advance(10)
    assert await status(client) == "FAILED"


@pytest.mark.parametrize(("channel", "point"), [("agent", "partial_tool_call"), ("inference", "tool_call_part")])
async def test_a_break_while_the_model_writes_a_call_costs_an_attempt(clock, sim, daemon, client, channel, point):
    sim.switches.inference_enabled = True
    sim.script([Mcp("work", A), "Done."])
    sim.inject("reset", after=point, times=ALWAYS)
    await client.start("Go.", tools=TOOLS, channel=channel)
    await pass_time(daemon, clock, 60)
    assert await status(client) == "FAILED"
    assert fired(sim) == 4


async def test_a_checkpoint_that_opens_each_run_does_not_prolong_an_outage(clock, sim, daemon):
    await daemon.restart(turns={"outage_seconds": 30})
    sim.switches.set(opening_checkpoint=True)
    sim.inject("reset", "text_delta", times=ALWAYS)
    client = await daemon.connect()
    await client.start("Go.")
    await pass_time(daemon, clock, 80)
    assert await status(client) == "FAILED"


async def test_a_withdrawn_call_does_not_renew_the_attempts(clock, sim, daemon, client):
    async def withdraws(run):
        await run.say("Hm.")
        await run.abort(await run.start_exec(**job("a", f"c{len(sim.runs)}")))
        await trio.sleep(1)
        await run.fail("reset")

    for _ in range(8):
        sim.raw(withdraws)
    await client.start("Go.", tools=TOOLS)
    await pass_time(daemon, clock, 120)
    assert failure(await client.until()) == "INTERRUPTED"
    assert len(sim.runs) == 4


async def test_a_subagents_outage_is_shown(clock, sim, daemon, client):
    sim.script([Subagent(LOOK), "Done."], when={LOOK: [Fault("error", "unavailable", times=2), Say("Found.")]})
    await client.start("Go.", capabilities=["subagent"])
    await pass_time(daemon, clock, 40)
    events = await client.until()
    assert completed(events) == "Done."
    assert any("retrying" in event and event["session"] != "s" for event in events)


async def test_a_wait_for_a_command_whose_client_has_gone_opens_no_more_runs(clock, sim, daemon):
    await daemon.restart(turns={"park_seconds": 10})
    sim.script([Wait(shell=1, seconds=600), "Done."])
    client = await daemon.connect()
    await client.start("Go.", capabilities=["shell", "background"])
    await client.event("toolCall")
    client.close()
    await pass_time(daemon, clock, 50)
    assert len(sim.runs) == 1
    assert not (await daemon.call("GetStatus"))["sessions"].get("activeTurns")


async def test_a_result_does_not_make_a_missing_blob_forgotten(clock, sim, daemon, client):
    @sim.raw
    async def loses_a_blob(run):
        await run.checkpoint(turns=await one_turn(run))
        await run.start_exec(**job("a", "c1"))
        await trio.sleep(1)
        await run.get_blob(b"x" * 32)

    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await daemon.advance(2)
    await submit(client, call)
    await client.until()
    assert await paths(client) == ["start", "wait", "rebuild"]
