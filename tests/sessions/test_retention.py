"""What stays in memory and on the disk, and for how long."""

import contextlib
import gc
import os
import sqlite3
import threading
import time

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.journal import Journal
from cursord.journal.journal import BATCH_BYTES
from cursord.sim import Edit, Mcp
from tests.support.rpc import RpcError
from tests.support.turns import TOOLS, bodies, completed, failure, paths, submit, work


def on_disk(daemon):
    return b"".join(path.read_bytes() for path in daemon.home.rglob("*.db*"))


def blob_count(daemon):
    with contextlib.closing(sqlite3.connect(next(daemon.home.rglob("blobs.db")))) as db:
        return db.execute("SELECT count(*) FROM blobs").fetchone()[0]


def journal_of(daemon):
    return next(found for found in gc.get_objects() if type(found) is Journal and daemon.home in found.db.path.parents)


async def status(daemon):
    return (await daemon.call("GetStatus"))["sessions"]


def hoards(count, size, garbage=0):
    async def script(run):
        kept = [await run.set_blob(os.urandom(size)) for _ in range(count)]
        for _ in range(garbage):
            await run.set_blob(os.urandom(size))
        await run.say("Stored.")
        await run.checkpoint(root_prompt_messages_json=kept)
        await run.end_turn()

    return script


@pytest.mark.slow
async def test_f11_pruning_keeps_every_reachable_blob_across_a_restart(clock, sim, daemon, client):
    sim.raw(hoards(620, 2000, garbage=30))
    await client.turn("One.")
    await daemon.advance(31)
    assert blob_count(daemon) == 620
    await daemon.restart()

    @sim.raw
    async def reads_back(run):
        ids = [message.kv_server_message.set_blob_args.blob_id for message in sim.runs[0].sent[:620]]
        assert all(len(result.blob_data) == 2000 for result in await run.get_blobs(ids))
        await run.say("Read.")
        await run.end_turn()

    client = await daemon.connect()
    completed(await client.turn("Two."))
    assert await paths(client) == ["continue"]


@pytest.mark.parametrize(
    ("limit", "evicted"), [({"budget_mib": 3}, ["old"]), ({"conversation_mib": 1}, ["old", "new"])]
)
async def test_whole_conversations_are_evicted_and_then_rebuilt(clock, sim, daemon, limit, evicted):
    await daemon.restart(journal=limit)
    client = await daemon.connect()
    for name in ("old", "new"):
        sim.raw(hoards(2, 1_000_000))
        await client.turn(f"I am {name}.", name)
    await daemon.advance(31)
    assert [name for name in ("old", "new") if "evict" in await paths(client, name)] == evicted
    assert (await status(daemon))["journalBytes"] < 2_500_000
    completed(await client.turn("Who?", "old"))
    assert "I am old." in sim.runs[-1].prompt.text


async def test_only_sessions_known_to_an_http_host_alone_expire(clock, daemon, client, monkeypatch):
    for name, retention in (
        ("kept", "KEEP"),
        ("host", "EXPIRE"),
        ("adopted", "EXPIRE"),
        ("adopted", "KEEP"),
        ("title", "THROW_AWAY"),
    ):
        await client.turn("Hi.", name, retention=retention)
    client.close()
    start, left = time.time(), []
    for days in (0.1, 31):
        monkeypatch.setattr(time, "time", lambda days=days: start + days * 86_400)
        await daemon.restart()
        await daemon.advance(31)
        left.append([name for name in ("kept", "host", "adopted", "title") if await exists(daemon, name)])
    assert left == [["kept", "host", "adopted"], ["kept", "adopted"]]


async def exists(daemon, name):
    with contextlib.suppress(RpcError):
        return await daemon.call("GetSession", session=name)
    return False


