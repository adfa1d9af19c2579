"""Signing in, and keeping a token fresh."""

import base64
import json
import stat
from types import SimpleNamespace

import pytest
import trio

from cursord.account.auth import BrowserLogin
from cursord.account.tokens import Token
from cursord.api.credentials import credential_digest
from cursord.api.errors import CursordError
from cursord.transport import Reply
from tests.account.steps import DAY, HOUR, account_status, completes, refused, sign_in, stored_login, turn

EXCHANGE, RENEW = "/auth/exchange_user_api_key", "/oauth/token"
PENDING, BROKEN = Reply(404, b"Not found"), Reply(500, b"")


def test_the_pkce_vector():
    login = BrowserLogin("ID", bytes(range(32)))
    assert login.verifier == "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8"
    assert login.url("https://cursor.com") == (
        "https://cursor.com/loginDeepControl?challenge=6oZqdX5MOLq_qBJ8vppAnT4fk6AP8UiP9zX8-Rev_9A"
        "&uuid=ID&mode=login&redirectTarget=cli"
    )


def test_what_a_token_says_of_itself():
    payload = json.dumps({"sub": "auth0|user_01EXAMPLE", "time": "1790000000", "exp": 1795184000})
    token = Token.read(f"h.{base64.urlsafe_b64encode(payload.encode()).decode().rstrip('=')}.s")
    assert (token.subject, token.issued_at, token.expires_at) == ("auth0|user_01EXAMPLE", 1790000000, 1795184000)
    assert token.value not in repr(token)
    assert Token.read("opaque").seconds_left == pytest.approx(HOUR, abs=60)


@pytest.mark.parametrize(
    ("replies", "polls", "seconds", "complaint"),
    [
        ([PENDING] * 200, 150, 1418, "not approved in time"),
        ([BROKEN, BROKEN, PENDING, BROKEN, Reply(200, b"{}"), BROKEN, PENDING], 6, 10, "did not complete"),
        ([PENDING, Reply(403, b"{}"), PENDING], 2, 2, "policy"),
    ],
)
async def test_polling_backs_off_and_gives_up(autojump_clock, replies, polls, seconds, complaint):
    left = list(replies)

    async def request(*_, **__):
        return left.pop(0)

    with pytest.raises(CursordError, match=complaint):
        await BrowserLogin().approval(SimpleNamespace(request=request))
    assert len(replies) - len(left) == polls
    assert round(trio.current_time()) == seconds


async def test_a_browser_login_takes_effect_at_once_and_lasts_until_logout(start, sim):
    daemon = await start()
    assert "cursord login" in (await turn(daemon))["error"]["message"]
    assert (await refused(daemon.call("StartLogin"))).code == "NOTICE_REQUIRED"
    sim.override("/auth/poll", 500, times=1)
    status = await sign_in(daemon, sim, "ada")
    assert (status["source"], status["email"]) == ("browser login", "ada@example.com")
    assert stat.S_IMODE((daemon.home / "credentials.json").stat().st_mode) == 0o600
    await completes(daemon)
    await daemon.restart()
    await completes(daemon)
    assert {run.account for run in sim.runs} == {"ada"}

    assert "source" not in await daemon.call("Logout")
    assert stored_login(daemon) is None
    assert (await turn(daemon))["error"]["code"] == "NOT_SIGNED_IN"
    assert "url" in await daemon.call("StartLogin")  # The notice is accepted once.


async def test_a_failed_login_leaves_the_old_one(start, sim):
    daemon = await start()
    await sign_in(daemon, sim, "ada")
    assert (await refused(daemon.call("Login", apiKey="crsr_unknown"))).code == "LOGIN_FAILED"
    assert (await refused(daemon.call("Login", apiKey="crsr_a\nx-evil: 1"))).code == "INVALID_ARGUMENT"
    assert (await refused(daemon.call("Login", loginId="stale"))).code == "NOT_FOUND"
    assert (await refused(daemon.call("Login"))).code == "INVALID_ARGUMENT"
    assert "policy" in (await refused(sign_in(daemon, sim, None))).message
    assert (await account_status(daemon))["email"] == "ada@example.com"


async def test_f32_a_lapsed_token_is_renewed_unnoticed(start, sim):
    daemon = await start(sim.auth.api_key())
    await completes(daemon)
    await daemon.settle()
    sim.auth.expire()
    assert not (await completes(daemon))["notices"]
    assert len(sim.requests_to(EXCHANGE)) == 2


async def test_f33_a_key_is_exchanged_each_time_and_never_overwritten(start, sim):
    daemon, key = await start(), sim.auth.api_key()
    await daemon.call("Login", apiKey=f" {key}\r\n", noticeAccepted=True)
    for _ in range(2):
        await daemon.settle()
        sim.auth.expire()
        await completes(daemon)
    assert [request.bearer for request in sim.requests_to(EXCHANGE)] == [key] * 3
    assert not sim.requests_to(RENEW)
    assert stored_login(daemon)["api_key"] == key


@pytest.mark.parametrize("rotates", [False, True])
async def test_f33_a_browser_login_renews_elsewhere_and_saves_what_it_gets(start, sim, rotates):
    sim.auth.rotate_refresh_tokens = rotates
    daemon = await start()
    await sign_in(daemon, sim)
    for _ in range(2):
        await daemon.restart()
        sim.auth.expire()
        await completes(daemon)
        assert stored_login(daemon)["refresh_token"] == sim.auth.issued[-1]
    assert (len(sim.requests_to(RENEW)), len(sim.requests_to(EXCHANGE))) == (2, 0)


