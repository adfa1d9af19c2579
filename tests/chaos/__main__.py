"""`python -m tests.chaos`: see docs/internals/chaos.md."""

import argparse
import itertools
import math
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.chaos.campaign import Campaign, Tally, Workload
from tests.chaos.chat import KINDS
from tests.chaos.service import OUTAGES


def main():
    parser = argparse.ArgumentParser("python -m tests.chaos", description="Break turns, and check that they survive.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=2000, help="go on until this many have struck")
    parser.add_argument("--kills", type=int, default=100, help="and this many were SIGKILLs of the daemon")
    parser.add_argument("--at-once", type=int, default=2, help="rounds, each with its own daemon, that run together")
    parser.add_argument("--first-round", type=int, default=0, help="begin with this round's work and switches")
    parser.add_argument("--clients", nargs="+", choices=KINDS, default=Workload().clients, help="each round's chats")
    parser.add_argument("--channel", choices=("agent", "sdk"), default="agent", help="sdk needs tests/interop/install")
    parser.add_argument("--real-outages", type=int, default=5, help="further rounds, each of five real minutes")
    parser.add_argument("--no-deduplication", action="store_true", help="break the daemon, to see the test fail")
    args = parser.parse_args()
    folder, began = Path(tempfile.mkdtemp(prefix="chaos-", dir="/tmp")), time.monotonic()
    tally = _play(Campaign(folder, args.seed, deduplicate=not args.no_deduplication), args)
    points, kinds = Counter(), Counter()
    for (point, kind), count in tally.struck.items():
        points[point] += count
        kinds[kind] += count
    for title, counts in (("Faults", kinds), ("Points", points), ("Work", tally.counts)):
        print(f"{title}:", ", ".join(f"{count} {name}" for name, count in sorted(counts.items())))
    print(f"{tally.struck.total()} faults, in {len(tally.struck)} pairings of kind and point, ", end="")
    print(f"in {time.monotonic() - began:.0f} s. Problems: {len(tally.problems)}.")
    if not tally.problems:
        folder.rmdir()
    return bool(tally.problems)


def _play(campaign, args):
    share = {"faults": math.ceil(args.faults / args.at_once), "kills": math.ceil(args.kills / args.at_once)}
    workload = Workload(args.clients, channel=args.channel)
    tally = Tally()
    with ProcessPoolExecutor(args.at_once + args.real_outages) as pool:
        forms = itertools.islice(itertools.cycle(OUTAGES), args.real_outages)
        jobs = [pool.submit(campaign.sit_out, number, form, args.channel) for number, form in enumerate(forms)]
        for first in range(args.first_round, args.first_round + args.at_once):
            jobs.append(pool.submit(campaign.strike, workload, first=first, stride=args.at_once, **share))
        for job in jobs:
            tally.add(job.result())
    return tally


if __name__ == "__main__":
    sys.exit(main())
