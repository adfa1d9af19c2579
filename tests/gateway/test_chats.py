"""Stateless requests find their Run, their checkpoint, or neither."""

import base64

import pytest
import trio

from cursord.sim import Hosted, Mcp, Pause, Think
from tests.support.daemon import answer as text_of

PNG = b"\x89PNG\r\n\x1a\n" + bytes(24)
IMAGE = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{base64.b64encode(PNG).decode()}"}}
with_and_without_an_id = pytest.mark.parametrize("session", ["chat-1", None])


def note(text):
    return Mcp("note", {"text": text})


def conversations(sim):
    return len({run.conversation_id for run in sim.runs})


@with_and_without_an_id
async def test_results_go_up_on_the_parked_run(endpoint, sim, session):
    sim.script(["First. ", note("a"), "Second. ", note("b"), "Got {result}."], "Again.")
    chat = endpoint.chat(session)
    first = await chat.say("work")
    second = await chat.results(first, "one").send()
    third = await chat.results(second, "two").send()
    assert [(each.text, each.finish) for each in (first, second, third)] == [
        ("First. ", "tool_calls"),
        ("Second. ", "tool_calls"),
        ("Got two.", "stop"),
    ]
    assert (await chat.say("more")).text == "Again."
    assert await endpoint.paths() == ["start", "continue"] and len(sim.runs) == 2


@with_and_without_an_id
@pytest.mark.parametrize("tools", [{}, {"tools": None}], ids=["tools", "plain"])
async def test_f31_a_follow_up_sends_only_what_is_new(endpoint, sim, session, tools):
    sim.script([Think("Let me see."), "Blue."])
    chat = endpoint.chat(session, **tools)
    assert (await chat.say("colour?")).reasoning == "Let me see."
    await chat.say("sure?")
    await chat.say([{"type": "text", "text": "really?"}])
    assert [run.text for run in sim.runs] == ["colour?", "sure?", "really?"]
    assert conversations(sim) == 1


@pytest.mark.parametrize(("count", "gap"), [("last", 0), ("first", 1.2), ("never", 1.2), ("never", 5)])
async def test_f06_every_call_of_a_step_arrives_once(clock, endpoint, sim, count, gap):
    sim.switches.set(call_count=count, call_gap=gap)
    sim.script([[note("a"), Hosted("web_search_tool_call", {}), note("b"), note("c")], "Done."])
    chat, answers = endpoint.chat("s").user("work"), []

    async def work():
        while (answer := await chat.send()).calls:
            answers.append(answer)
            chat.results(answer, "ok", "ok", "ok")
        assert answer.text == "Done."

    async with trio.open_nursery() as nursery:
        nursery.start_soon(work)
        await endpoint.daemon.advance(20 if gap else 0)
    assert [arguments["text"] for answer in answers for arguments in answer.arguments] == ["a", "b", "c"]
    assert len(answers) == 1 or count == "never"
    assert len(sim.runs) == 1


@with_and_without_an_id
@pytest.mark.parametrize("change", ["rewind", "edit", "compaction"])
async def test_f12_a_changed_history_rebuilds(endpoint, sim, session, change):
    sim.script("Noted.")
    chat = endpoint.chat(session)
    await chat.say("the colour is blue")
    await chat.say("the secret is swordfish")
    if change == "rewind":
        del chat.messages[3:]
    elif change == "edit":
        chat.messages[3]["content"] = "there is no secret"
    else:
        chat.messages[1:] = [{"role": "user", "content": "<summary>the colour is blue</summary>"}]
    assert (await chat.say("and now?")).finish == "stop"
    prompt = sim.runs[-1].prompt
    assert "the colour is blue" in prompt.text and "swordfish" not in prompt.text
    assert [tool.name for tool in prompt.tools] == ["note"]
    await chat.say("and then?")
    assert conversations(sim) == 2 and sim.runs[-1].text == "and then?"


@with_and_without_an_id
async def test_f12_a_compaction_in_mid_turn_rebuilds_with_the_result(endpoint, sim, session):
    sim.model = lambda prompt: "Done." if "forty-two" in prompt.text else [note("a")]
    chat = endpoint.chat(session)
    asked = await chat.say("a long request")
    chat.messages[1]["content"] = "<summary>in short</summary>"
    assert (await chat.results(asked, "forty-two").send()).text == "Done."
    assert "in short" in sim.runs[-1].prompt.text and "a long request" not in sim.runs[-1].prompt.text
    assert sim.runs[0].cancelled and len(await endpoint.sessions()) == 1
    await chat.say("next")
    assert conversations(sim) == 2


async def test_f13_two_chats_with_the_same_words_stay_apart(endpoint, sim):
    sim.script([note("a"), "Fixed."], "Later.")
    one, other = endpoint.chat(), endpoint.chat()
    parked, second = await one.say("fix the tests"), await other.say("fix the tests")
    assert parked.calls[0]["id"] != second.calls[0]["id"]
    await other.results(second, "pears").send()
    await one.results(parked, "apples").send()
    for chat, own, foreign in ((one, "apples", "pears"), (other, "pears", "apples")):
        await chat.say("go on")
        assert own in sim.runs[-1].prompt.text and foreign not in sim.runs[-1].prompt.text
    assert len(sim.runs) == 4 and conversations(sim) == 2


