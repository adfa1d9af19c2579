"""Choosing Cursor's SDK, as far as that goes with neither Node nor the SDK."""

import json
import os
import time
from pathlib import Path

import pytest

from cursord.account.selection import select
from cursord.api import sdk
from cursord.api.errors import CursordError
from cursord.api.exits import Exit
from cursord.channels.sdk.launch import Launcher
from cursord.channels.sdk.models import read_model
from cursord.cli.setup import npm
from cursord.cli.setup.command import setup
from cursord.cli.uninstall import uninstall
from cursord.config import Config
from cursord.config.network import NetworkConfig
from cursord.config.sdk import SdkConfig, installed_version
from tests.account.steps import account_status, completes, refused, turn

ON_SDK = {"channel": "sdk"}


def script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


def node_in(folder, version):
    return script(folder / "node", f'echo {version} "$0"')


def sdk_in(folder, version=sdk.VERSION):
    """Enough to be found. Its Node leaves a file beside it if it is ever run."""
    package = folder / "node_modules" / sdk.PACKAGE
    package.mkdir(parents=True)
    (package / "package.json").write_text(json.dumps({"version": version}))
    return {"dir": str(folder), "node": str(script(folder / "node", ': > "$0.ran"'))}


def failure(function, *arguments):
    with pytest.raises(CursordError) as caught:
        function(*arguments)
    return caught.value.message


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on PATH."""
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return tmp_path / "bin"


async def test_the_first_login_offers_the_sdk_first_with_what_each_way_costs(start, sim, command):
    await start()
    offer = " ".join((await command("login")).stderr.split())
    costs = ["Node 22.13", "telemetry that cannot be switched off", "Privacy mode follows", "Directly", "banned"]
    assert sorted(costs, key=offer.index) == costs
    assert sim.connections == []


async def test_someone_who_has_signed_in_is_not_asked_again_and_keeps_the_channel(start, sim, command):
    daemon = await start()
    key = sim.auth.api_key()
    await command("login", "--api-key", stdin=f"yes\n{key}\n")
    again = await command("login", "--api-key", stdin=f"yes\n{key}\n")
    assert "SDK" not in again.stderr
    assert (await daemon.call("GetStatus"))["channel"] == "agent"


@pytest.mark.parametrize(("version", "cause"), [(None, "there is none on PATH"), ("22.12.0", "node is 22.12.0")])
def test_with_no_suitable_node_setup_says_how_to_get_one_and_changes_nothing(programs, home, version, cause):
    if version:
        node_in(programs, version)
    message = failure(setup, ["sdk", "--yes"])
    assert cause in message
    assert "nodejs.org" in message
    assert not home.exists()


def test_the_node_chosen_is_new_enough_and_needs_no_version_manager(tmp_path, monkeypatch):
    real = node_in(tmp_path / "versions/24", "24.1.0")
    node_in(tmp_path / "old", "20.20.2")
    script(tmp_path / "broken/node", "exit 1")
    script(tmp_path / "shims/node", f'exec {real} "$@"')
    monkeypatch.setenv("PATH", os.pathsep.join(str(tmp_path / name) for name in ("old", "broken", "shims")))
    assert npm.find_node("/gone/node") == (real, "24.1.0")


def test_an_install_that_fails_leaves_the_earlier_one_and_npm_sees_no_credential(programs, home, monkeypatch):
    sdk_in(home / "sdk", "1.0.0")
    (home / "sdk/package.json").write_text(json.dumps(npm.MANIFEST))
    node_in(programs, "24.1.0")
    script(programs / "npm", f'echo "$* key=$CURSOR_API_KEY" > {programs}/asked; exit 1')
    monkeypatch.setenv("CURSOR_API_KEY", "crsr_mine")
    assert "npm did not install" in failure(setup, ["sdk", "--yes"])
    assert (programs / "asked").read_text().endswith(f" {sdk.PACKAGE}@{sdk.VERSION} key=\n")
    assert installed_version(home / "sdk") == "1.0.0"
    assert [path.name for path in home.iterdir()] == ["sdk"]


def test_another_folder_named_sdk_is_neither_replaced_nor_purged(programs, home):
    mine = script(home / "sdk/mine.sh", "")
    node_in(programs, "24.1.0")
    assert "is not cursord's" in failure(setup, ["sdk", "--yes"])
    uninstall(["--purge", "--yes"])
    assert mine.exists()


@pytest.mark.parametrize(
    ("guard", "code"),
    [
        ({"account": {"on_demand": "refuse"}}, "ON_DEMAND_REFUSED"),
        ({"network": {"proxy": "http://me:secret@127.0.0.1:1"}}, "BAD_CONFIG"),
    ],
)
async def test_a_guard_that_the_sdk_cannot_obey_refuses_the_turn(start, sim, tmp_path, guard, code):
    daemon = await start(sim.auth.api_key(), turns=ON_SDK, sdk=sdk_in(tmp_path), **guard)
    error = await refused(turn(daemon))
    assert error.code == code
    assert "secret" not in error.message
    assert not (tmp_path / "node.ran").exists()
    assert sim.connections == []


def launch(home, environ, **network):
    config = Config(sdk=SdkConfig(**sdk_in(home)), network=NetworkConfig(**network))
    return Launcher(config, home, {"CURSORD_HOME": str(home), **environ}).launch()


def test_an_sdk_of_another_version_is_not_started(home):
    config = Config(sdk=SdkConfig(**sdk_in(home, "1.0.0")))
    with pytest.raises(CursordError, match=r"is 1\.0\.0.*cursord setup sdk"):
        Launcher(config, home, {}).launch()


def test_a_proxy_in_the_environment_stops_the_sdk_unless_cursor_is_exempt(home):
    proxied = {"HTTPS_PROXY": "http://127.0.0.1:1"}
    assert "can bypass a proxy" in failure(launch, home / "a", proxied)
    assert launch(home / "b", proxied | {"NO_PROXY": ".cursor.sh"}).sdk_dir == home / "b"


def test_the_sdk_is_given_the_users_certificates_and_none_of_the_daemons_variables(home, tmp_path):
    for name in ("config", "shell"):
        (tmp_path / name).write_text(name)
    environ = {"SSL_CERT_FILE": str(tmp_path / "shell"), "CURSOR_BACKEND_URL": "http://127.0.0.1:1", "TOKEN": "mine"}
    started = launch(home, environ, ca_files=(str(tmp_path / "config"),), transport="http1")
    assert started.variables.keys() == {"NODE_USE_SYSTEM_CA", "NODE_EXTRA_CA_CERTS"}
    assert Path(started.variables["NODE_EXTRA_CA_CERTS"]).read_text() == "config\nshell"
    assert started.http1


async def test_a_missing_sdk_fails_with_the_cure_and_nothing_falls_back(start, sim, command):
    daemon = await start(sim.auth.api_key(), turns=ON_SDK)
    assert "cursord setup sdk" in (await refused(turn(daemon))).message
    for name in ("models", "doctor"):
        done = await command(name)
        assert done.returncode != Exit.OK
        assert "cursord setup sdk" in done.stdout + done.stderr
    usage = await command("usage")
    assert usage.returncode == Exit.OK
    assert "figures are unavailable" in usage.stdout
    assert sim.connections == []


async def test_once_the_sdk_is_the_default_only_a_session_that_named_a_direct_channel_stays_on_it(start, sim):
    daemon = await start(sim.auth.api_key())
    await completes(daemon, session="by-default")
    await completes(daemon, session="named", channel="agent")
    await daemon.restart(turns=ON_SDK)
    assert "SDK is not installed" in (await refused(turn(daemon, session="by-default"))).message
    assert len(sim.runs) == 2
    await completes(daemon, session="named")


async def test_the_sdks_key_is_no_consent_to_the_direct_channels_and_is_kept_from_the_model(start, sim, home):
    key = sim.auth.api_key()
    home.mkdir(mode=0o700)
    (home / "credentials.json").write_text(json.dumps({"sdk": {"api_key": key}}))
    daemon = await start(turns=ON_SDK)
    assert "login --channel agent" in (await turn(daemon, channel="agent"))["error"]["message"]
    assert (await refused(daemon.call("Login", accessToken=sim.token, channel="agent"))).code == "NOTICE_REQUIRED"
    assert sim.connections == []

    await daemon.call("Login", accessToken=sim.token, noticeAccepted=True, channel="agent")
    await completes(daemon, f"My key is {key}", channel="agent")
    assert key not in sim.runs[0].text
    await daemon.call("Logout")
    assert key not in (home / "credentials.json").read_text()


async def test_an_expired_key_or_a_token_is_not_handed_to_the_sdk(start, sim, home, tmp_path):
    daemon = await start(sim.token, turns=ON_SDK, sdk=sdk_in(tmp_path))
    assert "only an API key" in (await refused(turn(daemon))).message
    (home / "credentials.json").write_text(json.dumps({"sdk": {"api_key": "crsr_old", "expires_at": time.time() - 1}}))
    await daemon.restart()
    assert "has expired" in (await account_status(daemon))["problem"]["message"]
    assert (await refused(turn(daemon))).code == "NOT_SIGNED_IN"
    assert not (tmp_path / "node.ran").exists()


def test_a_listed_model_that_needs_max_mode_is_refused_unless_that_is_allowed():
    models = [read_model({"id": "big", "variants": [{"params": [], "isMaxMode": True}]})]
    with pytest.raises(CursordError, match="needs Max Mode"):
        select(models, "big", {}, {}, {}, allow_max=False)
    assert select(models, "big", {}, {}, {}, allow_max=True).max_mode


def test_a_models_name_is_shown_without_markup():
    assert read_model({"id": "gpt-5.5", "displayName": "GPT-5.5 <b>1M</b>\u200b"}).display_name == "GPT-5.5 1M"