async def test_delete_really_erases(sim, daemon, client):
    sim.script([Mcp("work", {"job": "xyzzy-argument"}), "xyzzy-answer"], "Next.", [Edit("f", "a", "b")])
    for system in ("xyzzy-system", "xyzzy-later"):
        await work(client, "xyzzy-prompt", session="xyzzy-name", system=system, cwd="/xyzzy")
    await client.start("Edit.", "xyzzy-name", capabilities=["read", "edit"])
    await submit(client, await client.event("toolCall"), "xyzzy-file a")
    await client.event("toolCall")
    await client.call("CancelTurn", session="xyzzy-name")
    await client.until()
    sim.script("Other.")
    await client.turn("Stays.", "other")
    assert b"xyzzy" in on_disk(daemon)
    await client.call("DeleteSession", session="xyzzy-name")
    assert b"xyzzy" not in on_disk(daemon)
    assert (await client.call("GetSession", session="other", transcript=True))["messages"][0]["text"] == "Stays."


async def test_a_fork_has_the_turns_up_to_its_point_and_a_rename_keeps_the_checkpoint(sim, client):
    for text in ("apple", "pear"):
        await client.turn(text)
    await client.call("ForkSession", session="s", name="fork", turnId="t1")
    await client.call("RenameSession", session="s", name="main")
    for name in ("fork", "main"):
        await client.turn("plum", name)
    assert [("apple" in run.prompt.text, "pear" in run.prompt.text) for run in sim.runs[2:]] == [
        (True, False),
        (True, True),
    ]
    assert (await paths(client, "fork"), await paths(client, "main")) == (["rebuild"], ["continue"])
    with pytest.raises(RpcError, match="ALREADY_EXISTS"):
        await client.call("RenameSession", session="fork", name="main")


def sessions_with_events(daemon):
    with contextlib.closing(sqlite3.connect(next(daemon.home.rglob("journal.db")))) as db:
        return db.execute("SELECT count(DISTINCT id >> 32) FROM events").fetchone()[0]


async def messages(client, session):
    return (await client.call("GetSession", session=session, transcript=True))["messages"]


