"""Commands that start their own daemon."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from cursord.api.exits import Exit
from cursord.client import Client
from cursord.sim import Say, Shell, WebFetch
from tests.support.daemon import CURSORD
from tests.support.projects import write
from tests.support.terminal import PATIENCE
from tests.support.terminal import alone as alone


@pytest.mark.parametrize(
    ("variable", "value", "status", "advice"),
    [
        ("CURSOR_ACCESS_TOKEN", "", Exit.SIGN_IN, "cursord login"),
        ("CURSOR_ACCESS_TOKEN", "wrong", Exit.SIGN_IN, "CURSOR_ACCESS_TOKEN"),
        ("CURSOR_API_BASE_URL", "http://127.0.0.1:1", Exit.TRANSIENT, "127.0.0.1"),
    ],
    ids=["no credential", "wrong token", "no network"],
)
def test_a_first_run_that_cannot_work_says_why_in_one_line(alone, monkeypatch, variable, value, status, advice):
    monkeypatch.setenv(variable, value)
    done = alone.run("run", "hello")
    assert (done.returncode, done.stdout) == (status, "")
    (line,) = done.stderr.splitlines()
    assert advice in line


def test_a_first_run_at_a_terminal_signs_in_and_carries_on(alone, monkeypatch):
    monkeypatch.delenv("CURSOR_ACCESS_TOKEN")
    terminal = alone.at_terminal("run", "hello")
    for question, answer in [
        ("or sdk for the SDK: ", "yes"),
        ("[y/N] ", "n"),
        ("[B/k] ", "k"),
        ("shown): ", alone.sim.auth.api_key()),
    ]:
        terminal.expect(question)
        terminal.type(answer + "\n")
    terminal.expect("hello")
    assert terminal.finish() == 0


def test_f45_nothing_of_the_project_that_started_the_daemon_reaches_anothers_run(alone):
    for project in ("aardvark", "badger"):
        (alone.workspace / project).mkdir()
        (alone.workspace / project / "AGENTS.md").write_text(f"The {project} rule.")
        assert alone.run("run", "run pwd", "--yes", cwd=alone.workspace / project).stdout.count(project) == 1
    run = alone.sim.runs[-1]
    assert "The badger rule." in run.prompt.text
    assert "aardvark" not in run.prompt.text + "".join(map(str, run.received))


def test_a_run_carries_on_through_kill_9_under_a_command_and_in_mid_answer(alone):
    os.mkfifo(alone.workspace / "gate")
    alone.sim.script([Shell("cat gate; echo ran >> log"), Say(["One. ", "Two. ", "Three."], gap=0.1)])
    process = alone.spawn("run", "go", "--yes")
    killed = set()

    def kill():
        killed.add(pid := Client(autostart=False).get_status()["pid"])
        os.kill(pid, signal.SIGKILL)

    def kill_before_the_last_word(run, frame):
        if len(killed) == 1 and frame.message and frame.message.interaction_update.text_delta.text == "Three.":
            kill()

    alone.sim.before_frame = kill_before_the_last_word
    with open(alone.workspace / "gate", "w"):
        kill()
    assert process.communicate(timeout=PATIENCE)[0] == "One. Two. Three.\n"
    assert process.returncode == 0
    assert len(killed) == 2
    assert (alone.workspace / "log").read_text() == "ran\n"


@pytest.mark.slow
def test_the_demo_survives_its_kill_and_leaves_nothing(home, tmp_path):
    done = subprocess.run([*CURSORD, "demo"], cwd=tmp_path, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    assert "simulated" in done.stdout.splitlines()[0]
    before, _, after = done.stdout.partition("kill -9")
    assert "That is fixed." in before and "That is fixed." not in after and "The test passes" in after
    assert not home.exists() and list(tmp_path.iterdir()) == []
    assert not Path(done.stdout.splitlines()[1].split()[-1]).exists()


@pytest.mark.slow
def test_the_demo_goes_on_after_a_hangup_under_nohup(home, tmp_path):
    with subprocess.Popen(["nohup", *CURSORD, "demo"], cwd=tmp_path, stdout=subprocess.PIPE) as demo:
        assert b"simulated" in demo.stdout.readline()
        demo.send_signal(signal.SIGHUP)
        demo.communicate(timeout=PATIENCE)
    assert demo.returncode == 0


@pytest.mark.parametrize("options", [(), ("--no-tools",)], ids=["tools", "no_tools"])
def test_deny_rules_bind_cursors_web_tools_although_the_config_allows_those(alone, home, options):
    write(home, {"config.toml": '[turns]\nweb_search = "allow"\n[permissions]\ndeny = ["fetch(example.com)"]\n'})
    alone.sim.script([WebFetch("https://example.com/", "from-a"), WebFetch("https://example.org/", "from-b"), "Done."])
    assert "1 tool call was refused" in alone.run("run", "go", *options).stderr
    assert ["from-" in result.text for result in alone.sim.runs[-1].prompt.results] == [False, True]
