"""The agent loop against bytes that other clients' schemas produce."""

import pytest

from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.wire.host_tools import Catalogue
from cursord.wire.inference import loop, prompt
from cursord.wire.offer import Offer
from cursord.wire.requests import requested_model

HEARTBEAT, READY = "0a00", "12050a030a016d"


@pytest.fixture
def agent_loop(monkeypatch):
    monkeypatch.setattr(loop.uuid, "uuid4", lambda: "i1")
    messages = prompt.history([{"role": "user", "text": "hi"}], {}, with_images=False)
    return loop.AgentLoop(messages, Offer("", frozenset(), Catalogue([])), 0, TurnsConfig())


def feed(agent_loop, *messages):
    for message in messages:
        agent_loop.from_cursor(bytes.fromhex(message), 0)
    return [sent.hex() for sent in agent_loop.to_cursor]


def test_the_run_request():
    request = loop.run_request("c1", requested_model("m", [("fast", "false")], max_mode=False), "hi")
    assert request.hex() == "0a270a0263311a120a016d1a0d0a0466617374120566616c736522060801120268692a056167656e74"


def test_an_invocation(agent_loop):
    assert feed(agent_loop, HEARTBEAT) == []
    sent = feed(agent_loop, READY, "1a0c0a02693112060a040a026f6b", "22040a026931")
    assert sent == ["120e0a02693112080a06080112026869", "2200"]
    updates = [pb.AgentServerMessage.FromString(body).interaction_update for body in agent_loop.to_machine]
    assert ("".join(update.text_delta.text for update in updates), updates[-1].HasField("turn_ended")) == ("ok", True)


def test_a_cancel(agent_loop):
    feed(agent_loop, READY)
    agent_loop.finish()
    assert feed(agent_loop)[1:] == ["1a040a026931", "2200"]
