"""Callers that keep their own transcript, steering and compaction."""

import pytest

from cursord.sim import Fault, Mcp
from tests.support.rpc import RpcError
from tests.support.turns import TOOLS, bodies, completed, failure, paths, serve, submit, work


def chat(*texts):
    return [{"role": ("user", "assistant")[index % 2], "text": text} for index, text in enumerate(texts)]


@pytest.fixture
async def host(sim, client):
    """Has had two turns: "apple" and "pear", each answered "Noted."."""

    async def turn(text, *history, **params):
        return completed(await client.turn(text, history=chat(*history), ownsHistory=True, host="editor", **params))

    sim.script("Noted.")
    await turn("apple")
    await turn("pear", "apple", "Noted.")
    return turn


async def test_f31_an_unchanged_history_continues_from_the_checkpoint(sim, daemon, client, host):
    await host("plum", "apple ", "Noted.\n", "pear", "Noted.")
    assert await paths(client) == ["continue"]
    assert sim.runs[-1].text == "plum"
    history = chat("apple", "Noted.", "pear", "Noted.", "plum", "Noted.")
    await daemon.restart()
    assert await daemon.call("FindSession", history=history, host="editor") == {"session": "s"}
    assert (
        await daemon.call("FindSession", history=[*history[:-1], {"role": "assistant", "text": "No."}], host="editor")
        == {}
    )


@pytest.mark.parametrize(
    ("history", "gone"),
    [
        (("apple", "Noted."), "pear"),
        (("quince", "Noted.", "pear", "Noted."), "apple"),
        (("apple", "Never.", "pear", "Never."), "Noted."),
        (("Summary: fruit.", "Fine."), "pear"),
        ((), "apple"),
    ],
    ids=["rewound", "edited", "answer edited", "compacted", "emptied"],
)
async def test_f12_a_changed_history_wins(sim, client, host, history, gone):
    await host("plum", *history, tools=TOOLS)
    prompt = sim.runs[-1].prompt
    assert await paths(client) == ["rebuild"]
    assert gone not in prompt.text
    assert len(prompt.tools) == 1
    assert all(text in prompt.text for text in history)
    await host("fig", *history, "plum", "Noted.", tools=TOOLS)
    assert await paths(client) == ["continue"]


async def test_turns_made_elsewhere_are_no_rewind(sim, client, host):
    await client.turn("from the terminal", host="cli")
    await host("plum", "apple", "Noted.", "pear", "Noted.")
    assert await paths(client) == ["continue"]
    assert "from the terminal" in sim.runs[-1].prompt.text


async def test_f17_a_history_from_another_provider_is_accepted(sim, client):
    call = {"id": "call_1|fc_2", "name": "bash", "arguments": {"command": "ls"}}
    history = [
        *chat("List."),
        {"role": "assistant", "toolCalls": [call]},
        {"role": "tool", "callId": call["id"], "text": "a.py"},
    ]
    completed(await client.turn("And?", history=history))
    assert '{"command":"ls"}</arguments>\n<output>\na.py' in sim.runs[0].prompt.text


async def start_and_park(sim, client, **params):
    sim.script([Mcp("work", {"job": "a"}), "Done."], "Next.")
    await client.start("Commit.", tools=TOOLS, **params)
    return await client.event("toolCall")


@pytest.mark.parametrize("form", ["inject", "plain"])
async def test_f14_results_and_new_text_arrive_together(sim, daemon, form):
    await daemon.restart(turns={"steering": form})
    client = await daemon.connect()
    call = await start_and_park(sim, client)
    turn = {"session": "s", "text": "and push", "tools": TOOLS}
    await client.call("ContinueTurn", turn=turn, results=[{"callId": call["toolCall"]["id"], "text": "committed"}])
    completed(await client.until())
    await work(client)
    assert [(run.prompt.text.count("and push"), run.prompt.text.count("committed")) for run in sim.runs] == [(1, 1)] * 2


@pytest.mark.parametrize("policy", ["ignore", "reject", "next_turn"])
async def test_a_steer_that_cursor_does_not_take_goes_with_the_next_turn(sim, daemon, client, policy):
    sim.switches.set(steering=policy)
    call = await start_and_park(sim, client)
    for _ in range(2):
        await client.call("Steer", session="s", text="and push", requestId="once")
    await submit(client, call)
    assert bodies(await client.until(), "steered") == [{"text": "and push"}]
    await daemon.restart()
    await work(await daemon.connect(), "Status?")
    assert sim.runs[1].text == "and push\n\nStatus?"


@pytest.mark.parametrize("checkpoints", [True, False], ids=["resume", "rebuild"])
async def test_a_steer_reaches_the_model_once_across_a_break(sim, client, checkpoints):
    sim.switches.set(open_call_checkpoints=checkpoints)
    sim.inject("reset", after="user_message_appended")
    call = await start_and_park(sim, client)
    await client.call("Steer", session="s", text="and push")
    await submit(client, call)
    completed(await serve(client))
    await work(client)
    assert [run.prompt.text.count("and push") for run in sim.runs[1:]] == [1, 1]


