"""The JSON-RPC server by itself, before a service whose every step the test controls."""

import contextlib
import json
import socket
from collections import defaultdict

import pytest
import trio
import trio.testing
from hypothesis import given, settings
from hypothesis import strategies as st

from cursord.api.errors import Code, CursordError
from cursord.control import ControlServer, jsonrpc, parsing
from cursord.control.jsonrpc import BURST_EVENTS, EventEncoder
from cursord.control.methods import MAX_REQUEST_BYTES, METHODS
from cursord.service import Service
from cursord.service.memory import MemoryBudget
from tests.support.daemon import RpcClient, RpcError, advance, settle


class Puppet:
    def __init__(self):
        self.calls = []
        self.gate = trio.Event()
        self.attached = []
        self.batches = defaultdict(lambda: trio.open_memory_channel(0))

    async def start_turn(self, request):
        if request.get("text") == "slow":
            await self.gate.wait()
        self.calls.append(request)
        return {"session": request["session"]}

    async def cancel_turn(self, request):
        self.calls.append(request)
        return {}

    async def get_status(self, request):
        return {"pid": 1}

    async def logout(self, request):
        raise KeyError("a secret")

    @contextlib.asynccontextmanager
    async def attach(self, request):
        async def batches():
            async for batch in self.batches[request["session"]][1]:
                if isinstance(batch, Exception):
                    raise batch
                yield batch

        if "cwd" in request:
            raise CursordError(Code.OTHER_FOLDER, "No.")
        self.attached.append(request)
        try:
            yield batches()
        finally:
            self.attached.remove(request)

    async def emit(self, batch, session="s"):
        await self.batches[session][0].send(batch)


@pytest.fixture
async def puppet(nursery, home):
    puppet, clients = Puppet(), []

    async def connect():
        clients.append(await RpcClient.connect(home))
        return clients[-1]

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(home))
        listener.listen()
        puppet.server, puppet.connect = ControlServer([listener], max_connections=3, budget=MemoryBudget()), connect
        async with trio.open_nursery() as serving:
            serving.start_soon(puppet.server.serve, puppet)
            yield puppet
            serving.cancel_scope.cancel()
        puppet.server.close_clients()
    for client in clients:
        client.close()


def request(method, id=1, **params):
    return {"jsonrpc": "2.0", "id": id, "method": method, "params": params}


def test_the_service_has_a_method_for_every_rpc():
    assert [name for name, method in METHODS.items() if not hasattr(Service, method.attribute)] == []


@pytest.mark.parametrize(
    ("line", "id", "number", "words"),
    [
        (b"{nope\n", None, -32700, "malformed"),
        (b'{"jsonrpc":"2.0","id":1,"method":"\xff"}\n', 1, -32601, "no method"),
        (b"GET / HTTP/1.1\r\n", None, -32700, "JSON-RPC"),
        (b"PR\n", None, -32700, "JSON-RPC"),
        (b"[]\n", None, -32600, "object"),
        (b"7\n", None, -32600, "object"),
        ({"id": 4, "method": "GetStatus"}, 4, -32600, "2.0"),
        (request("GetStatus", id=[1]), None, -32600, "id"),
        (request("Frobnicate", id="a"), "a", -32601, "StartTurn"),
        ({**request("StartTurn"), "params": ["s"]}, 1, -32602, "by name"),
        (request("StartTurn", sesion="s"), 1, -32602, "sesion"),
        (request("StartTurn", text=5), 1, -32602, "text"),
        (request("StartTurn", tools=[["name"]]), 1, -32602, "StartTurn"),
        (request("Attach", afterSeq=-1), 1, -32602, "afterSeq"),
        (request("Attach", runTools="x" * 99_999), 1, -32602, "runTools"),
        (request("$/cancelRequest"), 1, -32602, "id"),
        (request("Logout"), 1, -32603, "KeyError"),
        pytest.param(b"[" * 101 + b"]" * 101 + b"\n", None, -32600, "100 deep", id="deep"),
        pytest.param(b'{"a":' * 500_000 + b"\n", None, -32600, "100 deep", id="deep and unclosed"),
        pytest.param(b"[" + b"0," * 2_000_000 + b"0]\n", None, -32600, "values", id="many values"),
        pytest.param([1] * 1025, None, -32600, "batch", id="long batch"),
    ],
)
async def test_a_bad_line_gets_a_brief_error_and_the_connection_goes_on(puppet, line, id, number, words):
    client = await puppet.connect()
    await client.write(line)
    reply = await client.read()
    assert (reply["id"], reply["error"]["code"]) == (id, number)
    message = reply["error"]["data"]["message"]
    assert words in message and "\n" not in message and len(message) < 500 and "secret" not in message
    assert await client.call("GetStatus") == {"pid": 1}


