"""The remaining execs: context, hooks, fetch and subagents."""

from google.protobuf.message import Message

from cursord.api.messages import ToolResult
from cursord.generated import agent as pb
from cursord.wire import context
from cursord.wire.asking import Ask, Failed, RecallSubagent, Refused, Steps, given, require, use
from cursord.wire.offer import Offer


def request_context(args: pb.RequestContextArgs, offer: Offer) -> pb.RequestContextResult:
    return pb.RequestContextResult(success=pb.RequestContextSuccess(request_context=context.request_context(offer)))


def hook(args: pb.ExecuteHookArgs, offer: Offer) -> pb.ExecuteHookResult:
    if (name := args.request.WhichOneof("request")) is None:
        raise Refused("This client does not know that hook.")
    result = pb.ExecuteHookResult()
    getattr(result.response, name).SetInParent()
    return result


def fetch(args: pb.FetchArgs, offer: Offer) -> Steps[pb.FetchResult]:
    result = yield from use(offer, "fetch", {"url": args.url})
    download = result.get("download", {})
    success = pb.FetchSuccess(
        url=args.url,
        content=result.get("text"),
        status_code=download.get("status"),
        content_type=download.get("contentType"),
    )
    return pb.FetchResult(success=success)


def subagent(args: pb.SubagentArgs, offer: Offer) -> Steps[pb.SubagentResult]:
    """A background launch also runs to its end first, so that no work is left behind when the turn ends."""
    require(offer, "subagent")
    custom = (agent for agent in offer.project.get("subagents", []) if agent.get("name") == args.subagent_type)
    read_only = (
        args.readonly or offer.read_only or next(custom, {"readOnly": args.subagent_type == "explore"}).get("readOnly")
    )
    arguments = given(
        type=args.subagent_type,
        prompt=args.prompt,
        readOnly=read_only,
        model=args.model_id,
        session=args.resume_agent_id,
    )
    result: ToolResult = yield Ask("subagent", arguments, changes=not read_only)
    if result.get("isError"):
        raise Failed(result.get("text") or "The subagent failed.")
    success = pb.SubagentSuccess(
        agent_id=args.resume_agent_id or result["callId"],
        final_message=result.get("text", ""),
        tool_call_count=result.get("toolCalls"),
    )
    return pb.SubagentResult(success=success)


def await_subagent(args: pb.SubagentAwaitArgs, offer: Offer) -> Steps[pb.SubagentAwaitResult]:
    result: ToolResult | None = yield RecallSubagent(args.agent_id)
    if result is None:
        return pb.SubagentAwaitResult(not_found=pb.SubagentAwaitNotFound(agent_id=args.agent_id))
    complete = pb.SubagentAwaitComplete(
        agent_id=args.agent_id, final_message=result.get("text", ""), tool_call_count=result.get("toolCalls")
    )
    return pb.SubagentAwaitResult(complete=complete)


def unavailable(args: Message | bytes, offer: Offer) -> Message:
    raise Refused(f"That tool is not available here. {offer.alternatives()}")


def git_diff(args: pb.GetDiffRequest, offer: Offer) -> Message:
    raise Refused(f"That tool is not available here. {offer.alternatives('shell')}")
