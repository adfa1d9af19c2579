import pytest
import trio.testing

from tests.sim.client import Chat
from tests.support.sim import sim, threaded_sim  # noqa: F401


@pytest.fixture
def clock():
    """Virtual time that jumps once the sockets have gone quiet."""
    return trio.testing.MockClock(autojump_threshold=0.002)


@pytest.fixture
def chat(sim):  # noqa: F811
    sim.switches.heartbeat_interval = 250
    return Chat(sim)
