"""Commands and waits come as the real service sends them."""

import pytest

from cursord import sim as s
from cursord.generated import agent as pb

HEADER = '---\npid: 7\ncommand: "echo ready"\nstatus: running\n---\n'
FOOTER = "---\nexit_code: 3\nelapsed_ms: 9\n---\n"


def requests(chat, kind):
    execs = [message.exec_server_message for message in chat.seen]
    return [getattr(request, kind) for request in execs if request.HasField(kind)]


@pytest.mark.parametrize(
    ("call", "timing"),
    [
        (s.Shell("make"), (30_000, pb.TIMEOUT_BEHAVIOR_BACKGROUND, 86_400_000)),
        (s.Shell("make", wait=0.5), (500, pb.TIMEOUT_BEHAVIOR_BACKGROUND, 86_400_000)),
        (s.Shell("make", {"timeout": 500}), (500, 0, 0)),
    ],
)
async def test_a_command_has_the_services_timing_unless_given_another(sim, chat, call, timing):
    sim.script([call, "done"])
    (args,) = requests(await chat.turn(), "shell_stream_args")
    assert (args.timeout, args.timeout_behavior, args.hard_timeout) == timing
    assert not args.working_directory


@pytest.mark.parametrize(
    ("later", "reads", "told"),
    [
        ("ready\n", 3, "ready\n\nThe pattern matched, and the command is still running."),
        (f"oops\n{FOOTER}", 3, "oops\n\nThe command ended with exit code 3."),
        ("", 4, "\nThe time is up, and the command is still running."),
    ],
)
async def test_a_wait_polls_under_one_call_id(sim, chat, later, reads, told):
    def run_on(kind):
        chat.files["/t/4.txt"] = HEADER + (later if len(requests(chat, "read_args")) > 2 else "")

    chat.context.env.terminals_folder = "/t"
    chat.on_message = run_on
    sim.script([s.Wait("ready", seconds=1.1, shell=4), "{result}"])
    assert (await chat.turn()).text == told
    assert len(requests(chat, "read_args")) == reads
    assert len({args.tool_call_id for args in requests(chat, "read_args")}) == 1


@pytest.mark.slow
async def test_a_wait_with_no_shell_is_a_sleep_on_the_server(sim, chat):
    sim.script([s.Wait(seconds=2, shell=0), "{result}"])
    assert (await chat.turn()).text == "Slept for 2 s."
    assert not requests(chat, "read_args")
