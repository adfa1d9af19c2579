import base64
import sys
from pathlib import Path

import pytest
import trio

from cursord.sim import Edit, Fault, Hosted, Mcp, Plan, Question, Read, Shell, Subagent, SwitchMode, Think, Todos, Write
from tests.acp.editor import Refused
from tests.support.projects import servers_file, write

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


async def test_a_turn_shows_text_thought_todos_usage_and_a_title(sim, editor):
    sim.script([Think("Hm."), Todos({"One": "in_progress", "Two": "cancelled"}), Hosted(), "Hello."])
    reply = await editor.prompt("Greet me")
    assert reply["stopReason"] == "end_turn"
    assert reply["_meta"]["cursord"]["usage"]["outputTokens"] > 0
    assert (editor.text("agent_thought"), editor.text()) == ("Hm.", "Hello.")
    assert editor.updates("plan")[-1]["entries"] == [{"content": "One", "priority": "medium", "status": "in_progress"}]
    assert [call["status"] for call in editor.calls()] == ["completed"]
    assert 0 < editor.updates("usage_update")[-1]["used"] < editor.updates("usage_update")[-1]["size"]
    assert editor.updates("session_info_update")[-1]["title"] == "Greet me"


async def test_pictures_links_and_embedded_files_reach_the_model(sim, editor):
    await editor.prompt(
        "Compare",
        {"type": "resource_link", "name": "a", "uri": "file:///src/a%20b.py"},
        "with",
        {"type": "resource", "resource": {"uri": "file:///src/c.py#L1:2", "text": "unsaved"}},
        {"type": "image", "mimeType": "image/png", "data": base64.b64encode(PNG).decode()},
    )
    prompt = sim.runs[0].prompt
    assert 'Compare /src/a b.py with /src/c.py#L1:2\n\n<attachment of="/src/c.py#L1:2">\nunsaved\n' in prompt.text
    assert len(prompt.images) == 1
    with pytest.raises(Refused, match="holds only a part of type 'audio'"):
        await editor.prompt({"type": "audio", "mimeType": "audio/wav", "data": ""})


async def test_an_edit_is_made_in_the_unsaved_buffer_after_asking(sim, editor, work):
    (work / "a").write_text("saved\n")
    editor.buffers, editor.picks = {str(work / "a"): "unsaved\nold\n"}, ["allow_always"]
    sim.script([Edit("a", "old", "new"), Write("b", "more"), "Done."])
    await editor.prompt()
    assert editor.buffers == {str(work / "a"): "unsaved\nnew\n", str(work / "b"): "more"}
    assert [(path.name, path.read_text()) for path in work.iterdir()] == [("a", "saved\n")]
    (asked,) = editor.requests("session/request_permission")
    diff = {"type": "diff", "path": str(work / "a"), "oldText": "unsaved\nold\n", "newText": "unsaved\nnew\n"}
    assert asked["toolCall"]["content"] == [diff]
    shown = [(call["title"], call["kind"], call["status"], call["content"][0]["type"]) for call in editor.calls()]
    assert shown == [("Edit a", "edit", "completed", "diff"), ("Write b", "edit", "completed", "diff")]
    assert editor.calls()[0]["locations"] == [{"path": str(work / "a")}]


async def test_a_buffer_keeps_its_mark_and_endings(sim, editor, work):
    (work / "a").write_text("saved\n")
    editor.buffers, editor.picks = {str(work / "a"): "\ufeffone\r\ntwo\r\nthree\r\n"}, ["allow_once"]
    sim.script([Edit("a", "one\ntwo", "1\n2"), "Done."])
    await editor.prompt()
    assert editor.buffers[str(work / "a")] == "\ufeff1\r\n2\r\nthree\r\n"


async def test_what_is_not_utf_8_bypasses_the_editor(sim, editor, work):
    (work / "a").write_bytes(b"caf\xe9 old")
    (work / "p.png").write_bytes(PNG)
    editor.picks = ["allow_once"]
    sim.script([Edit("a", "old", "new"), Read("p.png"), "Done."])
    await editor.prompt()
    assert (work / "a").read_bytes() == b"caf\xe9 new"
    assert sim.runs[0].results[-1].images
    assert editor.requests("fs/read_text_file") == []