async def test_f13_a_chat_does_not_get_the_half_answer_of_another(endpoint, sim):
    sim.model = lambda prompt: ["Pears", Pause(600)] if len(sim.runs) == 2 else "Apples."
    chat = endpoint.chat()
    await chat.say("pick one")
    async with endpoint.chat().user("pick one").until("Pears"):
        pass
    await sim.until(lambda: sim.runs[1].cancelled)
    await endpoint.daemon.settle()
    await chat.say("why?")
    assert sim.runs[2].conversation_id == sim.runs[0].conversation_id


async def test_f13_chats_that_differ_in_their_system_prompt_alone_stay_apart(endpoint, sim):
    sim.script("Hello.")
    pirate, lawyer = endpoint.chat(system="Be a pirate."), endpoint.chat(system="Be a lawyer.")
    await pirate.say("hello")
    await lawyer.say("hello")
    await pirate.say("go on")
    assert "lawyer" not in sim.runs[-1].prompt.text and conversations(sim) == 2


async def test_chats_that_share_a_cache_key_stay_apart(endpoint, sim):
    sim.script([note("a"), "Got {result}."])
    chats = {word: endpoint.chat(prompt_cache_key="my-app") for word in ("apples", "pears")}
    asked = {word: await chat.say(f"fetch {word}") for word, chat in chats.items()}
    for word, chat in chats.items():
        assert (await chat.results(asked[word], word).send()).text == f"Got {word}."
    assert len(sim.runs) == 2


async def test_a_coding_agents_cache_key_names_its_chat(endpoint, sim):
    await endpoint.chat(prompt_cache_key="c1", headers={"user-agent": "pi/1"}).say("hello")
    assert [session["session"] for session in await endpoint.sessions()] == ["pi-c1"]


@pytest.mark.parametrize("then", ["Wet.", [note("umbrella")]], ids=["ended", "parked"])
async def test_f12_an_edited_result_gets_a_new_answer(endpoint, sim, then):
    sim.model = lambda prompt: then if "rainy" in prompt.text else "Dry." if "sunny" in prompt.text else [note("sky")]
    chat = endpoint.chat()
    await chat.results(await chat.say("weather?"), "rainy").send(keep=False)
    chat.messages[-1]["content"] = "sunny"
    assert (await chat.send()).text == "Dry."


async def test_f12_a_rewind_to_an_earlier_step_drops_the_later_ones(endpoint, sim):
    sim.model = lambda prompt: "Fine." if "instead" in prompt.text else ["Next. ", note(f"n{len(prompt.results)}")]
    chat = endpoint.chat("s")
    kept = list(chat.results(await chat.say("work"), "apples").messages)
    await chat.results(await chat.send(), "swordfish").send()
    chat.messages = kept
    assert (await chat.say("do this instead")).text == "Fine."
    assert "apples" in sim.runs[-1].prompt.text and "swordfish" not in sim.runs[-1].prompt.text


@pytest.mark.parametrize("ids", [("a", "b"), (None, None)])
async def test_a_forked_chat_rebuilds_once_and_leaves_the_other_alone(endpoint, sim, ids):
    sim.model = lambda prompt: "Done." if "apples" in prompt.text else [note("a")]
    chat, fork = map(endpoint.chat, ids)
    await chat.results(await chat.say("work"), "apples").send()
    fork.messages = list(chat.messages)
    for _ in range(2):
        await chat.say("left")
        await fork.say("right")
    assert conversations(sim) == 2 and "left" not in sim.runs[-1].prompt.text


@with_and_without_an_id
async def test_the_same_words_after_a_whole_answer_are_asked_afresh(endpoint, sim, session):
    sim.model = lambda prompt: f"Answer {len(sim.runs)}."
    assert [(await endpoint.chat(session).say("hello")).text for _ in range(2)] == ["Answer 1.", "Answer 2."]
    assert conversations(sim) == 2


@with_and_without_an_id
async def test_f14_text_typed_during_a_tool_arrives_once_with_the_result(endpoint, sim, session):
    sim.model = lambda prompt: "Pushed." if "committed" in prompt.text else [note("commit")]
    chat = endpoint.chat(session)
    asked = await chat.say("commit")
    assert (await chat.results(asked, "committed").user("and push").user("to main").send()).text == "Pushed."
    await chat.say("thanks")
    assert [run.prompt.text.count("and push\nto main") for run in sim.runs] == [1, 1]
    assert conversations(sim) == 1


async def test_a_tools_image_is_part_of_its_result_and_no_new_turn(endpoint, sim):
    sim.script([[note("a"), note("b")], "Seen."], "Still.")
    chat = endpoint.chat()
    chat.results(await chat.say("look"), "plain text", "Image read successfully")
    assert (await chat.say([{"type": "text", "text": "Attached media from tool result:"}, IMAGE])).text == "Seen."
    images = {result.text: len(result.images) for result in sim.runs[0].results}
    assert images == {"plain text": 0, "Image read successfully": 1} and not sim.runs[0].steers
    await chat.say("again")
    assert conversations(sim) == 1


