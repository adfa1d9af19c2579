"""Answers in each dialect, streamed or whole.

Whatever the order of text, reasoning and keep-alives, the dialect's official client puts the same text and calls
together again, and finds every event valid.
"""

import json

import msgspec
import openai
import pydantic
from anthropic.lib.streaming._messages import accumulate_event
from anthropic.types import Message, RawMessageStreamEvent
from openai.lib.streaming.chat import ChatCompletionStreamState
from openai.lib.streaming.responses import ResponseStreamState
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from openai.types.responses import Response, ResponseStreamEvent

from cursord.gateway.dialect import joined
from cursord.gateway.request import Delta, Finish
from cursord.gateway.server import DIALECTS
from cursord.gateway.usage import Tokens

BODY = {"thinking": {"type": "adaptive"}, "tools": [{"type": "custom", "name": "raw"}]}
MESSAGE_EVENT = pydantic.TypeAdapter(RawMessageStreamEvent)
RESPONSE_EVENT = pydantic.TypeAdapter(ResponseStreamEvent)


def check(dice):
    dialect = dice.pick(DIALECTS)
    gather, whole_type, said = CLIENTS[dialect.path]
    _, encoder = dialect.read({}, json.dumps(BODY).encode())
    writes = [[_delta(dice) for _ in dice.times(3)] for _ in dice.times(4)]
    deltas = [delta for write in writes for delta in write]
    calls = [
        {"id": f"cr_{n}", "name": dice.pick(("f", "raw")), "arguments": {"input": dice.text()}} for n in dice.times(2)
    ]
    finish = Finish(calls, Tokens(10, 2, dice.pick((None, 4)), dice.pick((None, 1))))
    if dice.one_in(4):
        answer = whole_type.model_validate_json(msgspec.json.encode(encoder.whole(list(joined(deltas)), finish)))
    else:
        answer = gather(_events(dice, encoder, writes, finish))
    text, made = said(answer)
    assert text == "".join(delta.text for delta in deltas if not delta.thinking)
    assert made == [tuple(call.values()) for call in calls]


def _delta(dice):
    thinking = dice.one_in(2)
    return Delta(dice.text() or "a", thinking, is_urgent=thinking and dice.one_in(4))


def _events(dice, encoder, writes, finish):
    stream = encoder.opening()
    for write in writes:
        stream += encoder.deltas(list(joined(write))) if write else encoder.keep_alive(as_reasoning=dice.one_in(2))
    stream += encoder.ending(finish)
    return [json.loads(line[6:]) for line in stream.split(b"\n") if line.startswith(b"data: {")]


def _gather_completion(events):
    state = ChatCompletionStreamState()
    for event in events:
        state.handle_chunk(ChatCompletionChunk.model_validate(event))
    return state.get_final_completion()


def _said_in_completion(completion):
    message = completion.choices[0].message
    calls = [(call.id, call.function.name, json.loads(call.function.arguments)) for call in message.tool_calls or ()]
    return message.content or "", calls


def _gather_message(events):
    message = None
    buffers = {}
    for event in events:
        if event["type"] != "ping":
            valid = MESSAGE_EVENT.validate_python(event)
            message = accumulate_event(event=valid, current_snapshot=message, json_bufs=buffers)
    return message


def _said_in_message(message):
    text = "".join(block.text for block in message.content if block.type == "text")
    return text, [(block.id, block.name, block.input) for block in message.content if block.type == "tool_use"]


def _gather_response(events):
    state = ResponseStreamState(input_tools=openai.omit, text_format=openai.omit)
    *_, last = (each for event in events for each in state.handle_event(RESPONSE_EVENT.validate_python(event)))
    streamed = "".join(event["delta"] for event in events if event["type"] == "response.output_text.delta")
    closed = [event["item"] for event in events if event["type"] == "response.output_item.done"]
    assert streamed == last.response.output_text
    assert closed == events[-1]["response"]["output"]  # Codex reads nothing else.
    return last.response


def _said_in_response(response):
    calls = [item for item in response.output if item.type.endswith("_call")]
    arguments = [json.loads(call.arguments) if call.name == "f" else {"input": call.input} for call in calls]
    return response.output_text, [(call.call_id, call.name, each) for call, each in zip(calls, arguments, strict=True)]


CLIENTS = {
    "/v1/chat/completions": (_gather_completion, ChatCompletion, _said_in_completion),
    "/v1/messages": (_gather_message, Message, _said_in_message),
    "/v1/responses": (_gather_response, Response, _said_in_response),
}
