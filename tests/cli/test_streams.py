"""The commands with standard streams that are closed, full or joined."""

import subprocess

import pytest

from cursord.api.exits import Exit
from cursord.sim import Pause, Read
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