async def test_a_long_fork_is_whole_though_a_sweep_comes_in_the_middle(sim, daemon, client, monkeypatch):
    sim.script("Noted.")
    for word in ("apple ", "pear ", "plum "):
        await client.turn(word * (BATCH_BYTES // 4))
    commit = Journal.commit

    async def after_a_sweep(journal, changes):
        await journal.finish_erasing()
        await commit(journal, changes)

    monkeypatch.setattr(Journal, "commit", after_a_sweep)
    await client.call("ForkSession", session="s", name="fork")
    assert await messages(client, "fork") == await messages(client, "s")


async def test_a_fork_that_fails_leaves_nothing_and_can_be_made_again(daemon, client, monkeypatch):
    await client.turn("apple")
    watcher = await daemon.connect()
    await watcher.call("Attach", session="fork")

    async def fail(*_):
        raise CursordError(Code.STORAGE, "The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "commit", fail)
        with pytest.raises(RpcError, match="STORAGE"):
            await client.call("ForkSession", session="s", name="fork")
    assert sessions_with_events(daemon) == 1
    await client.call("ForkSession", session="s", name="fork")
    assert await messages(client, "fork") == await messages(client, "s")


@pytest.mark.parametrize(("limit", "most"), [({"idle_sessions": 2}, 3), ({"idle_sessions_mib": 1}, 2)])
async def test_idle_sessions_leave_memory_and_come_back_whole(sim, daemon, limit, most):
    await daemon.restart(turns=limit)
    sim.script("Noted.", when={"Park.": [Mcp("work"), "Done."]})
    active = await daemon.connect()
    await active.start("Park.", "active", tools=TOOLS)
    call = await active.event("toolCall")
    for name in "abcda":
        with contextlib.closing(await daemon.connect()) as client:
            await client.turn(f"I am {name}.", name, system="x" * 200_000)
    await daemon.settle()
    assert (await status(daemon))["inMemory"] == most
    assert await paths(active, "a") == ["continue"]
    await submit(active, call)
    assert (completed(await active.until()), await paths(active, "active")) == ("Done.", ["start"])


@pytest.mark.slow
async def test_f46_a_thousand_sessions_leave_a_bounded_daemon(clock, sim, daemon):
    await daemon.restart(turns={"park_seconds": 4, "idle_sessions": 20})
    sim.runs.clear()

    async def answers_or_parks(run):
        if run.text != "Finish.":
            await run.start_exec(mcp_args={"tool_name": "work"})
            await trio.sleep_forever()
        await run.say("Done.")
        await run.end_turn()

    async def pass_through(number):
        sim.raw(answers_or_parks)
        fate = ("Finish.", "Finish.", "Finish.", "Cancel.", "Vanish.")[number % 5]
        with contextlib.closing(await daemon.connect()) as client:
            await client.start(fate, f"s{number}", tools=TOOLS)
            await client.until("turnEnded" if fate == "Finish." else "toolCall")
            if fate == "Cancel.":
                await client.call("CancelTurn", session=f"s{number}")

    async def level_after(numbers):
        for first in numbers[::50]:
            async with trio.open_nursery() as nursery:
                for number in range(first, first + 50):
                    nursery.start_soon(pass_through, number)
            await daemon.settle()
            clock.jump(5)
        await daemon.settle()
        assert all(run.ending for run in sim.runs)
        for record in (sim.runs, sim.requests, sim.marks, daemon._clients):
            record.clear()
        gc.collect()
        now = await daemon.call("GetStatus")
        assert (now["sessions"].get("activeTurns", 0), now["sessions"]["inMemory"]) == (0, 20)
        return now["tasks"], len(os.listdir("/dev/fd")), len(gc.get_objects())

    tasks, descriptors, objects = await level_after(range(200))
    later = await level_after(range(200, 1000))
    assert later[0] <= tasks + 8 and later[1] <= descriptors + 8 and later[2] <= objects + 1500, (later, objects)


async def test_a_full_disk_fails_the_turn_clearly_and_corrupts_nothing(sim, daemon, client):
    sim.script("Fine.", ["word " * 100_000], "Fine again.")
    await client.turn("One.")
    journal = journal_of(daemon)
    await journal.db.write(lambda db: db.execute("PRAGMA max_page_count = 60").fetchall())
    events = await client.turn("Two.")
    assert (failure(events), bodies(events, "text")) == ("STORAGE", [])
    assert "full" in events[-1]["turnEnded"]["error"]["message"]
    await journal.db.write(lambda db: db.execute("PRAGMA max_page_count = 100000").fetchall())
    completed(await client.turn("Three."))
    assert await journal.db.read(lambda db: db.execute("PRAGMA integrity_check").fetchone()[0]) == "ok"


async def test_when_not_even_the_end_can_be_stored_the_client_is_told_and_the_turn_goes_on_later(sim, daemon, client):
    sim.script([Mcp("work"), "Got: {result}"])
    await client.start("Go.", tools=TOOLS)
    call = await client.event("toolCall")
    await daemon.settle()
    writer = journal_of(daemon).db._writer
    writer.execute("PRAGMA query_only = ON")
    with pytest.raises(RpcError, match="STORAGE"):
        await submit(client, call)
    ended = await client.event("turnEnded")
    assert failure([ended]) == "STORAGE"
    assert "seq" not in ended
    writer.execute("PRAGMA query_only = OFF")
    await submit(client, call)
    assert completed(await client.until()) == "Got: done"


async def test_slow_blob_writes_do_not_hold_up_another_runs_text(sim, daemon, client):
    release = threading.Event()

    @sim.raw
    async def talks(run):
        await run.say("Not held up.")
        await run.end_turn()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(journal_of(daemon).blobs.db.write, lambda db: release.wait())
        try:
            assert completed(await client.turn("Go.")) == "Not held up."
        finally:
            release.set()
