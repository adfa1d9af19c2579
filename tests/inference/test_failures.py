"""Errors in each of their places, recovery, and the waits."""

import pytest
import trio

from cursord.api.errors import UpstreamError
from cursord.channels.inference.reply import ModelReply
from cursord.generated import aiserver as ai
from cursord.sim import REFUSALS, Fault, Mcp, Pause
from cursord.sim.frames import frame
from cursord.sim.run import unknown_field
from tests.inference.conftest import CONFIG
from tests.support.sim import sim_env
from tests.support.turns import TOOLS, bodies, completed, executed, failure, serve, submit, work

A, B, C = (Mcp("work", {"job": name}) for name in "abc")


def part(error_type):
    return Fault("error_part", error_type=error_type)


def causes(events):
    return [retry["cause"]["code"] for retry in bodies(events, "retrying")]


async def test_final_errors_in_every_place(sim, client):
    cases = [
        ([Fault("error", "allowance_spent")], "QUOTA_EXCEEDED"),
        ([Fault("invocation_error", "content_blocked")], "CONTENT_REFUSED"),
        (["Half", Fault("invocation_error", REFUSALS["blocked"].but(title="", detail=""))], "NOT_ENTITLED"),
        (["Half", Fault("error_message")], "UPSTREAM_FAULT"),
        ([part("INPUT_TOKEN_LIMIT")], "CONTEXT_TOO_LONG"),
        ([part("OUTPUT_TOKEN_LIMIT")], "UPSTREAM_FAULT"),
        ([part("PERMISSION")], "NOT_ENTITLED"),
        ([part("CONTENT_FILTER")], "CONTENT_REFUSED"),
        ([part("UNKNOWN")], "UPSTREAM_FAULT"),
        (["Half", part("RATE_LIMIT")], "RATE_LIMITED"),
        (["Half", part("OVERLOADED")], "OVERLOADED"),
    ]
    for number, (turn, code) in enumerate(cases, 1):
        sim.script(turn)
        assert failure(await client.turn("Hi.", f"s{number}")) == code
        assert len(sim.inferences) == number
    sim.inject(Fault("http_error", "data_policy"))
    assert failure(await client.turn("Hi.")) == "DATA_POLICY"


def test_a_quoted_failure_is_one_line_with_no_control_characters():
    reply = ModelReply("id")
    reply.read(ai.InferenceStreamResponse(error={"message": "It broke\x1b[2J\nat once"}))
    with pytest.raises(UpstreamError, match=r"says: It broke \[2J at once\)"):
        reply.finish(ai.RunInferenceInvocationEnd())


async def test_passing_errors_are_retried(sim, client):
    sim.inject(Fault("http_error", "unavailable"))
    sim.script([part("RATE_LIMIT"), part("OVERLOADED"), A, Fault("invocation_error", "overloaded"), "Done."])
    events = await work(client)
    assert (completed(events), causes(events)) == (
        "Done.",
        ["UPSTREAM_FAULT", "RATE_LIMITED", "OVERLOADED", "OVERLOADED"],
    )


@pytest.mark.parametrize(("times", "ending"), [(1, "COMPLETED"), (9, "FAILED")])
async def test_a_refused_token_is_renewed_once(sim, start_daemon, times, ending):
    sim.switches.inference_enabled = True
    daemon = await start_daemon({"CURSOR_API_BASE_URL": sim.url, "CURSOR_API_KEY": sim.auth.api_key()}, CONFIG)
    sim.script([Fault("error_part", error_type="AUTHENTICATION", times=times), "Done."])
    assert (await (await daemon.connect()).turn("Hi."))[-1]["turnEnded"]["status"] == ending
    assert len({run.headers["authorization"] for run in sim.inferences}) == len(sim.inferences) == 2


async def test_the_output_limit_after_content_completes_with_a_notice(sim, client):
    sim.script(["Half", part("OUTPUT_TOKEN_LIMIT")])
    events = await client.turn("Hi.")
    assert completed(events) == "Half"
    assert "output limit" in bodies(events, "notice")[-1]["text"]


@pytest.mark.parametrize("fault", ["reset", "drop", "eof", "clean_end", "truncated_frame"])
async def test_a_cut_at_any_frame_runs_no_tool_twice(sim, client, fault):
    sim.script(["One. ", [A, B], "Two. ", C, "Three."])
    await work(client)
    frames = len(sim.inferences[0].sent) + 1  # The headers count too.
    for at in range(0, frames, 1 if fault == "reset" else 13):
        await sim.until(lambda: all(run.ending for run in sim.inferences))
        before = len(sim.inferences)
        sim.inject(fault, at)
        events = await work(client, session=f"s{at}")
        assert (completed(events), executed(events)) == ("One. Two. Three.", [A.args, B.args, C.args]), at
        assert len(sim.inferences) == before + 2, at


