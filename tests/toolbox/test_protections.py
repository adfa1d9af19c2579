import itertools
import json
import random
import subprocess
from pathlib import Path

import pytest

from cursord.toolbox import project_context
from cursord.toolbox.ignore_files import IgnoreFile
from cursord.toolbox.protections import Protections
from cursord.toolbox.requests import PermissionDecision
from tests.support.projects import denying, write


def refused(result):
    return result.get("cause") == "REFUSED"


def found(result):
    return [entry["path"] for entry in result["listing"]["entries"]]


@pytest.mark.parametrize(
    ("rule", "covered", "free"),
    [
        ("Read(.env*)", "app/.ENV.prod", "env"),
        ("Read(./a.txt)", "a.txt", "app/a.txt"),
        ("Read(/app/**)", "app/x/a", "lib/app/a"),
        ("Read(/{work}/a)", "a", "b"),
        ("Read({work}/a)", "a", "b"),
        ("Read(//**/*.sql)", "app/a.sql", "a.py"),
        ("Read(~/notes/*.md)", "~/notes/a.md", "notes/a.md"),
        ("Read($HOME/notes)", "~/notes/a.md", "notes/a.md"),
        ("Read(data/)", "app/data/a", "database"),
        ("Read(conf\\keys.txt)", "conf/keys.txt", "keys.txt"),
        (' read ( "caf\xe9" ) ', "cafe\u0301/a", "cafe/a"),
        ("Grep(vault/**)", "vault/a", "a"),
        ("Read(Shot at 9 AM.png)", "Shot at 9\u202fAM.png", "Shot.png"),
        ("Read(app/[id]/**)", "app/[id]/a", "app/id/a"),
        ("Read(work)", "work/a", "a"),
        ("Read(**/work/**)", "work/a", "a"),
    ],
)
def test_path_rules_of_other_programs(work, rule, covered, free):
    write(work, {".claude/settings.json": denying(rule.format(work=work))})
    protections = Protections(str(work))
    assert protections.denial([str(work / Path(covered).expanduser())])
    assert not protections.on_file("write", [str(work / free)])


@pytest.mark.parametrize(
    ("rule", "action", "covered", "free"),
    [
        ("Shell(rm)", "shell", "rm a", "rmdir a"),
        ("Shell(curl:*)", "shell", "curl a", "wget a"),
        ("Shell(git:push *)", "shell", "git push origin", "git pull"),
        ("Bash(git push:*)", "shell", "git push", "git pull"),
        ("Bash(npm run db:*)", "shell", "npm run db:drop", "npm run test"),
        ("WebFetch(domain:*.example.com)", "fetch", "a.Example.com.", "example.org"),
        ("fetch(https://b\xfccher.example:8443/a)", "fetch", "xn--bcher-kva.example", "example"),
        ("Mcp(github:delete_repo)", "mcp", "github/delete_repo", "github/get_repo"),
        ("Mcp(github, delete_*)", "mcp", "github/delete_repo", "gitlab/delete_repo"),
        ("Mcp(*:drop)", "mcp", "db/drop", "db/read"),
        ("mcp__my_db", "mcp", "my.db/read", "my/read"),
        ("mcp__github__*", "mcp", "github/a", "git/a"),
    ],
)
def test_other_rules_of_other_programs(work, rule, action, covered, free):
    write(Path.home(), {".cursor/cli-config.json": denying(rule)})
    protections = Protections(str(work))
    assert not protections.on(action, covered).asks
    assert not protections.on(action, free)


def test_one_slash_of_claude_codes_does_not_cover_the_folder_that_holds_the_project(work):
    top = work.parts[1]
    write(work, {".claude/settings.json": denying(f"Read(/{top}/**)")})
    protections = Protections(str(work))
    assert protections.denial([f"{work}/{top}/a"])
    assert not protections.denial([f"{work}/a"])


def test_our_own_rules_take_the_same_spellings_and_spare_the_workspaces_ancestors(bench, work):
    use = bench(yes=True, deny=["mcp(github:delete_repo)", "write(work)"])
    assert Protections(str(work)).on("mcp", "github/delete_repo")
    assert not refused(use("write", path="a", content="x"))
    assert refused(use("write", path="work/a", content="x"))


@pytest.mark.parametrize("variable", ["CURSOR_CONFIG_DIR", "XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR"])
def test_settings_are_found_where_a_variable_has_moved_them(work, monkeypatch, variable):
    name = {"CURSOR_CONFIG_DIR": "cli-config.json", "XDG_CONFIG_HOME": "cursor/cli-config.json"}
    write(work.parent / "moved", {name.get(variable, "settings.json"): denying("Shell(rm)")})
    monkeypatch.setenv(variable, str(work.parent / "moved"))
    assert Protections(str(work)).on("shell", "rm a")


