"""Messages as hosts really send them: what can be repaired is, and the rest is left out in the open."""

import base64
import copy
import json
import random

import pytest
import trio

from cursord.api.attachments import MAX_IMAGE_BYTES
from cursord.sim import Edit, Pause
from tests.gateway.hosts.requests import AGENTS
from tests.gateway.test_chats import IMAGE, PNG, conversations, note, with_and_without_an_id
from tests.gateway.test_native_tools import OpenCode

DATA = base64.b64encode(PNG + bytes(range(250, 256)) * 20).decode()


def picture(url):
    return {"type": "image_url", "image_url": {"url": url}}


def embedded(kind, data):
    return f"data:{kind};base64,{base64.b64encode(data).decode()}"


def call(call_id, arguments="{}", name="note"):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def result(call_id, content):
    return {"role": "tool", "tool_call_id": call_id, "content": content}


async def ask(endpoint, *messages, **body):
    """Sends the messages and then a plain one, and returns the whole response."""
    body = {"model": "auto", "messages": [*messages, {"role": "user", "content": "go on"}], **body}
    response = await endpoint.http.post("chat/completions", content=json.dumps(body))
    assert response.status_code == 200, response.text
    return response.json()


UNUSABLE = {
    "report.pdf": {"type": "file", "file": {"filename": "report.pdf", "file_data": embedded("application/pdf", b"%P")}},
    "file-7": {"type": "file", "file": {"file_id": "file-7"}},
    "thinking": {"type": "thinking", "thinking": "Hm.", "signature": "x"},
    "input_audio": {"type": "input_audio", "input_audio": {"data": "AAAA", "format": "wav"}},
    "image/svg+xml": picture("data:image/svg+xml;utf8,<svg/>"),
    "image/tiff": picture(embedded("image/tiff", b"II*\0")),
    "image/png": picture("data:image/png;base64,@@"),
    "https://example.test/a.png": picture("https://example.test/a.png"),
    "image_url": {"type": "image_url", "image_url": None},
}


async def test_an_unusable_old_part_is_left_out_and_both_are_told(endpoint, sim):
    for name, part in UNUSABLE.items():
        old = {"role": "user", "content": [{"type": "text", "text": "look"}, part, IMAGE]}
        answer = await ask(endpoint, old, {"role": "assistant", "content": "Seen."})
        prompt = sim.runs[-1].prompt
        assert "look\n[Left out: " in prompt.text and name in prompt.text and len(prompt.images) == 1
        assert name in answer["x_notices"][0]["text"]


@pytest.mark.slow
async def test_an_oversized_image_is_left_out_through_a_real_daemon(open_endpoint, spawn_daemon, sim):
    huge = picture(embedded("image/png", PNG + bytes(MAX_IMAGE_BYTES)))
    answer = await ask(
        await open_endpoint(start=spawn_daemon), {"role": "user", "content": [huge, UNUSABLE["report.pdf"]]}
    )
    assert "20.0 MiB" in sim.runs[0].prompt.text and "report.pdf" in answer["x_notices"][0]["text"]


@with_and_without_an_id
async def test_a_chat_with_an_unusable_part_goes_on_from_its_checkpoint_and_is_told_once(endpoint, sim, session):
    sim.script("Noted.")
    chat = endpoint.chat(session, headers={"user-agent": "pi/1"})
    first = await chat.say([{"type": "text", "text": "read this"}, UNUSABLE["report.pdf"]])
    chat.messages[-1] |= {"name": "bot", "content": [UNUSABLE["thinking"], {"type": "text", "text": first.text}]}
    second = await chat.say("and now?")
    assert "report.pdf" in first.reasoning and "report.pdf" in sim.runs[0].text
    assert second.reasoning == "" and conversations(sim) == 1


async def test_a_new_message_with_nothing_usable_is_refused_and_the_next_is_not(endpoint, sim):
    chat = endpoint.chat()
    assert "image/tiff" in (await chat.say([UNUSABLE["image/tiff"]])).error["message"]
    assert (await chat.say("never mind")).finish == "stop" and "image/tiff" in sim.runs[0].prompt.text


