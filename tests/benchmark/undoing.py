"""What undo's bookkeeping adds to the tools. Each figure is the difference from the same call outside a turn."""

import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

from tests.benchmark.comparing import seconds_of
from tests.benchmark.report import Target, ms, verdict
from tests.support.undoing import Turn, Workspace

FILES_IN_A_FOLDER = 50
STATUS_FACTOR = 2.5


def undo(quick):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, mock.patch.dict(os.environ, CURSORD_HOME=f"{folder}/home"):
        work = Workspace(Path(folder, "work").resolve())
        count = 25_000 if quick else 100_000
        work.put({f"p{n // 2500}/d{n // FILES_IN_A_FOLDER}/file{n}.txt": f"{n}\n" for n in range(count)})
        yield _file_tool(work)
        work.sh("git init -q && git config gc.auto 0 && git add -A && git commit -qm start")
        time.sleep(1)  # Git reads every file that is as new as its index.
        work.sh("git status")
        yield from _commands(work, f"{count:,} files", 3 if quick else 9)
        work.put({".gitattributes": "* text=auto\n"})
        work.sh("git add .gitattributes && git commit -qm attributes")
        yield from _commands(work, f"{count:,} files with `text=auto`", 3 if quick else 9)


def _file_tool(work):
    def measure(turn, number):
        with mock.patch("os.fsync", wraps=os.fsync) as fsync:
            seconds = seconds_of(turn, "write", path="note", content=f"{number}\n" * 1000)
        return fsync.call_count, seconds

    with Turn(work.path, "s", "") as plain, work.turn() as undoable:
        rounds = [(*measure(plain, number), *measure(undoable, -number - 1)) for number in range(51)]
    plain_syncs, plain_seconds, syncs, seconds = map(median, zip(*rounds, strict=True))
    added = f"{syncs - plain_syncs:g} sync, {ms(seconds - plain_seconds)}"
    return Target("What undo adds to a file tool", added, "no undo", "1 sync", verdict(syncs - plain_syncs <= 1), "")


def _commands(work, size, samples):
    """The samples take turns, so that a change in the machine's load falls on all alike."""
    times = {"status": [], "plain": [], "first": [], "later": []}
    command = {"command": "echo x >> p0/d0/file0.txt"}
    for number in range(samples):
        times["status"].append(seconds_of(subprocess.run, ["git", "status"], cwd=work.path, capture_output=True))
        with Turn(work.path, "s", "") as turn:
            times["plain"].append(seconds_of(turn, "shell", **command))
        with work.turn(f"session-{size}-{number}") as turn:
            times["first"].append(seconds_of(turn, "shell", **command))
            times["later"].append(seconds_of(turn, "shell", **command))
        assert turn.line == "Changed 1 file: p0/d0/file0.txt"
    status, plain, first, later = map(median, times.values())
    for which, seconds in (("a turn's first command", first - plain), ("a later command", later - plain)):
        shown = f"{ms(seconds)} ({seconds / status:.2f} x)", f"`git status`: {ms(status)}", f"{STATUS_FACTOR} x"
        yield Target(f"What undo adds to {which}, {size}", *shown, verdict(seconds <= STATUS_FACTOR * status), "")


ROWS = [undo]
