"""Taking samples of two things, and judging their ratio."""

import time
from statistics import median

from tests.benchmark.report import Target, verdict

PAUSE_SECONDS = 0.02  # What follows one side's turn must not slow the other's.


def seconds_of(work, *arguments, **options):
    began = time.monotonic()
    work(*arguments, **options)
    return time.monotonic() - began


def medians(rig, count, *measures):
    """Each one's median. They take turns, so that a change in load falls on all alike. A first round is thrown away."""
    rounds = []
    with rig.measuring():
        for _ in range(1 + rig.times(count)):
            rounds.append([])
            for measure in measures:
                time.sleep(PAUSE_SECONDS)
                rounds[-1].append(measure())
    return [median(samples) for samples in zip(*rounds[1:], strict=True)]


def row(rig, what, ours, other, target, met):
    return Target(what, ours, other, target, verdict(met), ", ".join(f"{share:.0%}" for share in rig.take_shares()))


def ratio(rig, what, show, ours, other, factor, against="pi-ai"):
    """The target is met if `ours` is at most `factor` times `other`."""
    shown = f"{show(ours)} ({ours / other:.{3 if factor <= 0.1 else 2}f} x)", f"{against}: {show(other)}"
    return row(rig, what, *shown, f"{factor} x", ours <= factor * other)
