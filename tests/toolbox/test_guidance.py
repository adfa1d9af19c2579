"""Which guidance applies where, and what a slash command becomes."""

import subprocess
from pathlib import Path

import pytest

from cursord.toolbox import project_context
from cursord.toolbox.custom_commands import custom_commands, expand
from tests.support.projects import denying, write


def texts(work):
    return [rule["content"].strip() for rule in project_context(str(work))["rules"]]


@pytest.mark.parametrize("twin", ["Be brief.\r\n", "@AGENTS.md\n", "@./AGENTS.md", "AGENTS.md", None])
def test_a_claude_file_that_only_repeats_the_agents_file_is_not_sent(work, twin):
    write(work, {"AGENTS.md": "Be brief."})
    if twin:
        write(work, {"CLAUDE.md": twin})
    else:
        (work / "CLAUDE.md").symlink_to("AGENTS.md")
    assert texts(work) == ["Be brief."]


def test_instructions_that_lie_deeper_than_the_workspace_are_given_for_all_of_it(work):
    write(work, {".claude/CLAUDE.md": "Be brief."})
    (rule,) = project_context(str(work))["rules"]
    assert Path(rule["path"]).parent == work
    assert ".claude/CLAUDE.md" in rule["content"]


def test_deny_rules_bind_the_users_own_guidance(work):
    own = {".claude/CLAUDE.md": "private", ".claude/commands/a.md": "private", ".claude/agents/a.md": "private"}
    write(Path.home(), own | {".claude/settings.json": denying("Read(~/.claude/**)")})
    assert "private" not in str(project_context(str(work)))
    assert custom_commands(str(work)) == {}


def test_a_cursorrules_link_brings_in_no_secret(work):
    write(work, {".env": "private"})
    (work / ".cursorrules").symlink_to(".env")
    assert "private" not in str(project_context(str(work)))


def test_a_subagent_needs_no_header_but_a_note_in_a_subfolder_is_none(work):
    write(work, {".cursor/agents/critic.md": "# Reviews\nBe harsh.", ".cursor/agents/docs/notes.md": "Notes"})
    assert [(each["name"], each["description"]) for each in project_context(str(work))["subagents"]] == [
        ("critic", "Reviews")
    ]


def test_a_circle_of_links_among_the_skills_ends(work):
    write(work, {".cursor/skills/a/SKILL.md": "---\ndescription: A\n---\nHow"})
    (work / ".cursor/skills/a/again").symlink_to("..")
    (work / ".cursor/skills/self").symlink_to("self")
    assert [skill["description"] for skill in project_context(str(work))["skills"]] == ["A"]


def reached(use, work, path):
    write(work, {path: "x"})
    return [rule.get("content") or rule["description"] for rule in use("read", path=path).get("rules", [])]


@pytest.mark.parametrize(
    ("globs", "path", "applies"),
    [
        ("*.ts", "a/b/c.ts", True),
        ("*.ts", "a/b/c.js", False),
        ("src/**/*.{ts,tsx}", "src/c.tsx", True),
        ("src/*.ts", "lib/src/c.ts", False),
        ("/src/", "src/a/b", True),
        ("*.ts, !*.test.ts", "a.test.ts", False),
    ],
)
def test_a_rule_or_skill_with_globs_waits_for_a_file_that_matches(work, use, globs, path, applies):
    write(work, {".cursor/rules/a.mdc": f"---\nglobs: {globs}\n---\nRule"})
    write(Path.home(), {".agents/skills/a/SKILL.md": f"---\ndescription: Skill\npaths: {globs}\n---\nHow"})
    assert project_context(str(work))["skills"] == []
    assert reached(use, work, path) == ["Rule", "Skill"] * applies


@pytest.mark.parametrize(("glob", "path"), [("app/[id]/*.tsx", "app/[id]/a.tsx"), ("caf\xe9/*", "cafe\u0301/a")])
def test_a_rules_glob_matches_a_name_as_it_is_typed(work, use, glob, path):
    write(work, {".cursor/rules/a.mdc": f"---\nglobs: {glob}\n---\nRule"})
    assert reached(use, work, path) == ["Rule"]


