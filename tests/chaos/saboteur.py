"""Where and how the next fault strikes."""

from collections import Counter

from tests.chaos.service import OUTAGES

CLIENT_KILLED, DAEMON_KILLED = "client_killed", "daemon_killed"
CHILD_KILLED = "child_killed"  # The process that runs Cursor's SDK.
KILLS = (CLIENT_KILLED, DAEMON_KILLED)
START_KILLED, OUTAGE, SLOW_READER = "start_killed", "outage", "slow_reader"
STREAM_FAULTS = (
    *("reset", "goaway", "drop", "eof", "clean_end", "truncated_frame"),
    *("corrupt_frame", "silence", "heartbeats", "error", "grpc_trailer"),
)
RATE = 0.05  # Of all frames, which gives a turn about six faults.
WEIGHTS = {"after_tool": 5, "before_tool": 3, "result_kept": 2}  # Where a mistake would repeat, stop or lose work.
OUTAGE_SECONDS = (5, 5, 30, 30, 120, 300)
AFTERWARDS_SECONDS = 5  # For how long a tool that outlasts an outage does so.
MAX_CHANCE = 0.35  # At the rarest point, so that a turn can still get past it.


class Saboteur:
    """Spreads faults over the points, however often each is passed, and deals each point every kind in turn."""

    def __init__(self, random, faults, kills, longest_outage):
        self.struck = Counter()
        """By point and kind."""
        self._random, self._faults, self._kills = random, faults, kills
        self._lengths = [seconds for seconds in OUTAGE_SECONDS if seconds <= longest_outage]
        self._passed = Counter()
        self._decks = {}

    def count(self, kind=None):
        return sum(count for (_, each), count in self.struck.items() if kind in (None, each))

    @property
    def done(self):
        return self.count() >= self._faults and self.count(DAEMON_KILLED) >= self._kills

    def draw_outage(self):
        """Its form, and its length in seconds."""
        return self._random.choice(list(OUTAGES)), self._random.choice(self._lengths)

    def draw_hold(self, seconds):
        """For how long the tools run on that were running when an outage of this length began."""
        return self._random.choice((self._random.uniform(0, seconds), seconds + AFTERWARDS_SECONDS))

    def strike(self, point, kinds):
        """The fault that strikes here, which the caller must carry out, or None."""
        self._passed[point] += 1
        usual = self._passed.total() / len(self._passed)
        chance = min(RATE * WEIGHTS.get(point, 1) * usual / self._passed[point], MAX_CHANCE)
        if set(kinds) <= set(KILLS):  # A kill is slow to get over, so it is made rarer.
            chance /= 3
        if self._random.random() >= chance:
            return None
        if self.count() >= self._faults:
            kinds = [kind for kind in kinds if kind == DAEMON_KILLED]
        elif self.count(DAEMON_KILLED) * self._faults > self.count() * self._kills:  # They are spread over the run.
            kinds = [kind for kind in kinds if kind != DAEMON_KILLED]
        if self.done or not kinds:
            return None
        deck = self._decks.setdefault(point, [])
        if not set(deck) & set(kinds):
            deck += self._random.sample(kinds, len(kinds))
        deck.remove(kind := next(kind for kind in deck if kind in kinds))
        self.struck[point, kind] += 1
        return kind


class OneOutage:
    """The longest outage, begun under a running tool that outlasts it, and no other fault."""

    def __init__(self, form):
        self.struck = False
        self._form = form

    def draw_outage(self):
        return self._form, max(OUTAGE_SECONDS)

    def draw_hold(self, seconds):
        return seconds + AFTERWARDS_SECONDS

    def strike(self, point, kinds):
        if self.struck or point != "before_tool" or OUTAGE not in kinds:
            return None
        self.struck = True
        return OUTAGE
