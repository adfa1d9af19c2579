"""A real MCP server. With an argument it serves HTTP on that inherited socket."""

import os
import socket
import sys

import anyio
from mcp.server.mcpserver import Image, MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("notes")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(a: int, b: int) -> int:
    """Adds two numbers."""
    return a + b


@server.tool()
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def picture() -> Image:
    return Image(data=b"png", format="png")


@server.tool()
async def wait() -> str:
    await anyio.sleep_forever()


@server.tool()
def crash() -> str:
    os._exit(1)


@server.resource("notes://today")
def today() -> str:
    return "Buy milk."


if sys.argv[1:]:
    import uvicorn

    app = server.sse_app() if sys.argv[2] == "sse" else server.streamable_http_app()
    uvicorn.Server(uvicorn.Config(app, log_level="critical")).run([socket.socket(fileno=int(sys.argv[1]))])
else:
    server.run()