async def test_f33_an_ended_login_asks_plainly_for_a_sign_in_and_is_not_tried_again(start, sim):
    daemon = await start()
    await sign_in(daemon, sim)
    sim.auth.revoke()
    for _ in range(2):
        message = (await turn(daemon))["error"]["message"]
        assert message == "Cursor has ended this login. Run `cursord login` to sign in again."
        await daemon.restart()
    assert len(sim.requests_to(RENEW)) == 1
    await sign_in(daemon, sim)
    await completes(daemon)


@pytest.mark.parametrize(
    ("credential", "name"), [("wrong", "ACCESS_TOKEN"), ("crsr_x", "API_KEY"), ("a b", "ACCESS_TOKEN")]
)
async def test_a_bad_variable_is_named(start, sim, credential, name):
    daemon = await start(credential)
    for _ in range(2):
        error = (await turn(daemon))["error"]
        assert error["code"] == "NOT_SIGNED_IN"
        assert error["message"].endswith(f"Replace or unset CURSOR_{name}, then run `cursord restart`.")
    assert len(sim.requests_to(EXCHANGE)) <= 1


async def test_many_turns_share_one_renewal(start, sim):
    daemon = await start(sim.auth.api_key())
    held = sim.hold(EXCHANGE)
    clients = [await daemon.connect() for _ in range(5)]
    for number, client in enumerate(clients):
        await client.start("hi", f"s{number}")
    await daemon.settle()
    held.release()
    assert {(await client.event("turnEnded"))["turnEnded"]["status"] for client in clients} == {"COMPLETED"}
    assert len(sim.requests_to(EXCHANGE)) == 1


async def test_a_key_is_exchanged_early_and_no_turn_waits_for_that(start, sim, wall):
    daemon = await start(sim.auth.api_key())
    await completes(daemon)
    wall(HOUR - 200)
    sim.hold(EXCHANGE)
    await completes(daemon)
    await sim.until(lambda: len(sim.requests_to(EXCHANGE)) == 2)


async def test_a_session_renews_after_a_week_backs_off_and_waits_a_day_if_that_gained_nothing(start, sim, wall):
    daemon = await start()
    await sign_in(daemon, sim)

    async def renewals_after(seconds):
        wall(seconds)
        await daemon.call("GetUsage")
        await daemon.settle()
        return len(sim.requests_to(RENEW))

    sim.auth.renewal_extends = False
    sim.override(RENEW, 503, times=2)
    waits = (6 * DAY, 2 * DAY, 20, 20, 40, 40, DAY - HOUR, 2 * HOUR)
    assert [await renewals_after(seconds) for seconds in waits] == [0, 1, 1, 2, 2, 3, 3, 4]


async def test_a_renewal_that_a_logout_overtakes_is_not_saved(start, sim, wall):
    daemon = await start()
    await sign_in(daemon, sim)
    wall(8 * DAY)
    held = sim.hold(RENEW)
    await completes(daemon)
    await daemon.call("Logout")
    held.release()
    await sim.until(lambda: sim.requests_to(RENEW)[0].status)
    await daemon.settle()
    assert stored_login(daemon) is None


async def test_a_client_with_another_credential_is_refused_with_the_fix(start, sim):
    key = sim.auth.api_key()
    daemon = await start(key)
    await completes(daemon, credentialDigest=credential_digest({"CURSOR_API_KEY": key}))
    other = credential_digest({"CURSOR_API_KEY": sim.auth.api_key("bob")})
    error = await refused(turn(daemon, credentialDigest=other))
    assert error.code == "OTHER_CREDENTIAL"
    assert "cursord restart" in error.message
    assert (await refused(daemon.call("ListModels", credentialDigest=other))).code == "OTHER_CREDENTIAL"
    assert "windows" not in await daemon.call("GetUsage", credentialDigest=other)
    assert len(sim.runs) == 1


async def test_one_accounts_caches_and_checkpoints_are_never_used_for_another(start, sim):
    daemon = await start()
    await sign_in(daemon, sim, "ada")
    sim.dashboard.replies["GetCurrentPeriodUsage"]["planUsage"]["autoPercentUsed"] = 90
    await completes(daemon, "my word is quince", model="composer-2.5")
    await daemon.settle()

    del sim.catalogue.models[2:]
    await sign_in(daemon, sim, "bob")
    assert [model["name"] for model in (await daemon.call("ListModels"))["models"]] == ["auto", "composer-2.5"]
    assert not (await completes(daemon))["notices"]
    first, second = sim.runs
    assert first.account == "ada"
    assert second.account == "bob"
    assert second.conversation_id != first.conversation_id
    assert "quince" in second.prompt.text


async def test_the_verifier_goes_in_a_url_only_if_the_server_has_no_route_for_post(start, sim):
    daemon = await start()
    await sign_in(daemon, sim)
    assert {(poll.method, bool(poll.query)) for poll in sim.requests_to("/auth/poll")} == {("POST", False)}
    sim.override("/auth/poll", 404, {"message": "Route POST:/auth/poll not found"}, times=1)
    assert (await sign_in(daemon, sim, "ada"))["email"] == "ada@example.com"
    assert sim.requests_to("/auth/poll")[-1].method == "GET"


@pytest.mark.parametrize("key", ["key_" + "a1" * 32, "cursor_" + "b2" * 32, "some-future-form"])
async def test_a_key_of_any_form_is_exchanged(start, sim, key):
    sim.auth.api_key(key=key)
    daemon = await start(environ={"CURSOR_API_KEY": key})
    await completes(daemon)
    await daemon.call("Login", apiKey=key, noticeAccepted=True)
    assert [request.bearer for request in sim.requests_to(EXCHANGE)] == [key, key]
    assert "access token" in (await refused(daemon.call("Login", apiKey=sim.token))).message
