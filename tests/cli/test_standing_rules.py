"""Saving an approval as an allow rule."""

import tomllib

import pytest

from cursord.api.errors import CursordError
from cursord.cli.config_edits import save_rule, with_rule
from cursord.client import Job
from cursord.config.tools import PermissionsConfig
from cursord.sim import Edit
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.requests import PermissionDecision
from tests.support.projects import write

JOB = Job("s", {})


def offered(folder, act, *allow):
    requests = []

    def ask(request, _):
        requests.append(request)
        return PermissionDecision(True)

    act(Permissions(str(folder), PermissionsConfig(allow=allow), yes=False, ask=ask))
    (request,) = requests
    return request.rule


def running(command):
    return lambda permissions: permissions.to_run(command, permissions.cwd, JOB, {})


def changing(verb, name):
    return lambda permissions: permissions.to_change(verb, name, permissions.absolute(name), "", JOB)


@pytest.mark.parametrize(
    ("act", "rule"),
    [
        (running("npm test"), "shell(npm test)"),
        (running("cd src && pytest -q 2>&1 | tail -3"), "shell(pytest -q)"),
        (running("make && make install"), ""),
        (running("rm *"), ""),
        (running("rm '*'"), ""),
        (running("echo ls | sh"), ""),
        (running("rm $(ls)"), ""),
        (running("cd / && pwd"), ""),
        (running("cat .env"), ""),
        (changing("Edit", "a.py"), "write(./a.py)"),
        (changing("Edit", "src/[id].ts"), ""),
        (changing("Delete", "a.py"), ""),
        (changing("Edit", ".env"), ""),
        (changing("Edit", ".cursorignore"), ""),
        (lambda permissions: permissions.to_read("/etc", JOB), ""),
        (lambda permissions: permissions.to_fetch("https://a.test/b", "a.test", JOB), "fetch(a.test)"),
        (lambda permissions: permissions.to_call("github", "get_issue", {}, JOB), "mcp(github/get_issue)"),
        (lambda permissions: permissions.to_call("github", "*", {}, JOB), ""),
    ],
)
def test_the_rule_on_offer_covers_only_what_was_shown(tmp_path, act, rule):
    write(tmp_path, {".env": "", "src/a.py": ""})
    assert offered(tmp_path, act) == rule


def test_no_rule_is_offered_for_a_config_that_the_project_holds(tmp_path, home):
    home.mkdir()
    (home / "config.toml").symlink_to(tmp_path / "config.toml")
    assert offered(tmp_path, running("npm test")) == ""


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Mine.\n[turns]\nmax_steps = 5  # Enough.",
        '[permissions]\ndeny = ["fetch"]\n\n[mcp.a]\ncommand = "a"\n',
        '[permissions]\nallow = [\n  "fetch",  # Docs.\n  "shell(ls)"  # Safe.\n]\n',
        'permissions.deny = ["fetch"]\n[turns]\n',
        'permissions = { deny = ["fetch"] }\n',
    ],
)
def test_the_rest_of_the_config_is_kept(text):
    rule = 'shell(git commit -m "it\'s")'
    after = with_rule(text, rule)
    assert tomllib.loads(after)["permissions"]["allow"][-1] == rule
    assert after.count("#") == text.count("#")
    assert with_rule(after, rule) == after


def test_a_config_that_cannot_be_read_is_left_alone(home):
    write(home, {"config.toml": "[permissions"})
    with pytest.raises(CursordError, match="was left as it is"):
        save_rule("fetch(a.test)")
    assert (home / "config.toml").read_text() == "[permissions"


@pytest.mark.slow
def test_one_key_saves_a_rule_that_holds_at_once_and_later(stage, home):
    write(stage.workspace, {"a": "1\n", "b": "1\n"})
    write(home, {"config.toml": "# Mine.\n"})
    stage.sim.script([Edit("a", "1", "2"), Edit("a", "2", "3"), Edit("b", "1", "2"), "Done."])
    terminal = stage.at_terminal("run", "go")
    for shown, key in [("write(./a)", "s"), ("write(./b)", "n")]:
        terminal.expect(f"s: save the rule {shown}")
        terminal.expect("[y/a/N]")
        terminal.type(key)
    assert terminal.finish() == 0
    stage.sim.script([Edit("a", "3", "4"), "Done."])
    stage.run("run", "again")
    assert [(stage.workspace / name).read_text() for name in "ab"] == ["4\n", "1\n"]
    assert (home / "config.toml").read_text().startswith("# Mine.\n")
