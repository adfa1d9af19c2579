"""Turns through the real SDK."""

import base64
import os
import signal
import zlib

import pytest
import trio

from cursord import sim as s
from cursord.channels.sdk import child
from tests.account.test_sdk_life import is_the_sdks
from tests.support.interop import loopback_only
from tests.support.rpc import RpcError
from tests.support.sdk import PNG
from tests.support.sdk_channel import sdk_children, sdk_config, sdk_env, use
from tests.support.sim import take_violations
from tests.support.turns import TOOLS, bodies, completed, executed, failure, paths, serve, submit, work

IMAGE = {"data": PNG, "mimeType": "image/png"}


def job(name):
    """The call of `work`. A script finds its place in a transcript by the tool's name."""
    return use("work", job=name)


async def ends(pid):
    with open(os.pidfd_open(pid)) as handle, trio.fail_after(45):
        await trio.lowlevel.wait_readable(handle)


@loopback_only
async def test_a_conversation_goes_on_from_the_journal_after_a_restart(sim, daemon, client):
    counters = {"input_tokens": 100, "output_tokens": 7, "cache_read_tokens": 60}
    sim.script([s.Think("Hm."), s.Usage(counters=counters), [job("a"), job("b")], "Both done."], "Second.", "Third.")

    first = await work(client, "The code is 7.", system="Be brief.", cwd="/src/app", batches=True)
    second = await work(client, "Two.", system="Be brief.", cwd="/src/app")
    await daemon.restart()
    client = await daemon.connect()
    third = await work(client, "Three.", system="Be brief.", cwd="/src/app")

    assert [completed(events) for events in (first, second, third)] == ["Both done.", "Second.", "Third."]
    assert bodies(first, "thinking") == [{"text": "Hm."}]
    assert executed(first) == [{"job": "a"}, {"job": "b"}]
    assert {"inputTokens": 40, "outputTokens": 7, "cacheReadTokens": 60}.items() <= first[-1]["turnEnded"][
        "usage"
    ].items()
    assert await paths(client) == ["continue"]
    assert len({run.conversation_id for run in sim.runs}) == 1
    assert sim.runs[2].text == "Three."
    assert all(text in sim.runs[2].prompt.text for text in ("The code is 7.", "did b", "Be brief."))
    assert sim.runs[0].prompt.workspace == "/src/app"


@loopback_only
async def test_every_request_comes_from_the_sdk_through_a_recovery_too(sim, client):
    sim.script([job("a"), s.Fault("reset"), "Done."], when={"Direct.": "Hello."})

    assert completed(await work(client)) == "Done."

    assert len(sim.runs) == 2
    assert [request.path for request in sim.requests if not is_the_sdks(request)] == []
    completed(await client.turn("Direct.", session="direct", channel="agent"))
    assert not is_the_sdks(sim.requests_to("/Run")[-1])


@loopback_only
async def test_the_sdk_leaves_nothing_on_disk_once_its_session_is_deleted(sim, daemon, client):
    def holders():
        files = (path for path in daemon.home.parent.rglob("*") if path.is_file())
        return [path.name for path in files if b"the walrus" in path.read_bytes()]

    sim.script("Noted.")
    completed(await client.turn("Remember the walrus."))
    completed(await client.turn("Thanks."))
    assert holders()

    await client.call("DeleteSession", session="s")
    await daemon.stop()

    assert holders() == []
    assert list((daemon.home / "sdk-home").iterdir()) == []
    await daemon.start()


@loopback_only
async def test_broken_streams_are_recovered_with_no_call_run_twice(sim, client):
    for kind in ("reset", "goaway", "drop", "eof", "clean_end", "truncated_frame", "corrupt_frame", "unavailable"):
        sim.script([job("a"), "Half ", s.Fault.of(kind), "and whole."])

        events = await work(client, session=kind)

        assert completed(events) == "Half and whole.", kind
        assert executed(events) == [{"job": "a"}], kind
        assert "did a" in sim.runs[-1].text, kind


@loopback_only
async def test_billed_attempts_are_counted_even_if_the_error_reads_like_a_lost_network(sim, client):
    sim.script(["Half ", s.Fault("error", s.Refusal("internal", message="fetch failed"), times=8), "and whole."])

    assert failure(await client.turn("Go.")) == "INTERRUPTED"
    assert len(sim.runs) == 4


@loopback_only
async def test_a_stream_that_brings_only_heartbeats_is_given_up(sim, start_daemon):
    daemon = await start_daemon(sdk_env(sim), sdk_config(progress_seconds=8))
    sim.script(["Half ", s.Fault("heartbeats"), "and whole."])

    events = await (await daemon.connect()).turn("Go.")

    assert completed(events) == "Half and whole."
    assert bodies(events, "retrying")[-1]["cause"]["code"] == "STALLED"
    await daemon.stop()


