"""Which of the host's tools reach the model."""

from google.protobuf.json_format import MessageToDict

from cursord.generated import agent as pb
from cursord.sim.prompt import Tool
from cursord.sim.refusals import REFUSALS, Refused
from cursord.sim.run import Run


async def discover_tools(run: Run, context: pb.RequestContext) -> tuple[Tool, ...]:
    """The tools in both the request context and the state answer, whose schema is a Value."""
    definitions = list(context.tools)
    switches = run.switches
    if definitions and switches.require_mcp_state:
        state = await run.exec(mcp_state_exec_args={})
        servers = state.result.success.servers if state.case == "success" else []
        stated = {(tool.provider_identifier, tool.name) for server in servers for tool in server.tools}
        definitions = [tool for tool in definitions if (tool.provider_identifier, tool.name) in stated]
    if len(definitions) > switches.max_tools or sum(tool.ByteSize() for tool in definitions) > switches.max_tool_bytes:
        raise Refused(REFUSALS["provider_rejected"], "the tool list is too large")
    tools = tuple(
        Tool(tool.provider_identifier, tool.tool_name or tool.name, tool.description, MessageToDict(tool.input_schema))
        for tool in definitions
        if tool.input_schema.HasField("struct_value")
    )
    when = switches.refuse_schema_unions
    if when == "always" or (when == "fable" and "fable" in run.model.model_id):
        for tool in tools:
            if _has_union(tool.schema):
                raise Refused(REFUSALS["provider_rejected"], f"the schema of {tool.name} has anyOf, oneOf or allOf")
    return tools


def _has_union(schema: object) -> bool:
    if isinstance(schema, dict):
        unions = (isinstance(schema.get(word), list) for word in ("anyOf", "oneOf", "allOf"))
        return any(unions) or any(map(_has_union, schema.values()))
    return isinstance(schema, list) and any(map(_has_union, schema))
