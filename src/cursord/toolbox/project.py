"""What the model is told of a workspace. This runs before every turn, so it imports little and never walks the tree."""

from __future__ import annotations

import itertools
import os
import threading

from cursord.api.text import as_utf8, well_formed
from cursord.toolbox.git import git_state
from cursord.toolbox.guidance import Guidance
from cursord.toolbox.protections import Protections, unclear_warning

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable

    from cursord.api.messages import ProjectContext

LAYOUT_ENTRIES = 80
MAX_PROBLEMS = 10  # That the model is told of.
UNINTERESTING = frozenset({"node_modules", "__pycache__", "venv", "target", "dist", "build"})


def project_context(cwd: str, warn: Callable[[str], None] = lambda _: None) -> ProjectContext:
    """`warn` hears of the settings and guidance that cannot be used. The model is told of the guidance too."""
    protections = Protections(cwd)
    context: ProjectContext = {}

    def add_git() -> None:
        if git := git_state(protections.folders[0], protections.shows):
            context["git"] = git

    waiting_for_git = threading.Thread(target=add_git)  # The files are read meanwhile.
    waiting_for_git.start()
    guidance = Guidance(protections)
    system = os.uname()
    context |= {
        "os": f"{system.sysname.lower()} {system.release}",
        "shell": "bash",
        "timeZone": _time_zone(),
        "rules": guidance.rules(),
        "layout": _layout(protections),
        "skills": guidance.skills(),
        "subagents": guidance.subagents(),
    }
    waiting_for_git.join()
    if guidance.problems:
        notice = "\n".join(["Some of the user's guidance could not be read:", *guidance.problems[:MAX_PROBLEMS]])
        context["rules"].append({"path": as_utf8(protections.folders[-1]), "content": as_utf8(notice)})
    for warning in (*map(unclear_warning, protections.unclear_rules), *protections.settings.hooks, *guidance.problems):
        warn(well_formed(warning))
    return context


def _layout(protections: Protections) -> list[str]:
    """The top level, and as much of the second as there is room for."""

    def visible(folder: str, limit: int) -> list[str]:
        path = os.path.join(protections.folders[-1], folder)
        shown = (folder + name for name in _names_in(path) if protections.shows(path + name))
        return list(itertools.islice(shown, limit))

    top = visible("", LAYOUT_ENTRIES)
    folders = [name for name in top if name.endswith("/") and name[:-1] not in UNINTERESTING]
    share = (LAYOUT_ENTRIES - len(top)) // max(len(folders), 1)
    return top + [name for folder in folders if share for name in visible(folder, share)]


def _names_in(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            sample = itertools.islice(entries, 10 * LAYOUT_ENTRIES)
            names = [entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in sample]
    except OSError:
        return []
    return sorted(name for name in names if name.isprintable() and not name.startswith("."))


def _time_zone() -> str:
    return (
        os.environ.get("TZ") or os.path.realpath("/etc/localtime").partition("/zoneinfo")[2].partition("/")[2]
    ).lstrip(":")