@loopback_only
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGSTOP])
async def test_a_turn_survives_a_child_that_dies_or_hangs_during_a_call(sim, client, how):
    sim.script([job("a"), "Done."])
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")

    [first] = sdk_children(os.getpid())
    os.kill(first, how)
    await ends(first)
    await submit(client, call, "did it once")
    events = await serve(client)

    assert completed(events) == "Done."
    assert executed(events) == []
    assert "did it once" in sim.runs[-1].text


@loopback_only
async def test_the_child_goes_with_a_killed_daemon_and_the_turn_survives(sim, spawn_daemon):
    daemon = await spawn_daemon(sdk_env(sim), sdk_config())
    sim.script([job("a"), "Done."])
    client = await daemon.connect()
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")

    [pid] = sdk_children(daemon.process.pid)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(ends, pid)
        await trio.testing.wait_all_tasks_blocked()
        daemon.kill()
    await daemon.start()
    client = await daemon.connect()
    await submit(client, call, "did it once")
    await client.call("Attach", session="s", afterSeq=call["seq"], runTools=True)
    events = await serve(client)

    assert completed(events) == "Done."
    assert executed(events) == []


@loopback_only
async def test_the_child_starts_on_first_use_and_ends_when_idle(sim, client, monkeypatch):
    sim.script("One.", "Two.")
    assert sdk_children(os.getpid()) == []
    completed(await client.turn("Go."))
    [pid] = sdk_children(os.getpid())

    monkeypatch.setattr(child, "IDLE_SECONDS", 0)
    await ends(pid)
    monkeypatch.setattr(child, "IDLE_SECONDS", 600)

    assert completed(await client.turn("Again.")) == "Two."
    assert await paths(client) == ["continue"]


@loopback_only
async def test_a_large_result_reaches_the_model_whole_in_pages(sim, client):
    text = "".join(f"line {number} é\u2028\n" for number in range(6000))
    number = zlib.crc32(text.encode())
    sim.script([job("a"), *(use("read_result_page", result=number, page=page) for page in (2, 3, 4)), "Done."])

    await client.start("Go.", tools=TOOLS)
    completed(await serve(client, text=text))

    first, second, third, missing = sim.runs[0].results
    head, _, rest = first.text.partition(f"\n[Not shown here: pages 2 to 3 of result {number}.")
    assert head + second.text + third.text + rest.partition("]\n")[2] == text
    assert max(len(result.text.encode()) for result in sim.runs[0].results) < 40_000
    assert missing.is_error


@loopback_only
async def test_long_instructions_reach_the_model_whole_and_in_order(sim, client):
    lines = [f"Rule {number} 😀." for number in range(20_000)]
    sim.script("Fine.")

    completed(await client.turn("Go.", system="\n".join(lines), cwd="/src/app"))

    assert [line for line in sim.runs[0].prompt.text.splitlines() if line.startswith("Rule ")] == lines


@loopback_only
async def test_images_go_up_in_messages_and_results(sim, client):
    sim.script([job("a"), "Seen."])

    await client.start("Look.", tools=TOOLS, images=[IMAGE])
    completed(await serve(client, images=[IMAGE]))

    [run] = sim.runs
    urls = [*run.prompts[0].images, *run.results[0].images]
    assert [base64.b64decode(url.partition(",")[2]) for url in urls] == [base64.b64decode(PNG)] * 2


@loopback_only
@pytest.mark.parametrize(("images", "runs"), [([], 1), ([IMAGE], 2)])
async def test_a_steering_message_reaches_the_model_once(sim, client, images, runs):
    sim.script([job("a"), "Done."], "Next.")
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")

    await client.call("Steer", session="s", text="Use tabs.", images=images)
    await submit(client, call)
    completed(await serve(client))

    assert len(sim.runs) == runs
    assert "Use tabs." in sim.runs[-1].prompt.text
    assert len(sim.runs[-1].prompt.images) == len(images)
    completed(await work(client, "More."))
    assert sim.runs[-1].prompt.text.count("Use tabs.") == 1


@loopback_only
async def test_a_cancel_stops_the_model_and_the_next_turn_remembers(sim, client):
    sim.script([job("a"), "Never."], when={"Next.": "Fine."})
    await client.start("Remember the walrus.", tools=TOOLS)
    await client.event("toolCall")

    await client.call("CancelTurn", session="s")

    assert (await client.event("turnEnded"))["turnEnded"]["status"] == "CANCELLED"
    await sim.until(lambda: sim.runs[0].ending)
    assert sim.runs[0].results == []
    assert completed(await work(client, "Next.")) == "Fine."
    assert "walrus" in sim.runs[1].prompt.text


