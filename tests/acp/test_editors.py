"""The agent as a process, under editors scripted from the documents and source of real ones."""

import base64
import json
import os
import sys
from pathlib import Path

import pytest
import trio

from cursord.acp.lines import MAX_LINE_BYTES
from cursord.sim import Delete, Edit, Exec, Plan, Question, Read, Shell, WebSearch, Write
from tests.acp.editor import Editor, Refused
from tests.support.daemon import CURSORD

AGENT = [*CURSORD, "acp"]
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").decode()


class CodeCompanion(Editor):
    """As version 19.22. The user accepts a request if what is shown of it holds the first of `wanted`."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.wanted = []

    async def _answer(self, method, params):
        match method:
            case "fs/read_text_file":
                return {"content": Path(params["path"]).read_text()}
            case "fs/write_text_file":
                self.buffers[params["path"]] = params["content"]
                Path(params["path"]).write_text(params["content"] + "\n")
                return None
        first = next(iter(params["toolCall"].get("content", [])), {})
        shown = first["newText"] if first.get("type") == "diff" else params["toolCall"]["title"]
        accepts = self.wanted and self.wanted[0] in shown and self.wanted.pop(0)
        by_kind = {option["kind"]: option["optionId"] for option in params["options"]}
        return {"outcome": {"outcome": "selected", "optionId": by_kind["allow_once" if accepts else "reject_once"]}}


class Zed(Editor):
    """A missing file reads as empty, and of output past the limit the start is kept."""

    async def _answer(self, method, params):
        if method == "fs/read_text_file" and not os.path.exists(params["path"]):
            return {"content": ""}
        result = await super()._answer(method, params)
        if method == "terminal/output":
            limit = self.requests("terminal/create")[-1]["outputByteLimit"]
            return {"output": result["output"][:limit], "truncated": len(result["output"]) > limit}
        return result


@pytest.mark.slow
async def test_codecompanion_loses_nothing_and_shows_what_is_chosen(sim, daemon, start_editor, work):
    offered = {"fs": {"readTextFile": True, "writeTextFile": True}}
    editor = await start_editor(offered, kind=CodeCompanion, name="CodeCompanion.nvim", command=AGENT)
    await editor.open()
    (work / "a").write_bytes(b"one\r\nold\r\n")
    editor.buffers = {str(work / "a"): "unsaved"}
    editor.wanted = ["new", 'Answer "Green"', "Paint the shed.", "green paint"]
    question = Question("Colour?", ["Red", "Green", "Blue"])
    steps = [Edit("a", "old", "new"), question, Plan("Paint the shed."), WebSearch("green paint")]
    sim.script([*steps, Exec("fetch_args", {"url": "http://127.0.0.1:1/?all=this"}), "Done."])
    await editor.prompt()
    assert (work / "a").read_bytes() == b"one\r\nnew\r\n"
    assert editor.buffers == {str(work / "a"): "unsaved"}
    assert editor.wanted == []
    assert "o2" in sim.runs[0].results[1].text
    assert "/?all=this" in editor.requests("session/request_permission")[-1]["toolCall"]["title"]


@pytest.mark.slow
async def test_under_zed_a_missing_file_is_not_found_and_long_output_keeps_both_ends(sim, daemon, start_editor):
    editor = await start_editor(kind=Zed, command=AGENT)
    await editor.open()
    editor.picks = ["allow_once"] * 2
    sim.script([Read("missing"), Shell("echo FIRST; seq 200000; echo LAST"), Shell("seq 2000000"), "Done."])
    await editor.prompt()
    missing, long, longer = sim.runs[0].results
    assert missing.is_error
    assert "FIRST" in long.text and "LAST" in long.text and "editor kept" not in long.text
    assert "its start or its end is missing" in longer.text


@pytest.mark.parametrize("name", ["zed", "jetbrains", "neovim"])
async def test_the_printed_settings_keep_the_place_of_the_config(name, tmp_path):
    environ = {**os.environ, "XDG_CONFIG_HOME": str(tmp_path), "CURSOR_CONFIG_DIR": "/rules"}
    printed = (await trio.run_process([*CURSORD, "setup", name], env=environ, capture_stdout=True)).stdout.decode()
    assert f'"XDG_CONFIG_HOME": "{tmp_path}"' in printed or f'"XDG_CONFIG_HOME={tmp_path}"' in printed
    assert "CURSOR_CONFIG_DIR" in printed
    assert "TextFile = true" not in printed


@pytest.mark.slow
async def test_an_older_editor_can_sign_in_and_speed_has_a_standard_category(daemon, start_editor):
    editor = await start_editor({"_meta": {"terminal-auth": True}}, command=AGENT)
    login = editor.hello["authMethods"][0]["_meta"]["terminal-auth"]
    done = await trio.run_process([login["command"], *login["args"], "--help"], capture_stdout=True)
    assert b"cursord login" in done.stdout
    assert login["env"] == {"CURSORD_HOME": str(daemon.home)}
    await editor.open()
    await editor.choose("model", "gpt-5.5")
    categories = [option["category"] for option in editor.updates("config_option_update")[-1]["configOptions"]]
    assert categories == ["mode", "model", "thought_level", "model_config"]


@pytest.mark.slow
async def test_an_unusable_part_costs_only_itself(sim, daemon, start_editor, work):
    editor = await start_editor(command=AGENT)
    await editor.open()
    sim.script("One\u2028two \u2029.")
    parts = {
        "a.pdf": {"type": "resource", "resource": {"uri": "file:///a.pdf", "blob": "JVBERg==", "mimeType": None}},
        "audio/wav": {"type": "audio", "mimeType": "audio/wav", "data": "UklGRg=="},
        "image/svg+xml": {"type": "image", "mimeType": "image/svg+xml", "data": "not base64!"},
        "gone.py": {"type": "resource_link", "name": None, "uri": f"file://{work}/gone.py"},
        "zed:///agent/terminal": {"type": "resource_link", "name": "Terminal", "uri": "zed:///agent/terminal"},
        "'video'": {"type": "video"},
        "huge.log": {"type": "resource", "resource": {"uri": "file:///huge.log", "text": "x" * (9 << 20)}},
    }
    notes = {"uri": "file:///n.txt", "mimeType": "text/plain", "blob": base64.b64encode(b"my notes").decode()}
    usable = [
        {"type": "text", "text": None, "annotations": None},
        {"type": "image", "mimeType": None, "data": f"data:image/png;base64,{PNG}"},
        {"type": "resource", "resource": notes},
    ]
    assert (await editor.prompt("Cut \ud83d here", None, *parts.values(), *usable))["stopReason"] == "end_turn"
    prompt = sim.runs[0].prompt
    assert "Cut \ufffd here" in prompt.request and "my notes" in prompt.request
    assert len(prompt.images) == 1
    for told in (prompt.request, editor.text("agent_thought")):
        remarks = [line for line in told.splitlines() if "Left out: " in line]
        assert [sum(name in remark for remark in remarks) for name in parts] == [1] * len(parts)
    assert editor.text() == "One\u2028two \u2029."
    assert all(len(line.decode().splitlines()) == 1 for line in editor.lines)


@pytest.mark.parametrize(
    "spelling", ["file://{}/c# 100%41.py", "file://localhost{}/c%23%20100%2541.py", "{}/c# 100%41.py"]
)
async def test_a_link_is_understood_however_it_is_spelt(sim, editor, work, spelling):
    (work / "c# 100%41.py").touch()
    await editor.prompt({"type": "resource_link", "name": "c", "uri": spelling.format(work)})
    assert sim.runs[0].text == f"{work}/c# 100%41.py"


async def test_a_file_that_may_not_be_read_cannot_be_attached(sim, editor, work):
    (work / ".cursorignore").write_text("secrets/\n")
    await editor.prompt(
        "Look",
        {"type": "resource", "resource": {"uri": f"file://{work}/secrets/a%20b#L1:2", "text": "MARKED"}},
        {"type": "image", "uri": f"file://{work}/secrets/p.png", "mimeType": "image/png", "data": PNG},
    )
    assert "MARKED" not in sim.runs[0].prompt.text
    assert not sim.runs[0].prompt.images
    assert editor.text("agent_thought").count("forbids reading it") == 2


@pytest.mark.slow
async def test_a_line_that_is_no_message_does_not_end_the_agent(sim, daemon, start_editor):
    editor = await start_editor(command=AGENT)
    for line in (
        b"",
        b"not json",
        b"\xff\xfe",
        b"[]",
        b"null",
        b"7",
        b"{}",
        b'{"id": [], "result": 1}',
        b'{"method": {}}',
    ):
        await editor.send_line(line)
    await editor.open()
    request = {"sessionId": editor.session, "prompt": [{"type": "text", "text": "caf\xe9"}]}
    message = {"jsonrpc": "2.0", "id": "latin", "method": "session/prompt", "params": request}
    editor.traffic.append(message)
    await editor.send_line(json.dumps(message, ensure_ascii=False).encode("latin-1"))
    with trio.fail_after(20):
        assert (await editor.until(lambda reply: reply.get("id") == "latin"))["result"]["stopReason"] == "end_turn"
    assert sim.runs[0].text == "caf\ufffd"


@pytest.mark.parametrize("order", [("id", "method", "params"), ("params", "method", "id")])
async def test_a_request_past_the_limit_of_a_line_is_refused_under_its_id(editor, order):
    prompt = [{"type": "image", "mimeType": "image/png", "data": "A" * MAX_LINE_BYTES}]
    fields = {"id": "large", "method": "session/prompt", "params": {"sessionId": editor.session, "prompt": prompt}}
    await editor.send_line(json.dumps({"jsonrpc": "2.0", **{name: fields[name] for name in order}}).encode())
    with trio.fail_after(20):
        reply = await editor.until(lambda reply: "error" in reply)
    assert reply["id"] == "large"
    assert "64 MiB" in reply["error"]["message"]
    await editor.open()
    assert sum("error" in message for message in editor.received) == 1


@pytest.mark.slow
async def test_mcp_servers_are_taken_as_users_write_them(sim, daemon, start_editor):
    editor = await start_editor()
    server = {
        "name": "notes",
        "command": sys.executable,
        "args": [str(Path(__file__).parents[1] / "toolbox/mcp_server.py")],
    }
    await editor.call("session/new", cwd=str(editor.work), mcpServers={})
    await editor.open(servers=[{"name": "odd"}, server])
    await editor.prompt()
    assert "odd is left out" in editor.text("agent_thought")
    assert "add" in str(sim.runs[0].prompt.tools)


async def test_a_bad_request_names_its_field(editor):
    with pytest.raises(Refused, match="In session/prompt, `prompt` is missing"):
        await editor.call("session/prompt", sessionId=editor.session, prompt=None)


@pytest.mark.slow
async def test_a_session_of_another_folder_goes_on_only_if_the_user_agrees(sim, daemon, start_editor, work):
    await daemon.run("run", "--session", "s", "Hello", cwd=work.parent)
    editor = await start_editor(command=AGENT)
    await editor.open("session/load", "s")
    editor.picks = ["reject_once", "allow_once"]
    with pytest.raises(Refused, match=f"works in {work.parent},"):
        await editor.prompt()
    assert len(sim.runs) == 1
    for _ in range(2):
        await editor.prompt()
    assert (await daemon.call("GetSession", session="s"))["cwd"] == str(work)


async def test_a_cancel_ends_the_question_about_another_folder(sim, daemon, start_editor, work, nursery):
    await (await daemon.connect()).turn("Hello", session="s", cwd=str(work.parent))
    editor = await start_editor()
    await editor.open("session/load", "s")

    async def cancel():
        await editor.until("session/request_permission")
        await editor.notify("session/cancel", sessionId="s")

    nursery.start_soon(cancel)
    assert (await editor.prompt())["stopReason"] == "cancelled"
    assert len(sim.runs) == 1


async def test_loading_a_session_again_is_no_yes_to_another_folder(sim, daemon, start_editor, work):
    await (await daemon.connect()).turn("Hello", session="s", cwd=str(work.parent))
    editor = await start_editor()
    await editor.open("session/load", "s")

    async def load_again():
        await editor.until("session/request_permission")
        await editor.open("session/load", "s")

    async with trio.open_nursery() as loading:
        loading.start_soon(load_again)
        assert (await editor.prompt())["stopReason"] == "cancelled"
    assert len(sim.runs) == 1
    assert (await daemon.call("GetSession", session="s"))["cwd"] == str(work.parent)


async def test_approvals_hide_nothing_and_a_delete_has_its_own(sim, editor, work):
    (work / "a").touch()
    editor.picks = ["allow_always", "reject_once", "allow_once"]
    sim.script([Write("b", "x\u202ey\r\n"), Delete("a"), Shell("printf '\\033[32mok\\033[0m' # \u202e שלום"), "Done."])
    await editor.prompt()
    asked = json.dumps(editor.requests("session/request_permission"), ensure_ascii=False)
    assert "\u202e" not in asked
    assert "x<U+202E>y\\r\\n" in asked and "# <U+202E> שלום" in asked
    assert (work / "a").exists()


async def test_colours_and_refusals_by_the_mode_are_shown_in_words(sim, daemon, start_editor):
    editor = await start_editor({})
    await editor.open()
    editor.picks = ["allow_once"]
    sim.script([Shell("printf '\\033[32mok\\033[0m'"), "Done."], [Write("a", "x"), "Done."])
    await editor.prompt()
    assert editor.calls()[0]["content"][0]["content"]["text"] == "```\nok\n```"
    await editor.choose("mode", "ask")
    await editor.prompt()
    assert "a: not allowed in ask mode" in editor.text("agent_thought")


async def test_without_forms_several_options_can_be_chosen(sim, editor):
    editor.picks = ["Yes", "Reject", "Yes"]
    sim.script([Question("Colours?", ["Red", "Green", "Blue"], multiple=True), "{result}"])
    await editor.prompt()
    assert [option in editor.text() for option in ("o1", "o2", "o3")] == [True, False, True]
