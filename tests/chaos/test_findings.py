"""Faults that the chaos test found, each as the fixed exchange that shows it."""

import pytest
import trio

from cursord.channels.agent.machine import RunMachine
from cursord.sessions.transcript import CUT_OFF
from cursord.sim import Fault, Hosted, Mcp, Pause, Subagent, Think
from tests.gateway.client import Endpoint, http_client, http_env
from tests.support.sdk import PNG
from tests.support.sim import sim_env
from tests.support.turns import TOOLS, completed, executed, failure, in_order, job, serve, work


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


async def hang_up_then_restart(endpoint, sim, chat):
    """The hang-up cancels the turn, and the restart takes with it what the endpoint knew of the request."""
    async with chat.until("Thinking"):
        pass
    await sim.until(lambda: sim.runs[-1].cancelled)
    await endpoint.daemon.settle()
    await endpoint.daemon.restart()
    await endpoint.locate()


@pytest.mark.parametrize("hang_up", ["before the call", "after the call"])
async def test_a_call_is_not_sent_again_after_a_hang_up_and_a_restart(sim, start_daemon, hang_up):
    stalling = False

    def model(prompt):
        if stalling and ("deploy" in prompt.text) == (hang_up == "after the call"):
            return ["Thinking", Pause(60)]
        return "Done." if "deploy" in prompt.text else Mcp("note", {"text": "deploy"})

    sim.model = model
    async with http_client() as http:
        endpoint = await Endpoint(await start_daemon(http_env(sim)), http).locate()
        chat = endpoint.chat("s").user("Go.")
        if hang_up == "after the call":
            assert (await chat.send(keep=False)).arguments == [{"text": "deploy"}]
        stalling = True
        await hang_up_then_restart(endpoint, sim, chat)
        stalling = False
        if hang_up == "before the call":
            assert (await chat.send(keep=False)).arguments == [{"text": "deploy"}]
        assert (await chat.send()).calls == []


# An outage then takes more attempts than are allowed to one that counts, but little time.
BRISK = {"turns": {"backoff_seconds": 0, "max_backoff_seconds": 0.001}}
ATTEMPTS = 6


async def test_a_subagent_sits_out_an_outage_that_begins_before_its_first_run(sim, start_daemon):
    def model(prompt):
        if prompt.request == "Look.":
            return "Found."
        if prompt.results:
            return prompt.results[0].text
        sim.inject("unavailable", times=ATTEMPTS)
        return Subagent("Look.")

    sim.model = model
    client = await (await start_daemon(sim_env(sim), BRISK)).connect()
    assert "Found." in completed(await client.turn("Go.", capabilities=["subagent"]))


async def test_a_turn_with_no_output_yet_sits_out_an_outage_after_a_restart(sim, start_daemon):
    @sim.raw
    async def answered_and_no_more(run):
        await run.request_context()
        await trio.sleep_forever()

    sim.script("Done.")
    daemon = await start_daemon(sim_env(sim), BRISK)
    await (await daemon.connect()).start("Go.")
    await sim.until(lambda: sim.runs and sim.runs[0].messages("request_context_result"))
    sim.inject("unavailable", times=ATTEMPTS)
    await daemon.restart()
    client = await daemon.connect()
    await client.call("Attach", session="s", runTools=True)
    assert completed(await client.until("turnEnded")) == "Done."


async def test_a_simulator_that_never_asks_for_the_context_keeps_it_for_a_resume(sim, start_daemon):
    sim.switches.set(request_context="never", opening_checkpoint=True)
    sim.script(["Working.", Mcp("work", {"job": "deploy"}), "Done."])
    sim.inject("reset", "mcp_args")
    events = await work(await (await start_daemon(sim_env(sim), BRISK)).connect())
    assert sim.runs[-1].action == "resume_action"
    assert executed(events) == [{"job": "deploy"}]


@pytest.mark.parametrize(("result_again", "runs"), [("Noted.", 1), ("Changed.", 2)])
async def test_only_a_changed_result_rewinds_a_turn_and_its_lost_call_is_remembered(
    sim, start_daemon, result_again, runs
):
    def with_picture(text):
        picture = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}
        return [{"type": "text", "text": text}, picture]

    def model(prompt):
        steps = [step for step in ("deploy", "check", "report") if step not in prompt.text]
        return Mcp("note", {"text": steps[0]}) if steps else "Done."

    sim.model = model
    async with http_client() as http:
        endpoint = await Endpoint(await start_daemon(http_env(sim)), http).locate()
        chat = endpoint.chat("s").user("Go.")
        assert (await chat.send(keep=False)).arguments == [{"text": "deploy"}]
        chat.results(await chat.send(), with_picture("Noted."))
        assert (await chat.send(keep=False)).arguments == [{"text": "report"}]
        chat.messages[-1]["content"] = with_picture(result_again)
        assert (await chat.send()).calls == []
    assert len(sim.runs) == runs


@pytest.mark.parametrize(("same_step", "deploys"), [(True, 1), (False, 2)])
async def test_a_call_that_follows_an_answer_is_in_a_new_step_only_after_a_checkpoint(
    sim, start_daemon, same_step, deploys
):
    @sim.raw
    async def broken(run):
        await run.checkpoint(self_summary_count=1)
        await run.exec(**job("deploy", "deploy-1"))
        await run.fail("reset")

    @sim.raw
    async def slow_to_write_its_second_call(run):
        await run.exec(**job("build", "build-1"))
        await (run.say("And then: ") if same_step else run.checkpoint(self_summary_count=2))
        await run.exec(**job("deploy", "deploy-2"))
        await run.end_turn()

    sim.script("Done.")
    events = await work(await (await start_daemon(sim_env(sim), BRISK)).connect())
    completed(events)
    assert executed(events).count({"job": "deploy"}) == deploys