@loopback_only
@pytest.mark.parametrize("mode", ["ask", "plan"])
async def test_a_read_only_mode_offers_no_tool_that_changes_things(sim, client, mode):
    sim.script([use("shell", command="rm a"), "Could not."])

    events = await client.turn("Go.", mode=mode, cwd="/src", capabilities=["read", "write", "shell"])

    assert completed(events) == "Could not."
    assert executed(events) == []
    assert {tool.name for tool in sim.runs[0].prompt.tools} == {"read", "read_result_page"}
    assert f"in {mode} mode" in sim.runs[0].text


@loopback_only
async def test_a_model_that_keeps_calling_built_in_tools_is_stopped(sim, client):
    sim.model = lambda prompt: s.Read(f"{prompt.step}.txt")

    assert failure(await work(client)) == "LOOP"


@loopback_only
async def test_refusals_have_their_codes(sim, start_daemon):
    daemon = await start_daemon(sdk_env(sim), sdk_config(retries=0))
    client = await daemon.connect()
    expected = {
        "allowance_spent": "QUOTA_EXCEEDED",
        "rate_limited": "RATE_LIMITED",
        "model_not_in_plan": "MODEL_NOT_IN_PLAN",
        "model_not_in_region": "MODEL_NOT_IN_REGION",
        "content_refused": "CONTENT_REFUSED",
        "context_too_long": "CONTEXT_TOO_LONG",
        "data_policy": "DATA_POLICY",
        "not_signed_in": "NOT_SIGNED_IN",
        "too_many_devices": "TOO_MANY_DEVICES",
        "provider_fault": "UPSTREAM_FAULT",
    }
    found = {}
    for name in expected:
        sim.script([s.Fault("error", name, times=9), "Never."])
        found[name] = failure(await client.turn("Go.", session=name))

    assert found == expected
    with pytest.raises(RpcError, match="nothing to capture"):
        await client.start("Go.", capture=True)
    await daemon.stop()


@loopback_only
async def test_a_token_that_is_refused_early_costs_no_turn(sim, client):
    sim.script("One.", "Two.")
    completed(await client.turn("Go."))

    sim.auth.expire(*sim.auth.issued)

    assert completed(await client.turn("Again.")) == "Two."


@loopback_only
async def test_a_key_that_is_revoked_between_turns_is_reported(sim, client):
    sim.script("One.", "Two.")
    completed(await client.turn("Go."))

    sim.auth.revoke()

    assert failure(await client.turn("Again.")) == "NOT_SIGNED_IN"


@loopback_only
async def test_the_sdk_goes_by_the_daemons_model_list_and_fetches_none_for_a_turn(sim, client):
    sim.script("Fine.")
    completed(await client.turn("One.", model="composer-2.5"))
    fetched = len(sim.requests_to("/v1/models"))
    completed(await client.turn("Two.", model="composer-2.5"))
    assert len(sim.requests_to("/v1/models")) == fetched

    model = next(model for model in sim.catalogue.models if model["name"] == "composer-2.5")
    model["name"] = "composer-9"
    await client.call("ListModels", refresh=True)

    completed(await client.turn("Three.", model="composer-9"))
    assert sim.runs[-1].model.model_id == "composer-9"


@loopback_only
async def test_a_turn_with_no_last_checkpoint_is_not_forgotten(sim, client):
    sim.script("Hello.", "The word is heron.", "Fine.")
    completed(await client.turn("One."))
    await sim.until(lambda: sim.runs[0].ending)

    sim.switches.set(last_checkpoint="never")
    completed(await client.turn("Two."))
    completed(await client.turn("Three."))

    assert await paths(client) == ["rebuild"]
    assert "heron" in sim.runs[2].prompt.text


@loopback_only
async def test_awkward_habits_run_no_call_twice_and_blank_no_history(sim, client):
    sim.switches.set(**s.AWKWARD)
    sim.script([job("a"), "Done."], "Fine.")

    assert executed(await work(client, "The word is heron.")) == [{"job": "a"}]
    assert completed(await work(client, "Two.")) == "Fine."

    assert "heron" in sim.runs[-1].prompt.text
    assert take_violations(sim) == ["an approval probe ran the tool"]


@loopback_only
async def test_a_session_is_compacted(sim, client):
    sim.script("One.", "Two.")
    completed(await client.turn("Go."))

    await client.call("Compact", session="s")
    events = await client.until("turnEnded")

    completed(events)
    assert bodies(events, "summary")[0]["text"]
    assert sim.runs[1].action == "summarize_action"
    completed(await client.turn("Again."))
    assert await paths(client) == ["continue"]
