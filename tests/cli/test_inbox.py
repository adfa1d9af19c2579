"""One inbox: real commands and terminals answer what a worker, a terminal or nobody at all is waiting for."""

import json
import os
import shlex
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cursord.api import paths
from cursord.api.errors import CursordError
from cursord.client import inbox
from cursord.client.signing import InboxKey
from cursord.sim import Delete, Edit, Plan, Question, Read, Shell, Subagent
from tests.support.daemon import CURSORD
from tests.support.terminal import PATIENCE, alone  # noqa: F401

QUESTION = "[y/a/N]"
COUNTED = Shell("echo ran >> count")


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def waiting(stage, count=1):
    def enough():
        items = stage.client.list_inbox().get("items", [])
        return items if len(items) == count else None

    return eventually(enough)


def detach(stage, *steps):
    stage.sim.script([*steps, "Got: {result}"], when={"Help": [COUNTED, "Helped."]})
    done = stage.run("run", "--detach", "-s", "s", "go")
    assert done.returncode == 0, done.stderr


def final_answer(stage):
    return stage.client.join("s").wait()


def killed_while_waiting(stage, *steps, count=1):
    stage.sim.script([*steps, "Got: {result}"])
    terminal = stage.at_terminal("run", "go", "-s", "s")
    items = waiting(stage, count)
    terminal.process.kill()
    terminal.finish()
    eventually(lambda: not stage.client.get_session({"session": "s"}).get("hasOwner"))
    return items


def configure(text):
    path = Path(paths.config_file())
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


@pytest.mark.slow
def test_an_approval_from_elsewhere_takes_the_prompt_from_the_terminal(stage):
    stage.sim.script([COUNTED, "Done."])
    terminal = stage.at_terminal("run", "go", "-s", "s")
    terminal.expect("\a")
    terminal.expect(QUESTION)
    (item,) = json.loads(stage.run("inbox", "--json").stdout)
    assert (item["session"], item["title"], item["detail"]) == ("s", "Run a command", "echo ran >> count")
    assert stage.run("approve", item["id"]).stdout == "Approved: Run a command\n"
    terminal.expect("approved in cursord approve")
    assert terminal.finish() == 0
    assert (stage.workspace / "count").read_text() == "ran\n"
    assert "approved in cursord approve (process" in stage.run("journal", "s").stdout
    late = stage.run("deny", item["id"])
    assert late.returncode == 1
    assert "Nothing waits" in late.stderr


def test_of_many_answers_at_once_exactly_one_counts(stage):
    detach(stage, COUNTED)
    (item,) = waiting(stage)

    def wins(number):
        try:
            inbox.answer(stage.client, item, {"approved": number % 2 == 0, "text": f"reason {number}"})
        except CursordError:
            return False
        return True

    with ThreadPoolExecutor(8) as pool:
        (winner,) = [number for number, won in enumerate(pool.map(wins, range(8))) if won]
    answer = final_answer(stage)
    assert (stage.workspace / "count").exists() == (winner % 2 == 0)
    assert (f"reason {winner}" in answer) == (winner % 2 == 1)


@pytest.mark.slow
def test_a_worker_waits_for_a_question_a_plan_and_a_subagents_command(stage):
    detach(stage, Question("Which?", ["Red", "Blue"]), Plan("Paint it."), Subagent("Help."))
    (question,) = waiting(stage)
    assert stage.run("inbox").stdout.count("Which?") == 1
    assert "That is a question" in stage.run("approve", question["id"]).stderr
    assert stage.run("answer", question["id"], "blue").returncode == 0
    (plan,) = waiting(stage)
    assert "Paint it." in plan["detail"]
    inbox.answer(stage.client, plan, {"approved": True})
    (command,) = waiting(stage)
    assert command["session"] == "s"
    inbox.answer(stage.client, command, {"approved": True})
    assert "Helped." in final_answer(stage)
    answers = [event["answer"] for event in stage.client.join("s") if "answer" in event]
    assert answers[0]["choices"] == [{"questionId": "q1", "optionIds": ["o2"]}]
    assert answers[1]["planUri"].startswith("file://")


@pytest.mark.slow
def test_a_wait_outlives_a_kill_of_the_daemon_and_opens_no_run(alone):  # noqa: F811
    detach(alone, COUNTED)
    before = waiting(alone)
    runs = len(alone.sim.runs)
    os.kill(alone.client.get_status()["pid"], signal.SIGKILL)
    eventually(lambda: "wait" in alone.run("journal", "s").stdout)
    assert waiting(alone) == before
    assert len(alone.sim.runs) == runs
    assert alone.run("approve", before[0]["id"]).returncode == 0
    final_answer(alone)
    assert (alone.workspace / "count").read_text() == "ran\n"


