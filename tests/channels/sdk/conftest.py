import pytest
import trio

from tests.support.sdk_channel import sdk_config, sdk_env


@pytest.fixture
async def daemon(sim, start_daemon):
    """A LocalDaemon on the SDK channel."""
    daemon = await start_daemon(sdk_env(sim), sdk_config(backoff_seconds=0))
    yield daemon
    with trio.CancelScope(shield=True):
        await daemon.stop()


@pytest.fixture
async def client(daemon):
    return await daemon.connect()
