"""What a program requires of an answer: stop sequences, a JSON form, a call."""

import itertools
import json
import socket

import pytest

from cursord.gateway.answer import AnswerBuffer
from cursord.sim import Fault, Pause
from tests.gateway.client import NOTE
from tests.gateway.test_chats import conversations, note, with_and_without_an_id

OTHER = {"type": "function", "function": {"name": "other"}}
DOG = {"type": "object", "properties": {"age": {"$ref": "#/$defs/n"}}, "$defs": {"n": {"type": "integer"}}}


def holding(schema):
    return {"type": "json_schema", "json_schema": {"name": "dog", "schema": schema, "strict": True}}


def in_turn(sim, *answers):
    sim.model = lambda prompt: answers[min(len(sim.runs), len(answers)) - 1]


async def whole(endpoint, **body):
    body = {"model": "auto", "messages": [{"role": "user", "content": "go"}], **body}
    return await endpoint.http.post("chat/completions", json=body)


@pytest.mark.parametrize(
    ("text", "stop", "kept"),
    [("aabENDc", ["END"], "aab"), ("aEENEN", ["END"], "aEENEN"), ("xabcd", ["abc", "b"], "xa"), ("ab", ["a"], "")],
)
def test_a_stop_gives_the_same_text_however_it_is_split(text, stop, kept):
    for first, second in itertools.combinations_with_replacement(range(len(text) + 1), 2):
        answer = AnswerBuffer(stop, hold=False)
        sent = [answer.add(piece) for piece in (text[:first], text[first:second], text[second:])]
        assert "".join(sent) + answer.release() == kept


@with_and_without_an_id
@pytest.mark.parametrize("then", [[], [Pause(600)], [note("late")]], ids=["ended", "running", "calling"])
async def test_a_stop_ends_the_answer_and_the_model_forgets_the_rest(endpoint, sim, session, then):
    in_turn(sim, ["Action: look\nObser", Pause(0.01), "vation: invented", *then], "Next.")
    chat = endpoint.chat(session, stop=["\nObservation:", ""])
    answer = await chat.say("work")
    assert (answer.text, answer.finish, answer.calls) == ("Action: look", "stop", [])
    del chat.body["stop"]
    assert (await chat.say("Observation: real")).text == "Next."
    assert "Action: look" in sim.runs[-1].prompt.text and "invented" not in sim.runs[-1].prompt.text


async def test_a_stop_applies_to_a_whole_answer_and_sampling_settings_are_ignored(open_endpoint, spawn_daemon, sim):
    sim.script(["one, t", "wo, three"])
    ignored = {"max_tokens": 1, "temperature": 0, "logit_bias": {"1": -100}, "seed": 3}
    response = await whole(await open_endpoint(start=spawn_daemon), stop="two", **ignored)
    assert response.json()["choices"][0]["message"]["content"] == "one, "


async def test_a_whole_answer_has_none_of_a_broken_runs_text(endpoint, sim):
    in_turn(sim, ["The first try", Pause(0.01), Fault("reset")], "Another.")
    assert (await whole(endpoint)).json()["choices"][0]["message"]["content"] == "Another."


@pytest.mark.parametrize("said", ['{"age": 3}', '```json\n{"age": 3}\n```', 'Here:\n```\n{"age": 3}\n```\nEnjoy.'])
async def test_json_comes_bare(endpoint, sim, said):
    sim.script(said)
    assert (await endpoint.chat(response_format=holding(DOG)).say("a dog")).text == '{"age": 3}'
    assert len(sim.runs) == 1 and '"#/$defs/n"' in sim.runs[0].prompt.text


@with_and_without_an_id
@pytest.mark.parametrize(
    ("form", "bad", "told"),
    [
        (holding(DOG), '{"age": "3"}', "$.age"),
        (holding(DOG), "Three.", "JSON"),
        ({"type": "json_object"}, "[]", "object"),
    ],
)
async def test_a_wrong_answer_is_asked_for_once_more(endpoint, sim, session, form, bad, told):
    in_turn(sim, bad, '{"age": 3}')
    chat = endpoint.chat(session, response_format=form)
    assert (await chat.say("a dog")).text == '{"age": 3}'
    assert told in sim.runs[1].text
    await chat.say("another")
    assert len(sim.runs) == 3 and conversations(sim) == 1


@pytest.mark.parametrize("body", [{"response_format": holding(DOG)}, {"tool_choice": "required"}], ids=["json", "call"])
async def test_a_second_wrong_answer_is_an_error(endpoint, sim, body):
    sim.script("No.")
    answer = await endpoint.chat(**body).say("a dog")
    assert answer.status == 400
    assert answer.error["code"] == "invalid_answer"
    assert len(sim.runs) == 2


