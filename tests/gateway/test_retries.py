"""Hang-ups, retries and restarts."""

import contextlib
import json
import os

import httpx2
import pytest
import trio

from cursord.sim import Checkpoint, Fault, Mcp, Pause
from tests.gateway.client import http_client
from tests.gateway.test_chats import conversations, note, with_and_without_an_id


def stalling_once(sim, *before, then):
    """A model that stops for good after `before`, in the first Run only."""
    sim.model = lambda prompt: [*before, Pause(600)] if len(sim.runs) == 1 else then


@with_and_without_an_id
async def test_hanging_up_cancels_and_the_chat_goes_on(endpoint, sim, session):
    stalling_once(sim, "Half", then="Whole.")
    chat = endpoint.chat(session)
    async with chat.user("first").until("Half"):
        pass
    await sim.until(lambda: sim.runs[0].cancelled)
    assert (await chat.say("second")).text == "Whole."
    assert [session["turns"] for session in await endpoint.sessions()] == [2]


@with_and_without_an_id
async def test_a_retry_after_a_cut_gets_the_whole_answer_once(endpoint, sim, session):
    stalling_once(sim, "Half", then="Half and the rest.")
    chat = endpoint.chat(session)
    async with chat.user("first").until("Half"):
        pass
    await sim.until(lambda: sim.runs[0].cancelled)
    assert (await chat.send()).text == "Half and the rest."
    assert sim.runs[-1].prompt.text.count("first") == 1 and len(await endpoint.sessions()) == 1


async def test_a_retry_takes_over_from_a_request_that_seems_alive(endpoint, sim):
    @sim.raw
    async def halting(run):
        await run.request_context()
        await run.say("Half")
        await sim.until(lambda: retried)
        await run.say(" and the rest.")
        await run.end_turn()

    chat, retried = endpoint.chat("s").user("first"), False
    async with chat.until("Half") as old, chat.until("Half") as new:
        assert "A newer request" in "".join([line async for line in old])
        retried = True
        await endpoint.http.get("models")
        assert "and the rest." in "".join([line async for line in new])
    assert len(sim.runs) == 1


async def test_a_slow_request_does_not_displace_a_later_one(endpoint, sim):
    sim.script(["Half", Pause(600)])
    chat, overtaken = endpoint.chat("s").user("first"), trio.Event()

    async def slow_body():
        yield b" "
        await overtaken.wait()
        yield json.dumps({"messages": chat.messages, **chat.body}).encode()

    async def slow_request():
        response = await endpoint.http.post("chat/completions", content=slow_body(), headers=chat.headers)
        assert "A newer request" in response.text

    async with contextlib.AsyncExitStack() as later, trio.open_nursery() as nursery:
        nursery.start_soon(slow_request)
        await endpoint.daemon.settle()
        await later.enter_async_context(chat.until("Half"))
        overtaken.set()
    assert len(sim.runs) == 1


async def test_a_lost_answer_to_results_comes_from_the_journal(endpoint, sim):
    sim.script([note("a"), "Got {result}."])
    chat = endpoint.chat()
    chat.results(await chat.say("work"), "it")
    assert (await chat.send(keep=False)).text == "Got it."
    await endpoint.daemon.restart()
    await endpoint.locate()
    assert (await chat.send()).text == "Got it."
    assert len(sim.runs) == 1


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("round_lost", [1, 2])
async def test_a_change_that_may_have_reached_the_host_is_not_sent_again(endpoint, sim, restart, round_lost):
    sim.script([*[note("early")] * (round_lost - 1), "Deploying. ", note("deploy"), "So: {result}"])
    chat = endpoint.chat("s").user("work")
    if round_lost == 2:
        chat.results(await chat.send(), "fine")
    assert (await chat.send(keep=False)).arguments == [{"text": "deploy"}]
    if restart:
        await endpoint.daemon.settle()
        await endpoint.daemon.restart()
        await endpoint.locate()
    again = await chat.send()
    assert again.calls == [] and again.text.startswith("Deploying. So: ") and "outcome is unknown" in again.text


async def test_a_change_is_not_made_again_after_a_hang_up_and_a_restart(endpoint, sim):
    sim.model = lambda prompt: (
        [note("deploy")] if "deploy" not in prompt.text else ["Half", Pause(600)] if len(sim.runs) == 1 else "Done."
    )
    chat = endpoint.chat("s").user("work")
    assert (await chat.send(keep=False)).calls
    async with chat.until("Half"):
        pass
    await sim.until(lambda: sim.runs[0].cancelled)
    await endpoint.daemon.settle()
    await endpoint.daemon.restart()
    await endpoint.locate()
    assert (await chat.send()).finish == "stop"


async def test_a_closed_connection_is_let_go_at_once(endpoint):
    await endpoint.http.get("models")
    before = len(os.listdir("/dev/fd"))
    async with http_client() as http:
        assert (await http.get(endpoint.http.base_url.join("models"))).is_success
        await endpoint.daemon.settle()
    await endpoint.daemon.settle()
    assert len(os.listdir("/dev/fd")) <= before


