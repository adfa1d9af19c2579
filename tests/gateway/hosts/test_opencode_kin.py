"""OpenCode 2 and MiMo. The results are in the forms that the real hosts gave."""

import json

import pytest

from cursord.gateway.host import ClientHints
from cursord.gateway.hosts import recognise
from cursord.sim import Mcp, Read, Subagent
from tests.gateway.hosts.requests import AGENTS, CATALOGUES, SYSTEM, host, numbered, perform
from tests.gateway.test_native_tools import functions

PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="
PLAN = "<system-reminder>\nYou are in Plan mode.\n</system-reminder>"
BUILD = "<system-reminder>\nYou are NO LONGER in Plan mode.\n</system-reminder>"


def failure(message, kind="tool.execution"):
    return json.dumps({"error": {"type": kind, "message": message}, "content": []})


def test_opencode_2_is_read_a_page_at_a_time():
    first = "Read file /w/f, lines 1-2\n1: a\n2: \n[Output truncated. Continue reading with offset: 3]"
    arguments = {"path": "/w/f", "whole": True}
    reply, calls = perform(host("opencode2"), "read", arguments, first, "Read file /w/f, lines 3-3\n3: 4: c")
    assert reply["text"] == "a\n\n4: c\n"
    assert [call.arguments["offset"] for call in calls] == [1, 3]


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (failure("File not found: /w/f"), "NOT_FOUND"),
        (failure("Permission denied: read", "permission.rejected"), "REFUSED"),
        (failure("Tool execution interrupted: read", "aborted"), "UNKNOWN"),
        (failure("Cannot read binary file: f", "unknown"), "OTHER"),
        ("Read directory /w/f, 0 entries", "INVALID_FILE"),
        ("Read file /w/f, lines 1-3\n1: a\n3: c", "OTHER"),
    ],
)
def test_opencode_2s_failures_keep_their_cause(result, cause):
    reply, _ = perform(host("opencode2"), "read", {"path": "/w/f"}, result)
    assert reply["cause"] == cause


@pytest.mark.parametrize(
    ("result", "text", "shell"),
    [
        ("(no output)", "", {"exitCode": 0}),
        ("a\nb\n\nExited with code 3", "a\nb\n", {"exitCode": 3}),
        ("(no output)\nExited with code 4", "", {"exitCode": 4}),
        ("Exited with code 4", "Exited with code 4", {"exitCode": 0}),
        ("(no output)\nKilled by SIGKILL", "", {"exitCode": 137}),
        ("x\n\n\nCommand exceeded timeout of 500 ms.\nTimed out before completion", "x\n", {"timedOut": True}),
    ],
)
def test_opencode_2s_shell_reports_how_a_command_ended(result, text, shell):
    reply, _ = perform(host("opencode2"), "shell", {"command": "run"}, result)
    assert reply == {"text": text, "shell": shell}


@pytest.mark.parametrize(("name", "result"), [("opencode2", "No matches found"), ("mimo", "No files found")])
def test_a_search_that_finds_nothing_is_no_error(name, result):
    reply, _ = perform(host(name), "grep", {"pattern": "a", "path": "/w"}, result)
    assert reply == {"listing": {"entries": [], "truncated": False}}


@pytest.mark.parametrize(
    ("name", "footer"), [("opencode2", "(Results are truncated: showing)"), ("mimo", "(Results truncated: showing)")]
)
def test_a_search_that_was_cut_short_says_so(name, footer):
    result = f"Found 100 matches\n/w/f:\n  Line 1: a\n\n\n{footer}"
    reply, _ = perform(host(name), "grep", {"pattern": "a", "path": "/w"}, result)
    assert reply["listing"]["truncated"]


@pytest.mark.parametrize(
    ("name", "miss", "success"),
    [
        ("opencode2", failure("Could not find oldString in /w/f."), "Edited f (1 replacement)"),
        ("mimo", "String to replace not found in file.", "Edit applied successfully."),
    ],
)
def test_a_last_line_with_no_line_feed_can_be_edited(name, miss, success):
    edit = {"path": "/w/f", "oldText": "b\n", "newText": "B\n"}
    reply, calls = perform(host(name), "edit", edit, "No files found", miss, success)
    assert reply == {}
    assert list(calls[-1].arguments.values()) == ["/w/f", "b", "B"]


def test_mimo_is_not_given_an_edit_that_would_drop_a_byte_order_mark():
    page = numbered(["\ufeffa"], "End of file - total 1 lines")
    reply, _ = perform(host("mimo"), "read", {"path": "/w/f", "whole": True}, page)
    assert "byte order mark" in reply["text"]


def test_a_gpt_model_changes_files_with_opencode_2s_own_patch():
    agent = host("opencode2", edit=None, write=None, patch="patchText!")
    assert {"edit", "write", "delete"}.isdisjoint(agent.capabilities)
    assert agent.replacements["edit"] == "patch"
    assert "read" in agent.capabilities


