"""The MCP servers that an editor passes on, often as its user typed them."""

from cursord.config.tools import McpServer


def read(given: object) -> tuple[dict[str, McpServer], list[str]]:
    """The servers by name, and a warning for each that cannot be used."""
    servers: dict[str, McpServer] = {}
    warnings = []
    for number, entry in enumerate(given if isinstance(given, list) else [], 1):
        fields = entry if isinstance(entry, dict) else {}
        name = str(fields.get("name") or f"server{number}")
        arguments = fields.get("args") or []
        match fields:
            case {"command": str(command)} if command and isinstance(arguments, list):
                environment = _pairs(fields.get("env"))
                servers[name] = McpServer(command=command, args=tuple(map(str, arguments)), env=environment, cwd=".")
            case {"url": str(url)} if url:
                servers[name] = McpServer(
                    url=url, headers=_pairs(fields.get("headers")), sse=fields.get("type") == "sse"
                )
            case _:
                warnings.append(f"The MCP server {name} is left out: it needs a command and a list of args, or a URL.")
    return servers, warnings


def _pairs(given: object) -> dict[str, str]:
    """ACP has lists of names and values where most settings files have a mapping. Either may come."""
    if isinstance(given, dict):
        return {name: str(value) for name, value in given.items()}
    pairs = given if isinstance(given, list) else []
    return {
        str(pair["name"]): str(pair.get("value", "")) for pair in pairs if isinstance(pair, dict) and "name" in pair
    }
