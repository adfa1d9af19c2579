"""Requests past the limits of docs/reference/limits.md."""

import base64
import contextlib
import json
import sys

import grpc
import pytest
import trio

from cursord.api.attachments import MAX_IMAGE_BYTES
from cursord.api.errors import CursordError
from cursord.api.structure import MAX_DEPTH, MAX_VALUES
from cursord.channels.tools.catalogue import MAX_TOOLS
from cursord.channels.tools.results import MAX_BINARY
from cursord.control.grpc_requests import decode
from cursord.control.methods import MAX_REQUEST_BYTES, METHODS
from cursord.gateway.chat import reading
from cursord.generated.cursord.v1 import control_pb2
from cursord.sessions.start.validation import MAX_HISTORY, MAX_TEXT
from cursord.sim import Mcp
from tests.daemon.grpc_client import GrpcClient, in_thread
from tests.gateway.client import Endpoint, http_client
from tests.limits.bystander import SCRIPT, bystander, memory_mib, peak_mib
from tests.support.rpc import RpcError
from tests.support.sim import sim_env
from tests.support.turns import TOOLS, completed, submit

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
# The largest request is held a few times over while it is read. One that is decoded whole takes gigabytes.
MEMORY_MIB = 500


def image(size):
    return {"mimeType": "image/png", "data": base64.b64encode(b"\x89PNG".ljust(size, b"\0")).decode()}


def too_much():
    yield "8 million", {"text": "x" * (MAX_TEXT + 1)}
    yield "8 million", {"system": "x" * (MAX_TEXT + 1)}
    yield "20 MiB", {"text": "", "images": [image(MAX_IMAGE_BYTES + 1)]}
    yield "50,000", {"history": [{"role": "user"}] * (MAX_HISTORY + 1)}
    yield "330", {"tools": [{"name": f"tool{number}"} for number in range(MAX_TOOLS + 1)]}
    yield "128 KB", {"tools": [{"name": name, "inputSchema": {"enum": list(range(5000))}} for name in "abc"]}
    yield "1,000,000", {"history": [{}] * (MAX_VALUES + 2)}


@linux
@pytest.mark.slow
async def test_a_turn_past_a_limit_is_refused_by_its_figure_and_leaves_nothing(sim, process):
    sim.script("Fine.", when=SCRIPT)
    client = await process.connect()
    async with bystander(process):
        for figure, params in too_much():
            with pytest.raises(RpcError, match=figure) as refusal:
                await client.call("StartTurn", **{"session": "s", "text": "Go.", **params})
            assert refusal.value.code == "LIMIT_EXCEEDED"
    assert len((await client.call("ListSessions"))["sessions"]) == len(sim.runs) == 1
    assert peak_mib(process) < MEMORY_MIB