async def test_a_line_past_the_limit_is_refused_before_it_ends(puppet):
    client = await puppet.connect()
    await client.write(b"x" * (MAX_REQUEST_BYTES + 1))
    assert (await client.read())["error"]["data"]["code"] == "LIMIT_EXCEEDED"
    await client.write(b"the rest of it\n")
    assert await client.call("GetStatus") == {"pid": 1}


async def test_nesting_up_to_the_limit_passes_and_brackets_in_text_do_not_count(puppet):
    schema = {}
    for _ in range(95):
        schema = {"a": schema}
    params = {"session": "s", "text": '\\"[{' * 400_000 + "\\", "tools": [{"inputSchema": schema}]}
    await (await puppet.connect()).call("StartTurn", **params)
    assert puppet.calls == [params]


async def test_the_service_sees_one_spelling_and_schemas_as_written(puppet):
    schema = {"properties": {name: {"const": 2**60 + 1} for name in "zyxwabcd"}}
    client = await puppet.connect()
    await client.call("StartTurn", session="s", max_steps="3", cwd=None, retention=1, tools=[{"input_schema": schema}])
    (seen,) = puppet.calls
    assert seen == {"session": "s", "maxSteps": 3, "retention": "EXPIRE", "tools": [{"inputSchema": schema}]}
    assert json.dumps(seen["tools"][0]["inputSchema"]) == json.dumps(schema)


async def test_a_slow_request_holds_up_its_own_session_only(puppet):
    client = await puppet.connect()
    await client.send("StartTurn", session="a", text="slow")
    behind = await client.send("CancelTurn", session="a")
    await client.call("CancelTurn", session="b")
    puppet.gate.set()
    await client.result(behind)
    assert puppet.calls == [{"session": "b"}, {"session": "a", "text": "slow"}, {"session": "a"}]


async def test_thousands_of_requests_may_be_sent_before_any_reply_is_read(puppet):
    client = await puppet.connect()
    await client.write(
        b"".join(b"%s\n" % json.dumps(request("StartTurn", n, session="s", text=str(n))).encode() for n in range(3000))
    )
    assert [(await client.read())["id"] for _ in range(3000)] == list(range(3000))


async def test_a_batch_is_answered_in_one_line_and_a_notification_not_at_all(puppet):
    client = await puppet.connect()
    notification = {"jsonrpc": "2.0", "method": "CancelTurn", "params": {"session": "n"}}
    await client.write([notification])
    await client.write([request("Attach", 1, session="s"), notification, 5, request("GetStatus", 2)])
    await puppet.emit([{"seq": 1}])
    assert {reply["id"]: "result" in reply for reply in await client.read()} == {1: True, 2: True, None: False}
    assert await client.event() == {"seq": 1}
    assert len(puppet.calls) == 2


async def test_cancelling_ends_a_stream_and_fails_a_request_that_waits(puppet):
    client = await puppet.connect()
    attach, slow = await client.send("Attach", session="s"), await client.send("StartTurn", session="t", text="slow")
    await client.result(attach)
    await client.cancel(attach)
    await client.cancel(slow)
    await client.cancel(99)
    with pytest.raises(RpcError) as caught:
        await client.result(slow)
    assert caught.value.number == -32800
    assert puppet.attached == []
    assert puppet.calls == []


async def test_a_second_attach_replaces_the_first_unless_it_is_refused(puppet):
    client = await puppet.connect()
    await client.call("Attach", session="s", afterSeq=1)
    await client.call("Attach", session="s", afterSeq=2)
    with pytest.raises(RpcError, match="OTHER_FOLDER"):
        await client.call("Attach", session="s", cwd="/")
    assert puppet.attached == [{"session": "s", "afterSeq": 2}]


async def test_attachments_are_limited(puppet, monkeypatch):
    monkeypatch.setattr(jsonrpc, "MAX_STREAMS", 1)
    client = await puppet.connect()
    await client.call("Attach", session="a")
    await client.call("Attach", session="a")
    with pytest.raises(RpcError, match="LIMIT_EXCEEDED"):
        await client.call("Attach", session="b")


async def test_a_stream_that_breaks_says_why_and_hangs_up(puppet):
    client = await puppet.connect()
    await client.call("Attach", session="s")
    await puppet.emit(CursordError(Code.STORAGE, "The disk failed."))
    assert (await client.read())["error"]["data"]["code"] == "STORAGE"
    with pytest.raises(EOFError):
        await client.read()


