"""The MCP server that both clients start."""

import base64
import sys

from mcp.server.mcpserver import Image, MCPServer
from mcp.types import CallToolResult, TextContent, ToolAnnotations

server = MCPServer("notes", instructions="Add before you draw.")


@server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
def add(a: int, b: int) -> str:
    """Adds two numbers."""
    return str(a + b)


@server.tool()
def picture() -> Image:
    """Draws a dot."""
    return Image(data=base64.b64decode(sys.argv[1]), format="png")


@server.tool()
def fail() -> CallToolResult:
    """Always fails."""
    return CallToolResult(content=[TextContent(type="text", text="No paper.")], is_error=True)


@server.tool()
def nothing() -> CallToolResult:
    """Returns no content."""
    return CallToolResult(content=[])


@server.tool(structured_output=False)
def blank() -> str:
    """Returns an empty text."""
    return ""


@server.resource("note://first", mime_type="text/plain")
def first() -> str:
    """The first note."""
    return "Buy milk."


server.run()
