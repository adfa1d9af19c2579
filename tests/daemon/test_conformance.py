"""One suite, run over JSON-RPC and over gRPC, with the whole daemon behind them."""

import base64
import contextlib
import json
import re
from pathlib import Path

import pytest
from google.protobuf import json_format

from cursord.control.methods import METHODS
from cursord.sim import Mcp, Usage
from tests.daemon.grpc_client import GrpcClient
from tests.support.daemon import RpcError, answer

PAGE = Path(__file__).parents[2] / "docs/reference/control-api.md"
WEATHER = {"name": "weather", "inputSchema": {"type": "object"}}
FORECAST = [Mcp("weather", {"city": "Oslo"}), "Cold and wet.", Usage(counters={"input_tokens": 900})]


@pytest.fixture(params=["jsonrpc", "grpc"])
async def connect(request, daemon):
    with contextlib.ExitStack() as stack:

        async def over_grpc():
            return stack.enter_context(contextlib.closing(GrpcClient(daemon.socket)))

        yield over_grpc if request.param == "grpc" else daemon.connect


async def failure(client, method, **params):
    with pytest.raises(RpcError) as caught:
        await client.call(method, **params)
    return caught.value.code


def documented_exchange():
    return [(line[0], line[2:]) for line in PAGE.read_text().splitlines() if re.match(r"[<>] \{", line)]


def as_documented(message):
    """Without what the page leaves out: the call's id, and all but one count of the last event."""
    message = json.loads(re.sub(r"cr_[0-9a-f]{32}", "cr_...", json.dumps(message)))
    if ended := message.get("params", {}).get("turnEnded"):
        ended.pop("context", None)
        ended["usage"] = {"inputTokens": ended["usage"]["inputTokens"]}
    return message


async def test_the_documented_exchange_line_for_line(sim, daemon):
    sim.script(FORECAST)
    client, call_id = await daemon.connect(), ""
    for direction, line in documented_exchange():
        if direction == ">":
            await client.write(line.replace("cr_...", call_id).encode() + b"\n")
        else:
            message = await client.read()
            call_id = message.get("params", {}).get("toolCall", {}).get("id", call_id)
            assert as_documented(message) == json.loads(line)
    assert call_id


async def test_the_documented_exchange_message_for_message(sim, connect):
    sim.script(FORECAST)
    client, call_id = await connect(), ""
    for _, line in documented_exchange():
        match json.loads(line.replace("cr_...", call_id) if line.count("SubmitToolResult") else line):
            case {"method": "event", "params": expected}:
                event = await client.event()
                call_id = event.get("toolCall", {}).get("id", call_id)
                assert as_documented({"params": event})["params"] == expected
            case {"method": method, "params": params}:
                result = await client.call(method, **params)
            case {"result": expected}:
                assert result == expected


async def test_repeats_are_harmless_and_conflicts_are_typed(sim, connect):
    sim.script(FORECAST)
    client = await connect()
    request = {"session": "s", "text": "Weather?", "tools": [WEATHER], "requestId": "r"}
    turn = await client.start(**request)
    call = (await client.event("toolCall"))["toolCall"]
    assert await client.call("StartTurn", **request) == turn
    assert await failure(client, "StartTurn", session="s", text="Another") == "SESSION_BUSY"
    for _ in range(2):
        await client.call("SubmitToolResult", session="s", callId=call["id"], text="rain")
    assert await failure(client, "SubmitToolResult", session="s", callId=call["id"], text="sun") == "RESULT_CONFLICT"
    assert answer(await client.until()) == "Cold and wet."
    assert await failure(client, "StartTurn", session="s") == "INVALID_ARGUMENT"
    assert await failure(client, "Attach") == "INVALID_ARGUMENT"
    assert await failure(client, "GetSession", session="none") == "NOT_FOUND"


async def test_a_watcher_gets_a_replay_and_the_next_owner_gets_the_open_call(sim, connect):
    sim.script(FORECAST)
    first, watcher, second = await connect(), await connect(), await connect()
    await first.start("Weather?", tools=[WEATHER])
    called = await first.event("toolCall")
    await watcher.call("Attach", session="s")
    assert "execute" not in (await watcher.event("toolCall"))["toolCall"]
    first.close()
    await second.call("Attach", session="s", afterSeq=called["seq"], runTools=True)
    assert (await second.event("toolCall"))["toolCall"] == called["toolCall"] | {"redelivered": True}
    await second.call("CancelTurn", session="s")
    events = await watcher.until()
    assert events[-1]["turnEnded"]["status"] == "CANCELLED"
    assert [event["seq"] for event in events] == list(range(called["seq"] + 1, events[-1]["seq"] + 1))


async def test_any_text_and_bytes_come_back_unchanged(sim, connect):
    sim.script("{request}")
    text = 'Ünï 🙂 "quoted" \\ \u2028 \t\n{[' * 500 + "."
    image = {"mimeType": "image/png", "data": base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(256))).decode()}
    events = await (await connect()).turn(text, images=[image])
    assert (events[0]["turnStarted"], answer(events)) == ({"text": text, "images": [image]}, text)


async def test_every_method_answers_in_its_own_message_or_with_a_typed_error(sim, daemon, connect):
    client = await connect()
    await client.turn("Hello")
    for name, method in METHODS.items():
        if name in ("Attach", "DeleteSession", "Logout", "Shutdown"):
            continue
        known = {"session": "s", "transcript": True, "name": name}
        try:
            result = await client.call(name, **{k: v for k, v in known.items() if hasattr(method.request(), k)})
            json_format.ParseDict(result, method.response())
        except RpcError as error:
            assert error.code != "INTERNAL" and "\n" not in error.message, name
        if name == "Compact":
            await client.until("turnEnded")
        if name == "RenameSession":
            await client.turn("Hello")
    await client.call("DeleteSession", session="s")
    assert await failure(client, "GetSession", session="s") == "NOT_FOUND"
    assert "source" in await client.call("Logout")
    assert await client.call("Shutdown") == {}
    await daemon.stopped.wait()


async def test_a_replaced_history_is_replayed_whole(sim, connect):
    sim.script("Yes.")
    call = {"id": "a", "name": "weather", "arguments": {"city": "Tromsø"}}
    history = [
        {"role": "user", "text": "Cold?\u2028\N{SNOWMAN}"},
        {"role": "assistant", "toolCalls": [call]},
        {"role": "tool", "callId": "a", "text": "No data.", "isError": True},
    ]
    client = await connect()
    await client.call("StartTurn", session="s", text="Sure?", history=history)
    await client.call("Attach", session="s")
    first, *_ = await client.until()
    assert first == {"session": "s", "turnId": "t1", "seq": 1, "historyReplaced": {"messages": history}}
