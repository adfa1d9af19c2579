"""Deleting a session, and purging everything, leave no copy behind."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from cursord.cli.lifecycle import stop_daemon
from cursord.sim import Plan
from tests.support.terminal import alone as alone


def holding(folder, word):
    return {path.name for path in folder.rglob("*") if path.is_file() and word.encode() in path.read_bytes()}


@pytest.mark.slow
def test_a_deleted_session_is_nowhere_in_the_state_folder_and_its_neighbour_is_whole(alone, home):
    alone.sim.script(when={word: [Plan(f"# Feed the {word}"), "Planned."] for word in ("aardvark", "badger")})
    for session, word in (("gone", "aardvark"), ("kept", "badger")):
        assert alone.run("run", "-s", session, "--yes", "--capture", f"One {word},\nplease").returncode == 0
    (home / "chat-history").write_text("\n# As 0.1.0 wrote it\n+One aardvark,\n+please\n\n# Then\n+One badger\n")
    chat = alone.at_terminal("chat", "-s", "gone")
    chat.expect("gone")
    chat.type("/unsent aardvark\r")
    chat.expect("is not a command")
    chat.type("\x04")
    assert chat.finish() == 0
    assert "gone" in alone.run("sessions", "search", "aardvark").stdout
    stop_daemon()
    for name in ("journal", "blobs"):  # As a migration, and a damaged file, leave them.
        with contextlib.closing(sqlite3.connect(home / f"{name}.db")) as db:
            db.execute("VACUUM INTO ?", (str(home / f"{name}.v1.backup"),))
    (home / "blobs.damaged-20270101-000000").write_text("aardvark")
    neighbours = holding(home, "badger")
    assert len(holding(home, "aardvark")) == len(neighbours) + 1 == 8

    assert alone.run("sessions", "delete", "gone").returncode == 0

    assert holding(home, "aardvark") == set()
    assert holding(home, "badger") == neighbours
    assert len(list((home / "captures").iterdir())) == 1


@pytest.mark.slow
def test_purge_asks_and_then_leaves_nothing_of_ours(alone, monkeypatch):
    monkeypatch.delenv("CURSORD_HOME")
    user = Path.home()
    for name, text in (
        (".config/cursord/config.toml", '[mcp.a]\ncommand = "a"\nenv = { KEY = "secret" }\n[http]\nport = 0\n'),
        (".config/opencode/opencode.json", '{"theme": "secret"}\n'),
    ):
        (user / name).parent.mkdir(parents=True)
        (user / name).write_text(text)
    assert alone.run("setup", "opencode").returncode == 0
    assert len(holding(user, "secret")) == 4
    assert alone.run("sessions", "search", "secret").returncode == 0
    assert list(user.rglob("search.db"))

    for answer, status in (("", 1), ("y", 0)):
        assert (user / ".local/state/cursord/cursord.sock").exists()
        terminal = alone.at_terminal("uninstall", "--purge")
        terminal.expect("journal.db")
        terminal.expect("[y/N]")
        terminal.type(f"{answer}\n")
        assert terminal.finish() == status
    assert [path.name for path in user.rglob("*") if not path.is_dir()] == ["opencode.json"]
    assert not list(user.rglob("cursord"))
