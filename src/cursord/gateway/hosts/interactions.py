"""Asking the user, through the host's own dialogues."""

from collections.abc import Sequence

from cursord.api.messages import (
    ApprovalArguments,
    Choice,
    InteractionAnswer,
    ModeSwitchArguments,
    PlanArguments,
    Question,
    QuestionArguments,
)
from cursord.gateway.host import HostCalls
from cursord.gateway.hosts import files
from cursord.gateway.hosts.host_tools import Declined, unrecognised
from cursord.gateway.hosts.profile import Profile, expect

HEADER_LENGTH = 30  # The most that OpenCode's dialogue shows.
WEB_TOOLS = {"web_search": ("websearch", "web_search"), "web_fetch": ("webfetch",)}
REQUESTS = {
    "web_search": "Let Cursor search the web for this?",
    "web_fetch": "Let Cursor fetch this page?",
    "generate_image": "Let Cursor generate this image?",
}


def question(host: Profile, arguments: QuestionArguments) -> HostCalls[InteractionAnswer]:
    choices = yield from _ask(host, arguments.get("title", "Question"), arguments.get("questions", ()))
    return {"choices": choices}


def plan(host: Profile, arguments: PlanArguments) -> HostCalls[InteractionAnswer]:
    """The host's dialogue only points to a file, so the plan is written there first."""
    yield from files.write(host, {"path": host.plan_file, "content": arguments.get("markdown", "")})
    try:
        return (yield from mode_switch(host, {"mode": "agent"}))
    except Declined as reason:
        raise Declined(f"The plan was not approved. Ask the user what to change. ({reason})") from None


def mode_switch(host: Profile, arguments: ModeSwitchArguments) -> HostCalls[InteractionAnswer]:
    method = {"plan": "enter_plan", "agent": "leave_plan"}.get(arguments.get("mode", ""), "")
    if not host.can(method):
        raise Declined("Only the user can switch to that mode, in the host. Ask them to, or go on as you are.")
    expect((yield from host.tools.change(host.signatures[method][0])), "User (approved|confirmed)")
    return {"approved": True}


def approval(host: Profile, arguments: ApprovalArguments) -> HostCalls[InteractionAnswer]:
    action = arguments.get("action", "")
    if own := host.tools.among(*WEB_TOOLS.get(action, ())):  # The user's permissions govern that one.
        raise Declined(f"Use the host's own {own[0]} tool instead.")
    if host.can("question") and action in REQUESTS:
        asked: Question = {
            "prompt": f"{REQUESTS[action]} {arguments.get('subject', '')}",
            "options": [{"id": "yes", "label": "Yes"}, {"id": "no", "label": "No"}],
        }
        choices = yield from _ask(host, "Permission", [asked])
        return {"approved": [choice["optionIds"] for choice in choices] == [["yes"]]}
    # An image sends nothing to a third party, and saving it is still subject to the host's permissions.
    if action == "generate_image" and host.mode == "agent" and host.can("shell"):
        return {"approved": True}
    raise Declined("That needs the user's approval, and this host cannot ask for it. Go on without it.")


def _ask(host: Profile, title: str, questions: Sequence[Question]) -> HostCalls[list[Choice]]:
    forms = [
        {
            "question": each.get("prompt", ""),
            "header": title[:HEADER_LENGTH],
            "options": [{"label": option.get("label", ""), "description": ""} for option in each.get("options", ())],
            "multiple": each.get("multiple", False),
        }
        for each in questions
    ]
    result = yield from host.tools.query("question", questions=forms)
    # The answers come as "QUESTION"="ANSWER", in order, and with nothing escaped.
    answers = []
    rest = result.text
    for form in reversed(forms):
        rest, found, answer = rest.rpartition(f'"{form["question"]}"="')
        if not found:
            raise unrecognised(result)
        answers.append(answer.rpartition('"')[0])
    answered = zip(questions, reversed(answers), strict=True)
    return [_choice(each, answer) for each, answer in answered if answer != "Unanswered"]


def _choice(asked: Question, answer: str) -> Choice:
    """Labels are joined by commas, and may hold commas. Whatever is not a label was typed by the user."""
    rest = f", {answer}, "
    chosen = []
    for option in sorted(asked.get("options", ()), key=lambda option: -len(option.get("label", ""))):
        label = option.get("label", "")
        if answer == label or (asked.get("multiple") and f", {label}, " in rest):
            rest = rest.replace(f", {label}, ", ", ", 1)
            chosen.append(option.get("id", ""))
    return {"questionId": asked.get("id", ""), "optionIds": chosen, "text": rest[2:-2]}