async def test_a_users_image_reaches_the_model_and_the_chat_continues(endpoint, sim):
    chat = endpoint.chat()
    await chat.say([{"type": "text", "text": "what is this?"}, IMAGE])
    assert len(sim.runs[0].prompt.images) == 1
    await chat.say("sure?")
    assert conversations(sim) == 1


async def test_f17_a_chat_from_another_provider_moves_in(endpoint, sim):
    sim.model = lambda prompt: "Carrying on."
    chat = endpoint.chat("s").user("list")
    calls = [{"id": f"call_1|fc_{n}", "function": {"name": "note", "arguments": f'{{"text":"n{n}"}}'}} for n in (1, 2)]
    chat.messages.append({"role": "assistant", "content": None, "tool_calls": calls})
    chat.messages += [{"role": "tool", "tool_call_id": f"call_1|fc_{n}", "content": f"result-{n}"} for n in (2, 1)]
    assert (await chat.send()).text == "Carrying on."
    text = sim.runs[0].prompt.text
    assert "call_1|" not in text
    assert text.index("n1") < text.index("result-1") and text.index("n2") < text.index("result-2")


@with_and_without_an_id
async def test_f27_the_stream_is_lost_on_the_third_round(endpoint, sim, session):
    sim.script([note("a"), note("b"), note("c"), "Got {result}."])
    chat = endpoint.chat(session)
    answer = await chat.say("work")
    for result in ("one", "two"):
        answer = await chat.results(answer, result).send()
    await endpoint.daemon.settle()
    sim.runs[0].connection.drop()
    last = await chat.results(answer, "three").send()
    assert (last.text, last.calls) == ("Got three.", [])


async def test_a_result_that_the_host_leaves_out_is_unknown(endpoint, sim):
    sim.script([[note("a"), note("b")], "Done."])
    chat = endpoint.chat()
    assert (await chat.results(await chat.say("work"), "only one").send()).text == "Done."
    failed = {result.is_error: result.text for result in sim.runs[0].results}
    assert failed[False] == "only one" and "outcome is unknown" in failed[True]


@pytest.mark.parametrize(
    "side", [{"headers": {"user-agent": "opencode/1.19.5"}}, {"x_purpose": "compaction"}, {}], ids=str
)
async def test_a_request_on_the_side_leaves_the_parked_run_alone(endpoint, sim, side):
    sim.script([note("a"), "Got {result}."], when={"make a title": "A title"})
    chat = endpoint.chat("s", headers=side.get("headers"))
    parked = await chat.say("work")
    assert (
        await endpoint.chat("s", tools=None, **side).user("make a title").say("for: make a title")
    ).text == "A title"
    assert (await chat.results(parked, "it").send()).text == "Got it."
    assert len(sim.runs) == 2 and "title" not in sim.runs[0].prompt.text
    assert len(await endpoint.sessions()) == (1 if side else 2)


@with_and_without_an_id
async def test_turns_made_elsewhere_stay_in_memory(endpoint, sim, session):
    sim.script("Noted.")
    chat = endpoint.chat(session, system="<cwd>\n/src/app\n</cwd>", headers={"user-agent": "pi/1.11.0"})
    await chat.say("first")
    (listed,) = await endpoint.sessions()
    assert (listed["host"], listed["cwd"], listed["title"]) == ("pi", "/src/app", "first")
    elsewhere = await endpoint.daemon.connect()
    assert text_of(await elsewhere.turn("the word is plum", session=listed["session"], host="chat")) == "Noted."
    await chat.say("second")
    await chat.say("third")
    assert "plum" in sim.runs[-1].prompt.text and conversations(sim) == 1


@with_and_without_an_id
async def test_a_host_that_was_overtaken_during_a_tool_rejoins_with_its_next_message(endpoint, sim, session):
    sim.model = lambda prompt: "Noted." if "plum" in prompt.text else [note("a")]
    chat = endpoint.chat(session)
    parked = await chat.say("work")
    (listed,) = await endpoint.sessions()
    await (await endpoint.daemon.connect()).turn("the word is plum", session=listed["session"], host="chat")
    assert "another client" in (await chat.results(parked, "late").send()).error["message"]
    assert [(await chat.say(text)).text for text in ("back", "again")] == ["Noted.", "Noted."]


async def test_a_watcher_sees_the_turn_and_can_cancel_it(endpoint, sim):
    sim.script(["Working", Pause(600)])
    watcher = await endpoint.daemon.connect()
    await watcher.call("Attach", session="http-s")
    async with endpoint.chat("s").user("work").until("Working") as rest:
        assert text_of(await watcher.until("text")) == "Working"
        await watcher.call("CancelTurn", session="http-s")
        assert "The turn was cancelled" in "".join([line async for line in rest])
