"""A client's own tools, and the resources of its MCP servers."""

import base64

from cursord.api.messages import ToolResult
from cursord.generated import agent as pb
from cursord.wire.asking import Ask, Refused, RefusedByMode, Steps, given, use
from cursord.wire.host_tools import HOST_SERVER, Catalogue, arguments_of
from cursord.wire.offer import Offer


def call(args: pb.McpArgs, offer: Offer) -> Steps[pb.McpResult]:
    server = args.provider_identifier or args.server_identifier
    tool = offer.catalogue.find(server, args.tool_name or args.name)
    if tool is None and not args.smart_mode_approval_only:
        return _not_found(server, args.name or args.tool_name, offer.catalogue)
    if tool is None:
        raise Refused(f"There is no such tool. {offer.alternatives()}")
    if offer.read_only and tool.read_only is False:
        raise RefusedByMode(offer, tool.name)
    if args.smart_mode_approval_only:  # The client applies its own permissions when the real call comes.
        return pb.McpResult(approved=pb.McpApproved())
    result: ToolResult = yield Ask(tool.name, arguments_of(args, tool), builtin=False, changes=not tool.read_only)
    if result.get("cause") == "REFUSED":
        raise Refused(result.get("text") or "The user refused.")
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


def state(args: pb.McpStateExecArgs, offer: Offer) -> pb.McpStateExecResult:
    servers = [
        pb.McpStateServer(
            server_name=name,
            server_identifier=name,
            status=None if name == HOST_SERVER else "connected",
            tools=definitions,
            instructions=offer.catalogue.instructions(name),
        )
        for name, definitions in offer.catalogue.servers.items()
        if not args.server_identifiers or name in args.server_identifiers
    ]
    return pb.McpStateExecResult(success=pb.McpStateSuccess(servers=servers))


def list_resources(args: pb.ListMcpResourcesExecArgs, offer: Offer) -> Steps[pb.ListMcpResourcesExecResult]:
    success = pb.ListMcpResourcesSuccess()
    if offer.can("list_resources"):
        result = yield from use(offer, "list_resources", given(server=args.server))
        for resource in result.get("resources", []):
            success.resources.add(
                server=resource.get("server"),
                uri=resource.get("uri"),
                name=resource.get("name"),
                description=resource.get("description"),
                mime_type=resource.get("mimeType"),
            )
    return pb.ListMcpResourcesExecResult(success=success)


def read_resource(args: pb.ReadMcpResourceExecArgs, offer: Offer) -> Steps[pb.ReadMcpResourceExecResult]:
    result = yield from use(offer, "read_resource", given(server=args.server, uri=args.uri))
    download = result.get("download", {})
    success = pb.ReadMcpResourceSuccess(
        uri=args.uri, mime_type=download.get("contentType"), text=result.get("text", "")
    )
    if "data" in download:
        success.blob = base64.b64decode(download["data"])
    return pb.ReadMcpResourceExecResult(success=success)
