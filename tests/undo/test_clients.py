"""Diff and undo through the real commands, a real daemon and the simulator."""

import contextlib
import shutil
import sys
import threading
from pathlib import Path

import pytest

from cursord.api import undo_folders
from cursord.api.errors import CursordError
from cursord.sim import Delete, Edit, Fault, Read, Shell, Subagent, Write
from cursord.toolbox import Toolbox
from tests.cli.test_detach import eventually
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


@pytest.mark.slow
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
    alone.sim.script([Write("b", "cat\n"), "Done."])
    alone.run("run", "--yes", "Go.")
    assert b"cat" in copies(home)
    assert alone.run("uninstall", "--purge", "--yes").returncode == 0
    assert not (home / "undo").exists()


@pytest.mark.slow
def test_deleting_a_session_of_a_daemon_elsewhere_erases_the_copies_here(stage, home):
    stage.sim.script([Write("a", "aardvark\n"), "Done."])
    stage.run("run", "--yes", "-s", "far", "Go.")
    assert b"aardvark" in copies(home)
    stage.run("sessions", "delete", "far")
    assert b"aardvark" not in copies(home)


@pytest.mark.parametrize("channel", ["agent", "inference"])
def test_a_note_reaches_the_model_in_a_fork_and_after_a_compaction(stage, channel):
    stage.sim.switches.inference_enabled = True
    prompts = recording(stage, "One.", "Two.", "Three.")

    def ask(session):
        with stage.client.start({"session": session, "text": "Go.", "channel": channel}) as turn:
            list(turn)
        return prompts[-1].text.count("A NOTE")

    ask("noted")
    stage.client.add_note({"session": "noted", "text": "A NOTE"})
    stage.client.fork_session({"session": "noted", "name": "fork"})
    if channel == "agent":
        stage.client.compact({"session": "noted"})
        with stage.client.join("noted") as turn:
            list(turn)
    assert [ask("noted"), ask("noted"), ask("fork")] == [1, 1, 1]


@pytest.mark.slow
def test_a_retry_is_told_of_an_undo_too(stage, work):
    prompts = recording(stage, [Write("a", "x\n"), Fault("error", "allowance_spent"), Read("b"), "Done."])
    stage.run("run", "--yes", "-s", "failed", "Go.")
    assert stage.run("undo").returncode == 0
    assert stage.run("retry", "--yes").returncode == 0
    assert prompts[-1].text.count("The user undid") == 1


@pytest.mark.slow
@pytest.mark.parametrize("going_on", [["retry", "paused"], ["run", "-s", "paused", "Something else."]])
def test_an_undo_in_a_paused_turn_is_told_once_however_the_session_goes_on(stage, work, going_on):
    prompts = recording(stage, [Write("a", "x\n"), Shell("kill -9 $PPID"), Read("b"), Read("c"), "Done."], "Done.")
    stage.run("run", "--yes", "-s", "paused", "Go.")
    eventually(lambda: stage.client.get_session({"session": "paused"})["state"] == "PAUSED")
    assert stage.run("undo").returncode == 0
    assert stage.run(*going_on).returncode == 0
    assert prompts[-1].text.count("The user undid") == 1
    stage.run("run", "-s", "paused", "And now?")
    assert prompts[-1].text.count("The user undid") == 1


@pytest.mark.slow
def test_a_chat_shows_undoes_and_redoes_and_asks_about_commands(stage, work):
    work.commit({"a": "one\n"})
    stage.sim.script([Shell("echo two > a"), "Done."])
    chat = stage.at_terminal("chat", "--yes", "-s", "talk")
    chat.expect("talk")
    for typed, shown in (("Go.", "Changed 1 file: a"), ("/diff", "+two"), ("/undo", "Undo these too?")):
        chat.type(f"{typed}\r")
        chat.expect(shown)
    chat.type("y\r")
    chat.expect("Undid turn t1 of talk")
    assert (work / "a").read_text() == "one\n"
    chat.type("/redo\r")
    chat.expect("Redid turn t1 of talk")
    assert (work / "a").read_text() == "two\n"


@pytest.mark.slow
def test_a_turn_whose_host_ran_the_tools_is_said_not_to_be_covered(stage, work):
    stage.sim.script([Write("ours", "x\n"), "Done."], when={"Theirs": [Shell("rm ours"), "Done."]})
    stage.run("run", "--yes", "Go.")
    request = {
        "session": "hosted",
        "text": "Theirs.",
        "host": "opencode",
        "cwd": str(work.path),
        "capabilities": ["shell"],
    }
    with stage.client.start(request, lambda job: {"shell": {"exitCode": 0}}) as turn:
        list(turn)
    refused = stage.run("undo", "--yes")
    assert refused.returncode == 1
    assert refused.stdout == "Not covered: turn t1 (its host, opencode, ran the tools itself).\n"
    assert (work / "ours").exists()


@pytest.mark.slow
def test_changes_whose_copies_are_on_another_machine_are_not_said_to_be_none(stage, home):
    stage.sim.script([Read("a"), "Done."], when={"Write": [Write("a", "x\n"), "Done."]})
    stage.run("run", "--yes", "-s", "far", "Write.")
    stage.run("run", "--yes", "-s", "idle", "Read.")
    shutil.rmtree(home / "undo")
    assert "this machine has no copies" in stage.run("diff", "far").stderr
    assert "this machine has no copies" in stage.run("undo", "far").stdout
    assert stage.run("diff", "idle").stderr == "There are no changes to show for the session idle.\n"


@pytest.mark.slow
def test_an_mcp_tool_that_may_change_files_is_said_not_to_be_covered(tmp_path, configure):
    server = Path(__file__).parent.parent / "toolbox/mcp_server.py"
    configure(
        f'[mcp.notes]\ncommand = "{sys.executable}"\nargs = ["{server}"]\n[permissions]\ndeny = ["mcp(notes/crash)"]\n'
    )
    work = Workspace(tmp_path)
    with work.turn() as turn:
        turn.box.offer()
        turn("mcp__notes__add", a=1, b=2)
        turn("mcp__notes__variable", name="HOME")
        turn.call("mcp__notes__crash")
        turn("write", path="a", content="x")
    work.undo()
    assert [line for line in work.said if "covered" in line] == [
        "Not covered: what the MCP tool notes/variable changed."
    ]


@pytest.mark.slow
@pytest.mark.parametrize("step", [Delete("a"), Shell("rm a")], ids=["file tool", "command"])
def test_a_tool_in_flight_leaves_no_copy_of_a_deleted_session(alone, home, step):
    work = Workspace(alone.workspace)
    work.put({"a": "aardvark\n"})
    work.sh("git init -q")
    alone.sim.script([step], [step, "Done."])
    finished = threading.Event()

    def delete_first(job):
        alone.client.delete_session({"session": "s"})
        assert job.stopped.wait(30)
        job.stopped.clear()  # As if the news were still on its way.
        try:
            return box.perform(job)
        finally:
            finished.set()

    with Toolbox(alone.workspace, yes=True) as box:
        request = {**box.offer(), "session": "s", "text": "Go.", "cwd": str(alone.workspace)}
        with contextlib.suppress(CursordError), alone.client.start(request, delete_first) as turn:
            list(turn)
        assert finished.wait(30)
        assert not undo_folders.folder_of(home, "s").exists()

        work.put({"a": "badger\n"})
        with alone.client.start(request, box.perform) as turn:
            list(turn)
    assert b"badger" in copies(home)
