"""The commands that work on sessions."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from cursord.api.exits import Exit
from cursord.cli import sessions
from cursord.sim import Fault, Mcp, Read, Shell
from tests.support.terminal import PATIENCE


def test_the_examples_in_the_docs_run(stage):
    page = (Path(__file__).parents[2] / "docs/reference/cli.md").read_text()
    script = f'cursord() {{ "{sys.executable}" -m cursord "$@"; }}\n' + "".join(
        re.findall(r"```sh\n(.*?)```", page, re.S)
    )
    done = subprocess.run(["sh", "-ec", script], cwd=stage.workspace, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "# idea\n\n## User\n\nfix the failing test" in (stage.workspace / "idea.md").read_text()
    assert "first token after" in done.stdout
    assert "idea" not in [session["session"] for session in stage.client.list_sessions()["sessions"]]


def test_each_command_prints_json(stage, capsys):
    def printed(command, *arguments):
        assert command([*arguments, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    for text in ("first", "second"):
        stage.client.ask(text, session="a").wait()
    assert printed(sessions.sessions, "fork", "a", "b", "--turn", "t1")["session"] == "b"
    assert printed(sessions.sessions, "rename", "b", "c")["session"] == "c"
    for action in ("show", "export"):
        assert [message["role"] for message in printed(sessions.sessions, action, "c")["messages"]] == [
            "user",
            "assistant",
        ]
    assert printed(sessions.sessions, "delete", "c")["deleted"]
    assert [session["session"] for session in printed(sessions.sessions)["sessions"]] == ["a"]
    assert [turn["decisions"][0]["path"] for turn in printed(sessions.journal, "a")["turns"]] == ["start", "continue"]
    assert not printed(sessions.cancel, "a")["cancelled"]


def test_an_export_fences_tool_output_whatever_it_holds(stage, capsys):
    def fence():
        return "```\n# not a heading\x1b[2J"

    stage.sim.script([Mcp("fence"), "Done."])
    stage.client.ask("Go.", session="s", tools=[fence]).wait()
    sessions.sessions(["export", "s"])
    assert "````\n```\n# not a heading␛[2J\n````" in capsys.readouterr().out


def test_retry_carries_on_a_failed_turn_without_repeating_its_command(stage):
    stage.sim.script([Shell("echo ran >> log"), Fault("error", "allowance_spent"), "Done."])
    assert stage.run("run", "go", "-s", "s", "--yes").returncode == Exit.QUOTA
    elsewhere = stage.run("retry", "s", "--yes", cwd="/")
    assert elsewhere.returncode == Exit.FAILED and "--any-folder" in elsewhere.stderr
    done = stage.run("retry", "s", "--yes")
    assert (done.returncode, done.stdout) == (0, "Done.\n")
    assert (stage.workspace / "log").read_text() == "ran\n"


def test_a_turn_is_watched_and_then_taken_over_from_a_killed_client(stage):
    os.mkfifo(stage.workspace / "gate")
    (stage.workspace / "notes").write_text("the notes")
    stage.sim.script([Shell("echo ran >> log; cat gate"), Read("notes"), "Read {result}"])
    first = stage.spawn("run", "go", "-s", "s", "--yes")
    with open(stage.workspace / "gate", "w"):
        watcher = stage.spawn("attach", "s", "--once")
        assert watcher.stderr.readline() == "> go\n"
        assert "cursord cancel" in stage.run("run", "another", "-s", "s").stderr
        first.kill()
        first.wait()
    done = stage.run("attach", "s", "--take", "--yes")
    assert done.returncode == 0 and "the notes" in done.stdout
    assert watcher.communicate(timeout=PATIENCE)[0] == done.stdout
    assert (stage.workspace / "log").read_text() == "ran\n"
    assert "may or may not have run" in stage.sim.runs[-1].prompt.text


def test_the_list_names_each_sessions_host_and_folder(stage, capsys):
    stage.client.start({"session": "a", "text": "hi", "cwd": "/src/shop", "host": "editor"}).wait()
    sessions.sessions([])
    assert capsys.readouterr().out.split()[-3:] == ["editor", "shop", "hi"]


def test_search_takes_any_text_and_what_shows_a_session_takes_the_start_of_its_name(stage):
    stage.sim.script("Use --force \x1b[2Jwith care.", "No.")
    for name in ("alpha-1", "alpine"):
        stage.client.ask("How do I push?", session=name).wait()

    assert "answered: Use --force" in (shown := stage.run("sessions", "search", "--force", "care").stdout)
    assert "\x1b" not in shown
    limited = stage.run("sessions", "search", "push", "--limit", "1", "--json")
    assert [match["session"] for match in json.loads(limited.stdout)] == ["alpine"]
    assert "1 of 2 sessions" in limited.stderr
    assert stage.run("sessions", "--json", "search", "\udcff(").stdout == "[]\n"

    assert json.loads(stage.run("sessions", "show", "alph", "--json").stdout)["session"] == "alpha-1"
    assert "2 sessions start with 'alp': alpine, alpha-1" in stage.run("journal", "alp").stderr
    assert "There is no session 'alph'" in stage.run("sessions", "delete", "alph").stderr
