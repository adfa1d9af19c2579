"""Undoing what commands changed in a git work tree."""

import os
import subprocess
import time

import pytest

from cursord.api import system
from cursord.api.errors import CursordError
from cursord.toolbox.undo import snapshot, versions
from tests.support.terminal import PATIENCE
from tests.support.undoing import Workspace, copies, settle, tree

FILES = {"a": "one\n", "src/b": "two\n", "src/deep/c": b"\0\xff", ".gitignore": "*.log\nbuild/\n", "crlf": "x\r\ny\r\n"}


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def round_trip(work, *commands):
    settle()
    before = work.tree()
    work.run(*commands)
    after = work.tree()
    assert after != before
    work.undo()
    assert work.tree() == before
    work.redo()
    assert work.tree() == after


@pytest.mark.parametrize(
    "command",
    [
        "echo ONE > a; rm crlf loose/u; chmod +x src/b; echo 2 >> dirty; printf 'x\\0' > \"$(printf 'n\\377\\n l')\"",
        "rm -r src loose; mkdir -p new/empty new/full; echo x > new/full/f; ln -s nowhere link; echo f > empty/f",
        "mv src lib; rm a; mkdir a; echo in > a/f; rm -r loose; echo file > loose; ln -s lib src",
        "echo 2 > a; git add -A; git commit -qm more; git checkout -qb other; git rm -q crlf; git commit -qm less",
        "git reset -q --hard; git clean -qfd",
    ],
    ids=["files", "folders", "kinds", "commits", "reset"],
)
def test_what_a_command_changed_is_undone_and_redone_exactly(work, any_size, command):
    work.commit(FILES | {"dirty": "committed\n"})
    work.put({"dirty": "the user's own\n", "loose/u": "untracked\n"})
    work.sh("mkdir empty; chmod 600 loose/u")
    round_trip(work, command)


def test_a_large_repository_is_covered_through_its_index(work, monkeypatch):
    monkeypatch.setattr(snapshot, "SMALL_INDEX_BYTES", -1)
    work.commit(FILES)
    round_trip(work, "rm -r src; echo 2 > a; chmod +x crlf; echo x > new; git add -A; git commit -qm more")


def test_a_mode_that_git_does_not_keep_comes_back(work):
    work.commit(FILES)
    work.sh("chmod 600 a; chmod 700 src/deep")
    round_trip(work, "rm -r a src/deep; chmod 640 src/b; chmod 500 src")


def test_a_repository_with_no_commit_is_covered(work):
    work.put(FILES)
    work.sh("git init -q")
    round_trip(work, "rm a; echo x > src/b", "git add -A; git commit -qm first; echo y > new")


def test_binary_files_and_a_session_in_a_subfolder_do_not_stop_git_from_applying_the_diff(work):
    work.commit({"top": "1\n", "src/changed": bytes(range(256)) * 3, "src/gone": b"\0", "src/text": "1\n"})
    before = work.tree()
    inner = Workspace(work / "src")
    inner.run("echo 2 >> ../top; echo 2 >> text; echo 2 >> changed; rm gone; printf 'a\\0' > new")
    after = work.tree()
    assert b"Binary files a/src/changed and b/src/changed differ" in inner.diff()
    patch = b"".join(inner.commands.diff(None, to_apply=True))
    subprocess.run(["git", "apply", "--reverse"], input=patch, cwd=work.path, check=True)
    assert work.tree() == before
    subprocess.run(["git", "apply"], input=patch, cwd=work.path, check=True)
    assert work.tree() == after


def test_a_change_that_cannot_be_undone_is_named_and_no_older_session_is_undone_in_its_place(work):
    work.commit({".env": "SECRET=1\n"})
    work.run("echo x > older", session="older")
    with work.turn("newer") as turn:
        turn.shell("rm .env")
    with pytest.raises(CursordError, match="nothing to undo in the session newer"):
        work.undo(None)
    assert "Not covered: .env (it may hold secrets)." in work.said
    assert turn.line == "Undo does not cover .env"


def test_a_subfolder_of_a_linked_work_tree_is_covered_with_the_rest_of_it(work, any_size):
    work.commit(FILES)
    work.sh("git worktree add -q ../linked")
    inner = Workspace(work.path.parent / "linked/src")
    before = tree(inner / "..")
    inner.run("rm b ../a; echo x > new")
    assert b"--- a/a\n" in inner.diff()
    inner.undo()
    assert tree(inner / "..") == before


