from pathlib import Path

import pytest

from cursord.api.errors import CursordError
from cursord.toolbox.requests import PermissionDecision


def refused(result):
    return result.get("cause") == "REFUSED"


@pytest.fixture
def secret(work):
    (work.parent / "secret").write_text("hidden")
    (work / "link").symlink_to(work.parent / "secret")
    return work.parent / "secret"


def test_with_nobody_to_ask_only_reading_is_allowed(bench, work):
    use = bench()
    (work / "a").write_text("old")
    assert use("read", path="a")["text"] == "old"
    assert refused(use("edit", path="a", oldText="old", newText="new"))
    assert refused(use("delete", path="a"))
    assert refused(use("shell", command="rm a"))
    assert refused(use("fetch", url="http://127.0.0.1:1/"))
    assert (work / "a").read_text() == "old"
    assert use.box.take_refusals() == ["Edit a", "Delete a", "Run a command", "Fetch from 127.0.0.1"]
    assert use.box.take_refusals() == []


def test_the_user_sees_the_diff_and_the_model_hears_the_reason(bench, work):
    use = bench(PermissionDecision(False, reason="Use tabs."))
    (work / "a").write_text("old\n")
    assert "Use tabs." in use("edit", path="a", oldText="old", newText="new")["text"]
    assert use.asked[0].detail == "@@ -1 +1 @@\n-old\n+new\n"


def test_leave_for_the_session_covers_its_scope_and_no_more(bench, secret):
    use = bench(PermissionDecision(True, remember=True))
    for path in ("a", "b", "link", ".git/config"):
        use("write", path=path, content="x")
    for command in ("true", "true", "false"):
        use("shell", command=command)
    assert [request.title.split()[0] for request in use.asked] == ["Create", "Overwrite", "Create", "Run", "Run"]


def test_leave_given_once_is_asked_for_again(bench):
    use = bench(PermissionDecision(True))
    use("shell", command="true")
    use("shell", command="true")
    assert [request.detail for request in use.asked] == ["true", "true"]


@pytest.mark.parametrize("path", ["../secret", "link", "missing/../../secret"])
@pytest.mark.parametrize("tool", ["read", "write", "grep", "glob", "ls"])
def test_yes_and_bare_rules_stop_at_the_workspace(bench, secret, tool, path):
    assert refused(bench(yes=True, allow=["read", "write(**)"])(tool, path=path, content="x", pattern="h"))
    assert secret.read_text() == "hidden"


def test_a_rule_with_a_full_path_reaches_outside(bench, secret):
    use = bench(allow=[f"read({secret.parent})"])
    assert use("read", path="link")["text"] == "hidden"
    assert refused(use("write", path="link", content="x"))


def test_a_write_rule_covers_its_folder_only(bench, work):
    use = bench(allow=["write(docs/**)"])
    assert not refused(use("write", path="docs/x/a.md", content="x"))
    assert refused(use("write", path="docs/../a.md", content="x"))
    assert refused(use("write", path="src/docs/a.md", content="x"))


def test_a_deny_rule_beats_yes_and_hides_the_file_from_searches(bench, work):
    use = bench(yes=True, allow=["read", "write", "shell"], deny=["read(.env)", "shell(touch *)"])
    (work / "app").mkdir()
    (work / "app/.env").write_text("KEY=1")
    (work / "alias").symlink_to("app/.env")
    for path in ("app/.env", "alias"):
        assert all(refused(use(tool, path=path, oldText="K")) for tool in ("read", "write", "edit"))
    assert refused(use("delete", path="app/.env"))
    assert use("grep", pattern="KEY")["listing"]["entries"] == []
    assert refused(use("shell", command="true && touch a"))


def test_our_own_config_and_login_are_never_workspace_files(bench, home):
    use = bench(yes=True, cwd=home.parent)
    (home / "credentials.json").write_text("token")
    assert refused(use("write", path=str(home / "config.toml"), content=""))
    assert refused(use("read", path=str(home / "credentials.json")))
    assert use("grep", pattern="token")["listing"]["entries"] == []


def test_a_link_swapped_in_during_the_question_is_not_followed(bench, work):
    def answer(_):
        (work / "sub").symlink_to(work.parent)
        return PermissionDecision(True)

    assert bench(answer)("write", path="sub/a", content="x")["isError"]
    assert not (work.parent / "a").exists()


def test_a_call_withdrawn_during_the_question_does_nothing(bench, work):
    use = bench(lambda _: job.stop() or PermissionDecision(True))
    job = use.job("write", path="a", content="x")
    assert use.box.perform(job)["cause"] == "WITHDRAWN"
    assert not (work / "a").exists()


def test_a_shell_rule_holds_in_the_workspace_only(bench, work):
    use = bench(allow=["shell(pwd)"])
    (work / "bare/refs").mkdir(parents=True)
    (work / "bare/HEAD").touch()
    assert refused(use("shell", command="cd bare/refs && pwd"))
    assert not refused(use("shell", command="pwd"))
    assert refused(use("shell", command="pwd", cwd=".."))


def test_the_users_skills_can_be_read(bench):
    skill = Path.home() / ".claude/skills/pdf"
    skill.mkdir(parents=True)
    (skill / "SKILL.md").write_text("---\ndescription: PDFs\n---\nHow")
    assert bench()("read", path=str(skill / "SKILL.md"))["text"].endswith("How")
    assert refused(bench()("ls", path="~/.claude"))


@pytest.mark.parametrize("rule", ["Bash(ls)", "read({a,b}" + "{a,b}" * 9 + ")"])
def test_a_faulty_rule_stops_every_tool(bench, rule):
    with pytest.raises(CursordError, match="permissions"):
        bench(yes=True, deny=[rule])("ls")


@pytest.mark.parametrize("rule", ["secrets/**", "./secrets", "secrets", "../work/vault/*"])
def test_a_denied_folder_stays_denied_if_it_is_a_link(bench, work, rule):
    (work / "vault").mkdir()
    (work / "vault/key").write_text("hidden")
    (work / "secrets").symlink_to("vault")
    use = bench(yes=True, deny=[f"read({rule})"])
    assert refused(use("read", path="secrets/key"))
    assert refused(use("write", path="secrets/new", content="x"))
    assert "hidden" not in str(use("grep", pattern="hid", path="secrets"))
    assert not refused(use("write", path="other", content="x"))
