"""A user's life on the sdk channel, with the real SDK: from setup, through every command, to uninstall."""

import json
import os
import socket
import time
import tomllib

import httpx2
import pytest
import trio

from cursord.api import sdk
from cursord.api.exits import Exit
from cursord.sim import Mcp, Say
from tests.account.steps import DAY, completes, refused, sign_in, turn
from tests.account.test_sdk_choice import ON_SDK, script
from tests.live.model import obedient
from tests.support.interop import MODULES, loopback_only, package
from tests.support.mac import mac as mac
from tests.support.sdk_channel import sdk_config
from tests.support.terminal import Stage
from tests.support.turns import TOOLS

pytestmark = pytest.mark.timeout(300)


def installed():
    return sdk_config()["sdk"]


def is_the_sdks(request):
    """Node's two HTTP clients name themselves, and cursord's own names neither."""
    return request.headers.get("user-agent", "").startswith(("node", "connect-es/"))


def not_from_the_sdk(sim):
    """Such requests, and connections that carried none, as one that is only being kept warm does."""
    used = {request.connection for request in sim.requests}
    idle = [f"connection {each.number}" for each in sim.connections if each not in used]
    return [request.path for request in sim.requests if not is_the_sdks(request)] + idle


async def abandon_a_run(daemon, sim, session, **params):
    """It leaves a Run whose tokens are unknown."""
    sim.script([Say("Looking."), Mcp("work")])
    client = await daemon.connect()
    await client.start("hi", tools=TOOLS, session=session, **params)
    await client.event("toolCall")
    await client.call("CancelTurn", session=session)
    await client.event("turnEnded")
    sim.script("Hello.", "Hello again.", "And again.")


async def let_a_day_pass(clock, wall):
    for seconds in (2, 4, 60, 600, 3600, DAY):
        wall(seconds)
        clock.jump(seconds)
        await trio.sleep(0.2)  # Whatever a timer sends is a real request, so it takes real time.


@pytest.fixture
def stage(threaded_sim, tmp_path, monkeypatch, stop_self_started):
    """A machine with Node, and an npm that links to the pinned install."""
    script(tmp_path / "bin/npm", f"ln -s {MODULES} node_modules")
    (tmp_path / "bin/node").symlink_to(installed()["node"])
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CURSOR_API_BASE_URL", threaded_sim.url)
    with Stage(threaded_sim, tmp_path) as stage:
        yield stage


def succeeds(stage, *arguments, **options):
    done = stage.run(*arguments, **options)
    assert done.returncode == Exit.OK, done.stdout + done.stderr
    return done.stdout


def config(home):
    return tomllib.loads((home / "config.toml").read_text())


@loopback_only
async def test_in_a_daemons_whole_life_every_request_comes_from_the_sdk(clock, start, sim, wall):
    clock.rate = 1
    sim.dashboard.bills_runs = False
    daemon = await start()
    await sign_in(daemon, sim)
    await completes(daemon, session="old")
    await abandon_a_run(daemon, sim, "cut")
    await daemon.stop()
    assert len(not_from_the_sdk(sim)) >= len(sim.requests) > 0  # What came directly is told apart.
    sim.requests.clear()
    sim.connections.clear()

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    daemon.configure(turns=ON_SDK, sdk=installed(), http={"port": port})
    await daemon.start()
    assert (await daemon.call("GetStatus"))["sessions"]["unsettledRuns"] == 1
    await sign_in(daemon, sim)
    key = sim.auth.api_key()
    assert (await daemon.run("login", "--api-key", stdin=key.encode())).returncode == Exit.OK
    for command in ("models", "models --refresh", "models opus", "usage", "status", "doctor"):
        done = await daemon.run(*command.split())
        assert done.returncode == Exit.OK, done
    headers = {"authorization": f"Bearer {(daemon.home / 'http.key').read_text().strip()}"}
    async with httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}/v1", headers=headers, timeout=60) as http:
        assert "composer-2.5" in (await http.get("/models")).text
        chat = {"model": "auto", "messages": [{"role": "user", "content": "hi"}]}
        assert "Hello." in (await http.post("/chat/completions", json=chat)).text
    await completes(daemon, session="old")
    sim.inject("reset", after="text_delta")
    await completes(daemon, session="broken", model="claude-opus-5")
    for refusal in ("allowance_spent", "outdated_client", "wrong_region"):  # A direct channel looks each of them up.
        sim.inject(refusal, times=9)
        assert (await turn(daemon, session=refusal))["status"] == "FAILED"
        sim.injections.clear()
    await abandon_a_run(daemon, sim, "cut")
    await let_a_day_pass(clock, wall)
    status = await daemon.call("GetStatus")
    assert status["sessions"]["unsettledRuns"] == 0
    assert "sdkPid" not in status["network"]
    await completes(daemon, session="next-day", model="composer-2.5")
    await daemon.call("Logout")
    await daemon.stop()

    assert sim.requests_to("/Run")
    assert not_from_the_sdk(sim) == []


