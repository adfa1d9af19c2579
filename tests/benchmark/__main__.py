"""Measures the installed cursord beside its peers, and prints the tables of docs/internals/performance.md."""

import argparse
import os
import platform
import re
import resource
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmark import beside_sdk, doors, largest, report, slow_disk, targets, undoing, wide
from tests.benchmark.rig import REPOSITORY
from tests.support.interop import LOOPBACK_ONLY

ROWS = {
    row.__name__: row
    for row in (*beside_sdk.ROWS, *targets.ROWS, *slow_disk.ROWS, *largest.ROWS, *doors.ROWS, *undoing.ROWS, *wide.ROWS)
}
ROW_SECONDS = 300  # Only a hang takes this long.
PAGE = REPOSITORY / "docs/internals/performance.md"


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    parser.add_argument("--only", action="append", choices=ROWS, metavar="ROW", help=f"of: {', '.join(ROWS)}")
    parser.add_argument("--quick", action="store_true", help="fewer samples and smaller inputs")
    parser.add_argument("--write", action="store_true", help="put the tables of a full run into the manual")
    args = parser.parse_args()
    if args.write and (args.only or args.quick):
        parser.error("--write needs a full run")
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        subprocess.run([REPOSITORY / "tests/interop/install"], check=True, stdout=sys.stderr)
        os.execvp(LOOPBACK_ONLY[0], [*LOOPBACK_ONLY, sys.executable, *sys.orig_argv[1:]])
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))  # The peer has a connection for each Run.

    blocks = {"machine": machine(), **report.tables(measure(args.only or ROWS, args.quick))}
    print(*blocks.values(), sep="\n\n")
    if args.write:
        report.rewrite(PAGE, blocks)


def measure(names, quick):
    def run(name):
        began, rows = time.monotonic(), list(ROWS[name](quick))
        print(f"{name}: {time.monotonic() - began:.0f} s", *map(report.line, rows), sep="\n  ", file=sys.stderr)
        return rows

    def in_time(name):
        signal.signal(signal.SIGALRM, lambda *_: sys.exit(f"The row {name} took over {ROW_SECONDS} s."))
        signal.alarm(ROW_SECONDS)
        return run(name)

    with ThreadPoolExecutor() as pool:  # The idle row only waits, so it does that beside the others.
        idle = pool.submit(run, "idle") if "idle" in names else None
        measured = {name: in_time(name) for name in names if name != "idle"}
    return [row for name in names for row in (idle.result() if name == "idle" else measured[name])]


def machine():
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return (
        f"Measured on {os.cpu_count()} cores ({model[1] if model else platform.machine()}), Linux, "
        f"Python {platform.python_version()}, with a load average of {os.getloadavg()[0]:.1f} at the start."
    )


if __name__ == "__main__":
    main()
