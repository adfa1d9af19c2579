"""The unary calls, the HTTP/1.1 form of a Run, and the connections beneath them."""

import base64
import hashlib
import ssl

import h2.connection
import h2.events
import httpx2
import pytest
import trio

from cursord.generated import agent as pb
from cursord.generated import aiserver
from cursord.sim import open_simulator
from cursord.sim.auth import CLIENT_ID
from cursord.sim.frames import take_frames
from tests.sim.client import framed, headers
from tests.support.sim import authority, server_tls, take_violations

CONFIG = "/aiserver.v1.ServerConfigService/GetServerConfig"
MODELS = "/aiserver.v1.AiService/AvailableModels"
DASHBOARD = "/aiserver.v1.DashboardService/"
JSON, PROTO = {"content-type": "application/json"}, {"content-type": "application/proto"}
VERIFIER, CHALLENGE = "AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8", "6oZqdX5MOLq_qBJ8vppAnT4fk6AP8UiP9zX8-Rev_9A"


def client(sim, **options):
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority().configure_trust(trust)
    return httpx2.AsyncClient(base_url=sim.url, verify=trust, trust_env=False, timeout=None, **options)


@pytest.fixture
async def rpc(sim):
    async with client(sim, headers=headers(sim) | JSON) as http:
        yield http


@pytest.fixture
async def web(sim):
    async with client(sim) as http:
        yield http


@pytest.mark.parametrize(("alpn", "version"), [(["h2", "http/1.1"], "HTTP/2"), (["http/1.1"], "HTTP/1.1")])
async def test_tls_serves_what_alpn_agreed_on_one_connection(alpn, version):
    async with (
        open_simulator(tls=server_tls(alpn)) as sim,
        client(sim, http2=True, headers=headers(sim) | JSON) as http,
    ):
        for _ in range(2):
            reply = await http.post(CONFIG, json={})
            assert (reply.http_version, reply.json()["agentUrlConfig"]["agentUrl"]) == (version, sim.url)
        assert [(connection.tls, connection.requests) for connection in sim.connections] == [(True, 2)]


async def test_streams_past_the_limit_are_refused(sim):
    sim.switches.stream_limit = 1
    peer = h2.connection.H2Connection()
    peer.initiate_connection()
    target = {":method": "POST", ":scheme": "http", ":authority": "sim", ":path": "/agent.v1.AgentService/Run"}
    for stream_id in (1, 3):
        peer.send_headers(stream_id, list((target | headers(sim)).items()))
    async with await trio.open_tcp_stream("127.0.0.1", httpx2.URL(sim.url).port) as stream:
        await stream.send_all(peer.data_to_send())
        resets = []
        while not resets:
            events = peer.receive_data(await stream.receive_some())
            resets = [
                (event.stream_id, event.error_code) for event in events if isinstance(event, h2.events.StreamReset)
            ]
    assert resets == [(3, 7)]
    assert peer.remote_settings.max_concurrent_streams == 1


async def test_run_over_http1_gets_464(rpc):
    assert (await rpc.post("/agent.v1.AgentService/Run")).status_code == 464


def run_sse(http):
    body = framed(pb.BidiRequestId(request_id=http.headers["x-request-id"]).SerializeToString())
    streaming = {"content-type": "application/connect+proto"}
    return http.stream("POST", "/agent.v1.AgentService/RunSSE", content=body, headers=streaming)


async def append(http, data, number=0, *, request_id=None, wrap=bytes, kind=PROTO):
    named = {"request_id": request_id or http.headers["x-request-id"]}
    body = aiserver.BidiAppendRequest(data=data, append_seqno=number, request_id=named).SerializeToString()
    return (await http.post("/aiserver.v1.BidiService/BidiAppend", content=wrap(body), headers=kind)).status_code


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
async def test_a_run_over_http1_takes_appends_by_their_numbers(sim, rpc, chat, order):
    @sim.raw
    async def script(run):
        await run.expect("cancel_action")
        await run.say(run.text)

    messages = [chat.request("hello").SerializeToString().hex(), "22021a00"]
    async with run_sse(rpc) as reply:
        for number in order:
            assert await append(rpc, messages[number], number) == 200
        (_, said), end = take_frames(bytearray(await reply.aread()))
    assert pb.AgentServerMessage.FromString(said).interaction_update.text_delta.text == "hello"
    assert end == (2, b"{}")
    assert sim.runs[0].transport == "RunSSE"


@pytest.mark.parametrize(
    ("data", "options", "status"),
    [
        ("3a00", {"wrap": framed}, 415),
        ("3a00", {"kind": {"content-type": "application/connect+proto"}}, 415),
        ("3A00", {}, 400),
        ("3a00", {"request_id": "foreign"}, 400),
    ],
)
async def test_a_wrong_append_never_reaches_the_run(sim, rpc, data, options, status):
    async with run_sse(rpc):
        assert await append(rpc, data, **options) == status
    await sim.until(lambda: sim.runs[0].ending)
    assert (sim.runs[0].received, sim.runs[0].ending, len(take_violations(sim))) == ([], "client_reset", 1)


async def test_an_append_may_overtake_its_run(sim, rpc, chat):
    assert await append(rpc, chat.request("hello").SerializeToString().hex()) == 200
    async with run_sse(rpc):
        await sim.until(lambda: sim.runs)
    assert sim.runs[0].text == "hello"


async def test_an_append_that_comes_twice_is_a_violation(sim, rpc):
    async with run_sse(rpc):
        for _ in range(2):
            await append(rpc, "3a00", 1)
    assert take_violations(sim) == ["append 1 came twice"]


