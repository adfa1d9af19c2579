"""What the user and the model are told of changes. Clients make each line safe to show."""

import os
import shlex

from cursord.api.messages import Session
from cursord.api.text import well_formed
from cursord.toolbox.undo.changesets import Changeset, Gap
from cursord.toolbox.undo.history import Effect, History
from cursord.toolbox.undo.versions import Change, is_folder

OPPOSITE = {"undo": "redo", "redo": "undo"}
NAMED_IN_A_LINE = 5
NAMED_IN_A_LIST = 100
NOTE_CHARACTERS = 10_000


def shown(path: str, folder: str) -> str:
    relative = os.path.relpath(path, folder)
    return well_formed(path if relative.startswith("../../") else relative).replace("\n", "\\n")


def subject(session: Session, turn: str = "") -> str:
    return f"turn {turn} of {session['session']}" if turn else f"the session {session['session']}"


def listed(paths: list[str], folder: str) -> str:
    names = ", ".join(shown(path, folder) for path in paths[:NAMED_IN_A_LINE])
    return names if len(paths) <= NAMED_IN_A_LINE else f"{names} and {len(paths) - NAMED_IN_A_LINE:,} more"


def changed_files(session: str, turn: str, cwd: str) -> str:
    """A line that names the files which the turn changed. Empty if it changed none. Raises OSError."""
    history = History(session, turn)
    paths = history.effect(history.in_force()).files
    count = "1 file" if len(paths) == 1 else f"{len(paths):,} files"
    folder = os.path.realpath(cwd)
    parts = [f"Changed {count}: {listed(paths, folder)}"] if paths else []
    if uncovered := history.uncovered_files():
        parts.append(f"Undo does not cover {listed(uncovered, folder)}")
    return ". ".join(parts)


def doubts(paths: list[str], effect: Effect, planned: list[Change], folder: str) -> list[str]:
    """The whole list, since it is what the user agrees to."""
    verbs = {change.path: _verb(change) for change in planned}
    lines = ["These changed while a command ran, which is no proof that the command changed them. Undo would:"]
    for path in paths:
        rival = f" (a command of {effect.unsure[path]} ran then too)" if effect.unsure[path] else ""
        lines.append(f"  {verbs.get(path, 'leave'):8}{shown(path, folder)}{rival}")
    return lines


def outcome(changeset: Changeset, session: Session, folder: str) -> list[str]:
    what = subject(session, changeset.turn)
    if not changeset.changes:
        return [f"No file had to be changed to {changeset.kind} {what}."]
    back = f"`cursord {OPPOSITE[changeset.kind]} {shlex.quote(session['session'])}` takes this back."
    return [f"{'Undid' if changeset.kind == 'undo' else 'Redid'} {what}. {back}", *_table(changeset.changes, folder)]


def note(changeset: Changeset, folder: str) -> str:
    """For the model, whose own record of the turn is now out of date."""
    whose = f"the changes to files that you made in turn {changeset.turn[1:]} of this conversation"
    if changeset.kind == "undo":
        opening = f"The user undid {whose}. Do not make them again unless you are asked to."
    else:
        opening = f"The user redid {whose}, which had been undone. They are in place again."
    table = "\n".join(_table(changeset.changes, folder))[:NOTE_CHARACTERS]
    return f"{opening}\n{table}\nRead such a file again before you rely on it."


def gaps(found: list[Gap], folder: str, heading: str) -> list[str]:
    names: dict[str, list[str]] = {}
    lines = []
    for gap in dict.fromkeys(found):
        if gap.is_of_file:
            names.setdefault(gap.why, []).append(gap.what)
        else:
            lines.append(f"{heading}: {gap.what}{f' ({gap.why})' if gap.why else ''}.")
    return [*(f"{heading}: {listed(paths, folder)} ({why})." for why, paths in names.items()), *lines]


def _table(changes: list[Change], folder: str) -> list[str]:
    files = [change for change in changes if not change.is_of_folder] or changes
    past = {"delete": "deleted", "create": "created", "change": "changed"}
    lines = [f"  {past[_verb(change)]:8}{shown(change.path, folder)}" for change in files[:NAMED_IN_A_LIST]]
    return lines if len(files) == len(lines) else [*lines, f"  and {len(files) - len(lines):,} more"]


def _verb(change: Change) -> str:
    if not change.after or (is_folder(change.after) and not change.is_of_folder):
        return "delete"
    return "change" if change.before else "create"