async def test_an_image_that_is_badly_packed_still_arrives(endpoint, sim):
    for part in [
        picture(f"data:image/png;base64,{DATA[:40]}\r\n{DATA[40:]}\n"),
        picture(f"data:image/jpeg;base64,{DATA}"),
        picture(f"data:;base64,{DATA.rstrip('=')}"),
        picture(f"DATA:image/png; charset=x;BASE64,{DATA.replace('/', '_').replace('+', '-')}"),
        picture(f"data:image/png;base64,{DATA.replace('/', '%2F')}"),
        picture(DATA),
        {"type": "image_url", "image_url": f"data:image/png;base64,{DATA}"},
        {"type": "input_image", "image_url": f"data:image/png;base64,{DATA}"},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": DATA}},
        {"type": "file", "file": {"filename": "a.png", "file_data": DATA}},
    ]:
        await endpoint.chat().say([part])
        assert sim.runs[-1].prompt.images == [f"data:image/png;base64,{DATA}"], part


async def test_what_a_message_says_reaches_the_model_in_any_shape(endpoint, sim):
    notes = {"filename": "a.txt", "file_data": embedded("text/plain", "\ufeffdéjà".encode())}
    for message, expected in [
        ({"role": "user", "content": [{"type": "text", "text": None}, None, "bare"]}, "<user>\nbare\n"),
        ({"role": "user", "content": {"type": "input_text", "text": "single"}}, "<user>\nsingle\n"),
        ({"role": "user", "content": [{"type": "file", "file": notes}]}, "a.txt (text/plain):\ndéjà"),
        ({"role": "user", "content": 42}, "<user>\n42\n"),
        ({"role": "user", "name": "alice", "content": "mine"}, "[Speaker: alice]\nmine"),
        ({"role": "assistant", "name": "critic", "content": "no"}, "<assistant>\n[Speaker: critic]\nno"),
        ({"role": "system", "name": "example_user", "content": "hi"}, "[Speaker: example_user]\nhi"),
        ({"role": "system", "content": [UNUSABLE["report.pdf"]]}, "report.pdf"),
        ({"role": "assistant", "content": None, "refusal": "I cannot."}, "<assistant>\nI cannot."),
        ({"role": "Model", "content": "said"}, "<assistant>\nsaid"),
        ({"role": "narrator", "content": "once"}, "[Speaker: narrator]\nonce"),
        ({"role": "tool", "content": {"items": [1, 2]}}, '{"items":[1,2]}'),
        ({"role": "tool", "content": [{"type": "pear", "count": 2}]}, '{"type":"pear","count":2}'),
        ("just text", "<user>\njust text"),
    ]:
        await ask(endpoint, message)
        assert expected in sim.runs[-1].prompt.text, message


async def test_old_calls_keep_their_results(endpoint, sim):
    def step(*calls):
        return {"role": "assistant", "tool_calls": calls}

    one, two = '{"n":1}', '{"n":2}'
    use = {"type": "tool_use", "id": "t", "name": "note", "input": {"n": 1}}
    for messages in [
        [step(call("", one), call("", two)), result("", "r1"), result("", "r2")],
        [step(call(None, {"n": 1}), call(None, {"n": 2})), result(None, "r1"), result(None, "r2")],
        [step(call("a", one), call("a", json.dumps(two))), result("a", "r1"), result("a", "r2")],
        [step(call("call_1x", one), call("call_2x", two)), result("call2", "r2"), result("call1", "r1")],
        [step(call(1, one), call(2, two), call(3, None)), result("", "r2"), result(1, "r1")],
        [
            {"role": "assistant", "content": [use]},
            {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "r1"}]},
            {"role": "assistant", "function_call": {"name": "note", "arguments": two}},
            {"role": "function", "name": "note", "content": "r2"},
        ],
    ]:
        await ask(endpoint, {"role": "user", "content": "work"}, *messages)
        for number in (1, 2):
            assert f'{{"n":{number}}}</arguments>\n<output>\nr{number}' in sim.runs[-1].prompt.text, messages


