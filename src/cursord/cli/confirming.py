"""Asking the user for a yes or a no, until the answer is clear."""

import re
from collections.abc import Iterable

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Session
from cursord.cli.describing import Line
from cursord.cli.screen import Screen
from cursord.cli.terminal import is_yes, one_line
from cursord.client import Job
from cursord.toolbox.requests import PermissionDecision, PermissionRequest, other_folder

LINES_IN_VIEW = 10  # Below more than these, the title may have scrolled away, so it is given again.
_REFUSAL = re.compile(r"no?(?:[\s,.:;!]+(.*))?|", re.IGNORECASE | re.DOTALL)
# A sentence that opens like this may be meant as a yes, so it is not taken for a reason to refuse.
_AGREEING = re.compile(
    r"(y|yes|yeah|yep|yup|a|always|ok|okay|alright|all right|sure|of course|fine|good|great|allow|approved?|proceed"
    r"|continue|go (ahead|on|for it)|do it|please do|(looks|sounds|that'?s|that is) (good|fine|ok))\b",
    re.IGNORECASE,
)


def approve(screen: Screen, lines: list[Line], request: PermissionRequest, job: Job) -> PermissionDecision:
    """Ask about a request that `lines` show, its title first. Saves its standing rule if the user chooses that."""
    reminder = lines[:1] if len(lines) > LINES_IN_VIEW else []
    choices = [f"y: once. a: {one_line(request.scope)}, for this session. n: no. Space: say why not."]
    if request.rule:
        choices.append(f"s: save the rule {request.rule} in your config, for every session and project.")
    lines = [*lines, *reminder, *((choice, "dim") for choice in choices)]
    decision = confirm(screen, lines, "Allow? [y/a/N] ", job, keys="ynas" if request.rule else "yna")
    if not decision.saved:
        return decision
    from cursord.cli.config_edits import save_rule  # tomlkit is slow to import.

    try:
        screen.say([(f"Saved {request.rule} in {save_rule(request.rule)}.", "dim")])
    except CursordError as error:
        screen.say([(f"Allowed once. {error.message}", "yellow")])
        return PermissionDecision(True)
    return decision


def confirm(
    screen: Screen, lines: Iterable[Line], question: str, job: Job | None = None, *, keys: str = "yn"
) -> PermissionDecision:
    """As `decide`, with no answer taken for a no."""
    return decide(screen, lines, question, job, keys=keys) or PermissionDecision(False)


def decide(
    screen: Screen, lines: Iterable[Line], question: str, job: Job | None, *, keys: str
) -> PermissionDecision | None:
    """Only y, a or s allows. A refusal is n, or a sentence that says why. All else but silence is asked about again."""
    reason = ""
    while (answer := screen.ask(lines, question, job, keys)) is not None and (answer or reason):
        if is_yes(answer):
            return PermissionDecision(True)
        if "a" in keys and answer.lower() in ("a", "always"):
            return PermissionDecision(True, remember=True)
        if "s" in keys and answer.lower() == "s":
            return PermissionDecision(True, saved=True)
        if refusal := _REFUSAL.fullmatch(answer):
            return PermissionDecision(False, reason=refusal[1] or reason)
        if " " in answer and not _AGREEING.match(answer):
            screen.say([("Taken as a no.", "yellow")])
            return PermissionDecision(False, reason=answer)
        reason = "" if _AGREEING.match(answer) else answer
        lines = [(f'"{one_line(answer, 60)}" is not a clear answer. Type y for yes, or n for no.', "yellow")]
    return None


def confirm_folder(screen: Screen, session: Session, cwd: str) -> None:
    """Raises OTHER_FOLDER unless the session works in `cwd`, or the user wants it to."""
    problem = other_folder(session, cwd)
    if problem and not confirm(screen, [(one_line(problem), "yellow")], "Go on? [y/N] ").allowed:
        raise CursordError(Code.OTHER_FOLDER, f"{problem} Go there, or add --any-folder.")
