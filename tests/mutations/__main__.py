"""Takes each field fault's fixes out, one at a time, and checks that its tests notice: python -m tests.mutations [f16]

It works on a scratch copy of the project.
"""

import argparse
import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.mutations.table import ROOT, TABLE, Stale

HEADROOM = 3  # A hang counts only if, with the fix back in, each test passes this many times faster than the limit.
LIMIT_REACHED = re.compile(r"\+ Timeout \+")
OWN_DEADLINE_PASSED = re.compile(r"\b(TooSlowError|TimeoutExpired|TimeoutError)\b")


class Failure(NamedTuple):
    detail: str
    is_hang: bool


def copy_project(scratch):
    for folder in ("src", "tests"):
        shutil.copytree(ROOT / folder, scratch / folder)
    shutil.copy(ROOT / "pyproject.toml", scratch)


def first_failure(scratch, rows, limit):
    """Runs the tests of `rows`, each for `limit` seconds at most. None if they pass. Exits if there is none to run."""
    named = re.compile(rf"def test_\w*({'|'.join(rows)})_")
    files = sorted(path for path in scratch.glob("tests/**/test_*.py") if named.search(path.read_text()))
    selection = " or ".join(f"{row}_" for row in rows)
    options = ["-xv", "--tb=short", "-rfE", f"--timeout={limit}", "--timeout-method=thread", "-k", selection]
    options += ["-m", "not interop and not live"]
    # PYTHONPATH comes before an editable install, in the daemons and commands that the tests start too.
    environ = {**os.environ, "PYTHONPATH": str(scratch / "src"), "COLUMNS": "240"}
    command = [sys.executable, "-m", "pytest", *options, *files]
    with tempfile.TemporaryFile("w+") as log:
        with subprocess.Popen(command, cwd=scratch, env=environ, stdout=log, stderr=log, process_group=0) as tests:
            try:
                tests.wait()
            finally:
                with contextlib.suppress(ProcessLookupError):  # After a hang, its daemons are still there.
                    os.killpg(tests.pid, signal.SIGKILL)
        log.seek(0)
        output = log.read()
    if tests.returncode not in (0, 1):
        sys.exit(f"pytest could not run the tests of {', '.join(rows)}:\n{output}")
    if tests.returncode == 0:
        return None
    if LIMIT_REACHED.search(output):
        last_started = re.findall(r"^tests/\S+::\w+", output, re.MULTILINE)[-1]
        return Failure(f"{last_started} took over {limit:g} s", is_hang=True)
    summary = re.search(r"^(?:FAILED|ERROR) (.*)", output, re.MULTILINE)[1]
    return Failure(summary, is_hang=bool(OWN_DEADLINE_PASSED.search(output)))


def verdict(scratch, row, mutation, limit):
    try:
        mutated = mutation.mutated_source(scratch)
    except Stale as reason:
        return "STALE", reason
    path = mutation.path(scratch)
    source = path.read_text()
    rewrite(path, mutated)
    failure = first_failure(scratch, [row], limit)
    rewrite(path, source)
    if failure is None:
        return "SURVIVED", "no test fails without it"
    if not failure.is_hang:
        return "failed", failure.detail
    if unmutated := first_failure(scratch, [row], limit / HEADROOM):
        return "UNSURE", f"{failure.detail}, but with the fix in place {unmutated.detail}"
    return "hung", failure.detail


def rewrite(path, source):
    path.write_text(source)
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):  # Python goes by size and whole seconds.
        cached.unlink()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutations", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="fNN", help="rows of docs/internals/faults.md (default: all)")
    parser.add_argument("--limit", type=float, default=30, metavar="SECONDS", help="for each test (default: 30)")
    arguments = parser.parse_args()
    rows = arguments.rows or list(TABLE)
    if unknown := [row for row in rows if row not in TABLE]:
        parser.error(f"there is no row {unknown[0]}; they run from {min(TABLE)} to {max(TABLE)}")
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        copy_project(scratch)
        if failure := first_failure(scratch, rows, arguments.limit):
            sys.exit(f"The tests fail with every fix in place: {failure.detail}")
        for row in rows:
            for mutation in TABLE[row]:
                outcome, detail = verdict(scratch, row, mutation, arguments.limit)
                outcomes.append(outcome)
                print(f"{row} {outcome:8} {mutation.fix}: {detail}", flush=True)
    hangs = outcomes.count("hung")
    caught = outcomes.count("failed") + hangs
    print(f"{caught} of {len(outcomes)} caught, {hangs} of them by a hang")
    return int(caught < len(outcomes))


if __name__ == "__main__":
    sys.exit(main())
