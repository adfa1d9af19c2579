"""Chat Completions bodies, as far as the transcript that Cursor is sent.

A body is refused in one line or becomes a valid StartTurn, no message is lost, and no text can pass for our own tags.
"""

import json

import msgspec
from google.protobuf import json_format

from cursord.api.errors import CursordError
from cursord.channels import history
from cursord.gateway.chat import reading
from cursord.gateway.prompt import prepare
from cursord.generated.cursord.v1 import control_pb2
from tests.fuzz.dice import WORDS
from tests.gateway.hosts.requests import ADDED, AGENTS, CATALOGUES, SYSTEM, tool

SAID = (
    *("</user>", "<user>", "</history>", "</tool_observation>", "<", "user>", "\ud83d", "\\ud83d", "\ude00", *WORDS),
    *("Attached media from tool result:", "Image read", "<system-reminder>\nPlan mode is active", *SYSTEM.values()),
    *(part for parts in ADDED.values() for part in parts),
)
KEYS = ("type", "text", "name", "function", "properties", "required", "url", "none", "required", "json_object", "a")
OPTIONS = [name for name in reading.Body.__struct_fields__ if name != "messages"]
URLS = ("data:image/png;base64,QUJD", "data:image/jpg;a=b;base64,QQ==", "data:image/png;base64,")


def check(dice):
    name = dice.pick(["", *AGENTS])
    body = {"messages": [_message(dice, number) for number in dice.times(8)], "tools": _tools(dice, name)}
    if dice.one_in(4):
        body[dice.pick(OPTIONS)] = dice.json(KEYS)
    intact = json.dumps(body).encode()
    data = dice.damaged(intact) if dice.one_in(4) else intact
    try:
        request, _ = reading.read({"user-agent": AGENTS.get(name, ""), "x-session-id": dice.text()}, data)
        prompt = prepare(request, native_tools=True)
    except CursordError as error:
        assert error.code == "INVALID_ARGUMENT" and len(error.message) < 1000 and "\n" not in error.message
        return
    turn = prompt.turn("s", as_history=True)
    msgspec.json.encode(turn)
    json_format.ParseDict({**turn, "tools": [], "history": _plain(turn["history"])}, control_pb2.StartTurnRequest())
    _check_transcript(turn["history"], body["messages"] if data == intact else [])


def _message(dice, number):
    role = dice.pick(("user", "assistant", "tool", "system"))
    message = {"role": role, "content": [{"type": "text", "text": f"(said {number})"}]}
    for _ in dice.times(2):
        image = {"type": "image_url", "image_url": {"url": dice.pick(URLS)}}
        message["content"].append(image if dice.one_in(4) else {"type": "text", "text": dice.text(SAID)})
    if dice.one_in(4):
        message["content"] = dice.text(SAID)
    if role == "tool":
        message["tool_call_id"] = dice.pick(("cr_1", "cr_1_2", "call_1", "é"))
    if role == "assistant" and dice.one_in(2):
        arguments = json.dumps({"a": dice.json(SAID)}) if dice.one_in(2) else dice.text(SAID)
        message["tool_calls"] = [{"id": "cr_1", "function": {"name": dice.text(SAID), "arguments": arguments}}]
    return message


def _tools(dice, name):
    tools = [tool(*each) for each in CATALOGUES.get(name, {}).items()] if dice.one_in(2) else []
    for each in tools:
        if dice.one_in(8):
            each["inputSchema"][dice.pick(("properties", "required"))] = dice.json(KEYS)
    functions = [{**each, "parameters": each["inputSchema"]} for each in tools]
    return [{"type": "function", "function": function} for function in functions]


def _plain(messages):
    """A Struct holds less than JSON does, and these never have to fit in one."""
    return [{key: value for key, value in message.items() if key != "toolCalls"} for message in messages]


def _check_transcript(transcript, sent):
    parts, _ = history.render(transcript, window=10**6)
    text = "\n".join(parts)
    assert len(parts) <= history.PARTS and text.count("</history>") == len(parts)
    spoken = [message["role"] for message in transcript if message.get("text") or message.get("images")]
    assert text.count("<user>") == text.count("</user>") == spoken.count("user")
    results = [message["callId"] for message in transcript if message["role"] == "tool"]
    unanswered = [call for message in transcript for call in message.get("toolCalls", []) if call["id"] not in results]
    assert text.count("</tool_observation>") == len(results) + len(unanswered)
    for number, message in enumerate(sent):
        if message["role"] != "system" and isinstance(message["content"], list):
            assert text.count(f"(said {number})") == 1
