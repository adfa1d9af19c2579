"""Claude Code's habits, none of which may cost a chat its conversation."""

import pytest

from cursord.sim import Fault, Mcp, Pause, Read, Think, WebSearch
from cursord.sim.refusals import REFUSALS
from tests.gateway.claude import BUDGET, Claude, text

SIDE_REQUESTS = [
    ("compaction", ["CRITICAL: Respond with TEXT ONLY. Sum it up."]),
    ("auxiliary", ["[SUGGESTION MODE: What comes next?]"]),
    ("auxiliary", ["<system-reminder>This is a side question from the user.</system-reminder>", "Why?"]),
]
SEARCH = {"type": "web_search_20250305", "name": "web_search"}


def bash(command):
    return Mcp("Bash", {"command": command})


async def paths(endpoint, session="claude-c1"):
    report = await endpoint.daemon.call("GetJournal", session=session)
    return [decision["path"] for turn in report["turns"] for decision in turn["decisions"]]


async def test_ten_turns_with_tools_are_one_conversation_and_one_run_each(endpoint, sim):
    sim.script([Think("Hm."), "Looking.", [bash("ls"), bash("pwd")], bash("make"), "Done."])
    claude = Claude(endpoint)
    for turn in range(10):
        reply = await claude.say(f"task {turn}")
        reply = await claude.results(reply, "a", "b").send()
        claude.results(reply, "c")
        if turn % 3 == 1:
            claude.user("The user sent a new message while you were working:\nhurry")
        assert (await claude.send()).text == "Done."
    assert await paths(endpoint) == ["start", *["continue"] * 9]
    assert len(sim.runs) == 10
    assert len({run.conversation_id for run in sim.runs}) == 1
    assert "hurry" in sim.runs[-1].prompts[-1].text


async def test_the_inference_channel_is_sent_each_message_once(open_endpoint, sim):
    sim.switches.set(inference_enabled=True)
    sim.script([bash("ls"), "Done."])
    endpoint = await open_endpoint({"turns": {"channel": "inference"}})
    claude = Claude(endpoint)
    for turn in range(3):
        assert (await claude.results(await claude.say(f"task {turn}"), "a").send()).text == "Done."
    assert len(sim.inferences) == 3
    assert sim.inferences[-1].prompts[-1].text.count("task 0") == 1


async def test_the_model_reads_system_messages_in_place_and_has_only_the_hosts_tools(endpoint, sim):
    sim.script([Read("a.py"), bash("make"), "Done."])
    claude = Claude(endpoint, tools=[{"name": name} for name in ("Bash", "Read", "DeferredToolPlaceholder")])
    await claude.results(await claude.say("fix the build"), "Exit code 2", is_error=True).send()
    prompt = sim.runs[0].prompts[-1]
    refused, failed = prompt.results
    assert "Use the Read tool" in refused.text
    assert failed.is_error
    assert failed.text == f"Exit code 2\n<system-reminder>\n{BUDGET}\n</system-reminder>"
    assert prompt.request.index("fix the build") < prompt.request.index("# Environment")
    assert "billing" not in prompt.text
    assert not prompt.native_tools
    assert sorted(tool.name for tool in prompt.tools) == ["Bash", "Read"]
    (session,) = await endpoint.sessions()
    assert session["title"] == "fix the build"


async def test_a_change_of_folder_keeps_the_workspace(endpoint, sim):
    claude = Claude(endpoint)
    await claude.say("one")
    claude.user("two").messages[-1]["content"] = [text(" - Primary working directory: /work/project/a (was /work)")]
    await claude.send()
    assert await paths(endpoint) == ["start", "continue"]
    assert sim.runs[-1].prompts[-1].workspace == "/work/project"


async def test_a_resumed_chat_goes_on_with_its_run_despite_an_invented_answer(endpoint, sim):
    sim.script([bash("sleep 9"), "Stopped."], "Next.")
    claude = Claude(endpoint)
    claude.results(await claude.say("wait"), "[Tool call interrupted: it was killed]", is_error=True)
    claude.messages.append({"role": "assistant", "content": [text("No response requested.")]})
    assert (await claude.say("never mind")).text == "Stopped."
    assert "never mind" in sim.runs[0].prompts[-1].text
    await claude.say("next")
    assert await paths(endpoint) == ["start", "continue"]


