"""Undoing what the file tools changed, which needs no git."""

import contextlib
import os
import stat
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import Mock

import pytest

from cursord.api.errors import CursordError
from cursord.toolbox.disk import Disk, change_lock
from cursord.toolbox.requests import PermissionDecision
from cursord.toolbox.undo import reverting
from tests.support.undoing import Workspace, copies

LINES = "".join(f"line {number}\n" for number in range(1, 31))


def edit(work, old, new, session="s", path="f"):
    with work.turn(session) as turn:
        turn("edit", path=path, oldText=old, newText=new)


def replace(work, old, new):
    work.put({"f": (work / "f").read_bytes().replace(old.encode(), new.encode())})


def test_writes_edits_and_deletes_are_undone_and_redone_exactly(work):
    odd = os.fsdecode(b'caf\xe9 "q"\n')
    work.put(
        {"crlf": b"\xef\xbb\xbfa\r\nb\nc", "binary": b"\0\xff", odd: "x", "target": "t\n", "wide": "a".encode("utf-16")}
    )
    work.sh("chmod 751 binary; chmod 600 crlf; ln -s nowhere dangling; ln -s target link; mkdir empty")
    before = work.tree()
    with work.turn() as turn:
        turn("edit", path="crlf", oldText="b\n", newText="B\r\n")
        turn("write", path="wide", content="b")
        turn("write", path="link", content="through\n")
        turn("write", path="made/deep/-new", data="AP8=")
        turn("write", path="empty/file", content="")
        for path in ("binary", odd, "dangling"):
            turn("delete", path=path)
    after = work.tree()
    for _ in range(2):
        work.undo()
        assert work.tree() == before
        work.redo()
        assert work.tree() == after
    assert work.asked == []


def test_turns_are_undone_from_the_latest_and_redone_from_the_last_undo(work):
    work.put({"f": "0"})
    for number in range(3):
        edit(work, str(number), str(number + 1))
    with work.turn() as turn:
        turn("read", path="f")
    for act, expected in zip([work.undo] * 3 + [work.redo] * 3, "210123", strict=True):
        act()
        assert (work / "f").read_text() == expected
    with pytest.raises(CursordError, match="nothing to redo"):
        work.redo()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_later_changes_by_the_user_and_another_session_stay(work, ending):
    work.put({"f": LINES.replace("\n", ending).rstrip()})
    edit(work, "line 10", "ours")
    edit(work, "line 20", "theirs", "other")
    replace(work, "line 30", "mine")
    (work / "f").chmod(0o700)
    expected = LINES.replace("line 20", "theirs").replace("line 30", "mine").replace("\n", ending).rstrip()
    work.undo()
    assert work.tree() == {"f": (0o700, expected.encode())}
    replace(work, "line 4", "later")
    work.redo()
    assert (work / "f").read_bytes() == expected.replace("line 10", "ours").replace("line 4", "later").encode()


def test_a_change_by_the_user_in_the_middle_of_a_turn_is_not_the_turns(work):
    work.put({"f": LINES})
    with work.turn() as turn:
        turn("edit", path="f", oldText="line 10", newText="first")
        replace(work, "line 20", "mine")
        turn("edit", path="f", oldText="line 30", newText="second")
    assert b"mine" not in work.diff()
    assert work.diff().count(b"diff --git") == 1
    work.undo()
    assert (work / "f").read_text() == LINES.replace("line 20", "mine")


@pytest.mark.parametrize(
    ("later", "where"),
    [
        ("(echo top; cat f) | sed s/ours/mine/ > g; mv g f", "f has been changed since, at line 11."),
        ("rm f", "f has been deleted since."),
        ("printf '\\0' >> f", "f has been changed since, and is not text that can be merged."),
        ("echo mine >> new", "new has been changed since."),
        ("echo mine > sub/gone", "sub/gone has been made anew since."),
        ("mv sub real; ln -s real sub", "sub/gone cannot be put back, since sub is no longer a folder."),
    ],
)
def test_an_overlap_changes_nothing_at_all_and_says_where(work, later, where):
    work.put({"f": LINES, "sub/gone": "x"})
    with work.turn() as turn:
        turn("edit", path="f", oldText="line 10", newText="ours")
        turn("write", path="new", content="x\n")
        turn("delete", path="sub/gone")
    work.sh(later)
    before = work.tree()
    with pytest.raises(CursordError, match="nothing was changed"):
        work.undo()
    assert work.said == [where]
    assert work.tree() == before
    assert work.sessions.notes == []


def test_a_folder_that_was_made_stays_if_it_holds_something_else(work):
    with work.turn() as turn:
        turn("write", path="made/ours", content="x")
    work.put({"made/mine": "x"})
    work.undo()
    assert work.tree().keys() == {"made", "made/mine"}


def test_a_change_that_was_refused_is_not_recorded(work):
    work.put({"f": "x"})
    (work / "f").chmod(0o444)
    with work.turn() as turn:
        assert turn.call("write", path="f", content="y")["isError"]
    assert turn.line == ""
    assert work.diff() == b""


