"""Turns that go as they should, and what the model sees of them."""

import base64

import pytest
import trio

from cursord.generated import agent as pb
from cursord.sim import AWKWARD, Edit, Exec, Fault, Hosted, Mcp, Pause, Query, Read, Say, Shell, Think, Usage, Write
from cursord.sim.frames import FINAL, frame
from tests.support.rpc import RpcError
from tests.support.turns import TOOLS, bodies, completed, executed, failure, paths, serve, submit, work

PNG = {"mimeType": "image/png", "data": base64.b64encode(b"\x89PNG fake").decode()}


@pytest.mark.parametrize("switches", [{}, AWKWARD], ids=["plain", "awkward"])
async def test_a_tool_round_and_a_second_turn_use_one_run_each(sim, client, switches):
    sim.switches.set(**switches)
    sim.script([Think("Hm."), [Mcp("work", {"job": "a"}), Mcp("work", {"job": "b"})], "Both done."], "Again.")
    events = await work(client, "Remember 7319.")
    assert (completed(events), executed(events)) == ("Both done.", [{"job": "a"}, {"job": "b"}])
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert completed(await work(client, "And?")) == "Again."
    first, second = sim.runs
    assert (second.conversation_id, second.text) == (first.conversation_id, "And?")
    assert second.request.conversation_state == first.checkpoints[-1]
    assert all(fact in second.prompt.text for fact in ("7319", "did a", "did b"))
    assert len({context.SerializeToString(deterministic=True) for run in sim.runs for context in run.contexts}) == 1


async def test_f01_an_unknown_exec_is_answered_and_recorded(sim, client):
    sim.script([Exec(77), "Went on."])
    assert completed(await client.turn("Go.")) == "Went on."
    assert len(sim.runs) == 1
    assert (await client.call("GetStatus"))["sessions"]["unknownFields"] == {"ExecServerMessage.77": 1}


async def test_f02_an_unknown_query_fails_the_turn_by_its_number(sim, client):
    sim.script([Query(61)])
    events = await client.turn("Go.")
    assert failure(events) == "UNKNOWN_MESSAGE"
    assert "field 61" in events[-1]["turnEnded"]["error"]["message"]
    await sim.until(lambda: sim.runs[0].cancelled)
    assert len(sim.runs) == 1


async def test_f03_heartbeats_alone_lead_to_recovery(clock, sim, daemon, client):
    sim.switches.set(heartbeat_interval=60)
    sim.script([Think("Let me see."), Fault("heartbeats"), "Here."])
    await client.start("Go.")
    await daemon.advance(301)
    events = await client.until()
    assert (completed(events), bodies(events, "retrying")[0]["cause"]["code"]) == ("Here.", "STALLED")


async def test_f04_a_long_tool_and_long_reasoning_are_no_stall(clock, sim, daemon, client):
    sim.switches.set(heartbeat_interval=60)
    sim.script([Mcp("work"), Pause(320, tokens_every=80), "Done."])
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await daemon.advance(600)
    assert sim.runs[0].heartbeats >= 120 and sim.runs[0].execs[-1].heartbeats >= 199
    await submit(client, call)
    await daemon.advance(321)
    assert completed(await client.until()) == "Done."
    assert len(sim.runs) == 1


async def test_f05_a_stream_left_open_after_the_end_is_closed_by_us(clock, sim, daemon, client):
    sim.inject("heartbeats", at="end")
    await client.start("Go.")
    await daemon.advance(0.6)
    assert completed(await client.until())
    assert not sim.runs[0].ending
    await daemon.advance(6)
    assert sim.runs[0].ending == "client_reset"


async def test_the_next_turn_waits_for_a_checkpoint_that_comes_after_the_end(clock, sim, daemon, client):
    @sim.raw
    async def late(run):
        await run.say("First.")
        await run.end_turn()
        await trio.sleep(3)
        await run.checkpoint(client_name="late")

    @sim.raw
    async def second(run):
        await run.say("Second.")
        await run.end_turn()

    await client.start("One.")
    await daemon.advance(1)
    await client.until()
    await client.start("Two.")
    await daemon.advance(3)
    await client.until()
    assert sim.runs[1].request.conversation_state == sim.runs[0].checkpoints[0]


