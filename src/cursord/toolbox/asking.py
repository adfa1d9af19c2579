"""Asking the user through the inbox, so that any client can give the answer."""

import hashlib
from collections.abc import Callable
from typing import TypeVar, cast

from cursord.api import items
from cursord.api.errors import Code, CursordError
from cursord.api.messages import InboxItem, InteractionAnswer, ItemAnswer, PlanArguments
from cursord.api.plans import plan_markdown, save_plan
from cursord.api.text import cut_middle
from cursord.client import Client, Job, inbox
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.notifying import notify
from cursord.toolbox.requests import Dialogue, PermissionDecision, PermissionRequest

T = TypeVar("T")

_WEB_ACTIONS = {"web_search": "search the web", "web_fetch": "fetch a page", "generate_image": "generate an image"}


class Asker:
    """Posts each question in the inbox, and races the client's own prompt against an answer from elsewhere.

    A client with no prompt simply waits. Raises Withdrawn if the job is over first.
    """

    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn

    def permission(
        self, request: PermissionRequest, job: Job, confirm: Callable[[Job], PermissionDecision] | None
    ) -> PermissionDecision:
        answer = self._ask(job, _permission_item(request), _as_prompt(confirm, item_answer))
        return PermissionDecision(answer.get("approved", False), answer.get("remember", False), answer.get("text", ""))

    def interaction(self, job: Job, dialogue: Dialogue | None) -> InteractionAnswer:
        reply = items.interaction_answer(self._ask(job, _interaction_item(job), _as_prompt(dialogue, _from_reply)))
        if job.call["name"] == "plan":
            reply["planUri"] = save_plan(cast(PlanArguments, job.call.get("arguments", {})))
        return reply

    def _ask(self, job: Job, item: InboxItem, prompt: inbox.Prompt | None) -> ItemAnswer:
        def announce(posted: InboxItem) -> None:
            notify("waiting", job.root_session, posted["title"], item=posted["id"], warn=self._warn)

        def tell(news: ItemAnswer | CursordError) -> None:
            if isinstance(news, CursordError):
                self._warn(f"{news.message} The question still waits in `cursord inbox`.")
            else:
                self._warn(f"This was {items.verdict(news)}: {item['title']}")

        try:
            answer = inbox.ask(Client(), job, _within_limits(item), prompt, announce, tell)
        except CursordError as error:
            if error.code is Code.RESULT_CONFLICT:
                raise ToolError(error.message, "UNKNOWN") from None
            raise
        if answer is None:
            raise Withdrawn
        return answer


def was_approved(request: PermissionRequest, job: Job) -> bool:
    """Whether the user allowed exactly this while another client had the job. It asks nothing, and does not wait."""
    if not job.call.get("approvedEarlier"):
        return False
    answer = inbox.earlier_answer(Client(), job, _within_limits(_permission_item(request)))
    return bool(answer and answer.get("approved"))


def _as_prompt(ask: Callable[[Job], T] | None, to_answer: Callable[[T], ItemAnswer]) -> inbox.Prompt | None:
    if ask is None:
        return None

    def prompt(job: Job) -> ItemAnswer | None:
        try:
            return to_answer(ask(job))
        except Withdrawn:
            return None

    return prompt


def item_answer(decision: PermissionDecision) -> ItemAnswer:
    return {"approved": decision.allowed, "remember": decision.remember, "text": decision.reason}


def _from_reply(reply: InteractionAnswer) -> ItemAnswer:
    if choices := reply.get("choices"):
        return {"choices": choices}
    return {"approved": reply.get("approved", False), "text": reply.get("text", "")}


def _permission_item(request: PermissionRequest) -> InboxItem:
    item: InboxItem = {"kind": "permission", "title": request.title, "detail": request.detail}
    return item | {"isDiff": request.is_diff, "scope": request.scope, "basis": request.basis}


def _interaction_item(job: Job) -> InboxItem:
    kind = job.call["name"]
    arguments = job.call.get("arguments", {})
    match kind:
        case "question":
            questions = arguments.get("questions", [])
            title = arguments.get("title") or next((each.get("prompt") for each in questions), "")
            return {"kind": kind, "title": title or "A question", "questions": questions}
        case "plan":
            title = f"Carry out the plan {arguments.get('name', '')}".strip()
            return {"kind": kind, "title": title, "detail": plan_markdown(cast(PlanArguments, arguments))}
        case "mode_switch":
            title = f"Switch to {arguments.get('mode', '')} mode"
            return {"kind": kind, "title": title, "detail": arguments.get("explanation", "")}
    return {"kind": kind, "title": approval_title(arguments.get("action", "")), "detail": arguments.get("subject", "")}


def approval_title(action: str) -> str:
    """For one of the tools that run at Cursor."""
    return f"Let Cursor {_WEB_ACTIONS.get(action, f'use {action}')}"


def _within_limits(item: InboxItem) -> InboxItem:
    """A huge detail loses its middle, and says so. The answer still holds only for the whole of it."""
    detail = item.get("detail", "")
    whole = hashlib.sha256(detail.encode(errors="replace")).hexdigest()
    return {**item, "detail": cut_middle(detail), "basis": f"{whole} {item.get('basis', '')}"}