def test_the_diff_is_one_that_git_applies(work, tmp_path):
    files = {"f": LINES * 100, "a b": "x", 'q"\té': "1\r\n2\r\n", "gone": "x\n", "latin": b"caf\xe9\n", "run": "x\n"}
    twin = Workspace(tmp_path / "twin")
    work.commit(files)
    twin.put(files)
    work.run("sed -e 2s/line/A/ -e 2999s/line/B/ f > g; mv g f; rm gone; chmod +x run; ln -s f link; : > empty")
    with work.turn() as turn:
        turn("write", path="a b", content="y\n")
        turn("edit", path='q"\té', oldText="2", newText="3")
        turn("edit", path="latin", oldText="caf", newText="th")
    patch = work.diff()
    assert len(patch) < 2000
    subprocess.run(["git", "apply", "--whitespace=nowarn"], input=patch, cwd=twin.path, check=True)
    assert twin.tree() == work.tree()
    assert work.diff(turn="2").count(b"diff --git") == 3
    work.undo()
    assert work.diff() == work.diff(turn="t1")
    assert work.diff(turn="t2").count(b"diff --git") == 3


def test_a_secret_file_is_copied_only_for_a_change_that_the_user_allows(work, home):
    work.put({".env": "SECRET=1\n"})
    for allowed in (False, True):
        with work.turn(ask=lambda *_, allowed=allowed: PermissionDecision(allowed)) as turn:
            turn.call("write", path=".env", content="SECRET=2\n")
        assert (b"SECRET" in copies(home)) == allowed
    work.undo()
    assert (work / ".env").read_text() == "SECRET=1\n"
    assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in [home / "undo", *(home / "undo").rglob("*")])


def test_past_the_budget_the_oldest_turns_go_and_undo_says_so(work, home, configure):
    configure("[undo]\nbudget_mib = 1\n")
    for name in "abcd":
        with work.turn() as turn:
            turn("write", path=name, content=name * 400_000)
        assert len(copies(home)) <= 1 << 20
    with work.turn() as turn:
        turn("write", path="huge", content="h" * 1_100_000)
    work.undo()
    assert "Not covered, in later turns: huge (there was no room for a copy)." in work.said
    work.undo()
    with pytest.raises(CursordError, match="nothing to undo"):
        work.undo()
    assert any("undo.budget_mib" in line for line in work.said)
    assert work.tree().keys() == {"a", "b", "huge"}


def test_a_file_tool_costs_one_more_sync(work, monkeypatch):
    syncs = []
    monkeypatch.setattr(os, "fsync", syncs.append)
    with work.turn() as turn:
        turn("write", path="new/f", content="x")
    assert len(syncs) == 2


def test_a_tool_goes_on_with_a_warning_if_no_copy_can_be_kept(work, home):
    home.mkdir()
    (home / "undo").touch()
    warnings = []
    with work.turn(warn=warnings.append) as turn:
        turn("write", path="f", content="x")
    assert (work / "f").read_text() == "x"
    assert warnings[0].startswith("Undo cannot keep its copies")


def test_undo_waits_for_the_lock_and_keeps_what_its_holder_wrote(work, monkeypatch):
    work.put({"f": LINES})
    edit(work, "line 10", "ours")
    waiting = threading.Event()
    monkeypatch.setattr(reverting, "change_lock", lambda path: waiting.set() or change_lock(path))
    with ThreadPoolExecutor() as pool, change_lock(str(work / "f")):
        undoing = pool.submit(work.undo)
        waiting.wait()
        replace(work, "line 20", "theirs")
    assert "run it again" in undoing.exception().message
    work.undo()
    assert (work / "f").read_text() == LINES.replace("line 20", "theirs")


def test_a_turn_can_still_be_undone_after_going_back_from_an_undo_that_was_cut_off(work, monkeypatch):
    with work.turn() as turn:
        turn("write", path="a", content="x")
        turn("write", path="b", content="x")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reverting, "change_lock", Mock(side_effect=[contextlib.nullcontext(), KeyboardInterrupt]))
        work.undo()
    assert work.tree().keys() == {"a"}
    work.redo()
    assert work.tree().keys() == {"a", "b"}
    work.undo()
    assert work.tree() == {}


def test_with_no_name_it_is_the_latest_session_that_changed_files(work):
    work.put({"f": LINES})
    edit(work, "line 10", "first", "one")
    edit(work, "line 20", "second", "two")
    with work.turn("three") as turn:
        turn("read", path="f")
    work.undo(None)
    assert (work / "f").read_text() == LINES.replace("line 10", "first")
    work.undo(None)
    work.redo(None)
    assert (work / "f").read_text() == LINES.replace("line 10", "first")
    work.run("true", session="four")  # Outside git, nobody knows what that changed.
    with pytest.raises(CursordError, match="nothing to undo in the session four"):
        work.undo(None)


class FormattingEditor(Disk):
    is_exact = False

    def save(self, path, before, after):
        super().save(path, before, after.upper())


def test_what_an_editor_formats_on_saving_is_undone_with_the_change(work, configure):
    configure("[undo]\nbudget_mib = 1\n")
    text = "a line of text\n" * 20_000  # There is room for the three versions, but not for one of them twice.
    work.put({"f": f"first\n{text}"})
    with work.turn(disk=FormattingEditor()) as turn:
        turn("edit", path="f", oldText="first", newText="second")
    assert (work / "f").read_text().startswith("SECOND")
    work.undo()
    assert (work / "f").read_text() == f"first\n{text}"
