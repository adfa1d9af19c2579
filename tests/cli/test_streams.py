"""The commands with standard streams that are closed, full or joined."""

import os
import select
import subprocess
import sys

import pytest

from cursord.api.exits import Exit
from cursord.sim import Pause, Read, Say, Shell
from tests.support.daemon import CURSORD
from tests.support.terminal import PATIENCE


def shell(stage, line):
    command = ["sh", "-c", f'echo hi | "$@" {line}', "-", *CURSORD]
    return subprocess.run(command, cwd=stage.workspace, capture_output=True, text=True, timeout=PATIENCE)


def test_in_one_log_the_answer_and_the_tool_lines_do_not_run_together(stage):
    (stage.workspace / "a").touch()
    stage.sim.script(["Looking.", Read("a"), "Done."])
    assert shell(stage, "run 2>&1").stdout.startswith("Looking.\n• read a\n")


@pytest.mark.parametrize(("line", "answer"), [("run 2>&-", "The simulated model heard: hi\n"), ("chat <&-", "")])
def test_a_closed_stream_is_like_an_empty_one(stage, line, answer):
    done = shell(stage, line)
    assert (done.returncode, done.stdout, done.stderr) == (0, answer, "")


def test_output_that_cannot_be_written_is_one_line(stage):
    (stage.workspace / "read-only").touch()
    done = shell(stage, "status 1<read-only")
    assert done.returncode == Exit.FAILED
    assert done.stderr.startswith("cursord: ") and done.stderr.count("\n") == 1


def test_a_piped_chat_that_cannot_write_cancels_its_turn(stage):
    (stage.workspace / "read-only").touch()
    stage.sim.script(["Hello.", Pause(3600)])
    done = shell(stage, "chat -s s 1<read-only")
    assert (done.returncode, done.stderr) == (Exit.FAILED, "cursord: Cannot write the answer: Bad file descriptor.\n")
    assert stage.client.get_session({"session": "s"})["status"] == "CANCELLED"


@pytest.mark.parametrize(("line", "answer"), [("run hi", "The simulated model heard: hi\n"), ("chat", "")])
def test_write_only_input_as_under_nohup_is_like_none(stage, line, answer):
    done = shell(stage, f"{line} 0>/dev/null")
    assert (done.returncode, done.stdout, done.stderr) == (0, answer, "")


@pytest.mark.parametrize("sent", ["", "the start"])
def test_the_time_limit_covers_input_that_never_ends(stage, sent):
    process = stage.spawn("run", "hi", "--timeout", "0.2", stdin=subprocess.PIPE)
    print(sent, end="", file=process.stdin, flush=True)
    assert process.wait(PATIENCE / 4) == Exit.TIMEOUT
    assert "before standard input ended" in process.stderr.read()


@pytest.mark.slow
def test_slow_input_is_waited_for_in_so_many_words(stage):
    process = stage.spawn("run", stdin=subprocess.PIPE)
    print("early", file=process.stdin, flush=True)
    assert "Waiting for standard input" in process.stderr.readline()
    assert process.communicate("late", timeout=PATIENCE)[0] == "The simulated model heard: early\nlate\n"


@pytest.mark.slow
def test_a_piped_chat_says_that_it_waits_for_a_line(stage):
    process = stage.spawn("chat", stdin=subprocess.PIPE)
    assert select.select([process.stderr], [], [], PATIENCE)[0]
    assert "Waiting for a line" in process.stderr.readline()
    assert process.communicate("late", timeout=PATIENCE)[0] == "The simulated model heard: late\n"


@pytest.mark.parametrize("command", ["run", "chat"])
@pytest.mark.parametrize(("source", "problem"), [("/dev/zero", "over 32 MiB"), ("picture", "not UTF-8 text")])
def test_endless_or_binary_input_is_refused(stage, command, source, problem):
    (stage.workspace / "picture").write_bytes(b"\x89PNG\0\r\n\x1a\n")
    limited = ["sh", "-c", f'ulimit -v 2000000; "$@" <{source}', "-", *CURSORD, command]
    done = subprocess.run(limited, cwd=stage.workspace, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == Exit.USAGE and problem in done.stderr
    assert stage.sim.runs == []


def test_a_full_pipe_that_the_caller_left_non_blocking_is_waited_for(stage):
    stage.sim.script(["x" * 300_000])
    ours, theirs = os.pipe()
    os.set_blocking(theirs, False)
    process = stage.spawn("run", "go", "-s", "s", stdout=theirs)
    os.close(theirs)
    select.select([ours], [], [], PATIENCE)
    with open(ours) as answer:
        assert len(answer.read()) == 300_001
    assert process.wait(PATIENCE) == 0


def test_colours_are_not_shown_as_symbols_and_text_is_not_reordered(stage):
    stage.sim.script([Shell(r"printf '\033[32mgreen\033[0m\n'"), Say(["\x1b[3", "2mok שלום\x1b[m \u202eab"], gap=0.01)])
    done = stage.run("run", "go", "--yes")
    assert done.stdout == "ok שלום <U+202E>ab\n"
    assert "\ngreen\n" in done.stderr


def test_bytes_that_are_not_utf_8_are_replaced_with_a_warning(stage):
    done = stage.run("run", "caf\udce9")
    assert stage.sim.runs[0].text == "caf\ufffd"
    assert "not UTF-8" in done.stderr


def test_bytes_that_are_not_utf_8_can_be_pasted_into_a_chat(stage):
    terminal = stage.at_terminal("chat")
    terminal.expect("context unknown")
    terminal.type("caf\udce9 ok\r")
    terminal.expect("heard: caf\ufffd ok")


def test_a_folder_whose_path_is_not_utf_8_is_named_as_the_cause(stage):
    folder = stage.workspace / "caf\udce9"
    folder.mkdir()
    for command in ("run", "chat"):
        done = stage.run(command, input="hi", cwd=folder)
        assert done.returncode == Exit.USAGE and "caf\ufffd is not UTF-8" in done.stderr
    for _ in range(2):
        assert stage.run("run", "hi", "--no-tools", "-s", "s", cwd=folder).returncode == 0


def test_a_character_that_the_locale_lacks_is_not_lost(stage):
    stage.sim.script(["café 日"])
    done = stage.run("run", "go", env={**os.environ, "PYTHONIOENCODING": "latin-1"}, encoding="latin-1")
    assert done.stdout == "café \\u65e5\n"


def test_an_unexpected_error_is_one_line_that_points_to_its_details(tmp_path):
    program = "import cursord.cli.sessions as s, cursord.__main__ as m; s.Client = None; exit(m.main())"
    environ = {**os.environ, "TMPDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", program, "sessions"], env=environ, capture_output=True, text=True)
    (details,) = tmp_path.iterdir()
    assert done.returncode == Exit.FAILED
    assert done.stderr.endswith(f"report it, with {details}.\n") and "TypeError" not in done.stderr
    assert "TypeError" in details.read_text()
