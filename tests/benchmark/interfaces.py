"""Each way to run a turn, behind one method: `stream` yields the answer's text, and answers every call with "ok"."""

import http.client
import itertools
import json
import socket
import time
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import urlsplit

import grpc
import msgspec

from cursord.generated.cursord.v1 import control_pb2
from tests.benchmark.plays import cue
from tests.benchmark.rig import HTTP_KEY

SYSTEM = "Be brief."
SCHEMA = {"type": "object", "properties": {"text": {"type": "string"}}}
NOTE = {"name": "note", "description": "Takes a note", "inputSchema": SCHEMA}


_numbers = itertools.count()


def new_name():
    return f"session-{next(_numbers)}"


class Timed(NamedTuple):
    first: float
    seconds: float
    text: str


class Interface:
    def turn(self, session, prompt, **options):
        began = time.monotonic()
        pieces = filter(None, self.stream(session, prompt, **options))
        opening, first = next(pieces), time.monotonic() - began
        text = opening + "".join(pieces)
        return Timed(first, time.monotonic() - began, text)

    def first_token(self, session="", **arguments):
        """The seconds to it, in a short turn of this session or of a new one."""
        return self.turn(session or new_name(), cue("say", **arguments)).first


class Peer(Interface):
    """pi-ai or Cursor's SDK, in a host that stays up."""

    def __init__(self, process):
        self.process = process

    def stream(self, session, prompt):
        self.process.tell({"session": session, "prompt": prompt})
        return _peer_text(self.process)

    def park(self, sessions, prompt):
        for session in sessions:
            self.process.tell({"session": session, "prompt": prompt, "park": True})
        for _ in sessions:
            line = self.process.hear()
            assert line == {"parked": True}, line


class NewPeer(Interface):
    """pi-ai or Cursor's SDK, in a new process for each turn."""

    def __init__(self, start):
        self._start = start

    def stream(self, session, prompt):
        with self._start(prompt) as process:
            yield from _peer_text(process)


def _peer_text(process):
    line = {}
    while "done" not in line:
        line = process.hear()
        assert "text" in line, line
        yield line["text"]


class Cli(Interface):
    def __init__(self, daemon):
        self._daemon = daemon

    def stream(self, session, prompt):
        return self._text(prompt, "run", "--yes", "--session", session)

    def _text(self, given, *arguments):
        log = self._daemon.home / "client-stderr"
        with log.open("wb") as stderr, self._daemon.command(*arguments, stderr=stderr) as process:
            process.stdin.write(given.encode())
            process.stdin.close()
            yield from map(bytes.decode, iter(process.stdout.read1, b""))
            assert process.wait() == 0, log.read_text()


class Detached(Cli):
    """A worker runs the turn, and a second command watches it."""

    def stream(self, session, prompt):
        assert "".join(self._text(prompt, "run", "--detach", "--yes", "--session", session)).strip() == session
        return self._text("", "attach", "--once", session)


class JsonRpc(Interface):
    def __init__(self, daemon):
        self.process = daemon.process
        self._socket = daemon.rig.enter_context(socket.socket(socket.AF_UNIX))
        self._socket.connect(daemon.socket)
        self._lines = self._socket.makefile("rb", 1 << 18)
        self._attached = set()

    def send(self, method, **params):
        self._socket.sendall(
            msgspec.json.encode({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}) + b"\n"
        )

    def read(self):
        message = msgspec.json.decode(self._lines.readline())
        assert "error" not in message, message
        return message

    def events(self):
        while True:
            if event := self.read().get("params"):
                yield event

    def start(self, session, prompt, **params):
        self.send("StartTurn", session=session, text=prompt, system=SYSTEM, tools=[NOTE], **params)
        if session not in self._attached:
            self._attached.add(session)
            self.send("Attach", session=session, runTools=True)

    def stream(self, session, prompt, **params):
        self.start(session, prompt, **params)
        return self.follow()

    def follow(self):
        for event in self.events():
            if "text" in event:
                yield event["text"]["text"]
            elif event.get("toolCall", {}).get("execute"):
                self.send("SubmitToolResult", session=event["session"], callId=event["toolCall"]["id"], text="ok")
            elif "turnEnded" in event:
                assert event["turnEnded"]["status"] == "COMPLETED", event
                return

    def park(self, sessions, prompt):
        for session in sessions:
            self.start(session, prompt)
        calls = (event for event in self.events() if "toolCall" in event or "turnEnded" in event)
        for _ in sessions:
            event = next(calls)
            assert "toolCall" in event, event


class Grpc(Interface):
    def __init__(self, daemon):
        options = [("grpc.max_receive_message_length", -1)]
        self._channel = daemon.rig.enter_context(grpc.insecure_channel(f"unix:{daemon.socket}", options))

    def call(self, method, request, reply=control_pb2.Empty):
        return reply.FromString(self._channel.unary_unary(f"/cursord.v1.Control/{method}")(request.SerializeToString()))

    def events(self, **request):
        attach = self._channel.unary_stream("/cursord.v1.Control/Attach", None, control_pb2.Event.FromString)
        events = attach(control_pb2.AttachRequest(**request).SerializeToString())
        try:
            for event in events:
                if event.HasField("turn_ended"):
                    assert event.turn_ended.status == event.turn_ended.COMPLETED, event
                    return
                yield event
        finally:
            events.cancel()

    def stream(self, session, prompt, **params):
        tool = {"name": "note", "description": NOTE["description"], "input_schema": SCHEMA}
        request = control_pb2.StartTurnRequest(session=session, text=prompt, system=SYSTEM, tools=[tool], **params)
        turn = self.call("StartTurn", request, control_pb2.TurnRef)
        for event in self.events(session=session, after_seq=turn.seq - 1, run_tools=True):
            if event.tool_call.execute:
                self.call(
                    "SubmitToolResult", control_pb2.ToolResult(session=session, call_id=event.tool_call.id, text="ok")
                )
            yield event.text.text