def test_the_index_stash_and_history_are_never_touched(work, any_size):
    work.commit(FILES)
    work.sh("echo stashed > a; git -c user.name=T -c user.email=t@example.com stash -q; echo staged > a; git add a")
    work.sh("touch src/b")

    def repository():
        return {
            path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in (work / ".git").rglob("*")
        }

    before = repository()
    round_trip(work, "echo changed > a; echo new > n")
    assert repository() == before


def test_a_switch_of_branch_is_undone_in_the_files_and_said_to_stay_in_git(work):
    work.commit(FILES)
    work.sh("git checkout -qb other; echo other > a; git commit -qam other; git checkout -q main")
    work.run("git checkout -q other")
    work.undo()
    assert (work / "a").read_text() == "one\n"
    assert work.sh("git branch --show-current") == b"other\n"
    assert any("Not covered: git's branch" in line for line in work.said)


def test_copies_are_raw_bytes_and_no_program_of_the_repository_runs(work, any_size):
    work.sh("git init -q -b main; git config core.autocrlf true; git config filter.loud.clean 'tr a-z A-Z'")
    work.commit(
        {
            ".gitattributes": "*.loud filter=loud\n",
            "a.loud": "quiet\n",
            "crlf": "x\r\n",
            "lf": "x\n",
        }
    )
    ran = work.path.parent / "ran"
    work.put({".git/hooks/post-index-change": f"#!/bin/sh\ntouch {ran}\n"})
    work.sh("chmod +x .git/hooks/post-index-change; git config core.fsmonitor .git/hooks/post-index-change")
    work.sh(f"git config filter.loud.clean 'touch {ran}; cat'; git config filter.loud.smudge 'touch {ran}; cat'")
    round_trip(work, "rm a.loud; printf 'x\\n' > crlf; printf 'x\\r\\n' > lf")
    assert not ran.exists()


def test_mixed_line_endings_that_git_converted_come_back_exactly_or_not_at_all(work, any_size):
    work.sh("git init -q -b main; git config core.autocrlf true")
    work.commit({"mixed": "x\r\ny\n", "a": "one\n"})
    work.run("echo z > mixed; rm a")
    work.undo()
    if snapshot.SMALL_INDEX_BYTES > 0:
        assert (work / "mixed").read_bytes() == b"x\r\ny\n"
    else:
        assert (work / "mixed").read_bytes() == b"z\n"
        assert "Not covered: mixed (there is no exact copy of what it held)." in work.said


def test_a_file_that_git_is_told_to_overlook_is_covered(work, any_size):
    work.commit(FILES)
    work.sh("git update-index --assume-unchanged a; git update-index --skip-worktree crlf; echo mine | tee a crlf")
    round_trip(work, "echo theirs | tee a crlf")


@pytest.mark.parametrize(
    "command",
    [": > .gitignore; echo more >> old.log", "rm venv/.gitignore; echo more >> venv/lib", "rm -rf other/.git"],
)
def test_a_file_that_only_comes_into_view_is_not_taken_for_new(work, any_size, command):
    work.commit(FILES)
    kept = {"old.log": "log\n", "build/out": "out\n", "venv/lib": "lib\n", "other/file": "file\n"}
    work.put(kept | {"venv/.gitignore": "*\n"})
    work.sh("git init -q other")
    settle()
    work.run(f"{command}; echo 2 > a")
    work.undo()
    assert (work / "a").read_text() == "one\n"
    assert all((work / name).exists() for name in kept)
    assert any("ignored or in another place" in line for line in work.said)


def test_a_file_that_is_moved_in_from_out_of_view_is_kept_and_one_that_is_unpacked_goes(work, any_size):
    work.commit(FILES)
    work.put({"build/only": "only copy", "../outside": "also", "build/packed": "packed", "logs/x.log": "log"})
    work.sh("cd build; tar cf ../../archive packed")
    if not system.local.birth_time(str(work / "a")):
        pytest.skip("this file system does not say when a file was made")
    settle()
    work.run("mv build/only ../outside .; tar xf ../archive; mv a a.bak; echo new | tee a logs/new")
    work.undo()
    assert work.sh("git status --porcelain") == b"?? only\n?? outside\n"


