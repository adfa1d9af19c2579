"""The blocking and the async client, against a real daemon."""

import asyncio
import base64
import datetime
import os
import re
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

import anyio
import pytest

from cursord.client import (
    Client,
    Code,
    DaemonUnavailable,
    QuotaError,
    RequestError,
    TurnCancelled,
    connecting,
)
from cursord.client.aio import AsyncClient
from cursord.generated.cursord.v1 import control_pb2
from cursord.sim import Checkpoint, Fault, Mcp, Pause, Read, Say
from tests.support.terminal import PATIENCE

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture(params=["blocking", "trio", "asyncio"])
def ask(request):
    """`ask(...)` gives a whole answer, by each kind of client."""

    def ask(*arguments, **options):
        async def main():
            async with AsyncClient().ask(*arguments, **options) as turn:
                return await turn.wait()

        if request.param == "blocking":
            return Client().ask(*arguments, **options).wait()
        return anyio.run(main, backend=request.param)

    return ask


def test_calls_of_one_step_run_at_once_with_typed_arguments(stage, ask):
    together = threading.Barrier(2, timeout=PATIENCE)

    def later(day: datetime.date, days: int = 1):
        """Add days to a date."""
        together.wait()
        return {"day": day + datetime.timedelta(days)}

    stage.sim.script([[Mcp("later", {"day": "2027-01-31"}), Mcp("later", {"day": "2027-02-27", "days": 2})], "Done."])
    assert ask("When?", tools=[later]) == "Done."
    prompt = stage.sim.runs[-1].prompt
    assert {result.text for result in prompt.results} == {'{"day":"2027-02-01"}', '{"day":"2027-03-01"}'}
    (tool,) = prompt.tools
    assert (tool.description, tool.schema["required"]) == ("Add days to a date.", ["day"])


def test_the_model_reads_a_tools_exception_and_its_own_bad_arguments(stage, ask):
    def divide(by: int):
        return 1 / by

    stage.sim.script([Mcp("divide", {"by": 0}), Mcp("divide", {"by": "many"}), "Oh."])
    assert ask("Divide.", tools=[divide]) == "Oh."
    raised, refused = stage.sim.runs[-1].prompt.results
    assert raised.is_error and "ZeroDivisionError" in raised.text
    assert refused.is_error and "$.by" in refused.text


def test_errors_are_typed(stage, ask):
    with pytest.raises(RequestError):
        ask(" ")
    stage.sim.script([Fault("error", "allowance_spent")])
    with pytest.raises(QuotaError) as raised:
        ask("Hello?")
    assert raised.value.code is Code.QUOTA_EXCEEDED


def test_a_recovery_leaves_no_repeat_in_the_answer(stage, ask):
    stage.sim.script(["One. ", Checkpoint(), "Two. ", Pause(0.02), Fault("reset"), "Three."])
    assert ask("Count.") == "One. Two. Three."


def test_a_tool_runs_once_although_the_daemon_is_killed_under_it(stage, ask):
    runs = []

    def deploy():
        runs.append("deploy")
        stage.daemon.kill()
        stage.daemon.start_blocking()
        return "release 7 is out"

    stage.sim.script([Mcp("deploy"), "Done."])
    assert ask("Deploy.", tools=[deploy]) == "Done."
    assert "release 7 is out" in stage.sim.runs[-1].prompt.text
    assert runs == ["deploy"]


def test_a_patient_client_waits_for_a_daemon_that_was_stopped(stage, monkeypatch):
    monkeypatch.setattr(connecting, "RETURN_SECONDS", 0.1)
    stage.sim.script([Mcp("wait"), "Done."])

    def restart_the_daemon(job):
        stage.client.shutdown()
        stage.daemon.process.wait(PATIENCE)
        stage.daemon.start_blocking()
        return {"text": "ran once"}

    client = Client()
    client.patience = PATIENCE
    assert client.start({"text": "Wait.", "tools": [{"name": "wait"}]}, restart_the_daemon).wait() == "Done."
    assert "ran once" in stage.sim.runs[-1].prompt.text  # As a result, or in the transcript of a rebuild.


