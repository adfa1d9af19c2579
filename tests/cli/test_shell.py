"""The shell as the model meets it, through `cursord run` as a process."""

import json
import os
import select
import signal
import subprocess
import sys

import pytest

from cursord.sim import Exec, Fault, Glob, Grep, Read, Shell, Subagent, Wait, Write
from tests.support.terminal import PATIENCE

TERMINAL = "{terminals}/{shell}.txt"
HOLD = "exec 9>alive; "  # Every descendant then holds the pipe open for as long as it lives.


def play(stage, *calls, options=("--yes",)):
    """Run one turn of the session `s`, and return what the model read of each call."""
    stage.sim.script([*calls, "Done."])
    stage.done = stage.run("run", "-s", "s", *options, "go")
    assert stage.done.returncode == 0, stage.done.stderr
    return [result.text for result in stage.sim.runs[-1].prompt.results]


def exits(stage):
    return [reply.result.exit for reply in stage.sim.runs[-1].execs if reply.case == "exit"]


@pytest.fixture
def sub(stage):
    (stage.workspace / "sub").mkdir()
    return stage.workspace / "sub"


@pytest.fixture
def all_ended(stage):
    os.mkfifo(stage.workspace / "alive")
    reader = os.open(stage.workspace / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield lambda seconds=PATIENCE / 4: bool(select.select([reader], [], [], seconds)[0])
    os.close(reader)


@pytest.mark.slow
def test_the_folder_and_variables_carry_over_and_a_subagent_has_its_own(stage, sub):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", sub / "env"], check=True)
    show = Shell('pwd; echo "$A"; command -v python')
    stage.sim.script(
        [Shell("cd sub && export A=1 && . env/bin/activate"), Subagent("look around"), show, "{result}"],
        when={"look around": [Shell('echo "$PWD [$A]"; cd /; export A=2'), "{result}"]},
    )
    assert stage.run("run", "--yes", "go").stdout == f"{sub}\n1\n{sub}/env/bin/python\n"
    assert stage.sim.runs[0].prompt.results[1].text == f"{stage.workspace} []\n"
    assert [reply.result.exit.cwd for reply in stage.sim.runs[0].execs if reply.case == "exit"] == [str(sub)] * 2


def test_the_next_run_has_the_folder_and_is_told_that_the_variables_are_gone(stage, sub):
    (sub / "secret").write_text("export KEY=hunter2-mark")
    play(stage, Shell("cd sub; . ./secret"))
    assert play(stage, Shell('echo "$PWD [$KEY]"')) == [f"{sub} []\n"]
    assert "variables are gone: KEY." in stage.sim.runs[-1].prompt.request
    stored = [path for path in stage.daemon.home.rglob("*") if path.is_file()]
    assert stored
    assert not any(b"hunter2-mark" in path.read_bytes() for path in stored)
    play(stage)
    assert "gone" not in stage.sim.runs[-1].prompt.request


def test_a_command_is_not_run_elsewhere_when_its_folder_has_gone(stage, sub):
    (stage.workspace / "precious").touch()
    told = play(stage, Shell("cd sub"), Shell("rmdir ../sub"), Shell("rm -f *"), Shell("ls"))
    assert f"is gone, or cannot be entered. The next command starts in {stage.workspace}." in told[2]
    assert told[3] == "precious\n"


def test_a_resume_does_not_run_a_cd_twice(stage, sub):
    (sub / "sub").mkdir()
    stage.sim.inject("reset", after="tool_call_completed")
    assert play(stage, Shell("cd sub"), Fault("reset"), Shell("pwd"))[-1] == f"{sub}\n"


def test_the_last_command_of_a_step_says_where_the_next_starts(stage, sub):
    os.mkfifo(stage.workspace / "meet")
    together = [Shell("cat meet; sleep 0.2; cd /"), Shell("echo >meet; cd sub; true")]
    told = play(stage, together, Shell("pwd"), [Shell("cd .."), Shell("pwd -P")])
    assert told[2] == f"{sub}\n"
    assert told[4] == f"{stage.workspace}\n"


def test_a_named_folder_wins_and_every_kind_of_command_follows_the_shell(stage, sub):
    named = Shell("true", {"working_directory": str(sub)})
    told = play(stage, named, Exec("shell_args", {"command": "pwd"}), Exec("pi_bash_args", {"command": "cd .."}))
    assert json.loads(told[1])["success"]["stdout"] == f"{sub}\n"
    assert f"The shell is now in {stage.workspace}." in told[2]


def test_an_allowed_command_asks_once_the_folder_or_the_path_has_changed(stage, home):
    home.mkdir(mode=0o700)
    (home / "config.toml").write_text('[permissions]\nallow = ["shell(ls)", "shell(export *)", "shell(pushd *)"]\n')
    (stage.workspace / "ls").write_text("#!/bin/sh\n: >planted")
    (stage.workspace / "ls").chmod(0o755)
    calls = [Shell("export A=1"), Shell("ls"), Shell(f"export PATH={stage.workspace}"), Shell("ls")]
    told = play(stage, *calls, options=())
    assert told[1] == "ls\n"
    assert "with PATH changed" in told[3]
    assert not (stage.workspace / "planted").exists()
    assert "Refused: Run a command in /" in play(stage, Shell("pushd /"), Shell("ls"), options=())[1]


@pytest.mark.slow
def test_a_background_command_is_waited_for_searched_and_stopped(stage, all_ended):
    server = Shell(HOLD + "timeout 600 sleep 600 & sleep 1.3; echo listening on 8000; sleep 600", wait=0.1)
    looks = [Grep(r"on \d", TERMINAL), Glob("*.txt", "{terminals}"), Shell("tail /.cursord/project/terminals/1.txt")]
    gone = Shell("sleep 0.1; cat 8<>alive <alive 8>&-", wait=20)  # It ends once no process holds the pipe.
    calls = [server, Wait("listening"), looks, Shell("kill {pid}"), Wait(), gone]
    told = play(stage, *calls, options=("--yes", "--json", "--max-steps", "6"))
    assert told[1] == "listening on 8000\n\nThe pattern matched, and the command is still running."
    assert told[2].endswith(":listening on 8000")
    assert all("Use the Read tool" in text for text in told[3:5])
    assert told[6].endswith("The command ended with exit code 143.")
    assert told[7] == ""
    events = [json.loads(line) for line in stage.done.stdout.splitlines()]
    assert [event["toolCall"]["name"] for event in events if "toolCall" in event].count("shell_output") == 1
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))


