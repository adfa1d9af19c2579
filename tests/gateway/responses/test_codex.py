"""Requests in the shape of Codex's. tests/interop/test_codex.py runs the real one."""

import json

import pytest

from cursord.gateway.prompt import prepare
from cursord.gateway.responses import Responses
from cursord.sim import Mcp, Think
from tests.gateway.responses.test_items import said

TOOLS = [{"type": "function", "name": "exec_command", "parameters": {}}, {"type": "custom", "name": "apply_patch"}]
RULES = "# AGENTS.md instructions for /w\n\n<INSTRUCTIONS>\nBe kind.\n</INSTRUCTIONS>"
ENVIRONMENT = "<environment_context>\n  <cwd>/w</cwd>\n</environment_context>"
RUN = Mcp("exec_command", {"cmd": "make"})


class Thread:
    def __init__(self, endpoint, name="main"):
        self.http = endpoint.http
        self.headers = {"user-agent": "codex_exec/0.177.4", "session-id": "main", "thread-id": name}
        self.items = [said("developer", "Rules."), said("user", RULES), said("user", ENVIRONMENT)]

    async def send(self, *items, **metadata):
        """Returns the response as its last event has it. Only a turn's items are kept."""
        headers = self.headers | {"x-codex-turn-metadata": json.dumps({"request_kind": "turn", **metadata})}
        body = {"model": "auto", "stream": True, "input": [*self.items, *items], "tools": TOOLS}
        reply = await self.http.post("responses", json=body, headers=headers)
        assert reply.status_code == 200
        response = json.loads(reply.text.rpartition("data: ")[2])["response"]
        if not metadata:
            self.items += [*items, *response["output"]]
        return response

    def result(self):
        return {"type": "function_call_output", "call_id": self.items[-1]["call_id"], "output": "Made."}


def text_of(response):
    return response["output"][-1]["content"][0]["text"]


async def test_ten_turns_are_one_conversation_whatever_codex_puts_between_them(sim, endpoint):
    sim.model = lambda prompt: "Done." if prompt.results else RUN
    thread = Thread(endpoint)
    for number in range(10):
        await thread.send(said("developer", "No sessions."), said("user", "New rules."), said("user", f"Job {number}"))
        assert text_of(await thread.send(thread.result(), said("developer", "One is running."))) == "Done."
    assert await endpoint.paths() == ["start", *["continue"] * 9]
    assert len(sim.runs) == 10
    assert "One is running." in sim.runs[-1].results[0].text
    assert "x-cursor-agent-allowed-tools" in sim.runs[0].headers
    assert [(each["session"], each["cwd"]) for each in await endpoint.sessions()] == [("codex-main", "/w")]


async def test_a_title_a_summary_and_a_subagent_leave_the_turn_alone(sim, endpoint):
    sim.script(when={"Aside": "Said aside.", "Build": [RUN, "Built."]})
    thread = Thread(endpoint)
    await thread.send(said("user", "Build"))

    await Thread(endpoint, "title").send(said("user", "Aside"), thread_source="thread_title")
    await Thread(endpoint, "child").send(said("user", "Aside"), thread_source="subagent")
    await thread.send(thread.result(), said("user", "Aside"), request_kind="compaction")

    assert text_of(await thread.send(thread.result())) == "Built."
    assert sim.runs[0].turn_ended
    titles = {each["session"]: each["title"] for each in await endpoint.sessions()}
    assert titles == {"codex-main": "Build", "codex-child": "Aside"}


def test_a_message_after_an_interruption_is_not_joined_to_the_one_that_was_cut_off():
    items = [said("user", "Ramble"), said("user", "<turn_aborted>Stopped.</turn_aborted>"), said("user", "Next")]
    request, _ = Responses().read({"user-agent": "codex-tui/0.177.4"}, json.dumps({"input": items}).encode())
    assert prepare(request, native_tools=True).history == [{"role": "user", "text": "Ramble"}]


@pytest.mark.parametrize(
    ("refusal", "code"), [("allowance_spent", "invalid_prompt"), ("context_too_long", "context_length_exceeded")]
)
async def test_an_early_failure_comes_in_the_stream_where_codex_obeys_it(sim, endpoint, refusal, code):
    sim.inject(refusal, times=10)
    response = await Thread(endpoint).send(said("user", "Go"))
    assert response["error"]["code"] == code


async def test_reasoning_in_the_middle_does_not_split_the_answer(sim, endpoint):
    sim.script(["Half", Think("Hm."), " and whole."])
    response = await Thread(endpoint).send(said("user", "Go"))
    message, reasoning = response["output"]
    assert message["content"][0]["text"] == "Half and whole."
    assert reasoning["summary"][0]["text"] == "Hm."


async def test_codex_gets_a_catalogue_with_an_entry_for_each_window(endpoint):
    listed = (await endpoint.http.get("models", params={"client_version": "0.177.4"})).json()
    windows = {model["slug"]: model["context_window"] for model in listed["models"]}
    assert windows["claude-opus-5@1m@max"] == 1_000_000
    assert {model["slug"]: model["max_context_window"] for model in listed["models"]} == windows
    assert {model["id"] for model in listed["data"]} < windows.keys()


def test_a_silence_is_filled_with_an_event_and_no_output():
    _, encoder = Responses().read({}, b'{"input": "Go"}')
    event = json.loads(encoder.keep_alive(as_reasoning=False).partition(b"data: ")[2])
    assert event["type"] == "response.in_progress"
    assert event["response"]["output"] == []
