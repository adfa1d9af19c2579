"""Rounds, one after another, and the sum of what they found. The folder of a round that finds a problem is kept."""

import itertools
import shutil
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

from tests.chaos.chat import KINDS
from tests.chaos.rounds import Round, habits
from tests.chaos.saboteur import OUTAGE_SECONDS, OneOutage, Saboteur
from tests.chaos.work import MAX_IMAGE


class Workload(NamedTuple):
    clients: tuple[str, ...] = ("bundled", "bundled", *KINDS)
    turns: int = 2
    largest: int = MAX_IMAGE  # Bytes of one result.
    longest_outage: int = max(OUTAGE_SECONDS)
    kinds: tuple[str, ...] = ()  # Of calls. By default, all that each client has.
    channel: str = "agent"


COMMANDS = Workload(("bundled", "opencode"), turns=1, largest=0, kinds=("shell",))


@dataclass
class Tally:
    problems: list[str] = field(default_factory=list)
    struck: Counter = field(default_factory=Counter)  # By point and kind.
    counts: Counter = field(default_factory=Counter)

    def add(self, other):
        self.problems += other.problems
        self.struck += other.struck
        self.counts += other.counts


class Campaign(NamedTuple):
    folder: Path
    seed: int
    deduplicate: bool = True

    def strike(self, workload, *, faults, kills, first=0, stride=1):
        """Plays until that many faults have struck, of which that many were SIGKILLs of the daemon."""
        saboteur = Saboteur(Random(f"{self.seed} {first}"), faults, kills, workload.longest_outage)
        tally, numbers = Tally(struck=saboteur.struck), itertools.count(first, stride)
        while not saboteur.done:
            number = next(numbers)
            tally.add(self._play(str(number), number, saboteur, workload))
        return tally

    def sit_out(self, number, form, channel):
        """One outage of real length. A round may be over before Cursor has answered both chats, and is played again."""
        saboteur, tally = OneOutage(form), Tally()
        commands = COMMANDS._replace(channel=channel)
        while not (saboteur.struck or tally.problems):
            tally.problems += self._play(f"real-{number}", number, saboteur, commands, real_time=True).problems
        tally.counts["outages of real length, besides"] += saboteur.struck
        return tally

    def _play(self, name, number, saboteur, workload, *, real_time=False):
        random, folder = Random(f"{self.seed} {number}"), self.folder / name
        config, switches = habits(random, number)
        options = {"config": config, "switches": switches, "real_time": real_time, "deduplicate": self.deduplicate}
        played = Round(folder, random, saboteur, workload, **options)
        played.play()
        print(f"round {name}: {played.counts.pop('faults', 0)} faults")
        print(*(f"  {folder}: {problem}\n" for problem in played.problems), sep="", end="", flush=True)
        if not played.problems:
            shutil.rmtree(folder)
        problems = [f"round {name}: {problem}" for problem in played.problems]
        return Tally(problems, counts=played.counts + Counter(rounds=1))