async def test_steering_needs_a_running_turn(client):
    await client.turn("Go.")
    with pytest.raises(RpcError, match="NO_TURN"):
        await client.call("Steer", session="s", text="More.")


async def test_a_compaction_in_mid_turn_carries_on_from_the_callers_history(sim, client):
    call = await start_and_park(sim, client)
    made = {key: call["toolCall"][key] for key in ("id", "name", "arguments")}
    history = [
        *chat("Summary: we commit."),
        {"role": "assistant", "toolCalls": [made]},
        {"role": "tool", "callId": made["id"], "text": "ok 41"},
    ]
    sim.script("Carried on.")
    turn = {"session": "s", "tools": TOOLS, "history": history}
    ref = await client.call("ContinueTurn", turn=turn, results=[{"callId": made["id"], "text": "ok 41"}])
    assert (await client.until())[-1]["turnEnded"]["status"] == "CANCELLED"
    assert completed(await client.until()) == "Carried on."
    assert ref["turnId"] == "t2"
    assert [words in sim.runs[1].prompt.text for words in ("Summary", "ok 41", "Commit.")] == [True, True, False]
    assert sim.runs[0].results == []
    await work(client, "Next.", history=[*history, {"role": "assistant", "text": "Carried on."}])
    assert await paths(client) == ["continue"]


async def test_a_host_that_sends_its_results_again_retries_the_failed_turn(sim, client):
    sim.script([Mcp("work", {"job": "a"}), Fault("error", "allowance_spent"), "Got: {result}"])
    events = await work(client)
    assert failure(events) == "QUOTA_EXCEEDED"
    results = [{"callId": bodies(events, "toolCall")[0]["id"], "text": "did a"}]
    await client.call("ContinueTurn", turn={"session": "s", "tools": TOOLS}, results=results)
    assert (completed(await client.until()), await paths(client)) == ("Got: did a", ["resume"])


async def test_compact_summarises_upstream_and_the_conversation_goes_on(sim, client):
    await client.turn("Remember 7319.")
    await client.call("Compact", session="s")
    events = await client.until()
    assert completed(events) == ""
    assert len(bodies(events, "summary")) == 1
    assert sim.runs[1].action == "summarize_action"
    await client.turn("And?")
    assert sim.runs[2].request.conversation_state == sim.runs[1].checkpoints[-1]


async def test_a_message_that_is_sent_again_after_a_failure_is_no_rewind(sim, client):
    sim.script("Noted.")
    sim.inject("allowance_spent")
    for _ in range(2):
        await client.turn("apple", ownsHistory=True)
    await client.turn("pear", history=chat("apple", "Noted."))
    assert await paths(client) == ["continue"]


async def test_a_carried_steer_outlives_a_turn_that_is_refused(sim, client):
    sim.switches.set(steering="ignore")
    call = await start_and_park(sim, client)
    await client.call("Steer", session="s", text="and push")
    await submit(client, call)
    await client.until()
    sim.inject("content_refused")
    for text in ("Rude.", "Polite."):
        await work(client, text)
    assert sim.runs[-1].text == "and push\n\nPolite."


async def test_a_rebuild_that_would_overflow_starts_from_the_last_summary(sim, client):
    sim.script("Noted.")
    for text in ("early " * 150_000, "late"):
        await client.turn(text)
    await client.call("Compact", session="s")
    (summary,) = bodies(await client.until(), "summary")
    completed(await client.turn("Moved.", cwd="/elsewhere"))
    told = sim.runs[-1].prompt.text
    assert await paths(client) == ["rebuild"]
    assert summary["text"][:50] in told
    assert len(told) < 200_000 * 4


async def test_compact_is_refused_without_a_complete_checkpoint_and_leaves_the_turn_to_retry(sim, client):
    await start_and_park(sim, client)
    await client.call("CancelTurn", session="s")
    with pytest.raises(RpcError, match="NO_TURN"):
        await client.call("Compact", session="s")
    assert (await client.call("RetryTurn", session="s"))["turnId"] == "t2"


async def test_a_rewind_keeps_an_earlier_call_that_may_have_run_but_that_the_caller_never_saved(sim, client):
    async def turn(text, *history):
        await client.start(text, history=chat(*history), ownsHistory=True, tools=TOOLS)

    sim.script([Mcp("work", {"job": "deploy"}), "Unsure."])
    await turn("Ship it.")
    await submit(client, await client.event("toolCall"), "It may or may not have run.", isError=True, cause="UNKNOWN")
    await client.until()
    sim.model = lambda prompt: "Noted."
    for text in ("Next.", "Next, reworded.", "Next, reworded again."):
        await turn(text, "Ship it.", "Unsure.")
        await client.until()
    assert await paths(client) == ["rebuild"]
    assert sim.runs[-1].prompt.text.count("deploy") == 1
    await turn("Last.", "Ship it.", "Unsure.", "Next, reworded again.", "Noted.")
    await client.until()
    assert await paths(client) == ["continue"]
