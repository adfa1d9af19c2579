"""The Messages dialect: the official client against a real daemon, with its validation strict."""

import tempfile

import anthropic
import pydantic
import pytest
import trio

from cursord.gateway.messages import Messages
from cursord.gateway.request import Delta
from cursord.sim import Fault, Mcp, Pause, Think, Usage, simulator_thread
from cursord.sim.refusals import REFUSALS
from tests.gateway.client import KEY, http_env
from tests.support.daemon import DaemonProcess

NOTE = {"name": "note", "input_schema": {"type": "object", "properties": {"text": {}}}}
THINKING = {"type": "adaptive"}
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}
SCRIPTS = {
    "jot": [Think("Hm."), "Jotting.", [Mcp("note", {"text": "a"}), Mcp("note", {"text": "é"})], "Noted."],
    "a dog": '```json\n{"name": "Rex"}\n```',
    "count": [Usage(1050, {"input_tokens": 1000, "cache_read_tokens": 900, "output_tokens": 50}), "Counted."],
    "break off": ["Half", Pause(0.05), Fault("error", REFUSALS["allowance_spent"])],
}


class Dog(pydantic.BaseModel):
    name: str


@pytest.fixture(scope="module")
def sim():
    with simulator_thread() as sim:
        sim.script([Think("Hm."), "Hello ", "there."], when=SCRIPTS)
        yield sim
    assert sim.violations == []


@pytest.fixture(scope="module")
def daemon(sim):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, DaemonProcess(f"{folder}/home", http_env(sim)) as daemon:
        yield daemon.start_blocking()


@pytest.fixture(scope="module")
def client(daemon):
    url = trio.run(daemon.call, "GetStatus")["httpUrl"].removesuffix("/v1")
    with anthropic.Anthropic(base_url=url, api_key=KEY, max_retries=0, _strict_response_validation=True) as client:
        yield client


def request(content, **more):
    return {"model": "auto", "max_tokens": 1000, "messages": [{"role": "user", "content": content}], **more}


@pytest.fixture(params=["whole", "streamed"])
def create(request, client):
    def streamed(**body):
        with client.messages.stream(**body) as events:
            return events.get_final_message()

    return client.messages.create if request.param == "whole" else streamed


def test_thinking_comes_only_to_those_who_ask(create):
    plain = create(**request("hello"))
    assert [block.text for block in plain.content] == ["Hello there."]
    assert plain.stop_reason == "end_turn"
    thinking, answer = create(**request("hello", thinking=THINKING)).content
    assert thinking.thinking == "Hm."
    assert thinking.signature
    assert answer.text == "Hello there."


def test_a_round_of_tools_with_an_error_and_an_image_stays_on_its_run(create, sim):
    body = request("jot these down", tools=[NOTE], thinking=THINKING)
    first = create(**body)
    run = sim.runs[-1]
    assert first.stop_reason == "tool_use"
    _, _, one, other = first.content
    assert [one.input, other.input] == [{"text": "a"}, {"text": "é"}]
    results = [
        {"type": "tool_result", "tool_use_id": one.id, "content": "full", "is_error": True},
        {"type": "tool_result", "tool_use_id": other.id, "content": [{"type": "text", "text": "saved"}, IMAGE]},
    ]
    body["messages"] += [{"role": "assistant", "content": first.content}, {"role": "user", "content": results}]
    last = create(**body)
    assert last.content[0].text == "Noted."
    assert "x_notices" not in last.to_dict()
    failed, saved = run.prompts[-1].results
    assert failed.is_error
    assert not saved.is_error
    assert len(saved.images) == 1


def test_the_counts_add_up_to_the_context(create):
    usage = create(**request("count")).usage
    assert usage.cache_read_input_tokens == 900
    assert usage.input_tokens == 100
    assert usage.output_tokens == 50


def test_a_stop_sequence_is_named(create):
    message = create(**request("hello", stop_sequences=["never", "o th"]))
    assert message.content[0].text == "Hell"
    assert message.stop_reason == "stop_sequence"
    assert message.stop_sequence == "o th"


def test_a_parsed_answer(client):
    assert client.messages.parse(**request("a dog"), output_format=Dog).parsed_output == Dog(name="Rex")


def test_documents_are_read_if_they_are_text_and_named_if_not(client, sim):
    sources = [
        {"type": "text", "media_type": "text/plain", "data": "plain words"},
        {"type": "content", "content": [{"type": "text", "text": "inner words"}]},
        {"type": "base64", "media_type": "application/pdf", "data": "JVBERi0xLjQK"},
    ]
    message = client.messages.create(**request([IMAGE, *({"type": "document", "source": each} for each in sources)]))
    prompt = sim.runs[-1].prompts[-1]
    assert "plain words" in prompt.request
    assert "inner words" in prompt.request
    assert "[Left out: the attachment (application/pdf)" in prompt.request
    assert len(prompt.images) == 1
    assert [notice["code"] for notice in message.x_notices] == ["LEFT_OUT"]


def test_counting_tokens_is_an_estimate_that_spends_nothing(client, sim):
    runs = len(sim.runs)
    counted = client.messages.count_tokens(model="auto", messages=[{"role": "user", "content": "word " * 8000}])
    assert counted.input_tokens == pytest.approx(10_000, rel=0.01)
    assert counted.x_estimated
    assert len(sim.runs) == runs


def test_models(client):
    first, *_ = client.models.list()
    assert client.models.retrieve(first.id).max_input_tokens > 0


def test_the_key_may_be_in_either_header_and_neither_is_logged(client, daemon):
    other = "the-users-key-for-anthropic"
    for api_key, token in ((KEY, other), (other, KEY)):
        assert client.models.list(extra_headers={"X-Api-Key": api_key, "Authorization": f"Bearer {token}"}).data
    with pytest.raises(anthropic.AuthenticationError) as refusal:
        client.with_options(api_key=other).messages.create(**request("hello"))
    assert other not in str(refusal.value) + daemon.log.read_text()


def test_errors_have_the_clients_types(client):
    with pytest.raises(anthropic.NotFoundError, match="no model named"):
        client.messages.create(**request("hello", model="nothing"))
    with pytest.raises(anthropic.BadRequestError, match="`tool_choice` asks for a tool"):
        client.messages.create(**request("hello", tool_choice={"type": "tool", "name": "note"}))
    with pytest.raises(anthropic.APIStatusError, match="billing_error"):
        list(client.messages.create(**request("break off"), stream=True))


def test_a_stream_is_kept_alive_by_pings_also_while_thinking_is_withheld():
    _, encoder = Messages().read({}, b'{"messages": [{"role": "user", "content": "hello"}]}')
    ping = b'event: ping\ndata: {"type":"ping"}\n\n'
    assert encoder.keep_alive(as_reasoning=False) == ping
    assert encoder.deltas([Delta("Hm.", thinking=True)]) == ping


def test_the_same_request_unstreamed_is_a_retry():
    body = b'{"messages":[{"role":"user","content":"hello"}],"stream":%s}'
    assert Messages().read({}, body % b"true")[0].digest == Messages().read({}, body % b"false")[0].digest