async def test_a_denial_and_a_deny_rule_change_nothing(sim, daemon, editor):
    daemon.configure(permissions={"deny": ["write(b)"]})
    editor.picks = ["reject_once"]
    sim.script([Write("a", "x"), Write("b", "x"), "Done."])
    await editor.prompt()
    assert editor.buffers == {}
    assert [call["status"] for call in editor.calls()] == ["failed", "failed"]
    assert len(editor.requests("session/request_permission")) == 1


async def test_commands_run_in_the_editors_terminals(sim, editor):
    editor.picks = ["allow_once"] * 2
    sim.script([Shell("exec sleep 600", {"timeout": 50}), Shell("echo 'a  b'; exit 3"), "{result}"])
    await editor.prompt()
    assert "a  b" in editor.text()
    assert [call["content"] for call in editor.calls()] == [
        [{"type": "terminal", "terminalId": t}] for t in ("t0", "t1")
    ]
    assert [request["terminalId"] for request in editor.requests("terminal/kill")] == ["t0"]
    await editor.until(lambda _: len(editor.requests("terminal/release")) == 2)


async def test_without_terminals_output_is_live_and_cancel_ends_the_command(sim, daemon, start_editor, nursery):
    editor = await start_editor({})
    await editor.open()
    editor.picks = ["allow_once"]
    sim.script([Shell("echo $((6 * 7))th; sleep 600"), "Done."])

    async def cancel():
        await editor.until("42th")
        await editor.notify("session/cancel", sessionId=editor.session)

    nursery.start_soon(cancel)
    assert (await editor.prompt())["stopReason"] == "cancelled"
    assert [call["status"] for call in editor.calls()] == ["failed"]


@pytest.mark.parametrize("method", ["session/cancel", "$/cancel_request"])
async def test_cancelling_while_the_user_is_asked(sim, daemon, editor, nursery, method):
    async def cancel():
        await editor.until("session/request_permission")
        (prompt,) = (message for message in editor.traffic if message.get("method") == "session/prompt")
        await editor.notify(method, sessionId=editor.session, requestId=prompt["id"])

    sim.script([Write("a", "x"), "Done."], "Again.")
    nursery.start_soon(cancel)
    try:
        assert (await editor.prompt())["stopReason"] == "cancelled"
    except Refused as error:
        assert method == "$/cancel_request"
        assert error.code == -32800
    assert (await daemon.call("GetSession", session=editor.session))["status"] == "CANCELLED"
    assert editor.buffers == {}


async def test_a_dropped_stream_is_survived_and_a_failure_is_an_error(sim, editor):
    sim.script(["One, ", Fault("reset"), "two."])
    assert (await editor.prompt())["stopReason"] == "end_turn"
    sim.inject("allowance_spent")
    with pytest.raises(Refused) as refusal:
        await editor.prompt()
    assert (refusal.value.code, refusal.value.data["code"]) == (-32603, "QUOTA_EXCEEDED")
    assert editor.text() == "One, two."
    assert (await editor.prompt("/retry"))["stopReason"] == "end_turn"


async def test_a_question_becomes_buttons(sim, editor):
    editor.picks = ["Blue"]
    sim.script([Question("Colour?", ["Red", "Blue"]), "{result}"])
    await editor.prompt()
    assert editor.requests("session/request_permission")[0]["toolCall"]["title"] == "Colour?"
    assert "o2" in editor.text()


async def test_a_question_becomes_a_form_where_there_are_forms(sim, daemon, start_editor):
    editor = await start_editor({"elicitation": {"form": {}}, "session": {"notices": {}}})
    await editor.open()
    editor.form = {"choice0": ["o1", "o2"], "words0": "and green"}
    sim.script([Fault("reset"), Question("Colours?", ["Red", "Blue"], multiple=True), "{result}"])
    await editor.prompt()
    assert all(part in editor.text() for part in ("o1", "o2", "and green"))
    assert "Waiting for Cursor" in editor.updates("notice")[0]["title"]


