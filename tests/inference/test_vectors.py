"""The agent loop against bytes that other clients' schemas produce."""

import pytest

from cursord.account import Selection
from cursord.channels.events import Closed, Output, TurnFinished
from cursord.channels.inference import loop, prompt
from cursord.channels.tools.catalogue import Catalogue
from cursord.channels.tools.context import ToolContext
from cursord.config.turns import TurnsConfig

HEARTBEAT, READY = "0a00", "12050a030a016d"


@pytest.fixture
def agent_loop(monkeypatch):
    monkeypatch.setattr(loop.uuid, "uuid4", lambda: "i1")
    messages = prompt.history([{"role": "user", "text": "hi"}], {}, with_images=False)
    return loop.AgentLoop(messages, "m", ToolContext("", frozenset(), Catalogue([])), TurnsConfig(), 0)


def feed(agent_loop, *messages):
    agent_loop.receive([bytes.fromhex(message) for message in messages], 0)
    return [sent.hex() for sent in agent_loop.take_outgoing()]


def test_the_run_request():
    request = loop.run_request("c1", Selection("m", "m", (("fast", "false"),)), "hi")
    assert request.hex() == "0a270a0263311a120a016d1a0d0a0466617374120566616c736522060801120268692a056167656e74"


def test_an_invocation(agent_loop):
    assert feed(agent_loop, HEARTBEAT) == []
    sent = feed(agent_loop, READY, "1a0c0a02693112060a040a026f6b", "22040a026931")
    assert sent == ["120e0a02693112080a06080112026869", "2200"]
    said, finished, closed = agent_loop.take_events()
    assert said == Output({"text": {"text": "ok"}})
    assert isinstance(finished, TurnFinished)
    assert closed == Closed(reached_model=True, unsafe_to_repeat=True)


def test_a_cancel(agent_loop):
    feed(agent_loop, READY)
    agent_loop.close(None)
    assert feed(agent_loop) == ["1a040a026931", "2200"]
