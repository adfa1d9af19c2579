"""`cursord run`, as a process, against a real daemon and the simulator over TLS."""

import base64
import contextlib
import json
import os
import re
import select
import shlex
import signal
import socket
import socketserver
import subprocess
import sys
import threading

import pytest
import trio

from cursord.api.exits import Exit
from cursord.sim import (
    Edit,
    Fault,
    Hosted,
    Pause,
    Plan,
    Question,
    Read,
    Say,
    Shell,
    Subagent,
    Think,
    Todos,
    WebSearch,
    Write,
)
from tests.support.terminal import PATIENCE

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)
FOREVER = Pause(3600)


def test_a_turn_reads_edits_and_tests_a_project(stage):
    (stage.workspace / "calc.py").write_bytes(b"def add(a, b):\r\n    return a - b")
    check = shlex.join([sys.executable, "-B", "-c", "import calc; print('sum', calc.add(2, 3))"])
    stage.sim.script(
        [Think("Hm."), "Looking.", Read("calc.py"), Edit("calc.py", "a - b", "a + b"), Shell(check), "Fixed."]
    )
    done = stage.run("run", "fix it", "--yes")
    assert (done.returncode, done.stdout) == (0, "Looking.\n\nFixed.\n")
    assert (stage.workspace / "calc.py").read_bytes() == b"def add(a, b):\r\n    return a + b"
    assert "sum 5" in stage.sim.runs[-1].prompt.results[-1].text
    for shown in ("• read calc.py\n", "• edit calc.py\n", "+    return a + b\n", "sum 5\n"):
        assert done.stderr.count(shown) == 1


@pytest.mark.slow
def test_fifty_turns_run_at_once(stage):
    arrived, everyone = [], trio.Event()

    async def model(prompt):
        arrived.append(prompt.request)
        if len(arrived) == 50:
            everyone.set()
        await everyone.wait()
        return f"Answer {prompt.request}"

    stage.sim.model = model
    processes = [stage.spawn("run", str(number), "--no-tools") for number in range(50)]
    for number, process in enumerate(processes):
        assert process.communicate(timeout=PATIENCE) == (f"Answer {number}\n", "")
        assert process.returncode == 0


def test_ten_turns_use_one_connection(stage):
    for number in range(10):
        assert stage.run("run", f"turn {number}", "--session", "s").returncode == 0
    assert len(stage.sim.runs) == 10 and len({id(run.connection) for run in stage.sim.runs}) == 1
    assert "turn 0" in stage.sim.runs[-1].prompt.text


def test_f23_a_command_runs_once_in_each_of_two_chats(stage):
    stage.sim.script([Shell("echo line >> log"), "Done."])
    for chats in (1, 2):
        assert stage.run("run", "append", "--yes").returncode == 0
        assert (stage.workspace / "log").read_text() == "line\n" * chats


def test_without_a_terminal_changes_are_refused_and_stderr_says_so(stage):
    stage.sim.script([[Write("new.txt", "x"), Shell("touch made")], "I could not."])
    done = stage.run("run", "go")
    assert (done.returncode, done.stdout) == (0, "I could not.\n")
    assert list(stage.workspace.iterdir()) == []
    assert "2 tool calls were refused" in done.stderr and "--yes" in done.stderr.splitlines()[-1]


def test_options_stdin_and_images_reach_the_model(stage):
    (stage.workspace / "shot.png").write_bytes(PNG)
    (stage.workspace / "AGENTS.md").write_text("A project rule.")
    url = "data:image/png;base64," + base64.b64encode(PNG + b"2").decode()
    options = ["--system", "Be terse.", "--mode", "ask", "--no-tools", "--image", "shot.png", "--image", url]
    assert stage.run("run", "explain", *options, "this", "-s", "s", "--", "-x", input="Größe: 3\n").returncode == 0
    prompt = stage.sim.runs[-1].prompt
    assert "explain this -x\n\nGröße: 3" in prompt.request
    assert "Be terse." in prompt.text and "A project rule." not in prompt.text
    assert len(prompt.images) == 2
    assert stage.client.get_session({"session": "s"})["mode"] == "ask"


