"""Rounds, a few at a time, until enough faults have struck."""

import itertools
import shutil
from collections import Counter
from random import Random

import trio

from tests.chaos.rounds import Round, habits
from tests.chaos.saboteur import Saboteur

CLIENTS = ("bundled", "bundled", "bundled", "opencode", "eager", "named", "anonymous")


class Campaign:
    def __init__(self, folder, seed, *, faults, kills, clients=CLIENTS, turns=2):
        self.saboteur = Saboteur(Random(seed), faults, kills)
        self.problems = []
        self.counts = Counter()
        self._folder, self._seed, self._clients, self._turns = folder, seed, clients, turns

    async def run(self, at_once, first=0, on_round=lambda number, problems: None):
        """The folder of a round that finds a problem is kept."""
        numbers = itertools.count(first)

        async def play_rounds():
            while not self.saboteur.done:
                on_round(number := next(numbers), await self._play(number))

        async with trio.open_nursery() as nursery:
            for _ in range(at_once):
                nursery.start_soon(play_rounds)

    async def _play(self, number):
        random, folder = Random(f"{self._seed} {number}"), self._folder / str(number)
        transport, switches = habits(random, number)
        options = {"clients": self._clients, "turns": self._turns, "transport": transport, "switches": switches}
        played = Round(folder, random, self.saboteur, **options)
        await played.play()
        self.problems += [f"round {number}: {problem}" for problem in played.problems]
        self.counts += played.counts + Counter({f"rounds over {transport}": 1})
        if not played.problems:
            shutil.rmtree(folder)
        return played.problems
