"""Rounds, a few at a time, until enough faults have struck. Beside them run the outages of real length."""

import itertools
import shutil
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random
from typing import NamedTuple

from tests.chaos.rounds import Round, habits
from tests.chaos.saboteur import OneOutage, Saboteur
from tests.chaos.service import OUTAGES
from tests.chaos.work import MAX_IMAGE


class Workload(NamedTuple):
    clients: tuple[str, ...] = ("bundled", "bundled", "bundled", "opencode", "eager", "named", "anonymous")
    turns: int = 2
    largest: int = MAX_IMAGE  # Bytes of one result.
    kinds: tuple[str, ...] = ()  # Of calls. By default, all that each client has.


COMMANDS = Workload(("bundled", "opencode"), turns=1, largest=0, kinds=("shell",))


class Campaign:
    """The folder of a round that finds a problem is kept."""

    def __init__(self, folder, seed, workload, *, faults, kills, deduplicate=True):
        self.saboteur = Saboteur(Random(seed), faults, kills)
        self.problems = []
        self.counts = Counter()
        self._folder, self._seed, self._workload, self._deduplicate = folder, seed, workload, deduplicate
        self._lock = threading.Lock()

    def run(self, at_once, *, first=0, real_outages=0, on_round=lambda name, problems: None):
        numbers = itertools.count(first)

        def play_rounds():
            while not self.saboteur.done:
                number = next(numbers)
                on_round(str(number), self._play(str(number), number, self.saboteur, self._workload))

        def sit_out(number, form):
            saboteur, name = OneOutage(form), f"real-{number}"
            for _ in range(3):  # The calls of one chat may all be over before Cursor has answered the other.
                on_round(name, self._play(name, number, saboteur, COMMANDS, real_time=True))
                if saboteur.struck or (self._folder / name).exists():
                    break
                number += real_outages

        with ThreadPoolExecutor(at_once + real_outages) as pool:
            forms = itertools.islice(itertools.cycle(OUTAGES), real_outages)
            jobs = [pool.submit(sit_out, *each) for each in enumerate(forms)]
            for job in [*jobs, *(pool.submit(play_rounds) for _ in range(at_once))]:
                job.result()

    def _play(self, name, number, saboteur, workload, *, real_time=False):
        random, folder = Random(f"{self._seed} {number}"), self._folder / name
        config, switches = habits(random, number)
        options = {"config": config, "switches": switches, "real_time": real_time, "deduplicate": self._deduplicate}
        played = Round(folder, random, saboteur, workload, **options)
        played.play()
        prefix = "in real time: " if real_time else ""
        with self._lock:
            self.problems += [f"round {name}: {problem}" for problem in played.problems]
            self.counts += Counter({prefix + what: count for what, count in played.counts.items()})
            self.counts[f"{prefix}rounds"] += 1
        if not played.problems:
            shutil.rmtree(folder)
        return played.problems