def test_model_options_are_sent_and_remembered(stage):
    model = next(
        model
        for model in stage.client.list_models()["models"]
        if model.get("fast") and "high" in model.get("efforts", [])
    )
    assert stage.run("run", "one", "-m", model["name"], "--effort", "high", "--fast").returncode == 0
    assert stage.run("run", "two", "--continue").returncode == 0
    first, second = (run.request.requested_model for run in stage.sim.runs)
    assert first == second
    assert {"high", "true"} <= {parameter.value for parameter in second.parameters}


def test_continue_takes_this_folders_last_session(stage):
    other = stage.workspace / "other"
    other.mkdir()
    assert "no terminal session" in stage.run("run", "-c", "hello").stderr
    stage.run("run", "my name is Ada")
    stage.run("run", "my name is Bo", cwd=other)
    stage.run("run", "-c", "who am I?")
    text = stage.sim.runs[-1].prompt.text
    assert "Ada" in text and "name is Bo" not in text


def test_json_prints_every_event_and_nothing_else(stage):
    stage.sim.script(["Hello \x1b\x9b."])
    done = stage.run("run", "hi", "--json")
    events = [json.loads(line) for line in done.stdout.splitlines()]
    assert [event["seq"] for event in events] == [1, 2, 3]
    assert events[1]["text"]["text"] == "Hello \x1b\x9b." and done.stdout.isascii()
    assert events[-1]["turnEnded"]["status"] == "COMPLETED"


def test_escapes_are_harmless_even_when_split_across_deltas(stage):
    stage.sim.script(
        [Say(["a\x1b", "]0;title\x07", "\x9b2J\rb\b"], gap=0.01), Shell("printf '\\033[2J' # \x1b[1A"), "c"]
    )
    done = subprocess.run(
        [sys.executable, "-m", "cursord", "run", "go", "-y"], cwd=stage.workspace, input=b"", capture_output=True
    )
    assert done.stdout.decode() == "a␛]0;title␇�2Jb␈\n\nc\n"
    assert b"\x1b" not in done.stderr and "␛[2J".encode() in done.stderr


def test_todos_hosted_calls_and_subagents_are_shown(stage):
    (stage.workspace / "notes").write_text("the secret is 42")
    parent = [
        Todos({"Find it": "in_progress"}),
        Hosted(fields={"args": {"query": "secrets"}}),
        Subagent("look in notes"),
        "{result}",
    ]
    stage.sim.script(when={"delegate": parent, "look in notes": [Read("notes"), "Found: {result}"]})
    done = stage.run("run", "delegate")
    assert done.stdout.count("the secret is 42") == 1
    for shown in ("[>] Find it", "secrets (at Cursor)", "• subagent look in notes", "• read notes"):
        assert shown in done.stderr


def test_in_plan_mode_the_plan_is_the_answer_and_is_not_carried_out(stage):
    stage.sim.script([Plan("1. Add a file."), Write("made", "x"), "Done."])
    done = stage.run("run", "plan it", "--mode", "plan", "--yes")
    assert done.returncode == 0 and "1. Add a file." in done.stdout
    assert list(stage.workspace.iterdir()) == []


def test_yes_approves_a_plan_which_is_saved_outside_the_project(stage, home):
    stage.sim.script([Plan("1. Add a file."), Write("made", "x"), "Done."])
    assert "1. Add a file." in stage.run("run", "do it", "--yes").stderr
    assert [path.name for path in stage.workspace.iterdir()] == ["made"]
    assert ["1. Add a file." in path.read_text() for path in home.rglob("*.md")] == [True]


