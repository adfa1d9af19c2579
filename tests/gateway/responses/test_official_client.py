"""The `openai` package, validating all that it is sent, against a real daemon."""

import json
import tempfile

import openai
import pytest
import trio

from cursord.sim import Fault, Mcp, Think, simulator_thread
from tests.gateway.client import KEY, http_env
from tests.gateway.test_sdk import REX, Dog, Trick
from tests.support.daemon import DaemonProcess

TOOLS = [
    {"type": "function", "name": "note", "parameters": {"type": "object"}, "strict": False},
    {"type": "custom", "name": "run"},
]
SCRIPTS = {
    "jot": [["First.", Mcp("note", {"text": "a"}), Mcp("run", {"input": "print(1)\n"})], "Noted: {result}"],
    "a trick": [Mcp("Trick", {"name": "sit"})],
    "a dog": '{"name": 7}',
    "the schema at": ["```json\n", REX, "\n```"],
    "overspend": ["Half", Fault("error", "allowance_spent", times=2)],
}


@pytest.fixture(scope="module")
def client():
    with simulator_thread() as sim, tempfile.TemporaryDirectory(dir="/tmp") as folder:
        sim.script([Think("Hm."), "Hello ", "there."], when=SCRIPTS)
        with DaemonProcess(f"{folder}/home", http_env(sim)) as daemon:
            url = trio.run(daemon.start_blocking().call, "GetStatus")["httpUrl"]
            with openai.OpenAI(base_url=url, api_key=KEY, max_retries=0, _strict_response_validation=True) as client:
                yield client
    assert sim.violations == []


def test_a_plain_call_is_answered_and_not_stored(client):
    response = client.responses.create(model="auto", input="hello", metadata={"job": "7"})
    assert response.output_text == "Hello there."
    assert response.output[0].summary[0].text == "Hm."
    assert response.usage.total_tokens == response.usage.input_tokens + response.usage.output_tokens > 0
    assert response.metadata == {"job": "7"}
    assert response.store is False
    for use in (client.responses.retrieve, client.responses.delete, client.responses.cancel):
        with pytest.raises(openai.NotFoundError, match="stores no responses"):
            use(response.id)
    with pytest.raises(openai.BadRequestError, match="previous_response_id"):
        client.responses.create(model="auto", input="more", previous_response_id=response.id)


def test_counting_tokens_is_an_estimate(client):
    counted = client.responses.input_tokens.count(model="auto", input="word " * 8000)
    assert counted.input_tokens == pytest.approx(10_000, rel=0.01)
    assert counted.x_estimated


def test_a_file_that_is_given_by_its_address_is_named(client):
    content = [{"type": "input_text", "text": "hello"}, {"type": "input_file", "file_url": "https://a.test/b.txt"}]
    [notice] = client.responses.create(model="auto", input=[{"role": "user", "content": content}]).x_notices
    assert "https://a.test/b.txt" in notice["text"]
    assert "fetches nothing" in notice["text"]


def test_a_stream_numbers_its_events_and_closes_each_item(client):
    with client.responses.stream(model="auto", input="hello") as stream:
        events = list(stream)
        response = stream.get_final_response()
    assert [event.sequence_number for event in events] == list(range(len(events)))
    assert "".join(event.delta for event in events if event.type == "response.output_text.delta") == "Hello there."
    closed = [event.item.id for event in events if event.type == "response.output_item.done"]
    assert closed == [item.id for item in response.output]
    assert response.output_text == "Hello there."


@pytest.mark.parametrize("streams", [True, False])
def test_function_and_custom_tools(client, streams):
    def ask(items):
        if not streams:
            return client.responses.create(model="auto", input=items, tools=TOOLS)
        with client.responses.stream(model="auto", input=items, tools=TOOLS) as stream:
            return stream.get_final_response()

    items = [{"role": "user", "content": "jot"}]
    _, function, custom = output = ask(items).output
    assert json.loads(function.arguments) == {"text": "a"}
    assert custom.input == "print(1)\n"
    results = [
        {"type": "function_call_output", "call_id": function.call_id, "output": "kept"},
        {"type": "custom_tool_call_output", "call_id": custom.call_id, "output": "kept"},
    ]
    assert ask([*items, *output, *results]).output_text.startswith("Noted: kept")


def test_parse_gets_an_answer_that_fits_after_one_that_does_not(client):
    assert client.responses.parse(model="auto", input="a dog", text_format=Dog).output_parsed.name == "Rex"
    with client.responses.stream(model="auto", input="a dog", text_format=Dog) as stream:
        assert stream.get_final_response().output_parsed.name == "Rex"


def test_parse_reads_a_calls_arguments(client):
    response = client.responses.parse(model="auto", input="a trick", tools=[openai.pydantic_function_tool(Trick)])
    assert response.output[0].parsed_arguments == Trick(name="sit")


@pytest.mark.parametrize("streams", [True, False])
def test_a_failure_is_raised(client, streams):
    with pytest.raises(openai.APIError, match="allowance"):
        list(client.responses.create(model="auto", input="overspend", stream=streams))
