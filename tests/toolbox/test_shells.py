import os
import queue
import select
import sys
import time
import types
from concurrent.futures import ThreadPoolExecutor

import pytest

from cursord.toolbox import process_groups, processes
from cursord.toolbox.requests import PermissionDecision

HOLD = "exec 9>alive; "  # Every descendant then holds the pipe open for as long as it lives.


@pytest.fixture
def all_ended(work):
    os.mkfifo(work / "alive")
    reader = os.open(work / "alive", os.O_RDONLY | os.O_NONBLOCK)
    yield lambda seconds=30: bool(select.select([reader], [], [], seconds)[0])
    os.close(reader)


def test_output_exit_code_and_folder(bench, work):
    shown = []
    (work / "sub").mkdir()
    result = bench(yes=True, output=lambda text, _: shown.append(text))(
        "shell", command=r"pwd; cat; printf '\377' >&2; exit 3", cwd="sub"
    )
    assert (result["text"], result["shell"]["stderr"], result["shell"]["exitCode"]) == (f"{work}/sub\n", "\ufffd", 3)
    assert sorted("".join(shown)) == sorted(f"{work}/sub\n\ufffd")


def test_no_credential_reaches_a_command(use, monkeypatch):
    for name in ("CURSOR_ACCESS_TOKEN", "CURSOR_API_KEY", "CURSORD_HTTP_KEY"):
        monkeypatch.setenv(name, "s3cret")
    printed = use("shell", command="env")["text"]
    assert "PATH=" in printed
    assert "s3cret" not in printed


def test_a_timeout_ends_the_group_even_if_it_ignores_sigterm(use, all_ended, monkeypatch):
    monkeypatch.setattr(process_groups, "GRACE_SECONDS", 0.1)
    result = use("shell", command=HOLD + "trap '' TERM; sleep 600 & sleep 600", timeoutMs=500)
    assert result["shell"]["timedOut"]
    assert "exitCode" not in result["shell"]
    assert all_ended()


def test_a_child_that_keeps_the_pipe_does_not_hold_up_the_result(use, all_ended):
    result = use("shell", command=HOLD + "sleep 600 & echo started")
    assert (result["text"], result["shell"]["exitCode"]) == ("started\n", 0)
    assert not all_ended(0)
    use.box.close()
    assert all_ended()


def test_a_withdrawn_command_is_ended(bench, all_ended):
    use = bench(yes=True, output=lambda _, job: job.stop())
    assert use("shell", command=HOLD + "echo started; sleep 600")["cause"] == "WITHDRAWN"
    assert all_ended()


def test_endless_output_keeps_its_two_ends(use):
    text = use("shell", command="echo first; yes | head -c 20000000; echo last")["text"]
    assert text.startswith("first\n")
    assert text.endswith("last\n")
    assert "19900011 characters were left out" in text


def test_a_background_shell_takes_input_with_leave(bench, work):
    use = bench(PermissionDecision(True))
    os.mkfifo(work / "done")
    started = use("shell", command="read line; echo got $line >done", backgroundAfterMs=0)["shell"]
    assert use("shell_output", shellId=started["shellId"])["shell"]["running"]
    use("shell_input", shellId=started["shellId"], text="this\n")
    assert (work / "done").read_text() == "got this\n"
    assert use.asked[1].detail == "this\n"
    assert use("shell_output", shellId=99)["cause"] == "NOT_FOUND"


def test_a_quick_command_is_not_sent_to_the_background(use):
    shell = use("shell", command="cat", backgroundAfterMs=60_000)["shell"]
    assert (shell["running"], shell["exitCode"], shell["shellId"]) == (False, 0, 0)


def test_commands_run_side_by_side(bench, work):
    printed = queue.Queue()
    use = bench(yes=True, output=lambda text, _: printed.put(text))
    os.mkfifo(work / "meet")
    with ThreadPoolExecutor() as pool:
        first = pool.submit(use, "shell", command="echo waiting; cat meet")
        printed.get()
        use("shell", command="echo met >meet")
    assert first.result()["text"] == "waiting\nmet\n"


@pytest.mark.parametrize("arguments", [{"command": " "}, {"command": "a\0"}, {"command": "true", "cwd": "missing"}])
def test_bad_arguments(use, arguments):
    assert use("shell", **arguments)["isError"]


def test_a_child_with_its_output_redirected_ends_with_the_client(use, all_ended):
    assert use("shell", command=HOLD + "sleep 60 >log 2>&1 &")["shell"]["exitCode"] == 0
    assert not all_ended(0)
    use.box.close()
    assert all_ended(10)


def test_a_child_of_an_ended_command_has_time_to_tidy_up(bench, work, monkeypatch):
    monkeypatch.setattr(process_groups, "GRACE_SECONDS", 30)
    monkeypatch.setattr(processes, "DRAIN_SECONDS", 0)
    use = bench(yes=True, output=lambda _, job: job.stop())
    use("shell", command="(trap 'sleep 0.1; touch tidy; exit' TERM; echo ready; while :; do sleep 0.05; done); :")
    assert (work / "tidy").exists()


@pytest.mark.parametrize("platform", ["linux", "darwin"])
@pytest.mark.parametrize("signal", ["TERM", "KILL"])
def test_killing_a_background_shell_by_its_pid_ends_every_group_in_it(use, all_ended, monkeypatch, platform, signal):
    if platform != sys.platform and not (platform == "darwin" and os.path.exists("/bin/ps")):
        pytest.skip("This system cannot stand in for that one.")
    monkeypatch.setattr(process_groups, "sys", types.SimpleNamespace(platform=platform))
    command = HOLD + "set -m; sleep 600 & echo >ready; wait"
    pid = use("shell", command=command, backgroundAfterMs=0)["shell"]["pid"]
    use("shell", command=f"until [ -e ready ]; do sleep 0.01; done; kill -{signal} {pid}")
    assert all_ended()


def test_escape_sequences_are_left_out_of_the_output(use):
    printed = r"\033[1;32mok\033[0m\033(B \033]8;;file:///a\033\\link\033]8;;\a\033[2K\r\n"
    result = use("shell", command=f"printf '{printed}'; printf '{printed}' >&2")
    assert result["text"] == result["shell"]["stderr"] == "ok link\r\n"


def test_a_command_may_be_longer_than_the_system_allows_an_argument_to_be(use):
    assert use("shell", command=f"wc -c <<E\n{'x' * 300_000}\nE")["text"].strip() == "300001"


def test_a_search_for_processes_does_not_find_its_own_shell(use):
    assert use("shell", command="ps -o args= -p $$ # needle")["text"].count("needle") == 0


def test_a_background_shells_streams_are_read_in_the_order_of_their_coming(use):
    def output_with(word):
        while word not in (text := use("shell_output", shellId=1)["text"]):
            time.sleep(0.01)
        return text

    use("shell", command="echo one >&2; read go; echo two; sleep 600", backgroundAfterMs=0)
    output_with("one")
    use("shell_input", shellId=1, text="\n")
    assert output_with("two") == "one\ntwo\n"
