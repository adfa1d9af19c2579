"""Several clients on one session, and what a restart leaves of it."""

import pytest
import trio

from cursord.sessions import watcher
from cursord.sim import Checkpoint, Fault, Mcp, Pause, Say
from tests.support.rpc import RpcError, answer
from tests.support.sim import sim_env
from tests.support.turns import TOOLS, bodies, completed, executed, paths, serve, submit, work

A = {"job": "a"}


@pytest.fixture
async def parked(sim, daemon, client):
    """The event of a call that `client` has been given and has not answered."""
    sim.script([Mcp("work", A), "Got: {result}"], "Next.")
    await client.start("Go.", tools=TOOLS, cwd="/src")
    call = await client.event("toolCall")
    await sim.until(lambda: sim.runs[0].checkpoints)
    await daemon.settle()
    return call


async def attach(daemon, **params):
    client = await daemon.connect()
    await client.call("Attach", session="s", **params)
    return client


async def code_of(request):
    with pytest.raises(RpcError) as refusal:
        await request
    return refusal.value.code


async def test_watchers_see_the_same_events_and_execute_nothing(daemon, client, parked):
    watchers = [await attach(daemon) for _ in range(3)]
    await submit(client, parked)
    live = [await each.until() for each in watchers]
    replayed = await (await attach(daemon, runTools=True)).until()
    assert live == [replayed] * 3
    assert (executed(replayed), len(bodies(replayed, "toolCall"))) == ([], 1)


async def test_the_next_owner_gets_an_unanswered_call_whatever_its_after_seq(daemon, client, parked):
    client.close()
    heir = await attach(daemon, runTools=True, afterSeq=10**6)
    again = await heir.event()
    assert again == {**parked, "toolCall": {**parked["toolCall"], "redelivered": True}}
    await submit(heir, again)
    assert completed(await heir.until()) == "Got: done"


async def test_a_call_is_redelivered_only_if_another_client_may_have_run_it(sim, daemon, client):
    sim.script([Mcp("work", A)])
    await client.call("StartTurn", session="s", text="Go.", tools=TOOLS)
    await (await attach(daemon)).event("toolCall")
    marks = []
    for owner in ("ada", "ada", "bob", "ada"):
        await daemon.restart()
        call = await (await attach(daemon, runTools=True, owner=owner)).event("toolCall")
        marks.append(call["toolCall"].get("redelivered", False))
    assert marks == [False, False, True, True]


async def test_the_tools_pass_to_a_newcomer_and_back_when_it_leaves(sim, daemon):
    sim.script([Mcp("work", A), Mcp("work", {"job": "b"}), "Done."])
    first = await attach(daemon, runTools=True, owner="first")
    await first.call("StartTurn", session="s", text="Go.", tools=TOOLS)
    call = await first.event("toolCall")
    second = await attach(daemon, runTools=True, owner="second", afterSeq=call["seq"])
    await submit(first, call)
    watched = await first.until("toolCall")
    assert (bodies(watched, "ownerChanged"), executed(watched)) == ([{"owner": "second"}], [])
    second.close()
    assert executed(await serve(first)) == [{"job": "b"}]


async def test_taking_over_from_another_folder_needs_confirmation(daemon, parked):
    assert await code_of(attach(daemon, runTools=True, cwd="/elsewhere")) == "OTHER_FOLDER"
    heir = await attach(daemon, runTools=True, cwd="/elsewhere", anyFolder=True)
    assert executed(await heir.until("toolCall")) == [A]


async def test_a_busy_session_refuses_a_second_turn_until_it_is_cancelled(daemon, client, parked):
    assert await code_of(daemon.call("StartTurn", session="s", text="Me too.")) == "SESSION_BUSY"
    await daemon.call("CancelTurn", session="s")
    assert (await client.until())[-1]["turnEnded"]["status"] == "CANCELLED"
    assert completed(await work(client)) == "Next."


@pytest.mark.parametrize("restart", [False, True])
async def test_f47_a_turn_with_no_owner_gives_way_to_a_new_one(sim, daemon, client, parked, restart):
    client.close()
    await (daemon.restart() if restart else daemon.settle())
    observer = await attach(daemon)
    await daemon.settle()
    assert len(sim.runs) == 1, "watching revives nothing"
    await observer.call("StartTurn", session="s", text="Never mind.")
    old = await observer.until()
    assert (old[-1]["turnEnded"]["status"], bodies(old, "toolResult")[0]["cause"]) == ("CANCELLED", "UNKNOWN")
    assert completed(await observer.until())
    assert "outcome is unknown" in sim.runs[-1].prompt.text


async def test_after_a_restart_a_result_alone_carries_the_turn_on(sim, daemon, parked):
    await daemon.restart()
    await submit(observer := await attach(daemon), parked, "late")
    assert completed(await observer.until()) == "Got: late"
    assert sim.runs[1].action == "resume_action"


async def test_a_run_parked_too_long_is_closed_and_a_result_hours_later_continues(clock, sim, daemon):
    await daemon.restart(turns={"park_seconds": 20}, network={})
    client = await daemon.connect()
    sim.script([Mcp("work", A), "Got: {result}"])
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await daemon.advance(21)
    assert sim.runs[0].ending == "client_reset"
    clock.jump(5 * 3600)
    await daemon.settle()
    await submit(client, call, "at last")
    await daemon.advance(10)
    assert completed(await client.until()) == "Got: at last"
    assert await paths(client) == ["start", "wait", "resume"]


async def test_sigkill_in_mid_answer_loses_nothing_and_repeats_nothing(sim, spawn_daemon):
    sim.script([Mcp("work", A), Say("One. "), Checkpoint(), Say("Two. "), Pause(60)])
    daemon = await spawn_daemon(sim_env(sim))
    client = await daemon.connect()
    await client.start("Go.", tools=TOOLS)
    events = await serve(client, until="text")
    while "Two" not in answer(events):
        events.append(await client.event())
    daemon.kill()
    sim.script([Mcp("work", A), Say("One. "), Checkpoint(), Say("Two. "), Say("Three.")])
    await daemon.start()
    events += await serve(await attach(daemon, runTools=True, afterSeq=events[-1]["seq"]))
    assert (completed(events), executed(events)) == ("One. Two. Three.", [A])
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))


async def test_a_turn_that_cursor_has_ended_is_not_run_again_after_a_restart(clock, sim, daemon, client):
    sim.script("The answer.")
    sim.inject("heartbeats", at="end")
    await client.start("Go.")
    await daemon.settle()
    await daemon.restart()
    assert completed(await (await attach(daemon, runTools=True)).until()) == "The answer."
    assert len(sim.runs) == 1


async def test_a_watcher_that_never_reads_slows_nothing_and_misses_nothing(sim, daemon, client, monkeypatch):
    monkeypatch.setattr(watcher, "MAX_QUEUED", 4)
    slow, turn = await attach(daemon), trio.Semaphore(0)

    @sim.raw
    async def floods(run):
        for number in range(60):
            await run.say(f"{number:<100000}")
            await turn.acquire()
        await run.end_turn()

    await client.start("Go.")
    seen = []
    for _ in range(60):
        seen += await client.until("text")
        turn.release()
    assert await slow.until() == seen + await client.until()


async def test_repeating_start_turn_after_a_restart_wakes_the_turn(sim, daemon, client):
    sim.script(["Half", Fault("heartbeats"), " done."])
    await client.start("Go.", requestId="r")
    await client.event("text")
    await daemon.restart()
    await daemon.call("StartTurn", session="s", text="Go.", requestId="r")
    assert completed(await (await attach(daemon)).until()) == "Half done."