@pytest.mark.slow
def test_answers_given_after_a_client_was_killed_hold_for_the_next_unless_the_file_has_changed(stage):
    for name in ("kept", "changed", "denied"):
        (stage.workspace / name).write_text("old\n")
    items = killed_while_waiting(stage, [Delete("kept"), Delete("changed"), Delete("denied")], count=3)
    by_name = {item["title"].removeprefix("Delete "): item for item in items}
    assert "`cursord retry s`" in stage.run("approve", by_name["kept"]["id"]).stderr
    inbox.answer(stage.client, by_name["changed"], {"approved": True})
    inbox.answer(stage.client, by_name["denied"], {"text": "I need that"})
    (stage.workspace / "changed").unlink()
    (stage.workspace / "changed").write_text("new\n")
    terminal = stage.at_terminal("retry", "s")
    (again,) = waiting(stage)
    assert again["title"] == "Delete changed"
    assert again["id"] != by_name["changed"]["id"]
    terminal.expect(QUESTION)
    terminal.type("n\r")
    assert terminal.finish() == 0
    assert sorted(path.name for path in stage.workspace.iterdir() if path.is_file()) == ["changed", "denied"]
    results = str([event for event in stage.client.join("s") if "toolResult" in event])
    assert "I need that" in results
    assert "may or may not" not in results


@pytest.mark.slow
def test_with_no_terminal_retry_acts_on_an_approval_and_refuses_the_rest(stage):
    for name in ("approved", "unanswered"):
        (stage.workspace / name).write_text("old\n")
    items = killed_while_waiting(stage, [Delete("approved"), Delete("unanswered")], count=2)
    inbox.answer(stage.client, next(item for item in items if "approved" in item["title"]), {"approved": True})
    assert "1 tool call was refused" in stage.run("retry", "s").stderr
    assert [path.name for path in stage.workspace.iterdir() if path.is_file()] == ["unanswered"]


@pytest.mark.slow
def test_a_command_that_prints_the_key_does_not_put_it_in_the_journal(alone):  # noqa: F811
    InboxKey()
    key = Path(paths.inbox_key_file())
    alone.sim.script([Shell(f"grep -r . --include=inbox.k?y {key.parent}"), "Got: {result}"])
    done = alone.run("run", "--yes", "go")
    assert "secret hidden" in done.stdout
    assert key.read_text() not in done.stdout


@pytest.mark.slow
def test_a_call_that_was_never_approved_is_not_said_to_have_run(stage):
    killed_while_waiting(stage, COUNTED)
    stage.sim.script("Fine.")
    assert stage.run("run", "-s", "s", "next").returncode == 0
    transcript = str(stage.client.get_session({"session": "s", "transcript": True})["messages"])
    assert "was not run" in transcript
    assert "may or may not" not in transcript
    assert stage.client.list_inbox().get("items", []) == []


@pytest.mark.slow
def test_an_approved_edit_leaves_a_file_alone_that_has_changed_since_it_was_shown(stage):
    notes = stage.workspace / "notes"
    notes.write_text("old\n")
    detach(stage, Edit("notes", "old", "new"))
    (item,) = waiting(stage)
    assert "-old\n+new" in item["detail"]
    notes.write_text("old\nby hand\n")
    inbox.answer(stage.client, item, {"approved": True})
    assert "changed by someone else" in final_answer(stage)
    assert notes.read_text() == "old\nby hand\n"


def test_an_answer_without_the_proof_is_passed_over_and_the_user_asked_again(stage):
    detach(stage, COUNTED)
    (item,) = waiting(stage)
    denial = InboxKey().sign(item, {"text": "no"})
    stage.client.answer_item({**denial, "answer": {**denial["answer"], "approved": True}})
    (again,) = waiting(stage)
    assert again["id"] != item["id"]
    inbox.answer(stage.client, again, {"text": "really no"})
    assert "really no" in final_answer(stage)
    assert not (stage.workspace / "count").exists()


@pytest.mark.slow
def test_another_machine_sees_an_item_and_cannot_answer_it(stage, tmp_path):
    detach(stage, COUNTED)
    (item,) = waiting(stage)
    far = {**os.environ, "CURSORD_HOME": str(tmp_path / "far")}
    refused = stage.run("approve", item["id"], env=far)
    assert refused.returncode == 1
    assert "this machine's key" in refused.stderr
    assert waiting(stage) == [item]


