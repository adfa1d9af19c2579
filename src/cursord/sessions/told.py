"""Keeping track of which instructions the model has been told, so that a change is stated once."""

import uuid

from cursord.api.messages import Rule
from cursord.channels import instructions
from cursord.channels.base import Features
from cursord.channels.setup import Setup
from cursord.sessions.state import SteeringMessage, TurnState, digest


def digests(texts: tuple[str, str]) -> tuple[str, str]:
    return digest(texts[0]), digest(texts[1])


def changes(setup: Setup, features: Features, known: tuple[str, str]) -> str:
    """A message that brings the model up to date. Empty if it has these instructions already."""
    compared = zip(instructions.SUBJECTS, instructions.standing(setup, features), known, strict=True)
    return "\n\n".join(
        instructions.replacement(subject, text) for subject, text, old in compared if digest(text) != old
    )


def new_rules(rules: list[Rule], state: TurnState) -> list[SteeringMessage]:
    """A message for each rule that the model lacks. Models distrust instructions that come inside a tool's result."""
    known = {*state.told_rules, *(steer.rule for steer in state.steers)}
    lacking = {key: rule for rule in rules if (key := _rule_digest(rule)) not in known}
    return [
        SteeringMessage(str(uuid.uuid4()), {"role": "user", "text": instructions.reached(rule)}, rule=key)
        for key, rule in lacking.items()
    ]


def rules_held(state: TurnState) -> list[str]:
    """The digests of the rules that the conversation has after this turn."""
    return [*state.told_rules, *(steer.rule for steer in state.steers if steer.rule and steer.held)]


def _rule_digest(rule: Rule) -> str:
    return digest([rule.get("path"), rule.get("content") or rule.get("description")])
