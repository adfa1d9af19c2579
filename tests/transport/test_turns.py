"""Whole turns through the daemon, against the simulator."""

import shutil
import subprocess
import time
from contextlib import asynccontextmanager
from functools import partial

import pytest
import trio

from cursord.sim import Checkpoint, Fault, Mcp, Pause, Say, open_simulator
from tests.support.daemon import answer
from tests.support.sim import ca_file, server_tls, sim_env
from tests.transport.peer import closed_port

BOTH = pytest.mark.parametrize("transport", ["http2", "http1"])
RPC = {"http2": "Run", "http1": "RunSSE"}
WEATHER = [{"name": "weather", "description": "The weather", "inputSchema": {"type": "object"}}]


@pytest.fixture
def cursor(start_daemon):
    """A simulator over TLS, a daemon that trusts it, and a client of that daemon."""

    @asynccontextmanager
    async def start(tmp_path, network=None, turns=None, alpn=("h2", "http/1.1"), **switches):
        async with open_simulator(tls=server_tls(alpn), **switches) as sim:
            config = {
                "network": {"ca_files": [str(ca_file(tmp_path))], **(network or {})},
                "turns": {"backoff_seconds": 0, **(turns or {})},
            }
            daemon = await start_daemon(sim_env(sim), config)
            yield sim, daemon, await daemon.connect()
            await daemon.stop()
        assert sim.violations == []

    return start


def outcome(events):
    ended = events[-1]["turnEnded"]
    return ended["status"], ended["error"]["code"] if ended["status"] == "FAILED" else answer(events)


async def tool_turn_with_a_recovery(sim, client, fault="drop"):
    sim.script([Mcp("weather"), Say("It is "), Checkpoint(), Fault(fault), Say("wet.")])
    await client.start("Weather?", tools=WEATHER)
    call = (await client.event("toolCall"))["toolCall"]
    await client.call("SubmitToolResult", session="s", callId=call["id"], text="4 C, rain")
    events = await client.until("turnEnded")
    assert outcome(events) == ("COMPLETED", "It is wet.")
    assert not any("toolCall" in event for event in events)
    assert [run.action for run in sim.runs] == ["user_message_action", "resume_action"]


async def test_ten_turns_use_one_connection(cursor, tmp_path):
    async with cursor(tmp_path) as (sim, _, client):
        for number in range(10):
            assert outcome(await client.turn(f"turn {number}")) == (
                "COMPLETED",
                f"The simulated model heard: turn {number}",
            )
        assert len(sim.runs) == 10
        assert all(run.connection is sim.runs[0].connection for run in sim.runs)


@BOTH
@pytest.mark.parametrize("fault", ["drop", "eof", "corrupt_frame", "grpc_trailer"])
async def test_a_turn_recovers_while_the_server_frames_awkwardly(cursor, tmp_path, transport, fault):
    awkward = {"split_frames": 61, "merge_frames": True, "gzip_frames": True, "window": 512}
    async with cursor(tmp_path, {"transport": transport}, **awkward) as (sim, _, client):
        await tool_turn_with_a_recovery(sim, client, fault)
        assert {run.transport for run in sim.runs} == {RPC[transport]}


async def test_a_turn_finishes_on_its_run_after_a_goaway(cursor, tmp_path):
    async with cursor(tmp_path) as (sim, _, client):
        sim.script([Say("one "), Fault("goaway_graceful"), Say("two")])
        assert outcome(await client.turn("Count")) == ("COMPLETED", "one two")
        assert len(sim.runs) == 1


@pytest.mark.parametrize("refusal", ["error", "close"])
async def test_f41_a_team_that_has_moved_is_followed_to_its_region(cursor, tmp_path, refusal):
    async with cursor(tmp_path) as (sim, _, client):
        await client.turn("Before")
        sim.switches.set(region_bound=refusal)
        assert outcome(await client.turn("After"))[0] == "COMPLETED"
        assert [run.connection.regional for run in sim.runs] == [False, False, True]


