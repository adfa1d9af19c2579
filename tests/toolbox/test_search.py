import os
import shutil
import unicodedata
from pathlib import Path

import pytest

from tests.support.projects import write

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


def test_a_glob_finds_a_folder_with_brackets_in_its_name(use, work):
    write(work, {"app/[id]/page.tsx": "needle", "app/[[...slug]]/page.tsx": "needle", "app/d/page.tsx": ""})
    assert paths(use("glob", pattern="app/[id]/*.tsx")) == ["app/[id]/page.tsx", "app/d/page.tsx"]
    assert paths(use("glob", pattern=r"app/\[id\]/*.tsx")) == ["app/[id]/page.tsx"]
    assert paths(use("grep", pattern="needle", glob="**/[[...slug]]/*")) == ["app/[[...slug]]/page.tsx"]


@pytest.mark.parametrize(("on_disk", "typed"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_glob_finds_a_name_however_its_letters_are_composed(use, work, on_disk, typed):
    name = unicodedata.normalize(on_disk, "학점.md")
    write(work, {name: ""})
    assert paths(use("glob", pattern=unicodedata.normalize(typed, "학점*"))) == [name]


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
    assert text.startswith("marker \xff")
    assert len(text) < 1100


def test_ls(use):
    assert paths(use("ls", path=".", ignore=["*.*"])) == ["build/", "folder/", "private", "src/"]


def test_an_ignored_folder_is_searched_when_it_is_named(use):
    assert paths(use("grep", pattern="needle", path="build")) == ["build/b.py"]


def test_a_faulty_line_in_gitignore_is_passed_over(use, work):
    (work / "src/.gitignore").write_text("back\\\n[z-a]\nm.py\n")
    (work / "src/n.py").touch()
    assert paths(use("glob", pattern="*.py", path="src")) == ["src/n.py"]


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_gitignore_above_the_project_does_not_count(bench, work, is_repository):
    write(work.parent, {"above/.gitignore": "*\n", "above/app/.gitignore": "b\n"})
    app = work.parent / "above/app"
    write(app, {"src/a": "needle", "b": "needle", **({".git/HEAD": ""} if is_repository else {})})
    use = bench(cwd=app)
    assert paths(use("grep", pattern="needle")) == ["src/a"]
    assert paths(use("glob", pattern="a", path="src")) == ["src/a"]


def test_a_project_inside_a_repository_that_ignores_everything_is_searched(bench, work):
    write(work, {".gitignore": "*\n", "app/a": "needle"})
    assert paths(bench(cwd=work / "app")("grep", pattern="needle")) == ["a"]


def test_a_repository_inside_another_keeps_to_its_own_gitignore(use, work):
    write(work, {"inner/.git/HEAD": "", "inner/a.gen.py": "marker"})
    assert paths(use("grep", pattern="marker")) == ["inner/a.gen.py"]


def test_gits_global_excludes_count(use, work):
    write(Path.home(), {".config/git/ignore": "m.py\n"})
    assert paths(use("glob", pattern="*.py", path="src")) == ["src/kept.gen.py"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "latin-1"])
@pytest.mark.parametrize("pattern", ["^marker", "d\xe9j\xe0"])
def test_text_in_other_encodings_is_found_and_shown_as_it_reads(use, work, encoding, pattern):
    (work / "other").write_text("marker d\xe9j\xe0\r\n", encoding)
    assert lines(use("grep", pattern=pattern)) == [(1, "marker d\xe9j\xe0", False)]


def test_colours_are_left_out(use, work):
    (work / "log").write_text("\x1b[32mmarker\x1b[0m ok\n")
    assert lines(use("grep", pattern="marker")) == [(1, "marker ok", False)]


def test_a_long_line_says_that_it_was_cut(use, work):
    (work / "long").write_text("\u4e2d" * 100_000 + "marker\n")
    ((_, text, _),) = lines(use("grep", pattern="marker"))
    assert text.startswith("\u4e2d" * 100)
    assert text.endswith("omitted end of long line]")