async def cancel_too_late(sim, client, monkeypatch):
    """Start a turn and cancel it. The model still answers, once the returned event is set."""
    # This stands for a cancel that finds the end of the turn already read from the stream, but not yet journalled.
    monkeypatch.setattr(RunMachine, "cancel", lambda machine, now: None)
    may_answer = trio.Event()

    async def model(prompt):
        await may_answer.wait()
        return "The answer."

    sim.model = model
    await client.start("Go.")
    await sim.until(lambda: sim.runs and sim.runs[0].prompts)
    await client.call("CancelTurn", session="s")
    await client.until("turnEnded")
    return may_answer


@pytest.mark.parametrize("last_checkpoint", ["before", "after"])
async def test_a_retry_gives_the_answer_that_came_too_late_for_a_cancelled_turn(
    sim, daemon, monkeypatch, last_checkpoint
):
    sim.switches.set(last_checkpoint=last_checkpoint)
    client = await daemon.connect()
    may_answer = await cancel_too_late(sim, client, monkeypatch)
    may_answer.set()
    await daemon.settle()
    await client.call("RetryTurn", session="s")
    assert completed(await client.until("turnEnded")) == "The answer."


async def test_refused_calls_are_stopped_although_nothing_marks_their_steps(sim, daemon):
    @sim.raw
    async def never_learns(run):
        for number in range(20):
            await run.exec(mcp_args={"tool_name": "missing", "tool_call_id": f"call-{number}"})
        await run.end_turn()

    assert failure(await work(await daemon.connect())) == "LOOP"


BUILD = Mcp("work", {"job": "build"})
DEPLOY = Mcp("work", {"job": "deploy"})


def deploy_then_break(sim):
    """A first Run that leaves a result and no checkpoint, so that a rebuild follows."""

    @sim.raw
    async def broken(run):
        await run.exec(**job("deploy", "deploy-1"))
        await run.fail("reset")


async def test_a_call_that_was_repeated_after_a_new_one_is_still_known_after_another_break(sim, daemon):
    deploy_then_break(sim)
    sim.switches.set(resumed_call_ids="new", call_gap=0.1)
    sim.model = in_order([BUILD, DEPLOY], "Done.")
    sim.inject("reset", at="checkpoint", skip=2)  # After the header's, and the one that names the calls as open.
    events = await work(await daemon.connect())
    completed(events)
    assert sim.runs[-1].action == "resume_action"
    assert executed(events) == [{"job": "deploy"}, {"job": "build"}]


@pytest.mark.parametrize("earlier", [Hosted("web_search_tool_call"), Mcp("missing", {})], ids=["hosted", "refused"])
async def test_a_late_checkpoint_does_not_hold_a_result_because_it_has_another(sim, daemon, earlier):
    sim.switches.set(late_checkpoints=True)
    sim.script([earlier, [DEPLOY, Pause(0.3), Think("And then."), Pause(0.3), Fault("reset"), BUILD], "Done."])
    events = await work(await daemon.connect())
    completed(events)
    assert executed(events).count({"job": "deploy"}) == 1


async def test_a_call_that_comes_after_the_wait_for_its_count_is_still_in_its_step(sim, daemon, monkeypatch):
    monkeypatch.setattr("cursord.channels.steps.COUNT_PATIENCE", 0.1)
    deploy_then_break(sim)
    sim.switches.set(call_count="first", call_gap=0.5)
    sim.model = in_order([BUILD, DEPLOY], "Done.")
    events = await work(await daemon.connect())
    completed(events)
    assert executed(events).count({"job": "deploy"}) == 1


async def test_an_empty_answer_is_no_success_because_a_break_hid_its_end(sim, daemon):
    sim.switches.set(last_checkpoint="before")
    sim.model = in_order(Think("Nothing to say."), "The answer.")
    sim.inject("reset", at="turn_ended")
    events = await (await daemon.connect()).turn("Go.")
    assert sim.runs[1].action == "resume_action"
    assert completed(events) == "The answer."


@pytest.mark.parametrize("next_message", ["while it lingers", "later"])
async def test_the_model_is_told_of_a_cancel_that_hid_its_whole_answer(sim, daemon, monkeypatch, next_message):
    client = await daemon.connect()
    may_answer = await cancel_too_late(sim, client, monkeypatch)
    if next_message == "later":
        may_answer.set()
        await daemon.settle()
    await client.start("Well?")
    may_answer.set()
    completed(await client.until("turnEnded"))
    assert "The answer." in sim.runs[1].prompt.text
    assert sim.runs[1].prompt.text.count(CUT_OFF["CANCELLED"]) == 1


async def test_a_late_checkpoint_between_two_slow_calls_does_not_end_their_step(sim, daemon):
    deploy_then_break(sim)
    sim.switches.set(late_checkpoints=True, call_gap=0.3)
    sim.model = in_order([BUILD, Pause(0.3), Think("And then."), DEPLOY], "Done.")
    events = await work(await daemon.connect())
    completed(events)
    assert executed(events).count({"job": "deploy"}) == 1


@pytest.mark.parametrize("mark", ["count", "open calls", "prompt checkpoint"])
async def test_a_call_from_before_a_change_runs_again_if_anything_marked_their_steps(sim, daemon, mark):
    check = Mcp("work", {"job": "check"})
    sim.switches.set(
        call_count="last" if mark == "count" else "never",
        open_call_checkpoints=mark == "open calls",
        late_checkpoints=mark != "prompt checkpoint",
    )
    sim.model = in_order(check, BUILD, Fault("reset"), check, "Done.")
    events = await work(await daemon.connect())
    completed(events)
    assert executed(events) == [{"job": "check"}, {"job": "build"}, {"job": "check"}]
