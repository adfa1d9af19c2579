import pytest

from tests.gateway.client import http_env


@pytest.fixture
async def process(sim, spawn_daemon):
    """A real daemon with all three interfaces open."""
    return await spawn_daemon(http_env(sim), {"turns": {"backoff_seconds": 0}})
