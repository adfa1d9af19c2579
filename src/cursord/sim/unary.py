"""The routes that answer with one whole reply."""

from collections.abc import Callable
from functools import partial
from typing import Any

from google.protobuf.json_format import MessageToDict, ParseDict

from cursord.generated import agent as pb
from cursord.generated import aiserver
from cursord.sim.auth import INVALID_KEY
from cursord.sim.frames import frame
from cursord.sim.http import Request, Response
from cursord.sim.run import unknown_field
from cursord.sim.state import DASHBOARD_HEADERS, UNARY_HEADERS, ServerState

Json = dict[str, Any]
Route = Callable[[Request], Response]
DASHBOARD_METHODS = ("GetMe", "GetPlanInfo", "GetCurrentPeriodUsage", "GetHardLimit", "GetFilteredUsageEvents")
TEAM_METHODS = ("GetTeamAdminSettingsOrEmptyIfNotInTeam", "GetTeamReposOrEmptyIfNotInTeam")
USE_HTTP2 = b"\x38\x04"  # `http2Config` is field 7, the only one of the server's configuration with a known number.


def unary_routes(sim: ServerState) -> dict[tuple[str, str], Route]:
    catalogue = sim.catalogue
    routes: dict[tuple[str, str], Route] = {
        ("GET", "/loginDeepControl"): sim.auth.login_page,
        ("GET", "/auth/poll"): sim.auth.poll,
        ("POST", "/auth/poll"): sim.auth.poll,
        ("POST", "/auth/exchange_user_api_key"): sim.auth.exchange,
        ("POST", "/oauth/token"): sim.auth.renew,
        ("GET", "/install"): partial(_installer, sim),
        ("GET", "/v1/models"): partial(_public, sim, lambda account: catalogue.published()),
        ("GET", "/v1/me"): partial(_public, sim, _key_details),
        ("GET", "/api/usage-summary"): sim.dashboard.website,
        ("POST", "/api/dashboard/get-sand-usage-status"): sim.dashboard.website,
        ("POST", "/aiserver.v1.ServerConfigService/GetServerConfig"): partial(_server_config, sim),
        ("POST", "/aiserver.v1.AiService/AvailableModels"): partial(
            _rpc, sim, catalogue.available, aiserver.AvailableModelsRequest, aiserver.AvailableModelsResponse
        ),
    }
    for service in ("agent.v1.AgentService", "aiserver.v1.AiService"):
        for method, answer in (
            ("GetUsableModels", catalogue.usable),
            ("GetDefaultModelForCli", catalogue.default_for_cli),
        ):
            types = getattr(pb, f"{method}Request"), getattr(pb, f"{method}Response")
            routes["POST", f"/{service}/{method}"] = partial(_rpc, sim, answer, *types)
    for method in DASHBOARD_METHODS:
        routes["POST", f"/aiserver.v1.DashboardService/{method}"] = partial(_dashboard, sim, method)
    for method in TEAM_METHODS:
        routes["POST", f"/aiserver.v1.DashboardService/{method}"] = partial(_no_team, sim)
    routes["POST", "/aiserver.v1.DashboardService/CreateUserApiKey"] = partial(_create_key, sim)
    return routes


def _installer(sim: ServerState, request: Request) -> Response:
    url = f"https://downloads.cursor.com/lab/{sim.installer_build}/${{OS}}/${{ARCH}}/agent-cli-package.tar.gz"
    return Response(200, f'#!/usr/bin/env bash\nDOWNLOAD_URL="{url}"\n')


def _server_config(sim: ServerState, request: Request) -> Response:
    sim.authorize(request, DASHBOARD_HEADERS)
    if _is_protobuf(request):
        # With no TLS to agree on a version, Cursor's own client uses HTTP/2 only if it is told to.
        return Response(200, b"" if request.connection.tls else USE_HTTP2)
    url = sim.url if sim.switches.region_bound == "no" else sim.regional_url
    return _json(request, {"agentUrlConfig": {"agentUrl": url, "agentnUrl": url}} | sim.server_config)


def _dashboard(sim: ServerState, method: str, request: Request) -> Response:
    account = sim.authorize(request, DASHBOARD_HEADERS)
    if method == "GetMe" and _is_protobuf(request):
        return Response(200, unknown_field(3, sim.dashboard.call(method, {}, account)["email"].encode()))
    return _json(request, sim.dashboard.call(method, request.json(), account))


def _no_team(sim: ServerState, request: Request) -> Response:
    sim.authorize(request, DASHBOARD_HEADERS)
    return Response() if _is_protobuf(request) else _json(request, {})


def _create_key(sim: ServerState, request: Request) -> Response:
    key = sim.auth.api_key(sim.authorize(request, DASHBOARD_HEADERS))
    return Response(200, unknown_field(1, key.encode())) if _is_protobuf(request) else _json(request, {"apiKey": key})


def _public(sim: ServerState, answer: Callable[[str], Json], request: Request) -> Response:
    """A call of the public API, which takes the key itself and no token."""
    account = sim.auth.key_owner(request.bearer)
    return INVALID_KEY if account is None else Response(200, answer(account))


def _key_details(account: str) -> Json:
    return {"apiKeyName": "Simulated", "userEmail": f"{account}@example.com", "createdAt": "2026-01-01T00:00:00.000Z"}


def _is_protobuf(request: Request) -> bool:
    return request.headers.get("content-type") == "application/proto"


def _rpc(sim: ServerState, answer: Callable[[Json], Json], asked: Any, answered: Any, request: Request) -> Response:
    sim.authorize(request, UNARY_HEADERS)
    if not _is_protobuf(request):
        return _json(request, answer(MessageToDict(ParseDict(request.json(), asked(), ignore_unknown_fields=True))))
    reply = answer(MessageToDict(asked.FromString(request.body)))
    body = ParseDict(reply, answered(), ignore_unknown_fields=True).SerializeToString()
    return Response(200, frame(body) if sim.switches.framed_unary_replies else body)


def _json(request: Request, reply: Json) -> Response:
    if not request.headers.get("content-type", "").startswith("application/json"):
        return Response(415)
    return Response(200, reply | {"addedLater": {"kind": "KIND_NOT_YET_KNOWN"}})
