"""A slice of the chaos test, and proof that it can fail. docs/chaos.md has the whole."""

from random import Random

import pytest

from tests.chaos.campaign import Campaign
from tests.chaos.rounds import Round
from tests.chaos.saboteur import DAEMON_KILLED


async def test_turns_survive_a_slice_of_chaos(home):
    campaign = Campaign(home.parent, seed=1, faults=40, kills=4, turns=1)
    await campaign.run(at_once=2)
    assert campaign.problems == []
    assert campaign.saboteur.count() >= 40
    assert campaign.saboteur.count(DAEMON_KILLED) >= 4


class ResetAfterFirstResult:
    """Cursor has the result, and its checkpoint does not."""

    struck = False

    def strike(self, point, kinds):
        if point == "tool_call_completed" and not self.struck:
            self.struck = True
            return "reset"
        return None


@pytest.mark.parametrize("deduplicate", [True, False])
async def test_a_tool_that_runs_twice_is_found(home, deduplicate):
    options = {"clients": ["named"], "turns": 1, "transport": "http2", "switches": {"opening_checkpoint": True}}
    played = Round(home.parent / "round", Random(1), ResetAfterFirstResult(), deduplicate=deduplicate, **options)
    await played.play()
    assert played.problems[:1] == ([] if deduplicate else ["run twice: tool c1-1-1 ran 2 times"])
