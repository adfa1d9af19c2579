"""Searching what was asked and answered, and erasing it from the index."""

import random
import time

import pytest

from cursord.api.errors import Code, CursordError
from cursord.journal import Journal
from cursord.sim import Mcp, Pause, Plan
from tests.support.rpc import RpcError
from tests.support.turns import TOOLS, serve, submit, work

ASKED = {
    "code": "Why does foo_bar.py fail on C++17? See a->b and --force.",
    "chinese": "请修复数据库连接的问题，然后运行pytest测试",  # noqa: RUF001
    "korean": "데이터베이스를 고쳐 주세요",
    "french": "Le CAFÉ est fermé 🙂",
    "operators": 'He said "NOT this" AND (that) OR col:umn* ^NEAR',
    "long": f"alpha {'filler ' * 2100} omega {'x' * 5000}",
}
FOUND = {
    "foo_bar.py": ["code"],
    "FOO_BAR": ["code"],
    "bar_foo": [],
    "c++17": ["code"],
    "->": ["code"],
    "--force fail": ["code"],
    "数据库": ["chinese"],
    "连接": ["chinese"],
    "库数": [],
    "pytest": ["chinese"],
    "데이터베이스": ["korean"],
    "cafe": ["french"],
    "cafe\N{COMBINING ACUTE ACCENT} ferm": ["french"],
    "🙂": ["french"],
    '"NOT this"': ["operators"],
    'this" AND (': ["operators"],
    "col:umn*": ["operators"],
    "cafe OR fail": [],
    '"': ["operators"],
    "omega alpha": ["long"],
    "x" * 300: ["long"],
    "alpha\0filler": ["long"],
    "alpha " * 10_000: ["long"],
    "": [],
    " \n": [],
    "'; DROP TABLE passages; --": [],
}


async def found(client, text, **params):
    results = await client.call("SearchSessions", text=text, **params)
    return [match["session"] for match in results.get("matches", [])]


async def snippet(client, text):
    (match,) = (await client.call("SearchSessions", text=text))["matches"]
    return f"{match['role']}: {match['snippet']}"


def index_file(daemon):
    return b"".join(path.read_bytes() for path in daemon.home.glob("search.db*"))


async def test_any_text_is_a_query(sim, client):
    sim.script(*["Done."] * len(ASKED))
    for session, text in ASKED.items():
        await client.turn(text, session)

    assert {text: await found(client, text) for text in FOUND} == FOUND
    assert await snippet(client, "数据库") == f"user: {ASKED['chinese']}"
    assert "filler omega xxx" in await snippet(client, "omega")
    assert len(await snippet(client, "omega")) < 300


async def test_answers_and_plans_are_found_but_not_what_tools_printed(sim, client):
    sim.script([Mcp("work", {"job": "walrus"}), "The zebra is fixed."], [Plan("# Feed the okapi"), "Planned."])
    await work(client)
    await client.turn("Plan it.", mode="plan")

    assert await snippet(client, "zebra") == "assistant: The zebra is fixed."
    assert await found(client, "okapi zebra") == ["s"]
    assert await found(client, "walrus") == []


async def test_what_a_coding_agent_adds_to_a_message_is_not_found(sim, client):
    sim.script("Done.")
    await client.turn("<system-reminder>\nSkills: review, deploy\n</system-reminder>\nFeed the okapi.")

    assert await found(client, "deploy") == []
    assert await snippet(client, "okapi") == "user: Feed the okapi."


async def test_a_tag_that_is_never_closed_hides_nothing(sim, client):
    sim.script("Done.")
    await client.turn("A <system-reminder> okapi? <command-name>deploy</command-name> A <command-line> yak.")

    assert await found(client, "okapi yak") == ["s"]
    assert await found(client, "deploy") == []


async def test_a_session_is_found_while_its_turn_runs_and_as_it_grows(sim, client):
    sim.script("One.", ["Looking at the yak", Mcp("work"), "Found a gnu."], "Three.")
    await client.turn("First, the emu.")
    await client.start("Then the ibis.", tools=TOOLS)
    call = await client.event("toolCall")
    assert await found(client, "emu ibis yak") == ["s"]
    await submit(client, call)
    await serve(client)
    assert await found(client, "emu ibis yak gnu") == ["s"]
    await client.turn("Last, the lynx.")
    assert await found(client, "emu ibis yak gnu lynx") == ["s"]


async def test_the_words_side_by_side_come_first_and_then_the_latest(sim, client):
    sim.script(*["Done."] * 4)
    for session, text in (("a", "a flaky test"), ("b", "this test is flaky"), ("c", "test why flaky")):
        await client.turn(text, session)
    await client.turn("a flaky test", "unlisted", retention="THROW_AWAY")

    assert await found(client, "flaky test") == ["a", "c", "b"]
    limited = await client.call("SearchSessions", text="flaky test", limit=1)
    assert len(limited["matches"]) == 1
    assert limited["total"] == 3


