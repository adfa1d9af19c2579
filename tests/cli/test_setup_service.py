"""`cursord setup` at a terminal, with a launchd that starts the daemon in an environment of its own."""

import os
import socket
import tomllib
from pathlib import Path

import pytest

from cursord.api.supervisors import Launchd
from cursord.client import Client
from tests.support.daemon import cursord
from tests.support.mac import mac as mac
from tests.support.proxies import HttpProxy, serving
from tests.support.sim import ca_file
from tests.support.terminal import Stage


@pytest.fixture
def stage(mac, threaded_sim, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setenv("CURSORD_HTTP_PORT", str(free.getsockname()[1]))
    monkeypatch.setenv("CURSOR_API_BASE_URL", threaded_sim.url)
    monkeypatch.setenv("CURSOR_API_KEY", threaded_sim.auth.api_key())
    with Stage(threaded_sim, tmp_path) as stage:
        yield stage


@pytest.mark.slow
def test_by_default_the_service_is_installed_with_all_that_the_shell_gave_the_daemon(stage, home, monkeypatch):
    with serving(HttpProxy, port=int(stage.sim.url.rpartition(":")[2])) as proxy:
        variables = {
            "HTTPS_PROXY": f"http://{proxy.address}",
            "SSL_CERT_FILE": str(ca_file(stage.workspace)),
            "CURSORD_HTTP_KEY": "my-own-key",
        }
        terminal = stage.at_terminal("setup", "opencode", **variables)
        terminal.expect("Make this change? [Y/n]")
        terminal.type("\n")
        terminal.expect("account banned")
        terminal.expect("keeps its port? [Y/n]")
        terminal.type("\n")
        assert terminal.finish() == 0, terminal.seen

        status = Client().get_status()
        assert status["supervisor"] == "launchd"
        assert status["account"]["source"] == "stored API key"
        assert status["network"]["proxy"] == variables["HTTPS_PROXY"]
        assert "hello" in stage.run("run", "hello").stdout
        assert "the service has what this shell" in stage.run("doctor", env=os.environ | variables).stdout
        another_key = os.environ | {"CURSOR_API_KEY": "x"}
        assert "lacks this shell's CURSOR_API_KEY" in stage.run("doctor", env=another_key).stdout
    assert tomllib.loads((home / "config.toml").read_text())["network"]["ca_files"] == [variables["SSL_CERT_FILE"]]
    assert cursord("key").stdout == "my-own-key\n"
    assert os.environ["CURSOR_API_KEY"].encode() not in terminal.seen + Launchd().files[0].read_bytes()


@pytest.mark.slow
def test_with_yes_nothing_is_asked_and_an_access_token_is_stored_too(stage):
    terminal = stage.at_terminal("setup", "pi", "--yes", CURSOR_ACCESS_TOKEN=stage.sim.token)
    assert terminal.finish() == 0, terminal.seen
    status = Client().get_status()
    assert status["supervisor"] == "launchd"
    assert status["account"]["source"] == "stored access token"


def test_a_stored_login_is_never_replaced_for_the_service(stage, home):
    Client().login({"apiKey": stage.sim.auth.api_key(key="crsr_another"), "noticeAccepted": True})
    terminal = stage.at_terminal("setup", "pi", "--yes")
    terminal.expect("The service was not installed. CURSOR_API_KEY is not your stored login")
    assert terminal.finish() == 0
    assert "crsr_another" in (home / "credentials.json").read_text()
    assert not Launchd().files[0].exists()


def test_the_service_of_another_home_is_left_alone(stage):
    (agent,) = Launchd().files
    agent.parent.mkdir(parents=True)
    agent.write_text("for another home")
    terminal = stage.at_terminal("setup", "pi", "--yes")
    terminal.expect("runs another CURSORD_HOME")
    assert terminal.finish() == 0
    assert agent.read_text() == "for another home"


def test_with_no_service_nothing_is_stored(stage, home):
    assert stage.at_terminal("setup", "pi", "--yes", "--no-service").finish() == 0
    assert not (home / "credentials.json").exists()
    assert not (Path.home() / "Library").exists()
