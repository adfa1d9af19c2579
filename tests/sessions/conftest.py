import pytest


@pytest.fixture
def daemon_config():
    """With no back-off, so that recoveries cost no time."""
    return {"turns": {"backoff_seconds": 0}}


@pytest.fixture
async def client(daemon):
    return await daemon.connect()
