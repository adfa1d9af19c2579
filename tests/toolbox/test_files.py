import base64
import ctypes
import io
import os
import stat
import sys
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cursord.api import charsets, system
from cursord.api.plans import save_plan
from cursord.toolbox import disk, files
from cursord.toolbox.diffs import unified_diff
from cursord.toolbox.requests import PermissionDecision

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def test_a_range_is_bare_text_and_describes_the_whole_file(use, work):
    (work / "a").write_bytes(b"one\r\ntwo\r\nthree")
    file = {"totalLines": 3, "size": 15, "noFinalNewline": True}
    assert use("read", path="a", offset=2, limit=1) == {"text": "two\r\n", "file": file}
    assert use("read", path="a", offset=3)["text"] == "three"
    assert use("read", path="a", offset=9)["text"] == ""


@pytest.mark.parametrize("chunk", [1, 3, 7])
def test_ranges_do_not_depend_on_where_chunks_end(use, work, monkeypatch, chunk):
    monkeypatch.setattr(files, "CHUNK_CHARACTERS", chunk)
    lines = ["\n", "ab\n", "\n", "cdefghij\n", "k\n", "lm"]
    (work / "a").write_text("".join(lines))
    for offset in range(1, 8):
        for limit in range(1, 8):
            assert use("read", path="a", offset=offset, limit=limit)["text"] == "".join(lines[offset - 1 :][:limit])


