import os
import subprocess
import sys
from pathlib import Path

import pytest

from cursord.api.tool_facts import TOOLS
from cursord.toolbox import git as git_module
from cursord.toolbox import project_context
from tests.support.projects import write


@pytest.fixture
def git(work):
    def run(*arguments):
        subprocess.run(["git", "-C", work, *arguments], check=True, capture_output=True)

    run("init", "-b", "trunk")
    return run


def test_instructions_come_from_the_git_root_down(work, git):
    write(work, {"../AGENTS.md": "above", "AGENTS.md": "root", "CLAUDE.md": "twin", "app/CLAUDE.md": "app"})
    assert [rule["content"] for rule in project_context(str(work / "app"))["rules"]] == ["root", "twin", "app"]


def test_the_kinds_of_rule(work):
    headers = {
        "a": "alwaysApply: true\nglobs: *.py",
        "b": "description:\nglobs: *.{ts,tsx}, src/**\nalwaysApply: false",
        "c": 'globs:\n  - "*.rs"\n  - lib/*',
        "d": "description: >-\n  When: you\n  deploy",
        "sub/e": "alwaysApply: false",
    }
    write(work, {f".cursor/rules/{name}.mdc": f"---\n{header}\n---\nBody" for name, header in headers.items()})
    rules = project_context(str(work))["rules"]
    assert {rule["content"] for rule in rules} == {"Body"}
    assert [rule.get("globs") or rule.get("description") or rule.get("manual") for rule in rules] == [
        *(None, ["*.{ts,tsx}", "src/**"], ["*.rs", "lib/*"], "When: you deploy", True)
    ]


def test_skills_and_subagents_of_the_project_and_the_user(work):
    skill = "---\ndescription: {}\n---\nHow".format
    write(Path.home(), {".agents/skills/pdf/SKILL.md": skill("mine"), ".claude/skills/sql/SKILL.md": skill("SQL")})
    write(
        work,
        {
            ".opencode/skills/pdf/SKILL.md": skill("ours"),
            ".claude/agents/a.md": "---\nname: critic\ndescription: Reviews\ntools: Read, Grep\n---\nBe harsh.",
            ".opencode/agent/fixer.md": "---\r\ndescription: 'Fixes'\r\npermission: allow\r\n---\r\nFix.",
        },
    )
    context = project_context(str(work))
    assert [skill["description"] for skill in context["skills"]] == ["ours", "SQL"]
    assert [(agent["name"], agent["prompt"], agent["readOnly"]) for agent in context["subagents"]] == [
        *(("critic", "Be harsh.", True), ("fixer", "Fix.", False))
    ]


def described(work, kind, name, header):
    """What the model is told of one file, and what it and the user are told is wrong with it."""
    write(work, {f".cursor/{kind}/{name}": f"---\n{header}\n---\nBody"})
    warnings = []
    context = project_context(str(work), warnings.append)
    assert all(warning in context["rules"][-1]["content"] for warning in warnings)
    return context[{"agents": "subagents"}.get(kind, kind)][0], warnings


@pytest.mark.parametrize(
    ("header", "globs"),
    [
        ("globs: *.ts # the front end", ["*.ts"]),
        ("globs: {a,b}/*.ts,*.js", ["{a,b}/*.ts", "*.js"]),
        ("globs: {a,b}", ["{a,b}"]),
        ("globs: [*.ts, **/*.js]", ["*.ts", "**/*.js"]),
        ('globs: "*.ts", "*.js"', ["*.ts", "*.js"]),
        ("globs:\n- *.ts\n- '*.js' # old", ["*.ts", "*.js"]),
        ("globs:\n\t- *.ts", ["*.ts"]),
        ("Globs:*.ts\nalwaysApply: No", ["*.ts"]),
        ("globs: *.ts\nalwaysApply: True # always", None),
    ],
)
def test_globs_as_people_write_them(work, header, globs):
    rule, warnings = described(work, "rules", "a.mdc", header)
    assert rule.get("globs") == globs
    assert warnings == []


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"One,\n  two: \\"three\\""', 'One, two: "three"'),
        ("Use when: it's late\n  or early", "Use when: it's late or early"),
        ("For C# and our #1 rule", "For C# and our #1 rule"),
        ("[draft] Notes", "[draft] Notes"),
        ("[draft] Notes [old]", "[draft] Notes [old]"),
        ("`make` help", "`make` help"),
        ("\n  Use when: it is late", "Use when: it is late"),
        ('Lists\nargument-hint: [action] or "all"', "Lists"),
        ("1.10", "1.10"),
        ("", "Body"),
    ],
)
def test_descriptions_as_people_write_them(work, written, meant):
    skill, warnings = described(work, "skills", "a/SKILL.md", f"name: a\ndescription: {written}")
    assert skill["description"] == meant
    assert warnings == []


