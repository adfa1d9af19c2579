"""Keeping track of which instructions the model has been told, so that a change is stated once."""

from cursord.channels import instructions
from cursord.channels.setup import Setup
from cursord.sessions.state import digest


def digests(texts: tuple[str, str]) -> tuple[str, str]:
    return digest(texts[0]), digest(texts[1])


def changes(setup: Setup, known: tuple[str, str]) -> str:
    """A message that brings the model up to date. Empty if it has these instructions already."""
    compared = zip(instructions.SUBJECTS, instructions.standing(setup), known, strict=True)
    return "\n\n".join(
        instructions.replacement(subject, text) for subject, text, old in compared if digest(text) != old
    )
