import pytest
import trio

from tests.support.sim import sim_env

CONFIG = {"turns": {"backoff_seconds": 0, "channel": "inference"}}


@pytest.fixture
async def daemon(sim, start_daemon):
    sim.switches.inference_enabled = True
    daemon = await start_daemon(sim_env(sim), CONFIG)
    yield daemon
    with trio.CancelScope(shield=True):
        await daemon.stop()


@pytest.fixture
async def client(daemon):
    return await daemon.connect()
