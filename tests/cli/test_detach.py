"""Turns that go on with no terminal: `run --detach`, `/detach`, and the worker that keeps their tools."""

import json
import os
import select
import shlex
import signal
import time

import pytest

from cursord.cli.lifecycle import stop_daemon
from cursord.sim import Edit, Shell, Write
from tests.support.daemon import CURSORD
from tests.support.mac import mac as mac
from tests.support.projects import repository_at
from tests.support.terminal import PATIENCE
from tests.support.terminal import alone as alone

# It notes its client's pid, and runs until the test lets it end.
HELD = Shell("echo $PPID >> runs; while [ ! -e go ]; do sleep 0.02; done; echo released $COLOUR", wait=600)


def eventually(find):
    deadline = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def runs(stage):
    path = stage.workspace / "runs"
    return [int(line) for line in path.read_text().split()] if path.exists() else []


def has_exited(pid):
    try:
        handle = os.pidfd_open(pid)
    except ProcessLookupError:
        return True
    with open(handle):
        return bool(select.select([handle], [], [], PATIENCE)[0])


def state(stage, name="s"):
    return stage.client.get_session({"session": name}).get("state")


def note_notifications(home):
    home.mkdir(exist_ok=True)
    (home / "notified").touch()
    command = f"echo $CURSORD_EVENT $CURSORD_SESSION $CURSORD_TEXT >> {home}/notified"
    (home / "config.toml").write_text(f'[notify]\ncommand = "{command}"\n')
    return home / "notified"


def release(stage):
    (stage.workspace / "go").touch()
    return stage.run("attach", "s", "--once")


def test_a_detached_run_gives_its_name_lets_go_of_every_pipe_and_says_when_it_ends(stage, monkeypatch, home):
    notified = note_notifications(home)
    stage.sim.script([HELD, "Got: {result}"])
    monkeypatch.setenv("COLOUR", "teal")
    reader, writer = os.pipe()

    done = stage.run("run", "--detach", "-y", "-s", "s", input="Go.", pass_fds=[writer])
    os.close(writer)
    assert (done.returncode, done.stdout, done.stderr) == (0, "s\n", "")
    with open(reader) as pipe:
        assert pipe.read() == ""
    (worker,) = eventually(lambda: runs(stage))
    assert "working" in stage.run("sessions").stdout
    assert "has a turn running" in stage.run("run", "-s", "s", "Mine now.").stderr

    watched = release(stage)
    assert watched.returncode == 0
    assert "released teal" in watched.stdout
    assert eventually(notified.read_text) == "ended s The turn has finished.\n"
    assert has_exited(worker)


@pytest.mark.slow
def test_what_stops_a_turn_from_starting_fails_the_command_and_what_ends_it_is_attach_s_status(stage, home):
    unknown = stage.run("run", "--detach", "-m", "no-such-model", "Go.")
    assert (unknown.returncode, unknown.stdout) == (2, "")
    assert "no-such-model" in unknown.stderr

    stage.sim.script([Shell("true"), Shell("true; true"), "Done."])
    name = stage.run("run", "--detach", "-y", "--max-steps", "1", "Go.").stdout.strip()
    assert stage.run("attach", name, "--once").returncode == 7

    stage.sim.script([Shell("true"), "Could not."])
    name = json.loads(stage.run("run", "--detach", "--json", "--mode", "ask", "Go.").stdout)["session"]
    refused = stage.run("attach", name, "--once", "--result", "--fail-on-refusal")
    assert (refused.returncode, refused.stdout) == (10, "Could not.\n")

    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("[tools")
    assert stage.run("run", "--detach", "Go.").returncode == 2


@pytest.mark.slow
def test_a_killed_worker_s_session_says_so_and_retry_carries_on(stage):
    stage.sim.script([HELD, "Got: {result}"])
    stage.run("run", "--detach", "-y", "-s", "s", "Go.")
    (worker,) = eventually(lambda: runs(stage))

    os.kill(worker, signal.SIGKILL)
    eventually(lambda: state(stage) == "PAUSED")
    assert "`cursord retry s` carries it on" in stage.run("sessions").stdout
    watcher = stage.spawn("attach", "s", "--once")
    assert any("The turn is paused" in line for line in watcher.stderr)
    retried = stage.run("retry", "s", "-y")
    assert retried.returncode == 0
    assert "may or may not have run" in retried.stdout
    assert watcher.wait(PATIENCE) == 0
    assert runs(stage) == [worker]


@pytest.mark.slow
def test_retry_can_detach_too_and_attach_names_the_files_that_the_worker_changed(stage):
    stage.sim.script([HELD, Write("made", "x\n"), "Done."])
    stage.run("run", "--detach", "-y", "-s", "s", "Go.")
    (worker,) = eventually(lambda: runs(stage))
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: state(stage) == "PAUSED")

    retried = stage.run("retry", "s", "--detach")
    assert (retried.returncode, retried.stdout) == (0, "s\n")
    (item,) = eventually(lambda: stage.client.list_inbox().get("items"))
    stage.run("approve", item["id"])
    watched = stage.run("attach", "s", "--once")
    assert watched.returncode == 0
    assert watched.stderr.endswith("Changed 1 file: made\n")


