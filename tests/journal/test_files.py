import contextlib
import signal
import sqlite3
import stat
import subprocess
import sys
import threading

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.config.turns import JournalConfig
from cursord.journal import open_journal, usage
from cursord.journal.changes import Changes
from cursord.journal.database import open_database
from cursord.journal.files import open_for_writing
from cursord.journal.rows import RunRow, SessionRow

FIRST, SECOND = "CREATE TABLE notes (text)", "ALTER TABLE notes ADD COLUMN author DEFAULT 'me'"


def rows(path, query):
    with contextlib.closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


async def note(path, migrations, text="kept"):
    async with open_database(path, migrations) as database:
        await database.write(lambda db: db.execute("INSERT INTO notes (text) VALUES (?)", (text,)).rowcount)


async def test_the_journal_is_private_and_in_wal_mode(tmp_path):
    async with open_journal(tmp_path / "state", JournalConfig()):
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in tmp_path.rglob("*")}
    assert modes.pop("state") == 0o700
    assert set(modes.values()) == {0o600}
    assert {"journal.db-wal", "blobs.db-wal"} <= modes.keys()


@pytest.mark.parametrize(("account", "unsettled"), [("direct", 1), ("", 0)])
async def test_a_run_left_open_by_a_crash_awaits_its_bill_only_if_it_names_an_account(tmp_path, account, unsettled):
    changes = Changes(1)
    changes.put_session(SessionRow(1, "s", None, "KEEP", "", "", "", "", 0, 0))
    changes.open_run(RunRow(2, 1, account, "conversation", "model", False, "", 0))
    async with open_journal(tmp_path, JournalConfig()) as journal:
        await journal.commit(changes)

    async with open_journal(tmp_path, JournalConfig()) as journal:
        assert await journal.db.read(usage.count_unsettled) == unsettled


async def test_a_migration_keeps_the_data_and_a_backup(tmp_path):
    await note(path := tmp_path / "j.db", [FIRST])
    await note(path, [FIRST, SECOND], "new")
    assert rows(path, "SELECT * FROM notes") == [("kept", "me"), ("new", "me")]
    assert rows(tmp_path / "j.v1.backup", "SELECT * FROM notes") == [("kept",)]


async def test_a_migration_that_fails_changes_nothing(tmp_path):
    await note(path := tmp_path / "j.db", [FIRST])
    with pytest.raises(CursordError):
        await note(path, [FIRST, f"{SECOND}; DROP TABLE absent"])
    assert (rows(path, "SELECT * FROM notes"), rows(path, "PRAGMA user_version")) == ([("kept",)], [(1,)])


async def test_a_newer_journal_is_refused_untouched(tmp_path):
    await note(path := tmp_path / "j.db", [FIRST, SECOND])
    before = path.read_bytes()
    with pytest.raises(CursordError, match="newer cursord") as refusal:
        await note(path, [FIRST])
    assert refusal.value.code == Code.STORAGE
    assert path.read_bytes() == before


async def test_a_file_that_is_no_database_is_set_aside(tmp_path):
    (path := tmp_path / "j.db").write_bytes(b"not a database" * 100)
    await note(path, [FIRST])
    assert [aside.read_bytes() for aside in tmp_path.glob("j.damaged-*[0-9]")] == [b"not a database" * 100]


async def test_damage_found_in_use_is_set_aside_at_the_next_start(tmp_path):
    await note(path := tmp_path / "j.db", [FIRST])
    damaged = path.read_bytes()[:-4096] + b"\xff" * 4096
    path.write_bytes(damaged)
    with pytest.raises(CursordError, match="cursord restart"):
        await note(path, [FIRST])
    await note(path, [FIRST], "fresh")
    assert rows(path, "SELECT * FROM notes") == [("fresh",)]
    assert [aside.read_bytes() for aside in tmp_path.glob("j.damaged-*[0-9]")] == [damaged]


async def test_a_write_that_fails_does_not_take_its_neighbours_with_it(tmp_path):
    outcomes, release = {}, threading.Event()

    async def write(name, job):
        try:
            outcomes[name] = await database.write(job)
        except CursordError as error:
            outcomes[name] = error.code

    async with open_database(tmp_path / "j.db", [FIRST]) as database, trio.open_nursery() as nursery:
        nursery.start_soon(write, "slow", lambda db: release.wait())
        await trio.testing.wait_all_tasks_blocked()
        nursery.start_soon(write, "good", lambda db: db.execute("INSERT INTO notes VALUES ('good')").rowcount)
        nursery.start_soon(write, "bad", lambda db: db.execute("INSERT INTO absent VALUES (1)"))
        await trio.testing.wait_all_tasks_blocked()
        assert await database.read(lambda db: db.execute("SELECT count(*) FROM notes").fetchone()[0]) == 0
        release.set()
    assert outcomes == {"slow": True, "good": 1, "bad": Code.STORAGE}
    assert rows(tmp_path / "j.db", "SELECT * FROM notes") == [("good",)]


KILLED_AT_EACH_SIZE = """
import os, resource, signal, sys
from pathlib import Path
from cursord.journal.files import open_for_writing

folder, *migrations = sys.argv[1:]
for path in Path(folder).glob("*/j.db"):
    if not (child := os.fork()):
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(path.parent.name),) * 2)
        open_for_writing(path, migrations).close()
        os._exit(0)
    print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
"""


@pytest.mark.parametrize("earlier", [[], [("kept",)]], ids=["first start", "migration"])
def test_a_process_that_dies_in_any_write_leaves_a_file_that_opens_whole(tmp_path, earlier):
    """The kernel kills a process as it writes past a limit on file size, and so each limit is another moment."""
    bulk = "CREATE TABLE bulk AS SELECT zeroblob(40000)"
    migrations = [f"{FIRST}; {bulk}", f"{SECOND}; {bulk.replace('bulk', 'more')}"]
    paths = [tmp_path / str(limit) / "j.db" for limit in (*range(0, 4096, 512), *range(4096, 140_000, 8192))]
    for path in paths:
        path.parent.mkdir()
        path.touch()
        if earlier:
            with contextlib.closing(open_for_writing(path, migrations[:1])) as db:
                db.executemany("INSERT INTO notes VALUES (?)", earlier)
    statuses = subprocess.check_output([sys.executable, "-c", KILLED_AT_EACH_SIZE, tmp_path, *migrations], text=True)
    assert set(map(int, statuses.split())) == {0, -signal.SIGXFSZ}
    for path in paths:
        open_for_writing(path, migrations).close()
        assert rows(path, "SELECT text FROM notes WHERE author = 'me'") == earlier
        assert rows(path, "PRAGMA auto_vacuum") == [(2,)]
        assert not earlier or rows(path.with_name("j.v1.backup"), "SELECT * FROM notes") == earlier
    assert not list(tmp_path.glob("*/*damaged*"))


async def test_an_sqlite_that_is_too_old_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 7, 17))
    with pytest.raises(CursordError, match=r"needs 3\.25 or later"):
        await note(tmp_path / "j.db", [FIRST])
