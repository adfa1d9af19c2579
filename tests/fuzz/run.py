"""The Run machine, between a server and a client that both say anything.

Every exec is closed exactly once unless it is still open or was aborted, all that it tells clients is a valid Event,
only `turn_ended` completes a turn, and a Run that hears nothing more always ends.
"""

from collections import Counter

import msgspec
from google.protobuf import json_format
from google.protobuf.message import DecodeError

from cursord.channels.agent.machine import Phase
from cursord.channels.agent.server_requests import Exec
from cursord.generated import agent as pb
from cursord.generated.cursord.v1 import control_pb2
from tests.fuzz.dice import WORDS
from tests.support.machine import EVERYTHING, Bench

NAMES = ("a", "b", "weather", "host", "/src/a", "/.cursord/project/terminals/1.txt", "a\nb\n", "content", "count")
SAID = (*NAMES, *NAMES, "files_with_matches", "image/png", "plan", "agent", "</think>", '{"a": 1}', *WORDS)
ENVELOPES = {"exec_server_message": "message", "interaction_update": "message", "interaction_query": "query"}


def check(dice):
    capabilities = dice.pick((EVERYTHING, EVERYTHING, {"read", "shell", "delegate"}, ()))
    bench = Bench(capabilities, mode=dice.pick(("agent", "agent", "plan")))
    heard = []
    for number in range(1, 2 + dice.below(12)):
        if body := _act(dice, bench, number):
            heard.append(body)
        while bench.asks and not dice.one_in(4):
            bench.answer(_result(dice, bench.asks[0].request))
    for event in bench.events:
        json_format.ParseDict(event, control_pb2.Event())
    _check_execs(bench, heard)
    bench.wait(100, heartbeats=False)
    assert bench.machine.closed
    if bench.machine.phase is Phase.COMPLETED:
        assert any(message.interaction_update.HasField("turn_ended") for message in heard)


def _act(dice, bench, number):
    if dice.one_in(16):
        return bench.wait(dice.pick((1, 11, 31)))
    if dice.one_in(64):
        return bench.machine.cancel(bench.now)
    body = _message(dice, number).SerializeToString()
    body = dice.damaged(body) if dice.one_in(16) else body
    listening = not bench.machine.closed
    bench.feed(body)
    for ask in bench.asks:
        msgspec.json.encode(dict(ask.request.arguments))
    try:
        return pb.AgentServerMessage.FromString(body) if listening else None
    except DecodeError:
        assert bench.machine.closed


def _message(dice, number):
    message = pb.AgentServerMessage()
    if dice.one_in(8):
        return dice.fill(message, SAID)
    name = dice.pick(("exec_server_message", *ENVELOPES))
    envelope = getattr(message, name)
    dice.set(envelope, dice.pick(envelope.DESCRIPTOR.oneofs_by_name[ENVELOPES[name]].fields), SAID, depth=6)
    if name != "interaction_update":
        envelope.id = number
    return message


def _result(dice, ask):
    """As the control socket would pass it on."""
    result = dice.fill(control_pb2.InteractionAnswer() if ask.is_interaction else control_pb2.ToolResult(), SAID)
    if not ask.is_interaction:
        result.is_error = dice.one_in(8)
        for image in result.images:
            image.mime_type, image.data = "image/png", image.data or b"!"
    return json_format.MessageToDict(result)


def _check_execs(bench, heard):
    asked = Counter(message.exec_server_message.id for message in heard if message.HasField("exec_server_message"))
    controls = [message.exec_client_control_message for message in bench.sent]
    settled = Counter(control.stream_close.id for control in controls if control.HasField("stream_close"))
    settled.update(bench.withdrawn)
    settled.update(request.number for request in bench.machine._requests.pending if isinstance(request, Exec))
    assert settled.keys() == asked.keys() and settled <= asked
