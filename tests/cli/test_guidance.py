"""The set-up that a user of Cursor or Claude Code already has, against the commands as processes."""

import json
import subprocess
from pathlib import Path

import pytest

from cursord.sim import Fault, Read, Subagent, Write
from tests.support.projects import denying, write

CHANNELS = ["agent", "inference"]


def headed(body, **fields):
    return "---\n" + "".join(f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items()) + f"---\n{body}"


def runs(stage, channel):
    return stage.sim.runs if channel == "agent" else stage.sim.inferences


def run(stage, *arguments, **options):
    done = stage.run("run", *arguments, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.fixture(autouse=True)
def repository(stage):
    subprocess.run(["git", "init", "-q", stage.workspace], check=True)
    stage.sim.inferences.clear()
    stage.sim.switches.inference_enabled = True


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_subfolders_guidance_comes_once_when_work_reaches_there(stage, channel):
    files = {
        "AGENTS.md": "ROOT-RULE",
        "top.txt": "x",
        "api/AGENTS.md": "API-RULE",
        "api/.cursor/rules/sql.mdc": headed("SQL-RULE", globs="db/*.sql"),
        "api/.cursor/rules/private.mdc": headed("PRIVATE-RULE", alwaysApply="true"),
        "api/.agents/skills/migrate/SKILL.md": headed("How", description="MIGRATE-SKILL"),
        "api/a.py": "x",
        "api/db/a.sql": "x",
        "web/AGENTS.md": "WEB-RULE",
        ".cursorignore": "private.mdc",
    }
    write(stage.workspace, files)
    seen = []

    def model(prompt):
        seen.append(prompt)
        return [*map(Read, ["top.txt", "api/a.py", "api/db/a.sql"]), "Done."][prompt.step]

    stage.sim.model = model
    run(stage, "-s", "s", "--channel", channel, "Go.")

    marks = ["ROOT-RULE", "API-RULE", "MIGRATE-SKILL", "SQL-RULE", "WEB-RULE", "PRIVATE-RULE"]
    assert [[prompt.text.count(mark) for mark in marks] for prompt in seen] == [
        [1, 0, 0, 0, 0, 0],
        [1, 0, 0, 0, 0, 0],
        [1, 1, 1, 0, 0, 0],
        [1, 1, 1, 1, 0, 0],
    ]
    assert [result.text for result in seen[-1].results if "RULE" in result.text] == []
    assert "API-RULE" not in stage.run("sessions", "show", "s").stdout


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_rule_with_globs_reaches_the_model_when_work_reaches_a_file_that_matches(stage, channel):
    write(stage.workspace, {".cursor/rules/a.mdc": headed("SQL-RULE", globs="*.sql"), "a.sql": "x"})
    stage.sim.script([Read("a.sql"), "Done."])
    run(stage, "--channel", channel, "Go.")
    steers = runs(stage, channel)[-1].prompt.texts("steer")
    assert ["SQL-RULE" in steer for steer in steers] == [True]


@pytest.mark.slow
def test_the_rules_for_a_mentioned_file_go_with_it_once(stage):
    rules = {"api/AGENTS.md": "API-RULE", ".cursor/rules/a.mdc": headed("SQL-RULE", globs="*.sql")}
    write(stage.workspace, {**rules, "api/a.sql": "x", "api/b.sql": "x", "web/AGENTS.md": "WEB-RULE"})
    terminal = stage.at_terminal("chat", "Compare @api/a.sql and @api/b.sql")
    terminal.expect("% of ")
    assert [stage.sim.runs[0].text.count(mark) for mark in ("API-RULE", "SQL-RULE", "WEB-RULE")] == [1, 1, 0]


def test_a_rule_is_told_again_only_if_it_changed_or_was_summarised_away(stage):
    write(stage.workspace, {"api/AGENTS.md": "API-RULE", "api/a": "x"})
    stage.sim.script([Read("api/a"), "Done."])

    def steers_in_a_turn():
        run(stage, "-s", "s", "Go.")
        return len(stage.sim.runs[-1].steers)

    assert steers_in_a_turn() == 1
    assert steers_in_a_turn() == 0
    write(stage.workspace, {"api/AGENTS.md": "NEW-RULE"})
    assert steers_in_a_turn() == 1
    stage.run("chat", "-s", "s", input="/compact\n")
    assert steers_in_a_turn() == 1


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_rule_outlives_a_broken_stream(stage, channel):
    write(stage.workspace, {"api/AGENTS.md": "API-RULE"})
    stage.sim.script([Write("api/new", "x"), Fault("reset"), "Done."])
    run(stage, "--yes", "--channel", channel, "Go.")
    assert len(runs(stage, channel)) == 2
    assert runs(stage, channel)[-1].prompt.text.count("API-RULE") == 1


@pytest.mark.parametrize("channel", CHANNELS)
def test_instructions_and_skills_of_the_user_and_the_project_reach_the_model(stage, channel):
    own = {".claude/CLAUDE.md": "MINE-1", ".cursor/rules/a.mdc": headed("MINE-2", alwaysApply="true")}
    own[".codex/skills/team/pdf/SKILL.md"] = headed("PDF-BODY", description="PDF-SKILL")
    write(Path.home(), own)
    files = {"AGENTS.md": "OURS-1", "CLAUDE.md": "@AGENTS.md\nOURS-2", ".cursorrules": "OURS-3"}
    write(stage.workspace, files | {".cursor/rules/notes.md": "NOT-A-RULE"})
    stage.sim.script([Read(str(Path.home() / ".codex/skills/team/pdf/SKILL.md")), "Done."])
    run(stage, "--channel", channel, "Go.")
    text = runs(stage, channel)[-1].prompt.text
    assert {text.count(mark) for mark in ("MINE-1", "MINE-2", "OURS-1", "OURS-2", "OURS-3", "PDF-BODY")} == {1}
    assert "SKILL.md: PDF-SKILL" in text
    assert "NOT-A-RULE" not in text


@pytest.mark.parametrize("channel", CHANNELS)
def test_a_subagent_has_its_own_model_unless_that_is_unknown_or_needs_max_mode(stage, channel):
    models = {"own": "gpt-5.5[effort=high,fast=true]", "unknown": "nonesuch", "dear": "gpt-5.5[context=1m]"}
    write(stage.workspace, {f".cursor/agents/{name}.md": headed("Look.", model=each) for name, each in models.items()})
    stage.sim.script([*(Subagent(f"Task {name}", name) for name in models), "Done."], when={"Task": ["Seen."]})
    done = run(stage, "--channel", channel, "--model", "composer-2.5", "Go.")
    _, *children = (each.request.requested_model for each in runs(stage, channel))
    assert [child.model_id for child in children] == ["gpt-5.5", "composer-2.5", "composer-2.5"]
    assert {"high", "true"} <= {parameter.value for parameter in children[0].parameters}
    assert "The subagent unknown runs on composer-2.5. Your account has no model named 'nonesuch'" in done.stderr
    assert "needs Max Mode" in done.stderr


COMMANDS = {
    ".cursor/commands/review.md": "Review $ARGUMENTS closely.",
    ".claude/commands/git/spec.plan.md": headed("Plan it.", description="Makes a plan"),
    ".cursor/commands/help.md": "Not the built-in one.",
    ".cursor/commands/private.md": "PRIVATE",
    ".cursor/cli.json": denying("Read(private.md)"),
}


def test_run_takes_a_command_with_arguments_and_what_is_piped_in_follows(stage):
    write(stage.workspace, COMMANDS)
    run(stage, "/review", "a.py", input="a diff")
    assert stage.sim.runs[-1].text == "Review a.py closely.\n\na diff"
    run(stage, "/private")
    assert stage.sim.runs[-1].text == "/private"


def test_chat_takes_commands_and_its_own_come_first(stage):
    write(stage.workspace, COMMANDS)
    done = stage.run("chat", input="/review a.py\n/git:spec.plan now\n/help\n")
    assert [each.text for each in stage.sim.runs] == ["Review a.py closely.", "Plan it.\n\nnow"]
    assert "Makes a plan" in done.stderr
    assert "private" not in done.stderr


def test_chat_offers_a_command_as_it_is_typed(stage):
    write(stage.workspace, COMMANDS)
    terminal = stage.at_terminal("chat")
    terminal.expect("context unknown")
    terminal.type("/git")
    terminal.expect("/git:spec.plan")
    terminal.expect("Makes a plan")
    terminal.process.terminate()
    terminal.finish()


def test_doctor_names_what_applies_and_what_does_not(stage):
    files = {
        ".cursorrules": "x",
        ".cursor/rules/old.md": "x",
        ".claude/agents/critic.md": "x",
        ".agents/skills/pdf/SKILL.md": headed("x", description="x"),
        ".cursor/mcp.json": json.dumps({"mcpServers": {"theirs": {"command": "x"}}}),
    }
    write(stage.workspace, files | COMMANDS)
    write(Path.home(), {".cursor/mcp.json": json.dumps({"mcpServers": {"mine": {"command": "x"}}})})
    findings = {}
    for finding in json.loads(stage.run("doctor", "--json").stdout)["findings"]:
        findings.setdefault(finding["subject"], []).append(finding["text"])
    assert findings["Rules"] == [str(stage.workspace.resolve() / ".cursorrules")]
    assert findings["Skills"] == ["pdf"]
    assert findings["Subagents"] == ["critic"]
    assert findings["Commands"] == ["/git:spec.plan, /help, /pdf, /review"]
    assert findings["MCP servers"][0].startswith("mine (")
    old, theirs = findings["Not honoured"]
    assert "old.md" in old
    assert "not trusted, so theirs" in theirs
