"""A real MCP server behind OAuth, on an inherited socket. Its user agrees at once, and each refresh token works once.

The tool `expire` ends every access token, and `revoke` every refresh token too. With a second argument, it registers no
clients and knows only that one.
"""

import secrets
import socket
import sys
import time

import uvicorn
from mcp.server.auth import provider
from mcp.server.auth.settings import AuthSettings, ClientRegistrationOptions, RevocationOptions
from mcp.server.mcpserver import MCPServer
from mcp.shared.auth import OAuthClientInformationFull, OAuthToken


class Provider(provider.OAuthAuthorizationServerProvider):
    def __init__(self):
        self.clients = {}
        self.codes = {}
        self.access = {}
        self.refresh = {}
        self.refreshes = 0

    async def get_client(self, client_id):
        return self.clients.get(client_id)

    async def register_client(self, client_info):
        self.clients[client_info.client_id] = client_info

    async def authorize(self, client, params):
        code = secrets.token_hex()
        given = params.model_dump(exclude={"state", "scopes"})
        self.codes[code] = provider.AuthorizationCode(
            code=code, scopes=params.scopes or [], expires_at=time.time() + 600, client_id=client.client_id, **given
        )
        return provider.construct_redirect_uri(str(params.redirect_uri), code=code, state=params.state)

    async def load_authorization_code(self, client, authorization_code):
        return self.codes.get(authorization_code)

    async def exchange_authorization_code(self, client, authorization_code):
        return self._issue(client, self.codes.pop(authorization_code.code))

    async def load_refresh_token(self, client, refresh_token):
        return self.refresh.get(refresh_token)

    async def exchange_refresh_token(self, client, refresh_token, scopes):
        self.refreshes += 1
        return self._issue(client, self.refresh.pop(refresh_token.token))

    async def load_access_token(self, token):
        return self.access.get(token)

    async def revoke_token(self, token):
        self.access.clear()
        self.refresh.clear()

    def _issue(self, client, grant):
        access = f"access-{secrets.token_hex()}"
        refresh = f"refresh-{secrets.token_hex()}"
        common = {"client_id": client.client_id, "scopes": grant.scopes, "resource": grant.resource}
        self.access[access] = provider.AccessToken(token=access, **common)
        self.refresh[refresh] = provider.RefreshToken(token=refresh, **common)
        return OAuthToken(access_token=access, refresh_token=refresh, expires_in=3600)


listener = socket.socket(fileno=int(sys.argv[1]))
base = f"http://127.0.0.1:{listener.getsockname()[1]}"
tokens = Provider()
for name in sys.argv[2:]:
    tokens.clients[name] = OAuthClientInformationFull(
        client_id=name,
        client_secret="s3cret",
        token_endpoint_auth_method="client_secret_basic",
        redirect_uris=["http://localhost:8787/callback"],
        scope="read",
    )
settings = AuthSettings(
    issuer_url=base,
    resource_server_url=f"{base}/mcp",
    validate_token_resource=True,
    client_registration_options=ClientRegistrationOptions(enabled=not tokens.clients),
    revocation_options=RevocationOptions(enabled=True),
)
server = MCPServer("tracker", auth_server_provider=tokens, auth=settings)


@server.tool()
def expire() -> str:
    tokens.access.clear()
    return f"{tokens.refreshes} refreshes"


@server.tool()
async def revoke() -> str:
    await tokens.revoke_token(None)
    return "revoked"


uvicorn.Server(uvicorn.Config(server.streamable_http_app(), log_level="critical")).run([listener])