def test_the_projects_files_hold_in_its_subfolders_and_allow_nothing(bench, work):
    settings = {"permissions": {"allow": ["Bash", "Read(//**)"], "deny": ["Read(app/b)"]}}
    write(work, {".git/HEAD": "", ".cursorignore": "/app/a\n", ".claude/settings.json": json.dumps(settings)})
    write(work, {"app/.cursorignore": "!a\n", "app/a": "", "app/b": "", "app/c": "", "d": ""})
    use = bench(cwd=work / "app")
    assert found(use("ls")) == [".cursorignore", "c"]
    assert refused(use("read", path="../d"))
    assert refused(use("shell", command="true"))


@pytest.mark.parametrize("rule", ["Bash(rm", "Bash rm", "Bash(run_in_background:true)"])
def test_an_unclear_rule_makes_its_tool_ask_whatever_allows_it(bench, work, rule):
    write(work, {".claude/settings.json": denying(rule)})
    use = bench(PermissionDecision(True), yes=True, allow=["shell"])
    use("write", path="a", content="x")
    use("shell", command="true")
    (request,) = use.asked
    assert rule in request.title


@pytest.mark.parametrize("text", ["{", "[]", '{"permissions": ["deny"]}', denying(7), '{"deny": [], "deny": []}'])
def test_a_file_that_cannot_be_read_makes_every_tool_ask(bench, work, text):
    write(work, {".cursor/cli.json": text, "a": "x"})
    use = bench(yes=True, allow=["read", "write", "shell", "fetch"])
    for tool in ("read", "write", "grep", "ls", "shell", "fetch"):
        assert refused(use(tool, path="a", pattern="x", content="", command="true", url="http://127.0.0.1:1/"))
    assert found(bench(PermissionDecision(True))("grep", pattern="x")) == ["a"]


def test_an_ask_rule_asks_although_the_user_allowed_changes(bench, work):
    write(work, {".claude/settings.json": '{"permissions": {"ask": ["Edit(*.lock)", "Read(b)"]}}', "b": "x"})
    use = bench(PermissionDecision(True, remember=True))
    for path in ("a", "c", "a.lock"):
        use("write", path=path, content="")
    assert [request.title.split()[1] for request in use.asked] == ["a", "a.lock"]
    assert found(use("grep", pattern="^x")) == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_people_save_them(work, encoding):
    text = '// Ours\r\n{"Permissions": {"deny": ["Read(//**/b)", /* and */ "Bash(rm)",],},}'
    (work / ".cursor").mkdir()
    (work / ".cursor/cli.json").write_text(text, encoding)
    (work / ".cursorignore").write_text("a\r\n  ./c/  # keys\r\nd\\e\r\n", encoding)
    protections = Protections(str(work))
    assert all(protections.denial([f"{work}/{name}"]) for name in ("a", "b", "c/x", "d/e"))
    assert protections.unclear_rules == []


def test_a_line_of_cursorignore_that_cannot_be_read_makes_reading_ask(bench, work):
    (work / ".cursorignore").write_bytes(b"# r\xe9sum\xe9s\n")
    assert not refused(bench()("ls"))
    (work / ".cursorignore").write_bytes(b"r\xe9sum\xe9s\n")
    assert refused(bench()("ls"))


def test_ignore_patterns_mean_what_they_mean_to_git(work):
    folders = [steps for depth in range(3) for steps in itertools.product("ab", repeat=depth)]
    files = ["/".join([*steps, name]) for steps in folders for name in ("x.py", "y")]
    write(work, dict.fromkeys(files, ""))
    subprocess.run(["git", "init", "-q", work], check=True)
    patterns = ["*", "*/", "**", "/*", "a", "a/", "/a", "a/*", "a/**", "a/**/", "a/b", "**/b", "*.py", "a/**/y", "y "]
    patterns += ["[^a]", "[a-b]/x.p?", "a**/y", "{a,b}", "\\y", "**/"]
    chance = random.Random(1)
    for _ in range(100):
        lines = [chance.choice(patterns), *(chance.choice(["", "!"]) + chance.choice(patterns) for _ in range(3))]
        (work / ".gitignore").write_text("\n".join(lines))
        by_git = subprocess.run(["git", "check-ignore", *files], cwd=work, capture_output=True, text=True).stdout
        ours = IgnoreFile(str(work), lines)
        assert [name for name in files if ours.ignores(f"{work}/{name}")] == by_git.split(), lines


