"""Talking to MCP servers as they really are. The mcp package does the protocol, and these modules forgive the rest."""