def test_a_daemon_that_was_stopped_is_not_started_again_and_the_turn_is_kept(stage, monkeypatch):
    monkeypatch.delenv("CURSORD_NO_START")
    monkeypatch.setattr(connecting, "RETURN_SECONDS", 0.1)
    stage.sim.script([Mcp("wait"), "Done."])
    request = {"session": "kept", "text": "Wait.", "tools": [{"name": "wait"}]}

    def stop_the_daemon(job):
        stage.client.shutdown()
        job.stopped.wait(PATIENCE)
        return {}

    with pytest.raises(DaemonUnavailable, match="cursord retry kept"):
        Client().start(request, stop_the_daemon).wait()
    stage.daemon.process.wait(PATIENCE)
    stage.daemon.start_blocking()
    assert stage.client.join("kept", lambda job: {"text": "ran again"}).wait() == "Done."
    assert "may or may not have run" in stage.sim.runs[-1].prompt.text


@pytest.mark.parametrize("backend", ["trio", "asyncio"])
def test_cancelling_a_turn_cancels_its_async_tool(stage, backend):
    stage.sim.script([Mcp("wait")])

    async def main():
        cancelled = anyio.Event()

        async def wait():
            turn.cancel()
            try:
                await anyio.sleep_forever()
            finally:
                cancelled.set()

        async with AsyncClient().ask("Wait.", tools=[wait], session="s") as turn:
            with pytest.raises(TurnCancelled):
                await turn.wait()
            await cancelled.wait()
        return await AsyncClient().get_session({"session": "s"})

    assert anyio.run(main, backend=backend)["status"] == "CANCELLED"


def test_a_watcher_sees_turn_after_turn(stage):
    stage.sim.script([Say("First.")], [Say("Second.")])
    with stage.client.watch("s") as watcher:
        for _ in range(2):
            stage.client.ask("Next.", session="s").wait()
        texts = (event["text"]["text"] for event in watcher if "text" in event)
        assert [next(texts), next(texts)] == ["First.", "Second."]


@pytest.mark.parametrize("function", [lambda: None, print])
def test_a_function_that_cannot_be_a_tool_is_refused(function):
    with pytest.raises(RequestError, match="cannot be a tool"):
        Client(autostart=False).ask("Hello?", tools=[function])


def test_every_rpc_has_a_method():
    for method in control_pb2.DESCRIPTOR.services_by_name["Control"].methods:
        if not method.server_streaming:
            name = re.sub(r"(?<=.)(?=[A-Z])", "_", method.name).lower()
            assert getattr(Client(), name).args == (method.name,)


def test_the_blocking_client_imports_nothing_heavy():
    code = "import sys; old = set(sys.modules); import cursord.client; print(*set(sys.modules) - old)"
    loaded = {
        name.partition(".")[0] for name in subprocess.check_output([sys.executable, "-c", code], text=True).split()
    }
    assert loaded - sys.stdlib_module_names == {"cursord"}
    assert not loaded & {"typing", "dataclasses", "asyncio", "subprocess", "inspect", "socket"}


@pytest.mark.parametrize(
    "example", re.findall(r"```python\n(.*?)```", (DOCS / "guides/python.md").read_text(), re.S), ids=count()
)
def test_the_examples_in_the_docs_run(stage, capsys, example):
    stage.sim.script(when={"sky": "Scattering.", "coat": [Mcp("weather", {"city": "Oslo"}), "Yes: {result}"]})
    exec(example, {"__name__": "__main__"})
    assert re.search(r"Scattering\.|Yes: .*(?i:rain)|'sunset'", capsys.readouterr().out)


def test_a_path_may_stand_for_text_in_a_request(stage):
    stage.client.start({"session": "s", "text": "hi", "cwd": stage.workspace}).wait()
    assert stage.client.get_session({"session": "s"})["cwd"] == str(stage.workspace)


def test_the_blocking_client_refuses_an_async_tool_before_it_starts_a_turn(stage):
    async def weather():
        return "rain"

    with pytest.raises(RequestError, match="AsyncClient"):
        stage.client.ask("hi", tools=[weather])
    assert not stage.sim.runs


