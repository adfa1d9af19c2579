"""A session's own worktree and branch, which are removed only if nothing in them would be lost."""

import subprocess
from argparse import Namespace
from pathlib import Path
from unittest.mock import Mock

import pytest

from cursord.api.errors import Code
from cursord.cli import worktrees
from cursord.cli.session_folder import session_folder
from cursord.client.errors import RequestError
from cursord.sim import Shell
from tests.support.projects import repository_at


def sh(folder, script):
    return subprocess.run(["sh", "-ec", script], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def repository(tmp_path):
    return repository_at(tmp_path / "my repo", {"a.txt": "a\n", "sub/b.txt": "b\n", ".gitignore": "*.log\n"})


@pytest.mark.parametrize(
    "work",
    [
        "echo new > new.txt",
        "echo ignored > sub/run.log",
        "ln -s sub link.log",
        "echo more >> a.txt",
        "echo new > new.txt; git add new.txt",
        "git update-index --assume-unchanged a.txt; echo more >> a.txt",
        "git commit --allow-empty -m work",
        "git commit --allow-empty -m work; git checkout --detach HEAD^",
        "git checkout --detach; git commit --allow-empty -m work",
        "git worktree lock .",
    ],
)
def test_a_worktree_with_anything_of_its_own_is_kept(repository, work):
    worktree, folder = worktrees.create(str(repository), "s")
    sh(folder, work)

    assert worktree.remove().startswith("Kept")
    assert (folder / "a.txt").exists()
    assert "cursord/s" in sh(repository, "git branch")


def test_a_worktree_whose_commits_are_merged_goes_with_its_branch(repository):
    worktree, folder = worktrees.create(str(repository), "s")
    sh(folder, "echo more >> a.txt; git commit -am work")
    sh(repository, "git merge cursord/s")

    assert worktree.remove().startswith("Removed")
    assert list(repository.parent.iterdir()) == [repository]
    assert "cursord/s" not in sh(repository, "git branch")


def test_any_session_name_gets_a_branch_that_is_new_and_a_worktree_of_the_user_s_is_not_ours(repository):
    sh(repository, "git branch cursord/a-b; git worktree add '../my repo.worktrees/mine'")
    branches = [worktrees.create(str(repository), name)[0].branch for name in ("../a b", "A/B", "--", "数据")]

    assert branches == ["cursord/a-b-2", "cursord/A-B-3", "cursord/session", "cursord/数据"]
    assert worktrees.find(f"{repository}.worktrees/mine") is None


@pytest.mark.slow
def test_a_session_works_in_its_worktree_until_the_last_that_uses_it_is_deleted(stage, repository):
    stage.sim.script([Shell("pwd; git branch --show-current"), "{result}"], [Shell("pwd"), "{result}"])
    folder = repository.with_name("my repo.worktrees") / "s"

    first = stage.run("run", "--worktree", "-y", "-s", "s", "Where?", cwd=repository / "sub")
    assert f"{folder}/sub\ncursord/s" in first.stdout
    assert f"{folder}/sub" in stage.run("run", "-y", "-s", "s", "And now?", cwd=repository).stdout
    stage.client.fork_session({"session": "s", "name": "copy"})
    assert "because the session copy works in it" in stage.run("sessions", "delete", "s").stderr
    assert "Removed the worktree" in stage.run("sessions", "delete", "copy").stderr
    assert not folder.exists()


@pytest.mark.slow
def test_a_turn_that_cannot_start_leaves_no_worktree(stage, repository):
    assert stage.run("run", "--worktree", "-m", "no-such-model", "Go.", cwd=repository).returncode == 2
    assert list(repository.parent.iterdir()) == [repository]
    assert "--worktree needs a git repository" in stage.run("run", "--worktree", "Go.").stderr


def test_a_new_worktree_stays_for_a_session_that_has_taken_another_name(repository, monkeypatch):
    monkeypatch.chdir(repository)
    client = Mock()
    client.get_session.side_effect = RequestError(Code.NOT_FOUND, "There is no session 's'.")
    with session_folder(client, Namespace(worktree=True, session="s", resume=False, any_folder=False)):
        folder = Path.cwd()
        client.list_sessions.return_value = {"sessions": [{"session": "renamed", "cwd": str(folder)}]}

    assert (folder / "a.txt").exists()
