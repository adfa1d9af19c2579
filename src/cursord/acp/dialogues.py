"""Putting requests for permission, questions, plans and mode switches to the user."""

from collections.abc import Iterable
from typing import cast

from acp import RequestError

from cursord.acp import updates
from cursord.acp.editor import Editor, Json
from cursord.api.messages import Choice, InteractionAnswer, PlanArguments, Question, QuestionArguments
from cursord.client import Job
from cursord.toolbox.plans import plan_markdown, save_plan
from cursord.toolbox.requests import Change, Decision, Request

_NO = ("reject", "Reject", "reject_once")
_UNANSWERED = "The user did not answer. If you cannot go on without it, ask in your reply and stop."


async def permission(editor: Editor, request: Request, job: Job) -> Decision:
    subject = request.subject
    if isinstance(subject, Change):
        content = [updates.diff(subject.path, subject.before, subject.after or "")]
    else:
        content = [updates.verbatim(subject)] if subject else []
    options = [("once", "Allow", "allow_once"), ("session", f"Allow {request.scope} for this session", "allow_always")]
    title = f"{request.title}: {subject}" if job.call["name"] == "shell" else request.title
    picked = await _pick(editor, job, title, content, [*options, _NO])
    return Decision(picked in ("once", "session"), remember=picked == "session")


async def interaction(editor: Editor, job: Job) -> InteractionAnswer:
    arguments = job.call.get("arguments", {})
    match job.call["name"]:
        case "question":
            asked = cast(QuestionArguments, arguments)
            choices = await (_by_form if editor.has_forms else _by_buttons)(editor, job, asked)
            return {"choices": choices} if choices else {"text": _UNANSWERED}
        case "plan":
            plan = cast(PlanArguments, arguments)
            uri = save_plan(plan)
            if plan.get("todos"):
                await editor.update(updates.plan(plan["todos"]))
            shown = updates.markdown(f"{plan_markdown(plan)}\nSaved as <{uri}>")
            return {**await _confirm(editor, job, "Carry out this plan?", shown), "planUri": uri}
        case "mode_switch":
            why = updates.markdown(arguments.get("explanation", ""))
            return await _confirm(editor, job, f"Switch to {arguments.get('mode')} mode?", why)
        case _:
            title = f"Let Cursor use {arguments.get('action', '').replace('_', ' ')}?"
            return await _confirm(editor, job, title, updates.verbatim(arguments.get("subject", "")))


async def _confirm(editor: Editor, job: Job, title: str, content: Json) -> InteractionAnswer:
    return {"approved": await _pick(editor, job, title, [content], [("yes", "Yes", "allow_once"), _NO]) == "yes"}


async def _pick(
    editor: Editor, job: Job, title: str, content: list[Json], options: Iterable[tuple[str, str, str]]
) -> str | None:
    """The id of the option that the user chose. Each option is an id, a label and a kind."""
    shown = updates.call_card(job.call, builtin=job.call.get("builtin", False) or job.interaction)
    try:
        reply = await editor.request(
            "session/request_permission",
            toolCall={**shown, "title": title, "status": "pending", "content": content},
            options=[dict(zip(("optionId", "name", "kind"), option, strict=True)) for option in options],
        )
    except RequestError:
        return None
    outcome = reply.get("outcome", {})
    return outcome.get("optionId") if outcome.get("outcome") == "selected" else None


async def _by_buttons(editor: Editor, job: Job, asked: QuestionArguments) -> list[Choice]:
    """Every editor can ask for permission, so without forms a question's options become its buttons."""
    choices: list[Choice] = []
    for question in asked.get("questions", []):
        offered = {f"option-{number}": option for number, option in enumerate(question.get("options", []))}
        buttons = [(key, option.get("label", ""), "allow_once") for key, option in offered.items()]
        skip = ("skip", "Skip", "reject_once")
        if buttons and (key := await _pick(editor, job, question.get("prompt", ""), [], [*buttons, skip])) in offered:
            choices.append({"questionId": question.get("id", ""), "optionIds": [offered[key].get("id", "")]})
    return choices


async def _by_form(editor: Editor, job: Job, asked: QuestionArguments) -> list[Choice]:
    questions = list(enumerate(asked.get("questions", [])))
    fields = {name: field for number, question in questions for name, field in _fields(number, question).items()}
    reply = await editor.request(
        "elicitation/create",
        mode="form",
        toolCallId=job.call["id"],
        message=asked.get("title") or "The model has a question.",
        requestedSchema={"type": "object", "properties": fields},
    )
    filled = (reply.get("action") == "accept" and reply.get("content")) or {}
    choices: list[Choice] = []
    for number, question in questions:
        picked, words = filled.get(f"choice{number}") or [], filled.get(f"words{number}") or ""
        if picked or words:
            ids = [picked] if isinstance(picked, str) else picked
            choices.append({"questionId": question.get("id", ""), "optionIds": ids, "text": words})
    return choices


def _fields(number: int, question: Question) -> Json:
    prompt = question.get("prompt", "")
    options = [{"const": one.get("id", ""), "title": one.get("label", "")} for one in question.get("options", [])]
    if not options:
        return {f"words{number}": {"type": "string", "title": prompt}}
    one, several = {"type": "string", "oneOf": options}, {"type": "array", "items": {"anyOf": options}}
    return {
        f"choice{number}": {"title": prompt, **(several if question.get("multiple") else one)},
        f"words{number}": {"type": "string", "title": "Or in your own words"},
    }