def test_a_gpt_model_has_only_mimos_one_tool():
    agent = host("mimo", **dict.fromkeys(CATALOGUES["mimo"]), exec="code!")
    assert agent.hides_native_tools


def test_mimos_subagents_are_not_taken_for_its_tasks():
    agent = host("mimo")
    assert "To start a subagent, call its actor tool" in agent.guidance
    assert agent.replacements["subagent"] == "actor"


@pytest.mark.parametrize(("reminders", "mode"), [([PLAN], "plan"), ([PLAN, BUILD], "agent")])
def test_opencode_2s_plan_mode_lasts_until_it_is_taken_back(reminders, mode):
    assert host("opencode2", *reminders).mode == mode


def chat_of(endpoint, name, **headers):
    headers["user-agent"] = AGENTS[name]
    return endpoint.chat("ses_1", system=SYSTEM.get(name, ""), headers=headers, tools=functions(CATALOGUES[name]))


async def test_opencode_2s_subagent_leaves_its_parents_turn_running(sim, endpoint):
    sim.script(when={"Delegate": [Subagent("Look", "explore"), "Heard: {result}"], "Look": "A heron."})
    parent = chat_of(endpoint, "opencode2", **{"x-opencode-session-id": "ses_1"})
    child = chat_of(endpoint, "opencode2", **{"x-opencode-session-id": "ses_2"})

    delegated = await parent.say("Delegate")
    report = await child.say(delegated.arguments[0]["prompt"])
    parent.results(delegated, f'<subagent sessionID="ses_2" state="completed">\n{report.text}\n</subagent>')

    assert "Heard: A heron." in (await parent.send()).text
    assert len(sim.runs) == 2


async def test_opencode_2s_reminder_before_a_message_costs_no_rebuild(endpoint):
    chat = chat_of(endpoint, "opencode2")
    await chat.say("One")
    await chat.user(PLAN).say("Two")
    await chat.user(BUILD).say("Three")
    assert await endpoint.paths() == ["start", "continue", "continue"]


@pytest.mark.parametrize(("name", "words"), [("opencode2", []), ("mimo", ["Attached file(s) from tool result:"])])
async def test_an_image_that_follows_a_result_is_part_of_it(sim, endpoint, name, words):
    sim.script([Read("/w/dot.png"), "Seen."])
    chat = chat_of(endpoint, name)
    chat.results(await chat.say("Look"), "Image read successfully")
    await chat.say([*words, {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{PNG}"}}])
    assert sim.runs[0].results[0].images


async def test_mimos_title_leaves_no_session_and_no_open_run(sim, endpoint):
    sim.script([Mcp("StructuredOutput", {"title": "A title"})])
    tools = functions({"StructuredOutput": "title!"})
    answer = await endpoint.chat(headers={"user-agent": AGENTS["mimo"]}, tools=tools).say("Name this chat")
    assert answer.arguments == [{"title": "A title"}]
    await sim.until(lambda: sim.runs[0].ending)
    assert await endpoint.sessions() == []


async def test_mimos_subagent_leaves_its_parents_turn_running_although_it_has_the_same_id(sim, endpoint):
    look = [Read("/w/f"), "A heron."]
    sim.script(when={"Delegate": [Mcp("actor", {"operation": {}}), "Heard: {result}"], "Look": look})
    parent = chat_of(endpoint, "mimo")
    child = chat_of(endpoint, "mimo")
    child.body["tools"] = functions({"read": CATALOGUES["mimo"]["read"]})

    delegated = await parent.say("Delegate")
    child.results(await child.say("Look"), numbered(["heron"], "End of file - total 1 lines"))
    parent.results(delegated, (await child.send()).text)

    assert (await parent.send()).text == "Heard: A heron."
    assert len(sim.runs) == 2


@pytest.mark.parametrize(("declared", "is_subagent"), [("  actor(input: {})", False), ("such as `actor`", True)])
def test_mimos_subagent_is_known_when_all_its_tools_are_behind_one(declared, is_subagent):
    tools = [{"name": "exec", "description": f"Runs code.\n{declared}"}]
    assert recognise(ClientHints({"user-agent": AGENTS["mimo"]}, "", [], tools, True)).is_subagent == is_subagent


@pytest.mark.parametrize(
    "opening", ["You MUST summarize the conversation above into", "Update the existing checkpoint in the conversation"]
)
async def test_opencode_2s_summary_does_not_steer_the_turn(sim, endpoint, opening):
    sim.script([Mcp("shell", {"command": "make"}), "Built."], when={opening: "A summary."})
    chat = chat_of(endpoint, "opencode2")
    chat.results(await chat.say("Build"), "Made.").user(opening)

    assert (await chat.send(keep=False)).text == "A summary."
    assert sim.runs[0].results == []
    assert len(await endpoint.sessions()) == 1