def test_denied_ignored_and_secret_files_are_never_copied(work, home, configure, any_size):
    configure('[permissions]\ndeny = ["read(*.sql)"]\n')
    work.commit({".cursorignore": "private/\n", ".gitignore": "*.log\n", "tracked.pem": "SECRET 1", "a": "one\n"})
    work.put(
        {".env": "SECRET 2", "dump.sql": "SECRET 3", "private/p": "SECRET 4", "x.log": "SECRET 5", "b.key": "SECRET"}
    )
    work.put({"change": "for f in tracked.pem .env dump.sql private/p x.log; do echo more >> $f; done; mv b.key b"})
    with work.turn() as turn:
        turn.shell("sh change; echo 2 > a")
        assert b"SECRET" not in copies(home)
    work.undo()
    assert b"SECRET" not in copies(home) + work.diff(turn="t1")
    assert (work / "a").read_text() == "one\n"
    assert (work / "b").read_text() == "SECRET"
    assert "Not covered: .env, b, b.key, tracked.pem (it may hold secrets)." in work.said
    assert "Not covered: dump.sql, private/p (a rule keeps it from the model)." in work.said
    assert any("ignored files" in line for line in work.said)


def test_an_oversized_file_is_named_and_left(work, monkeypatch):
    monkeypatch.setattr(versions, "MAX_FILE_BYTES", 100)
    work.commit(FILES)
    work.run("seq 1000 > big; echo 2 > a")
    work.undo()
    assert (work / "big").exists()
    assert any(line.startswith("Not covered: big (it is over") for line in work.said)


def test_outside_git_a_command_is_said_not_to_be_covered(work):
    work.run("echo x > made")
    with pytest.raises(CursordError, match="nothing to undo"):
        work.undo()
    assert work.said == ["Not covered: what commands changed (the workspace is not in a git work tree)."]


def test_what_changed_during_a_command_is_listed_and_left_unless_confirmed(work):
    work.commit(FILES)
    with work.turn() as turn:
        turn("write", path="sure", content="x")
        turn.shell("rm a; echo x > new")
    after = work.tree()
    with pytest.raises(CursordError, match="nothing was changed"):
        work.undo(yes=False)
    assert work.tree() == after
    assert work.asked[1:] == ["  create  a", "  delete  new"]
    work.undo(keep=["new"])
    assert work.tree().keys() & {"sure", "a", "new"} == {"a", "new"}


def test_what_the_user_changes_between_two_commands_stays(work, any_size):
    work.commit(FILES)
    with work.turn() as turn:
        turn.shell("echo 2 > a")
        work.put({"src/b": "mine\n", "mine": "mine\n"})
        turn.shell("echo 3 > a")
    work.undo()
    assert [(work / name).read_text() for name in ("a", "src/b", "mine")] == ["one\n", "mine\n", "mine\n"]


@pytest.fixture
def gate(tmp_path):
    """A command that waits, and a function that lets it go on."""
    os.mkfifo(tmp_path / "gate")
    return f"read _ < {tmp_path}/gate", lambda: (tmp_path / "gate").write_text("\n")


def test_what_another_session_changes_during_a_command_stays_also_in_the_same_file(work, gate):
    wait, go_on = gate
    lines = [f"line {number}\n" for number in range(20)]
    work.commit({"both": "".join(lines)})
    with work.turn() as turn:
        turn("shell", command=f"{wait}; echo last >> both; echo x > ours", backgroundAfterMs=0)
        with work.turn("other") as other:
            other("edit", path="both", oldText="line 0\n", newText="first\n")
            other("write", path="new/theirs", content="x")
            other.shell("echo x > by-command")
        go_on()
        until(lambda: not turn.box.running_commands())
    assert turn.line == "Changed 2 files: both, ours"
    work.undo()
    assert work.tree().keys() == {"both", "new", "new/theirs", "by-command"}
    assert (work / "both").read_text() == "".join(["first\n", *lines[1:]])
    assert any("the session other made a change" in line for line in work.said)


@pytest.mark.parametrize("form", ["{}", "({}) >/dev/null 2>&1 &"], ids=["handed off", "left behind"])
def test_what_a_background_command_changes_after_its_call_is_undone(work, gate, form):
    wait, go_on = gate
    work.commit({"a": "one\n"})
    before = work.tree()
    with work.turn() as turn:
        limit = {} if "&" in form else {"backgroundAfterMs": 0}
        turn("shell", command=form.format(f"{wait}; echo late >> a"), **limit)
        turn("write", path="a", content="early\n")
        go_on()
        until(lambda: (work / "a").read_text() == "early\nlate\n")
    work.undo()
    assert work.tree() == before


def test_a_snapshot_is_gone_when_its_turn_ends(work, home):
    work.commit(FILES)
    work.put({"untracked": "UNTOUCHED"})
    work.run("true")
    assert b"UNTOUCHED" not in copies(home)
