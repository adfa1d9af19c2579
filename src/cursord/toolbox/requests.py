"""What the user is asked, and what they answer."""

import os
from collections.abc import Callable
from dataclasses import dataclass

from cursord.api.messages import InteractionAnswer, Session
from cursord.client import Job
from cursord.toolbox.diffs import unified_diff


@dataclass(frozen=True)
class TextChange:
    """A text file before and after. None stands for no file."""

    path: str
    before: str | None
    after: str | None


@dataclass(frozen=True)
class PermissionRequest:
    """One action that the user is asked to allow."""

    title: str
    scope: str
    """What allowing it for the session would cover."""
    subject: str | TextChange = ""
    rule: str = ""
    """The narrowest allow rule that would cover it from now on. Empty if none may be offered."""
    basis: str = ""
    """What else an answer holds for, such as the state of the file. It is never shown."""

    @property
    def is_diff(self) -> bool:
        return isinstance(self.subject, TextChange)

    @property
    def detail(self) -> str:
        """The diff, command, URL or arguments."""
        if isinstance(self.subject, TextChange):
            return unified_diff(self.subject.before or "", self.subject.after or "")
        return self.subject


@dataclass(frozen=True)
class PermissionDecision:
    """The user's answer to a `PermissionRequest`."""

    allowed: bool
    remember: bool = False
    """Allow the request's whole scope for the session."""
    reason: str = ""
    """The user's reason for a refusal, which the model is told."""
    saved: bool = False
    """The request's rule is now in the user's config."""


Ask = Callable[[PermissionRequest, Job], PermissionDecision]
Dialogue = Callable[[Job], InteractionAnswer]


def other_folder(session: Session, cwd: str) -> str:
    """What the user must confirm before the session goes on in `cwd`. Empty if it works there already."""
    theirs = session.get("cwd", cwd)
    if os.path.realpath(theirs) == os.path.realpath(cwd):
        return ""
    return f"This session works in {theirs}, and you are in {cwd}."