async def test_a_peer_that_leaves_before_the_handshake_does_no_harm():
    async with open_simulator(tls=server_tls()) as sim:
        await (await trio.open_tcp_stream("127.0.0.1", httpx2.URL(sim.url).port)).aclose()
        await sim.until(lambda: sim.connections and not sim.connections[0].open)
        async with client(sim) as http:
            assert (await http.get("/install")).status_code == 200


async def test_headers_can_be_held_until_the_first_append(sim, rpc, chat):
    async def listen():
        async with run_sse(rpc):
            nursery.cancel_scope.cancel()

    sim.switches.hold_headers = "both"
    async with trio.open_nursery() as nursery:
        nursery.start_soon(listen)
        await sim.until(lambda: sim.runs)
        await rpc.post(CONFIG, json={})
        assert sim.requests[0].status is None
        await append(rpc, chat.request("hi").SerializeToString().hex())
    assert sim.requests[0].status == 200


async def test_the_poll_succeeds_only_for_a_challenge_of_the_verifier_text(sim, web):
    async def poll(uuid):
        return await web.get("/auth/poll", params={"uuid": uuid, "verifier": VERIFIER})

    assert (await poll("good")).status_code == 404
    of_raw_bytes = base64.urlsafe_b64encode(hashlib.sha256(bytes(range(32))).digest()).decode().rstrip("=")
    await web.get("/loginDeepControl", params={"uuid": "good", "challenge": CHALLENGE})
    sim.auth.approve(f"/?uuid=raw&challenge={of_raw_bytes}")
    sim.auth.deny(f"/?uuid=denied&challenge={CHALLENGE}")
    sim.override("/auth/poll", 500, times=1)
    assert [(await poll(uuid)).status_code for uuid in ("good", "raw", "denied", "good")] == [500, 404, 403, 200]
    assert sim.auth.account_of((await poll("good")).json()["accessToken"]) == "sim"


async def test_each_credential_works_only_at_its_own_endpoint(sim, web, rpc):
    async def status(http, path, credential):
        return (await http.post(path, json={}, headers={"authorization": f"Bearer {credential}"})).status_code

    key, expired = sim.auth.api_key(), sim.auth.mint(lifetime=-1)
    assert [await status(web, "/auth/exchange_user_api_key", given) for given in (key, sim.token)] == [200, 401]
    assert [await status(rpc, CONFIG, given) for given in (sim.token, key, expired, "junk")] == [200, 401, 401, 401]
    assert await status(web, "/auth/token", sim.token) == 404
    assert take_violations(sim) == ["an API key was sent as a token"]


async def test_a_dead_session_is_a_200(sim, web):
    async def renew(token):
        body = {"grant_type": "refresh_token", "client_id": CLIENT_ID, "refresh_token": token}
        return (await web.post("/oauth/token", json=body)).raise_for_status().json()

    assert list(await renew(sim.token)) == ["access_token"]
    sim.auth.revoke(sim.token)
    for token in (sim.token, sim.auth.mint(lifetime=-1)):
        assert await renew(token) == {"access_token": "", "shouldLogout": True}


async def test_the_catalogue_has_variants_only_on_request(rpc):
    assert all("variants" not in model for model in (await rpc.post(MODELS, json={})).json()["models"])
    reply = await rpc.post(MODELS, content=bytes.fromhex("100128013801"), headers=PROTO)
    composer = aiserver.AvailableModelsResponse.FromString(reply.content).models[1]
    assert (composer.variants[0].legacy_slug, composer.variants[0].is_default_non_max_config) == (
        "composer-2.5-fast",
        True,
    )
    usable = (await rpc.post("/agent.v1.AgentService/GetUsableModels", json={})).json()["models"]
    assert not any("grok" in model["modelId"] for model in usable)


async def test_usage_events_come_late_and_newest_first(sim, rpc, chat, clock):
    async def conversations():
        reply = await rpc.post(DASHBOARD + "GetFilteredUsageEvents", json={"page": 1, "pageSize": 50})
        return [event["conversationId"] for event in reply.json()["usageEventsDisplay"]]

    clock.autojump_threshold = float("inf")
    sim.dashboard.add_event("other", at=1)
    await chat.turn()
    assert await conversations() == ["other"]
    clock.jump(3)
    assert await conversations() == await conversations() == [chat.id, "other"]


async def test_the_website_takes_a_cookie_and_no_bearer(sim, web, rpc):
    cookie = {"cookie": f"WorkosCursorSessionToken=user_sim%3A%3A{sim.token}"}
    assert (await rpc.get("/api/usage-summary")).status_code == 401
    assert (await web.get("/api/usage-summary", headers=cookie)).json()["membershipType"] == "pro"
    assert (await web.post("/api/dashboard/get-sand-usage-status", json={}, headers=cookie)).status_code == 403
    assert f"downloads.cursor.com/lab/{sim.installer_build}/" in (await web.get("/install")).text


async def test_a_held_call_is_answered_on_release(sim, rpc):
    held = sim.hold("GetPlanInfo")
    async with trio.open_nursery() as nursery:
        nursery.start_soon(lambda: rpc.post(DASHBOARD + "GetPlanInfo", json={}))
        await sim.until(lambda: sim.requests)
        assert (await rpc.post(DASHBOARD + "GetHardLimit", json={})).json()["hardLimit"] == 10
        assert sim.requests[0].status is None
        held.release()
    assert sim.requests[0].status == 200


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff"])
async def test_a_malformed_body_gets_400(sim, rpc, body):
    assert (await rpc.post(MODELS, content=body)).status_code == 400
    assert take_violations(sim)
