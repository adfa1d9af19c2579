"""A client's own tools, presented to Cursor as those of MCP servers."""

import contextlib
import functools
import itertools
import re
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from cursord.api.attachments import left_out_notices, listed
from cursord.api.errors import Code, CursordError
from cursord.api.messages import Notice, Tool
from cursord.channels.tools.schemas import Effort, TooManyAlternatives, mend, simplify
from cursord.generated import agent as pb

HOST_SERVER = "host"
BUILT_IN_NAMESPACE = "cursor"
# Cursor has refused Runs with about 330 tools, or about 128 KB of definitions.
MAX_TOOLS = 330
MAX_DEFINITION_BYTES = 128_000
HOPELESS_BYTES = 2 << 20  # Past this, it is not worth finding out whether shorter descriptions would do.
DESCRIPTION_LIMITS = (None, 2000, 1000, 500, 250, 120, 60)
SMALLEST_DEFINITION = 150  # Bytes, roughly, of a tool's names and its shortest description.
INSTRUCTIONS_LIMIT = 8000  # Characters for each server: a few pages.
MAX_SCHEMA_DEPTH = 30  # A level of JSON is three of protobuf, whose parsers stop at 100.
NAME_LIMIT = 56  # Model providers allow 64 characters; this leaves room for a suffix.
# Cursor can route a tool with one of these names to its own.
COLLIDING = re.compile(r"read_?mcp_?resource|list_?mcp_?resources|web_?search|(web_?)?fetch", re.IGNORECASE)
_TOO_LARGE = "whose schema takes too much of Cursor's limit of about 128 KB"


class _Unusable(Exception):
    """The message is a clause that says why a tool is left out."""


class HostTool(NamedTuple):
    name: str  # As the client knows it.
    bare_name: str
    server: str  # As Cursor knows it, like `alias`.
    alias: str
    read_only: bool | None
    structured: frozenset[str]  # The arguments that are objects or arrays.
    description: str
    schema: dict[str, Any]  # As the client gave it, but mended.

    def repaired(self, arguments: Mapping[str, Any]) -> dict[str, Any]:
        """Models sometimes give an object or an array as JSON text."""
        repaired = dict(arguments)
        for name in self.structured & repaired.keys():
            if isinstance(repaired[name], str):
                with contextlib.suppress(msgspec.DecodeError):
                    repaired[name] = msgspec.json.decode(repaired[name], type=dict[str, Any] | list[Any])
        return repaired