@pytest.mark.slow
def test_the_model_can_neither_approve_nor_read_the_key(stage):
    detach(stage, COUNTED)
    (item,) = waiting(stage)
    key = Path(paths.inbox_key_file())
    assert key.stat().st_mode & 0o777 == 0o600
    approve = f"{shlex.join(CURSORD)} approve {item['id']}"
    stage.sim.script([Shell(f"{approve}; env -u CURSORD_IN_TOOL {approve}"), Read(str(key)), "Done."])
    assert stage.run("run", "--yes", "-s", "other", "go").returncode == 0
    ran, read = stage.sim.runs[-1].results
    assert ran.text.count("Only the user can answer") == (2 if sys.platform == "linux" else 1)
    assert "Refused" in read.text
    assert waiting(stage) == [item]


@pytest.mark.slow
def test_at_a_terminal_the_inbox_goes_through_its_items_as_inert_text(stage):
    names = ["a\x1b]0;title\a", "b", "c", "d"]
    for name in names:
        (stage.workspace / name).write_text("old\n")
    detach(stage, [Delete(name) for name in names])
    items = waiting(stage, 4)
    assert "\x1b" not in stage.run("inbox").stdout
    terminal = stage.at_terminal("inbox")
    for typed, reaction in [("y\r", "Approved"), ("n not that\r", "Denied"), ("\r", items[3]["id"])]:
        terminal.expect("Allow?")
        terminal.type(typed)
        terminal.expect(reaction)
    terminal.expect("Allow?")
    inbox.answer(stage.client, items[3], {"text": "no"})
    terminal.expect("That no longer waits")
    terminal.expect("1 left for later")
    assert terminal.finish() == 0
    assert b"\x1b]0;" not in terminal.seen
    assert waiting(stage) == [items[2]]


@pytest.mark.slow
def test_the_notify_command_gets_the_models_text_as_data(stage):
    log = stage.workspace / "log"
    command = f'printf "%s\\n" "$CURSORD_EVENT $CURSORD_SESSION $CURSORD_ITEM $CURSORD_TEXT" >> {log}'
    configure(f"[notify]\ncommand = '{command}'\n")
    hostile = f"$(touch {stage.workspace}/owned)\"; `id` '"
    detach(stage, Question(hostile, ["Yes"]))
    (item,) = waiting(stage)
    assert eventually(lambda: log.exists() and log.read_text()) == f"waiting s {item['id']} {hostile}\n"
    assert not (stage.workspace / "owned").exists()


@pytest.mark.slow
def test_a_diff_that_holds_the_daemons_secret_is_shown_without_it_and_can_be_approved(stage):
    (stage.workspace / "notes").write_text(f"{stage.sim.token}\n\nold\n")
    detach(stage, Edit("notes", "old", "new"))
    (item,) = waiting(stage)
    assert "secret hidden" in item["detail"]
    inbox.answer(stage.client, item, {"approved": True})
    final_answer(stage)
    assert (stage.workspace / "notes").read_text() == f"{stage.sim.token}\n\nnew\n"


@pytest.mark.slow
def test_with_no_usable_key_the_terminal_still_asks(stage):
    key = Path(paths.inbox_key_file())
    key.parent.mkdir(parents=True, exist_ok=True)
    key.touch()
    stage.sim.script([COUNTED, "Done."])
    terminal = stage.at_terminal("run", "go")
    terminal.expect(QUESTION)
    terminal.type("y\r")
    assert terminal.finish() == 0
    assert (stage.workspace / "count").exists()


@pytest.mark.slow
def test_a_chat_keeps_its_question_through_a_restart_and_drops_it_when_it_is_answered_elsewhere(alone):  # noqa: F811
    alone.sim.script([COUNTED, "Finished."])
    terminal = alone.at_terminal("chat", "-s", "s")
    terminal.expect(">")
    terminal.type("go\r")
    terminal.expect(QUESTION)
    before = waiting(alone)
    assert alone.run("restart").returncode == 0
    assert waiting(alone) == before
    assert alone.run("approve", before[0]["id"]).returncode == 0
    terminal.expect("approved in cursord approve")
    terminal.expect("Finished.")
    assert (alone.workspace / "count").read_text() == "ran\n"
    terminal.type("\x04")
    assert terminal.finish() == 0


@pytest.mark.slow
def test_words_on_a_plan_are_reported_as_an_answer(stage):
    detach(stage, Plan("Paint it."))
    (plan,) = waiting(stage)
    assert stage.run("answer", plan["id"], "In blue.").stdout.startswith("Answered: ")
