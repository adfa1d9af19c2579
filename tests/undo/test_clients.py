"""Diff and undo through the real commands, a real daemon and the simulator."""

import pytest

from cursord.sim import Edit, Read, Shell, Subagent, Write
from tests.support.undoing import Workspace, copies


@pytest.fixture
def work(stage):
    return Workspace(stage.workspace)


def recording(stage, *turns, **when):
    """Have the model follow a script. Returns the list of what it is given for each step."""
    stage.sim.script(*turns, **when)
    prompts = []
    script = stage.sim.model
    stage.sim.model = lambda prompt: prompts.append(prompt) or script(prompt)
    return prompts


def test_a_turn_is_shown_undone_and_redone_and_the_model_is_told_once(stage, work):
    work.commit({"a": "one\n", "b": "two\n"})
    changes = [Read("a"), Edit("a", "one", "ONE"), Shell("rm b"), Subagent("Help."), "Done."]
    again = [Write("a", "ONE\n"), "Tried."]
    prompts = recording(stage, "Hm.", when={"Change": changes, "Help": [Write("c", "x\n"), "Helped."], "Again": again})
    ran = stage.run("run", "--yes", "Change things.")
    assert ran.stdout == "Done.\n"
    assert ran.stderr.endswith("Changed 3 files: a, b, c\n")
    assert "--- a/a\n+++ b/a\n@@ -1 +1 @@\n-one\n+ONE\n" in stage.run("diff").stdout

    refused = stage.run("undo")
    assert refused.returncode == 1
    assert "  create  b\n" in refused.stderr
    assert work.tree().keys() == {"a", "c"}
    assert stage.run("undo", "--yes").returncode == 0
    assert work.sh("git status --porcelain") == b""

    stage.run("run", "--yes", "-c", "Again.")
    assert "undid the changes to files that you made in turn 1 " in prompts[-1].text
    assert "has changed since you last read it" in prompts[-1].results[-1].text
    assert stage.run("redo").returncode == 0
    assert work.tree().keys() == {"a", "c"}
    stage.run("run", "-c", "And now?")
    assert prompts[-1].text.count("The user undid") == prompts[-1].text.count("The user redid") == 1


def test_copies_follow_a_session_that_is_renamed_and_go_with_it(alone, home):
    work = Workspace(alone.workspace)
    work.put({"a": "aardvark\n"})
    alone.sim.script([Read("a"), Write("a", "badger\n"), "Done."])
    alone.run("run", "--yes", "-s", "old", "Go.")
    alone.client.rename_session({"session": "old", "name": "new"})
    assert "-aardvark" in alone.run("diff", "new", "--turn", "t1").stdout
    assert "has no turn 't2'" in alone.run("undo", "new", "--turn", "t2").stderr
    alone.client.delete_session({"session": "new"})
    assert b"aardvark" not in copies(home)
