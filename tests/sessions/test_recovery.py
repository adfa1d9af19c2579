"""Runs that break, and each rule for the tool calls that they leave behind."""

import json

import pytest
import trio

from cursord.channels import checkpoints
from cursord.generated import agent as pb
from cursord.sim import Checkpoint, Edit, Fault, Mcp, Read, Say, Write
from tests.support.rpc import RpcError
from tests.support.turns import (
    TOOLS,
    bodies,
    completed,
    executed,
    failure,
    in_order,
    job,
    one_turn,
    paths,
    serve,
    submit,
    work,
)

BREAKS = [
    "reset",
    "goaway",
    "eof",
    "clean_end",
    "truncated_frame",
    "corrupt_frame",
    "drop",
    "unavailable",
    "grpc_trailer",
]
A, B = {"job": "a"}, {"job": "b"}


@pytest.fixture(params=["http2", "http1"])
async def client(daemon, request):
    await daemon.restart(turns={"backoff_seconds": 0}, network={"transport": request.param})
    return await daemon.connect()


async def ends(run):
    await run.say("Done.")
    await run.checkpoint(client_name="last")
    await run.end_turn()


@pytest.mark.parametrize("fault", BREAKS)
async def test_f16_half_an_answer_is_resumed_without_repeating_it(sim, client, fault):
    sim.script([Say("One. "), Checkpoint(), Say("Two. "), Fault.of(fault), Say("Three.")])
    events = await client.turn("Count.")
    assert completed(events) == "One. Two. Three."
    assert await paths(client) == ["start", "resume"]
    assert (sim.runs[1].action, sim.runs[1].request.conversation_state) == (
        "resume_action",
        sim.runs[0].checkpoints[-1],
    )


async def test_f16_when_the_attempts_run_out_the_turn_fails_and_can_be_retried(sim, client):
    sim.script([Mcp("work", A), Say("Half"), Fault("clean_end", times=4), Say(" and half.")])
    events = await work(client)
    assert failure(events) == "INTERRUPTED"
    assert [retry["attempt"] for retry in bodies(events, "retrying")] == [1, 2, 3]
    assert await paths(client) == ["start", "resume", "resume", "rebuild", "fail"]
    await client.call("RetryTurn", session="s", model="composer-2.5")
    events += await serve(client)
    assert completed(events) == "Half and half."
    assert executed(events) == [A]
    assert sim.runs[-1].prompt.model == "composer-2.5"
    assert "did a" in sim.runs[-1].prompt.text


async def test_a_break_before_any_barrier_repeats_the_request(sim, client):
    await client.turn("One.")
    sim.inject("reset", after="request_context_args")
    completed(await client.turn("Two."))
    assert await paths(client) == ["continue", "repeat"]
    assert sim.runs[2].request.conversation_state == sim.runs[1].request.conversation_state


@pytest.mark.parametrize("ids", ["same", "new"])
async def test_f24_a_call_that_is_asked_again_is_answered_from_the_record(sim, client, ids):
    sim.switches.set(resumed_call_ids=ids, opening_checkpoint=True)
    sim.script([Mcp("work", A), "Got: {result}"])
    sim.inject("reset", at="tool_call_completed")
    events = await work(client)
    assert (completed(events), executed(events)) == ("Got: did a", [A])
    assert await paths(client) == ["start", "resume"]


async def test_a_repeated_call_joins_one_that_is_still_running(sim, client):
    sim.script([Mcp("work", A), "Got: {result}"])
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await sim.until(lambda: sim.runs[0].checkpoints)
    while not (await client.call("GetSession", session="s")).get("context"):
        await trio.lowlevel.checkpoint()
    sim.runs[0].connection.scope.cancel()
    await sim.until(lambda: len(sim.runs) == 2 and sim.runs[1].checkpoints)
    await submit(client, call, "slow")
    events = await client.until()
    assert (completed(events), executed(events)) == ("Got: slow", [])


async def test_f25_a_repeated_id_runs_once_and_is_replayed_once(sim, client):
    sim.switches.set(open_call_checkpoints=False)

    @sim.raw
    async def repeats(run):
        replies = [await run.exec(**job("a", "c1")) for _ in range(2)]
        assert replies[0].result == replies[1].result
        await run.fail("reset")

    assert executed(await work(client)) == [A]
    assert sim.runs[1].prompt.text.count("did a") == 1


async def test_the_same_command_twice_is_two_executions(sim, client):
    sim.script([Mcp("work", A), Fault("reset"), Mcp("work", A), Mcp("work", A), "Done."])
    assert executed(await work(client)) == [A, A, A]
    assert await paths(client) == ["start", "resume"]


