"""What the model is told of a workspace. This runs before every turn, so it imports little and never walks the tree."""

from __future__ import annotations

import os

from cursord.toolbox.front_matter import items, split_front_matter
from cursord.toolbox.git import folders_down_to, git_state

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cursord.api.messages import ProjectContext, Rule, Skill, Subagent

INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")  # The first that a folder has.
PROJECT_HOMES = (".agents", ".claude", ".opencode", ".cursor")
USER_HOMES = (".agents", ".claude", ".config/opencode", ".cursor")
SKILL_FOLDERS, SUBAGENT_FOLDERS = ("skills", "skill"), ("agents", "agent")
MAX_FILE_BYTES = 64 << 10  # All of it goes into every prompt.
MAX_FILES = 200  # Of each kind in one folder.
LAYOUT_ENTRIES = 80
UNINTERESTING = frozenset({"node_modules", "__pycache__", "venv", "target", "dist", "build"})


def project_context(cwd: str) -> ProjectContext:
    folders = folders_down_to(os.path.realpath(cwd))
    system = os.uname()
    context: ProjectContext = {
        "os": f"{system.sysname.lower()} {system.release}",
        "shell": "bash",
        "timeZone": _time_zone(),
        "rules": [rule for folder in folders for rule in _rules(folder, folders[0])],
        "layout": _layout(cwd),
    }
    homes = list(_homes(folders))
    # By name, so that the nearest definition wins.
    context["skills"] = list({name: skill for home in homes for name, skill in _skills(*home)}.values())
    context["subagents"] = list({agent["name"]: agent for home in homes for agent in _subagents(*home)}.values())
    if git := git_state(folders[0]):
        context["git"] = git
    return context


def guidance_folders(cwd: str) -> list[str]:
    """Where the skills and rules are that the model is invited to read, although they may be outside `cwd`."""
    folders = folders_down_to(os.path.realpath(cwd))
    places = [(f"{folder}/.cursor/rules", folders[0]) for folder in folders]
    places += [
        (os.path.dirname(skill["path"]), bounds)
        for home, bounds in _homes(folders)
        for _, skill in _skills(home, bounds)
    ]
    # A repository's link must not open up another of its folders, so only the user's own links are followed.
    return [os.path.realpath(place) if bounds == "/" else place for place, bounds in places]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def _homes(folders: list[str]) -> Iterator[tuple[str, str]]:
    """Each folder that may hold skills and subagents, with the bounds that its links must keep to."""
    homes = [(os.path.expanduser(f"~/{name}"), "/") for name in USER_HOMES]
    homes += [(os.path.join(folder, name), folders[0]) for folder in folders for name in PROJECT_HOMES]
    return (home for home in homes if os.path.isdir(home[0]))


def _rules(folder: str, bounds: str) -> Iterator[Rule]:
    for name in INSTRUCTIONS:
        if content := _read(path := os.path.join(folder, name), bounds):
            yield {"path": path, "content": content}
            break
    for path in _files_under(os.path.join(folder, ".cursor/rules"), depth=3):
        fields, content = split_front_matter(_read(path, bounds))
        if not content:
            continue
        rule: Rule = {"path": path, "content": content}
        if fields and fields.get("alwaysApply") != "true":
            globs, description = items(fields.get("globs", "")), fields.get("description", "")
            rule |= {"globs": globs, "description": description, "manual": not globs and not description}
        yield rule


def _skills(home: str, bounds: str) -> Iterator[tuple[str, Skill]]:
    for folder in (path for name in SKILL_FOLDERS for path in _children(os.path.join(home, name))):
        fields, _ = split_front_matter(_read(path := os.path.join(folder, "SKILL.md"), bounds))
        if fields.get("description") and fields.get("disable-model-invocation") != "true":
            yield os.path.basename(folder), {"path": path, "description": fields["description"]}


def _subagents(home: str, bounds: str) -> Iterator[Subagent]:
    """A definition can make its subagent read-only. Whatever else it says of tools or permissions is ignored."""
    for path in (path for name in SUBAGENT_FOLDERS for path in _children(os.path.join(home, name))):
        fields, prompt = split_front_matter(_read(path, bounds))
        if fields.get("description") and prompt and fields.get("mode") != "primary":
            tools = set(items(fields.get("tools", "")))
            yield {
                "name": fields.get("name") or os.path.splitext(os.path.basename(path))[0],
                "description": fields["description"],
                "prompt": prompt,
                "path": path,
                "readOnly": fields.get("readonly") == "true"
                or (bool(tools) and tools <= {"Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch"}),
            }


def _read(path: str, bounds: str) -> str:
    """Empty unless, with links resolved, it is Markdown within bounds: a link must not bring in a key or a .env."""
    if not os.path.isfile(path):
        return ""
    real = os.path.realpath(path)
    if not is_within(real, bounds) or not real.endswith((".md", ".mdc")) or not os.access(real, os.R_OK):
        return ""
    with open(real, "rb") as file:
        text = file.read(MAX_FILE_BYTES).decode(errors="replace").removeprefix("\ufeff")
        return text + f"\n[The rest is in {path}.]" * bool(file.read(1))


def _children(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in sorted(filter(str.isprintable, os.listdir(folder)))[:MAX_FILES]]
    except OSError:
        return []


def _files_under(folder: str, depth: int) -> Iterator[str]:
    for path in _children(folder):
        if not os.path.isdir(path):
            yield path
        elif depth and not os.path.islink(path):
            yield from _files_under(path, depth - 1)


def _layout(cwd: str) -> list[str]:
    """The top level, and as much of the second as there is room for."""
    top = _visible(cwd, LAYOUT_ENTRIES)
    folders = [name for name in top if name.endswith("/") and name[:-1] not in UNINTERESTING]
    share = (LAYOUT_ENTRIES - len(top)) // max(len(folders), 1)
    return top + [name + child for name in folders if share for child in _visible(os.path.join(cwd, name), share)]


def _visible(folder: str, limit: int) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            sample = [entry for _, entry in zip(range(10 * LAYOUT_ENTRIES), entries, strict=False)]
            names = [entry.name + "/" * entry.is_dir(follow_symlinks=False) for entry in sample]
    except OSError:
        return []
    return sorted(name for name in names if name.isprintable() and not name.startswith("."))[:limit]


def _time_zone() -> str:
    return (
        os.environ.get("TZ") or os.path.realpath("/etc/localtime").partition("/zoneinfo")[2].partition("/")[2]
    ).lstrip(":")
