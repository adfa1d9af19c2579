"""What each release stored still opens: a finished session, a parked one, a login and every setting."""

import contextlib
import shutil
import sqlite3
from pathlib import Path

import pytest

from cursord.sim import Mcp
from tests.support.turns import completed, executed, paths, serve, work

RELEASES = sorted((Path(__file__).parent / "released").iterdir())


@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
async def test_a_release_s_files_open_whole(sim, start_daemon, home, release):
    shutil.copytree(release, home)
    home.chmod(0o700)
    for dump in home.glob("*.sql"):
        with contextlib.closing(sqlite3.connect(dump.with_suffix(".db"))) as db:
            db.executescript(f"PRAGMA auto_vacuum = INCREMENTAL; {dump.read_text()}")
    sim.auth.api_key(key="crsr_example")
    sim.script([Mcp("work", {"job": "a"}), "Got: {result}"], "Next.")
    client = await (await start_daemon({"CURSOR_API_BASE_URL": sim.url})).connect()

    (match,) = (await client.call("SearchSessions", text="7319"))["matches"]
    assert (match["session"], match["snippet"]) == ("done", "Remember 7319.")
    messages = (await client.call("GetSession", session="done", transcript=True))["messages"]
    assert [message.get("text") for message in messages] == ["Remember 7319.", None, "did a", "Got: did a"]
    completed(await work(client, "And?", session="done"))
    assert await paths(client, "done") == ["continue"]
    assert "7319" in sim.runs[0].prompt.text

    await client.call("Attach", session="parked", runTools=True)
    events = await serve(client)
    assert (completed(events), executed(events)) == ("Got: did a", [{"job": "a"}])
    assert (await paths(client, "parked"))[-1] == "resume"
    assert sim.runs[1].prompt.text.count("and push") == 1
