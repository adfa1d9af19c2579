"""The file tools, through `cursord run` as a process, a real daemon and the simulator."""

import contextlib
import json
import os
import sqlite3
import sys

import pytest

from cursord.sim import Delete, Edit, Exec, GenerateImage, Glob, Grep, Read, Shell, Write

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def play(stage, *steps, options=(), turn=0):
    """Have the model take some steps in one turn, and return the results that it saw."""
    stage.sim.script(*["Unused."] * turn, [*steps, "Done."])
    done = stage.run("run", "Go.", "--yes", *options)
    assert (done.returncode, done.stdout) == (0, "Done.\n"), done.stderr
    return stage.sim.runs[-1].results


def replies(stage, kind):
    return [reply.result for reply in stage.sim.runs[-1].execs if reply.kind == kind]


@pytest.mark.slow
def test_the_model_works_with_lf_and_files_keep_their_endings_and_mark(stage):
    originals = dict.fromkeys(["edit", "write", "pi_edit", "pi_write"], b"\xef\xbb\xbfone\r\ntwo\r\nthree\r\n")
    originals["mixed"] = b"one\r\ntwo\nthree\r\nfour\n"
    for name, data in originals.items():
        (stage.workspace / name).write_bytes(data)
    results = play(
        stage,
        [Read(name) for name in originals],
        Edit("edit", "one\ntwo", "1\n2"),
        Write("write", "1\n2\nthree\n"),
        Exec("pi_edit_args", {"path": "pi_edit", "edits": [{"oldText": "one\ntwo", "newText": "1\n2"}]}),
        Exec("pi_write_args", {"path": "pi_write", "content": "1\n2\nthree\n"}),
        Write("mixed", "1\ntwo\nthree\n4\n"),
    )
    assert {result.text for result in results[:5]} == {"one\ntwo\nthree\n", "one\ntwo\nthree\nfour\n"}
    expected = dict.fromkeys(originals, b"\xef\xbb\xbf1\r\n2\r\nthree\r\n") | {"mixed": b"1\r\ntwo\nthree\r\n4\n"}
    assert {name: (stage.workspace / name).read_bytes() for name in originals} == expected


@pytest.mark.parametrize("lines", [10, 100_000])
def test_a_negative_offset_counts_from_the_end(stage, lines):
    (stage.workspace / "log").write_text("".join(f"line {number}\n" for number in range(1, lines + 1)))
    play(stage, Read("log", -3, 3), Read("log", -2), Read("log", -lines - 5, 1))
    found = [reply.success for reply in replies(stage, "read_args")]
    assert [each.content for each in found] == [
        f"line {lines - 2}\nline {lines - 1}\nline {lines}",
        f"line {lines - 1}\nline {lines}\n",
        "line 1",
    ]
    assert all(each.range_applied and each.total_lines == lines for each in found)


def test_lines_are_counted_and_cut_as_by_cursors_own_client(stage):
    for name, text in {"ended": "a\nb\nc\n", "open": "a\nb\nc", "empty": ""}.items():
        (stage.workspace / name).write_text(text)
    play(stage, Read("ended"), Read("ended", 2, 2), Read("ended", 2, 3), Read("open", 1, 2), Read("empty", 1, 1))
    found = [reply.success for reply in replies(stage, "read_args")]
    assert [(each.content, each.total_lines, each.range_applied) for each in found] == [
        ("a\nb\nc\n", 4, False),
        ("b\nc", 4, True),
        ("b\nc\n", 4, True),
        ("a\nb", 3, True),
        ("", 1, False),
    ]


def test_an_empty_file_has_the_same_length_wherever_a_read_starts(stage):
    (stage.workspace / "empty").touch()
    play(stage, Read("empty"), Read("empty", 2), Read("empty", 50, 3), Read("empty", -1))
    found = [reply.success for reply in replies(stage, "read_args")]
    assert [(each.total_lines, each.range_applied) for each in found] == [(1, False)] * 4


def test_a_file_of_one_line_is_overwritten_only_once_it_has_been_read(stage):
    file = stage.workspace / "package.json"
    file.write_text('{"name": "shop", "dependencies": {"left-pad": "1"}}\n')
    results = play(stage, Write(file.name, '{"name": "new"}\n'), Read(file.name), Write(file.name, "{}\n"))
    assert [result.is_error for result in results] == [True, False, False]
    assert "left-pad" in results[1].text


