"""The official client against a real daemon."""

import json
import tempfile

import openai
import pydantic
import pytest
import trio

from cursord.sim import Mcp, Think, simulator_thread
from tests.gateway.client import KEY, NOTE, http_env
from tests.support.daemon import DaemonProcess

HELLO = [{"role": "user", "content": "hello"}]
REX = '{"name": "Rex", "tricks": [{"name": "sit"}]}'


class Trick(pydantic.BaseModel):
    name: str


class Dog(pydantic.BaseModel):
    name: str
    tricks: list[Trick]


@pytest.fixture(scope="module")
def client():
    with simulator_thread() as sim, tempfile.TemporaryDirectory(dir="/tmp") as folder:
        jot = [[Mcp("note", {"text": "a"}), Mcp("note", {"text": "b"})], "Noted: {result}"]
        sim.script(
            [Think("Hm."), "Hello ", "there."],
            when={"jot": jot, "a dog": '{"name": 7}', "the schema at": ["```json\n", REX, "\n```"]},
        )
        with DaemonProcess(f"{folder}/home", http_env(sim)) as daemon:
            url = trio.run(daemon.start_blocking().call, "GetStatus")["httpUrl"]
            with openai.OpenAI(base_url=url, api_key=KEY, max_retries=0) as client:
                yield client
    assert sim.violations == []


def test_a_whole_answer(client):
    completion = client.chat.completions.create(model="auto", messages=HELLO)
    openai.types.chat.ChatCompletion.model_validate(completion.to_dict())
    (choice,) = completion.choices
    assert (choice.message.content, choice.message.reasoning_content) == ("Hello there.", "Hm.")
    assert choice.finish_reason == "stop"
    assert completion.usage.total_tokens == completion.usage.prompt_tokens + completion.usage.completion_tokens > 0


def test_a_streamed_answer(client):
    options = {"include_usage": True}
    *chunks, last = client.chat.completions.create(model="auto", messages=HELLO, stream=True, stream_options=options)
    for chunk in (*chunks, last):
        openai.types.chat.ChatCompletionChunk.model_validate(chunk.to_dict())
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "Hello there."
    assert chunks[-1].choices[0].finish_reason == "stop"
    assert last.choices == [] and last.usage.prompt_tokens > 0


@pytest.mark.parametrize("stream", [False, True])
def test_a_round_of_tools(client, stream):
    def complete():
        if not stream:
            return client.chat.completions.create(model="auto", messages=messages, tools=[NOTE]).choices[0]
        with client.chat.completions.stream(model="auto", messages=messages, tools=[NOTE]) as events:
            return events.get_final_completion().choices[0]

    messages = [{"role": "user", "content": "jot these down"}]
    first = complete()
    assert first.finish_reason == "tool_calls"
    assert [json.loads(call.function.arguments) for call in first.message.tool_calls] == [{"text": "a"}, {"text": "b"}]
    messages.append(first.message)
    messages += [{"role": "tool", "tool_call_id": call.id, "content": "saved"} for call in first.message.tool_calls]
    assert complete().message.content == "Noted: saved"


@pytest.mark.parametrize("stream", [False, True])
def test_a_parsed_answer_that_took_two_tries(client, stream):
    request = {"model": "auto", "messages": [{"role": "user", "content": "a dog"}], "response_format": Dog}
    if stream:
        with client.chat.completions.stream(**request) as events:
            completion = events.get_final_completion()
    else:
        completion = client.chat.completions.parse(**request)
    assert completion.choices[0].message.parsed == Dog(name="Rex", tricks=[Trick(name="sit")])


def test_a_stop_in_the_stream_helper(client):
    with client.chat.completions.stream(model="auto", messages=HELLO, stop="o th") as events:
        assert events.get_final_completion().choices[0].message.content == "Hell"


def test_models(client):
    first, *_ = client.models.list()
    assert client.models.retrieve(first.id).context_length > 0
    with pytest.raises(openai.NotFoundError):
        client.models.retrieve("nothing")


def test_errors_have_the_clients_types(client):
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()
    with pytest.raises(openai.NotFoundError, match="no model named"):
        client.chat.completions.create(model="nothing", messages=HELLO)
    with pytest.raises(openai.BadRequestError, match="`n` must be 1"):
        client.chat.completions.create(model="auto", messages=HELLO, n=2)