async def test_a_half_closed_client_gets_its_replies_and_then_the_end(puppet):
    client = await puppet.connect()
    await client.write(json.dumps(request("StartTurn", session="s", text="slow")).encode())
    client.finish_sending()
    await settle()
    puppet.gate.set()
    assert (await client.read())["result"] == {"session": "s"}
    with pytest.raises(EOFError):
        await client.read()


async def test_a_half_closed_client_stays_attached_until_it_really_leaves(puppet, clock):
    client = await puppet.connect()
    await client.send("Attach", session="s")
    client.finish_sending()
    await advance(5)
    await puppet.emit([{"seq": 1}])
    assert await client.event() == {"seq": 1}
    client.close()
    await advance(jsonrpc.PROBE_SECONDS)
    assert (puppet.attached, puppet.server.clients) == ([], 0)


async def test_a_client_that_vanishes_is_detached_at_once_and_its_requests_still_count(puppet, clock):
    client = await puppet.connect()
    await client.send("Attach", session="s")
    await client.send("StartTurn", session="t", text="slow")
    await client.write(b'{"jsonrpc":"2.0","id":9,"meth')
    client.close()
    await settle()
    assert puppet.attached == []
    puppet.gate.set()
    await settle()
    assert (len(puppet.calls), puppet.server.clients) == (1, 0)


async def test_a_client_that_never_reads_is_given_no_more_and_others_are_served(puppet, nursery):
    deaf, other, taken = await puppet.connect(), await puppet.connect(), []

    async def flood():
        for seq in range(100):
            await puppet.emit([{"seq": seq, "text": {"text": "x" * 100_000}}])
            taken.append(seq)

    await deaf.send("Attach", session="s")
    nursery.start_soon(flood)
    await settle()
    assert len(taken) < 10
    assert await other.call("GetStatus") == {"pid": 1}
    assert [(await deaf.event())["seq"] for _ in range(100)] == list(range(100))


async def test_events_flow_while_a_heavy_request_is_parsed(puppet, monkeypatch):
    heavy, watcher, parsed = await puppet.connect(), await puppet.connect(), trio.Event()
    await watcher.call("Attach", session="s")
    monkeypatch.setattr(jsonrpc, "parse", lambda line: trio.from_thread.run(parsed.wait) or parsing.parse(line))
    number = await heavy.send("StartTurn", session="h", text="x" * 20_000)
    await trio.testing.wait_all_tasks_blocked()
    await puppet.emit([{"seq": 1}])
    assert await watcher.event() == {"seq": 1}
    parsed.set()
    assert await heavy.result(number) == {"session": "h"}


async def test_a_client_past_the_limit_is_told_so(puppet):
    first, *_, extra = [await puppet.connect() for _ in range(4)]
    assert (await extra.read())["error"]["data"]["code"] == "LIMIT_EXCEEDED"
    first.close()
    await settle()
    assert await (await puppet.connect()).call("GetStatus") == {"pid": 1}


FIELDS = sorted({field.json_name for method in METHODS.values() for field in method.request.DESCRIPTOR.fields})
NAMES = st.sampled_from([*FIELDS, "inputSchema", "git", "remotes", "data", "[x]"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner | NAMES, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=150)
@given(NAMES, VALUES, st.binary(max_size=4))
def test_any_params_give_a_request_or_a_failure(name, value, noise):
    for method in METHODS:
        line = json.dumps({**request(method), "params": {name: value}}).encode()
        for sent in (line, line[:-3] + noise + line[-3:]):
            entry = parsing.parse(sent)
            assert isinstance(entry, parsing.Failure) or isinstance(entry.session, str)


@given(st.lists(st.text("a \n", max_size=5).map(str.encode)))
def test_lines_do_not_depend_on_how_the_bytes_arrive(chunks):
    lines = parsing.LineSplitter()
    expected = [line for line in b"".join(chunks).split(b"\n")[:-1] if line.strip()]
    assert [line for chunk in chunks for line in lines.feed(chunk)] == expected


async def test_a_burst_is_encoded_once_for_its_watchers_and_then_let_go():
    def burst(session):
        return [{"session": session, "seq": seq} for seq in range(1, 1 + BURST_EVENTS)]

    encoder = EventEncoder()
    lines = encoder.encode(burst("a"))
    assert encoder.encode(burst("a")) is lines
    for events in (burst("a")[1:], burst("b"), burst("a")):
        lines = encoder.encode(events)
        assert [json.loads(line)["params"] for line in lines.splitlines()] == events
    await trio.testing.wait_all_tasks_blocked()
    assert encoder.encode(burst("a")) is not lines