async def test_a_record_is_matched_once_and_not_after_a_new_change(sim, client):
    @sim.raw
    async def first(run):
        await run.checkpoint(client_name="before")
        await run.wait(await run.start_exec(**job("a", "a1")), await run.start_exec(**job("b", "b1")))
        await run.fail("reset")

    @sim.raw
    async def resumed(run):
        for name, call_id in (("a", "a2"), ("a", "a3"), ("b", "b2"), ("b", "b1")):
            await run.exec(**job(name, call_id))
            await run.update(tool_requests_listed={"call_count": 1})
        await ends(run)

    assert executed(await work(client)) == [A, B, A, B]
    assert len(sim.runs) == 2


async def test_a_checkpoint_that_names_a_call_as_open_does_not_hold_its_result(sim, client):
    @sim.raw
    async def crosses(run):
        await run.exec(**job("a", "c1"))
        await run.checkpoint(pending_tool_calls=[json.dumps({"toolCallId": "c1"})])
        await run.fail("eof")

    @sim.raw
    async def asks_again(run):
        assert "did a" in str((await run.exec(**job("a", "c2"))).result)
        await ends(run)

    events = await work(client)
    assert completed(events) == "Done."
    assert executed(events) == [A]
    assert sim.runs[1].action == "resume_action"


async def test_a_result_that_is_never_asked_for_again_goes_by_a_rebuild(sim, client):
    @sim.raw
    async def first(run):
        await run.checkpoint(turns=await one_turn(run))
        await run.exec(**job("a", "c1"))
        await run.fail("reset")

    sim.raw(ends)
    sim.script("Now I know.")
    assert completed(await work(client)) == "Now I know."
    assert await paths(client) == ["start", "resume", "rebuild"]
    assert "did a" in sim.runs[2].prompt.text


async def test_f26_a_rebuild_waits_for_open_calls_and_shows_them_as_observations(sim, daemon, client):
    sim.switches.set(open_call_checkpoints=False)
    sim.script([Mcp("work", A), "Done."])
    sim.inject("eof", after="mcp_args")
    await client.start("Fix the build.", tools=TOOLS)
    call = await client.event("toolCall")
    await sim.until(lambda: sim.runs[0].ending)
    await daemon.settle()
    assert await paths(client) == ["start", "wait"]
    await submit(client, call, "3 passed")
    assert completed(await serve(client)) == "Done."
    assert len(sim.runs) == 2
    prompt = sim.runs[1].prompt
    assert (
        '<tool_observation name="work" status="ok">\n<arguments>{"job":"a"}</arguments>\n<output>\n3 passed'
        in prompt.text
    )
    assert prompt.text.count("Fix the build.") == 1 and prompt.request.startswith("Fix the build.")
    assert sim.runs[1].conversation_id != sim.runs[0].conversation_id


@pytest.mark.parametrize("ids", ["same", "new"])
async def test_an_edit_is_computed_from_its_recorded_read_after_a_recovery(sim, client, ids):
    sim.switches.set(resumed_call_ids=ids, opening_checkpoint=True)
    sim.script([Edit("log", "end\n", "line\nend\n"), "Done."])
    sim.inject("reset", at="tool_call_completed")
    await client.start("Go.", cwd="/src", capabilities=["read", "edit"])
    events = await serve(client, text="start\nend\n")
    assert [call["name"] for call in bodies(events, "toolCall")] == ["read", "edit"]
    assert completed(events) == "Done."
    assert sim.runs[1].results[0].is_error is False


async def test_a_second_different_result_is_an_error_even_in_a_later_turn(sim, client):
    sim.script([Mcp("work", A), "Done."], "Next.")
    call = next(event for event in await work(client) if "toolCall" in event)
    for _ in range(2):
        await submit(client, call, "did a")
        with pytest.raises(RpcError) as refusal:
            await submit(client, call, "did b")
        assert refusal.value.code == "RESULT_CONFLICT"
        await work(client)


async def test_a_withdrawn_call_is_closed_and_the_turn_goes_on(sim, client):
    seen = trio.Event()

    @sim.raw
    async def withdraws(run):
        pending = await run.start_exec(**job("a", "c1"))
        await seen.wait()
        await run.abort(pending)
        await ends(run)

    await client.start("Go.", tools=TOOLS)
    await client.event("toolCall")
    seen.set()
    events = await client.until()
    assert (completed(events), bodies(events, "toolResult")[0]["cause"]) == ("Done.", "WITHDRAWN")


