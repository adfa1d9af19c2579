import pytest
import trio

from tests.support.sim import sim_env


@pytest.fixture
async def daemon(sim, start_daemon):
    """With no back-off, so that recoveries cost no time."""
    daemon = await start_daemon(sim_env(sim), {"turns": {"backoff_seconds": 0}})
    yield daemon
    with trio.CancelScope(shield=True):
        await daemon.stop()


@pytest.fixture
async def client(daemon):
    return await daemon.connect()