@pytest.mark.slow
def test_on_a_mac_too_a_worker_outlives_its_terminal_and_waits_for_a_daemon_that_was_stopped(mac, alone):
    alone.sim.script([HELD, "Got: {result}"])
    terminal = alone.at_terminal("run", "--detach", "-y", "-s", "s", "Go.")
    assert terminal.finish() == 0
    assert terminal.seen == b"s\r\n"
    (worker,) = eventually(lambda: runs(alone))

    stop_daemon()
    assert "released" in release(alone).stdout
    assert runs(alone) == [worker]
    assert has_exited(worker)


def test_detach_in_a_chat_leaves_a_running_command_running(stage, home):
    notified = note_notifications(home)
    stage.sim.script([HELD, "Got: {result}"])
    chat = stage.at_terminal("chat", "-y", "-s", "s")
    chat.expect("context unknown")
    chat.type("/detach\r")
    chat.expect("No turn is running")
    chat.type("Go.\r")
    (worker,) = eventually(lambda: runs(stage))
    chat.type("/detach\r")
    chat.expect("cursord attach s")
    assert chat.finish() == 0

    assert "released" in release(stage).stdout
    assert eventually(notified.read_text).startswith("ended s")
    assert runs(stage) == [worker]
    assert has_exited(worker)


@pytest.mark.slow
def test_detach_in_a_chat_leaves_an_open_approval_in_the_inbox(stage):
    stage.sim.script([Shell("echo $PPID >> runs"), Write("b.txt", "b\n"), "Done."])
    chat = stage.at_terminal("chat", "-s", "s")
    chat.expect("context unknown")
    chat.type("Go.\r")
    chat.expect("Allow?")
    chat.type("/detach\r")
    assert chat.finish() == 0
    assert "waiting for you" in stage.run("sessions").stdout

    for title in ("echo", "b.txt"):
        (item,) = eventually(lambda title=title: [each for each in waiting(stage) if title in json.dumps(each)])
        assert stage.run("approve", item["id"]).returncode == 0
    assert stage.run("attach", "s", "--once").returncode == 0
    assert (stage.workspace / "b.txt").read_text() == "b\n"
    assert len(runs(stage)) == 1


def waiting(stage):
    return stage.client.list_inbox().get("items", [])


@pytest.mark.parametrize(("how", "left"), [("hang up", "FINISHED"), ("kill", "PAUSED")])
@pytest.mark.slow
def test_a_chat_that_did_not_detach_ends_with_its_terminal_or_its_process(stage, how, left):
    stage.sim.script([HELD, "Got: {result}"])
    chat = stage.at_terminal("chat", "-y", "-s", "s")
    chat.expect("context unknown")
    chat.type("Go.\r")
    (client,) = eventually(lambda: runs(stage))

    if how == "kill":
        chat.process.kill()
    assert how == "hang up" or has_exited(client)
    chat.hang_up()
    assert has_exited(client)
    eventually(lambda: state(stage) == left)
    assert stage.client.get_session({"session": "s"}).get("status", "CANCELLED") == "CANCELLED"


@pytest.mark.slow
def test_three_turns_outlive_the_terminal_and_the_daemon_and_one_is_undone_alone(alone):
    names = ("ant", "bee", "cow")
    lines = [f"{name}: old\n\n\n\n\n" for name in (*names, "me")]
    repository = repository_at(alone.workspace, {"notes.txt": "".join(lines), ".gitignore": "*.log\n"})
    # Each command lasts until the turn before has made its edit, which it therefore sees and must not take for its own.
    scripts = {
        f"Do {name}": [
            Shell(f"echo {name} >> ran.log; until grep -q '{after}' notes.txt; do sleep 0.05; done", wait=600),
            Edit("notes.txt", f"{name}: old", f"{name}: new"),
            "Done.",
        ]
        for name, after in zip(names, ("ant: old", "ant: new", "bee: new"), strict=True)
    }
    alone.sim.script(when=scripts)
    shell = alone.at_terminal("--norc", "-i", program=["bash"], HISTFILE="")
    for name in names:
        shell.type(f"{shlex.join(CURSORD)} run --detach -s {name} Do {name}; echo status=$?\n")
        shell.expect("status=0")
    eventually(lambda: len(waiting(alone)) == 3)
    shell.hang_up()
    shell.process.wait(PATIENCE)
    daemon = alone.client.get_status()["pid"]
    os.kill(daemon, signal.SIGKILL)
    assert has_exited(daemon)

    eventually(lambda: [state(alone, name) for name in names] == ["WAITING"] * 3)
    commands = waiting(alone)
    inbox = alone.at_terminal("inbox")
    for item in commands:
        inbox.expect(f"echo {item['session']} >> ran.log")
        inbox.expect("Allow?")
        inbox.type("y")
        inbox.expect("Approved")
    inbox.hang_up()
    inbox.process.wait(PATIENCE)

    for name in names:
        (edit,) = eventually(lambda name=name: [each for each in waiting(alone) if each["session"] == name])
        assert alone.run("approve", edit["id"]).returncode == 0
    assert [alone.run("attach", name, "--once").returncode for name in names] == [0] * 3
    assert sorted((repository / "ran.log").read_text().split()) == list(names)
    notes = repository / "notes.txt"
    notes.write_text(notes.read_text().replace("me: old", "me: by hand"))

    undone = alone.run("undo", "bee", "--yes")
    assert undone.returncode == 0, undone.stderr
    assert [line for line in notes.read_text().split("\n") if line] == [
        "ant: new",
        "bee: old",
        "cow: new",
        "me: by hand",
    ]
