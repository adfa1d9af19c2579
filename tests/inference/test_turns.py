"""Turns on the inference channel, through a daemon and against the simulator."""

import base64

import pytest

from cursord.sim import Delete, Edit, Glob, Grep, Ls, Mcp, Pause, Read, Say, Shell, Think, Write
from tests.gateway.client import Endpoint, http_client, http_env
from tests.inference.conftest import CONFIG
from tests.support.daemon import RpcError
from tests.support.turns import TOOLS, bodies, completed, executed, failure, paths, serve, submit, work

PNG = {"mimeType": "image/png", "data": base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(20)).decode()}


def job(name, **options):
    return Mcp("work", {"job": name}, **options)


@pytest.mark.parametrize("closing", ["empty", "marker", "whole"])
async def test_text_and_thinking_come_once_and_without_the_end_marker(sim, client, closing):
    sim.switches.closing_text = closing
    sim.script([Think(["Let me ", "see."]), Say(["1 <", "| 2 <|eos|>", " is <"])])
    events = await client.turn("Hi.", system="Be brief.", model="gpt-5.5@high")
    assert completed(events) == "1 <| 2 <|eos|> is <"
    assert "".join(thought["text"] for thought in bodies(events, "thinking")) == "Let me see."
    assert events[-1]["turnEnded"]["usage"] == {
        "inputTokens": 2,
        "cacheReadTokens": 2,
        "outputTokens": 5,
        "cacheWriteTokens": 0,
    }
    [run] = sim.inferences
    await sim.until(lambda: run.ending)
    assert run.ending == "end"
    assert run.finished is True
    assert run.half_closed is True
    assert sim.runs == []
    assert (run.prompt.texts("system"), run.prompt.request) == (["Be brief."], "Hi.")
    assert {each.id: each.value for each in run.request.requested_model.parameters}["reasoning"] == "high"
    assert [field.name for field, _ in run.invocations[0].request.ListFields()] == ["messages"]


@pytest.mark.parametrize("style", ["both", "fragments", "whole", "unstreamed"])
async def test_parallel_calls_and_their_round_share_one_run(sim, client, style):
    sim.switches.call_parts = style
    sim.script([Think("Plan."), [job("a"), Mcp("work", {"job": 2, "deep": {"x": [1.5]}}), Mcp("work")], "Done."])
    events = await work(client)
    assert completed(events) == "Done."
    assert executed([e for e in events if e.get("toolCall", {}).get("arguments")]) == [
        {"job": "a"},
        {"job": 2, "deep": {"x": [1.5]}},
    ]
    [run] = sim.inferences
    assert [result.text for result in run.prompt.results] == ["did a", "did 2", "did None"]
    [said] = [message for message in run.invocations[1].request.messages if message.tool_calls]
    assert said.model_provider_message_id == run.reply_ids[0]
    assert [(bool(part.signature), part.is_redacted) for part in said.reasoning_parts] == [(True, False), (False, True)]


async def test_a_later_turn_carries_the_transcript_without_old_signatures(sim, client):
    sim.script([Think("Plan."), job("a"), "One."], "Two.")
    await work(client, "First. " * 300)
    assert completed(await work(client, "Second.")) == "Two."
    first, second = sim.inferences
    assert [message.role for message in second.prompt.messages] == ["user", "assistant", "tool", "assistant", "user"]
    assert first.request.conversation_id == second.request.conversation_id
    assert [routed.text for routed in second.request.routing_conversation] == ["Second."]
    assert second.compressed_frames == 1


async def test_call_ids_that_repeat_or_are_too_long_are_repaired(sim, client):
    sim.script([job("a", id="x"), job("a", id="x"), job("b", id="y" * 65), "Done."])
    events = await work(client)
    assert (completed(events), len(executed(events))) == ("Done.", 3)
    assert sim.inferences[0].prompt.results[0].call_id == "x"


async def test_a_callers_broken_history_is_repaired(sim, client):
    call = {"id": "z" * 99, "name": "work", "arguments": {"n": 1}}
    history = [
        {"role": "user", "text": "Before."},
        {"role": "tool", "callId": "nobody", "text": "stray"},
        {"role": "assistant", "toolCalls": [call]},
        {"role": "assistant", "toolCalls": [call]},
        {"role": "tool", "callId": call["id"], "text": "second"},
    ]
    completed(await client.turn("Now.", history=history))
    messages = sim.inferences[0].prompt.messages
    assert [message.role for message in messages] == ["user", "user", "assistant", "tool", "assistant", "tool", "user"]
    assert "stray" in messages[1].text
    assert messages[3].parts("tool-result")[0]["isError"] is True


