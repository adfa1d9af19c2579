"""Where and how the next fault strikes."""

from collections import Counter

CLIENT_KILLED, DAEMON_KILLED = "client_killed", "daemon_killed"
KILLS = (CLIENT_KILLED, DAEMON_KILLED)
STREAM_FAULTS = (
    *("reset", "goaway", "drop", "eof", "clean_end", "truncated_frame"),
    *("corrupt_frame", "silence", "heartbeats", "error", "grpc_trailer"),
)
RATE = 0.05  # Of all frames, which gives a turn about six faults.
WEIGHTS = {"after_tool": 5, "result_kept": 2}  # Where a mistake would repeat a change, or lose its result.
MAX_CHANCE = 0.35  # At the rarest point, so that a turn can still get past it.


class Saboteur:
    """Spreads faults over the points, however often each is passed, and deals each point every kind in turn."""

    def __init__(self, random, faults, kills):
        self.struck = Counter()
        """By point and kind."""
        self._random, self._faults, self._kills = random, faults, kills
        self._passed = Counter()
        self._decks = {}

    def count(self, kind=None):
        return sum(count for (_, each), count in self.struck.items() if kind in (None, each))

    @property
    def done(self):
        return self.count() >= self._faults and self.count(DAEMON_KILLED) >= self._kills

    def strike(self, point, kinds):
        """The fault that strikes here, which the caller must carry out, or None."""
        self._passed[point] += 1
        usual = self._passed.total() / len(self._passed)
        # Where there can only be a kill, which is slow to get over, faults are made rarer.
        chance = min(RATE * WEIGHTS.get(point, 1) * usual / self._passed[point], MAX_CHANCE) / (
            1 if len(kinds) > len(KILLS) else 2
        )
        if self.count() >= self._faults:
            kinds = [kind for kind in kinds if kind == DAEMON_KILLED]
        if self.done or not kinds or self._random.random() >= chance:
            return None
        deck = self._decks.setdefault(point, [])
        if not set(deck) & set(kinds):
            deck += self._random.sample(kinds, len(kinds))
        deck.remove(kind := next(kind for kind in deck if kind in kinds))
        self.struck[point, kind] += 1
        return kind
