"""Bodies, as far as the turn that they start."""

import json

import pytest

from cursord.api.errors import CursordError
from cursord.gateway.prompt import prepare
from cursord.gateway.responses import reading

IMAGE = {"type": "input_image", "image_url": "data:image/png;base64,QUJD"}
PATCH = {"type": "custom", "name": "patch", "format": {"type": "grammar", "syntax": "lark", "definition": "start: X"}}
AGENTS = {
    "type": "namespace",
    "name": "agents",
    "description": "Help.",
    "tools": [{"type": "function", "name": "go"}],
}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": [{"type": "summary_text", "text": "Hm."}]}


def said(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def read(*items, **body):
    return reading.read({}, json.dumps({"input": list(items) or "Hello", **body}).encode())


def prompt(*items, **body):
    return prepare(read(*items, **body)[0], native_tools=True)


def test_only_the_opening_instructions_make_the_system_prompt():
    items = [said("developer", "Second."), said("user", "Go"), said("developer", "Later.")]
    prepared = prompt(*items, instructions="First.")
    assert prepared.settings["system"] == "First.\n\nSecond."
    assert "Later." in prepared.message["text"]


def test_the_items_of_one_response_are_one_message_and_each_result_finds_its_call():
    prepared = prompt(
        said("user", "Go"),
        REASONING,
        said("assistant", "Looking."),
        {"type": "function_call", "call_id": "a", "namespace": "agents", "name": "go", "arguments": '{"n": 1}'},
        {"type": "custom_tool_call", "call_id": "b", "name": "patch", "input": '{"not": "parsed"}'},
        {"type": "custom_tool_call_output", "call_id": "b", "output": "Patched."},
        {"type": "function_call_output", "call_id": "a", "output": [{"type": "input_text", "text": "See:"}, IMAGE]},
    )
    calls = [
        {"id": "a", "name": "agents__go", "arguments": {"n": 1}},
        {"id": "b", "name": "patch", "arguments": {"input": '{"not": "parsed"}'}},
    ]
    assert prepared.history[1:] == [
        {"role": "assistant", "text": "Looking.", "toolCalls": calls},
        {"role": "tool", "callId": "b", "text": "Patched."},
        {"role": "tool", "callId": "a", "text": "See:", "images": [{"mimeType": "image/png", "data": "QUJD"}]},
    ]


@pytest.mark.parametrize(
    "items",
    [
        [{"type": "web_search_call", "id": "ws", "action": {"query": "HERON"}, "status": "completed"}],
        [{"type": "mcp_call", "id": "m", "name": "find", "arguments": "{}", "output": "HERON"}],
        [
            {"type": "shell_call", "call_id": "s", "action": {"commands": ["ls"]}},
            {"type": "shell_call_output", "call_id": "s", "output": [{"stdout": "HERON"}]},
        ],
        [
            {"type": "local_shell_call", "call_id": "s", "action": {}},
            {"type": "local_shell_call_output", "id": "s", "output": "HERON"},
        ],
        [{"type": "current_time_reminder", "current_time": "HERON"}],
    ],
)
def test_what_openais_own_tools_did_stays_in_the_history(items):
    history = prompt(said("user", "Go"), *items, said("assistant", "Done."), said("user", "More")).history
    assert "HERON" in str(history)
    calls = [call["id"] for message in history for call in message.get("toolCalls", [])]
    assert calls == [message["callId"] for message in history if message["role"] == "tool"]


def test_tools_come_from_items_too_and_each_is_offered_once():
    search = {"type": "tool_search", "execution": "client", "parameters": {"type": "object"}}
    found = {"type": "tool_search_output", "call_id": "t", "tools": [AGENTS]}
    items = [{"type": "additional_tools", "tools": [PATCH]}, said("user", "Go"), found, found]
    prepared = prompt(*items, tools=[search, {"type": "web_search"}])
    assert [tool["name"] for tool in prepared.settings["tools"]] == ["tool_search", "patch", "agents__go"]
    assert "start: X" in prepared.settings["tools"][1]["description"]
    assert "'web_search'" in prepared.notices[0]["text"]


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("patch", {"input": "a\n"}, {"type": "custom_tool_call", "name": "patch", "input": "a\n"}),
        ("patch", {"text": "a\n"}, {"type": "custom_tool_call", "input": "a\n"}),
        ("agents__go", {}, {"type": "function_call", "namespace": "agents", "name": "go", "arguments": "{}"}),
    ],
)
def test_a_call_is_spelled_as_its_tool_was_declared(name, arguments, expected):
    _, declared, _ = read(tools=[PATCH, AGENTS])
    assert declared.item({"id": "cr_1", "name": name, "arguments": arguments}).items() >= expected.items()


@pytest.mark.parametrize(
    "choice",
    [
        {"type": "custom", "name": "patch"},
        {"type": "allowed_tools", "mode": "required", "tools": [{"type": "custom", "name": "patch"}]},
    ],
)
def test_a_custom_tool_can_be_required(choice):
    assert prompt(tools=[PATCH, AGENTS], tool_choice=choice).requirements.must_call == ["patch"]


@pytest.mark.parametrize(("agent", "is_retry"), [("codex_exec/0.177.4", True), ("OpenAI/Python", False)])
def test_only_from_codex_is_half_an_answer_at_the_end_a_retry(agent, is_retry):
    def digest(*items):
        return reading.read({"user-agent": agent}, json.dumps({"input": items}).encode())[0].digest

    again = digest(said("user", "Go"), said("assistant", "Half an"), REASONING)
    assert (again == digest(said("user", "Go"))) == is_retry


def test_a_request_that_comes_again_with_the_reasoning_it_got_is_the_same_request():
    assert prompt(said("user", "Go"), REASONING).retry_key == prompt(said("user", "Go")).retry_key
    assert prompt(said("user", "Go")).retry_key != prompt(said("user", "Stop")).retry_key


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ({"previous_response_id": "resp_1"}, "previous_response_id"),
        ({"conversation": {"id": "conv_1"}}, "conversation"),
        ({"background": True}, "background"),
        ({"prompt": {"id": "p"}}, "prompt"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, "item_reference"),
        ({"input": [{"id": "msg_1"}]}, "item_reference"),
        ({"input": [{"type": "compaction_trigger"}]}, "compaction"),
        ({"top_logprobs": 2}, "logprobs"),
        ({"text": {"format": {"type": "yaml"}}}, "text.format"),
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(body, named):
    with pytest.raises(CursordError, match=f"`{named}`"):
        read(**body)
