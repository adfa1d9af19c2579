"""Planted tokens, followed through every flow of a real daemon that logs all it can."""

import json
from pathlib import Path

import pytest

from cursord.sim import open_simulator
from cursord.sim.refusals import REFUSALS
from tests.account.steps import completes, refused, sign_in, stored_login, turn, write_cli_login


@pytest.mark.slow
async def test_f49_no_token_reaches_a_log_the_journal_an_error_a_report_or_another_host(spawn_daemon, sim, command):
    config = {"daemon": {"log_level": "debug"}, "turns": {"backoff_seconds": 0, "retries": 1}}
    daemon = await spawn_daemon({"CURSOR_API_BASE_URL": sim.url}, config)
    key, seen = sim.auth.api_key(), []

    def echo():
        return f"rejected: {key} {sim.auth.issued[-1]} {sim.auth.issued[-2:]}"

    async def report():
        for arguments in (["models", "--refresh"], ["usage"], ["usage", "--json"], ["doctor"], ["doctor", "--json"]):
            seen.append(await command(*arguments))

    async def fail_a_turn():
        seen.append(await turn(daemon, model="auto"))
        assert seen[-1]["status"] == "FAILED"

    # A browser login, whose renewal fails with a body that echoes the refresh token.
    seen.append(await sign_in(daemon, sim))
    seen.append(await completes(daemon, model="opus"))
    sim.auth.expire()
    failing = sim.override("/oauth/token", 400, {"error": f"bad token {stored_login(daemon)['refresh_token']}"})
    await fail_a_turn()
    await report()
    assert sim.requests_to("/oauth/token")
    failing.release()
    seen.append(await completes(daemon))

    # An API key, echoed by the exchange, by a Run's error and by the unary calls.
    sim.override("/exchange_user_api_key", 500, echo(), times=1)
    seen.append(await refused(daemon.call("Login", apiKey=key)))
    seen.append(await refused(daemon.call("Login", apiKey=[key])))
    seen.append(await command("login", "--api-key", "--json", stdin=key))
    sim.inject(REFUSALS["blocked"].but(detail=echo()))
    await fail_a_turn()
    assert "[redacted]" in seen[-1]["error"]["message"]
    sim.override("/AvailableModels", 200, {"models": [{"name": "x", "contextTokenLimit": echo()}]}, times=1)
    sim.override("/GetCurrentPeriodUsage", 403, {"code": "permission_denied", "message": echo()}, times=2)
    await report()

    # A borrowed login of a new account, which is sent elsewhere by redirects and by its server config.
    async with open_simulator() as elsewhere:
        for folder in (".cursor", ".config/cursor"):
            write_cli_login(Path.home() / folder, sim.auth.mint("bob"))
        seen.append(await command("login", "--borrow", "--json"))
        for path in ("/AvailableModels", "/GetCurrentPeriodUsage", "/usage-summary", "/get-sand-usage-status"):
            sim.override(path, 307, headers={"location": elsewhere.url + path})
        outside = elsewhere.url.replace("://", "://someone@")
        sim.server_config = {"agentUrlConfig": {"agentUrl": outside, "agentnUrl": outside}}
        await fail_a_turn()
        await report()
    assert not elsewhere.connections

    seen += [
        await daemon.call("GetJournal", session="s"),
        await daemon.call("GetSession", session="s", transcript=True),
    ]
    seen.append(await command("logout"))
    daemon.kill()  # Leaves the write-ahead log to be searched too.
    seen.append(await command("doctor"))
    files = [path for path in (daemon.log, *daemon.home.rglob("*")) if path.is_file()]
    haystack = json.dumps(seen, default=repr) + "".join(path.read_text("latin-1") for path in files)
    assert "level=debug" in haystack
    verifiers = [request.json()["verifier"] for request in sim.requests_to("/auth/poll")]
    signatures = [token.rpartition(".")[2] for token in sim.auth.issued]
    assert [secret for secret in (key.removeprefix("crsr_"), *verifiers, *signatures) if secret in haystack] == []