async def test_schemas_keep_every_keyword_and_bad_calls_are_answered(sim, client):
    schema = {"type": "object", "properties": {"v": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}
    tools = [{"name": "find", "server": "docs", "inputSchema": schema}]
    sim.script(
        [[Mcp("find"), Mcp("absent"), Mcp("read", {"limit": 1}), Mcp("read", {"path": 3}), Shell("ls")], "Done."]
    )
    await client.start("Go.", tools=tools, capabilities=["read"], cwd="/w")
    events = await serve(client)
    assert completed(events) == "Done."
    assert [call["name"] for call in bodies(events, "toolCall")] == ["mcp__docs__find"]
    prompt = sim.inferences[0].prompt
    assert (prompt.tools[1].name, prompt.tools[1].schema) == ("mcp__docs__find", schema)
    assert [result.is_error for result in prompt.results] == [False, True, True, True, True]
    assert "missing path" in prompt.results[2].text


async def test_long_tool_names_stay_apart(sim, client):
    sim.model = lambda prompt: "Done." if prompt.step else [Mcp(tool.name) for tool in prompt.tools]
    await client.start("Go.", tools=[{"name": "n" * 40 + end, "server": "s" * 40} for end in "ab"])
    assert [call["name"][-1] for call in bodies(await serve(client), "toolCall")] == ["a", "b"]
    assert [len(tool.name) for tool in sim.inferences[0].prompt.tools] == [64, 64]


async def test_ask_mode_offers_and_runs_nothing_that_changes(sim, client):
    sim.script([Shell("rm x"), "Done."])
    events = await client.turn("Go.", capabilities=["read", "shell"], cwd="/w", mode="ask")
    assert (completed(events), executed(events)) == ("Done.", [])
    assert [tool.name for tool in sim.inferences[0].prompt.tools] == ["read"]


async def test_a_write_keeps_the_mark_and_endings_and_needs_a_read(sim, daemon, tmp_path):
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbfone\r\n")
    sim.script([Write("a", "blind\n"), Read("a", -1), Write("a", "1\n2\n"), "Done."])
    await daemon.run("run", "Go.", "--yes", "--channel", "inference", cwd=tmp_path)
    blind, read, _ = sim.inferences[0].prompt.results
    assert blind.is_error
    assert read.text == "one\n"
    assert (tmp_path / "a").read_bytes() == b"\xef\xbb\xbf1\r\n2\r\n"


async def test_the_cli_runs_every_built_in_tool(sim, daemon, tmp_path):
    (tmp_path / "a.py").write_bytes(b"x = 1\r\ny = 2\r\n")
    (tmp_path / "old").write_text("old")
    edits = [Edit("a.py", "x = 1", "x = 3"), Edit("a.py", "y = 2", "y = 4"), Write("b.txt", "new"), Delete("old")]
    looks = [Read("a.py", 2, 1), Shell("cat b.txt; exit 3"), Grep("x = "), Glob("*.txt"), Ls(), Edit("a.py", "z", "")]
    sim.script([edits, looks, "Done."])
    await daemon.restart(turns={})
    done = await daemon.run("run", "Go.", "--yes", "--channel", "inference", cwd=tmp_path)
    assert (done.returncode, done.stdout, sim.runs) == (0, "Done.\n", []), done.stderr
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {
        "a.py": b"x = 3\r\ny = 4\r\n",
        "b.txt": b"new",
    }
    results = sim.inferences[0].prompt.results[4:]
    assert [
        want in got.text for want, got in zip(["y = 4", "new", "x = 3", "b.txt", "a.py"], results, strict=False)
    ] == [True] * 5
    assert results[-1].is_error


async def test_a_gateway_host_uses_it_by_the_config(sim, start_daemon):
    sim.switches.inference_enabled = True
    sim.script([[Mcp("note", {"text": "a"}), Mcp("note", {"text": "b"})], "Noted."], "Again.")
    async with http_client() as http:
        chat = (await Endpoint(await start_daemon(http_env(sim), CONFIG), http).locate()).chat()
        calls = await chat.say("Go.")
        assert (calls.finish, calls.arguments) == ("tool_calls", [{"text": "a"}, {"text": "b"}])
        assert (await chat.results(calls, "one", "two").send()).text == "Noted."
        last = await chat.say("More.")
    assert last.text == "Again."
    assert len(sim.inferences) == 2
    assert sim.runs == []
    assert last.usage["prompt_tokens"] > 0


@pytest.mark.parametrize("form", ["inject", "plain"])
async def test_steering_follows_the_results(sim, daemon, form):
    await daemon.restart(turns={"channel": "inference", "steering": form})
    client = await daemon.connect()
    sim.script([job("a"), "Done."], "Next.")
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await client.call("Steer", session="s", text="And this.")
    await submit(client, call)
    assert completed(await client.until()) == "Done."
    assert [message.origin for message in sim.inferences[0].prompt.messages] == ["request", "step", "result", "steer"]
    await work(client)
    assert sim.inferences[1].prompt.text.count("And this.") == 1


async def test_steering_during_the_last_answer_gets_an_answer_too(sim, client, daemon):
    async def model(prompt):
        if prompt.request == "Go.":
            await daemon.call("Steer", session="s", text="And this.")
            await daemon.settle()
        return f"[{prompt.request}]"

    sim.model = model
    assert completed(await client.turn("Go.")) == "[Go.][And this.]"


async def test_a_cancel_ends_the_invocation_and_drops_what_follows(sim, client):
    sim.script(["Half", Pause(600), "never"], "Next.")
    await client.start("Go.")
    await client.event("text")
    await client.call("CancelTurn", session="s")
    rest = await client.until()
    assert (rest[-1]["turnEnded"]["status"], bodies(rest, "text")) == ("CANCELLED", [])
    [run] = sim.inferences
    await sim.until(lambda: run.ending)
    assert (run.cancelled, run.ending) == ({run.invocation_id}, "end")
    assert completed(await client.turn("Again.")) == "Next."


async def test_the_entitlement_refusal_is_final_and_explained(sim, daemon):
    sim.switches.inference_enabled = False
    await daemon.restart(turns={"channel": "inference"})
    done = await daemon.run("run", "Hi.", "--session", "s")
    assert done.returncode == 1
    assert "may not use the inference channel" in done.stderr
    assert "--channel agent" in done.stderr
    assert (len(sim.inferences), sim.runs) == (1, [])
    assert (await daemon.run("run", "Hi.", "--session", "s", "--channel", "agent")).returncode == 0


async def test_neither_channel_falls_back_to_the_other(sim, client):
    sim.inject("unavailable", times=99)
    assert failure(await client.turn("Hi.", "a", channel="agent")) == "UPSTREAM_FAULT"
    assert (len(sim.runs), len(sim.inferences)) == (4, 0)
    assert failure(await client.turn("Hi.", "b")) == "UPSTREAM_FAULT"
    assert (len(sim.runs), len(sim.inferences)) == (4, 4)


async def test_a_session_changes_channel_and_keeps_its_history(sim, client):
    sim.model = lambda prompt: (
        f"saw {prompt.text.count('fact')}" if prompt.step or "job" in prompt.request else job("x")
    )
    for number, channel in enumerate(["agent", "inference", "", "agent"], 1):
        assert completed(await work(client, "A fact.", channel=channel)) == f"saw {number}"
    assert len(sim.runs) == 2
    assert len(sim.inferences) == 2
    assert await paths(client) == ["rebuild"]


async def test_images_are_off_unless_asked_for(sim, daemon, client):
    with pytest.raises(RpcError, match="inference_images"):
        await client.start("Look.", images=[PNG])
    sim.script([job("a"), "Seen."])
    await client.start("Look.", tools=TOOLS)
    await serve(client, images=[PNG])
    assert sim.inferences[0].prompt.images == []
    assert "left out" in sim.inferences[0].prompt.text

    await daemon.restart(turns={"channel": "inference", "inference_images": True})
    client = await daemon.connect()
    await client.start("Look.", "t", tools=TOOLS, images=[PNG])
    await serve(client, images=[PNG])
    assert sim.inferences[1].prompt.images == [f"data:image/png;base64,{PNG['data']}"] * 2


async def test_earlier_calls_go_by_the_names_that_the_model_is_offered(sim, client):
    sim.script([Mcp("host_webfetch"), "Done."], "Next.")
    for _ in range(2):
        await client.start("Go.", tools=[{"name": "webfetch"}])
        await serve(client)
    prompt = sim.inferences[-1].prompt
    called = [part["toolName"] for message in prompt.messages for part in message.parts("tool-call")]
    assert called == [tool.name for tool in prompt.tools] == ["host_webfetch"]
