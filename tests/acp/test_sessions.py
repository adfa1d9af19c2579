import json
import os
import webbrowser

import pytest
import trio

from cursord.sim import Read, Shell, Write
from tests.acp.editor import Refused, current


async def test_commands_follow_the_reply_that_opens_the_session(editor):
    offered = await editor.until("available_commands_update")
    assert editor.received[editor.received.index(offered) - 1]["result"] == editor.opened


@pytest.mark.slow
async def test_a_missing_login_is_the_authentication_error_and_can_be_mended(
    sim, start_daemon, start_editor, monkeypatch, nursery
):
    daemon = await start_daemon({"CURSOR_API_BASE_URL": sim.url})
    editor = await start_editor({"auth": {"terminal": True}})
    assert [method["id"] for method in editor.hello["authMethods"]] == ["terminal", "browser"]
    for attempt in (editor.open, lambda: editor.call("authenticate", methodId="browser")):
        with pytest.raises(Refused, match="cursord login") as refusal:
            await attempt()
        assert refusal.value.code == -32000
    await daemon.call("Login", apiKey=sim.auth.api_key(), noticeAccepted=True)
    await daemon.call("Logout")
    opened = []
    monkeypatch.setattr(webbrowser, "open", lambda url: opened.append(url) or True)

    async def approve():
        await sim.until(lambda: sim.requests_to("/auth/poll"))
        sim.auth.approve(opened[0])

    nursery.start_soon(approve)
    await editor.call("authenticate", methodId="browser")
    await editor.open()


async def test_choices_outlive_the_agent_and_reach_cursor(sim, daemon, editor, start_editor):
    await editor.choose("model", "gpt-5.5")
    assert (await editor.choose("effort", "low"))["effort"] == "low"
    await editor.choose("mode", "ask")
    await editor.prompt("/fast on")
    wanted = {"mode": "ask", "model": "gpt-5.5", "effort": "high", "fast": "on"}  # Only high comes fast.
    for _ in ("before the first turn", "after it"):
        later = await start_editor()
        assert current(await later.open("session/resume", editor.session)) == wanted
        await later.prompt()
    session = await daemon.call("GetSession", session=editor.session)
    assert (session["mode"], session["model"], session["modelOptions"]["fast"]) == ("ask", "gpt-5.5", True)
    assert (await later.choose("effort", "medium"))["fast"] == "off"
    assert (await later.prompt())["stopReason"] == "end_turn"


async def test_the_default_model_is_one_of_those_offered(daemon, editor):
    names = [model["name"] for model in (await daemon.call("ListModels"))["models"]]
    assert current(editor.opened)["model"] in names
    await editor.prompt()
    assert editor.updates("config_option_update") == []


async def test_bad_requests(editor):
    for method, params, code in [
        ("session/set_config_option", {"configId": "model", "value": "nothing"}, -32602),
        ("session/set_mode", {"modeId": "nothing"}, -32602),
        ("session/new", {"cwd": "relative", "mcpServers": []}, -32602),
        ("session/prompt", {}, -32602),
        ("session/prompt", {"sessionId": "nothing", "prompt": []}, -32002),
        ("session/load", {"sessionId": "nothing", "cwd": "/", "mcpServers": []}, -32002),
        ("session/nothing", {}, -32601),
    ]:
        with pytest.raises(Refused) as refusal:
            await editor.call(method, **{"sessionId": editor.session, **params})
        assert refusal.value.code == code, method


async def test_usage_and_compact(sim, editor):
    await editor.prompt()
    await editor.prompt("/usage")
    assert "% used" in editor.text()
    assert "This session" in editor.text()
    assert (await editor.prompt("/compact"))["stopReason"] == "end_turn"
    assert "summarised" in editor.text("agent_thought")


async def test_a_session_from_the_terminal_is_listed_loaded_and_deleted(sim, daemon, start_editor, work):
    (work / "a").write_text("inside")
    sim.script([Read("a"), "First."], "Second.")
    await daemon.run("run", "--session", "mine", "Look", cwd=work)
    editor = await start_editor()
    (listed,) = (await editor.call("session/list", cwd=str(work)))["sessions"]
    assert (listed["sessionId"], listed["title"]) == ("mine", "Look")
    await editor.open("session/load", "mine")
    assert (editor.text("user_message"), editor.text()) == ("Look", "First.")
    assert [(call["title"], call["status"]) for call in editor.calls()] == [("Read a", "completed")]
    await editor.prompt()
    assert editor.text() == "First.Second."
    await editor.call("session/close", sessionId="mine")
    await editor.call("session/delete", sessionId="mine")
    assert await editor.call("session/list") == {"sessions": []}


