"""Who is let in, which parameters are honoured, and the limits."""

import pytest
import trio

from cursord.gateway.exchange import MAX_BODY
from cursord.gateway.writer import ResponseWriter
from tests.gateway.client import KEY, NOTE
from tests.gateway.test_chats import conversations
from tests.support.sim import sim_env

HELLO = {"role": "user", "content": "hello"}
OTHER = {"type": "function", "function": {"name": "other"}}


def showing(url):
    return {"messages": [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]}


async def test_the_endpoint_is_off_unless_switched_on(start_daemon, sim):
    assert "httpUrl" not in await (await start_daemon(sim_env(sim))).call("GetStatus")


async def test_only_a_local_program_with_the_key_is_served(endpoint):
    for headers, status in [
        ({}, 200),
        ({"host": "localhost:9000"}, 200),
        ({"authorization": ""}, 401),
        ({"authorization": f"Bearer {KEY}x"}, 401),
        ({"authorization": f"Basic {KEY}"}, 401),
        ({"authorization": b"Bearer \xff"}, 401),
        ({"host": "example.test"}, 403),
        ({"host": "127.0.0.1.example.test"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://127.0.0.1"}, 403),
    ]:
        assert (await endpoint.http.get("models", headers=headers)).status_code == status, headers
    assert (await endpoint.http.post("embeddings", json={})).status_code == 404


async def test_a_request_that_cannot_be_honoured_names_the_reason(endpoint, sim):
    for body, reason in [
        ({"n": 2}, "`n`"),
        ({"response_format": {"type": "json_schema", "json_schema": {}}}, "`response_format`"),
        ({"stop": ["x" * 1000]}, "stop sequences"),
        ({"logprobs": True}, "`logprobs`"),
        ({"modalities": ["audio"]}, "`modalities`"),
        ({"tool_choice": OTHER, "tools": [NOTE]}, "`tool_choice`"),
        ({"reasoning_effort": "huge"}, "effort"),
        ({"messages": []}, "nothing to answer"),
        ({"messages": [{"role": "user", "content": " "}]}, "nothing to answer"),
        ({"messages": [{"role": "user", "content": [{"type": "file"}]}]}, "(file)"),
        (showing("a.png"), "a.png"),
        (showing("data:image/png;base64,@@"), "PNG"),
        (showing("data:image/tiff;base64,AAAA"), "image/tiff"),
    ]:
        response = await endpoint.http.post("chat/completions", json={"model": "auto", "messages": [HELLO], **body})
        assert response.status_code == 400 and reason in response.json()["error"]["message"], body
    deep = b'{"messages":[{"role":"user","content":"x"}],"tools":[{"type":"function","function":{"name":"t",'
    nested = deep + b'"parameters":' + b'{"a":' * 100_000 + b"1" + b"}" * 100_000 + b"}}]}"
    for junk in (b"", b"{", b"[]", b"\xff", nested):
        response = await endpoint.http.post("chat/completions", content=junk)
        assert response.status_code == 400 and "bug" not in response.text, junk[:60]
    assert sim.runs == [] and await endpoint.sessions() == []


async def test_half_a_surrogate_pair_does_not_block_a_chat(endpoint, sim):
    await endpoint.chat().say("cut \ud83d, whole \U0001f600, spelt \\ud83d")
    assert sim.runs[0].text == "cut \ufffd, whole \U0001f600, spelt \\ud83d"


async def test_each_request_makes_its_whole_choice_of_model(endpoint, sim):
    chat = endpoint.chat("s", model="gpt-5.5", reasoning_effort="high", x_fast=True)
    await chat.say("one")
    chat.body |= {"reasoning_effort": None, "x_fast": None}
    await chat.say("two")
    chosen = [{each.id: each.value for each in run.request.requested_model.parameters} for run in sim.runs]
    assert [(each["reasoning"], each["fast"]) for each in chosen] == [("high", "true"), ("medium", "false")]


@pytest.mark.parametrize("announced", [True, False])
async def test_a_body_past_the_limit_is_refused(endpoint, announced):
    async def body():
        for _ in range(MAX_BODY >> 20):
            yield bytes(1 << 20)
        yield b" "

    headers = {"content-length": str(MAX_BODY + 1)} if announced else {}
    response = await endpoint.http.post("chat/completions", content=body(), headers=headers)
    assert response.status_code == 413 and "64 MiB" in response.text
    assert (await endpoint.http.get("models")).status_code == 200


async def test_a_long_chat_with_many_tools_is_sent_to_cursor_once(endpoint, sim):
    sim.script("Noted.")
    chat = endpoint.chat(tools=[{"type": "function", "function": {"name": f"tool_{n}"}} for n in range(300)])
    for number in range(1000):
        chat.user(f"question {number}").messages.append({"role": "assistant", "content": f"answer {number}"})
    await chat.say("first")
    await chat.say("second")
    assert "question 0" in sim.runs[1].prompt.text and len(sim.runs[1].prompt.tools) == 300
    assert sim.runs[1].text == "second" and conversations(sim) == 1


async def test_chats_with_the_same_words_at_once_each_get_their_own_answers(endpoint, sim):
    sim.script("Hello.", "About {request}.")

    async def converse(topic):
        chat = endpoint.chat()
        assert [(await chat.say(text)).text for text in ("hello", topic)] == ["Hello.", f"About {topic}."]

    async with trio.open_nursery() as nursery:
        for number in range(8):
            nursery.start_soon(converse, f"topic {number}")
    assert conversations(sim) == 8


@pytest.mark.parametrize(("delay", "sessions"), [(1, 1), (10, 2)])
async def test_a_chat_with_the_same_words_does_not_cut_off_an_answer(
    clock, endpoint, sim, monkeypatch, delay, sessions
):
    sim.script("Hello.", "Hello.")
    finish = ResponseWriter.finish
    is_held = trio.Event()
    first = endpoint.chat()
    second = endpoint.chat().user("hello")
    second.messages.append({"role": "assistant", "content": "Hello."})

    async def finish_late(writer, outcome):
        if not is_held.is_set():
            is_held.set()
            await trio.sleep(delay)
        await finish(writer, outcome)

    async def say(chat, text):
        assert (await chat.say(text)).finish == "stop"

    monkeypatch.setattr(ResponseWriter, "finish", finish_late)
    async with trio.open_nursery() as nursery:
        nursery.start_soon(say, first, "hello")
        await is_held.wait()
        nursery.start_soon(say, second, "more")
        await endpoint.daemon.advance(delay + 1)
    assert len(await endpoint.sessions()) == sessions