def test_whatever_a_tool_returns_reaches_the_model_as_a_success(stage, ask):
    loop = []
    loop.append(loop)
    values = [
        ({"name": "caf\udce9"}, "caf"),
        ({(1, 2): "pair"}, "pair"),
        (loop, "[[...]]"),
        ((number for number in (1, 2)), "[1,2]"),
        ("é\n".encode(), "é\n"),
    ]

    def give(index: int):
        return values[index][0]

    stage.sim.script([*(Mcp("give", {"index": index}) for index in range(len(values))), "Done."])
    assert ask("Give.", tools=[give]) == "Done."
    for result, (_, expected) in zip(stage.sim.runs[-1].prompt.results, values, strict=True):
        assert expected in result.text
        assert not result.is_error


def test_whatever_a_tool_raises_reaches_the_model_as_an_error(stage, ask):
    class Unprintable(Exception):
        def __str__(self):
            raise ValueError

    errors = [Unprintable(), SystemExit(2), StopIteration(), asyncio.CancelledError()]

    def fail(index: int):
        raise errors[index]

    stage.sim.script([*(Mcp("fail", {"index": index}) for index in range(len(errors))), "Done."])
    assert ask("Fail.", tools=[fail]) == "Done."
    for result, error in zip(stage.sim.runs[-1].prompt.results, errors, strict=True):
        assert type(error).__name__ in result.text
        assert result.is_error


def test_a_coroutine_behind_a_decorator_is_awaited_or_refused(stage, ask, request):
    async def work():
        return "worked"

    def wrapped():
        return work()

    stage.sim.script([Mcp("wrapped", {}), "Done."])
    ask("Work.", tools=[wrapped])
    expected = "Use AsyncClient" if "blocking" in request.node.name else "worked"
    assert expected in stage.sim.runs[-1].prompt.results[0].text


def test_a_result_past_the_limit_of_a_line_keeps_its_ends(stage):
    def dump():
        return "start" + "x" * (64 << 20) + "end"

    stage.sim.script([Mcp("dump", {}), "Done."])
    Client().ask("Dump.", tools=[dump]).wait()
    (result,) = stage.sim.runs[-1].prompt.results
    assert re.fullmatch(r"startx+\n\[Output truncated.*\]\nx+end", result.text)
    assert not result.is_error


@pytest.mark.parametrize("spelled", [bytes, lambda data: base64.b64encode(data).decode()], ids=["bytes", "base64"])
def test_an_image_too_large_to_send_costs_only_itself_and_the_user_is_told(stage, spelled):
    images = [{"data": spelled(b"\x89PNG" + bytes(size))} for size in (33 << 20, 8)]
    stage.sim.script([Mcp("draw", {}), "Done."])
    request = {"text": "Draw.", "tools": [{"name": "draw"}]}
    with Client().start(request, lambda _: {"text": "Drawn.", "images": images}) as turn:
        notices = [event["notice"]["text"] for event in turn if "notice" in event]
    (result,) = stage.sim.runs[-1].prompt.results
    assert result.text.startswith("Drawn.\n[Left out: an attachment, which at 33.0 MiB")
    assert len(result.images) == 1
    assert notices == ["Left out of the result of draw: an attachment, which at 33.0 MiB does not fit in the message."]


def test_a_request_that_is_not_json_is_a_request_error(stage):
    with pytest.raises(RequestError, match="StartTurn"):
        stage.client.start_turn({"session": "s", "text": object()})


@pytest.mark.slow
def test_four_large_pictures_in_one_step(stage):
    for number in range(4):
        (stage.workspace / f"{number}.png").write_bytes(b"\x89PNG\r\n\x1a\n" + os.urandom(7_000_000))
    stage.sim.script([[Read(f"{number}.png") for number in range(4)], "Seen."])
    assert stage.run("run", "Look.").stdout == "Seen.\n"
    assert [result.is_error for result in stage.sim.runs[-1].prompt.results] == [False] * 4