async def test_words_before_a_call_are_not_passed_off_as_json(endpoint, sim):
    sim.script(["Let me see.", note("a"), '{"age": 3}'])
    chat = endpoint.chat(response_format=holding(DOG))
    asked = await chat.say("a dog")
    assert (asked.text, asked.reasoning, len(asked.calls)) == ("", "Let me see.", 1)
    assert json.loads((await chat.results(asked, "ok").send()).text) == {"age": 3}


async def test_a_schema_that_cannot_be_used_is_refused_and_nothing_is_fetched(endpoint, sim, tmp_path):
    (tmp_path / "s.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/s.json"
        for schema, reason in [
            ({"properties": {"a": {"$ref": address}}}, address),
            ({"$id": address, "items": {"$ref": "other.json"}}, "other.json"),
            ({"$dynamicRef": address}, address),
            ({"$ref": (tmp_path / "s.json").as_uri()}, "s.json"),
            ({"$ref": "#/$defs/gone"}, "gone"),
            ({"type": "dog"}, "dog"),
        ]:
            answer = await endpoint.chat(response_format=holding(schema)).say("a dog")
            assert answer.status == 400 and reason in answer.error["message"], schema
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert sim.runs == []


async def test_an_awkward_schema_gives_an_answer_or_a_plain_error(endpoint, sim):
    sim.script(json.dumps("é" * 60 + "!"))
    for schema, status in [
        ({"pattern": r"^\p{L}+!$"}, 200),
        ({"$schema": "http://json-schema.org/draft-07/schema#", "items": [{}]}, 200),
        ({"pattern": "^(é|éé|.)+$(?<!!)"}, 400),
        ({"pattern": "("}, 400),
        ({"$ref": "#"}, 400),
    ]:
        response = await whole(endpoint, response_format=holding(schema))
        assert response.status_code == status and "bug" not in response.text, schema


@with_and_without_an_id
@pytest.mark.parametrize("choice", ["required", NOTE])
async def test_a_required_call_is_asked_for_once_more(endpoint, sim, session, choice):
    sim.model = lambda prompt: "No." if len(sim.runs) == 1 else "Done." if prompt.results else [note("a")]
    chat = endpoint.chat(session, tool_choice=choice)
    asked = await chat.say("work")
    assert (asked.text, asked.arguments) == ("", [{"text": "a"}])
    del chat.body["tool_choice"]
    assert (await chat.results(asked, "ok").send()).text == "Done."
    assert conversations(sim) == 1


async def test_a_call_that_was_asked_for_twice_is_still_sent_once(endpoint, sim):
    sim.model = lambda prompt: "No." if len(sim.runs) == 1 else [note("check" if prompt.results else "deploy")]
    chat = endpoint.chat("s", tool_choice="required").user("work")
    assert (await chat.send(keep=False)).arguments == [{"text": "deploy"}]
    assert (await chat.send()).arguments == [{"text": "check"}]


def allowing(mode):
    return {"type": "allowed_tools", "allowed_tools": {"mode": mode, "tools": [NOTE]}}


@pytest.mark.parametrize(
    ("choice", "offered", "told"),
    [
        ("auto", ["note", "other"], ""),
        ("none", [], ""),
        ("required", ["note", "other"], "a call of one of the tools"),
        (NOTE, ["note"], "a call of the tool `note`"),
        (allowing("auto"), ["note"], ""),
        (allowing("required"), ["note"], "a call of the tool `note`"),
    ],
)
async def test_tool_choice(endpoint, sim, choice, offered, told):
    sim.script([note("a")] if told else "Done.")
    assert (await endpoint.chat(tools=[NOTE, OTHER], tool_choice=choice).say("work")).finish
    prompt = sim.runs[0].prompt
    assert [tool.name for tool in prompt.tools] == offered
    assert told in prompt.text and ("must be a call" in prompt.text) == bool(told)


async def test_a_program_that_takes_one_call_at_a_time_gets_one(endpoint, sim):
    sim.script([[note("a"), note("b")], "Done."])
    chat = endpoint.chat(parallel_tool_calls=False)
    asked = await chat.say("work")
    assert len(asked.calls) == 1
    await chat.results(asked, "ok").send()
    assert sorted("not run" in each.text for each in sim.runs[0].results) == [False, True]


async def test_an_unknown_model_is_not_found(endpoint):
    answer = await endpoint.chat(model="no-such-model").say("hello")
    assert (answer.status, answer.error["code"]) == (404, "model_not_found")


async def test_an_answer_that_the_program_continues_after_a_stop_is_the_programs(endpoint, sim):
    in_turn(sim, ["Action: look\nObservation: invented", Pause(600)], "Next.")
    chat = endpoint.chat("s", stop="\nObservation:")
    await chat.say("work")
    chat.messages[-1]["content"] += "\nObservation: real"
    assert (await chat.send()).text == "Next."
    assert "Observation: real" in sim.runs[-1].prompt.text and "invented" not in sim.runs[-1].prompt.text
