import pytest

from tests.gateway.client import Door, http_client, http_env


@pytest.fixture
async def open_door(sim, start_daemon):
    async with http_client() as http:

        async def start(config=None, *, start=start_daemon):
            return await Door(await start(http_env(sim), config), http).locate()

        yield start


@pytest.fixture
async def door(open_door):
    return await open_door()
