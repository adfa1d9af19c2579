"""A host's first chat starts from another session's history."""

import pytest

from cursord.sessions.start.carrying import _fitted
from cursord.sessions.transcript import Exchange
from tests.gateway.claude import Claude

WORD = "The code word is heron."
HEADER = {"x-cursord-from-session": "caf%C3%A9; launch=1"}


@pytest.fixture
async def endpoint(endpoint, sim):
    """It has a session that began elsewhere."""
    sim.script("Fine.")
    await endpoint.chat("first").say(WORD)
    await endpoint.daemon.call("RenameSession", session="http-first", name="café")
    return endpoint


def times_read(sim):
    return sim.runs[-1].prompts[-1].text.count(WORD)


async def test_the_first_chat_keeps_it_through_a_compaction_and_a_restart(endpoint, sim):
    claude = Claude(endpoint, headers=HEADER)
    for words in ("one", "two"):
        await claude.say(words)
        assert times_read(sim) == 1
    assert sim.runs[-1].conversation_id == sim.runs[-2].conversation_id
    await endpoint.daemon.call("DeleteSession", session="café")
    await endpoint.daemon.restart()
    await endpoint.locate()
    claude.messages = []
    for words in ("a summary", "three"):
        await claude.say(words)
        assert times_read(sim) == 1
    assert sim.runs[-1].conversation_id == sim.runs[-2].conversation_id != sim.runs[-3].conversation_id


async def test_nothing_else_of_that_launch_takes_it(endpoint, sim):
    claude = Claude(endpoint, headers=HEADER)
    for early in (claude.branch("auxiliary", tools=[]), claude.branch("subagent", agent="a1")):
        await early.say("aside")
        assert times_read(sim) == 0
    await claude.say("one")
    assert times_read(sim) == 1
    await endpoint.daemon.restart()
    await endpoint.locate()
    await Claude(endpoint, "cleared", headers=HEADER).say("one")
    assert times_read(sim) == 0
    await Claude(endpoint, "relaunched", headers={"x-cursord-from-session": "caf%C3%A9; launch=2"}).say("one")
    assert times_read(sim) == 1


async def test_a_chat_that_the_host_resumes_takes_it_too(endpoint, sim):
    claude = Claude(endpoint)
    await claude.say("one")
    claude.headers |= HEADER
    await claude.say("two")
    assert times_read(sim) == 1


async def test_without_a_launch_id_each_new_chat_takes_it(endpoint, sim):
    headers = {"x-cursord-from-session": "caf%C3%A9"}
    chat = endpoint.chat(headers=headers)
    for words in ("one", "two"):
        await chat.say(words)
        assert times_read(sim) == 1
    assert sim.runs[-1].conversation_id == sim.runs[-2].conversation_id
    await endpoint.http.post("responses", json={"model": "auto", "input": "hello"}, headers=headers)
    assert "hello" in sim.runs[-1].prompts[-1].text
    assert times_read(sim) == 1


async def test_a_bad_header_is_refused_before_anything_is_spent(endpoint, sim):
    for header, problem in (("gone; launch=1", "There is no session 'gone'"), ("a; b", "must be a session's name")):
        answer = await endpoint.chat(headers={"x-cursord-from-session": header}).say("one")
        assert problem in answer.error["message"]
    assert len(sim.runs) == 1


def test_a_history_that_is_too_large_loses_long_results_first_and_then_its_start():
    def exchange(number):
        call = {"role": "assistant", "toolCalls": [{"id": "c", "name": "read"}]}
        result = {"role": "tool", "callId": "c", "text": "x" * 5000}
        return Exchange({"role": "user", "text": f"task {number}"}, replies=[call, result], summary=f"gist {number}")

    exchanges = list(map(exchange, range(10)))
    assert _fitted(exchanges, 60_000)[1]
    messages, is_whole = _fitted(exchanges, 6000)
    assert not is_whole
    assert len(messages) == 30
    for room in range(400, 3000, 10):
        note, first, *rest = _fitted(exchanges, room)[0]
        assert note["text"].endswith("gist 9")
        assert first["role"] != "tool"
        assert sum(len(message.get("text", "")) for message in rest) <= room
