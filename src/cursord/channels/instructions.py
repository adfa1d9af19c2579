"""What the model is told ahead of a message, when what it knows from earlier may no longer hold."""

import posixpath

from cursord.api.messages import ProjectContext, Rule
from cursord.api.rules import always_applies
from cursord.channels import history
from cursord.channels.base import Features
from cursord.channels.setup import Setup
from cursord.channels.tools import functions
from cursord.channels.tools.catalogue import catalogue_of
from cursord.channels.tools.context import ToolContext, guidance

SUBJECTS = ("instructions", "notes on your tools")


def standing(setup: Setup, features: Features) -> tuple[str, str]:
    """The system prompt and the tool guidance. Cursor reads them once, when a conversation begins."""
    if features.function_guidance:
        return setup.system, functions.guidance(ToolContext.of(setup, "agent"))
    return setup.system, guidance(setup.cwd, setup.capabilities, catalogue_of(setup.tools))


def project_rules(project: ProjectContext) -> list[str]:
    """The text of the rules that always apply."""
    return [
        f"Rules from {posixpath.basename(rule.get('path', ''))}:\n{rule.get('content', '')}"
        for rule in filter(always_applies, project.get("rules", []))
    ]


def files_to_consult(project: ProjectContext) -> str:
    """The skills and conditional rules, for a channel on which Cursor does not list them. Empty if there are none."""
    uses = {skill.get("path"): skill.get("description") for skill in project.get("skills", [])}
    for rule in project.get("rules", []):
        globs = ", ".join(rule.get("globs", []))
        uses[rule.get("path")] = f"For files that match {globs}." if globs else rule.get("description")
    lines = [f"- {path}: {use}" for path, use in uses.items() if use]
    return "\n".join(["Read one of these files when it applies to the task:", *lines]) if lines else ""


def reached(rule: Rule) -> str:
    """A rule for a part of the project that the work has just reached."""
    opening = "Your work has reached a part of the project with guidance of its own. This is no new request."
    if "content" not in rule:
        return note(f"{opening} Read {rule.get('path')} if it applies to the task: {rule.get('description')}")
    scope = "For the files that it covers, it wins over more general rules."
    return note(f"{opening} Follow {rule.get('path')}. {scope}\n{rule['content']}")


def replacement(subject: str, text: str) -> str:
    return note(f"From now on, these are your {subject}, in place of any earlier ones.\n{text or '(none)'}")


def note(text: str) -> str:
    return f"<instructions>\n{history.escape(text)}\n</instructions>"


def unanswered(text: str) -> str:
    """A message whose turn came to nothing, which the model must not take for a request."""
    warning = (
        "(Background: I sent this earlier, but that turn was cut off. Act on it only if what follows asks for that.)"
    )
    return f"{warning}\n<user>\n{history.escape(text)}\n</user>"