async def test_f10_a_missing_blob_is_never_answered_as_empty(sim, client):
    await client.turn("Remember 7319.")

    @sim.raw
    async def asks(run):
        await run.get_blob(b"?" * 32)
        await trio.sleep_forever()

    completed(await client.turn("What was it?"))
    assert not any(message.kv_client_message.get_blob_result.HasField("blob_data") for message in sim.runs[1].received)
    assert "7319" in sim.runs[2].prompt.text and sim.runs[2].conversation_id != sim.runs[1].conversation_id
    assert "BLOB_MISSING" in str(await client.call("GetJournal", session="s"))


async def test_a_checkpoint_whose_blobs_never_come_leaves_its_predecessor_current(sim, client):
    @sim.raw
    async def first(run):
        await run.checkpoint(root_prompt_messages_json=[await run.set_blob(b"{}")], turns=await one_turn(run))
        await run.checkpoint(root_prompt_messages_json=[b"?" * 32], turns=await one_turn(run))
        await run.fail("eof")

    sim.raw(ends)
    completed(await client.turn("Go."))
    assert sim.runs[1].request.conversation_state == sim.runs[0].checkpoints[0]


async def test_f44_an_oversized_checkpoint_is_replaced_by_a_rebuild(sim, client, monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_BYTES", 10)
    sim.switches.header_checkpoint = False
    await client.turn("Remember 7319.")
    completed(await client.turn("What was it?"))
    assert await paths(client) == ["rebuild", "evict"]
    assert "7319" in sim.runs[1].prompt.text


async def test_f40_a_refused_conversation_is_repeated_once_and_rebuilt_once(sim, daemon, client):
    await client.turn("Remember 7319.")
    sim.bad_conversations.add(sim.runs[0].conversation_id)
    completed(await client.turn("Two."))
    assert await paths(client) == ["continue", "repeat", "rebuild"]
    await daemon.restart()
    client = await daemon.connect()
    completed(await client.turn("Three."))
    assert sim.runs[-1].conversation_id == sim.runs[-2].conversation_id
    sim.inject("bare_exhausted", times=10)
    assert failure(await client.turn("Four.")) == "REFUSED_WITHOUT_REASON"
    assert await paths(client) == ["continue", "repeat", "rebuild", "fail"]


async def test_f27_results_of_earlier_rounds_may_be_repeated(sim, client):
    sim.script([Mcp("work", {"job": name}) for name in "abc"] + ["Got: {result}"])
    sim.inject("reset", at="checkpoint", skip=4)
    await client.start("Go.", tools=TOOLS)
    calls = []
    for name in "abc":
        calls.append({"callId": (call := await client.event("toolCall"))["toolCall"]["id"], "text": name})
        if name != "c":
            await submit(client, call, name)
    await sim.until(lambda: sim.runs[0].ending)
    await client.call("ContinueTurn", turn={"session": "s", "tools": TOOLS}, results=calls)
    events = await client.until()
    assert (completed(events), executed(events)) == ("Got: c", [])
    assert [result["text"] for result in bodies(events, "toolResult")] == ["c"], "each result is recorded once"


@pytest.mark.parametrize("text", ["a=1\nx\ny\nb=1\n", "a=1\nx\ny\nb=2\n"], ids=["revert", "rewrite"])
async def test_a_replayed_read_is_no_base_for_a_different_edit(sim, client, text):
    sim.switches.set(open_call_checkpoints=False)
    sim.model = in_order(Edit("f", "a=1", "a=2"), Write("f", text), "Done.")
    sim.inject("reset", at="tool_call_completed")
    await client.start("Go.", cwd="/src", capabilities=["read", "write", "edit"])
    events = await serve(client, text="a=1\nx\ny\nb=1\n")
    assert [call["name"] for call in bodies(events, "toolCall")] == ["read", "edit"]
    assert "has changed since it was read" in sim.runs[1].results[0].text


async def test_an_early_echo_of_the_last_checkpoint_is_not_resumed(sim, client):
    await client.turn("One.")

    @sim.raw
    async def echoes(run):
        state = pb.ConversationStateStructure.FromString(run.request.conversation_state)
        state.token_details.used_tokens += 1
        await run.checkpoint(state.SerializeToString())
        await run.fail("eof")

    assert completed(await client.turn("Two.")).endswith("Two.")
    assert await paths(client) == ["continue", "repeat"]


async def test_a_retry_asks_afresh_for_a_read_that_was_never_answered(sim, client):
    sim.model = lambda prompt: f"Got: {prompt.results[0].text}" if prompt.results else Read("f")
    await client.start("Go.", cwd="/src", capabilities=["read"])
    await client.event("toolCall")
    await client.call("CancelTurn", session="s")
    await client.until()
    await client.call("RetryTurn", session="s")
    assert completed(await serve(client, text="fresh")) == "Got: fresh"