class Python(Interface):
    def __init__(self, daemon):
        self._client = daemon.client

    def stream(self, session, prompt):
        def note(text: str) -> str:
            """Takes a note"""
            return "ok"

        return self._client.ask(prompt, session=session, system=SYSTEM, tools=[note]).text()


class Gateway(Interface):
    """A host that keeps its transcript, and sends all of it with every request. This one speaks Chat Completions."""

    path = "/v1/chat/completions"

    def __init__(self, daemon):
        self.process = daemon.process
        self.tools = [{"name": "note", "description": NOTE["description"], "parameters": SCHEMA}]
        self._chats = defaultdict(list)
        self._http = http.client.HTTPConnection(urlsplit(daemon.client.get_status()["httpUrl"]).netloc)
        daemon.rig.callback(self._http.close)

    def stream(self, session, prompt, history=()):
        messages = self._chats[session]
        messages += [{"role": message["role"], "content": message["text"]} for message in history]
        messages.append({"role": "user", "content": prompt})
        while messages[-1].get("role") != "assistant":
            messages += yield from self._answer(self._events(session, self._body(messages)))

    def _events(self, session, body):
        headers = {"authorization": f"Bearer {HTTP_KEY}", "x-session-id": session}
        self._http.request("POST", self.path, msgspec.json.encode({"model": "auto", "stream": True, **body}), headers)
        response = self._http.getresponse()
        assert response.status == 200, response.read()
        for line in response:
            if line.startswith(b"data: {"):
                event = json.loads(line.removeprefix(b"data: "))
                assert "error" not in event, event
                yield event

    def _body(self, messages):
        tools = [{"type": "function", "function": tool} for tool in self.tools]
        return {"messages": [{"role": "system", "content": SYSTEM}, *messages], "tools": tools}

    def _answer(self, events):
        """Yields the text. Returns what the transcript gains: the answer, and the results of its calls."""
        said, calls = [], []
        for delta in (choice["delta"] for event in events for choice in event["choices"]):
            said.append(delta.get("content") or "")
            calls += delta.get("tool_calls", [])
            yield said[-1]
        results = [{"role": "tool", "tool_call_id": call["id"], "content": "ok"} for call in calls]
        return [{"role": "assistant", "content": "".join(said), "tool_calls": calls}, *results]


class Messages(Gateway):
    path = "/v1/messages"

    def _body(self, messages):
        tools = [{"name": "note", "description": NOTE["description"], "input_schema": SCHEMA}]
        return {"max_tokens": 1_000_000, "system": SYSTEM, "messages": messages, "tools": tools}

    def _answer(self, events):
        blocks = []
        for event in events:
            match event:
                case {"content_block": block}:
                    blocks.append(block)
                    pieces = []
                case {"delta": {"text": text}}:
                    pieces.append(text)
                    yield text
                case {"delta": {"partial_json": text}}:
                    pieces.append(text)
                case {"type": "content_block_stop"}:
                    whole = "".join(pieces)
                    block |= {"input": json.loads(whole)} if "input" in block else {"text": whole}
        results = [
            {"type": "tool_result", "tool_use_id": each["id"], "content": "ok"} for each in blocks if "id" in each
        ]
        return [{"role": "assistant", "content": blocks}] + [{"role": "user", "content": results}] * bool(results)


class Responses(Gateway):
    path = "/v1/responses"

    def _body(self, messages):
        return {
            "instructions": SYSTEM,
            "input": messages,
            "tools": [{"type": "function", **each} for each in self.tools],
        }

    def _answer(self, events):
        for event in events:
            if event["type"] == "response.output_text.delta":
                yield event["delta"]
        assert event["type"] == "response.completed", event
        items = event["response"]["output"]
        calls = [item["call_id"] for item in items if "call_id" in item]
        return items + [{"type": "function_call_output", "call_id": call, "output": "ok"} for call in calls]


class Acp(Interface):
    def __init__(self, daemon):
        self._process, self._cwd = daemon.command("acp"), str(daemon.rig.workspace)
        self._sessions = {}
        self._result("initialize", protocolVersion=1, clientCapabilities={})

    def stream(self, session, prompt):
        if session not in self._sessions:
            self._sessions[session] = self._result("session/new", cwd=self._cwd, mcpServers=[])["sessionId"]
        blocks = [{"type": "text", "text": prompt}]
        for message in self._request("session/prompt", sessionId=self._sessions[session], prompt=blocks):
            update = message.get("params", {}).get("update", {})
            if update.get("sessionUpdate") == "agent_message_chunk":
                yield update["content"]["text"]

    def _result(self, method, **params):
        return list(self._request(method, **params))[-1]["result"]

    def _request(self, method, **params):
        self._process.tell({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        message = {}
        while "result" not in message:
            message = self._process.hear()
            assert "error" not in message, message
            yield message