async def test_a_model_that_repeats_its_last_call_after_a_cut_gets_the_recorded_result(sim, client):
    sim.script([A, Fault("reset"), A, "It said: {result}"])
    events = await work(client)
    assert (completed(events), executed(events)) == ("It said: did a", [A.args])


async def test_a_turn_survives_a_restart_with_a_call_open(sim, daemon, client):
    sim.script([[A, B], "Done."])
    await client.start("Go.", tools=TOOLS)
    await submit(client, await client.event("toolCall"), "did a")
    await daemon.restart()
    client = await daemon.connect()
    await client.call("Attach", session="s", runTools=True)
    events = await serve(client)
    assert (completed(events), executed(events)) == ("Done.", [B.args])
    assert [result.text for result in sim.inferences[-1].prompt.results] == ["did a", "did b"]


async def test_what_breaks_the_protocol_fails_the_turn_and_runs_nothing(sim, client):
    call = {"tool_call_id": "c", "tool_name": "work"}
    unknown_arm = ai.InferenceStreamResponse.FromString(unknown_field(11))
    cases = {
        "RunInferenceServerMessage field 5": lambda run: run.send_bytes(frame(unknown_field(5))),
        "InferenceStreamResponse field 11": lambda run: run.send(
            invocation_response={"invocation_id": run.invocation_id, "response": unknown_arm}
        ),
        "run_ready": lambda run: run.ready(),
        "unknown invocation": lambda run: run.send(invocation_end={"invocation_id": "other"}),
        "two ids": lambda run: run.respond(invocation_id={"invocation_id": "other"}),
        "half of a tool call": lambda run: run.respond(tool_call_part=call | {"args": "{"}),
        "not a JSON object": lambda run: run.respond(tool_call_part=call | {"args": "[]", "is_complete": True}),
    }
    for said, misdeed in cases.items():

        @sim.raw_inference
        async def misbehave(run, misdeed=misdeed):
            await run.ready()
            await run.next_invocation()
            await misdeed(run)
            await run.end_invocation()
            await run.changed.until(lambda: run.half_closed)

        events = await work(client, session=said)
        message = events[-1]["turnEnded"]["error"]["message"]
        assert (failure(events), executed(events)) == ("UNKNOWN_MESSAGE", [])
        assert said in message
        assert "cursord retry SESSION --capture" in message
    await sim.until(lambda: all(run.ending for run in sim.inferences))


async def test_a_transcript_over_16_mib_is_refused_here(sim, client):
    history = [{"role": role, "text": "x" * (1 << 20)} for role in ("user", "assistant") * 9]
    assert failure(await client.turn("Hi.", history=history, compactsHistory=True)) == "CONTEXT_TOO_LONG"
    assert sim.inferences[0].invocations == []


@pytest.mark.parametrize(
    ("fault", "at", "seconds"),
    [
        ("heartbeats", "run_ready", 65),
        ("silence", "invocation_id", 30),
        ("silence", "text_part", 120),
        ("heartbeats", "text_part", 300),
    ],
)
async def test_each_wait_has_its_limit(sim, start_daemon, clock, fault, at, seconds):
    sim.switches.set(inference_enabled=True, heartbeat_interval=25)
    daemon = await start_daemon(sim_env(sim), CONFIG)
    client = await daemon.connect()
    sim.inject(fault, at)
    await client.start("Hi.")
    await daemon.advance(seconds - 1)
    assert len(sim.inferences) == 1
    await daemon.advance(2)
    events = await client.until()
    assert (completed(events), causes(events)) == ("The simulated model heard: Hi.", ["STALLED"])


async def test_a_slow_tool_is_no_stall(sim, start_daemon, clock):
    sim.switches.set(inference_enabled=True, heartbeat_interval=9999)
    daemon = await start_daemon(sim_env(sim), CONFIG)
    client = await daemon.connect()
    sim.script([A, Pause(20), "Done."])
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await daemon.advance(130)
    await submit(client, call)
    await daemon.advance(21)
    with trio.fail_after(1):
        assert completed(await client.until()) == "Done."
        assert len(sim.inferences) == 1
