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
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
TABLE = tomllib.loads(Path(__file__).with_name("table.toml").read_text())
HANG_SECONDS = 30  # The slowest of these tests takes a third of that on a busy machine.
TIMED_OUT = "+ Timeout +"


def copy_project(scratch):
    for folder in ("src", "tests"):
        shutil.copytree(ROOT / folder, scratch / folder)
    shutil.copy(ROOT / "pyproject.toml", scratch)


def first_failure(scratch, rows):
    """Runs the tests of `rows`, and says what failed. A hang is a failure; a run that tested nothing is an error."""
    named = re.compile(rf"def test_\w*({'|'.join(rows)})_")
    files = sorted(path for path in scratch.glob("tests/**/test_*.py") if named.search(path.read_text()))
    selection = " or ".join(f"{row}_" for row in rows)
    options = ["-xq", "--tb=no", "-rfE", f"--timeout={HANG_SECONDS}", "--timeout-method=thread", "-k", selection]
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
    if TIMED_OUT in output:
        return "a test hangs"
    return re.search(r"^(?:FAILED|ERROR) (.*)", output, re.MULTILINE)[1] if tests.returncode else None


def verdict(scratch, row, mutation):
    path = scratch / "src/cursord" / mutation["file"]
    source = path.read_text() if path.exists() else ""
    if (count := source.count(mutation["old"])) != 1:
        return "STALE", f"its old text occurs {count} times in {mutation['file']}"
    mutated = source.replace(mutation["old"], mutation["new"])
    compile(mutated, path, "exec")
    try:
        rewrite(path, mutated)
        failure = first_failure(scratch, [row])
    finally:
        rewrite(path, source)
    return ("caught", failure) if failure else ("SURVIVED", "no test fails without it")


def rewrite(path, source):
    path.write_text(source)
    for cached in path.parent.glob(f"__pycache__/{path.stem}.*"):  # Python goes by size and whole seconds.
        cached.unlink()


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.mutations", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="fNN", help="rows of docs/faults.md (default: all)")
    rows = parser.parse_args().rows or list(TABLE)
    if unknown := [row for row in rows if row not in TABLE]:
        parser.error(f"there is no row {unknown[0]}; they run from {min(TABLE)} to {max(TABLE)}")
    outcomes = []
    with tempfile.TemporaryDirectory() as folder:
        copy_project(scratch := Path(folder))
        if failure := first_failure(scratch, rows):
            sys.exit(f"The tests fail with every fix in place: {failure}")
        for row in rows:
            for mutation in TABLE[row]:
                outcome, detail = verdict(scratch, row, mutation)
                outcomes.append(outcome)
                print(f"{row} {outcome:8} {mutation['fix']}: {detail}", flush=True)
    print(f"{outcomes.count('caught')} of {len(outcomes)} caught")
    return int(set(outcomes) != {"caught"})


if __name__ == "__main__":
    sys.exit(main())
