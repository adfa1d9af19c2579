"""The habits of HTTP libraries and of the programs built on them."""

import gzip
import json
import zlib

import pytest
import trio

from cursord.gateway.exchange import MAX_BODY
from cursord.sim import Mcp
from tests.gateway.client import KEY
from tests.gateway.test_chats import note

HELLO = {"model": "auto", "messages": [{"role": "user", "content": "hello"}]}
BODY = json.dumps(HELLO).encode()


async def test_a_stream_survives_a_reader_that_guesses_its_charset_and_splits_at_any_line_break(endpoint, sim):
    said = "✅ 入\x85\u2028\u2029\x0b\x1c."
    sim.script(said)
    response = await endpoint.http.post("chat/completions", json=HELLO | {"stream": True})
    assert response.charset_encoding == "utf-8"
    chunks = [json.loads(line[6:]) for line in response.text.splitlines() if line.startswith("data: {")]
    assert "".join(chunk["choices"][0]["delta"].get("content", "") for chunk in chunks) == said
    assert {chunk["model"] for chunk in chunks} == {"auto"}


async def test_a_compressed_body(endpoint):
    for encoding, body, status in [
        ("gzip", gzip.compress(BODY), 200),
        ("deflate", zlib.compress(BODY), 200),
        ("identity", BODY, 200),
        ("gzip", BODY, 400),
        ("gzip", gzip.compress(bytes(MAX_BODY + 1), 1), 413),
        ("br", BODY, 415),
    ]:
        response = await endpoint.http.post("chat/completions", content=body, headers={"content-encoding": encoding})
        assert response.status_code == status and "bug" not in response.text, encoding


@pytest.mark.parametrize(
    "header",
    ["Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk", "Expect: 100-continue"],
)
async def test_a_request_with_a_preamble_is_answered(endpoint, header):
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {KEY}\r\n{header}\r\n"
    async with await trio.open_tcp_stream("127.0.0.1", endpoint.http.base_url.port) as stream:
        await stream.send_all(f"{head}Content-Length: {len(BODY)}\r\n\r\n".encode())
        if "Expect" in header:
            assert (await stream.receive_some()).startswith(b"HTTP/1.1 100")
        await stream.send_all(BODY)
        assert (await stream.receive_some()).startswith(b"HTTP/1.1 200")


async def test_parameters_that_say_nothing_are_accepted(endpoint):
    for given in [
        {"stop": [], "tools": [], "functions": [], "tool_choice": "auto", "parallel_tool_calls": False},
        {"stop": "", "tools": {}, "stream_options": [], "response_format": [], "model": ""},  # As Lua and PHP write.
        {"stop": ["v", "w", "x", "y", "z"], "reasoning_effort": "none", "n": 1, "logprobs": False},
        dict.fromkeys(("model", "stream", "tools", "stop", "response_format", "x_purpose", "x_context", "n")),
    ]:
        response = await endpoint.http.post("chat/completions", json=HELLO | given)
        assert response.status_code == 200, response.text
    assert (await endpoint.http.post("chat/completions", content=b"\xef\xbb\xbf" + BODY)).status_code == 200


async def test_a_call_without_arguments_has_an_object_an_index_and_the_name_that_was_given(endpoint, sim):
    sim.model = lambda prompt: [Mcp(prompt.tools[0].name, {})]
    answer = await endpoint.chat(tools=[{"type": "function", "function": {"name": "time.now"}}]).say("when?")
    assert [(each["index"], each["function"]) for each in answer.calls] == [
        (0, {"name": "time.now", "arguments": "{}"})
    ]


async def test_a_step_that_comes_back_as_a_call_and_then_its_text_finds_its_run(endpoint, sim):
    sim.script(["Noting. ", note("a"), "Got {result}."])
    chat = endpoint.chat()
    asked = await chat.say("work")
    chat.messages[-1:] = [
        {"role": "assistant", "tool_calls": asked.calls},
        {"role": "assistant", "content": asked.text},
    ]
    assert (await chat.results(asked, "it").send()).text == "Got it."
    assert len(sim.runs) == 1


async def test_a_result_without_an_id_finds_its_run(endpoint, sim):
    sim.script([note("a"), "Got {result}."])
    chat = endpoint.chat()
    await chat.say("work")
    chat.messages.append({"role": "tool", "tool_call_id": "", "content": "it"})
    assert (await chat.send()).text == "Got it."
    assert len(sim.runs) == 1
