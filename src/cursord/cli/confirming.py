"""Asking the user for a yes or a no, until the answer is clear."""

import re
from collections.abc import Iterable

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Session
from cursord.cli.describing import Line
from cursord.cli.screen import Screen, is_yes
from cursord.cli.terminal import one_line
from cursord.client import Job
from cursord.toolbox.requests import PermissionDecision, other_folder

_REFUSAL = re.compile(r"no?(?:[\s,.:;!]+(.*))?|", re.IGNORECASE | re.DOTALL)
# A sentence that opens like this may be meant as a yes, so it is not taken for a reason to refuse.
_AGREEING = re.compile(
    r"(y|yes|yeah|yep|yup|a|always|ok|okay|alright|all right|sure|of course|fine|good|great|allow|approved?|proceed"
    r"|continue|go (ahead|on|for it)|do it|please do|(looks|sounds|that'?s|that is) (good|fine|ok))\b",
    re.IGNORECASE,
)


def confirm(
    screen: Screen, lines: Iterable[Line], question: str, job: Job | None = None, *, may_remember: bool = False
) -> PermissionDecision:
    """Only y or a allows. A refusal is n, nothing, or a sentence that says why. Anything else is asked about again."""
    reason = ""
    while (answer := screen.ask(lines, question, job)) is not None:
        if is_yes(answer):
            return PermissionDecision(True)
        if may_remember and answer.lower() in ("a", "always"):
            return PermissionDecision(True, remember=True)
        if refusal := _REFUSAL.fullmatch(answer):
            return PermissionDecision(False, reason=refusal[1] or reason)
        if " " in answer and not _AGREEING.match(answer):
            screen.say([("Taken as a no.", "yellow")])
            return PermissionDecision(False, reason=answer)
        reason = "" if _AGREEING.match(answer) else answer
        lines = [(f'"{one_line(answer, 60)}" is not a clear answer. Type y for yes, or n for no.', "yellow")]
    return PermissionDecision(False)


def confirm_folder(screen: Screen, session: Session, cwd: str) -> None:
    """Raises OTHER_FOLDER unless the session works in `cwd`, or the user wants it to."""
    problem = other_folder(session, cwd)
    if problem and not confirm(screen, [(one_line(problem), "yellow")], "Go on? [y/N] ").allowed:
        raise CursordError(Code.OTHER_FOLDER, f"{problem} Go there, or add --any-folder.")
