"""Putting requests for permission, questions, plans and mode switches to the user."""

import os
from collections.abc import Iterable
from typing import Any, cast
from urllib.parse import unquote

from acp import RequestError

from cursord.acp import updates
from cursord.acp.editor import Editor, Json
from cursord.api.messages import Choice, InteractionAnswer, PlanArguments, Question, QuestionArguments
from cursord.api.plans import plan_markdown, save_plan
from cursord.api.text import exact, unpadded
from cursord.client import Job
from cursord.toolbox.requests import PermissionDecision, PermissionRequest, TextChange

_YES = ("yes", "Yes", "allow_once")
_NO = ("reject", "Reject", "reject_once")
_UNANSWERED = "The user did not answer. If you cannot go on without it, ask in your reply and stop."


async def permission(editor: Editor, request: PermissionRequest, job: Job) -> PermissionDecision:
    subject = request.subject
    title = request.title
    always = f"Allow {request.scope} for this session"
    if isinstance(subject, TextChange):
        content = [updates.diff(subject.path, subject.before, subject.after or "")]
    else:
        subject = unpadded(subject)
        content = [updates.verbatim(subject)] if subject else []
        if subject and (job.call["name"] == "shell" or not editor.shows_details):
            title = f"{title}: {subject}"
    options = [("once", "Allow", "allow_once"), ("session", always, "allow_always"), _NO]
    picked = await _pick(editor, _card(job, title, content), options)
    return PermissionDecision(picked in ("once", "session"), remember=picked == "session")


async def interaction(editor: Editor, job: Job) -> InteractionAnswer:
    arguments = job.call.get("arguments", {})
    match job.call["name"]:
        case "question":
            asked = cast(QuestionArguments, arguments)
            choices = await (_by_form if editor.has_forms else _by_buttons)(editor, job, asked)
            return {"choices": choices} if choices else {"text": _UNANSWERED}
        case "plan":
            return await _plan(editor, job, cast(PlanArguments, arguments))
        case "mode_switch":
            return await _approval(
                editor, job, f"Switch to {arguments.get('mode')} mode?", arguments.get("explanation")
            )
        case _:
            title = f"Let Cursor use {arguments.get('action', '').replace('_', ' ')}?"
            return await _approval(editor, job, title, arguments.get("subject"))


async def confirm(editor: Editor, title: str) -> bool:
    """Ask about something that is no call of the model's. ACP can only ask about a call, so this stands as one."""
    card = {"toolCallId": f"confirm-{os.urandom(6).hex()}", "kind": "other", "title": title}
    await editor.update({"sessionUpdate": "tool_call", **card})
    agreed = await _agrees(editor, card)
    await editor.update(updates.call_update(card["toolCallId"], status="completed" if agreed else "failed"))
    return agreed


async def _plan(editor: Editor, job: Job, plan: PlanArguments) -> InteractionAnswer:
    uri = save_plan(plan)
    text = plan_markdown(plan)
    if plan.get("todos"):
        await editor.update(updates.plan(plan["todos"]))
    card = _card(job, "Carry out this plan?", [updates.markdown(f"{text}\nSaved as <{uri}>")])
    if not editor.shows_details:  # As the diff of the file that it is saved in, the plan is shown whole.
        path = unquote(uri.removeprefix("file://"))
        card |= {"content": [updates.diff(path, None, f"{card['title']}\n\n{text}")], "locations": [{"path": path}]}
    return {"approved": await _agrees(editor, card), "planUri": uri}


async def _approval(editor: Editor, job: Job, title: str, detail: str | None) -> InteractionAnswer:
    detail = unpadded(detail or "")
    card = _card(job, title if editor.shows_details else f"{title} {detail}", [updates.verbatim(detail)])
    return {"approved": await _agrees(editor, card)}


def _card(job: Job, title: str, content: list[Json]) -> Json:
    card = updates.call_card(job.call, builtin=job.call.get("builtin", False) or job.interaction)
    return {**card, "title": title, "content": content}


async def _agrees(editor: Editor, card: Json) -> bool:
    return await _pick(editor, card, [_YES, _NO]) == "yes"


async def _pick(editor: Editor, card: Json, options: Iterable[tuple[str, str, str]]) -> str | None:
    """The id of the option that the user chose. Each option is an id, a label and a kind."""
    try:
        reply = await editor.request(
            "session/request_permission",
            toolCall={**_visible(card), "status": "pending"},
            options=[{"optionId": key, "name": exact(label), "kind": kind} for key, label, kind in options],
        )
    except RequestError:
        return None
    match reply:
        case {"outcome": {"outcome": "selected", "optionId": str(picked)}}:
            return picked
    return None


def _visible(value: Any) -> Any:
    """A JSON value with nothing invisible in its texts, apart from their line endings."""
    match value:
        case str():
            return "\r\n".join(map(exact, value.split("\r\n")))
        case list():
            return list(map(_visible, value))
        case dict():
            return {key: _visible(item) for key, item in value.items()}
    return value


async def _by_buttons(editor: Editor, job: Job, asked: QuestionArguments) -> list[Choice]:
    """Every editor can ask for permission, so without forms a question becomes one or more such requests."""
    choices: list[Choice] = []
    for question in asked.get("questions", []):
        at_once = editor.shows_details and not question.get("multiple")
        if picked := await (_one_button_each if at_once else _one_request_each)(editor, job, question):
            choices.append({"questionId": question.get("id", ""), "optionIds": picked})
    return choices


async def _one_button_each(editor: Editor, job: Job, question: Question) -> list[str]:
    offered = {f"option-{number}": option for number, option in enumerate(question.get("options", []))}
    if not offered:
        return []
    buttons = [(key, option.get("label", ""), "allow_once") for key, option in offered.items()]
    key = await _pick(editor, _card(job, question.get("prompt", ""), []), [*buttons, ("skip", "Skip", "reject_once")])
    return [offered[key].get("id", "")] if key in offered else []


async def _one_request_each(editor: Editor, job: Job, question: Question) -> list[str]:
    """Offers the options in turn, each for a yes or a no, under a title that lists them all."""
    options = question.get("options", [])
    picked = []
    labels = " / ".join(option.get("label", "") for option in options)
    for option in options:
        title = f'Answer "{option.get("label", "")}" to: {question.get("prompt", "")} ({labels})'
        key = await _pick(editor, _card(job, title, []), [_YES, _NO])
        if key == "yes":
            picked.append(option.get("id", ""))
        if key is None or (picked and not question.get("multiple")):
            break
    return picked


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
        picked = filled.get(f"choice{number}") or []
        words = filled.get(f"words{number}") or ""
        if picked or words:
            ids = [picked] if isinstance(picked, str) else picked
            choices.append({"questionId": question.get("id", ""), "optionIds": ids, "text": words})
    return choices


def _fields(number: int, question: Question) -> Json:
    prompt = question.get("prompt", "")
    options = [{"const": one.get("id", ""), "title": one.get("label", "")} for one in question.get("options", [])]
    if not options:
        return {f"words{number}": {"type": "string", "title": prompt}}
    one = {"type": "string", "oneOf": options}
    several = {"type": "array", "items": {"anyOf": options}}
    return {
        f"choice{number}": {"title": prompt, **(several if question.get("multiple") else one)},
        f"words{number}": {"type": "string", "title": "Or in your own words"},
    }
