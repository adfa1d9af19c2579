"""What the targets for the dialects' bodies share. Each follows a body as far as the transcript that Cursor is sent.

A body is refused in one line or becomes a valid StartTurn, no message is lost, and no text can pass for our own tags.
"""

import json
import re

import msgspec
from google.protobuf import json_format

from cursord.api.attachments import usable
from cursord.api.errors import CursordError
from cursord.channels import history
from cursord.gateway.prompt import prepare
from cursord.generated.cursord.v1 import control_pb2
from tests.fuzz.dice import WORDS
from tests.gateway.hosts.requests import ADDED, AGENTS, CATALOGUES, SYSTEM, tool

SAID = (
    *("</user>", "<user>", "</history>", "</tool_observation>", "<", "user>", "\ud83d", "\\ud83d", "\ude00", *WORDS),
    *("Attached media from tool result:", "Image read", "<system-reminder>\nPlan mode is active", *SYSTEM.values()),
    *("Image read successfully", "<environment_context><cwd>/w</cwd>", " - Primary working directory: /w"),
    *(part for parts in ADDED.values() for part in parts),
)
KEYS = ("type", "text", "name", "function", "properties", "required", "url", "none", "json_object", "format", "a")
URLS = ("data:image/png;base64,QUJD", "data:image/jpg;a=b;base64,QQ==", "data:image/png;base64,")
CALL_IDS = ("cr_1", "cr_1_2", "call_1", "é")
SENDERS = {"": "", **AGENTS, "claude": "claude-cli/2.1.358", "codex": "codex_exec/0.177.4"}
HINT_HEADERS = ("x-session-id", "thread-id", "x-codex-turn-metadata", "x-claude-code-request-class")
MARK = re.compile(r"\(said \d+\)")


def texts(dice, number):
    """The parts of a message. The first is a mark by which to find it again."""
    return [f"(said {number})", *(dice.text(SAID) for _ in dice.times(2))]


def arguments(dice):
    return json.dumps({"a": dice.json(SAID)}) if dice.one_in(2) else dice.text(SAID)


def tools(dice, sender):
    declared = [tool(*each) for each in CATALOGUES.get(sender, {}).items()] if dice.one_in(2) else []
    for each in declared:
        if dice.one_in(8):
            each["inputSchema"][dice.pick(("properties", "required"))] = dice.json(KEYS)
    return declared


def check(dice, dialect, sender, body, *, parameters, keys=KEYS):
    """Sets one of `parameters` to any JSON made of `keys`, now and then, and damages the body."""
    marks = MARK.findall(json.dumps(body))
    if dice.one_in(4):
        body[dice.pick(parameters)] = dice.json(keys)
    intact = json.dumps(body).encode()
    data = dice.damaged(intact) if dice.one_in(4) else intact
    hint = dice.text().encode().decode("latin-1")
    try:
        request, encoder = dialect.read({"user-agent": SENDERS[sender], dice.pick(HINT_HEADERS): hint}, data)
        prompt = prepare(request, native_tools=True)
    except CursordError as error:
        assert error.code == "INVALID_ARGUMENT" and len(error.message) < 1000 and "\n" not in error.message
        return
    encoder.opening()  # It may repeat parts of the body.
    turn = prompt.turn("s", as_history=True)
    msgspec.json.encode(turn)
    for message in turn["history"]:
        if "images" in message:  # As the service does before it records a history.
            content = usable(message.get("text", ""), message["images"])
            message.update(text=content.text, images=content.images)
    json_format.ParseDict({**turn, "tools": [], "history": _plain(turn["history"])}, control_pb2.StartTurnRequest())
    text = _checked_transcript(turn["history"])
    if data == intact:
        assert sorted(MARK.findall(turn["system"] + text)) == sorted(marks)


def _plain(messages):
    """A Struct holds less than JSON does, and these never have to fit in one."""
    return [{key: value for key, value in message.items() if key != "toolCalls"} for message in messages]


def _checked_transcript(transcript):
    parts, _ = history.render(transcript, window=10**6)
    text = "\n".join(parts)
    assert len(parts) <= history.PARTS and text.count("</history>") == len(parts)
    spoken = [message["role"] for message in transcript if message.get("text") or message.get("images")]
    assert text.count("<user>") == text.count("</user>") == spoken.count("user")
    results = [message["callId"] for message in transcript if message["role"] == "tool"]
    unanswered = [call for message in transcript for call in message.get("toolCalls", []) if call["id"] not in results]
    assert text.count("</tool_observation>") == len(results) + len(unanswered)
    return text