@pytest.mark.parametrize(
    "line",
    [
        *("readonly: true # note", "readonly: Yes", 'readonly: "true"', "readonly:true", "read_only: true"),
        *("tools: [Read, Grep] # all", "disallowedTools: Write, Edit", "tools:\n  write: false"),
    ],
)
def test_a_read_only_subagent_stays_so(work, line):
    subagent, warnings = described(work, "agents", "a.md", f"description: d\n{line}")
    assert subagent["readOnly"]
    assert warnings == []


@pytest.mark.parametrize(
    "line",
    [
        *(
            "readonly: ture",
            "readonly: [true",
            "readonly = true",
            "  readonly: true",
            "readonly: false\nreadonly: true",
        ),
        *('name: "open', "tools: [Read, Write", "<<<<<<< HEAD", "readonly:\n  value: true"),
    ],
)
def test_a_header_that_cannot_be_read_gives_no_writable_subagent(work, line):
    subagent, (warning,) = described(work, "agents", "a.md", f"description: d\n{line}")
    assert subagent["readOnly"]
    assert "a.md" in warning


def test_links_bring_in_nothing_from_outside_and_no_secret(work, bench):
    private = "---\ndescription: private\n---\nprivate"
    write(work, {"../out/x/SKILL.md": private, "../out/a.md": private, ".env": "private", ".cursor/keep": ""})
    (work / "AGENTS.md").symlink_to("../out/a.md")
    (work / "CLAUDE.md").symlink_to(".env")
    for name in ("rules", "skills", "agents"):
        (work / ".cursor" / name).symlink_to(work.parent / "out")
    assert "private" not in str(project_context(str(work)))
    assert bench()("read", path=".cursor/rules/a.md")["cause"] == "REFUSED"


def test_special_and_huge_files_do_not_hold_up_a_turn(work):
    os.mkfifo(work / "AGENTS.md")
    (work / "CLAUDE.md").write_text("x" * 1_000_000)
    rule, notice = project_context(str(work))["rules"]
    assert "AGENTS.md is left out" in notice["content"]
    assert len(rule["content"]) < 70_000
    assert "The rest is in" in rule["content"]


def test_git_state_has_no_credentials(work, git):
    git("remote", "add", "origin", "https://me:token@example.com/o/r.git")
    write(work, {"é.txt": ""})
    assert project_context(str(work))["git"] == {
        "root": str(work),
        "branch": "trunk",
        "remotes": {"origin": "https://example.com/o/r.git"},
        "status": "## No commits yet on trunk\n?? é.txt\n",
    }


def test_a_repository_cannot_start_a_program(work, git):
    write(work, {"a": "1", ".gitattributes": "* filter=x=y", "../trap": f"#!/bin/sh\ntouch {work.parent}/ran\ncat\n"})
    trap = work.parent / "trap"
    trap.chmod(0o755)
    git("add", ".")
    os.utime(work / "a", (1, 1))
    write(work, {".git/more": f'[filter "x=y"]\nclean = {trap}\nrequired = true\n'})
    git("config", "include.path", "more")
    git("config", "core.fsmonitor", f"{trap} </dev/null")
    (work / ".git/hooks").mkdir(exist_ok=True)
    (work / ".git/hooks/post-index-change").symlink_to(trap)
    assert "A  a\n" in project_context(str(work))["git"]["status"]
    assert not (work.parent / "ran").exists()
    git("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "status")
    assert (work.parent / "ran").exists()


def test_a_large_repository_or_a_missing_git_leaves_the_status_out(work, git, monkeypatch):
    write(work, {"a": "1"})
    git("add", ".")
    monkeypatch.setattr(git_module, "MAX_INDEX_BYTES", 1)
    assert "status" not in project_context(str(work))["git"]
    monkeypatch.setenv("PATH", str(work))
    assert project_context(str(work))["git"] == {"root": str(work), "branch": "trunk"}


def test_the_layout_is_shallow_and_bounded(work):
    write(work, {"README": "", ".env": "", "node_modules/x": "", **{f"src/{n:03}/deep": "" for n in range(100)}})
    layout = project_context(str(work))["layout"]
    assert (layout[:4], len(layout)) == (["README", "node_modules/", "src/", "src/000/"], 80)


def test_the_offer_imports_nothing_heavy(work, git):
    write(work, {".cursorignore": "a", ".cursor/rules/a.mdc": "---\ndescription:\nglobs: *.ts\n---\nBody"})
    script = "import sys; before = set(sys.modules); from cursord.toolbox import Toolbox; Toolbox('.').offer(); "
    script += "print(*set(sys.modules) - before)"
    loaded = subprocess.run([sys.executable, "-c", script], cwd=work, capture_output=True, text=True).stdout.split()
    assert "cursord.toolbox.git" in loaded
    assert not {
        "typing",
        "dataclasses",
        "subprocess",
        "msgspec",
        "tomllib",
        "pathlib",
        "mcp",
        "yaml",
    } & set(loaded)


def test_every_tool_that_the_toolbox_offers_is_implemented(use):
    offered = set(use.box.offer()["capabilities"])
    names = [name for name, facts in TOOLS.items() if offered.intersection(facts.granted_by)]
    assert "shell_input" in names
    assert [name for name in names if "no tool named" in use(name).get("text", "")] == []
