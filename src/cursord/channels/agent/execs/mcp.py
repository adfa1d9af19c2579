"""A client's own tools, and the resources of its MCP servers."""

import base64
from typing import Any

from google.protobuf import struct_pb2

from cursord.channels.tools.catalogue import HOST_SERVER, Catalogue
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Effects, Refused, given, use, use_host_tool
from cursord.generated import agent as pb


def call(args: pb.McpArgs, context: ToolContext) -> Effects[pb.McpResult]:
    server = args.provider_identifier or args.server_identifier
    tool = context.catalogue.find(server, args.tool_name or args.name)
    if tool is None and not args.smart_mode_approval_only:
        return _not_found(server, args.name or args.tool_name, context.catalogue)
    if tool is None:
        raise Refused(f"There is no such tool. {context.alternatives()}")
    if args.smart_mode_approval_only:  # The client applies its own permissions when the real call comes.
        return pb.McpResult(approved=pb.McpApproved())
    result = yield from use_host_tool(tool, arguments_of(args))
    success = pb.McpSuccess(is_error=result.get("isError"))
    if result.get("text") or not result.get("images"):
        success.content.add(text=pb.McpTextContent(text=result.get("text")))
    for image in result.get("images", []):
        success.content.add(image=pb.McpImageContent(data=base64.b64decode(image["data"]), mime_type=image["mimeType"]))
    return pb.McpResult(success=success)


def _not_found(server: str, name: str, catalogue: Catalogue) -> pb.McpResult:
    if server and server not in catalogue.servers:
        return pb.McpResult(server_not_found=pb.McpServerNotFound(name=server, available_servers=catalogue.servers))
    available = [definition.name for definition in catalogue.definitions]
    return pb.McpResult(tool_not_found=pb.McpToolNotFound(name=name, available_tools=available))


def state(args: pb.McpStateExecArgs, context: ToolContext) -> pb.McpStateExecResult:
    servers = [
        pb.McpStateServer(
            server_name=name,
            server_identifier=name,
            status=None if name == HOST_SERVER else "connected",
            tools=definitions,
            instructions=context.catalogue.instructions(name),
        )
        for name, definitions in context.catalogue.servers.items()
        if not args.server_identifiers or name in args.server_identifiers
    ]
    return pb.McpStateExecResult(success=pb.McpStateSuccess(servers=servers))


def list_resources(args: pb.ListMcpResourcesExecArgs, context: ToolContext) -> Effects[pb.ListMcpResourcesExecResult]:
    success = pb.ListMcpResourcesSuccess()
    if context.can("list_resources"):
        result = yield from use(context, "list_resources", given(server=args.server))
        for resource in result.get("resources", []):
            success.resources.add(
                server=resource.get("server"),
                uri=resource.get("uri"),
                name=resource.get("name"),
                description=resource.get("description"),
                mime_type=resource.get("mimeType"),
            )
    return pb.ListMcpResourcesExecResult(success=success)


def read_resource(args: pb.ReadMcpResourceExecArgs, context: ToolContext) -> Effects[pb.ReadMcpResourceExecResult]:
    result = yield from use(context, "read_resource", given(server=args.server, uri=args.uri))
    download = result.get("download", {})
    success = pb.ReadMcpResourceSuccess(
        uri=args.uri, mime_type=download.get("contentType"), text=result.get("text", "")
    )
    if "data" in download:
        success.blob = base64.b64decode(download["data"])
    return pb.ReadMcpResourceExecResult(success=success)


def arguments_of(call: pb.McpArgs) -> dict[str, Any]:
    """Every number arrives as a double, so whole ones are made integers again."""
    return {name: _plain(call.args[name]) for name in sorted(call.args)}


def _plain(value: struct_pb2.Value) -> Any:
    match value.WhichOneof("kind"):
        case "number_value":
            return int(number) if (number := value.number_value).is_integer() and abs(number) <= 2**53 else number
        case "struct_value":
            fields = value.struct_value.fields
            return {name: _plain(fields[name]) for name in sorted(fields)}
        case "list_value":
            return [_plain(item) for item in value.list_value.values]
        case "string_value" | "bool_value" as kind:
            return getattr(value, kind)
    return None
