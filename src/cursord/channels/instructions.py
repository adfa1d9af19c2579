"""What the model is told ahead of a message, when what it knows from earlier may no longer hold."""

import posixpath

from cursord.api import sdk
from cursord.api.messages import ProjectContext
from cursord.channels import history
from cursord.channels.setup import Setup
from cursord.channels.tools import functions
from cursord.channels.tools.catalogue import catalogue_of
from cursord.channels.tools.context import ToolContext, guidance

SUBJECTS = ("instructions", "notes on your tools")


def standing(setup: Setup) -> tuple[str, str]:
    """The system prompt and the tool guidance. Cursor reads them once, when a conversation begins."""
    if setup.channel == sdk.CHANNEL:
        return setup.system, functions.guidance(ToolContext.of(setup, "agent"))
    return setup.system, guidance(setup.cwd, setup.capabilities, catalogue_of(setup.tools))


def project_rules(project: ProjectContext) -> list[str]:
    """The text of the rules that always apply."""
    return [
        f"Rules from {posixpath.basename(rule.get('path', ''))}:\n{rule.get('content', '')}"
        for rule in project.get("rules", [])
        if not (rule.get("globs") or rule.get("description") or rule.get("manual"))
    ]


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
