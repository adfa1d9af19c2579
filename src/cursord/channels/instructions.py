"""What the model is told ahead of a message, when what it knows from earlier may no longer hold."""

from cursord.channels import history
from cursord.channels.setup import Setup
from cursord.channels.tools.catalogue import catalogue_of
from cursord.channels.tools.context import guidance

SUBJECTS = ("instructions", "notes on your tools")


def standing(setup: Setup) -> tuple[str, str]:
    """The system prompt and the tool guidance. Cursor reads them once, when a conversation begins."""
    return setup.system, guidance(setup.cwd, setup.capabilities, catalogue_of(setup.tools))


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