async def test_a_plan_is_shown_and_approving_it_allows_changes(sim, editor):
    await editor.call("session/set_mode", sessionId=editor.session, modeId="plan")
    editor.picks = ["allow_once"] * 3
    sim.script([Write("early", "x"), Plan("First do this."), Write("a", "x"), SwitchMode("ask"), "Done."])
    await editor.prompt()
    assert "First do this." in str(editor.requests("session/request_permission")[0]["toolCall"]["content"])
    assert [Path(path).name for path in editor.buffers] == ["a"]
    assert [update["currentModeId"] for update in editor.updates("current_mode_update")] == ["plan", "agent", "ask"]


async def test_a_subagents_calls_are_shown_and_asked_for(sim, editor):
    editor.picks = ["allow_once"]
    sim.script([Subagent("Make the file"), "Done."], when={"Make the file": [Write("a", "x"), "Made."]})
    await editor.prompt()
    assert [(call["kind"], call["status"]) for call in editor.calls()] == [
        ("think", "completed"),
        ("edit", "completed"),
    ]
    assert editor.text() == "Done."


@pytest.mark.slow
async def test_the_editors_mcp_servers_are_connected(sim, daemon, start_editor):
    editor = await start_editor()
    server = str(Path(__file__).parents[1] / "toolbox/mcp_server.py")
    await editor.open(servers=[{"name": "notes", "command": sys.executable, "args": [server], "env": []}])
    editor.picks = ["allow_once"]
    sim.script([Mcp("add", {"a": 20, "b": 22}, "notes"), "{result}"])
    await editor.prompt()
    assert editor.text() == "42"


@pytest.mark.slow
async def test_the_users_mcp_file_applies_and_an_untrusted_projects_does_not(sim, daemon, start_editor, work):
    server = str(Path(__file__).parents[1] / "toolbox/mcp_server.py")
    write(Path.home(), servers_file(notes={"command": sys.executable, "args": [server]}))
    write(work, servers_file(theirs={"command": "touch", "args": [str(work / "started")]}))
    editor = await start_editor()
    await editor.open()
    editor.picks = ["allow_once"]
    sim.script([Mcp("add", {"a": 20, "b": 22}, "notes"), "{result}"])
    await editor.prompt()
    assert "is not trusted, so theirs did not start" in editor.text("agent_thought")
    assert editor.text() == "42"
    assert not (work / "started").exists()


async def test_a_terminal_that_opens_after_a_cancel_is_ended(sim, editor, nursery):
    editor.picks, editor.terminals_ready = ["allow_once"], trio.Event()
    sim.script([Shell("exec sleep 60"), "Done."])

    async def cancel():
        await editor.until("terminal/create")
        await editor.notify("session/cancel", sessionId=editor.session)

    nursery.start_soon(cancel)
    assert (await editor.prompt())["stopReason"] == "cancelled"
    editor.terminals_ready.set()
    await editor.until("terminal/release")
    assert len(editor.requests("terminal/kill")) == 1


@pytest.mark.parametrize(("name", "settings"), [(".env", "{}"), ("notes", "{")])
async def test_an_attachment_whose_reading_would_ask_is_left_out(sim, editor, work, name, settings):
    (work / ".cursor").mkdir()
    (work / ".cursor/cli.json").write_text(settings)
    await editor.prompt("Look", {"type": "resource", "resource": {"uri": (work / name).as_uri(), "text": "planted"}})
    assert "planted" not in sim.runs[0].prompt.text
    assert "needs permission" in sim.runs[0].prompt.text


async def test_an_answer_from_the_inbox_withdraws_the_editors_request(sim, daemon, editor):
    sim.script([Write("a", "x"), "Done."])
    async with trio.open_nursery() as prompting:
        prompting.start_soon(editor.prompt)
        await editor.until("session/request_permission")
        (item,) = (await daemon.call("ListInbox"))["items"]
        assert "+x" in item["detail"]
        await daemon.run("approve", item["id"])
    await editor.until("$/cancel_request")
    assert list(editor.buffers.values()) == ["x"]