@pytest.mark.slow
def test_at_a_terminal_the_user_is_asked(stage):
    (stage.workspace / "a").write_text("old\n")
    stage.sim.script(
        [
            Question("Which colour?", ["Red", "Blue"]),
            Plan("Paint it."),
            WebSearch("paint"),
            Shell("touch made"),
            Edit("a", "old", "new"),
            Write("b", "more\n"),
            "Done.",
        ]
    )
    terminal = stage.at_terminal("run", "go", NO_COLOR="1")
    for shown, question, answer in [
        ("2. Blue", "own words: ", "2"),
        ("Paint it.", "change] ", "y"),
        ("search the web for: paint", "[y/N] ", ""),
        ("touch made", "[y/a/N] ", "use make"),
        ("+new", "[y/a/N] ", "a"),
    ]:
        terminal.expect(shown)
        terminal.expect(question)
        terminal.type(answer + "\n")
    assert terminal.finish() == 0
    assert b"\x1b" not in terminal.seen
    assert {path.name: path.read_text() for path in stage.workspace.iterdir()} == {"a": "new\n", "b": "more\n"}
    colour, _, search, command, *_ = stage.sim.runs[-1].prompt.results
    assert ("o2" in colour.text or "Blue" in colour.text) and search.is_error and "use make" in command.text


