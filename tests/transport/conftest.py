import pytest
import trio.testing
import trustme

from tests.transport.peer import connect, start_peer


@pytest.fixture
async def peer(nursery):
    return await start_peer(nursery)


@pytest.fixture
async def client(peer, tmp_path):
    async with connect(peer.url, tmp_path) as client:
        yield client


@pytest.fixture
def leaping_clock():
    """Virtual time, which leaps ahead once the sockets have been quiet for a moment."""
    return trio.testing.MockClock(autojump_threshold=0.02)


@pytest.fixture(scope="session")
def ca():
    return trustme.CA()


@pytest.fixture
def ca_file(ca, tmp_path):
    ca.cert_pem.write_to_path(tmp_path / "ca.pem")
    return str(tmp_path / "ca.pem")