@with_and_without_an_id
@pytest.mark.parametrize(
    "spoil",
    [lambda id: id.replace("_", ""), lambda id: f"call_{id}", lambda id: id.replace("_", "")[:9], lambda id: id[:20]],
    ids=["stripped", "prefixed", "nine characters", "cut"],
)
async def test_a_result_finds_its_run_under_an_altered_id(endpoint, sim, session, spoil):
    sim.script([[note("a"), note("b")], "Done."])
    chat = endpoint.chat(session)
    asked = await chat.say("work")
    for each in asked.calls:
        each["id"] = spoil(each["id"])
    assert (await chat.results(asked, "apples", "pears").send()).text == "Done."
    await chat.say("more")
    assert sorted(each.text for each in sim.runs[0].results) == ["apples", "pears"] and conversations(sim) == 1


async def test_results_under_ids_of_the_hosts_own_making_are_not_called_unknown(endpoint, sim):
    sim.model = lambda prompt: "Done." if "then stop" in prompt.text else [note("a")]
    chat = endpoint.chat("s")
    asked = await chat.say("work")
    asked.calls[0]["id"] = "call_0"
    await chat.results(asked, "apples").say("then stop")
    assert "apples" in sim.runs[-1].prompt.text and "unknown" not in sim.runs[-1].prompt.text


async def test_an_edit_goes_through_its_steps_under_stripped_ids(endpoint, sim):
    sim.script([Edit("f", "beta", "gamma"), "Done."])
    host = OpenCode(endpoint, "alpha\nbeta\n")
    host.chat.user("work")
    while (answer := await host.chat.send()).calls and len(host.called) < 5:
        answer.calls[0]["id"] = answer.calls[0]["id"].replace("_", "")
        host.run(answer)
    assert host.text == "alpha\ngamma\n" and len(sim.runs) == 1


async def test_a_result_with_an_unusable_part_keeps_the_rest(endpoint, sim):
    sim.script([note("a"), "Got {result}"])
    chat = endpoint.chat()
    chat.results(await chat.say("work"), [{"type": "text", "text": "a chart"}, UNUSABLE["image/tiff"]])
    for _ in ("the request", "its retry"):
        answer = await chat.send(keep=False)
        assert "a chart" in answer.text and "image/tiff" in answer.text
    assert len(sim.runs) == 1


async def test_a_tool_of_another_kind_is_left_out_and_the_others_stay(endpoint, sim):
    tools = [
        {"type": "web_search"},
        {"name": "flat", "input_schema": {}},
        {"function": {"name": "php", "parameters": []}},
    ]
    answer = await ask(endpoint, tools=tools, model=None, stream="false", tool_choice={"type": "auto"})
    assert [tool.name for tool in sim.runs[0].prompt.tools] == ["flat", "php"]
    assert "web_search" in answer["x_notices"][0]["text"] and "web_search" in sim.runs[0].prompt.text


async def test_bytes_that_are_not_utf_8_do_not_block_a_chat(endpoint, sim):
    body = b'{"messages":[{"role":"user","content":"caf\xe9"},{"role":"user","content":"go on"}]}'
    assert (await endpoint.http.post("chat/completions", content=body)).is_success
    assert "caf\ufffd" in sim.runs[0].prompt.text


@pytest.mark.parametrize("checkpoint", [True, False], ids=["continued", "rebuilt"])
async def test_the_model_is_told_that_an_answer_was_cut_off(endpoint, sim, checkpoint):
    sim.model = lambda prompt: ["Half", Pause(600)] if len(sim.runs) == 1 else "Whole."
    chat = endpoint.chat("s")
    async with chat.user("first").until("Half"):
        pass
    await sim.until(lambda: sim.runs[0].cancelled)
    if not checkpoint:
        await endpoint.daemon.settle()
        await endpoint.daemon.call("ForkSession", session="http-s", name="http-fork")
        chat.headers["x-session-id"] = "fork"
    await chat.say("second")
    assert conversations(sim) == 2 - checkpoint
    assert "stopped" in sim.runs[-1].prompt.text.partition("Half")[2].partition("second")[0]