def test_a_folder_and_a_binary_file_are_of_the_wrong_kind(stage):
    (stage.workspace / "folder").mkdir()
    (stage.workspace / "binary").write_bytes(b"\x7fELF\0")
    results = play(stage, Read("folder"), Read("binary"), Delete("folder"))
    assert [next(iter(json.loads(result.text))) for result in results] == ["invalid_file", "invalid_file", "not_file"]


def test_a_copy_of_an_attachment_stays_in_the_project_folder_and_a_generated_image_leaves_it(stage):
    def model(prompt):
        copy = next(reply.request.write_args for reply in stage.sim.runs[-1].execs if reply.kind == "write_args")
        return [Read(copy.path), GenerateImage("A cat", PNG), "Done."][prompt.step]

    (stage.workspace / "shot.png").write_bytes(PNG)
    stage.sim.model = model
    assert stage.run("run", "Go.", "--yes", "--image", "shot.png").stdout == "Done.\n"
    assert replies(stage, "read_args")[0].success.data == PNG
    assert [path.name for path in stage.workspace.glob("assets/*")] == ["image.png"]


CODE = "import os\n\n\ndef main():\n    return 1\n"
MINE = "# The user's line.\n"


@pytest.mark.parametrize("first", [Read("a.py"), Edit("a.py", "os", "re"), Shell("cat a.py")], ids=repr)
def test_a_whole_file_write_never_replaces_a_line_added_since_an_earlier_run(stage, first):
    file, session = stage.workspace / "a.py", ("-s", stage.workspace.parent.name)
    file.write_text(CODE)
    play(stage, first, options=session)
    rewritten = file.read_text().replace("1", "2")
    file.write_text(file.read_text() + MINE)
    pi_write = Exec("pi_write_args", {"path": "a.py", "content": rewritten})
    steps = Write("a.py", rewritten), pi_write, Edit("a.py", "return 1", "return 3")
    results = play(stage, *steps, options=session, turn=1)
    assert [result.is_error for result in results] == [True, True, False]
    assert file.read_text() == rewritten.replace("2", "3") + MINE


@pytest.mark.parametrize("way", ["pasted", "forked"])
def test_the_users_line_is_safe_however_the_model_came_by_the_file(stage, way):
    file = stage.workspace / "a.py"
    file.write_text(CODE)
    if way == "pasted":
        stage.run("run", f"This is a.py:\n{CODE}", "-s", "s")
    else:
        play(stage, Read("a.py"), options=("-s", "parent"))
        assert stage.run("sessions", "fork", "parent", "s").returncode == 0
    file.write_text(CODE + "x = 1\n")
    stage.sim.model = lambda prompt: "Done." if prompt.step else Write("a.py", CODE.replace("1", "2"))
    assert stage.run("run", "Go.", "-s", "s", "--yes").stdout == "Done.\n"
    assert file.read_text() == CODE + "x = 1\n"


@pytest.mark.parametrize(("read", "written"), [("a.py", "link.py"), ("link.py", "a.py"), ("a.py", "here/a.py")])
def test_the_users_line_is_safe_under_every_name_of_the_file(stage, read, written):
    file = stage.workspace / "a.py"
    file.write_text(CODE)
    (stage.workspace / "link.py").symlink_to("a.py")
    (stage.workspace / "here").symlink_to(".")
    stale = Write(written, CODE.replace("1", "2"))
    steps = Read(read), Shell("echo x = 1 >>a.py"), stale, Read(read), Write(written, "new\n"), Write(read, "newer\n")
    assert [result.is_error for result in play(stage, *steps)] == [False, False, True, False, False, False]


def test_the_users_line_is_safe_in_a_file_that_the_model_knows_as_a_rule(stage):
    rules = "Use tabs.\nWrite tests.\nKeep commits small.\n"
    (stage.workspace / "AGENTS.md").write_text(rules)
    play(stage, Shell("echo Be kind. >>AGENTS.md"), Write("AGENTS.md", rules + "Run ruff.\n"))
    assert (stage.workspace / "AGENTS.md").read_text() == rules + "Be kind.\n"