def test_a_new_protection_holds_from_the_next_turn(use, work):
    write(work, {"a": "x"})
    assert not refused(use("read", path="a"))
    write(work, {".cursorignore": "a"})
    use.box.offer()
    assert refused(use("read", path="a"))


def test_protections_cannot_be_changed_unasked(bench, work):
    write(work, {"shared/list": "a\n", "kit/settings.json": denying("Read(b)")})
    (work / ".cursorignore").symlink_to("shared/list")
    (work / ".claude").symlink_to("kit")
    use = bench(yes=True, allow=["write(shared)", f"write({work})"])
    for path in (".cursorignore", "shared/list", "kit/settings.json", "kit/settings.local.json", "x/.CursorIgnore"):
        assert refused(use("write", path=path, content=""))
    assert refused(use("delete", path=".cursorignore"))
    assert refused(use("delete", path=".claude"))
    assert refused(use("shell", command="echo >./.cursorignore"))
    assert not refused(use("write", path="kit/notes.md", content=""))


def test_a_command_that_would_print_a_protected_file_asks(bench, work):
    write(work, {".cursorignore": "dist/", "dist/a": "", ".env": "", "b": ""})
    use = bench(allow=["shell(cat *)"])
    assert [refused(use("shell", command=f"cat {name}")) for name in ("b", ".env", ".e*")] == [False, True, True]
    assert refused(bench(yes=True)("shell", command="cat dist/a"))
    assert not refused(bench(yes=True)("shell", command="rm -r dist"))


PLAIN_USES = ["head -3 <.env", "grep KEY '.env'", "cat .env*", "cd app && cat id_rsa", "cat .env.example 1>.env"]
OTHER_USES = [". ./.env", "ls .env", "grep -q .env b", "grep -c '.*' b", "cat .env.example >new.env", "cat b 2>&1"]


def test_a_command_that_would_plainly_print_or_overwrite_a_secret_file_asks(bench, work):
    write(work, dict.fromkeys([".env", ".env.example", "app/id_rsa", "b"], ""))
    use = bench(yes=True)
    assert [line for line in PLAIN_USES + OTHER_USES if refused(use("shell", command=line))] == PLAIN_USES
    assert not refused(bench(yes=True, allow=["read(.env)"])("shell", command="cat .env"))
    assert not refused(bench(yes=True, allow=["write(.env)"])("shell", command="echo >.env"))


SECRET = [".env", "a/.env.production", "prod.env", "id_ed25519", "example.com.key", "a.pem", ".npmrc", "a/.aws/config"]
ORDINARY = [
    ".env.example",
    "example.env",
    "id_rsa.pub",
    "b/.env/bin/activate",
    "env.py",
    "secrets.py",
    ".gitattributes",
]


def test_files_that_by_convention_hold_secrets_ask(use, work):
    write(work, dict.fromkeys(SECRET + ORDINARY, "key"))
    assert [name for name in SECRET + ORDINARY if refused(use("read", path=name))] == SECRET
    assert all(refused(use("write", path=name, content="")) for name in SECRET)
    assert sorted(found(use("grep", pattern="key"))) == sorted(ORDINARY)
    assert ".env" in found(use("ls"))


def test_a_rule_that_says_where_or_an_answer_opens_a_secret_file(bench, work):
    write(work, {".env": "key", "a.pem": "key"})
    use = bench(allow=["read(.env)", "read(**)"])
    assert use("read", path=".env")["text"] == "key"
    assert found(use("grep", pattern="key")) == [".env"]
    assert found(bench(PermissionDecision(True))("grep", pattern="key", path="a.pem")) == ["a.pem"]


def test_the_home_folders_dotfiles_are_outside_unless_the_workspace_is_among_them(bench):
    home = Path.home()
    write(home, {".bashrc": "key", ".config/nvim/init.lua": "key", "app/.gitattributes": "key", "dots/zshrc": ""})
    (home / ".zshrc").symlink_to("dots/zshrc")
    use = bench(yes=True, cwd=home)
    assert all(refused(use("write", path=name, content="")) for name in (".bashrc", ".zshrc", ".profile"))
    assert found(use("grep", pattern="key")) == ["app/.gitattributes"]
    assert found(use("glob", pattern="*.lua")) == []
    assert found(bench(cwd=home / ".config/nvim")("grep", pattern="key")) == ["init.lua"]


def test_git_status_leaves_out_ignored_names_however_git_would_quote_them(work):
    subprocess.run(["git", "init", "-q", work], check=True)
    write(work, {".cursorignore": "*.cv\nvault/\n.cursorignore", 'a "b".cv': "", "vault/x": "", "c": ""})
    assert project_context(str(work))["git"]["status"].splitlines()[1:] == ["?? c"]
