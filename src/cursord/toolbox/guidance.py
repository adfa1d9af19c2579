"""The instructions, rules, skills and subagents of a project and of its user."""

from __future__ import annotations

import os
import re

from cursord.api.charsets import text_of
from cursord.toolbox.front_matter import FrontMatter
from cursord.toolbox.git import printable
from cursord.toolbox.globs import is_within
from cursord.toolbox.protections import names_of

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator

    from cursord.api.messages import Rule, Skill, Subagent
    from cursord.toolbox.protections import Protections

INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")  # Only the first one that a folder has is read.
PROJECT_HOMES = (".agents", ".claude", ".opencode", ".cursor")
USER_HOMES = (".agents", ".claude", ".config/opencode", ".cursor")
SKILL_FOLDERS = ("skills", "skill")
SUBAGENT_FOLDERS = ("agents", "agent")
# Other programs' names for tools, as subagent definitions spell them.
READING_TOOLS = frozenset({"read", "grep", "glob", "ls", "webfetch", "websearch"})
MAX_FILE_BYTES = 64 << 10  # All of it goes into every prompt.
MAX_FILES = 200  # Of each kind in one folder.


class Guidance:
    """Reads the files that guide the model. What it leaves out or has to guess goes into `problems`."""

    def __init__(self, protections: Protections) -> None:
        self.problems: list[str] = []
        self._protections = protections
        self._folders = protections.folders
        self.rules = list(self._rules())
        self.skills = self._skills()
        self.subagents = self._subagents()

    def _rules(self) -> Iterator[Rule]:
        for folder in self._folders:
            for name in INSTRUCTIONS:
                path = os.path.join(folder, name)
                if content := self._read(path, self._folders[0]):
                    yield {"path": printable(path), "content": content}
                    break
            for path in self._files_under(os.path.join(folder, ".cursor/rules"), depth=3):
                header = FrontMatter(self._read(path, self._folders[0]))
                if header.body:
                    yield _rule(path, header)
                    self._report(path, header, "It may not apply where it should")

    def _skills(self) -> list[Skill]:
        skills: dict[str, Skill] = {}  # By name, so that the nearest definition wins.
        for folder, bounds in self._members(SKILL_FOLDERS):
            path = os.path.join(folder, "SKILL.md")
            if not (text := self._read(path, bounds)):
                continue
            header = FrontMatter(text)
            description = _description(header)
            if not header.flag("disablemodelinvocation", if_unclear=True) and description:
                skills[os.path.basename(folder)] = {"path": printable(path), "description": description}
                self._report(path, header, "The rest of the skill is used")
            else:
                self._report(path, header, "The skill is left out")
        return list(skills.values())

    def _subagents(self) -> list[Subagent]:
        """A definition can make its subagent read-only. Nothing in it can grant a permission."""
        subagents: dict[str, Subagent] = {}
        for path, bounds in self._members(SUBAGENT_FOLDERS):
            stem = os.path.splitext(os.path.basename(path))[0]
            if stem.upper() == "README" or not (text := self._read(path, bounds)):
                continue
            header = FrontMatter(text)
            if not (description := _description(header)) or not header.body:
                header.faults = header.faults or ["it has no prompt below its header"]
                self._report(path, header, "The subagent is left out")
            elif header.text("mode") != "primary":
                name = header.text("name") or stem
                subagents[name] = {
                    "name": name,
                    "description": description,
                    "prompt": header.body,
                    "path": printable(path),
                    "readOnly": _is_read_only(header),
                }
                self._report(path, header, "The subagent is read-only")
        return list(subagents.values())

    def _report(self, path: str, header: FrontMatter, outcome: str) -> None:
        if header.faults:
            self.problems.append(f"{path}: {header.faults[0]}. {outcome}.")

    def _read(self, path: str, bounds: str) -> str:
        """Empty unless, with links resolved, it is Markdown within bounds: a link must not bring in a key or a .env."""
        if not path.endswith((".md", ".mdc")) or not os.path.lexists(path):
            return ""
        names = names_of(path)
        real = names[-1]
        if self._protections.denial(names):
            return ""
        if not os.path.isfile(real) or not is_within(real, bounds) or not real.endswith((".md", ".mdc")):
            self.problems.append(f"{path} is left out: it does not lead to a Markdown file in the project.")
            return ""
        try:
            with open(real, "rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            self.problems.append(f"{path} is left out: {error.strerror}.")
            return ""
        text = text_of(data[:MAX_FILE_BYTES])
        if "\0" in text or ("\ufffd" in text[:-1] and "\ufffd".encode() not in data):
            self.problems.append(f"{path} is not UTF-8, so some of its characters are lost. Save it as UTF-8.")
        if len(data) > MAX_FILE_BYTES:
            return f"{text}\n[The rest is in {printable(path)}.]"
        return text

    def _members(self, kinds: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        for home, bounds in _homes(self._folders).items():
            yield from ((path, bounds) for kind in kinds for path in self._children(os.path.join(home, kind)))

    def _children(self, folder: str) -> list[str]:
        try:
            names = sorted(name for name in os.listdir(folder) if not name.startswith("."))
        except OSError:
            return []
        if len(names) > MAX_FILES:
            self.problems.append(f"Only the first {MAX_FILES} entries of {folder} are used.")
        return [os.path.join(folder, name) for name in names[:MAX_FILES]]

    def _files_under(self, folder: str, depth: int) -> Iterator[str]:
        for path in self._children(folder):
            if not os.path.isdir(path):
                yield path
            elif depth and not os.path.islink(path):
                yield from self._files_under(path, depth - 1)


def guidance_folders(folders: list[str]) -> list[str]:
    """Where the skills and rules are that the model is invited to read. They may be outside the workspace."""
    import glob

    places = [os.path.join(folder, ".cursor/rules") for folder in folders]
    for home, bounds in _homes(folders).items():
        skills = (path for kind in SKILL_FOLDERS for path in glob.glob(f"{glob.escape(home)}/{kind}/*/SKILL.md"))
        # A repository's link must not open up another of its folders, so only the user's own links are followed.
        places += [os.path.realpath(place) if bounds == "/" else place for place in map(os.path.dirname, skills)]
    return places


def _homes(folders: list[str]) -> dict[str, str]:
    """Each folder that may hold skills and subagents, nearest last, with the bounds that its links must keep to."""
    homes = {os.path.expanduser(f"~/{name}"): "/" for name in USER_HOMES}
    for folder in folders:
        for name in PROJECT_HOMES:
            homes.setdefault(os.path.join(folder, name), folders[0])
    return {home: bounds for home, bounds in homes.items() if os.path.isdir(home)}


def _rule(path: str, header: FrontMatter) -> Rule:
    rule: Rule = {"path": printable(path), "content": header.body}
    if header.fields and not header.flag("alwaysapply", if_unclear=True):
        globs = header.items("globs")
        description = header.text("description")
        rule |= {"globs": globs, "description": description, "manual": not globs and not description}
    return rule


def _description(header: FrontMatter) -> str:
    """The header's description, or else the first line of the body."""
    if not header.fields:
        header.faults.append("it has no header with a `description`")
        return ""
    return header.text("description") or header.body.partition("\n")[0].lstrip("# ")


def _is_read_only(header: FrontMatter) -> bool:
    """Whether the header makes the subagent read-only, or is too unclear to tell."""
    if "readonly" not in header.fields and re.search(r"(?im)^\W*read.?only\W*[:=]", header.source):
        header.faults.append("`readonly` is not a field of its own")
    tools = {tool.lower() for tool in header.items("tools")}
    switches = header.table("tools") | header.table("permission")  # As OpenCode has them.
    denied = {tool.lower() for tool in header.items("disallowedtools")}
    denied |= {tool for tool, value in switches.items() if str(value).lower() in ("false", "deny")}
    return (
        header.flag("readonly", if_unclear=True)
        or bool(header.faults)
        or (bool(tools) and tools <= READING_TOOLS)
        or not denied.isdisjoint({"write", "edit"})
        or header.text("permissionmode") == "plan"
    )