async def test_a_history_that_another_host_kept_is_loaded(sim, daemon, start_editor):
    sim.script("Rain.")
    history = [
        {"role": "user", "text": "Oslo? "},
        {"role": "assistant", "toolCalls": [{"id": "c1", "name": "weather", "arguments": {"path": 1}}]},
        {"role": "tool", "callId": "c1", "text": "4 C"},
        {"role": "assistant", "text": "Cold. "},
    ]
    await (await daemon.connect()).turn("Bergen?", session="theirs", host="opencode", history=history)
    editor = await start_editor()
    await editor.open("session/load", "theirs")
    assert (editor.text("user_message"), editor.text()) == ("Oslo? Bergen?", "Cold. Rain.")
    assert [(call["title"], call["status"]) for call in editor.calls()] == [("weather", "completed")]


@pytest.mark.parametrize("unapproved", [Write("a", "x"), Shell("true")], ids=["write", "shell"])
async def test_an_editor_that_restarts_in_mid_turn_picks_it_up(sim, editor, start_editor, nursery, unapproved):
    sim.script(["Before.", unapproved, Write("b", "y"), "After."])
    nursery.start_soon(editor.prompt)
    await editor.until("session/request_permission")
    await editor.quit()
    later = await start_editor()
    later.picks = ["reject_once", "allow_once"]  # What was never approved is asked again.
    await later.open("session/load", editor.session)
    await later.until("After.")
    assert later.text() == "Before.After."
    assert [call["status"] for call in later.calls()] == ["failed", "completed"]
    assert "The user said no" in sim.runs[-1].results[0].text
    assert list(later.buffers.values()) == ["y"]


async def test_quitting_ends_a_running_command_but_not_the_turn(sim, daemon, start_editor, nursery, work):
    editor = await start_editor({})
    await editor.open()
    editor.picks = ["allow_once"]
    sim.script([Shell("echo $$ >pid; echo $((6 * 7))th; exec sleep 600"), "Done."])
    nursery.start_soon(editor.prompt)
    await editor.until("42th")
    await editor.quit()
    with pytest.raises(ProcessLookupError):
        os.kill(int((work / "pid").read_text()), 0)
    session = await daemon.call("GetSession", session=editor.session)
    assert "status" not in session
    assert len(session["openCalls"]) == 1
    later = await start_editor({})
    await later.open("session/load", editor.session)
    await later.until("Done.")
    assert "may or may not" in sim.runs[-1].results[0].text


@pytest.mark.parametrize("name", ["zed", "jetbrains"])
async def test_the_printed_settings_start_the_agent(daemon, name):
    agent = json.loads((await daemon.run("setup", name)).stdout)["agent_servers"]["cursord"]
    assert agent["env"] == {"CURSORD_HOME": str(daemon.home)}
    done = await trio.run_process([agent["command"], *agent["args"], "--help"], capture_stdout=True)
    assert b"cursord acp" in done.stdout


@pytest.fixture
async def terminal(sim, daemon, work):
    """Another client, whose turn waits for its tool."""
    sim.script([Shell("true"), "Done."], "Second.")
    client = await daemon.connect()
    await client.call("Attach", session="theirs", runTools=True)
    await client.call("StartTurn", session="theirs", text="Go", cwd=str(work), capabilities=["shell"])
    await client.event("toolCall")
    return client


async def watch(start_editor):
    editor = await start_editor()
    await editor.open("session/load", "theirs")
    await editor.until("available_commands_update")
    await editor.call("session/list")
    return editor


async def test_closing_a_watched_session_leaves_its_turn_alone(daemon, terminal, start_editor):
    editor = await watch(start_editor)
    await editor.call("session/close", sessionId="theirs")
    assert "status" not in await daemon.call("GetSession", session="theirs")


async def test_a_message_does_not_wait_for_a_watched_turn_whose_client_died(daemon, terminal, start_editor):
    editor = await watch(start_editor)
    with pytest.raises(Refused) as refusal:
        await editor.prompt()
    assert refusal.value.data["code"] == "SESSION_BUSY"
    terminal.close()
    while (await daemon.call("GetSession", session="theirs")).get("hasOwner"):
        pass
    assert (await editor.prompt())["stopReason"] == "end_turn"


async def test_a_session_loaded_again_in_mid_turn_is_shown_once(sim, editor, nursery):
    sim.script([Write("a", "x"), "After."])
    async with trio.open_nursery() as prompting:
        prompting.start_soon(editor.prompt)
        await editor.until("session/request_permission")
        editor.picks = ["allow_once"]
        await editor.open("session/load", editor.session)
    await editor.prompt("/usage")
    assert editor.text().count("After.") == 1
    assert list(editor.buffers.values()) == ["x"]
