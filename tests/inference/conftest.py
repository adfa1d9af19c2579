import pytest

CONFIG = {"turns": {"backoff_seconds": 0, "channel": "inference"}}


@pytest.fixture
def daemon_config(sim):
    """For an account that is entitled to the channel."""
    sim.switches.inference_enabled = True
    return CONFIG


@pytest.fixture
async def client(daemon):
    return await daemon.connect()