async def test_an_interruption_after_a_result_keeps_the_sessions_history(endpoint, sim):
    sim.script([bash("ls"), Think("Hm."), Pause(600)], "Fine.")
    claude = Claude(endpoint)
    await claude.results(await claude.say("look"), "a").interrupt_at("thinking_delta")
    await sim.until(lambda: sim.runs[0].cancelled)
    assert (await claude.say("[Request interrupted by user]", "something else")).text == "Fine."
    await claude.say("and more")
    assert await paths(endpoint) == ["start", "continue", "continue"]


async def test_a_message_that_is_merged_into_a_failed_one_is_read_once(endpoint, sim):
    claude = Claude(endpoint)
    await claude.say("one")
    sim.inject("allowance_spent")
    assert (await claude.say("the second")).status == 402
    await claude.say("the third")
    await claude.say("four")
    assert "rebuild" not in await paths(endpoint)
    assert sim.runs[-1].prompts[-1].text.count("the third") == 2  # The simulator's model echoes it.


@pytest.mark.parametrize("hints", [True, False])
async def test_side_requests_and_subagents_leave_a_waiting_chat_alone(endpoint, sim, hints):
    sim.script([bash("ls"), "Done."], when=dict.fromkeys(["Sum it", "What comes", "Why?", "a title", "sub"], "Aside."))
    claude = Claude(endpoint, hints=hints)
    claude.results(await claude.say("work"), "a")
    for kind, blocks in SIDE_REQUESTS:
        assert (await claude.branch(kind).say(*blocks)).text == "Aside."
    title = claude.branch("auxiliary", tools=[])
    title.messages = []
    assert (await title.say("a title")).text == "Aside."
    # A subagent may inherit its parent's history, open call included.
    assert (await claude.branch("subagent", agent="a1").say("sub")).text == "Aside."
    assert (await claude.send()).text == "Done."
    assert await paths(endpoint) == ["start"]
    assert sorted(session["session"] for session in await endpoint.sessions()) == ["claude-c1", "claude-c1-a1"]


async def test_a_chat_without_tools_is_still_a_chat(endpoint):
    claude = Claude(endpoint, tools=[])
    await claude.say("one")
    await claude.say("two")
    assert await paths(endpoint) == ["start", "continue"]


async def test_its_web_search_is_cursors(endpoint, sim):
    sim.script([WebSearch("herons", "They wade."), "{result}"])
    search = Claude(endpoint).branch("auxiliary", tools=[SEARCH], tool_choice={"type": "tool", "name": "web_search"})
    assert "They wade." in (await search.say("Search for herons")).text
    search.body["tools"] = [SEARCH | {"allowed_domains": ["example.com"]}]
    assert "cannot allow or block domains" in (await search.say("Search there")).error["message"]


async def test_its_effort_counts_only_where_the_models_id_leaves_that_open(endpoint, sim):
    for chat, (model, effort) in enumerate([("gpt-5.5", "high"), ("gpt-5.5@low", "low"), ("auto", None)]):
        reply = await Claude(endpoint, str(chat), model=model, output_config={"effort": "high"}).say("hello")
        session = await endpoint.daemon.call("GetSession", session=f"claude-{chat}")
        assert session.get("modelOptions", {}).get("effort") == effort
        assert "[cursord]" not in str(reply.content)


async def test_an_error_has_the_status_on_which_it_stops_or_compacts(endpoint, sim):
    expected = {"allowance_spent": 402, "content_blocked": 403, "context_too_long": 400}
    for refusal, status in expected.items():
        sim.inject(refusal)
        reply = await Claude(endpoint, refusal).say("hello")
        assert reply.status == status
        assert reply.headers["x-should-retry"] == "false"
    assert "prompt is too long" in reply.error["message"]
    unknown = await Claude(endpoint, model="nothing").say("hello")
    assert unknown.status == 403
    assert "no model named" in unknown.error["message"]


async def test_a_final_error_in_a_stream_follows_a_complete_block(endpoint, sim):
    sim.script(["Half", Pause(0), Fault("error", REFUSALS["allowance_spent"])])
    reply = await Claude(endpoint).say("hello")
    assert reply.events[-2:] == ["content_block_stop", "error"]
    assert reply.error["type"] == "billing_error"
