"""`python -m tests.chaos`: see docs/chaos.md."""

import argparse
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import trio

from tests.chaos.campaign import CLIENTS, Campaign
from tests.chaos.chat import KINDS
from tests.chaos.saboteur import DAEMON_KILLED


def main():
    parser = argparse.ArgumentParser("python -m tests.chaos", description="Break turns, and check that they survive.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--faults", type=int, default=1000, help="go on until this many have struck")
    parser.add_argument("--kills", type=int, default=100, help="and this many were SIGKILLs of the daemon")
    parser.add_argument("--at-once", type=int, default=2, help="rounds, each with its own daemon, that run together")
    parser.add_argument("--first-round", type=int, default=0, help="begin with this round's work and switches")
    parser.add_argument("--clients", nargs="+", choices=KINDS, default=CLIENTS, help="the chats of each round")
    args = parser.parse_args()
    folder, began = Path(tempfile.mkdtemp(prefix="chaos-", dir="/tmp")), time.monotonic()
    campaign = Campaign(folder, args.seed, faults=args.faults, kills=args.kills, clients=args.clients)
    saboteur = campaign.saboteur

    def show(number, problems):
        print(f"round {number}: {saboteur.count()} faults so far, {saboteur.count(DAEMON_KILLED)} daemon kills")
        print(*(f"  {folder / str(number)}: {problem}\n" for problem in problems), sep="", end="", flush=True)

    trio.run(campaign.run, args.at_once, args.first_round, show)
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
