"""A slice of the chaos test, and proof that it can fail. docs/internals/chaos.md has the whole."""

from random import Random

import pytest

from tests.chaos.campaign import Campaign, Workload
from tests.chaos.chat import KINDS
from tests.chaos.rounds import Round
from tests.chaos.saboteur import DAEMON_KILLED


def test_turns_survive_a_slice_of_chaos(home):
    workload = Workload(tuple(KINDS), turns=1, largest=200_000, longest_outage=5)
    tally = Campaign(home.parent, seed=1).strike(workload, faults=40, kills=4)
    assert tally.problems == []
    assert tally.struck.total() >= 40
    assert sum(count for (_, kind), count in tally.struck.items() if kind == DAEMON_KILLED) >= 4


class ResetAfterFirstResult:
    """Cursor has the result, and its checkpoint does not."""

    struck = False

    def strike(self, point, kinds):
        if point == "tool_call_completed" and not self.struck:
            self.struck = True
            return "reset"
        return None


@pytest.mark.parametrize("deduplicate", [True, False])
def test_a_tool_that_runs_twice_is_found(home, deduplicate):
    options = {"config": {}, "switches": {"opening_checkpoint": True}, "deduplicate": deduplicate}
    workload = Workload(("named",), turns=1, largest=0)
    played = Round(home.parent / "round", Random(1), ResetAfterFirstResult(), workload, **options)
    played.play()
    assert played.problems[:1] == ([] if deduplicate else ["run twice: tool c1-1-1 ran 2 times"])
