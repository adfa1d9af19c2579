"""How many syncs a turn waits for. strace logs each of the daemon's, and makes it as slow as on a laptop's disk."""

import json
import time
from statistics import median, median_high

from tests.benchmark.interfaces import Cli, Gateway, JsonRpc
from tests.benchmark.plays import cue
from tests.benchmark.report import Target, ms, verdict
from tests.benchmark.rig import Rig

SYNC_SECONDS = 0.02
SYNCS = "fsync,fdatasync"


def syncs(quick):
    with Rig(quick) as rig:
        log = rig.folder / "syncs"
        delay = f"--inject={SYNCS}:delay_enter={SYNC_SECONDS}s"
        strace = ["strace", "--daemonize", "--follow-forks", "--seccomp-bpf", "-ttt", f"--trace={SYNCS}", delay]
        daemon = rig.daemon(gateway=True, under=[*strace, f"--output={log}"])
        assert _sync_ends(log), "strace saw no sync while the journal was made"
        doors = {"JSON-RPC": JsonRpc(daemon), "gateway": Gateway(daemon), "`run`": Cli(daemon)}
        (file := rig.workspace / "note.txt").write_text("ok")
        count = max(rig.times(9), 3)

        def first_tokens(name, *, new):
            spans = []
            for number in range(1 + count):
                time.sleep(5 * SYNC_SECONDS)  # The syncs that follow the turn before are over.
                began = time.time()
                session = f"{name}-{number}" if new else name
                spans.append((began, began + doors[name].turn(session, cue("say")).first))
            return spans[1:]

        def steps(name, width):
            path = str(file) if isinstance(doors[name], Cli) else ""
            return json.loads(
                doors[name].turn(f"{name}-{width}-wide", cue("steps", count=count, width=width, path=path)).text
            )

        for what, allowed, measure in (
            ("a new session's first token", 0, lambda name: first_tokens(name, new=True)),
            ("the next turn's first token", 0, lambda name: first_tokens(name, new=False)),
            ("one tool round trip", 2, lambda name: steps(name, 1)),
            ("ten parallel calls", 4, lambda name: steps(name, 10)),
        ):
            yield _row(what, allowed, {name: measure(name) for name in doors}, _sync_ends(log))


def _sync_ends(log):
    """A line has the thread, the time at which the call began, and the call."""
    lines = log.read_text().splitlines()
    return [float(line.split()[1]) + SYNC_SECONDS for line in lines if "sync(" in line]


def _row(what, allowed, spans_by_door, ends):
    counts, shown = [], []
    for name, spans in spans_by_door.items():
        counts.append(median_high(sum(began < end < ended for end in ends) for began, ended in spans))
        shown.append(f"{name}: {counts[-1]}, in {ms(median(ended - began for began, ended in spans))}")
    what = f"Syncs of {SYNC_SECONDS * 1000:g} ms in {what}"
    return Target(what, "; ".join(shown), "", f"{allowed} syncs", verdict(max(counts) <= allowed), "")


ROWS = [syncs]