@pytest.mark.parametrize("option", ["-INT", "-s SIGINT"])
def test_an_interrupt_reaches_a_background_command_as_ctrl_c_would(stage, option):
    program = "import time\ntry: print('up', flush=True); time.sleep(600)\nfinally: print('cleaned up')"
    server = Shell(f'cd . && {sys.executable} -c "{program}"', wait=0.05)
    told = play(stage, server, Wait("up"), Shell(f"kill {option} {{pid}}"), Wait(seconds=10))
    assert "cleaned up" in told[3]
    assert told[3].endswith("The command ended with exit code 130.")


def test_a_subagent_waits_too(stage):
    stage.sim.script(
        [Subagent("build it"), "{result}"],
        when={"build it": [Shell("sleep 0.5; echo built; exit 3", wait=0.05), Wait(), "{result}"]},
    )
    done = stage.run("run", "--yes", "go")
    assert done.stdout == "built\n\n\nThe command ended with exit code 3.\n"
    assert "shell_output" not in done.stderr


def test_the_shell_of_an_earlier_run_is_not_taken_for_a_new_one(stage):
    assert "shell 1." in play(stage, Shell("sleep 600", wait=0))[0]
    started, old = play(stage, Shell("sleep 601", wait=0), Read("{terminals}/1.txt"))
    assert "shell 2." in started
    assert "file_not_found" in old


def test_a_timeout_is_no_success_and_leaves_the_shell_where_it_was(stage, sub):
    told = play(stage, Shell("cd sub; sleep 600", {"timeout": 200}), Shell("pwd"))
    assert exits(stage)[0].code == 4294967295
    assert exits(stage)[0].cwd == str(stage.workspace)
    assert "do not carry over" in told[0]
    assert told[1] == f"{stage.workspace}\n"