@loopback_only
async def test_a_turn_that_names_the_sdk_is_not_looked_up_by_the_default_channel(clock, start, sim, wall):
    clock.rate = 1
    daemon = await start(sim.auth.api_key(), sdk=installed())
    await abandon_a_run(daemon, sim, "cut", channel="sdk")
    await let_a_day_pass(clock, wall)
    assert (await daemon.call("GetUsage", local=True))["byDay"][0]["unknownRuns"] == 1
    assert not_from_the_sdk(sim) == []


@loopback_only
async def test_a_session_moves_between_channels_with_its_history(start, sim):
    daemon = await start(sim.auth.api_key(), sdk=installed())
    labels = []
    for channel in ("agent", "sdk", "", "agent", "sdk"):
        labels.append(f"label-{len(labels)}")
        await completes(daemon, labels[-1], channel=channel)
        assert all(label in sim.runs[-1].prompt.text for label in labels)
    runs = sim.requests_to("/Run")
    assert list(map(is_the_sdks, runs)) == [False, True, True, False, True]


@loopback_only
async def test_max_mode_is_not_switched_on_unasked_even_if_the_saved_list_is_old(start, sim):
    daemon = await start(sim.auth.api_key(), turns=ON_SDK, sdk=installed())
    assert "PRIVACY_MODE" in (await completes(daemon, model="composer-2.5"))["notices"]
    assert {each.id: each.value for each in sim.runs[0].model.parameters} == {"fast": "false"}
    assert not sim.runs[0].model.max_mode
    for variant in next(model for model in sim.catalogue.models if model["name"] == "composer-2.5")["variants"]:
        variant["isMaxMode"] = True
    await daemon.restart()
    assert (await refused(turn(daemon))).code == "MAX_MODE_REQUIRED"
    assert len(sim.runs) == 1
    assert (await completes(daemon, model="composer-2.5@max"))["notices"] == {}
    assert sim.runs[-1].model.max_mode


@loopback_only
async def test_a_key_that_cursor_refuses_is_reported_with_its_cure(start, sim):
    daemon = await start(turns=ON_SDK, sdk=installed())
    assert (await refused(daemon.call("Login", apiKey="crsr_wrong"))).code == "LOGIN_FAILED"
    status = await sign_in(daemon, sim, "ada")
    assert status["email"] == "ada@example.com"
    assert status["expiresAt"] > time.time() + 80 * DAY
    sim.auth.revoke()
    assert "Run `cursord login`" in (await refused(turn(daemon))).message


