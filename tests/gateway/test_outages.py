"""Cursor goes away in mid-turn, with the default settings."""

import json
import re
import time

import pytest
import trio

from cursord.gateway.outages import OutageTracker
from cursord.sim import Mcp, Pause
from tests.gateway.client import Answer
from tests.gateway.test_usage_and_errors import RETRIED

MINUTE = 60
WAIT = re.compile(
    r"\[cursord\] Waiting for Cursor since (\d\d:\d\d:\d\d), until (\d\d:\d\d:\d\d) at the latest: (.+)\n\n"
)


async def interrupted(endpoint, sim, attempts=10_000, **options):
    """A chat that is about to send a tool's result, while Cursor refuses every Run."""
    sim.model = lambda prompt: "Done." if "apples" in prompt.text else [Mcp("note", {"text": "a"})]
    chat = endpoint.chat(**options)
    chat.results(await chat.say("work"), "apples")
    sim.inject("unavailable", times=attempts)
    sim.runs[0].connection.drop()
    return chat


async def timed(endpoint, request, *, within):
    """The request's result, and the seconds that it took on the virtual clock."""
    outcome = []
    began = trio.current_time()

    async def make():
        outcome.append(await request())
        outcome.append(trio.current_time() - began)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(make)
        while not outcome and trio.current_time() < began + within:
            await endpoint.daemon.advance(5)
        nursery.cancel_scope.cancel()
    assert outcome, f"no answer within {within} s"
    return outcome


def unstreamed(chat):
    return lambda: chat.http.post("chat/completions", json={"messages": chat.messages, **chat.body})


@pytest.fixture
def few_attempts(monkeypatch):
    """Each pause between attempts is the longest that the defaults allow, which makes for fewer to simulate."""
    monkeypatch.setattr("cursord.sessions.retries.random.uniform", max)


@pytest.mark.slow
async def test_a_stream_says_what_it_waits_for_and_then_gets_the_answer(open_endpoint, spawn_daemon, sim):
    chat = await interrupted(await open_endpoint(start=spawn_daemon), sim)
    answer = Answer()
    with trio.fail_after(20):
        async with chat.request() as response:
            async for line in response.aiter_lines():
                answer.take(line)
                if answer.reasoning:
                    sim.injections.clear()
    since, until, cause = WAIT.fullmatch(answer.reasoning).groups()
    seconds = time.mktime(time.strptime(until, "%X")) - time.mktime(time.strptime(since, "%X"))
    assert seconds % 86_400 == 10 * MINUTE
    assert "Cursor" in cause
    assert (answer.text, answer.calls) == ("Done.", [])


@pytest.mark.slow
async def test_a_stream_is_kept_alive_to_the_end_of_the_wait_and_not_invited_back(clock, few_attempts, endpoint, sim):
    chat = await interrupted(endpoint, sim, headers={"user-agent": "omp/18"})
    answer, seconds = await timed(endpoint, chat.send, within=11 * MINUTE)
    assert seconds > 9 * MINUTE
    assert WAIT.sub("", answer.reasoning, count=1) == " " * int(seconds // 15)
    assert (answer.error["type"], answer.error["code"]) == ("invalid_request_error", "outage")
    assert "10 minutes" in answer.error["message"]
    assert not RETRIED.search(json.dumps(answer.error))


async def test_an_unstreamed_request_gives_up_within_four_minutes_and_can_be_made_again(
    clock, few_attempts, endpoint, sim
):
    chat = await interrupted(endpoint, sim)
    response, seconds = await timed(endpoint, unstreamed(chat), within=4 * MINUTE)
    assert seconds > 3 * MINUTE
    assert (response.status_code, response.headers["x-should-retry"]) == (400, "false")
    assert "retry-after" not in response.headers
    assert not RETRIED.search(response.text)

    attempts = len(sim.runs)
    await endpoint.daemon.advance(MINUTE)
    assert len(sim.runs) == attempts, "the turn went on with nobody to hear it"

    response, _ = await timed(endpoint, unstreamed(chat), within=MINUTE)
    assert response.json()["error"]["code"] == "outage"

    sim.injections.clear()
    response, _ = await timed(endpoint, unstreamed(chat), within=MINUTE)
    assert response.json()["choices"][0]["message"] == {"role": "assistant", "content": "Done."}
    assert len(await endpoint.sessions()) == 1


async def test_an_unstreamed_answer_may_take_longer_once_the_outage_is_over(clock, few_attempts, endpoint, sim):
    sim.inject("unavailable", times=2)
    sim.script(["Slow ", Pause(5 * MINUTE, tokens_every=20), "but sure."])
    response, _ = await timed(endpoint, unstreamed(endpoint.chat().user("think")), within=6 * MINUTE)
    assert response.json()["choices"][0]["message"] == {"role": "assistant", "content": "Slow but sure."}


async def test_a_retry_is_not_told_of_an_outage_that_is_over(clock, endpoint, sim):
    chat = await interrupted(endpoint, sim, attempts=2)
    lost, _ = await timed(endpoint, lambda: chat.send(keep=False), within=MINUTE)
    assert WAIT.fullmatch(lost.reasoning)
    again = await chat.send()
    assert (again.text, again.reasoning) == ("Done.", "")


async def test_a_wait_for_tools_is_shown_only_until_their_result():
    notice = {"notice": {"code": "WAITING_FOR_TOOLS", "text": "The tools are left to finish."}}
    tracker = OutageTracker(0, streams=True, follows_outage=False)
    tracker.observe(notice)
    assert tracker.take_line() == "The tools are left to finish."
    tracker.observe(notice)
    tracker.observe({"toolResult": {"callId": "c"}})
    assert not tracker.take_line()
