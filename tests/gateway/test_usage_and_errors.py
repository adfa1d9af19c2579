"""What hosts act on by themselves: token counts, errors and silence."""

import re
import unicodedata

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.gateway.errors import response_for
from cursord.sim import Fault, Pause, Usage
from cursord.sim.refusals import REFUSALS
from tests.gateway.test_chats import note

OPENCODE = {"user-agent": "opencode/1.19.5"}
RETRIED = re.compile(r"429|50\d|timeout|timed out|overloaded|rate.limit|internal|unavailable", re.IGNORECASE)


async def test_f28_the_context_follows_the_checkpoint(endpoint, sim):
    sim.script([Usage(150_000, {"output_tokens": 20}), "Done."])
    usage = (await endpoint.chat().say("work")).usage
    assert usage == {"prompt_tokens": 149_980, "completion_tokens": 20, "total_tokens": 150_000}


async def test_f29_billed_totals_are_not_the_context(endpoint, sim):
    counters = {"input_tokens": 5_000_000, "cache_read_tokens": 4_000_000, "output_tokens": 900}
    sim.script([Usage(150_000, counters), note("a"), note("b"), "Done."])
    chat = endpoint.chat()
    answers = [await chat.say("work")]
    while answers[-1].calls:
        answers.append(await chat.results(answers[-1], "ok").send())
    assert [answer.usage["completion_tokens"] for answer in answers] == [0, 0, 900]
    assert [answer.usage["total_tokens"] for answer in answers[1:]] == [150_000, 150_000]
    assert answers[-1].usage["prompt_tokens_details"] == {"cached_tokens": 149_100 * 4 // 5}


async def test_f30_cached_input_is_a_part_of_the_prompt(endpoint, sim):
    sim.script([Usage(100_050, {"input_tokens": 100_000, "cache_read_tokens": 95_000, "output_tokens": 50}), "Done."])
    usage = (await endpoint.chat().say("work")).usage
    assert (usage["prompt_tokens"], usage["prompt_tokens_details"]) == (100_000, {"cached_tokens": 95_000})


async def test_f30_a_figure_that_cursor_did_not_send_is_marked(endpoint, sim):
    sim.script([Usage(0, {}), "Done."])
    usage = (await endpoint.chat(tools=None).say("word " * 800)).usage
    assert usage["x_estimated"] and 1000 <= usage["prompt_tokens"] < 1010 and "prompt_tokens_details" not in usage


async def test_an_overflow_makes_hosts_compact(endpoint, sim):
    sim.inject("context_too_long")
    chat = endpoint.chat("s")
    answer = await chat.say("far too much")
    assert (answer.status, answer.error["code"]) == (400, "context_length_exceeded")
    assert "prompt is too long" in answer.error["message"] and "exceeds the context window" in answer.error["message"]
    assert (await endpoint.chat("s").say("less")).finish == "stop" and "far too much" not in sim.runs[-1].prompt.text


@pytest.mark.parametrize(
    ("refusal", "status"),
    [("allowance_spent", 402), ("provider_rejected", 400), ("rate_limited", 429), ("overloaded", 503)],
)
async def test_only_a_passing_failure_has_a_status_that_hosts_retry(open_endpoint, sim, refusal, status):
    endpoint = await open_endpoint({"turns": {"retries": 0}})
    sim.inject(refusal)
    assert (await endpoint.chat().say("work")).status == status


@pytest.mark.parametrize("code", [Code.REFUSED, Code.TIMEOUT, Code.INTERNAL])
def test_f39_a_final_error_has_no_word_that_hosts_retry_on(code):
    said = "Got 503 after a timeout: overloaded, rate limit."
    fault = response_for(CursordError(code, said), OPENCODE)
    assert fault.status == 400 and not RETRIED.search(f"{fault.code} {fault.message}")
    assert fault.message.isprintable()


def test_a_final_error_keeps_its_sense_and_what_there_is_to_copy():
    advice = "Set network.proxy or ca_files under [network], and run `cursord retry`."
    fault = response_for(CursordError(Code.REFUSED, f"The provider timed out (503). {advice}"), OPENCODE)
    assert unicodedata.normalize("NFKC", fault.message) == f"The provider ran out of time (503). {advice}"
    assert fault.message.endswith(advice)


@pytest.mark.parametrize(("agent", "exact"), [("OpenAI/Python 3", True), ("opencode/1", False)])
async def test_only_a_host_that_retries_on_words_gets_other_words(open_endpoint, spawn_daemon, sim, agent, exact):
    endpoint = await open_endpoint(start=spawn_daemon)
    chat = endpoint.chat(headers={"user-agent": agent}, model="set_timeout-500-unavailable")
    assert ("set_timeout-500-unavailable" in (await chat.say("work")).error["message"]) == exact
    # Where native tools are hidden, a refusal is first put down to that.
    sim.inject(REFUSALS["provider_rejected"].but(title="Field 500 is unavailable"), times=2)
    chat.body["model"] = "auto"
    assert ("Field 500 is unavailable" in (await chat.send()).error["message"]) == exact


async def test_a_failure_after_text_is_an_error_and_no_answer(endpoint, sim):
    sim.script(["Half", Pause(0.01), Fault("error", "content_blocked")])
    answer = await endpoint.chat().say("work")
    assert (answer.status, answer.text, answer.finish) == (200, "Half", None)
    assert answer.error["type"] == "invalid_request_error"


@pytest.mark.parametrize(("agent", "comments", "reasoning"), [("pi/1", 4, ""), ("omp/18", 0, " " * 4)])
async def test_long_thinking_is_kept_alive(clock, endpoint, sim, agent, comments, reasoning):
    sim.script([Pause(70, tokens_every=10), "Done."])
    async with trio.open_nursery() as nursery:
        nursery.start_soon(endpoint.daemon.advance, 75)
        answer = await endpoint.chat(headers={"user-agent": agent}).say("think")
    assert (answer.text, answer.comments, answer.reasoning) == ("Done.", comments, reasoning)


async def test_a_coding_agent_shows_notices_with_the_reasoning(endpoint, sim):
    sim.script("Done.")
    answer = await endpoint.chat(headers={"user-agent": "pi/1"}, reasoning_effort="high").say("work")
    assert answer.text == "Done." and answer.reasoning.startswith("[cursord] Auto chooses its own effort")