def test_a_file_is_overwritten_only_once_all_of_it_has_been_read(stage):
    file = stage.workspace / "notes"
    file.write_text("".join(f"note {number}\n" for number in range(100)))
    write = Write("notes", "note 0\nnew\n")
    results = play(stage, write, Read("notes", 1, 10), write, Read("notes", 11), write)
    assert [result.is_error for result in results] == [True, False, True, False, False]
    assert "not read" in results[0].text
    assert file.read_text() == "note 0\nnew\n"


def test_targeted_edits_apply_after_a_formatter_and_a_search(stage):
    file = stage.workspace / "a.py"
    file.write_text("x=1\ny=2\nz=3\n")
    formatter, other = Shell("sed -i.bak 's/=/ = /' a.py"), Shell("sed -i.bak s/3/33/ a.py")
    results = play(
        stage, Read("a.py"), formatter, Edit("a.py", "x = 1", "x = 0"), other, Grep("z"), Edit("a.py", "33", "4")
    )
    assert not any(result.is_error for result in results)
    assert file.read_text() == "x = 0\ny = 2\nz = 4\n"


def test_the_record_of_a_file_holds_none_of_its_text_and_goes_with_its_session(stage):
    def records():
        with contextlib.closing(sqlite3.connect(stage.daemon.home / "journal.db")) as db:
            return db.execute("SELECT body FROM documents WHERE name LIKE '%/diary'").fetchall()

    (stage.workspace / "diary").write_text("private\n")
    play(stage, Read("diary"), options=("-s", "diary"))
    ((record,),) = records()
    assert b"private" not in record
    stage.client.delete_session({"session": "diary"})
    assert records() == []


def test_one_bad_byte_late_in_a_file_does_not_change_its_encoding(stage):
    rest = b"filler\n" * 50_000 + b"bad \xff byte\n"
    (stage.workspace / "a").write_bytes("café\n".encode() + rest + b"end\n")
    results = play(stage, Read("a", 1, 1), Edit("a", "café", "déjà"), Edit("a", "byte\nend", "byte\n€"))
    assert results[0].text == "café"
    intact = (stage.workspace / "a").read_bytes() == "déjà\n".encode() + rest + "€\n".encode()
    assert intact


def test_a_utf_16_file_with_a_narrow_space_in_its_name_is_edited_like_any_other(stage):
    file = stage.workspace / "Log 9.41\u202fAM.txt"
    file.write_bytes("one\r\ntwo\r\n".encode("utf-16"))
    results = play(stage, Read("Log 9.41 AM.txt"), Edit("Log 9.41 AM.txt", "one\ntwo", "é\n€"))
    assert results[0].text == "one\ntwo\n"
    assert file.read_bytes() == "é\r\n€\r\n".encode("utf-16")


@pytest.mark.skipif(sys.platform == "darwin", reason="Its file system takes no such name")
def test_a_file_whose_name_is_not_utf_8_is_found_by_the_name_that_a_listing_gives(stage):
    file = stage.workspace / os.fsdecode(b"caf\xe9.txt")
    file.write_text("one\n")
    name = "caf\ufffd.txt"
    results = play(stage, Glob("*.txt"), Read(name), Edit(name, "one", "two"), Edit(name, "absent", "x"))
    assert results[0].text.endswith(name)
    assert [result.is_error for result in results] == [False, False, False, True]
    assert file.read_text() == "two\n"


def test_awkward_files_change_only_where_the_model_meant(stage):
    cases = {
        "progress": (b"10%\r50%\rold\r\nend\n", "new", b"10%\r50%\rnew\r\nend\n"),
        "glyphs": ("\uf0e7 old\n".encode(), "\uef80\U000f0001", "\uf0e7 \uef80\U000f0001\n".encode()),
        "windows": (b"\x93old\x94\r\n", "\u2192", b"\x93old\x94\r\n"),
        "a" * 255: (b"old", "new", b"new"),
    }
    for name, (before, _, _) in cases.items():
        (stage.workspace / name).write_bytes(before)
    results = play(stage, *(Edit(name, "old", new) for name, (_, new, _) in cases.items()))
    assert [result.is_error for result in results] == [False, False, True, False]
    assert [(stage.workspace / name).read_bytes() for name in cases] == [after for _, _, after in cases.values()]
