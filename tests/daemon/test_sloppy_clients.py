"""Requests as other people's JSON and protobuf libraries really write them, against a real daemon."""

import base64
import contextlib
import json
import math

import pytest

from cursord.generated.cursord.v1 import control_pb2
from cursord.sim import Mcp
from tests.daemon.grpc_client import GrpcClient, in_thread
from tests.support.daemon import RpcError
from tests.support.rpc import answer
from tests.support.turns import TOOLS, completed

PNG = b"\x89PNG\r\n\x1a\n" + bytes(range(250, 256))
PNG_TEXT = base64.b64encode(PNG)


async def open_call(sim, daemon):
    sim.script([Mcp("work", {}), "Done."])
    client = await daemon.connect()
    await client.start("Go.", tools=TOOLS)
    event = await client.event("toolCall")
    return client, event["toolCall"]["id"]


async def test_a_result_is_taken_however_it_is_spelled(sim, daemon):
    cases = [
        (b"", rb'"text":"cut \ud83d, whole \ud83d\ude00, \\ud83d"', b"\n", "cut \ufffd, whole 😀, \\ud83d"),
        (b"", b'"text":"caf\xe9\tok"', b"\n", "caf\ufffd\tok"),
        (b"\xef\xbb\xbf", b'"text":"a"', b"\r\n", "a"),
        (b"", b'"text":"a","isError":null,"images":[null],"shell":null', b"\n", "a"),
        (b"", b'"text":"a","isError":"false","file":[],"images":{}', b"\n", "a"),
        (b"", b'"text":"a","isError":0,"shell":{"exitCode":"0"},"file":{"size":12.5,"totalLines":1.0}', b"\n", "a"),
        (b"", b'"text":{"n":NaN}', b"\n", '{"n":"NaN"}'),
        (b"", b'"text":"a","images":[{"mimeType":"image/png","data":"\xc3\xa9A"}]', b"\n", "a\n[Left out"),
    ]
    for start, fields, end, expected in cases:
        client, call_id = await open_call(sim, daemon)
        params = b'{"session":"s","callId":"%s",%s}' % (call_id.encode(), fields)
        await client.write(start + b'{"jsonrpc":"2.0","id":77,"method":"SubmitToolResult","params":%s}' % params + end)
        assert await client.result(77) == {}
        assert completed(await client.until()) == "Done."
        result = sim.runs[-1].prompt.results[-1]
        assert result.text.startswith(expected)
        assert not result.is_error
        await client.call("DeleteSession", session="s")


@pytest.mark.parametrize("data", [b"data:image/png;base64," + PNG_TEXT, PNG_TEXT[:8] + b"\r\n" + PNG_TEXT[8:-1]])
async def test_an_image_is_taken_as_a_data_url_or_wrapped(sim, daemon, data):
    client, call_id = await open_call(sim, daemon)
    await client.call("SubmitToolResult", session="s", callId=call_id, images=[{"data": data.decode()}])
    event = await client.event("toolResult")
    assert event["toolResult"]["images"] == [{"mimeType": "image/png", "data": PNG_TEXT.decode()}]


async def test_no_line_that_the_daemon_writes_can_be_taken_for_two(sim, daemon):
    text = "a\u2028b\u2029c\x85d\\\u2028"
    sim.script([text])
    client = await daemon.connect()
    assert completed(await client.turn("Go.")) == text
    await client.send("Attach", session="s")
    replayed = b""
    while not (b"turnEnded" in replayed and replayed.endswith(b"\n")):
        replayed += await client.stream.receive_some()
    assert answer(json.loads(line).get("params", {}) for line in replayed.decode().splitlines()) == text


async def test_text_that_is_not_utf8_is_taken_over_grpc(sim, daemon):
    client, call_id = await open_call(sim, daemon)
    request = control_pb2.ToolResult(session="s", call_id=call_id, text="é caf# cut @@@").SerializeToString()
    request = request.replace(b"caf#", b"caf\xe9").replace(b"@@@", "\ud83d".encode(errors="surrogatepass"))
    with contextlib.closing(GrpcClient(daemon.socket)) as grpc:
        await in_thread(grpc.channel.unary_unary("/cursord.v1.Control/SubmitToolResult"), request)
    await client.until()
    assert sim.runs[-1].prompt.results[-1].text == "é caf? cut ???"


async def test_a_number_that_json_lacks_does_not_spoil_a_history_over_grpc(sim, daemon):
    sim.script(["Done."])
    call = {"id": "a", "name": "plot", "arguments": {"points": [1, {"y": math.nan}], "top": math.inf}}
    history = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "call_id": "a", "text": "ok"}]
    request = control_pb2.StartTurnRequest(session="s", text="Go.", history=history).SerializeToString()
    with contextlib.closing(GrpcClient(daemon.socket)) as grpc:
        await in_thread(grpc.channel.unary_unary("/cursord.v1.Control/StartTurn"), request)
    await sim.until(lambda: sim.runs and sim.runs[-1].prompts)
    assert '{"y":"NaN"}' in sim.runs[-1].prompt.text
    assert '"top":"Infinity"' in sim.runs[-1].prompt.text


async def test_any_value_may_stand_for_text_in_a_history(sim, daemon):
    sim.script(["Done."])
    history = [
        {"role": "user", "text": 42},
        {"role": "assistant", "toolCalls": [{"id": 7, "name": "count"}]},
        {"role": "tool", "callId": 7, "text": {"rows": 2}},
    ]
    client = await daemon.connect()
    assert completed(await client.turn("Go.", history=history)) == "Done."
    assert "\n42\n" in sim.runs[-1].prompt.text
    assert '{"rows":2}' in sim.runs[-1].prompt.text


async def test_a_field_that_must_be_text_is_named(daemon):
    client = await daemon.connect()
    with pytest.raises(RpcError, match="`model` must be a string"):
        await client.call("StartTurn", session="s", text="Go.", model=["auto"])
