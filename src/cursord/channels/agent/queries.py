"""Every interaction query that Cursor can send. Each blocks the turn until it is answered."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from google.protobuf.message import Message

from cursord.api.messages import InteractionAnswer
from cursord.api.refusals import interaction_title
from cursord.channels.agent import display
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import CancelTurn, Effects, Emit, Refused, ToolRequest, given
from cursord.generated import agent as pb

MODE_IDS = {"plan": "plan", "spec": "plan", "ask": "ask", "chat": "ask", "search": "ask"}
NOBODY_TO_ASK = "nobody can be asked here"


class Row(NamedTuple):
    response: str
    handler: Callable[[Any, ToolContext], Message | Effects[Message]]
    reason_at: str = "rejected.reason"  # Where in the response a refusal's reason goes.


def web(
    action: str, subject: Callable[[Any], str], approved: Message
) -> Callable[[Any, ToolContext], Effects[Message]]:
    def handler(query: Any, context: ToolContext) -> Effects[Message]:
        arguments = {"action": action, "subject": subject(query.args)}
        if not context.may_use_web:
            why = "the config's web_search denies it" if context.web_search == "deny" else NOBODY_TO_ASK
            yield _declined("approval", arguments, why)
            raise Refused(f"Access to the web is switched off here. {context.alternatives('fetch')}")
        if context.web_search == "ask":
            yield from _approval(context, "approval", arguments)
        elif context.can("web_rules"):  # Only the client knows the deny rules.
            yield from _approved(ToolRequest("approval", {**arguments, "allowed": True}))
        return approved

    return handler


def generate_image(query: pb.GenerateImageRequestQuery, context: ToolContext) -> Effects[Message]:
    yield from _approval(context, "approval", {"action": "generate_image", "subject": query.args.description})
    return pb.GenerateImageRequestResponse(approved={"description": query.args.description})


def switch_mode(query: pb.SwitchModeRequestQuery, context: ToolContext) -> Effects[Message]:
    mode = MODE_IDS.get(query.args.target_mode_id.lower(), "agent")
    if mode != context.mode:
        yield from _approval(context, "mode_switch", given(mode=mode, explanation=query.args.explanation))
        yield from _enter(context, mode)
    return pb.SwitchModeRequestResponse(approved={})


def create_plan(query: pb.CreatePlanRequestQuery, context: ToolContext) -> Effects[Message]:
    plan = query.args
    if not context.can("plan"):
        yield Emit({"text": {"text": f"\n\n{plan.plan}\n\n"}})  # It comes in no other message.
        if not context.read_only:  # Otherwise the plan is all that was asked for.
            yield _declined("plan", {})
        raise Refused("The user has been shown the plan, but cannot approve it here. Stop, and wait for their reply.")
    todos = display.todos([*plan.todos, *(todo for phase in plan.phases for todo in phase.todos)])
    answer: InteractionAnswer = yield ToolRequest(
        "plan", given(name=plan.name, overview=plan.overview, markdown=plan.plan, todos=todos)
    )
    if not answer.get("approved"):
        if not answer.get("text"):
            yield CancelTurn()  # An error alone would not stop the model's next calls.
        raise Refused(answer.get("text") or "The user rejected the plan.")
    yield from _enter(context, "agent")
    return pb.CreatePlanRequestResponse(result=pb.CreatePlanResult(success={}, plan_uri=answer.get("planUri")))


def ask_question(query: pb.AskQuestionInteractionQuery, context: ToolContext) -> Effects[Message]:
    if not context.can("question"):
        yield _declined("question", {})
        raise Refused("The user cannot be asked here. Choose for yourself, or put the question in your reply.")
    args = query.args
    if args.run_async:
        later = pb.AskQuestionResult()
        getattr(later, "async").SetInParent()
        yield pb.AskQuestionInteractionResponse(result=later)
    questions = [
        given(
            id=question.id,
            prompt=question.prompt,
            options=[{"id": option.id, "label": option.label} for option in question.options],
            multiple=question.allow_multiple,
        )
        for question in args.questions
    ]
    result = _question_result(
        (yield ToolRequest("question", given(title=args.title, questions=questions, nonBlocking=args.run_async)))
    )
    if not args.run_async:
        return pb.AskQuestionInteractionResponse(result=result)
    completion = pb.AsyncAskQuestionCompletionAction(
        original_tool_call_id=query.tool_call_id, original_args=args, result=result
    )
    return pb.ConversationAction(async_ask_question_completion_action=completion)


def unavailable(query: bytes, context: ToolContext) -> Message:
    raise Refused(f"That is not available here. {context.alternatives()}")


def _question_result(answer: InteractionAnswer) -> pb.AskQuestionResult:
    if not answer.get("choices"):
        return pb.AskQuestionResult(rejected={"reason": answer.get("text") or "The user did not answer."})
    answers = [
        pb.AskQuestionSuccess.Answer(
            question_id=choice.get("questionId"),
            selected_option_ids=choice.get("optionIds"),
            freeform_text=choice.get("text"),
        )
        for choice in answer["choices"]
    ]
    return pb.AskQuestionResult(success=pb.AskQuestionSuccess(answers=answers))


def _approval(context: ToolContext, interaction: str, arguments: Mapping[str, Any]) -> Effects[None]:
    if not context.can(interaction):
        yield _declined(interaction, arguments)
        raise Refused("That needs the user's approval, and they cannot be asked here. Go on without it.")
    yield from _approved(ToolRequest(interaction, arguments))


def _declined(interaction: str, arguments: Mapping[str, Any], why: str = NOBODY_TO_ASK) -> Emit:
    """No client sees an interaction that is declined here, so this notice is all that the user learns of it."""
    return Emit({"notice": {"code": "DECLINED", "text": f"{interaction_title(interaction, arguments)}: {why}"}})


def _approved(request: ToolRequest) -> Effects[None]:
    answer: InteractionAnswer = yield request
    if not answer.get("approved"):
        raise Refused(answer.get("text") or "The user said no.")


def _enter(context: ToolContext, mode: str) -> Effects[None]:
    if mode != context.mode:
        context.mode = mode
        yield Emit({"modeChanged": {"mode": mode}})


web_search = web("web_search", lambda args: args.search_term, pb.WebSearchRequestResponse(approved={}))
web_fetch = web("web_fetch", lambda args: args.url, pb.WebFetchRequestResponse(approved={}))
exa_search = web("web_search", lambda args: args.query, pb.ExaSearchRequestResponse(approved={}))
exa_fetch = web("web_fetch", lambda args: " ".join(args.ids), pb.ExaFetchRequestResponse(approved={}))


def set_up_vm(query: pb.SetupVmEnvironmentArgs, context: ToolContext) -> Message:
    """The type has no refusal. This is a bare acknowledgement, and nothing is run."""
    return pb.SetupVmEnvironmentResult(success={})


# fmt: off
QUERIES = {
    "web_search_request_query":       Row("web_search_request_response",       web_search),
    "web_fetch_request_query":        Row("web_fetch_request_response",        web_fetch),
    "exa_search_request_query":       Row("exa_search_request_response",       exa_search),
    "exa_fetch_request_query":        Row("exa_fetch_request_response",        exa_fetch),
    "generate_image_request_query":   Row("generate_image_request_response",   generate_image),
    "switch_mode_request_query":      Row("switch_mode_request_response",      switch_mode),
    "ask_question_interaction_query": Row("ask_question_interaction_response", ask_question, "result.rejected.reason"),
    "create_plan_request_query":      Row("create_plan_request_response",      create_plan,  "result.error.error"),
    "setup_vm_environment_args":      Row("setup_vm_environment_result",       set_up_vm),
    "pr_management_request_query":    Row("pr_management_result",              unavailable),
    "mcp_auth_request_query":         Row("mcp_auth_request_response",         unavailable),
    "connect_scm_request_query":      Row("connect_scm_request_response",      unavailable),
    "replace_env_args":               Row("replace_env_result",                unavailable,  "failure.error_message"),
}
# fmt: on


def refusal(row: Row, reason: str) -> Message:
    if row.handler is set_up_vm:
        return pb.SetupVmEnvironmentResult(success={})
    response: Message = getattr(pb.InteractionResponse(), row.response)
    *members, field = row.reason_at.split(".")
    detail = response
    for member in members:
        detail = getattr(detail, member)
    setattr(detail, field, reason)
    return response
