"""What the real service is known to do with checkpoints, waits and answers."""

import pytest
import trio

from cursord.sim import Fault, Mcp, Say, Think, play
from tests.support.turns import TOOLS, bodies, completed, executed, failure, in_order, one_turn, paths, submit, work

A, B = {"job": "a"}, {"job": "b"}
MARKUP = "<|tool_calls_begin|><|tool_call_begin|>\nread<|tool_sep|>a.py".replace("|", "\uff5c").replace("_", "\u2581")


async def test_a_failure_after_the_opening_checkpoint_does_not_lose_the_question(sim, client):
    sim.script("Asked: {request}")
    for question, first_path in (("One?", "start"), ("Two?", "continue")):
        sim.inject("overloaded", after="checkpoint")
        assert completed(await client.turn(question)) == f"Asked: {question}"
        assert await paths(client) == [first_path, "repeat"]


async def test_turns_for_prepended_history_are_not_taken_for_the_question(sim, client):
    @sim.raw
    async def stores_history_alone(run):
        (earlier,) = run.request.action.user_message_action.prepend_user_messages
        run.request.action.user_message_action.user_message.CopyFrom(earlier)
        await run.checkpoint(turns=await one_turn(run))
        await run.fail("overloaded")

    sim.script("Asked: {request}")
    assert completed(await client.turn("Two?", history=[{"role": "user", "text": "One?"}])) == "Asked: Two?"
    assert await paths(client) == ["rebuild", "repeat"]


@pytest.mark.parametrize("opening", [False, True])
async def test_a_checkpoint_that_arrives_after_text_that_it_lacks_does_not_repeat_that_text(sim, client, opening):
    sim.switches.set(late_checkpoints=True, opening_checkpoint=opening)
    sim.script([Say("One. "), Fault("reset"), Mcp("work", A), Say("Two. "), Fault("reset"), Say("Three.")])
    events = await work(client)
    assert completed(events) == "One. Two. Three."
    assert executed(events) == [A]


@pytest.mark.parametrize(("last", "path"), [("after", "continue"), ("never", "rebuild")])
async def test_the_next_turn_has_the_answer_although_an_early_checkpoint_came_after_it(sim, client, last, path):
    sim.switches.set(late_checkpoints=True, opening_checkpoint=True, last_checkpoint=last)
    sim.script([Mcp("work", A), "It is 7319."], "Again.")
    await work(client)
    await work(client, "Again?")
    assert await paths(client) == [path]
    assert "It is 7319." in sim.runs[1].prompt.text


async def test_a_checkpoint_that_arrives_after_a_result_that_it_lacks_does_not_run_the_call_again(sim, client):
    sim.switches.set(opening_checkpoint=True, open_call_checkpoints=False, resumed_call_ids="new")

    @sim.raw
    async def sends_the_first_checkpoint_again(run):
        async def model(prompt):
            if prompt.results:
                await run.checkpoint(run.checkpoints[1])
                await run.fail("reset")
            return Mcp("work", A)

        await play(run, model)

    sim.script([Mcp("work", A), "Got: {result}"])
    events = await work(client)
    assert completed(events) == "Got: did a"
    assert executed(events) == [A]


async def test_an_answer_in_the_thinking_is_held_by_its_checkpoint(sim, client):
    @sim.raw
    async def composer(run):
        await run.think("Hmm.</think>Yes.")
        await run.end_turn()
        prompt = [b'{"role":"system","content":"s"}', b'{"role":"user","content":"Well?"}']
        prompt.append(b'{"role":"assistant","content":[{"type":"reasoning","text":"Hmm.</think>Yes."}]}')
        ids = [await run.set_blob(message) for message in prompt]
        await run.checkpoint(root_prompt_messages_json=ids, turns=await one_turn(run))

    sim.switches.require_checkpoint_intact = False
    assert completed(await client.turn("Well?")) == "Yes."
    await client.turn("Sure?")
    assert await paths(client) == ["continue"]


async def test_the_last_checkpoint_is_awaited_for_as_long_as_blobs_keep_coming(clock, sim, daemon, client):
    @sim.raw
    async def slow_ending(run):
        await run.say("Done.")
        await run.end_turn()
        for number in range(5):
            await trio.sleep(4)
            await run.set_blob(b"%d" % number)
        await run.checkpoint(turns=await one_turn(run))

    await client.start("One.")
    await daemon.advance(1)
    completed(await client.until())
    await client.start("Two.")
    await daemon.advance(21)
    completed(await client.until())
    assert await paths(client) == ["continue"]


@pytest.mark.parametrize(("sleep", "path"), [(1200, ["start"]), (1600, ["start", "rebuild"])])
async def test_a_wait_on_the_server_may_take_as_long_as_it_said(clock, sim, daemon, client, sleep, path):
    await daemon.restart(turns={"heartbeat_seconds": 100, "silence_seconds": 250, "backoff_seconds": 0})
    sim.switches.heartbeat_interval = 100

    @sim.raw
    async def waits(run):
        call = {"call_id": "w", "tool_call": {"await_tool_call": {"args": {"block_until_ms": 1_200_000}}}}
        await run.update(tool_call_started=call)
        await trio.sleep(sleep)
        await run.update(tool_call_completed=call)
        await run.say("Awake.")
        await run.end_turn()

    client = await daemon.connect()
    await client.start("Wait.")
    await daemon.advance(sleep + 1)
    completed(await client.until())
    assert await paths(client) == path


@pytest.mark.parametrize("slip", [[], [Think("Hmm.")], [Say(" \n")], [Say(["Reading. ", *MARKUP])]])
async def test_a_turn_that_ends_with_no_answer_is_tried_once_more_and_then_fails(sim, client, slip):
    sim.model = in_order(slip, slip, slip, "Here it is.")
    assert failure(await client.turn("Go.")) == "NO_ANSWER"
    assert await paths(client) == ["start", "rebuild", "fail"]
    await client.call("RetryTurn", session="s")
    events = await client.until()
    assert completed(events) == "Here it is."
    assert [retry["cause"]["code"] for retry in bodies(events, "retrying")] == ["NO_ANSWER"]


@pytest.mark.parametrize("turn", [[Mcp("work", A)], [f"The token is `{MARKUP.splitlines()[0]}`."]])
async def test_silence_after_a_call_and_quoted_markup_are_answers(sim, client, turn):
    sim.script(turn)
    completed(await work(client))
    assert await paths(client) == ["start"]


async def test_a_turn_keeps_its_run_id_through_retries_and_a_restart(sim, daemon, client):
    sim.script([Fault("error", "overloaded"), Mcp("work", A), Fault("reset"), Mcp("work", B), "Done."], "Again.")
    await client.start("Go.", tools=TOOLS)
    await submit(client, await client.event("toolCall"))
    second = await client.event("toolCall")
    await daemon.restart()
    client = await daemon.connect()
    await submit(client, second)
    await client.call("Attach", session="s", afterSeq=second["seq"], runTools=True)
    completed(await client.until())
    await client.turn("Next.")

    *attempts, following = sim.runs
    run_id = attempts[0].headers["x-request-id"]
    assert {(run.request.run_id, run.headers["x-original-request-id"]) for run in attempts} == {(run_id, run_id)}
    assert len({run.headers["x-request-id"] for run in attempts}) == len(attempts) == 4
    assert following.request.run_id == following.headers["x-request-id"] != run_id