@loopback_only
def test_a_first_run_at_a_terminal_sets_the_sdk_up_and_carries_on(stage, home):
    terminal = stage.at_terminal("run", "marco")
    terminal.expect("or sdk for the SDK: ")
    terminal.type("sdk\n")
    terminal.expect("[B/k] ")
    terminal.type("\n")
    terminal.expect("Waiting for your approval")
    [url] = [word for word in terminal.seen.decode().split() if word.startswith(stage.sim.url)]
    stage.sim.auth.approve(url, "ada")
    terminal.expect("Signed in as ada@example.com")
    terminal.expect("heard")
    assert terminal.finish() == Exit.OK
    assert config(home) == {
        "sdk": {"dir": str(home / "sdk"), "node": str(stage.workspace / "bin/node")},
        "turns": ON_SDK,
    }
    assert "through Cursor's SDK, running as process" in succeeds(stage, "status")
    assert f"{sdk.PACKAGE} {sdk.VERSION}" in succeeds(stage, "doctor")
    succeeds(stage, "stop")
    assert "the SDK's browser login" in succeeds(stage, "doctor")
    assert not_from_the_sdk(stage.sim) == []

    assert "Revoke it" in stage.run("uninstall", "--purge", "--yes").stderr
    assert not home.exists()
    assert package(sdk.PACKAGE)


@loopback_only
def test_a_direct_user_keeps_the_channel_until_setup_succeeds_and_can_go_back(stage, home):
    stage.client.login({"accessToken": stage.sim.token, "noticeAccepted": True})
    (home / "config.toml").write_text("# Mine.\n[turns]\nretries = 5\n")
    assert stage.run("setup", "sdk", "--api-key", input="crsr_wrong\n").returncode == Exit.SIGN_IN
    assert stage.client.get_status()["channel"] == "agent"
    succeeds(stage, "setup", "sdk", "--api-key", input=stage.sim.auth.api_key())
    (stage.workspace / "bin/npm").write_text("#!/bin/sh\nexit 1\n")
    succeeds(stage, "setup", "sdk")  # It has nothing left to install or to ask.
    succeeds(stage, "run", "hi")
    succeeds(stage, "setup", "sdk", "--remove")
    succeeds(stage, "run", "hi")
    assert list(map(is_the_sdks, stage.sim.requests_to("/Run"))) == [True, False]
    assert (home / "config.toml").read_text().strip() == "# Mine.\n[turns]\nretries = 5"
    assert not (home / "sdk").exists()


@loopback_only
def test_the_service_is_given_the_key_without_consent_to_the_direct_channels(mac, stage, home, monkeypatch):
    monkeypatch.setenv("CURSOR_API_KEY", stage.sim.auth.api_key())
    succeeds(stage, "setup", "sdk")
    terminal = stage.at_terminal("setup", "pi", "--yes")
    assert terminal.finish() == Exit.OK, terminal.seen
    assert b"banned" not in terminal.seen
    assert json.loads((home / "credentials.json").read_text()) == {
        "sdk": {"api_key": os.environ["CURSOR_API_KEY"], "email": "sim@example.com"}
    }
    assert stage.client.get_status()["supervisor"] == "launchd"
    succeeds(stage, "run", "hi")
    assert not_from_the_sdk(stage.sim) == []


@loopback_only
def test_the_live_checks_run_through_the_sdk(stage):
    succeeds(stage, "setup", "sdk", "--api-key", input=stage.sim.auth.api_key())
    stage.sim.model = obedient
    done = stage.run("doctor", "--live", "--yes", "--json", timeout=240)
    verdicts = list(map(json.loads, done.stdout.splitlines()))
    others = {each["check"]: each["outcome"] for each in verdicts if each["outcome"] != "pass"}
    assert others == {"model id": "skip", "waiting": "skip"}, done.stdout
    assert not_from_the_sdk(stage.sim) == []


@loopback_only
def test_setting_up_a_host_can_begin_with_choosing_the_sdk(stage, home):
    terminal = stage.at_terminal("setup", "pi", "--no-service")
    for question, answer in (
        ("or sdk for", "sdk"),
        ("[B/k]", "k"),
        ("not shown", stage.sim.auth.api_key()),
        ("[Y/n]", ""),
    ):
        terminal.expect(question)
        terminal.type(f"{answer}\n")
    assert terminal.finish() == Exit.OK, terminal.seen
    assert config(home).keys() == {"sdk", "turns", "http"}
    assert not_from_the_sdk(stage.sim) == []
