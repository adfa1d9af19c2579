"""What each release stored still opens. `record.py` says what was done to make the files."""

import contextlib
import json
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
import trio

from cursord.cli.setup.command import remove_everywhere
from cursord.client import Client, inbox
from cursord.config.network import NetworkConfig
from cursord.config.tools import McpServer
from cursord.sim import Mcp, Shell
from cursord.toolbox.mcp import oauth, records
from cursord.toolbox.undo.commands import UndoCommands
from tests.support.projects import write
from tests.support.sdk_channel import sdk_config
from tests.support.turns import bodies, completed, executed, paths, serve, work
from tests.support.undoing import copies

RELEASED = Path(__file__).parent / "released"
RELEASES = sorted(folder.name for folder in RELEASED.iterdir())
RECORDED_WORKSPACE = "/srv/src/project"

since_0_2 = pytest.mark.parametrize("release", [name for name in RELEASES if name != "0.1.0"], indirect=True)


@pytest.fixture
def release(request, home):
    """Puts a release's files in the home, with the private modes that git does not keep."""
    shutil.copytree(RELEASED / request.param, home)
    for path in [home, *home.rglob("*")]:
        path.chmod(0o700 if path.is_dir() else 0o600)
    for dump in home.glob("*.sql"):
        with contextlib.closing(sqlite3.connect(dump.with_suffix(".db"))) as db:
            db.executescript(f"PRAGMA auto_vacuum = INCREMENTAL; {dump.read_text()}")


@pytest.fixture
async def daemon(release, sim, start_daemon):
    """It has no credential but the stored one."""
    sim.auth.api_key(key="crsr_example")
    return await start_daemon({"CURSOR_API_BASE_URL": sim.url})


@pytest.mark.parametrize("release", RELEASES, indirect=True)
async def test_a_finished_turn_a_parked_one_the_login_and_every_setting_open_whole(sim, daemon):
    sim.script([Mcp("work", {"job": "a"}), "Got: {result}"], "Next.")
    client = await daemon.connect()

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


@since_0_2
async def test_an_approval_that_waited_can_be_given_and_its_call_counts_as_not_run(sim, daemon):
    sim.script([Shell("make deploy"), "Deployed."])
    client = await daemon.connect()
    (item,) = (await client.call("ListInbox"))["items"]
    assert item["detail"] == "make deploy"

    await trio.to_thread.run_sync(inbox.answer, Client(autostart=False), item, {"approved": True})
    await client.call("Attach", session=item["session"], runTools=True, anyFolder=True)
    events = await serve(client, shell={"exitCode": 0})
    (call,) = bodies(events, "toolCall")
    assert call["execute"]
    assert "redelivered" not in call
    assert completed(events) == "Deployed."


@since_0_2
async def test_the_model_hears_of_an_undo_that_it_had_not_been_told_of(sim, daemon):
    sim.script("Noted.")
    client = await daemon.connect()
    completed(await client.turn("And?", session="edited"))
    assert await paths(client, "edited") == ["continue"]
    assert "new.txt" in sim.runs[0].text


@since_0_2
async def test_undo_and_redo_work_from_the_stored_copies(daemon, home):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        assert len(folder) == len(RECORDED_WORKSPACE), "a changeset stores its own length"
        for changeset in home.glob("undo/*/*.done"):
            changeset.write_bytes(changeset.read_bytes().replace(RECORDED_WORKSPACE.encode(), folder.encode()))
        write(Path(folder), {"app.py": "one\n2\n"})
        commands = UndoCommands(Client(autostart=False), folder, lambda _: None)

        await trio.to_thread.run_sync(commands.redo, "edited")
        assert Path(folder, "new.txt").read_text() == "new\n"
        await trio.to_thread.run_sync(commands.undo, "edited", "t1", lambda _: True)
        assert Path(folder, "app.py").read_text() == "one\ntwo\n"


@since_0_2
async def test_deleting_a_session_finds_its_copies_and_its_typed_history(daemon, home):
    assert b"one\ntwo\n" in copies(home)
    assert "/quit" in (home / "chat-history").read_text()
    await daemon.call("DeleteSession", session="edited")
    assert b"one\ntwo\n" not in copies(home)
    assert "/quit" not in (home / "chat-history").read_text()


@since_0_2
async def test_a_project_s_mcp_server_stays_trusted_signed_in_and_listed(release, home):
    text = (home / "project-mcp.json").read_text()
    assert records.is_trusted(f"{RECORDED_WORKSPACE}/.cursor/mcp.json", text)

    server = McpServer(**json.loads(text)["mcpServers"]["tracker"])
    tokens = await oauth.authentication(server, NetworkConfig()).get_tokens()
    assert tokens.refresh_token.startswith("refresh-")

    (listing,) = (home / "mcp/tools").iterdir()
    tools, _ = records.known_tools(listing.name)
    assert [tool["name"] for tool in tools] == ["expire", "revoke"]


@since_0_2
def test_the_defaults_that_setup_gave_a_host_can_be_taken_out(release, home):
    settings = Path.home() / ".omp/agent/config.yml"
    write(settings.parent, {settings.name: (home / "omp-config.yml").read_text()})
    record = home / "setup.json"
    record.write_text(record.read_text().replace("/srv/user", str(Path.home())))
    remove_everywhere()
    assert "supersedeReads" not in settings.read_text()


@pytest.mark.interop
@since_0_2
async def test_a_conversation_of_the_sdk_goes_on_although_the_state_folder_has_moved(sim, daemon):
    await daemon.restart(**sdk_config())
    sim.script("Noted.")
    client = await daemon.connect()
    completed(await client.turn("And?", session="sdk"))
    assert await paths(client, "sdk") == ["continue"]
    assert "4406" in sim.runs[0].prompt.text
