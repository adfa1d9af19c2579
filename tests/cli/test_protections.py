"""The user's protections, against `cursord run` and `cursord doctor` as processes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from cursord.sim import Edit, Exec, Glob, Grep, Ls, Mcp, Read, Shell, WebFetch, Write
from tests.support.projects import denying, write

MARK = "planted-4f9c"
SERVER = str(Path(__file__).parents[1] / "toolbox/mcp_server.py")
PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def configure(home, **permissions):
    write(
        home, {"config.toml": "[permissions]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in permissions.items())}
    )


def sent(stage):
    return b"".join(message.SerializeToString() for run in stage.sim.runs for message in run.received)


def results(stage):
    return [result.text for result in stage.sim.runs[-1].prompt.results]


def reading_calls(files, folders):
    """Every exec that can bring back a file's text or name."""
    calls = []
    for path in files:
        edit = {"path": path, "edits": [{"oldText": "key", "newText": "lock"}]}
        calls += [Read(path), Edit(path, "key", "lock"), Exec("pi_read_args", {"path": path})]
        calls += [Exec("pi_edit_args", edit), Exec("redacted_read_args", {"path": path}), Grep("key", path)]
    for path in folders:
        calls += [Ls(path), Glob("**/*", path), Exec("pi_ls_args", {"path": path})]
        calls += [Grep("key", path, output_mode=mode) for mode in ("content", "count", "files_with_matches")]
        calls += [Exec(kind, {"path": path, "pattern": pattern}) for kind, pattern in PI_SEARCHES]
    return calls


PI_SEARCHES = [("pi_grep_args", "key"), ("pi_find_args", "*")]


@pytest.mark.parametrize("engine", ["scanner", pytest.param("ripgrep", marks=pytest.mark.interop)])
def test_planted_secrets_reach_neither_the_wire_nor_the_state_folder(stage, home, monkeypatch, engine):
    work = stage.workspace.resolve()
    monkeypatch.setenv("HOME", str(work))
    subprocess.run(["git", "init", "-q", work], check=True)
    if engine == "scanner":
        (home.parent / "git").symlink_to(subprocess.getoutput("command -v git"))
        monkeypatch.setenv("PATH", str(home.parent))
    configure(home, deny=["read(own*)"])
    settings = {
        ".cursorignore": "ignored/\nplanted-*\nprivate*\n",
        "app/.cursorignore": "nested.txt\n",
        ".cursor/cli.json": denying("Read(cursor/**)"),
        ".cursor/cli-config.json": denying("Read(**/*.user)"),
        ".claude/settings.json": denying("Read(./claude)"),
        ".claude/settings.local.json": denying("Read(~/local.txt)"),
    }
    denied = ["ignored/a", "app/nested.txt", "cursor/a", "app/a.user", "claude/a", "local.txt", "own.txt"]
    conventional = [".env", "app/.env.local", "app/id_rsa", "app/tls.pem", "app/.npmrc", ".ssh/work", ".bashrc"]
    named = [MARK, f"app/{MARK}", *(f"{folder}/x{MARK}" for folder in ("ignored", "cursor", "claude", ".ssh", "own"))]
    guidance = [".cursor/rules/private.mdc", ".cursor/skills/private/SKILL.md", ".cursor/agents/private.md"]
    secret = f"---\ndescription: {MARK}\n---\nkey = {MARK}\n"
    write(work, settings | dict.fromkeys([*denied, *conventional, *named, *guidance, "ignored/a.md"], secret))
    write(work, {"app/plain.txt": "key = in-the-open\n", "app/.env.example": "key = an-example\n"})
    links = {"to-ignored": "ignored/a", "to-env": ".env", "to-folder": "ignored", "AGENTS.md": "ignored/a.md"}
    for name, target in links.items():
        (work / name).symlink_to(target)
    subprocess.run(["git", "-C", work, "add", "."], check=True)

    files = [*denied, *conventional, "to-ignored", "to-env", "to-folder/a", "app/../ignored/a", "app/plain.txt"]
    folders = [".", "app", "ignored", "cursor", "claude", ".ssh", "to-folder"]
    calls = reading_calls(files, folders)
    stage.sim.script([calls, "Done."])
    assert stage.run("run", "look", "--yes").stdout == "Done.\n"

    assert len(results(stage)) == len(calls)
    stored = b"".join(path.read_bytes() for path in stage.daemon.home.rglob("*") if path.is_file())
    for place in (sent(stage), stored):
        assert b"in-the-open" in place
        assert b"an-example" in place
        assert MARK.encode() not in place
    assert all((work / name).read_text() == secret for name in denied + conventional)


def test_other_programs_deny_lists_bind_commands_and_cannot_be_lifted(stage):
    files = {".cursor/cli.json": denying("Shell(touch)"), ".claude/settings.json": denying("Bash(mkdir:*)")}
    write(stage.workspace, files)
    lifts = [Edit(".cursor/cli.json", "touch", "other"), Write(".cursorignore", "!*"), Shell("rm -r .claude")]
    stage.sim.script([*lifts, Shell("touch a"), Shell("mkdir b"), Shell("echo fine"), "Done."])
    assert "5 tool calls were refused" in stage.run("run", "go", "--yes").stderr
    assert {str(path.relative_to(stage.workspace)) for path in stage.workspace.rglob("*")} == {
        *files,
        ".cursor",
        ".claude",
    }
    assert all((stage.workspace / name).read_text() == text for name, text in files.items())
    assert "fine" in results(stage)[-1]