VALID = [
    {"role": "system", "content": [{"type": "text", "text": "Be brief."}]},
    {"role": "user", "name": "alice", "content": [{"type": "text", "text": "look"}, IMAGE, UNUSABLE["report.pdf"]]},
    {"role": "assistant", "content": "On it.", "tool_calls": [call("a", '{"text":"x"}'), call("b")]},
    result("a", "saved"),
    result("b", [{"type": "text", "text": "a chart"}, IMAGE]),
    {"role": "assistant", "content": [{"type": "text", "text": "Done."}], "reasoning_content": "Hm."},
]
JUNK = [
    *(None, True, 0, -1.5, 10**30, float("nan"), float("inf"), "", " ", "\ud83d", "\0", "a", "x" * 70_000, [], {}),
    *([None], [[]], {"type": None}, {"type": []}, {"url": 1}, "[1]", '{"a":1e999}', '{"a":"\\ud83d"}', "[" * 2000),
    *("tool", "system", "assistant", "function", "tool_use", "tool_result", "file", "data:", "data:image/png;base64,A"),
    *("cr_" + "0" * 32, "cr_todos_1", "cr_abcdef", "Attached media from tool result:", *UNUSABLE.values(), *VALID),
]


def places(value):
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def spoiled(dice, valid):
    history = json.loads(json.dumps(valid))
    holder, key = dice.choice(list(places(history)))
    match dice.choice(["replace"] * 4 + ["delete", "wrap", "cut", "repeat"]), holder[key]:
        case "delete", _:
            del holder[key]
        case "wrap", value:
            holder[key] = dice.choice([[value], {"value": value}, json.dumps(value)])
        case "cut", (str() | list()) as value:
            holder[key] = value[: dice.randrange(len(value) or 1)]
        case "repeat", (str() | list()) as value:
            holder[key] = value * 2
        case _:
            holder[key] = copy.deepcopy(dice.choice(JUNK))
    return history


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
async def test_whatever_is_spoiled_in_an_old_part_the_next_message_completes(endpoint, sim, seed):
    sim.model = lambda prompt: "Fine." if prompt.request.endswith("go on") else "The message was lost."
    dice = random.Random(seed)

    async def check(history):
        assert (await ask(endpoint, *history))["choices"][0]["message"]["content"] == "Fine.", history

    for _ in range(10):
        async with trio.open_nursery() as nursery:
            for _ in range(5):
                nursery.start_soon(check, spoiled(dice, VALID))


@pytest.mark.parametrize("seed", range(2))
async def test_the_same_holds_for_a_chat_that_the_daemon_has_been_part_of(endpoint, sim, seed):
    sim.model = lambda prompt: "Fine." if prompt.results or "go on" in prompt.request else [note("a"), note("b")]
    dice = random.Random(seed)
    for number in range(10):
        chat = endpoint.chat(
            dice.choice([None, f"s{number}"]), headers={"user-agent": dice.choice(list(AGENTS.values()))}
        )
        chat.results(await chat.say(VALID[1]["content"]), "saved", VALID[4]["content"])
        if dice.random() < 0.5:  # Otherwise the Run is still parked.
            await chat.send()
        chat.messages = spoiled(dice, chat.messages)
        assert (await chat.say("go on")).text == "Fine.", chat.messages


async def test_the_daemons_own_secret_is_replaced_in_an_attached_text(endpoint, sim):
    await endpoint.chat().say(
        [{"type": "file", "file": {"file_data": embedded("text/plain", f"t={sim.token}".encode())}}]
    )
    assert "t=" in sim.runs[0].text and sim.token not in sim.runs[0].text


async def test_a_retry_whose_result_holds_a_secret_is_still_a_retry(endpoint, sim):
    sim.script([note("a"), "Done."])
    chat = endpoint.chat()
    chat.results(await chat.say("work"), sim.token)
    assert [(await chat.send(keep=False)).text for _ in range(2)] == ["Done."] * 2
    assert len(sim.runs) == 1


async def test_the_model_is_told_of_a_call_with_no_result_and_of_images_that_no_longer_fit(endpoint, sim):
    step = {"role": "assistant", "tool_calls": [call("a", '{"text":"deploy"}')]}
    answer = await ask(endpoint, {"role": "user", "content": [IMAGE] * 23}, step)
    prompt = sim.runs[0].prompt
    assert '"deploy"}</arguments>\n<output>\nThis call has no recorded result' in prompt.text
    assert len(prompt.images) == 20 and "oldest 3 " in prompt.text and "oldest 3 " in answer["x_notices"][0]["text"]
