"""Putting the model's questions, plans, mode switches and requests for approval to the user."""

from collections.abc import Iterable, Iterator
from typing import Any, cast

from cursord.api.items import SKIPPED
from cursord.api.messages import Choice, InteractionAnswer, PlanArguments, Question
from cursord.api.plans import plan_markdown, save_plan
from cursord.api.text import unpadded
from cursord.cli.confirming import confirm
from cursord.cli.describing import Line
from cursord.cli.screen import Screen
from cursord.cli.terminal import one_line
from cursord.client import Job

_APPROVALS = {"web_search": "search the web for", "web_fetch": "fetch", "generate_image": "generate an image of"}


class InteractionDialogue:
    """Shows one interaction at the terminal, and turns what the user types into its answer."""

    def __init__(self, screen: Screen, job: Job) -> None:
        self._screen = screen
        self._job = job
        self._arguments: dict[str, Any] = job.call.get("arguments", {})

    def run(self, *, yes: bool) -> InteractionAnswer:
        match self._job.call["name"]:
            case "question":
                return self._question()
            case "plan":
                return self._plan(yes=yes)
            case "mode_switch":
                return self._mode_switch()
            case _:
                return {"approved": True} if yes else self._approval()

    def _question(self) -> InteractionAnswer:
        heading = [(one_line(self._arguments["title"]), "bold")] if self._arguments.get("title") else []
        choices = ask_questions(self._screen, heading, self._arguments.get("questions", []), self._job)
        return {"choices": choices} if choices else {"text": SKIPPED}

    def _plan(self, *, yes: bool) -> InteractionAnswer:
        plan = cast(PlanArguments, self._arguments)
        uri = save_plan(plan)
        lines = [(plan_markdown(plan).rstrip(), ""), (f"The plan is saved as {uri}", "dim")]
        if self._screen.interactive:
            return {**self._confirm(lines, "Carry it out? [y/N, or say what to change] "), "planUri": uri}
        self._screen.say(lines)
        return {"approved": yes, "planUri": uri}

    def _mode_switch(self) -> InteractionAnswer:
        why = one_line(self._arguments.get("explanation", ""))
        mode = one_line(self._arguments.get("mode", ""))
        return self._confirm([(f"The model asks for {mode} mode. {why}".strip(), "yellow")], "Switch? [y/N] ")

    def _approval(self) -> InteractionAnswer:
        action = self._arguments.get("action", "")
        what = f"Cursor would {_APPROVALS.get(action, action)}: {unpadded(self._arguments.get('subject', ''))}"
        return self._confirm([(what, "yellow")], "Allow? [y/N] ")

    def _confirm(self, lines: list[Line], question: str) -> InteractionAnswer:
        decision = confirm(self._screen, lines, question, self._job)
        return {"approved": True} if decision.allowed else {"text": decision.reason}


def ask_questions(screen: Screen, heading: list[Line], questions: Iterable[Question], job: Job) -> list[Choice]:
    """A choice for each question that the user does not skip."""
    choices = []
    for question in questions:
        numbers = "Numbers" if question.get("multiple") else "A number"
        hint = f"{numbers}, or your own words: " if question.get("options") else "Your answer: "
        if typed := screen.ask([*heading, *question_lines(question)], hint, job):
            choices.append(choice_of(question, typed))
        heading = []
    return choices


def question_lines(question: Question) -> Iterator[Line]:
    yield question.get("prompt", ""), "yellow"
    for number, option in enumerate(question.get("options", []), 1):
        yield f"  {number}. {one_line(option.get('label', ''))}", ""


def choice_of(question: Question, typed: str) -> Choice:
    """The options that `typed` gives by number or names by its label. Anything else is the user's own words."""
    options = question.get("options", [])
    offered = {str(number): option for number, option in enumerate(options, 1)}
    numbers = list(dict.fromkeys(typed.replace(",", " ").split()))
    if numbers and offered.keys() >= set(numbers) and (question.get("multiple") or len(numbers) == 1):
        picked = [offered[number] for number in numbers]
    else:
        picked = [option for option in options if option.get("label", "").casefold() == typed.casefold()][:1]
    if picked:
        return {"questionId": question.get("id", ""), "optionIds": [option.get("id", "") for option in picked]}
    return {"questionId": question.get("id", ""), "text": typed}