async def test_a_retry_is_expected_for_five_minutes(clock, endpoint, sim):
    stalling_once(sim, "Half", then="Whole.")
    chat = endpoint.chat()
    async with chat.user("first").until("Half"):
        pass
    await endpoint.daemon.advance(301)
    assert (await chat.send()).text == "Whole."
    assert len(await endpoint.sessions()) == 2


async def test_going_back_to_the_first_message_after_tools_ran_is_a_rewind(endpoint, sim):
    sim.script([note("a"), note("b"), "Done."])
    chat = endpoint.chat("s")
    await chat.results(await chat.say("work"), "one").send()
    assert (await endpoint.chat("s").say("work")).arguments == [{"text": "a"}]
    assert conversations(sim) == 2


@with_and_without_an_id
async def test_a_restart_in_mid_answer_is_resumed_by_the_retry(endpoint, sim, session):
    sim.model = lambda prompt: (
        ["One. ", Checkpoint()] if not prompt.step else ["Tw", Pause(600)] if len(sim.runs) == 1 else "Two."
    )
    chat = endpoint.chat(session)
    async with chat.user("count").until("Tw") as rest:
        await endpoint.daemon.restart()
        with pytest.raises(httpx2.TransportError):
            [line async for line in rest]
    await endpoint.locate()
    assert (await chat.send()).text == "One. Two."
    assert await endpoint.paths() == ["start", "resume"]


@pytest.mark.slow
async def test_the_daemon_is_killed_while_a_tool_runs(open_endpoint, spawn_daemon, sim):
    sim.script([[note("a"), note("b")], "Done."], "Later.")
    endpoint = await open_endpoint(start=spawn_daemon)
    chat = endpoint.chat()
    asked = await chat.say("work")
    endpoint.daemon.kill()
    await endpoint.daemon.start()
    await endpoint.locate()
    last = await chat.results(asked, "apples", "pears").send()
    assert (last.text, last.calls) == ("Done.", [])
    assert (await chat.say("more")).text == "Later." and (await endpoint.paths())[-1] == "continue"
    assert "apples" in sim.runs[-1].prompt.text and "pears" in sim.runs[-1].prompt.text


async def test_text_that_a_broken_run_repeats_is_sent_once(endpoint, sim):
    sim.script(["The answer ", Fault("reset"), "is 4."])
    chat = endpoint.chat()
    assert (await chat.say("sum")).text == "The answer is 4."
    await chat.say("sure?")
    assert (await endpoint.paths())[-1] == "continue"


async def test_a_retry_after_a_failure_keeps_the_results(open_endpoint, sim):
    endpoint = await open_endpoint({"turns": {"retries": 0}})
    sim.script([Mcp("note", {"text": "a"}), Fault("error", "overloaded"), "Got {result}."])
    chat = endpoint.chat()
    assert (await chat.results(await chat.say("work"), "it").send()).status == 503
    again = await chat.send()
    assert (again.text, again.calls) == ("Got it.", [])


async def test_a_client_that_reads_nothing_does_not_keep_the_daemon_from_stopping(endpoint, sim):
    sim.script(["Start", *[f"{n:04}" * 100_000 for n in range(30)], Pause(600)])
    with contextlib.suppress(httpx2.TransportError):
        async with endpoint.chat().user("talk").until("Start"):
            await endpoint.daemon.settle()
            await endpoint.daemon.stop()
    assert endpoint.daemon.stopped.is_set()


@pytest.mark.parametrize("killed", [False, True])
async def test_a_call_lost_in_a_later_turn_is_not_handed_out_again(open_endpoint, spawn_daemon, sim, killed):
    def model(prompt):
        return "Checking." if "unknown" in prompt.text else [note("deploy")] if "ship" in prompt.text else "Hello."

    sim.model = model
    endpoint = await open_endpoint(start=spawn_daemon)
    chat = endpoint.chat()
    await chat.say("hello")
    assert (await chat.user("ship it").send(keep=False)).calls
    if killed:
        endpoint.daemon.kill()
        await endpoint.daemon.start()
        await endpoint.locate()
    again = await chat.send()
    assert (again.text, again.calls) == ("Checking.", [])
    assert [session["status"] for session in await endpoint.sessions()] == ["COMPLETED"]


async def test_the_run_of_a_lost_opening_call_is_closed_and_a_late_result_still_counts(clock, endpoint, sim):
    sim.model = lambda prompt: "Got apples." if "apples" in prompt.text else [note("a")]
    first = endpoint.chat()
    asked = await first.say("work")
    assert (await endpoint.chat().say("work")).calls
    await endpoint.daemon.advance(10)
    assert [run.cancelled for run in sim.runs] == [True, False]
    late = await first.results(asked, "apples").send()
    assert (late.text, late.calls) == ("Got apples.", [])


async def test_two_chats_with_one_history_both_get_their_calls(endpoint, sim):
    sim.model = lambda prompt: "Done." if prompt.results else [note("a")] if "ship" in prompt.text else "Hello."
    chats = [endpoint.chat(), endpoint.chat()]
    for chat in chats:
        await chat.say("hello")
    asked = [await chat.say("ship it") for chat in chats]
    for chat, answer in zip(chats, asked, strict=True):
        assert answer.calls
        assert (await chat.results(answer, "shipped").send()).text == "Done."
    assert conversations(sim) == 2
