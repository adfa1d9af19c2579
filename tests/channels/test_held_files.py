"""A search of a file that the daemon holds finds what is there, or sends the model to Read."""

import pytest

from cursord.channels.tools import held_files
from cursord.channels.tools.context import PROJECT_FOLDER, TERMINALS_FOLDER
from cursord.channels.tools.requests import Failed
from tests.support.machine import Bench

FILES = {"/p/a.txt": "Listening on :8000\r\nwarn: slow (2s)\nok\n"}


def grep(pattern, **options):
    listing = held_files.search("grep", {"pattern": pattern, "outputMode": "content", **options}, "/p", FILES)
    return [-entry["line"] if entry.get("context") else entry["line"] for entry in listing["entries"]]


@pytest.mark.parametrize(
    ("pattern", "options", "lines"),
    [
        (r"on .\d\d", {}, [1]),
        ("8000$|^ok", {}, [1, 3]),
        (r"[Ww]arn.*\(2s\)", {}, [2]),
        (r"\blisten", {"ignoreCase": True}, [1]),
        ("(2s)", {"literal": True}, [2]),
        ("warn", {"before": 5, "after": 1}, [-1, 2, -3]),
        ("n", {"after": 1}, [1, 2, -3]),
        ("ok", {"glob": "**/*.txt"}, [3]),
        ("ok", {"glob": "*.py"}, []),
        ("absent", {}, []),
    ],
)
def test_a_pattern_is_read_as_ripgrep_reads_it(pattern, options, lines):
    assert grep(pattern, **options) == lines


@pytest.mark.parametrize("pattern", ["(a+)+$", "o{2}", "ok?", "[[:alpha:]]", "[z-a]", r"slow\nok", r"\p{L}", "x" * 501])
def test_any_other_pattern_is_an_error(pattern):
    with pytest.raises(Failed, match="Use the Read tool"):
        grep(pattern)


def test_a_search_across_lines_is_an_error():
    with pytest.raises(Failed, match="Use the Read tool"):
        grep("slow.*ok", multiline=True)


def test_no_match_in_part_of_the_output_is_not_passed_off_as_none_at_all():
    bench = Bench()
    for pattern in ("first", "middle"):
        bench.exec(grep_args={"pattern": pattern, "path": f"{TERMINALS_FOLDER}/./4.txt"})
        bench.answer({"text": "first\nlast\n", "shell": {"running": True}, "file": {"partial": True}})
    assert bench.results[0].success.workspace_results["/src"].content.client_truncated
    assert "Use the Read tool" in bench.results[1].error.error


@pytest.mark.parametrize(
    ("args", "is_run"),
    [
        ({"command": f'grep -q ready "{TERMINALS_FOLDER}/1.txt" || echo none'}, False),
        ({"command": "head *.txt", "working_directory": TERMINALS_FOLDER}, False),
        ({"command": f"ls ~{PROJECT_FOLDER} $HOME{PROJECT_FOLDER} ${{A}}{PROJECT_FOLDER} .{PROJECT_FOLDER}"}, True),
    ],
)
def test_a_command_on_the_project_folder_is_not_run(args, is_run):
    bench = Bench()
    bench.exec(shell_args=args)
    assert bool(bench.asks) == is_run
    assert is_run or "Use the Read tool" in bench.results[0].spawn_error.error