async def test_a_turn_can_be_cancelled_before_its_response_headers(cursor, tmp_path):
    async with cursor(tmp_path) as (sim, _, client):
        sim.hold("/Run")
        await client.start("Hello")
        await sim.until(lambda: sim.requests_to("/Run"))
        await client.call("CancelTurn", session="s")
        assert outcome(await client.until("turnEnded")) == ("CANCELLED", "")
        assert not sim.requests_to("/RunSSE")


async def test_f43_a_turn_completes_where_tls_has_no_http2(cursor, tmp_path):
    async with cursor(tmp_path, alpn=("http/1.1",)) as (sim, daemon, client):
        await tool_turn_with_a_recovery(sim, client)
        assert (await daemon.call("GetStatus"))["network"]["transport"] == "http1"


async def test_f43_a_team_bound_to_a_region_is_told_that_it_needs_http2(cursor, tmp_path):
    async with cursor(tmp_path, alpn=("http/1.1",), region_bound="error") as (_, _, client):
        events = await client.turn("Hello")
        assert outcome(events) == ("FAILED", "WRONG_REGION")
        assert "HTTP/2" in events[-1]["turnEnded"]["error"]["message"]


async def test_an_outdated_client_version_is_rediscovered(cursor, tmp_path):
    async with cursor(tmp_path) as (sim, _, client):
        await client.turn("Before")
        sim.outdated_versions.add(f"cli-{sim.installer_build}")
        sim.installer_build = "2026.12.01-abcdef0"
        assert outcome(await client.turn("After"))[0] == "COMPLETED"
        assert sim.runs[-1].headers["x-cursor-client-version"] == "cli-2026.12.01-abcdef0"


@BOTH
async def test_a_turn_survives_an_eight_hour_suspend_with_no_retries_to_spend(
    clock, cursor, tmp_path, monkeypatch, transport
):
    async with cursor(tmp_path, {"transport": transport}, {"retries": 0}) as (sim, daemon, client):
        sim.script([Say("Good night. "), Checkpoint(), Pause(1), Fault("silence"), Say("Good morning.")])
        await client.start("Sleep")
        await daemon.advance(2)
        wall_clock = time.time
        monkeypatch.setattr(time, "time", lambda: wall_clock() + 8 * 3600)
        await daemon.advance(10)  # Far less than any timer that would notice the silence.
        assert outcome(await client.until("turnEnded")) == ("COMPLETED", "Good night. Good morning.")
        before, after = sim.runs
        assert before.connection is not after.connection


@pytest.fixture
async def tinyproxy(nursery, tmp_path):
    program = shutil.which("tinyproxy")
    assert program, "tinyproxy is not installed"
    with await closed_port() as reserved:
        port = reserved.getsockname()[1]
    log = tmp_path / "tinyproxy.log"
    settings = tmp_path / "tinyproxy.conf"
    settings.write_text(f'Listen 127.0.0.1\nPort {port}\nBasicAuth user secret\nLogFile "{log}"\nLogLevel Connect\n')
    command = [program, "-d", "-c", settings]
    await nursery.start(partial(trio.run_process, command, stdout=subprocess.DEVNULL))
    with trio.fail_after(10):
        while True:
            try:
                await (await trio.open_tcp_stream("127.0.0.1", port)).aclose()
            except OSError:
                await trio.sleep(0.02)
            else:
                return f"http://user:secret@127.0.0.1:{port}", log


@pytest.mark.interop
@BOTH
async def test_f42_a_turn_recovers_through_tinyproxy(cursor, tinyproxy, tmp_path, transport):
    url, log = tinyproxy
    async with cursor(tmp_path, {"proxy": url, "transport": transport}) as (sim, _, client):
        await tool_turn_with_a_recovery(sim, client)
        assert log.read_text().count("CONNECT 127.0.0.1:") >= len(sim.connections) > 1
