import pytest

from tests.gateway.client import Endpoint, http_client, http_env


@pytest.fixture
async def open_endpoint(sim, start_daemon):
    async with http_client() as http:

        async def start(config=None, *, start=start_daemon):
            return await Endpoint(await start(http_env(sim), config), http).locate()

        yield start


@pytest.fixture
async def endpoint(open_endpoint):
    return await open_endpoint()