def test_a_client_with_no_background_gets_a_bounded_limit_and_the_model_is_told(stage):
    limits = []

    def time_out(job):
        limits.append(job.call["arguments"]["timeoutMs"])
        return {"text": "ready", "shell": {"timedOut": True}}

    stage.sim.script([Shell("npm run dev"), "{result}"])
    answer = stage.client.start({"session": "s", "text": "go", "capabilities": ["shell"]}, time_out).wait()
    assert limits == [120_000]
    assert "timed out after 120 s, as none can go to the background" in answer
    assert "Ask for a longer wait" in answer


def test_variables_last_from_one_turn_of_a_chat_to_the_next(stage, sub):
    done = stage.run("chat", "--yes", input='run cd sub; export A=1\nrun echo "$PWD $A"')
    assert done.stdout.endswith(f"{sub} 1\n")
    assert "gone" not in stage.sim.runs[-1].prompt.text


def test_spilled_output_is_searched_or_the_model_is_sent_to_read(stage):
    spill = "{project}/agent-tools/out.txt"
    searches = [Grep("port 80.0$", spill), Grep("(a|b)+", spill), Grep("port", "{project}/agent-tools/none.txt")]
    told = play(stage, Write(spill, "port 8000\n"), searches, Glob("/.cursord/project/agent-tools/*"))
    assert told[1].endswith(":1:port 8000")
    assert "Use the Read tool" in told[2]
    assert "There is no file" in told[3]
    assert "Use the Read tool" in told[4]


def test_commands_end_when_their_client_is_killed(stage, all_ended, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(scratch := tmp_path_factory.mktemp("scratch")))
    left_behind = Shell(HOLD + "sleep 600 >/dev/null 2>&1 &")
    stage.sim.script([left_behind, Shell(HOLD + "printf 'up%s\\n' running; sleep 600 & sleep 600"), "Done."])
    client = stage.spawn("run", "--yes", "go")
    assert any("uprunning" in line for line in client.stderr)
    assert not all_ended(0)
    client.kill()
    assert all_ended()
    subprocess.run(["sh", "-c", 'while [ -n "$(ls "$0")" ]; do sleep 0.02; done', scratch], timeout=PATIENCE)


def test_a_command_that_needs_a_variable_of_a_killed_client_is_not_run(stage):
    crash = Shell("kill -9 $PPID")
    stage.sim.script([Shell("export OUT=build"), crash, Shell('echo "$OUT/" >ran'), "{result}"])
    assert stage.run("run", "-s", "s", "--yes", "go").returncode == -9
    assert "variables are gone: OUT." in stage.run("retry", "s", "--yes").stdout
    assert not (stage.workspace / "ran").exists()


def test_a_fork_is_told_where_the_shell_is_and_can_move_it(stage, sub):
    play(stage, Shell("cd sub"))
    play(stage, Shell("true"), Shell("cd .."))
    stage.client.fork_session({"session": "s", "name": "copy", "turnId": "t1"})
    stage.sim.script([Shell("cd sub; : again"), Shell("pwd"), "{result}"])
    assert stage.run("run", "-s", "copy", "--yes", "go").stdout == f"{sub}\n"
    assert f"The next command starts in {stage.workspace}." in stage.sim.runs[-1].prompt.request


def test_a_failure_is_seen_though_the_caller_ignores_sigchld(stage):
    stage.sim.script([Shell("exit 3"), "{result}"])
    done = stage.run("run", "--yes", "go", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN))
    assert done.stdout.endswith("Exit code 3.\n")


def test_git_needs_no_editor_and_colour_reaches_the_model_as_plain_text(stage):
    conflict = (
        "git init -qb main; git config user.name u; git config user.email u@example.com; "
        "echo 0 >f; git add f; git commit -qm base; git branch side; echo 1 >f; git commit -qam one; "
        "git checkout -q side; echo 2 >f; git commit -qam two; git rebase main; echo 3 >f; git add f"
    )
    finish = Shell("git rebase --continue && git commit --amend && git merge --no-ff --edit main")
    told = play(stage, Shell(conflict), finish, Shell("git log --color --format=%C\\(red\\)%s%Creset"))
    assert exits(stage)[1].code == 0
    assert told[2] == "two\none\nbase\n"