def test_a_command_that_removes_the_workspace_keeps_its_result(work, use):
    result = use("shell", command='rmdir "$PWD"; echo gone')
    assert result["text"] == "gone\n"


def test_the_deeper_instructions_come_last_and_a_manual_rule_does_not_come(work, use):
    files = {"AGENTS.md": "root", "a/AGENTS.md": "a", "a/b/CLAUDE.md": "b"}
    write(work, files | {"a/.cursor/rules/m.mdc": "---\nalwaysApply: false\n---\nmanual"})
    assert reached(use, work, "a/b/c/file") == ["a", "b"]


def test_a_listing_and_a_command_reach_a_folder_too(work, use):
    write(work, {"a/AGENTS.md": "a"})
    assert use("ls", path="a")["rules"][0]["content"] == "a"
    assert use("shell", command="cd a")["rules"][0]["content"] == "a"


def test_a_dependency_or_a_download_gives_no_instructions(work, use):
    subprocess.run(["git", "init", "-q", work], check=True)
    write(work, {".gitignore": "third/", "third/a/AGENTS.md": "theirs", "node_modules/a/AGENTS.md": "theirs"})
    assert reached(use, work, "third/a/file") == []
    assert reached(use, work, "node_modules/a/file") == []


@pytest.mark.parametrize(
    ("written", "model"),
    [
        ("inherit", None),
        ("composer-2.5[fast=false]", "composer-2.5@no-fast"),
        ("composer-2.5[]", "composer-2.5@no-fast"),
        ('"claude-opus-5[effort=max, context=300k]"', "claude-opus-5@effort=max@300k"),
        ("anthropic/claude-opus-5", "claude-opus-5"),
        ("gpt-5.5@high", "gpt-5.5@high"),
    ],
)
def test_a_subagents_model_as_each_program_spells_it(work, written, model):
    write(work, {".cursor/agents/a.md": f"---\nmodel: {written}\n---\nLook."})
    assert project_context(str(work))["subagents"][0].get("model") == model


@pytest.mark.parametrize(
    ("body", "typed", "message"),
    [
        ("Fix.", "/c", "Fix."),
        ("Fix.", "/c this\nand that", "Fix.\n\nthis\nand that"),
        ("Fix $ARGUMENTS.", r"/c it's \1 $1", r"Fix it's \1 $1."),
        ("From $1 to $2.", '/c a "b c"', "From a to b c."),
        ("From $0 to $1.", "/c a b", "From a to b."),
        ("Take $ARGUMENTS[1].", "/c a b", "Take b.\n\na b"),
        ("Under $1.50 or $10: $3", "/c a", "Under $1.50 or $10: $3\n\na"),
        ("See !`touch ran`", "/c", "See !`touch ran`"),
        ("Fix.", "/etc/hosts is odd", "/etc/hosts is odd"),
    ],
)
def test_a_commands_arguments(work, body, typed, message):
    write(work, {".cursor/commands/c.md": body})
    assert expand(typed, str(work)) == message


def test_a_manual_skill_is_only_a_command_and_a_hidden_one_only_a_skill(work):
    skill = "---\ndescription: {}\n{}\n---\nRun ${{CLAUDE_SKILL_DIR}}/go".format
    write(Path.home(), {".cursor/skills/ship/SKILL.md": skill("Farther", "")})
    write(work, {".claude/skills/ship/SKILL.md": skill("Ships", "disable-model-invocation: true")})
    write(work, {".claude/skills/lore/SKILL.md": skill("Lore", "user-invocable: false")})
    assert [each["description"] for each in project_context(str(work))["skills"]] == ["Lore"]
    assert list(custom_commands(str(work))) == ["ship"]
    assert expand("/ship", str(work)).startswith(f"Run {work}/.claude/skills/ship/go")


def test_a_manual_rule_comes_by_its_name(work):
    write(work, {".cursor/rules/style.mdc": "---\nalwaysApply: false\n---\nUse tabs."})
    assert expand("Tidy up, by @style.", str(work)).endswith("Use tabs.")
    assert expand("Write to me@style", str(work)) == "Write to me@style"
