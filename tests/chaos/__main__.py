"""`python -m tests.chaos`: see docs/chaos.md."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.chaos.campaign import Campaign, Workload
from tests.chaos.chat import KINDS
from tests.chaos.saboteur import DAEMON_KILLED


def main():
    parser = argparse.ArgumentParser("python -m tests.chaos", description="Break turns, and check that they survive.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=2000, help="go on until this many have struck")
    parser.add_argument("--kills", type=int, default=100, help="and this many were SIGKILLs of the daemon")
    parser.add_argument("--at-once", type=int, default=2, help="rounds, each with its own daemon, that run together")
    parser.add_argument("--first-round", type=int, default=0, help="begin with this round's work and switches")
    parser.add_argument("--clients", nargs="+", choices=KINDS, default=Workload().clients, help="each round's chats")
    parser.add_argument("--real-outages", type=int, default=5, help="of five minutes each, by the wall clock")
    parser.add_argument("--no-deduplication", action="store_true", help="break the daemon, to see the test fail")
    args = parser.parse_args()
    folder, began = Path(tempfile.mkdtemp(prefix="chaos-", dir="/tmp")), time.monotonic()
    options = {"faults": args.faults, "kills": args.kills, "deduplicate": not args.no_deduplication}
    campaign = Campaign(folder, args.seed, Workload(args.clients), **options)
    saboteur = campaign.saboteur

    def show(name, problems):
        print(f"round {name}: {saboteur.count()} faults so far, {saboteur.count(DAEMON_KILLED)} daemon kills")
        print(*(f"  {folder / name}: {problem}\n" for problem in problems), sep="", end="", flush=True)

    campaign.run(args.at_once, first=args.first_round, real_outages=args.real_outages, on_round=show)
    points, kinds = Counter(), Counter()
    for (point, kind), count in saboteur.struck.items():
        points[point] += count
        kinds[kind] += count
    for title, counts in (("Faults", kinds), ("Points", points), ("Work", campaign.counts)):
        print(f"{title}:", ", ".join(f"{count} {name}" for name, count in sorted(counts.items())))
    print(f"{saboteur.count()} faults, in {len(saboteur.struck)} pairings of kind and point, ", end="")
    print(f"in {time.monotonic() - began:.0f} s. Problems: {len(campaign.problems)}.")
    if not campaign.problems:
        folder.rmdir()
    return bool(campaign.problems)


if __name__ == "__main__":
    sys.exit(main())
