"""Sides of the field faults that their main tests do not reach."""

import os

import pytest
import trio

from cursord.channels.agent.checkpoint_store import BATCH_BYTES
from cursord.sim import Mcp, Pause, Say
from cursord.transport.response import BaseStream
from tests.support.sim import sim_env
from tests.support.turns import TOOLS, completed, executed, paths, serve, submit

A, B = {"job": "a"}, {"job": "b"}


async def test_f06_a_counted_batch_outwaits_the_quiet_time(clock, sim, daemon, client):
    sim.switches.set(call_count="first", call_gap=10)
    sim.script([[Mcp("work", A), Mcp("work", B)], "Done."])
    await client.start("Go.", tools=TOOLS, batches=True)
    await daemon.advance(21)
    assert executed(await client.until("batchClosed")) == [A, B]


async def test_f07_blobs_are_read_only_as_fast_as_they_go_up(sim, client, monkeypatch):
    blobs = {bytes([number]) * 32: bytes([number]) * (BATCH_BYTES // 4) for number in range(16)}
    send, backlogs, served = BaseStream.send, [], []

    def measured(stream, message):
        send(stream, message)
        backlogs.append(stream.backlog)

    @sim.raw
    async def store_and_fetch(run):
        await run.set_blobs(blobs)
        served.extend(result.blob_data for result in await run.get_blobs(blobs))
        await run.end_turn()

    monkeypatch.setattr(BaseStream, "send", measured)
    sim.switches.set(window=65_535)
    completed(await client.turn("Go."))
    assert served == list(blobs.values())
    assert max(backlogs) < 2.5 * BATCH_BYTES


async def test_f11_pruning_keeps_a_blob_that_only_another_blob_names(clock, sim, daemon, client):
    old, ids = os.urandom(2000), {}

    @sim.raw
    async def stores(run):
        ids["old"], ids["garbage"] = await run.set_blob(old), await run.set_blob(os.urandom(1_100_000))
        await run.say("Stored.")
        await run.checkpoint(root_prompt_messages_json=[await run.set_blob(b"names " + ids["old"])])
        await run.end_turn()

    await client.turn("One.")
    await daemon.advance(31)
    served = []

    @sim.raw
    async def reads_back(run):
        served.append(await run.get_blob(ids["old"]))
        await run.get_blob(ids["garbage"])
        await trio.sleep_forever()

    completed(await client.turn("Two."))
    assert [result.blob_data for result in served] == [old]
    assert await paths(client) == ["continue", "rebuild"], "the garbage is gone, so pruning did run"


async def test_f27_a_result_that_is_submitted_again_is_accepted(sim, client):
    sim.script([Mcp("work", A), Mcp("work", B), "Got: {result}"])
    await client.start("Go.", tools=TOOLS)
    await submit(client, first := await client.event("toolCall"), "a")
    second = await client.event("toolCall")
    await submit(client, first, "a")
    await submit(client, second, "b")
    events = await client.until()
    assert (completed(events), executed(events)) == ("Got: b", [])


async def test_f38_a_turn_works_with_a_tool_whose_schema_has_alternatives(sim, client):
    schema = {"type": "object", "properties": {"job": {"anyOf": [{"type": "string"}, {"type": "null"}]}}}
    sim.script([Mcp("work", A), "Got: {result}"])
    await client.start("Go.", tools=[{"name": "work", "inputSchema": schema}])
    assert completed(await serve(client)) == "Got: did a"
    assert "anyOf" not in str(sim.runs[0].request)


async def test_f46_making_room_in_memory_spares_a_parked_turn(sim, daemon):
    await daemon.restart(turns={"idle_sessions": 1})
    sim.script([Mcp("work", A), "Got: {result}"])
    parked, others = await daemon.connect(), await daemon.connect()
    await parked.start("Go.", tools=TOOLS)
    call = await parked.event("toolCall")
    for name in ("x", "y", "z"):
        await others.start("Go.", name, tools=TOOLS)
        await serve(others)
        others.close()
        await daemon.settle()
        others = await daemon.connect()
    await submit(parked, call, "a")
    assert (completed(await parked.until()), await paths(parked)) == ("Got: a", ["start"])


@pytest.mark.slow
async def test_f47_after_a_kill_the_next_message_works_in_every_chat(sim, spawn_daemon):
    daemon = await spawn_daemon(sim_env(sim))
    chats = {"parked": ([Mcp("work", A)], "toolCall"), "speaking": ([Say("Half"), Pause(60)], "text")}
    for name, (turn, reached) in chats.items():
        sim.script(turn)
        client = await daemon.connect()
        await client.start("Go.", name, tools=TOOLS)
        await client.until(reached)
    daemon.kill()
    sim.script("Fine.")
    await daemon.start()
    for name in chats:
        await daemon.call("StartTurn", session=name, text="Next.")
        client = await daemon.connect()
        await client.call("Attach", session=name)
        assert (await client.until())[-1]["turnEnded"]["status"] == "CANCELLED"
        assert completed(await client.until()) == "Fine."
