"""Putting the model's questions, plans, mode switches and requests for approval to the user."""

from typing import Any, cast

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
        choices = []
        heading = [(one_line(self._arguments["title"]), "bold")] if self._arguments.get("title") else []
        for question in self._arguments.get("questions", []):
            if choice := self._choose(heading, question):
                choices.append(choice)
            heading = []
        return {"choices": choices} if choices else {"text": "The user skipped the question. Use your own judgement."}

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

    def _choose(self, heading: list[Line], question: Question) -> Choice | None:
        offered = {str(number): option for number, option in enumerate(question.get("options", []), 1)}
        lines = [*heading, (question.get("prompt", ""), "yellow")]
        lines += [(f"  {number}. {one_line(option.get('label', ''))}", "") for number, option in offered.items()]
        multiple = question.get("multiple", False)
        hint = f"{'Numbers' if multiple else 'A number'}, or your own words: " if offered else "Your answer: "
        if not (answer := self._screen.ask(lines, hint, self._job)):
            return None
        numbers = list(dict.fromkeys(answer.replace(",", " ").split()))
        if numbers and offered.keys() >= set(numbers) and (multiple or len(numbers) == 1):
            return {"questionId": question.get("id", ""), "optionIds": [offered[n].get("id", "") for n in numbers]}
        return {"questionId": question.get("id", ""), "text": answer}
