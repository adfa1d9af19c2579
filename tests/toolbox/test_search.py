import os
import shutil

import pytest

FILES = {
    ".git/config": "needle",
    ".git/info/exclude": "private\n",
    ".gitignore": "build/\n*.gen.py\n",
    ".hidden/a.py": "needle\n",
    "a.gen.py": "needle",
    "build/b.py": "needle",
    "private": "needle",
    "data.bin": "\0needle",
    "notes.md": "Needle (x)\r\n",
    "src/.gitignore": "!kept.gen.py\n",
    "src/kept.gen.py": "needle\n",
    "src/lost.gen.py": "needle\n",
    "src/m.py": "one\nneedle\nthree\nfour\nneedle two\n",
}


@pytest.fixture(autouse=True, params=["scanner", pytest.param("ripgrep", marks=pytest.mark.interop)])
def engine(request, work, monkeypatch):
    if request.param == "scanner":
        monkeypatch.setenv("PATH", "")
    assert bool(shutil.which("rg")) == (request.param == "ripgrep")
    for name, text in FILES.items():
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(text)
    (work.parent / "outside.py").write_text("needle")
    (work / "file.py").symlink_to("../outside.py")
    (work / "folder").symlink_to("..")
    os.mkfifo(work / "pipe.py")
    (work / "json.py").write_text("raise SystemExit('the workspace was imported')")


def paths(result):
    return [entry["path"] for entry in result["listing"]["entries"]]


def lines(result):
    return [(entry["line"], entry["text"], entry["context"]) for entry in result["listing"]["entries"]]


def test_ignored_linked_and_special_files_are_passed_over(use):
    found = use("grep", pattern="needle", outputMode="files_with_matches")
    assert paths(found) == [".hidden/a.py", "src/kept.gen.py", "src/m.py"]
    assert paths(use("glob", pattern="*.py")) == [".hidden/a.py", "json.py", "src/kept.gen.py", "src/m.py"]


def test_globs(use, work):
    assert paths(use("glob", pattern="**/*.{md,bin}")) == ["data.bin", "notes.md"]
    assert paths(use("glob", pattern=f"{work}/src/?.py")) == ["src/m.py"]
    assert paths(use("glob", pattern="*.gen.py", path="src")) == ["src/kept.gen.py"]


def test_context_and_paging(use):
    found = use("grep", pattern="needle", path="src/m.py", before=1, offset=1, limit=2)
    assert lines(found) == [(2, "needle", False), (4, "four", True)]
    assert found["listing"]["truncated"]


def test_counts_types_and_filters(use):
    counted = use("grep", pattern="needle", outputMode="count", fileType="py", glob="src/m*")
    assert counted["listing"] == {"entries": [{"path": "src/m.py", "count": 2}], "truncated": False}
    assert lines(use("grep", pattern="needle (X)", literal=True, ignoreCase=True)) == [(1, "Needle (x)", False)]
    assert paths(use("grep", pattern=r"x\)$", glob="!*.py")) == ["notes.md"]


def test_multiline(use):
    assert lines(use("grep", pattern="three.*four", multiline=True)) == [(3, "three", False), (4, "four", False)]


def test_a_pattern_is_never_an_option_and_a_bad_one_is_explained(use):
    assert paths(use("grep", pattern="--files")) == []
    assert use("grep", pattern="(")["isError"]


def test_long_lines_and_foreign_bytes_come_back_as_short_text(use, work):
    (work / "long").write_bytes(b"marker \xff" + b"x" * 100_000)
    ((_, text, _),) = lines(use("grep", pattern="marker"))
    assert text.startswith("marker \ufffd")
    assert len(text) < 600


def test_ls(use):
    assert paths(use("ls", path=".", ignore=["*.*"])) == ["build/", "folder/", "private", "src/"]


def test_an_ignored_folder_is_searched_when_it_is_named(use):
    assert paths(use("grep", pattern="needle", path="build")) == ["build/b.py"]


def test_a_faulty_line_in_gitignore_is_passed_over(use, work):
    (work / "src/.gitignore").write_text("back\\\n[z-a]\nm.py\n")
    (work / "src/n.py").touch()
    assert paths(use("glob", pattern="*.py", path="src")) == ["src/n.py"]
