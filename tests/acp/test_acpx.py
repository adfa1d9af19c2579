"""The real acpx client against the simulator. Every message of ours is held to the official schema."""

import json
import shlex

import pytest
import trio

from cursord.sim import Edit, Shell
from tests.acp.editor import check_against_schema
from tests.support.daemon import CURSORD
from tests.support.interop import loopback_only, program, program_env
from tests.support.sim import sim_env

BARE = ("--no-fs", "--no-terminal")
both_ways = pytest.mark.parametrize("flags", [(), BARE], ids=["through_the_client", "local"])


@pytest.fixture
async def acpx(sim, spawn_daemon, stop_self_started, work, tmp_path):
    """Runs acpx with an agent whose two streams are copied to files, one pair for each process."""
    logs = tmp_path / "logs"
    logs.mkdir()
    agent = tmp_path / "agent"
    agent.write_text(f"#!/bin/sh\ntee {logs}/$$.in | {shlex.join(CURSORD)} acp | tee {logs}/$$.out\n")
    agent.chmod(0o755)

    def messages(path):
        return [json.loads(line) for line in path.read_text().splitlines()]

    async def run(*arguments):
        env = program_env(tmp_path, CURSORD_HOME=str(run.daemon.home), **sim_env(sim))
        command = [program("acpx"), "--agent", agent, "--ttl", "1", *arguments]
        options = {"stdin": b"", "capture_stdout": True, "capture_stderr": True, "check": False}
        done = await trio.run_process(command, env=env, cwd=work, **options)
        return done.returncode, (done.stdout + done.stderr).decode()

    run.daemon = await spawn_daemon(sim_env(sim))
    run.sent = lambda: [message for path in logs.glob("*.out") for message in messages(path)]
    run.agents = lambda: len(list(logs.glob("*.out")))
    yield run
    for path in logs.glob("*.out"):
        check_against_schema(messages(path), messages(path.with_suffix(".in")))


async def appears(path):
    await trio.run_process(["cat", path], capture_stdout=True)


@loopback_only
@both_ways
async def test_an_approved_edit_a_command_and_a_denial(sim, acpx, work, flags):
    (work / "a").write_bytes(b"one\r\nold\r\nend")
    sim.script([Edit("a", "old", "new"), Shell('echo "it\'s $((6 * 7))"'), "Saw: {result}"])
    status, output = await acpx(*flags, "--approve-all", "exec", "Go")
    assert (status, (work / "a").read_bytes()) == (0, b"one\r\nnew\r\nend"), output
    assert "it's 42" in output.partition("Saw:")[2]
    used = {message.get("method") for message in acpx.sent()}
    assert {"fs/write_text_file", "terminal/create"} & used == (
        set() if flags else {"fs/write_text_file", "terminal/create"}
    )

    sim.script([Edit("a", "new", "newer"), "Done."])
    status, output = await acpx(*flags, "--deny-all", "exec", "Go")
    assert (status, (work / "a").read_bytes()) == (5, b"one\r\nnew\r\nend"), output


@loopback_only
@both_ways
async def test_a_persistent_session_and_a_cancel(sim, acpx, work, flags, tmp_path):
    await trio.run_process(["mkfifo", work / "started"])
    sim.script("First.", [Shell("echo >started; sleep 600", {"timeout": 600_000}), "Never."])
    assert (await acpx(*flags, "sessions", "new"))[0] == 0
    assert "First." in (await acpx(*flags, "prompt", "Remember the walrus"))[1]
    # The process that holds the agent leaves after its idle second. A prompt must not race with that.
    while any(tmp_path.glob(".acpx/queues/*.lock")):
        await trio.sleep(0.05)

    async def cancel():
        await appears(work / "started")
        await acpx(*flags, "cancel")

    async with trio.open_nursery() as nursery:
        nursery.start_soon(cancel)
        status, output = await acpx(*flags, "--approve-all", "prompt", "Wait")
        nursery.cancel_scope.cancel()  # If the prompt failed, the command never starts.
    assert (status, "cancelled" in output) == (0, True), output
    assert "walrus" in sim.runs[-1].prompt.text
    assert acpx.agents() > 1


@loopback_only
@both_ways
async def test_the_daemon_is_killed_during_a_turn(sim, acpx, work, flags):
    await trio.run_process(["mkfifo", work / "started", work / "killed"])
    sim.script([Shell("echo ran >>log; echo >started; cat killed"), "Survived."])

    async def kill():
        await appears(work / "started")
        acpx.daemon.kill()
        await trio.Path(work / "killed").write_text("")

    async with trio.open_nursery() as nursery:
        nursery.start_soon(kill)
        status, output = await acpx(*flags, "--approve-all", "exec", "Go")
    assert (status, "Survived." in output, (work / "log").read_text()) == (0, True, "ran\n"), output
