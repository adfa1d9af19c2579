"""The file tools, through `cursord run` as a process, a real daemon and the simulator."""

import base64
import json

import pytest

from cursord.sim import Delete, Edit, Exec, Read, Write

PNG = b"\x89PNG\r\n\x1a\n" + bytes(20)


def play(stage, *steps, options=()):
    """Have the model take some steps in one turn, and return the results that it saw."""
    stage.sim.script([*steps, "Done."])
    done = stage.run("run", "Go.", "--yes", *options)
    assert (done.returncode, done.stdout) == (0, "Done.\n"), done.stderr
    return stage.sim.runs[-1].results


def replies(stage, kind):
    return [reply.result for reply in stage.sim.runs[-1].execs if reply.kind == kind]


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


def test_a_folder_and_a_binary_file_are_of_the_wrong_kind(stage):
    (stage.workspace / "folder").mkdir()
    (stage.workspace / "binary").write_bytes(b"\x7fELF\0")
    results = play(stage, Read("folder"), Read("binary"), Delete("folder"))
    assert [next(iter(json.loads(result.text))) for result in results] == ["invalid_file", "invalid_file", "not_file"]


def test_a_copy_of_an_attachment_stays_out_of_the_workspace(stage):
    copy = {
        "path": "/.cursord/project/assets/shot.png",
        "fileBytes": base64.b64encode(PNG).decode(),
        "tool_call_id": "",
    }
    play(stage, Exec("write_args", copy))
    assert replies(stage, "write_args")[0].success.path == copy["path"]
    assert list(stage.workspace.iterdir()) == []
