"""The remaining execs: context, hooks, fetch and subagents."""

from google.protobuf.message import Message

from cursord.api.messages import ToolResult
from cursord.channels.agent import request_context as described
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Effects, Failed, RecallSubagent, Refused, ToolRequest, given, require, use
from cursord.generated import agent as pb


def request_context(args: pb.RequestContextArgs, context: ToolContext) -> pb.RequestContextResult:
    return pb.RequestContextResult(success=pb.RequestContextSuccess(request_context=described.request_context(context)))


def hook(args: pb.ExecuteHookArgs, context: ToolContext) -> pb.ExecuteHookResult:
    if (name := args.request.WhichOneof("request")) is None:
        raise Refused("This client does not know that hook.")
    result = pb.ExecuteHookResult()
    getattr(result.response, name).SetInParent()
    return result


def fetch(args: pb.FetchArgs, context: ToolContext) -> Effects[pb.FetchResult]:
    result = yield from use(context, "fetch", {"url": args.url})
    download = result.get("download", {})
    success = pb.FetchSuccess(
        url=args.url,
        content=result.get("text"),
        status_code=download.get("status"),
        content_type=download.get("contentType"),
    )
    return pb.FetchResult(success=success)


def subagent(args: pb.SubagentArgs, context: ToolContext) -> Effects[pb.SubagentResult]:
    """A background launch also runs to its end first, so that no work is left behind when the turn ends."""
    require(context, "subagent")
    custom = (agent for agent in context.project.get("subagents", []) if agent.get("name") == args.subagent_type)
    read_only = (
        args.readonly
        or context.read_only
        or next(custom, {"readOnly": args.subagent_type == "explore"}).get("readOnly")
    )
    arguments = given(
        type=args.subagent_type,
        prompt=args.prompt,
        readOnly=read_only,
        model=args.model_id,
        session=args.resume_agent_id,
    )
    result: ToolResult = yield ToolRequest("subagent", arguments, changes=not read_only)
    if result.get("isError"):
        raise Failed(result.get("text") or "The subagent failed.")
    success = pb.SubagentSuccess(
        agent_id=args.resume_agent_id or result["callId"],
        final_message=result.get("text", ""),
        tool_call_count=result.get("toolCalls"),
    )
    return pb.SubagentResult(success=success)


def await_subagent(args: pb.SubagentAwaitArgs, context: ToolContext) -> Effects[pb.SubagentAwaitResult]:
    result: ToolResult | None = yield RecallSubagent(args.agent_id)
    if result is None:
        return pb.SubagentAwaitResult(not_found=pb.SubagentAwaitNotFound(agent_id=args.agent_id))
    complete = pb.SubagentAwaitComplete(
        agent_id=args.agent_id, final_message=result.get("text", ""), tool_call_count=result.get("toolCalls")
    )
    return pb.SubagentAwaitResult(complete=complete)


def unavailable(args: Message | bytes, context: ToolContext) -> Message:
    raise Refused(f"That tool is not available here. {context.alternatives()}")


def git_diff(args: pb.GetDiffRequest, context: ToolContext) -> Message:
    raise Refused(f"That tool is not available here. {context.alternatives('shell')}")
