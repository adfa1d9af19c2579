"""Using the login of the user's own Cursor CLI or IDE."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from cursord.account import borrowed
from cursord.api import system
from tests.account.steps import (
    account_status,
    completes,
    open_ide_login,
    refused,
    sign_in,
    stored_login,
    turn,
    write_cli_login,
)


@pytest.fixture
def stores(monkeypatch, home):
    """The Linux places, on any system."""
    monkeypatch.setattr(system.local, "has_keychain", False)
    return SimpleNamespace(cli=Path.home() / ".config/cursor", ide=Path.home() / ".config/Cursor")


async def borrow(daemon):
    return await daemon.call("Login", borrow=True, noticeAccepted=True)


async def test_nothing_is_borrowed_without_consent_and_the_answer_is_remembered(start, sim, stores):
    write_cli_login(stores.cli, sim.token)
    daemon = await start()
    assert (await turn(daemon))["error"]["code"] == "NOT_SIGNED_IN"
    await daemon.call("Login", borrow=False)
    await daemon.restart()
    assert (await account_status(daemon))["borrow"] is False
    await borrow(daemon)
    await daemon.restart()
    assert (await account_status(daemon))["source"] == f"Cursor CLI ({stores.cli}/auth.json)"
    await completes(daemon)
    assert stored_login(daemon) is None
    assert "borrow" not in await daemon.call("Logout")
    assert (await turn(daemon))["error"]["code"] == "NOT_SIGNED_IN"


async def test_a_borrowed_token_is_read_afresh_and_never_renewed(start, sim, stores):
    write_cli_login(stores.cli, sim.token)
    daemon = await start()
    await borrow(daemon)
    sim.auth.expire()
    assert "never renews it" in (await turn(daemon))["error"]["message"]
    await daemon.settle()
    asked = len(sim.requests)
    assert "No live login" in (await turn(daemon))["error"]["message"]
    assert len(sim.requests) == asked
    write_cli_login(stores.cli, sim.auth.mint())
    await completes(daemon)
    assert not sim.requests_to("/oauth/token")


@pytest.mark.parametrize("cli_store", ["expired", "half-written"])
async def test_f34_a_dead_store_is_passed_over_and_an_explicit_login_wins(start, sim, stores, cli_store):
    dead = sim.auth.mint("old", lifetime=-60)
    write_cli_login(stores.cli, dead)
    if cli_store == "half-written":
        (stores.cli / "auth.json").write_text('{"accessToken": "ey')
    with open_ide_login(stores.ide, sim.auth.mint("bob")):
        daemon = await start()
        assert (await borrow(daemon))["source"].startswith("Cursor IDE")
        await completes(daemon)
        assert (await sign_in(daemon, sim, "ada"))["source"] == "browser login"
        await completes(daemon)
        await daemon.settle()
        sim.auth.revoke(*sim.auth.issued[-2:])
        assert "ended" in (await turn(daemon))["error"]["message"]  # And not billed to bob.
    assert [run.account for run in sim.runs if run.account] == ["bob", "ada"]
    assert not any(dead in repr(request) for request in sim.requests)


async def test_an_encrypted_ide_token_is_no_login(start, sim, stores):
    with open_ide_login(stores.ide, "cursor-safe-storage:v1:AAAA"):
        assert (await refused(borrow(await start()))).code == "LOGIN_FAILED"
    assert not sim.requests


@pytest.mark.parametrize(("owner", "team"), [("auth0|user_sim", "42"), ("auth0|user_other", None)])
async def test_the_clis_team_goes_only_with_its_own_users_token(start, sim, stores, owner, team):
    write_cli_login(stores.cli, sim.token)
    (stores.cli / "cli-config.json").write_text(json.dumps({"authInfo": {"authId": owner, "activeTeamId": 42}}))
    daemon = await start(environ={"CURSOR_CONFIG_DIR": str(stores.cli)})
    await borrow(daemon)
    await completes(daemon)
    assert sim.runs[0].headers.get("x-cursor-team-id") == team


async def test_the_keychain_is_asked_once_for_many_requests(start, sim, monkeypatch, tmp_path):
    monkeypatch.setattr(system.local, "has_keychain", True)
    (tmp_path / "security").write_text(f'#!/bin/sh\necho "$@" >> {tmp_path}/asked\necho {sim.token}\n')
    (tmp_path / "security").chmod(0o700)
    daemon = await start(environ={"PATH": str(tmp_path)})
    assert (await borrow(daemon))["source"] == "Cursor CLI (keychain)"
    await completes(daemon)
    await completes(daemon)
    assert (tmp_path / "asked").read_text() == "find-generic-password -s cursor-access-token -a cursor-user -w\n"


async def test_f50_only_the_current_users_profile_is_opened_and_none_when_switched_off(
    start, sim, stores, monkeypatch, tmp_path
):
    monkeypatch.setattr(borrowed, "WINDOWS_PROFILES", tmp_path)
    for name in ("Ada", "Bob"):
        write_cli_login(tmp_path / name / "AppData/Roaming/Cursor", sim.auth.mint(name))
    touched, listening = [], [True]
    sys.addaudithook(
        lambda _, details: (
            listening and touched.extend(str(each) for each in details[:1] if isinstance(each, str | Path))
        )
    )

    def profiles():
        opened = {path.partition(f"{tmp_path}/")[2].partition("/")[0] for path in touched if str(tmp_path) in path}
        touched.clear()
        return opened

    try:
        daemon = await start(environ={"USERPROFILE": r"C:\Users\Bob", "USERNAME": "Ada"})
        assert profiles() == set()
        await borrow(daemon)
        await completes(daemon)
        await daemon.stop()  # Until then it may read the login again, for a call in the background.
        assert profiles() == {"Bob"}
        assert sim.runs[0].account == "Bob"
        daemon.configure(account={"local_logins": False})
        await daemon.start()
        assert (await turn(daemon))["error"]["code"] == "NOT_SIGNED_IN"
        assert "local_logins" in (await refused(borrow(daemon))).message
        assert profiles() == set()
    finally:
        listening.clear()  # An audit hook cannot be removed.