@pytest.mark.parametrize("unit", ["a line\n", "€"])
def test_a_long_read_is_cut_between_lines_or_characters(use, work, unit):
    (work / "a").write_text(unit * 100_000)
    result = use("read", path="a")
    assert result["file"]["partial"]
    assert result["text"] == unit * (len(result["text"]) // len(unit)) != ""


def test_pictures_are_returned_as_such_and_other_binaries_refused(use, work):
    (work / "a.png").write_bytes(PNG)
    (work / "b").write_bytes(b"\x7fELF\0")
    assert use("read", path="a.png")["images"] == [{"mimeType": "image/png", "data": base64.b64encode(PNG).decode()}]
    assert "binary" in use("read", path="b")["text"]
    assert use("read", path="a.png", whole=True)["isError"]


@pytest.mark.parametrize("whole", [False, True])
def test_a_missing_file_is_not_found(use, whole):
    assert use("read", path="a", whole=whole)["cause"] == "NOT_FOUND"


@pytest.mark.parametrize("tool", ["read", "write", "edit", "grep"])
def test_a_named_pipe_is_refused_and_does_not_hang(use, work, tool):
    os.mkfifo(work / "pipe")
    assert "not a regular file" in use(tool, path="pipe", oldText="a", pattern="a")["text"]


def test_a_file_past_the_limit_is_read_in_part_but_not_edited(use, work, monkeypatch):
    monkeypatch.setattr(disk, "MAX_FILE_BYTES", 4)
    (work / "a").write_text("a\nb\nc\n")
    assert "too large" in use("read", path="a", whole=True)["text"]
    assert use("read", path="a", offset=3)["text"] == "c\n"


@pytest.mark.parametrize("around", [b"\xef\xbb\xbfa\r\n%b\r\nz", b"caf\xe9\n%b\n", b"\xe2\x82\xac\xff\r%b"])
def test_an_edit_keeps_every_other_byte_and_the_mode(use, work, around):
    (work / "a").write_bytes(around % b"old")
    (work / "a").chmod(0o751)
    assert not use("edit", path="a", oldText="old", newText="new").get("isError")
    assert (work / "a").read_bytes() == around % b"new"
    assert stat.S_IMODE((work / "a").stat().st_mode) == 0o751
    assert os.listdir(work) == ["a"]


def test_a_latin_1_file_stays_latin_1(use, work):
    (work / "a").write_bytes(b"caf\xe9")
    assert use("edit", path="a", oldText="café", newText="€")["isError"]
    use("edit", path="a", oldText="café", newText="naïve")
    assert (work / "a").read_bytes() == b"na\xefve"


def test_an_edit_goes_through_a_link_and_a_delete_does_not(use, work):
    (work / "a").write_text("old")
    (work / "link").symlink_to("a")
    use("edit", path="link", oldText="old", newText="new")
    assert (work / "link").is_symlink()
    assert use("delete", path="link")["file"]["size"]
    assert [(path.name, path.read_text()) for path in work.iterdir()] == [("a", "new")]


@pytest.mark.parametrize("prepare", [lambda path: os.link(path, f"{path}2"), lambda path: path.chmod(0o444)])
def test_hard_linked_and_read_only_files_are_left_alone(use, work, prepare):
    (work / "a").write_text("old")
    prepare(work / "a")
    assert use("edit", path="a", oldText="old", newText="new")["isError"]
    assert (work / "a").read_text() == "old"


@pytest.mark.parametrize("old", ["", "aa", "b"])
def test_f22_old_text_must_be_there_once(use, work, old):
    (work / "a").write_text("aaa")
    assert "old text" in use("edit", path="a", oldText=old, newText="x")["text"]
    assert (work / "a").read_text() == "aaa"


def test_a_full_disk_loses_nothing(use, work, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    (work / "a").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space" in use("edit", path="a", oldText="old", newText="new")["text"]
    assert use("write", path="b", content="new")["text"] == f"{work}/b: No space left on device."
    assert [(path.name, path.read_text()) for path in work.iterdir()] == [("a", "old")]


def test_creating_makes_folders_and_never_overwrites(use, work):
    use("write", path="x/y/a.png", data=base64.b64encode(PNG).decode(), create=True)
    assert use("write", path="x/y/a.png", content="text", create=True)["isError"]
    assert (work / "x/y/a.png").read_bytes() == PNG


@pytest.mark.parametrize(("tool", "before"), [("edit", "old"), ("write", "old"), ("write", None), ("delete", "old")])
def test_what_the_user_saves_while_being_asked_is_kept(bench, work, tool, before):
    def answer(_):
        (work / "a").write_text("old, and mine")
        return PermissionDecision(True)

    if before:
        (work / "a").write_text(before)
    assert "changed by someone else" in bench(answer)(tool, path="a", oldText="old", newText="x", content="x")["text"]
    assert (work / "a").read_text() == "old, and mine"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
def test_a_file_of_wide_characters_is_read_and_edited_like_any_other(use, work, encoding):
    (work / "a").write_bytes("\ufeffone\r\ncafé 😀\r\nthree\r\n".encode(encoding))
    assert use("read", path="a", offset=2, limit=1)["text"] == "café 😀\r\n"
    use("edit", path="a", oldText="three", newText="€")
    assert (work / "a").read_bytes() == "\ufeffone\r\ncafé 😀\r\n€\r\n".encode(encoding)


def test_windows_quotation_marks_are_shown_as_such(use, work):
    (work / "a").write_bytes(b"\x93caf\xe9\x94 \x81\n")
    text = use("read", path="a")["text"]
    assert text.startswith("“café” ")
    use("edit", path="a", oldText=text, newText=f"€{text}")
    assert (work / "a").read_bytes() == b"\x80\x93caf\xe9\x94 \x81\n"


@given(st.lists(st.sampled_from([b"a", b"\n", b"\xc3", b"\xa9", b"\xff\xfe", b"\x81", b"\xd8", b"\0"])).map(b"".join))
def test_any_bytes_survive_as_text(data):
    encoding = charsets.encoding_of(io.BytesIO(data))
    assert charsets.encode(charsets.decode(data, encoding), encoding) == data


@pytest.mark.parametrize(
    ("on_disk", "typed"),
    [
        ("Shot at 9.41\u202fAM.txt", "Shot at 9.41 AM.txt"),
        ("re\u0301sume\u0301/Capture d\u2019e\u0301cran", "résumé/Capture d'écran"),
        ("é", "e\u0301"),
        (os.fsdecode(b"caf\xe9"), "caf\ufffd"),
    ],
)
def test_a_name_as_the_model_types_it_finds_the_file(use, work, on_disk, typed):
    (work / on_disk).parent.mkdir(exist_ok=True)
    (work / on_disk).write_text("old")
    use("edit", path=typed, oldText="old", newText="new")
    assert (work / on_disk).read_text() == use("read", path=typed)["text"] == "new"
    use("delete", path=typed)
    assert not (work / on_disk).exists()


def test_a_name_that_fits_two_files_finds_neither(use, work):
    (work / "a\u202fb").touch()
    (work / "a\u00a0b").touch()
    assert use("read", path="a b")["cause"] == "NOT_FOUND"


@pytest.mark.parametrize("tool", ["read", "edit", "delete"])
def test_permission_is_judged_on_the_file_that_a_typed_name_finds(bench, work, tool):
    (work / "a\u202fb").write_text("old")
    assert bench(yes=True, deny=["read(a\u202fb)"])(tool, path="a b", oldText="old")["cause"] == "REFUSED"


@pytest.fixture
def on_a_mac(monkeypatch, work):
    """No unnamed files, no extended attributes in `os`, and copyfile(3) as its manual describes it."""
    listxattr, getxattr, setxattr = os.listxattr, os.getxattr, os.setxattr

    def copyfile(source, target, state, flags):
        assert not flags & ~0b101, "it would copy the data or the times"
        for name in listxattr(source) if flags & 0b100 else ():
            setxattr(target, name, getxattr(source, name))
        return 0

    monkeypatch.setattr(system, "local", system.MacOS())
    monkeypatch.setattr(ctypes, "CDLL", lambda name: SimpleNamespace(copyfile=copyfile))
    monkeypatch.setattr(os, "listxattr", lambda *_, **__: [])
    monkeypatch.delattr(os, "O_TMPFILE")


@pytest.mark.skipif(sys.platform != "linux", reason="It sets attributes as Linux does")
@pytest.mark.parametrize("system", ["linux", "mac"])
def test_an_edit_keeps_extended_attributes_and_is_out_of_sight_until_complete(use, work, monkeypatch, request, system):
    (work / "a").write_text("old")
    os.setxattr(work / "a", "user.tag", b"red")
    if system == "mac":
        request.getfixturevalue("on_a_mac")
    listings = []
    monkeypatch.setattr(os, "fsync", lambda _: listings.append(os.listdir(work)))
    use("edit", path="a", oldText="old", newText="new")
    use("write", path="b", content="new")
    assert (work / "a").read_text() == (work / "b").read_text() == "new"
    assert os.getxattr(work / "a", "user.tag") == b"red"
    assert listings == [["a"], ["a"]]


def test_a_draft_that_a_kill_left_behind_goes_with_the_next_change(use, work):
    (work / disk.DRAFT).write_text("half")
    use("write", path="a", content="new")
    assert os.listdir(work) == ["a"]


def test_a_lock_that_is_never_given_up_ends_in_an_error(use, work, monkeypatch):
    monkeypatch.setattr(disk, "LOCK_SECONDS", 0)
    with disk.change_lock(str(work / "a")):
        assert "locked" in use("write", path="a", content="new")["text"]
    assert not use("write", path="a", content="new").get("isError")


def test_a_diff_has_true_line_numbers():
    before = "".join(f"{number}\n" for number in range(1, 10_001))
    diff = unified_diff(before, before.replace("\n5000\n", "\nx\n"))
    assert diff == "@@ -4997,7 +4997,7 @@\n 4997\n 4998\n 4999\n-5000\n+x\n 5001\n 5002\n 5003\n"


@given(st.text("ab\r\n"), st.text("ab\r\n"))
def test_every_change_shows_in_its_diff(before, after):
    assert bool(unified_diff(before, after)) == (before != after)


def test_a_plan_is_saved_once_under_the_state_folder(home):
    plan = {"name": "../Fix it", "markdown": "Do so.", "todos": [{"content": "One"}]}
    uri = save_plan(plan)
    assert save_plan(plan) == uri
    (path,) = (home / "plans").iterdir()
    assert (path.as_uri(), path.read_text()) == (uri, "# ../Fix it\n\nDo so.\n\n- [ ] One\n")