class Catalogue:
    """A client's own tools, under the names that Cursor knows them by.

    A flawed tool is mended, or else left out: `notices` tell the user, and `guidance` the model. Raises CursordError
    only where sound tools are too many or too large together.
    """

    def __init__(self, tools: Sequence[Tool]) -> None:
        if len(tools) > MAX_TOOLS:
            raise _too_large(f"{len(tools)} tools were offered, and Cursor takes about {MAX_TOOLS}")
        self.tools: list[HostTool] = []
        self.definitions: list[pb.McpToolDefinition] = []
        self._instructions: dict[str, str] = {}
        self._left_out: list[str] = []
        sizes = [len(msgspec.json.encode(tool.get("inputSchema"))) for tool in tools]
        if (total := sum(size for size in sizes if size <= HOPELESS_BYTES // 2)) > HOPELESS_BYTES:
            raise _too_large(f"The tools' definitions take {total // 1000} KB, and Cursor takes about 128 KB")
        effort = Effort()
        # Sorted, because any change in the request context costs the prompt cache.
        for tool, size in sorted(zip(tools, sizes, strict=True), key=lambda pair: _order(pair[0])):
            try:
                if size > HOPELESS_BYTES // 2:
                    raise _Unusable(_TOO_LARGE)
                self._add(tool, effort)
            except _Unusable as why:
                self._leave_out(_client_name(tool), str(why))
        self._leave_out_giants()
        self.notices = [*left_out_notices("the tools", self._left_out), *self._fit()]

    @property
    def servers(self) -> dict[str, list[pb.McpToolDefinition]]:
        by_server: dict[str, list[pb.McpToolDefinition]] = {}
        for definition in self.definitions:
            by_server.setdefault(definition.provider_identifier, []).append(definition)
        return by_server

    def instructions(self, server: str) -> list[pb.McpInstructions]:
        """What a server says of itself, if anything. The client's own functions are introduced by a list of them."""
        if text := self._instructions.get(server):
            return [pb.McpInstructions(server_name=server, instructions=text)]
        if server != HOST_SERVER:
            return []
        names = ", ".join(tool.alias for tool in self.tools if tool.server == server)
        text = f"Tools of the user's program. Get their schemas from this server, then call them: {names}."
        return [pb.McpInstructions(server_name=server, server_identifier=server, instructions=text)]

    def descriptors(self) -> list[pb.McpDescriptor]:
        """The tools as the model finds them when it searches."""
        return [
            pb.McpDescriptor(
                server_name=server,
                server_identifier=server,
                server_use_instructions=next((entry.instructions for entry in self.instructions(server)), None),
                tools=map(_descriptor, definitions),
            )
            for server, definitions in self.servers.items()
        ]

    def guidance(self) -> str:
        """Without being told the route, a model concludes that the tools are missing."""
        missing = f"Left out, and not available to you: {listed(self._left_out)}." if self._left_out else ""
        if not self.tools:
            return missing
        listing = "\n".join(
            f"- Namespace `{server}`: {', '.join(definition.tool_name for definition in definitions)}"
            for server, definitions in self.servers.items()
        )
        return (
            "The user's program provides the tools below. If they are not among your functions, get their schemas "
            "with GetDynamicTools and call them with CallDynamicTool (namespace, toolName, arguments).\n"
            f"{listing}\n{missing}"
        ).strip()

    def find(self, server: str, name: str) -> HostTool | None:
        """Cursor forwards whatever the model wrote, so accept each spelling, but never another server's tool."""
        named = [
            tool
            for tool in self.tools
            if server in ("", tool.server)
            and name in (tool.alias, tool.bare_name, f"{tool.server}-{tool.alias}", f"mcp_{tool.server}_{tool.alias}")
        ]
        if server and named:
            return min(named, key=lambda tool: tool.alias != name)
        return named[0] if len(named) == 1 else None

    def _add(self, tool: Tool, effort: Effort) -> None:
        bare_name = tool.get("name", "")
        source = tool.get("server", "")
        name = _client_name(tool)
        if not bare_name.strip():
            raise _Unusable("which has no name")
        if any(known.name == name for known in self.tools):
            raise _Unusable("as an earlier tool has the same name")
        server = _identifier(source or HOST_SERVER, {BUILT_IN_NAMESPACE})
        if instructions := tool.get("serverInstructions"):
            self._instructions[server] = instructions[:INSTRUCTIONS_LIMIT]
        wanted = f"{HOST_SERVER}_{bare_name}" if COLLIDING.fullmatch(bare_name) else bare_name
        alias = _identifier(wanted, {known.alias for known in self.tools if known.server == server})
        description = tool.get("description", "")[: MAX_DEFINITION_BYTES + 1]
        definition = pb.McpToolDefinition(name=f"{server}-{alias}", tool_name=alias, provider_identifier=server)
        mended = mend(tool.get("inputSchema", {}))
        try:
            schema = simplify(mended, effort)
            if _depth(schema) > MAX_SCHEMA_DEPTH:
                raise _Unusable(f"whose schema is nested over {MAX_SCHEMA_DEPTH} deep")
            definition.input_schema.struct_value.update(schema)
        except TooManyAlternatives:
            raise _Unusable("whose schema has too many alternatives") from None
        except OverflowError:
            raise _Unusable("whose schema has a number that is too large") from None
        if "description" in tool:
            definition.description = description
        # Nothing is known of a third party's tool, so it counts as changing things unless it says otherwise.
        read_only = tool.get("readOnly", False if source else None)
        structured = _structured_arguments(schema)
        self.tools.append(HostTool(name, bare_name, server, alias, read_only, structured, description, mended))
        self.definitions.append(definition)

    def _leave_out(self, name: str, why: str) -> None:
        self._left_out.append(f"the tool {name[:100]!r}, {why}")

    def _leave_out_giants(self) -> None:
        """Where the schemas alone are past the limit, one that takes half of it is not worth all the others."""
        sizes = [definition.input_schema.ByteSize() for definition in self.definitions]
        if sum(sizes) > MAX_DEFINITION_BYTES - SMALLEST_DEFINITION * len(sizes):
            for index in reversed(range(len(sizes))):
                if sizes[index] > MAX_DEFINITION_BYTES // 2:
                    del self.definitions[index]
                    self._leave_out(self.tools.pop(index).name, _TOO_LARGE)

    def _fit(self) -> list[Notice]:
        for limit in DESCRIPTION_LIMITS:
            for definition in self.definitions:
                definition.description = definition.description[:limit]
            size = sum(definition.ByteSize() for definition in self.definitions)
            if size <= MAX_DEFINITION_BYTES:
                text = f"Tool descriptions were cut to {limit} characters to fit Cursor's limit of about 128 KB."
                return [{"code": "TOOLS_SHORTENED", "text": text}] if limit else []
        raise _too_large(f"The tools' definitions take {size // 1000} KB, and Cursor takes about 128 KB")


def catalogue_of(tools: Sequence[Tool]) -> Catalogue:
    """A host sends the same tools with every turn of every session, so they share one catalogue."""
    encoded = msgspec.json.encode(tools, order="deterministic")
    return _catalogue_of(encoded) if len(encoded) <= HOPELESS_BYTES else Catalogue(tools)


@functools.lru_cache(maxsize=16)
def _catalogue_of(tools: bytes) -> Catalogue:
    return Catalogue(msgspec.json.decode(tools))


def _order(tool: Tool) -> tuple[str, str]:
    return tool.get("server", ""), tool.get("name", "")


def _client_name(tool: Tool) -> str:
    server, name = _order(tool)
    return f"mcp__{server}__{name}" if server else name


def _descriptor(definition: pb.McpToolDefinition) -> pb.McpToolDescriptor:
    return pb.McpToolDescriptor(
        tool_name=definition.tool_name, description=definition.description, input_schema=definition.input_schema
    )


def _structured_arguments(schema: dict[str, Any]) -> frozenset[str]:
    properties = schema.get("properties")
    members = properties.items() if isinstance(properties, dict) else ()
    types = {name: str(member.get("type")) for name, member in members if isinstance(member, dict)}
    return frozenset(name for name, kind in types.items() if re.search("object|array", kind) and "string" not in kind)


def _depth(value: Any) -> int:
    members = value.values() if isinstance(value, dict) else value if isinstance(value, list) else None
    return 0 if members is None else 1 + max(map(_depth, members), default=0)


def _identifier(name: str, taken: Container[str]) -> str:
    stem = re.sub(r"[^A-Za-z0-9_-]", "_", name)[:NAME_LIMIT]
    spellings = itertools.chain([stem], (f"{stem}_{number}" for number in itertools.count(2)))
    return next(spelling for spelling in spellings if spelling not in taken)


def _too_large(cause: str) -> CursordError:
    return CursordError(Code.LIMIT_EXCEEDED, f"{cause}. Switch some tools or MCP servers off.")