async def test_a_fork_is_found_under_its_own_name_and_outlives_its_source(sim, client):
    sim.script("Yes.", "No.")
    await client.turn("The aardvark?")
    await client.turn("The badger?")
    await client.call("ForkSession", session="s", name="copy", turnId="t1")
    assert await found(client, "aardvark") == ["copy", "s"]
    await client.call("RenameSession", session="copy", name="renamed")
    await client.call("DeleteSession", session="s")

    assert await found(client, "aardvark") == ["renamed"]
    assert await found(client, "badger") == []


async def test_deleted_sessions_leave_no_word_in_the_index_file(sim, daemon, client):
    chance = random.Random(1)
    # The index stores only what a word does not share with the one before it, so each is looked for by its end.
    words = {f"s{number}": [f"{chance.getrandbits(96):024x}" for _ in range(150)] for number in range(8)}
    sim.script(*["Done."] * 16)
    for half in (slice(75), slice(75, None)):
        for session, own in words.items():
            await client.turn(" ".join(own[half]), session)
            assert await found(client, own[0]) == [session]

    for session in ("s3", "s0", "s7"):
        await client.call("DeleteSession", session=session)
        stored = index_file(daemon)
        assert [word for word in words[session] if word[8:].encode() in stored] == []
    assert await found(client, words["s4"][-1]) == ["s4"]


async def test_a_rewind_and_an_expiry_erase_from_the_index_file_with_no_search(clock, sim, daemon, client):
    await daemon.restart(journal={"expire_days": 1})
    client = await daemon.connect()
    sim.script("One.", "Two.", "Three.")
    history = [{"role": "user", "text": "The aardvark."}, {"role": "assistant", "text": "One."}]
    await client.turn("The aardvark.", ownsHistory=True, retention="EXPIRE")
    await client.turn("The xylophone.", history=history, retention="EXPIRE")
    await daemon.advance(31)
    assert b"ylophone" in index_file(daemon)

    await client.turn("The quince.", history=history, retention="EXPIRE")
    await daemon.advance(31)
    assert b"ylophone" not in index_file(daemon)
    assert await found(client, "aardvark quince") == ["s"]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("time.time", lambda now=time.time: now() + 2 * 86_400)
        await daemon.restart()
        await daemon.advance(31)
    assert b"ardvark" not in index_file(daemon)


async def test_nothing_is_indexed_in_the_background_while_a_turn_runs(clock, sim, daemon, client):
    sim.script(when={"aardvark": "Yes.", "Wait": [Pause(50, tokens_every=5), "Done."]})
    await client.turn("The aardvark?", "a")
    await client.start("Wait.", "b")
    await client.event("turnStarted")
    await daemon.advance(40)
    assert b"ardvark" not in index_file(daemon)

    await daemon.advance(45)
    assert b"ardvark" in index_file(daemon)


async def test_a_new_session_with_a_deleted_one_s_id_has_none_of_its_text(sim, daemon, client):
    sim.script("Yes.", "Yes.")
    await client.turn("The aardvark?", "a")
    await client.turn("The badger?", "b")
    await daemon.restart()
    await daemon.call("ForkSession", session="a", name="first")
    assert await found(daemon, "aardvark") == ["first", "a"]
    before = (daemon.home / "search.db").read_bytes()
    await daemon.call("DeleteSession", session="first")
    await daemon.restart()
    (daemon.home / "search.db").write_bytes(before)  # As if the daemon had been killed before it erased that.
    await daemon.call("ForkSession", session="b", name="second")

    assert await found(daemon, "aardvark") == ["a"]
    assert await found(daemon, "badger") == ["second", "b"]


@pytest.mark.parametrize("damage", [lambda data: b"junk" * 1000, lambda data: data[:5000], lambda data: b""])
async def test_a_damaged_index_is_built_anew(sim, daemon, client, damage):
    sim.script("Yes.")
    await client.turn("The aardvark?")
    assert await found(client, "aardvark") == ["s"]
    path = daemon.home / "search.db"
    path.write_bytes(damage(path.read_bytes()))

    assert await found(client, "aardvark") == ["s"]
    assert path.stat().st_mode & 0o777 == 0o600


async def test_a_deletion_reaches_the_index_although_the_journal_cannot_be_compacted(sim, daemon, client, monkeypatch):
    async def full_disk(_):
        raise CursordError(Code.STORAGE, "The disk is full.")

    sim.script("Yes.")
    await client.turn("The aardvark?")
    assert await found(client, "aardvark") == ["s"]
    monkeypatch.setattr(Journal, "vacuum", full_disk)
    with pytest.raises(RpcError, match="STORAGE"):
        await client.call("DeleteSession", session="s")
    assert b"aardvark" not in index_file(daemon)
