"""The simulator in tests. Import the fixtures that a test module uses, or list them in a conftest."""

import functools
import ssl

import pytest
import trustme

from cursord.sim import open_simulator, simulator_thread


@functools.cache
def authority():
    return trustme.CA()


@functools.cache
def _certificate():
    return authority().issue_cert("127.0.0.1", "localhost")


def server_tls(alpn=("h2", "http/1.1")):
    """A context for `tls=`. Leave out h2 to stand for a proxy that strips it."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    _certificate().configure_cert(context)
    context.set_alpn_protocols(list(alpn))
    return context


def ca_file(folder):
    """Write the certificate that signed `server_tls`, and return its path."""
    path = folder / "sim-ca.pem"
    authority().cert_pem.write_to_path(path)
    return path


def sim_env(sim):
    """The variables that point cursord at a simulator."""
    return {"CURSOR_API_BASE_URL": sim.url, "CURSOR_ACCESS_TOKEN": sim.token}


def take_violations(sim):
    """The violations that a test provoked, cleared so that the fixture passes."""
    violations, sim.violations[:] = list(sim.violations), []
    return violations


@pytest.fixture
async def sim():
    """A strict simulator in the test's trio run. A violation fails the test."""
    async with open_simulator() as simulator:
        yield simulator
    assert simulator.violations == []


@pytest.fixture
def threaded_sim():
    """The same for blocking tests."""
    with simulator_thread() as simulator:
        yield simulator
    assert simulator.violations == []