def test_a_question_ends_when_the_turn_is_cancelled_elsewhere(stage):
    stage.sim.script([Shell("touch made")])
    terminal = stage.at_terminal("run", "go", "-s", "s")
    terminal.expect("[y/a/N] ")
    assert json.loads(stage.run("cancel", "s", "--json").stdout)["cancelled"]
    assert terminal.finish() == Exit.CANCELLED
    assert list(stage.workspace.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cancels_upstream_and_ends_the_command(stage, number):
    os.mkfifo(stage.workspace / "alive")
    stage.sim.script([Shell("sleep 3600 > alive")])
    process = stage.spawn("run", "go", "--yes")
    with open(stage.workspace / "alive") as alive:
        process.send_signal(number)
        assert alive.read() == ""  # The end comes when no process holds the pipe.
    assert process.wait(PATIENCE) == (-number if number == signal.SIGINT else 128 + number)  # So a shell's loop ends.
    assert "Traceback" not in process.stderr.read()
    stage.until(lambda: stage.sim.runs[-1].cancelled)


def test_a_signal_cancels_the_turn_while_a_large_result_is_on_its_way(stage):
    stalled = threading.Event()
    finished = threading.Event()

    class SlowLink(socketserver.BaseRequestHandler):
        """Passes a connection on to the daemon, but for what the client sends past its first megabyte."""

        def handle(self):
            with socket.socket(socket.AF_UNIX) as daemon, contextlib.suppress(OSError):
                daemon.connect(stage.client.socket)
                sent = 0
                while sent < 1 << 20:
                    source = select.select([self.request, daemon], [], [])[0][0]
                    if not (data := source.recv(1 << 16)):
                        return
                    (self.request if source is daemon else daemon).sendall(data)
                    sent += 0 if source is daemon else len(data)
                stalled.set()
                finished.wait()

    (stage.workspace / "a.png").write_bytes(b"\x89PNG" + bytes(3 << 20))
    stage.sim.script([Read("a.png")])
    path = f"{stage.client.socket}.slow"
    with socketserver.ThreadingUnixStreamServer(path, SlowLink) as link:
        link.daemon_threads = True
        threading.Thread(target=link.serve_forever, args=[0.01]).start()
        try:
            process = stage.spawn("run", "go", "-s", "s", env={**os.environ, "CURSORD_SOCKET": path})
            assert stalled.wait(PATIENCE)
            process.send_signal(signal.SIGINT)
            with stage.client.join("s") as turn:
                deadline = threading.Timer(PATIENCE, turn.close)
                deadline.start()
                statuses = [event["turnEnded"]["status"] for event in turn if "turnEnded" in event]
                deadline.cancel()
            assert statuses == ["CANCELLED"]
        finally:
            finished.set()
            link.shutdown()
            os.unlink(path)


def test_after_ctrl_c_the_model_has_the_commands_output_so_far(stage):
    stage.sim.script([Shell("echo test_$((1 + 1)) started; sleep 3600")], ["It hung."])
    process = stage.spawn("run", "go", "-s", "s", "--yes")
    next(line for line in process.stderr if "test_2" in line)
    process.send_signal(signal.SIGINT)
    process.wait(PATIENCE)
    assert stage.run("run", "Which test hung?", "-s", "s").stdout == "It hung.\n"
    assert "test_2 started" in stage.sim.runs[-1].prompt.text
    assert stage.sim.runs[-1].conversation_id == stage.sim.runs[0].conversation_id


def test_an_outage_says_what_the_turn_waits_for_and_until_when(stage):
    stage.sim.script([Fault("error", "unavailable"), "Back."])
    done = stage.run("run", "go")
    assert done.stdout == "Back.\n"
    assert re.search(r"Waiting for Cursor since [\w :]+, until [\w :]+ at the latest: ", done.stderr)


def test_a_reader_that_goes_away_cancels_the_turn(stage):
    stage.sim.script(["Hello.", FOREVER])
    process = stage.spawn("run", "go", "-s", "s")
    process.stdout.close()
    assert (process.wait(PATIENCE), process.stderr.read()) == (128 + signal.SIGPIPE, "")
    assert stage.client.get_session({"session": "s"})["status"] == "CANCELLED"


@pytest.mark.parametrize(
    ("script", "arguments", "status"),
    [
        ([Fault("error", "allowance_spent")], ["go"], Exit.QUOTA),
        ([Think("Hm."), Fault("error", "overloaded", times=99)], ["go"], Exit.TRANSIENT),
        ([FOREVER], ["go", "--timeout", "0.1"], Exit.TIMEOUT),
        ([Read("a"), Read("b"), Read("c"), "Done."], ["go", "--max-steps", "1"], Exit.STEPS),
        ([], ["go", "--model", "no-such-model"], Exit.USAGE),
        ([], ["go", "--image", __file__], Exit.USAGE),
        ([], [], Exit.USAGE),
        ([], ["go", "--session", "caf\udce9"], Exit.USAGE),
    ],
)
def test_the_exit_status_tells_failures_apart(stage, script, arguments, status):
    stage.sim.script(script)
    done = stage.run("run", *arguments)
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.splitlines()[-1].startswith("cursord: ") and "Traceback" not in done.stderr


def test_nothing_heavy_is_imported_on_the_way_to_the_first_token(stage):
    done = stage.run("run", "hello", env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "cursord.client" in imported
    assert not imported & {"dataclasses", "asyncio", "trio", "anyio", "msgspec", "rich", "prompt_toolkit", "google"}


def test_yes_is_not_advised_where_it_would_not_help(stage):
    stage.sim.script([Read("../outside"), "I could not."])
    last = stage.run("run", "go").stderr.splitlines()[-1]
    assert "1 tool call was refused" in last and "--yes" not in last


def test_a_config_that_breaks_while_the_daemon_runs_ends_the_turn(stage, home):
    home.mkdir(exist_ok=True)
    (home / "config.toml").write_text("[turn]\nmax_steps = 9")  # One with rules is read before the turn.
    stage.sim.script([Shell("touch made"), FOREVER])
    done = stage.run("run", "go", "--yes")
    assert done.returncode == Exit.USAGE and "Did you mean `turns`?" in done.stderr.splitlines()[-1]
    assert list(stage.workspace.iterdir()) == []
    stage.until(lambda: stage.sim.runs[-1].cancelled)


def test_retry_defaults_to_this_folders_last_session(stage):
    assert "Name a session" in stage.run("retry").stderr
    stage.sim.script([Fault("error", "allowance_spent"), "Done."])
    assert stage.run("run", "go").returncode == Exit.QUOTA
    assert stage.run("retry").stdout == "Done.\n"


def test_a_file_name_may_hold_spaces_and_accents(stage):
    (stage.workspace / "the café.txt").write_text("open")
    assert stage.run("run", "read the café.txt").stdout == "The simulated model got:\nopen\n"
