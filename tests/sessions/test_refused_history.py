"""Old content that Cursor refuses for its size or form is left out, and the chat goes on."""

import base64

import pytest

from cursord.sim import Fault, Mcp
from cursord.sim.refusals import REFUSALS, Refusal
from tests.support.turns import TOOLS, bodies, completed, executed, failure, paths, serve

A = {"job": "a"}
PICTURE = {"mimeType": "image/png", "data": base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(40)).decode()}
BAD_IMAGE = Refusal("internal", message="unparsable image")
REJECTED = REFUSALS["provider_rejected"]


def refuse(sim, refusal, when):
    model = sim.model
    sim.model = lambda prompt: Fault("error", refusal) if when(prompt) else model(prompt)


def notices(events):
    return [notice["text"] for notice in bodies(events, "notice") if notice["code"] == "HISTORY_SHORTENED"]


@pytest.mark.parametrize("refusal", [BAD_IMAGE, REJECTED])
async def test_an_image_that_a_tool_returned_fails_neither_its_turn_nor_a_fork(sim, client, refusal):
    sim.script([Mcp("work", A), "Seen."], "Next.")
    refuse(sim, refusal, lambda prompt: prompt.images)
    await client.start("Look.", tools=TOOLS)
    events = await serve(client, images=[PICTURE])
    assert completed(events) == "Seen."
    assert executed(events) == [A]
    assert "images" in notices(events)[0]
    assert "1 image(s) left out" in sim.runs[-1].prompt.text

    completed(await client.turn("And?", tools=TOOLS))
    assert await paths(client) == ["continue"]
    await client.call("ForkSession", session="s", name="copy")
    sim.script("Forked.")
    refuse(sim, refusal, lambda prompt: prompt.images)
    assert completed(await client.turn("Go on.", "copy")) == "Forked."
    assert "did a" in sim.runs[-1].prompt.text


@pytest.mark.parametrize("refusal", [REJECTED, REFUSALS["context_too_long"]])
@pytest.mark.parametrize(
    ("spoilt", "text", "kept"), [(0, "x" * 9000 + "BAD" + "x" * 9000, 0), (0, "BAD", 6), (7, "BAD", 8)]
)
async def test_as_little_is_left_out_as_will_do(sim, client, refusal, spoilt, text, kept):
    sim.script("Fine.")
    for number in range(8):
        await client.turn(f"Question {number}. {text * (number == spoilt)}")
    refuse(sim, refusal, lambda prompt: "BAD" in prompt.text)
    events = await client.turn("Question 8.")
    assert completed(events) == "Fine."
    assert [number for number in range(9) if f"Question {number}." in sim.runs[-1].prompt.text] == [*range(kept, 9)]
    assert notices(events)
    assert "BAD" in str(await client.call("GetSession", session="s", transcript=True))


async def test_a_bad_image_in_the_new_message_fails_that_message_alone(sim, client):
    await client.turn("One.")
    refuse(sim, BAD_IMAGE, lambda prompt: prompt.images)
    assert failure(await client.turn("Two.", images=[PICTURE])) == "REFUSED"
    completed(await client.turn("Three."))
    assert len(sim.runs) == 3


async def test_a_refusal_that_no_history_explains_ends_the_turn_and_loses_nothing(sim, client):
    await client.turn("Remember 7319.")
    refuse(sim, REJECTED, lambda prompt: "Two." in prompt.request)
    assert failure(await client.turn("Two.")) == "REFUSED"
    completed(await client.turn("Three."))
    assert "7319" in sim.runs[-1].prompt.text


@pytest.mark.parametrize(
    "refusal",
    [
        REFUSALS["content_blocked"],
        REFUSALS["content_refused"],
        REJECTED.but(detail="The image goes against our usage policies."),
        Refusal("permission_denied", title="No", retryable=False),
    ],
)
async def test_a_refusal_on_other_grounds_is_never_worked_round(sim, client, refusal):
    await client.turn("One.", images=[PICTURE])
    refuse(sim, refusal, lambda prompt: prompt.images)
    failure(await client.turn("Two."))
    assert len(sim.runs) == 2


async def test_a_caller_that_compacts_is_told_of_an_overflow(sim, client):
    await client.turn("One.")
    sim.inject("context_too_long")
    assert failure(await client.turn("Two.", compactsHistory=True)) == "CONTEXT_TOO_LONG"
