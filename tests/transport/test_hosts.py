"""The allow-list, the agent host, and single calls."""

import pytest
import trio

from cursord.api.errors import Code, CursordError
from cursord.transport.origins import Origins
from tests.transport.peer import CALLER, closed_port, connect, settle, start_peer


@pytest.fixture
async def regional(nursery):
    return await start_peer(nursery)


def name_hosts(peer, **hosts):
    peer.replies["GetServerConfig"] = lambda request: (200, {"agentUrlConfig": hosts, "novel": [1]})


@pytest.mark.parametrize(
    ("url", "origin"),
    [
        ("agentn.global.api5.cursor.sh", "https://agentn.global.api5.cursor.sh"),
        ("HTTPS://Agent-GCPP-uswest.api5.Cursor.SH:443/path?query", "https://agent-gcpp-uswest.api5.cursor.sh"),
        ("https://cursor.sh.example.com", None),
        ("https://evilcursor.sh", None),
        ("https://cursor.sh", None),
        ("https://cursor.com", None),
        ("http://api2.cursor.sh", None),
        ("https://a@api2.cursor.sh", None),
        ("https://example.com\\.cursor.sh", None),
        ("https://example.com#.cursor.sh", None),
        ("https://api2.cursor.sh:port", None),
        ("http://127.0.0.1", None),
        ("", None),
    ],
)
def test_the_allow_list(url, origin):
    admitted = Origins().admit(url)
    assert (admitted and str(admitted)) == origin


def test_a_loopback_base_url_admits_nothing_else():
    origins = Origins("http://[::1]:8000/")
    assert (str(origins.api), origins.website) == ("http://[::1]:8000", origins.api)
    assert origins.admit("http://localhost:9")
    assert not origins.admit("https://api2.cursor.sh")
    assert not origins.admit("http://127.0.0.1.example.com")


@pytest.mark.parametrize("url", ["https://example.com", "http://a:secret@127.0.0.1", "ftp://127.0.0.1"])
def test_a_base_url_outside_the_list_is_refused(url):
    with pytest.raises(CursordError, match="CURSOR_API_BASE_URL"):
        Origins(url)


@pytest.mark.parametrize("privacy", [True, False])
async def test_f41_runs_go_to_the_accounts_own_host(peer, regional, tmp_path, privacy):
    name_hosts(peer, agentUrl=regional.url, agentnUrl=peer.url)
    async with connect(peer.url, tmp_path, privacy_mode=privacy) as client:
        await client.run()
    [run] = (regional if privacy else peer).runs
    assert run.headers["x-ghost-mode"] == str(privacy).lower()


async def test_a_host_outside_the_list_never_gets_the_token(peer, regional, client):
    refused = regional.url.replace("//", "//user@")
    name_hosts(peer, agentUrl=refused)
    with pytest.raises(CursordError, match="no agent host") as caught:
        await client.run()
    assert caught.value.code is Code.NETWORK_REFUSED
    name_hosts(peer, agentUrl=refused, agentnUrl=peer.url)
    await client.run()
    assert regional.accepted == 0
    assert len(peer.runs) == 1


async def test_a_redirect_is_never_followed(peer, regional, client):
    peer.replies["GetMe"] = lambda request: (307, b"", ("location", regional.url))
    peer.on_run = lambda run: run.answer(307, location=regional.url) or run.end(b"")
    with pytest.raises(CursordError, match="redirect"):
        await client.network.call("Service/GetMe", {}, CALLER)
    assert (await client.network.request("GET", "/GetMe")).status == 307
    assert (await (await client.run()).receive()).error.code is Code.NETWORK_REFUSED
    assert regional.accepted == 0


async def test_a_refresh_tells_whether_the_host_moved(peer, regional, client):
    await client.run()
    assert not await client.network.refresh_agent_host(CALLER)
    name_hosts(peer, agentUrl=regional.url)
    assert await client.network.refresh_agent_host(CALLER)
    await client.run()
    assert len(peer.runs) == 1
    assert len(regional.runs) == 1
    assert peer.runs[0].reset_code is None


async def test_a_stale_host_is_used_while_it_is_refreshed_and_kept_if_that_fails(
    leaping_clock, peer, regional, tmp_path
):
    async with connect(peer.url, tmp_path, keepalive_seconds=9999) as client:
        await client.run()
        peer.replies["GetServerConfig"] = lambda request: (500, b"")
        await trio.sleep(600)
        for _ in range(2):
            await client.run()
            await settle()
        name_hosts(peer, agentUrl=regional.url)
        await trio.sleep(60)
        for _ in range(2):
            await client.run()
            await settle()
    assert len(peer.calls("GetServerConfig")) == 3
    assert len(peer.runs) == 4
    assert len(regional.runs) == 1


async def test_one_accounts_host_is_not_anothers_and_the_clis_is_the_last_resort(peer, regional, client):
    await client.run()
    peer.replies["GetServerConfig"] = lambda request: (401, b"")
    other = CALLER._replace(account="other")
    with pytest.raises(CursordError, match="cursord login"):
        await client.run(caller=other)
    await client.run(caller=other._replace(cached_hosts={"agentnUrl": regional.url}))
    assert len(regional.runs) == 1


async def test_calls_share_a_connection_and_report_what_went_wrong(leaping_clock, peer, client):
    replies = [(200, {"email": "a"}), (200, {}), (200, b"<html>"), (400, {"code": "invalid_argument"}), None]
    peer.replies["GetMe"] = lambda request: replies.pop(0)
    assert await client.network.call("Service/GetMe", {"teamId": 0}, CALLER) == {"email": "a"}
    assert await client.network.call("Service/GetMe", {}, CALLER) == {}
    for code, status in [(Code.INTERRUPTED, None), (Code.REFUSED, 400), (Code.STALLED, None)]:
        with pytest.raises(CursordError) as caught:
            await client.network.call("Service/GetMe", {}, CALLER)
        assert (caught.value.code, caught.value.status) == (code, status)
    request = peer.requests[0]
    assert request.body == b'{"teamId":0}'
    assert request.headers["content-type"] == "application/json"
    assert peer.accepted == 1


async def test_no_network_is_one_line_without_the_secret_path(tmp_path):
    with await closed_port() as closed:
        async with connect(f"http://127.0.0.1:{closed.getsockname()[1]}", tmp_path) as client:
            with pytest.raises(CursordError, match=r"Cannot reach 127.0.0.1:\d+ \(.*refused\)") as caught:
                await client.network.request("GET", "/auth/poll?verifier=secret")
    assert (caught.value.code, caught.value.retryable) == (Code.OFFLINE, True)
    assert "secret" not in caught.value.message
