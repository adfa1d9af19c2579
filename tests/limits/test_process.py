"""What can happen to a real daemon in the middle of a turn."""

import resource
import sys

import pytest

from cursord.sim import Mcp
from tests.support.turns import TOOLS, bodies, completed, executed, serve, submit

SCRIPT = [Mcp("work", {"job": "one"}), Mcp("work", {"job": "two"}), "Got: {result}"]


@pytest.mark.slow
async def test_sigterm_in_mid_turn_stops_it_in_time_and_the_turn_carries_on(sim, process):
    sim.script(SCRIPT)
    sim.inject("silence", "mcp_args", skip=1)
    client = await process.connect()
    await client.start("Go.", tools=TOOLS)
    seen = await serve(client, until="toolResult")
    await sim.until(lambda: sim.runs[0].faults)
    assert await process.stop() == 0
    assert process.log.read_text().endswith("event=stopped\n")  # It logs another line if it runs out of its 4.5 s.
    client = await (await process.start()).connect()
    await client.call("Attach", session="s", afterSeq=seen[-1]["seq"], runTools=True)
    events = await serve(client)
    assert (executed(events), completed(events)) == ([{"job": "two"}], "Got: did two")


@pytest.mark.skipif(sys.platform != "linux", reason="uses prlimit")
async def test_a_turn_outlasts_a_time_without_descriptors(sim, process):
    sim.script(SCRIPT)
    sim.inject("drop", "mcp_args", skip=1)
    client, pid = await process.connect(), process.process.pid
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, usual[1]))
    await submit(client, call)
    retries = []
    while not retries:
        event = await client.event()
        assert "turnEnded" not in event, event
        retries += bodies([event], "retrying")
    resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)
    events = await serve(client)
    assert (executed(events), completed(events)) == ([{"job": "two"}], "Got: did two")
