"""Signing in to a server at a URL. The mcp package runs the flow, and keeps and renews the tokens."""

import dataclasses
from collections.abc import Awaitable, Callable

import httpx2
from mcp.client import oauth

from cursord.config.network import NetworkConfig
from cursord.config.tools import McpServer
from cursord.toolbox.mcp import records
from cursord.toolbox.web import HTTP_ERRORS, HttpRoute

# This is Cursor's own redirect, so a client id that was registered for Cursor serves here too.
FIXED_REDIRECT = "http://localhost:8787/callback"
SIGN_IN_SECONDS = 300


def authentication(server: McpServer, network: NetworkConfig) -> oauth.UserAuth | None:
    """What adds the stored token to a request, and never asks the user. None if the server has a token of its own."""
    if httpx2.URL(server.url.strip()).userinfo or "authorization" in (name.strip().lower() for name in server.headers):
        return None
    store = oauth.FileOAuthStore(records.private_folder("tokens"), encryption_key=None)

    def for_server(settings: oauth.ServerSettingsLookup | None) -> oauth.UserAuth:
        app = oauth.OAuthApp(
            "cursord",
            store=store,
            server_settings=settings,
            http_client_factory=lambda: httpx2.AsyncClient(transport=_RoutedTransport(network), trust_env=False),
        )
        return app.auth(server.url.strip(), user_id="local")

    async def settings(_: oauth.AuthContext) -> oauth.ServerSettings:
        chosen = oauth.ServerSettings(scopes=server.scopes or None)
        if not server.client_id:
            return chosen
        # The package sends a secret only to the issuer that it is told of: here, the one that the user signed in with.
        plain = for_server(None)
        issuer = ((await plain.get_tokens()) or (await plain.discover())).authorization_server.issuer
        secret = server.client_secret or None
        client = oauth.RegisteredClient(issuer=issuer, client_id=server.client_id, client_secret=secret)
        return dataclasses.replace(chosen, client=client, redirect_uri=FIXED_REDIRECT, allow_fixed_redirect_uri=True)

    return for_server(settings)


async def sign_in(auth: oauth.UserAuth, open_url: Callable[[str], Awaitable[object]]) -> None:
    """Raises OAuthError."""
    await oauth.authorize_in_browser(auth, open_url=open_url, timeout=SIGN_IN_SECONDS)


def explain(error: oauth.OAuthError, route: HttpRoute) -> str:
    """Why a sign-in or its renewal failed, as a sentence."""
    if isinstance(error, oauth.PreRegistrationRequiredError):
        return f"Register a client at {error.issuer}, with the redirect {FIXED_REDIRECT}, and set its client id."
    cause = f" {route.explain(error.__cause__)}" if isinstance(error.__cause__, HTTP_ERRORS) else ""
    return f"{str(error).rstrip('.')}.{cause}"


class _RoutedTransport(httpx2.AsyncBaseTransport):
    """The authorization server is often on another host than the MCP server, so its proxy is chosen by itself."""

    def __init__(self, network: NetworkConfig) -> None:
        self._network = network
        self._opened: list[httpx2.AsyncHTTPTransport] = []

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        transport = httpx2.AsyncHTTPTransport(**HttpRoute(request.url, self._network).client_options())
        self._opened.append(transport)
        return await transport.handle_async_request(request)

    async def aclose(self) -> None:
        while self._opened:
            await self._opened.pop().aclose()