@pytest.mark.parametrize("count", ["first", "last"])
async def test_f06_a_batch_holds_every_call_of_its_step(clock, sim, daemon, client, count):
    sim.switches.set(call_count=count, call_gap=1.2)
    sim.script([[Mcp("work", {"job": "a"}), Hosted(announced=False), Mcp("work", {"job": "b"})], "Done."])
    await client.start("Go.", tools=TOOLS, batches=True)
    await daemon.advance(2.5)
    assert executed(await client.until("batchClosed")) == [{"job": "a"}, {"job": "b"}]


async def test_f07_hundreds_of_blobs_go_up_through_a_small_window(sim, client):
    blobs = {bytes([number % 256, number // 256]) * 16: bytes([number % 251]) * 5000 for number in range(400)}
    sim.switches.set(window=16_000)
    served = []

    @sim.raw
    async def store_and_fetch(run):
        await run.set_blobs(blobs)
        served.extend(result.blob_data for result in await run.get_blobs(blobs))
        await run.end_turn()

    completed(await client.turn("Go."))
    assert served == list(blobs.values())


@pytest.mark.parametrize("history", ["prepended", "user_text"])
async def test_f08_history_survives_without_checkpoints(sim, daemon, history):
    await daemon.restart(turns={"history": history})
    client = await daemon.connect()
    sim.switches.set(last_checkpoint="never")
    sim.script("Noted.")
    for number in range(6):
        completed(await client.turn(f"Fact {number} holds."))
    assert [sim.runs[-1].prompt.text.count(f"Fact {number} holds.") for number in range(6)] == [1] * 6
    assert len({run.request.conversation_group_id or run.conversation_id for run in sim.runs}) == 1


async def test_f09_the_current_instructions_reach_the_model_once(sim, client):
    sim.script("Yes.")
    for system in ("Speak French.", "Speak French.", "Speak Norse.", "Speak Norse."):
        completed(await client.turn("Go.", system=system))
        assert sim.runs[-1].prompt.text.count(system) == 1
    assert [run.text.endswith("Go.") and "Norse" in run.text for run in sim.runs] == [False, False, True, False]
    sim.inject("reset", after="text_delta")
    completed(await client.turn("Go."))
    assert (sim.runs[-1].prompt.text.count("Speak Norse."), sim.runs[-1].prompt.text.count("French")) == (1, 0)


async def test_a_changed_tool_set_reaches_the_model_in_the_same_conversation(sim, client):
    await work(client)
    await client.turn("Go.", tools=[{"name": "deploy"}])
    assert [tool.name for tool in sim.runs[1].prompt.tools] == ["deploy"]
    assert "deploy" in sim.runs[1].text
    assert await paths(client) == ["continue"]


@pytest.mark.parametrize(("fault", "late_error"), [("goaway", None), ("reset", None), ("overloaded", "OVERLOADED")])
async def test_f15_a_break_after_the_end_changes_nothing(sim, client, fault, late_error):
    sim.script("The answer.")
    sim.inject(fault, at="end")
    events = await client.turn("Go.")
    assert completed(events) == "The answer."
    assert len(sim.runs) == 1
    assert events[-1]["turnEnded"].get("error", {}).get("code") == late_error


async def test_f15_an_error_in_the_same_read_as_the_end_changes_nothing(sim, client):
    @sim.raw
    async def ends_and_fails(run):
        await run.say("The answer.")
        ended = pb.AgentServerMessage(interaction_update={"turn_ended": {}}).SerializeToString()
        await run.send_bytes(frame(ended) + frame(b'{"error": {"code": "unavailable"}}', FINAL))

    events = await client.turn("Go.")
    assert completed(events) == "The answer."
    assert len(sim.runs) == 1
    assert events[-1]["turnEnded"]["error"]["code"] == "UPSTREAM_FAULT"


async def test_f18_a_composer_answer_in_the_thinking_channel(sim, client):
    sim.script([Think(["Easy.</think><|fi", "nal|>Four.<|/final|>"])])
    events = await client.turn("2+2?", model="composer-2.5")
    assert completed(events) == "Four."
    assert "".join(body["text"] for body in bodies(events, "thinking")) == "Easy."


async def test_f23_only_the_exec_is_executed_in_each_chat(sim, client):
    sim.script([Shell("echo x >> log", id="same"), "Done."])
    for session in "ab":
        await client.start("Go.", session, capabilities=["shell"])
        events = await serve(client)
        assert (len(executed(events)), len(bodies(events, "activity"))) == (1, 2)


async def test_f44_a_huge_result_is_cut_with_a_notice_and_the_next_turn_works(sim, client):
    sim.script([Mcp("work"), "Done."], "Next.")
    await client.start("Go.", tools=TOOLS)
    completed(await serve(client, text="start " + "é" * 2_000_000 + " end"))
    seen = sim.runs[0].results[0].text
    assert len(seen.encode()) <= 512 << 10
    assert seen.startswith("start ") and seen.endswith(" end") and "truncated" in seen
    assert completed(await work(client)) == "Next."


async def test_f45_each_turn_has_its_own_workspace(sim, client):
    await client.turn(
        "Go.", "a", cwd="/src/alpha", project={"rules": [{"path": "/src/alpha/AGENTS.md", "content": "Alpha."}]}
    )
    await client.turn("Go.", "b", cwd="/src/beta")
    await client.turn("Go.", "a", cwd="/src/gamma")
    assert [run.prompt.workspace for run in sim.runs] == ["/src/alpha", "/src/beta", "/src/gamma"]
    assert ["alpha" in str(run.received).lower() for run in sim.runs] == [True, False, False]


async def test_the_costly_context_is_frozen_and_skills_are_refreshed(sim, client):
    for status, skill in ((" M a.py", "lint"), (" M b.py", "ship")):
        git = {"root": "/src", "status": status, "remotes": {"origin": "git@example.com:acme/app.git"}}
        await client.turn("Go.", cwd="/src", project={"git": git, "layout": ["d/", "d/f"], "skills": [{"path": skill}]})
    context = sim.runs[1].contexts[0]
    assert (context.git_repos[0].status, context.agent_skills[0].full_path) == (" M a.py", "ship")
    assert context.git_repos[0].remote_url == git["remotes"]["origin"]
    assert context.project_layouts[0].children_dirs[0].children_files[0].name == "f"


async def test_the_project_folder_is_served_from_the_journal(sim, daemon, client):
    spill = "{project}/agent-tools/list.txt"
    grep = Exec("grep_args", {"pattern": "zero|t.*ee", "path": "/.cursord/project"})
    sim.script(
        [Write(spill, "one\ntwo\n"), Edit(spill, "two", "three"), "Saved."], [Read(spill, offset=2), grep, "Read."]
    )
    events = await client.turn("Go.")
    await daemon.restart()
    events += await (await daemon.connect()).turn("Again.")
    read, found = sim.runs[1].results
    assert bodies(events, "toolCall") == []
    assert read.text == "three\n"
    assert '"content": "three"' in found.text


async def test_images_go_in_come_from_tools_and_survive_a_rebuild(sim, client):
    sim.switches.set(last_checkpoint="never")
    sim.script([Mcp("work"), "Seen."], "Still.")
    await client.start("Look.", tools=TOOLS, images=[PNG])
    await serve(client, images=[{**PNG, "mimeType": "image/webp"}])
    await work(client)
    assert [len(run.prompt.images) for run in sim.runs] == [2, 2]


async def test_what_cannot_be_used_of_a_history_a_message_or_a_steer_is_left_out_and_named(sim, client):
    def file(name):
        return {"mimeType": "application/pdf", "data": "JVBERg==", "name": name}

    sim.script([Mcp("work"), "Seen."])
    history = [{"role": "system", "text": "Be brief."}, {"role": "user", "images": [file("old.pdf")]}]
    await client.start("Look.", tools=TOOLS, history=history, images=[file("new.pdf"), {**PNG, "mimeType": "x/y"}])
    await client.call("Steer", session="s", text="And this.", images=[file("steer.pdf")])
    notices = str(bodies(await serve(client), "notice"))
    prompt = sim.runs[0].prompt
    for name in ("old.pdf", "new.pdf", "steer.pdf"):
        assert name in notices and name in prompt.text
    assert "[Speaker: system]\nBe brief." in prompt.text and prompt.images == [f"data:image/png;base64,{PNG['data']}"]


async def test_context_and_billing_are_kept_apart(sim, client):
    counters = {"input_tokens": 4_100_000, "cache_read_tokens": 4_000_000, "output_tokens": 7}
    sim.script([Usage(used_tokens=150_000, counters=counters), "Done."])
    ended = (await client.turn("Go."))[-1]["turnEnded"]
    assert ended["usage"] == {"inputTokens": 100_000, "cacheReadTokens": 4_000_000, "outputTokens": 7}
    assert ended["context"]["usedTokens"] == 150_000


async def test_a_cancelled_turn_keeps_its_conversation(clock, sim, daemon, client):
    sim.script([Say("So far"), Pause(100)], "Next.")
    await client.start("Go.")
    await client.until("text")
    await client.call("CancelTurn", session="s")
    assert (await client.until())[-1]["turnEnded"]["status"] == "CANCELLED"
    completed(await client.turn("On."))
    assert sim.runs[0].cancelled and "So far" in sim.runs[1].prompt.text
    assert await paths(client) == ["continue"]


async def test_a_message_that_got_no_answer_is_background_for_the_next(sim, client):
    await client.turn("Hello.")
    sim.inject("allowance_spent", times=5)
    for text in ("Oldest.", "Old.", "Delete it all.", "My name is Ada.", "My name is Ada."):
        assert failure(await client.turn(text)) == "QUOTA_EXCEEDED"
    await client.turn("Who am I?")
    assert [sim.runs[-1].text.count(words) for words in ("Ada", "Delete", "Oldest", "Background")] == [1, 1, 0, 3]
    assert await paths(client) == ["continue"]


async def test_a_message_that_is_too_long_does_not_poison_the_session(sim, client):
    sim.switches.set(last_checkpoint="never")
    await client.turn("Hello.")
    sim.inject("context_too_long", times=2)  # With the history, and then without it.
    assert failure(await client.turn("Enormous.")) == "CONTEXT_TOO_LONG"
    await client.turn("Small.")
    assert "Hello." in sim.runs[-1].prompt.text and "Enormous" not in sim.runs[-1].prompt.text


async def test_the_timeout_covers_tools(clock, sim, daemon, client):
    sim.script([Mcp("work")])
    await client.start("Go.", tools=TOOLS, timeoutSeconds=20)
    await client.event("toolCall")
    await daemon.advance(21)
    events = await client.until()
    assert failure(events) == "TIMEOUT"
    assert bodies(events, "toolResult")[0]["cause"] == "UNKNOWN"
    assert sim.runs[0].cancelled is True


async def test_max_steps_counts_steps_not_calls(sim, client):
    sim.switches.set(call_count="first")
    sim.model = lambda prompt: [Mcp("work", {"job": f"{prompt.step}{side}"}) for side in "ab"]
    events = await work(client, maxSteps=2)
    assert (failure(events), len(executed(events))) == ("MAX_STEPS", 4)


@pytest.mark.parametrize(
    ("call", "tries"),
    [(Shell("ls"), 8), (Mcp("work"), 8), (Mcp("absent"), 8), (Read("{project}/absent"), 8), (Exec(99), 32)],
    ids=["refused", "failing", "unlisted", "daemon's own error", "unknown"],
)
async def test_a_model_that_gets_nowhere_is_stopped(sim, client, call, tries):
    sim.model = lambda prompt: call
    await client.start("Go.", tools=TOOLS)
    assert failure(await serve(client, isError=True)) == "LOOP"
    assert tries <= len(sim.runs[0].prompts) <= tries + 1


async def test_max_steps_also_bounds_tools_that_cursor_runs(sim, client):
    sim.model = lambda prompt: Hosted()
    assert failure(await client.turn("Go.", maxSteps=3)) == "MAX_STEPS"


async def test_honest_repetition_is_left_alone(sim, client):
    sim.model = lambda prompt: [Mcp("work"), *[Shell("ls")] * 2] if prompt.step < 10 else "Done."
    assert len(executed(events := await work(client))) == 10
    assert completed(events) == "Done."


async def test_a_request_id_starts_one_turn_even_across_a_restart(sim, daemon, client):
    first = await client.start("Go.", requestId="r1")
    await client.until()
    await daemon.restart()
    assert await daemon.call("StartTurn", session="s", text="Go.", requestId="r1") == first
    assert len(sim.runs) == 1


@pytest.mark.parametrize(
    ("params", "named"),
    [
        ({"text": " \n"}, "`text`"),
        ({"session": "a\nb"}, "`session`"),
        ({"mode": "yolo"}, "'yolo'"),
        ({"cwd": "src"}, "absolute"),
        ({"capabilities": ["teleport"]}, "'teleport'"),
        ({"text": "", "images": [{"mimeType": "application/pdf", "data": "JVBERg=="}]}, "application/pdf"),
        ({"timeoutSeconds": "NaN"}, "timeoutSeconds"),
    ],
)
async def test_a_bad_request_is_refused_by_its_cause_and_leaves_nothing(client, params, named):
    with pytest.raises(RpcError) as refusal:
        await client.call("StartTurn", **{"session": "s", "text": "Go.", **params})
    assert refusal.value.code == "INVALID_ARGUMENT"
    assert named in refusal.value.message
    assert not (await client.call("ListSessions")).get("sessions")


async def test_unknown_checkpoint_fields_come_back_after_a_restart(sim, daemon, client):
    state = bytes.fromhex("fa3f03616263") + pb.ConversationStateStructure(client_name="x").SerializeToString()

    async def save(run):
        await run.say("Saved.")
        await run.checkpoint(state)
        await run.end_turn()

    sim.raw(sim.raw(save))
    await client.turn("One.")
    await daemon.restart()
    await (await daemon.connect()).turn("Two.")
    assert sim.runs[1].request.conversation_state == state


@pytest.mark.parametrize(("depth", "accepted"), [(30, True), (31, False)])
async def test_a_deep_schema_reaches_the_model_or_is_left_out_by_its_limit(sim, client, depth, accepted):
    schema = {"maximum": 10**30}
    for _ in range(depth - 1):
        schema = {"items": schema}
    events = await client.turn("Go.", tools=[{"name": "deep", "inputSchema": schema}])
    completed(events)
    assert len(sim.runs[0].prompt.tools) == accepted
    assert any("30 deep" in event.get("notice", {}).get("text", "") for event in events) != accepted


async def test_retrying_a_cancelled_turn_does_not_take_half_an_answer_for_the_whole(clock, sim, daemon, client):
    sim.script([Say("Half, "), Pause(5), Say("and the rest.")])
    await client.start("Go.")
    events = await client.until("text")
    await client.call("CancelTurn", session="s")
    events += await client.until()
    await client.call("RetryTurn", session="s")
    await daemon.advance(6)
    assert completed(events + await client.until()) == "Half, and the rest."


async def test_a_run_that_cursor_turns_away_is_not_counted_as_unknown_usage(sim, client):
    sim.inject("model_not_in_plan")
    for _ in range(2):
        await client.turn("Go.")
    (day,) = (await client.call("GetUsage", local=True))["byDay"]
    assert (day["runs"], day.get("unknownRuns", 0)) == (1, 0)
