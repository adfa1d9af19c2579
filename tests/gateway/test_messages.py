"""The Messages dialect: the official client against a real daemon, with its validation strict."""

import json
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


@pytest.mark.parametrize("streams", [False, True])
def test_the_tool_runner_keeps_its_history_and_its_run(client, sim, streams):
    @anthropic.beta_tool
    def note(text: str) -> str:
        """Takes a note."""
        return f"Saved {text}."

    earlier = len(sim.runs)
    runner = client.beta.messages.tool_runner(**request(f"jot, {streams}"), tools=[note], stream=streams)
    assert runner.until_done().content[0].text == "Noted."
    [run] = sim.runs[earlier:]
    assert {result.text for result in run.results} == {"Saved a.", "Saved é."}


def test_the_thread_helper_keeps_its_history(client, sim):
    thread = client.beta.messages.thread(model="auto", max_tokens=1000)
    thread.send({"role": "user", "content": "hello, thread"})
    thread.send({"role": "user", "content": "go on"})
    first, second = sim.runs[-2:]
    assert first.conversation_id == second.conversation_id


def test_what_needs_state_on_anthropics_server_is_refused_by_name(client):
    with pytest.raises(anthropic.NotFoundError, match="`thread`") as refusal:
        client.beta.messages.create(**request("more"), thread={"type": "continue", "previous_message_id": "msg_1"})
    assert refusal.value.error_code == "thread_not_found"
    with pytest.raises(anthropic.BadRequestError, match="`compaction`"):
        client.beta.messages.create(**request("hello"), compaction={"type": "summarize"})


def read(*messages, **more):
    return Messages().read({}, json.dumps({"messages": messages, **more}).encode())[0]


def test_tools_are_added_and_removed_in_mid_chat():
    def named(kind, name):
        return {"type": kind, "tool": {"type": "tool_reference", "name": name}}

    defined = {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": NOTE | {"name": "new"}}}
    changes = [defined, named("tool_removal", "old"), named("tool_removal", "note"), named("tool_addition", "note")]
    tools = [NOTE, NOTE | {"name": "old"}]
    found = read({"role": "user", "content": "hello"}, {"role": "system", "content": changes}, tools=tools)
    assert [tool["name"] for tool in found.offer.tools] == ["note", "new"]
    assert found.messages[-1].parts[1] == 'This tool can no longer be called: {"type":"tool_reference","name":"old"}'


def test_a_tools_examples_are_in_its_description():
    [tool] = read(tools=[NOTE | {"description": "Takes a note.", "input_examples": [{"text": "milk"}]}]).offer.tools
    assert tool["description"].startswith("Takes a note.")
    assert '{"text":"milk"}' in tool["description"]


@pytest.mark.parametrize(
    "block",
    [
        {"type": "compaction", "content": "heron", "signature": "s"},
        {"type": "search_result", "source": "heron", "title": "Birds", "content": [{"type": "text", "text": "x"}]},
        {"type": "document", "context": "heron", "source": {"type": "text", "media_type": "text/plain", "data": "x"}},
        {"type": "document", "context": "heron", "source": {"type": "content", "content": "x"}},
    ],
)
def test_the_words_that_a_block_has_for_the_model_reach_it(block):
    [message] = read({"role": "user", "content": [block]}).messages
    assert "heron" in "".join(message.parts)


def test_the_model_is_told_to_finish_an_answer_that_was_begun_for_it():
    asked = {"role": "user", "content": "a dog"}
    assert "next character" in read(asked, {"role": "assistant", "content": '{"name":'}).system
    assert not read(asked, {"role": "assistant", "content": ""}).system
    assert not read(asked, {"role": "assistant", "content": "Rex"}, asked).system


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


def test_a_text_document_and_a_dense_script_are_counted_by_their_bytes(client):
    document = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "word " * 8000}}
    for content, tokens in (([document], 10_000), ("漢字" * 2000, 3000), ([IMAGE], 1600)):
        counted = client.messages.count_tokens(model="auto", messages=[{"role": "user", "content": content}])
        assert counted.input_tokens == pytest.approx(tokens, rel=0.01)


def test_a_base_url_with_a_v1_too_many_is_explained(client):
    with pytest.raises(anthropic.NotFoundError, match=r"no POST /v1/v1/messages\b.*base URL"):
        client.with_options(base_url=client.base_url.join("v1")).messages.create(**request("hello"))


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