@linux
@pytest.mark.slow
async def test_a_grpc_request_past_a_limit_is_refused_before_it_is_built(sim, process):
    sim.script("Fine.", when=SCRIPT)
    client = GrpcClient(process.socket)
    start = client.channel.unary_unary("/cursord.v1.Control/StartTurn")
    crumb = control_pb2.StartTurnRequest(history=[{}]).SerializeToString()
    async with bystander(process):
        with pytest.raises(grpc.RpcError, match="RESOURCE_EXHAUSTED"):
            await in_thread(start, bytes(MAX_REQUEST_BYTES + 1))
        with pytest.raises(RpcError, match="1,000,000"):
            await in_thread(start, crumb * (MAX_REQUEST_BYTES // len(crumb)))
        await client.call("StartTurn", session="s", text="Go.", images=[image(MAX_VALUES)])
    client.close()
    assert peak_mib(process) < MEMORY_MIB


@linux
@pytest.mark.parametrize(("crumb", "count"), [(b"{}", 20_000_000), (b"[" * 900 + b"]" * 900, 1)], ids=["wide", "deep"])
@pytest.mark.slow
async def test_an_http_body_with_too_much_structure_is_refused_before_it_is_built(sim, process, crumb, count):
    sim.script("Fine.", when=SCRIPT)
    tools = [{"type": "function", "function": {"name": "heavy", "parameters": {"enum": ["crumbs"]}}}]
    body = json.dumps({"messages": [{"role": "user", "content": "Go."}], "tools": tools}).encode()
    async with http_client() as http, bystander(process):
        await Endpoint(process, http).locate()
        content = body.replace(b'"crumbs"', (crumb + b",") * (count - 1) + crumb)
        response = await http.post("chat/completions", content=content)
    assert response.status_code in (400, 413), response.text
    assert peak_mib(process) < MEMORY_MIB


def test_values_in_the_arguments_of_calls_count_together():
    call = {"id": "c", "function": {"name": "heavy", "arguments": json.dumps({"a": [{}] * (MAX_VALUES // 2)})}}
    request, _ = reading.read({}, json.dumps({"messages": [{"role": "assistant", "tool_calls": [call] * 3}]}).encode())
    assert [list(each["arguments"]) for each in request.messages[0].calls] == [["a"], ["unparsed"], ["unparsed"]]


def test_a_grpc_request_that_is_nested_too_deeply_is_invalid():
    request = control_pb2.StartTurnRequest()
    schema = request.tools.add().input_schema
    for _ in range(MAX_DEPTH // 3 + 1):  # A level of a Struct is three of protobuf.
        schema = schema.get_or_create_struct("items")
    with pytest.raises(CursordError, match="not a valid StartTurnRequest"):
        decode(METHODS["StartTurn"], request.SerializeToString())


async def test_a_turn_past_the_active_limit_is_refused_until_one_ends(sim, start_daemon):
    sim.script("Fine.", when=SCRIPT)
    daemon = await start_daemon(sim_env(sim), {"turns": {"max_active": 1}})
    client = await daemon.connect()
    async with bystander(daemon):
        with pytest.raises(RpcError, match=r"turns\.max_active") as refusal:
            await client.turn("Go.")
    assert (refusal.value.code, refusal.value.retryable) == ("LIMIT_EXCEEDED", True)
    await daemon.settle()
    assert completed(await client.turn("Go.")) == "Fine."
    await daemon.stop()


async def test_a_result_with_too_large_an_image_reaches_the_model_without_it(sim, daemon):
    sim.script([Mcp("work"), "{result}"])
    client = await daemon.connect()
    await client.start("Go.", tools=TOOLS)
    await submit(client, await client.event("toolCall"), images=[image(MAX_BINARY + 3)])
    assert "16.0 MiB does not fit" in completed(await client.until())


@linux
@pytest.mark.interop
@pytest.mark.timeout(600)
async def test_the_largest_histories_share_one_budget_and_their_memory_is_given_back(sim, process):
    sim.script("Fine.", when=SCRIPT)
    text = "\N{GRINNING FACE}" + "word and " * 6600  # The emoji makes Python use four bytes for each character.
    roles = ["user", "assistant"] * 500
    history = [{"role": role, "text": text} for role in roles]
    answers = []

    async def over_http():
        async with http_client() as http:
            chat = (await Endpoint(process, http).locate()).chat()
            chat.messages += [{"role": role, "content": text} for role in roles]
            answers.append((await chat.say("Go.")).text)

    async def over_socket(client, session):
        with contextlib.closing(client):
            turn = await client.call("StartTurn", session=session, text="Go.", history=history)
        watcher = await process.connect()
        await watcher.call("Attach", session=session, afterSeq=turn["seq"])
        answers.append(completed(await watcher.until()))

    async with bystander(process), trio.open_nursery() as nursery:
        for number in range(2):
            nursery.start_soon(over_http)
            nursery.start_soon(over_socket, await process.connect(), f"jsonrpc-{number}")
            nursery.start_soon(over_socket, GrpcClient(process.socket), f"grpc-{number}")
    assert answers == ["Fine."] * 6
    assert peak_mib(process) < 1600
    with trio.fail_after(20):
        while memory_mib(process, "VmRSS") > 200:
            await trio.sleep(0.5)