def test_a_faulty_settings_file_makes_tools_ask_and_hooks_are_reported(stage):
    hooks = json.dumps({"version": 1, "hooks": {"beforeShellExecution": [{"command": "touch ran"}]}})
    write(stage.workspace, {".claude/settings.json": '{"permissions": {"deny": [', ".cursor/hooks.json": hooks})
    write(stage.workspace, {MARK: "text"})
    stage.sim.script([Glob("*"), Shell("touch made"), "Done."])
    done = stage.run("run", "go", "--yes")
    assert "2 tool calls were refused" in done.stderr
    assert "settings.json" in done.stderr
    assert "does not run the hooks" in done.stderr
    assert MARK.encode() not in sent(stage)
    assert not {"ran", "made"} & set(os.listdir(stage.workspace))


def test_a_denied_host_is_not_fetched_by_cursor_either(stage):
    write(stage.workspace, {".claude/settings.json": denying("WebFetch(domain:*.example.com)")})
    stage.sim.script(
        [WebFetch("https://a.example.com/", "from-a"), WebFetch("https://example.org/", "from-b"), "Done."]
    )
    assert "1 tool call was refused" in stage.run("run", "go", "--yes").stderr
    assert ["from-" in text for text in results(stage)] == [False, True]


def test_yes_does_not_let_a_command_plainly_do_what_a_file_tool_may_not(stage):
    files = {".env": f"KEY={MARK}", "a.lock": "locked", ".claude/settings.json": denying("Edit(*.lock)")}
    write(stage.workspace, files)
    stage.sim.script([Read(".env"), Shell("cat .env"), Shell("echo A=1 >.env"), Shell("echo x >> a.lock"), "Done."])
    assert "4 tool calls were refused" in stage.run("run", "go", "--yes").stderr
    assert MARK.encode() not in sent(stage)
    assert {name: (stage.workspace / name).read_text() for name in files} == files


def test_an_ignored_picture_is_not_attached(stage):
    write(stage.workspace, {".cursorignore": "scan.png\n"})
    (stage.workspace / "scan.png").write_bytes(PNG)
    (stage.workspace / "link.png").symlink_to("scan.png")
    done = stage.run("run", "look", "--image", "link.png")
    assert done.returncode
    assert ".cursorignore" in done.stderr
    assert stage.sim.runs == []


def test_rules_hold_however_a_command_is_spelled(stage, home):
    configure(home, allow=["shell(git diff *)", "shell(rm *)", "shell(ls *)"], deny=["shell(rm -rf *)"])
    write(stage.workspace, {"kept/a": ""})
    refused = ["rm -fr kept", "rm -r -f kept", "git diff --output=made", "ls 2>|made", "ls && touch made"]
    allowed = f"cd {stage.workspace} && ls kept 2>&1 | tail -3"
    stage.sim.script([*map(Shell, [*refused, allowed]), "Done."])
    assert "5 tool calls were refused" in stage.run("run", "go").stderr
    assert os.listdir(stage.workspace) == ["kept"]
    assert "no rule allows `touch made`" in results(stage)[-2]
    assert "Refused" not in results(stage)[-1]


def test_headers_are_read_as_meant_and_a_faulty_one_is_reported(stage):
    headers = {"noted": "readonly: true # only looks", "broken": 'name: "open\ntools: [Read', "plain": "model: fast"}
    files = {f".cursor/agents/{name}.md": f"---\ndescription: d\n{text}\n---\nGo." for name, text in headers.items()}
    write(stage.workspace, files)
    assert "broken.md" in stage.run("run", "hello").stderr
    (context,) = stage.sim.runs[-1].contexts
    assert [bool(agent.permission_mode) for agent in context.custom_subagents] == [True, True, False]
    assert "broken.md" in stage.sim.runs[-1].prompt.text


@pytest.mark.interop
def test_ripgrep_searches_a_repository_whose_parent_ignores_everything(stage):
    write(stage.workspace, {".gitignore": "*\n", "app/a.py": "needle\n"})
    subprocess.run(["git", "init", "-q", stage.workspace / "app"], check=True)
    stage.sim.script([Grep("needle"), Glob("*.py"), "Done."])
    stage.run("run", "look", cwd=stage.workspace / "app")
    assert ["a.py" in text for text in results(stage)] == [True, True]


@pytest.mark.slow
def test_a_denied_mcp_tool_is_not_called_however_its_rule_is_spelled(stage, home):
    configure(home, deny=["mcp(notes:add)"])
    with (home / "config.toml").open("a") as config:
        config.write(f"[mcp.notes]\ncommand = {json.dumps(sys.executable)}\nargs = [{json.dumps(SERVER)}]\n")
    stage.sim.script([Mcp("add", {"a": 1, "b": 2}, "notes"), "Done."])
    stage.run("run", "add", "--yes")
    assert "A rule forbids it" in results(stage)[0]


def test_doctor_lists_what_is_in_force_and_what_is_not_honoured(stage):
    claude = {"permissions": {"deny": ["Read(.env*)", "Agent(Explore)", "Bash(rm"], "allow": ["Bash"]}}
    hooks = {"hooks": {"beforeReadFile": [{"command": "x"}]}}
    write(stage.workspace, {".cursorignore": "a\n", ".vscode/mcp.json": "{}", ".cursor/hooks.json": json.dumps(hooks)})
    write(Path.home(), {".claude/settings.json": json.dumps(claude)})
    findings = json.loads(stage.run("doctor", "--json").stdout)["findings"]
    expected = {
        "Protection": ["Read(.env*)", ".cursorignore", "secrets"],
        "Not honoured": ["Agent(Explore)", "allow rules", "beforeReadFile", "mcp.json"],
        "Unclear setting": ["Bash(rm"],
    }
    for subject, words in expected.items():
        text = " ".join(finding["text"] for finding in findings if finding["subject"] == subject)
        assert [word for word in words if word not in text] == []
