"""The instructions, rules, skills and subagents of a project and of its user."""

from __future__ import annotations

import os
import re

from cursord.api.paths import config_file
from cursord.api.rules import always_applies
from cursord.api.text import as_utf8
from cursord.toolbox.front_matter import FrontMatter
from cursord.toolbox.globs import is_within
from cursord.toolbox.guidance_files import ANYWHERE, GuidanceFiles, user_homes

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping

    from cursord.api.messages import Rule, Skill, Subagent

INSTRUCTIONS = (".cursorrules", "AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
USER_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md")
# Other programs' names for tools, as subagent definitions spell them.
READING_TOOLS = frozenset({"read", "grep", "glob", "ls", "webfetch", "websearch"})
# A line that only imports the AGENTS.md beside it. Without the @, it is a link as git checks one out on Windows.
_IMPORT = r"(?m)^[ \t]*@?(?:\.\.?/)?AGENTS\.md[ \t]*$"


class Guidance(GuidanceFiles):
    """What the guidance files say. Each method reads them anew."""

    def rules(self) -> list[Rule]:
        """The rules in force, as a turn is to be given them."""
        return [self._for_the_workspace(rule) if always_applies(rule) else rule for rule in self.rules_in_force()]

    def rules_in_force(self) -> list[Rule]:
        """The user's and then the project's, from the git root down to the workspace. No text comes twice."""
        rules: dict[str, Rule] = {}
        for rule in [*self.user_rules(), *(rule for folder in self.folders for rule in self.rules_in(folder))]:
            rules.setdefault(rule["content"].strip() if always_applies(rule) else rule["path"], rule)
        return list(rules.values())

    def user_rules(self) -> list[Rule]:
        homes = [*user_homes(), os.path.dirname(config_file())]
        paths = [os.path.join(home, name) for home in homes for name in USER_INSTRUCTIONS]
        return [*self._instructions(paths, ANYWHERE), *self._rule_files(os.path.expanduser("~/.cursor"), ANYWHERE)]

    def rules_in(self, folder: str) -> list[Rule]:
        """The instructions and rules of one folder of the project."""
        paths = [os.path.join(folder, name) for name in INSTRUCTIONS]
        bounds = self.folders[0]
        return [*self._instructions(paths, bounds), *self._rule_files(os.path.join(folder, ".cursor"), bounds)]

    def skills(self) -> list[Skill]:
        """Those that the model is told of at once. One with `paths` waits until work reaches such a file."""
        offered = self.skill_rules(self.homes())
        return [{"path": rule["path"], "description": rule["description"]} for rule in offered if not rule["globs"]]

    def skill_rules(self, homes: Mapping[str, str]) -> list[Rule]:
        """The skills in these homes that the model may choose, each as a rule that has a description and no text."""
        skills: list[Rule] = []
        for path, header in self.skill_headers(homes).values():
            description = _description(header)
            if not header.flag("disablemodelinvocation", if_unclear=True) and description:
                globs = header.items("paths") or header.items("globs")
                skills.append({"path": as_utf8(path), "description": description, "globs": globs})
                self.report(path, header, "The rest of the skill is used")
            else:
                self.report(path, header, "The skill is left out")
        return skills

    def skill_headers(self, homes: Mapping[str, str]) -> dict[str, tuple[str, FrontMatter]]:
        """Each skill's path and header, by its name. The nearest definition of a name wins."""
        return {
            os.path.basename(os.path.dirname(path)): (path, FrontMatter(text))
            for home, bounds in homes.items()
            for path in self.skill_files(home, bounds)
            if (text := self.read(path, bounds))
        }

    def subagents(self) -> list[Subagent]:
        """A definition can make its subagent read-only. Nothing in it can grant a permission."""
        subagents: dict[str, Subagent] = {}
        for home, bounds in self.homes().items():
            for path in self.below(home, "agents", ".md", bounds):
                if subagent := self._subagent(path, bounds):
                    subagents[subagent["name"]] = subagent
        return list(subagents.values())

    def _subagent(self, path: str, bounds: str) -> Subagent | None:
        stem = os.path.splitext(os.path.basename(path))[0]
        if stem.upper() == "README" or not (text := self.read(path, bounds)):
            return None
        header = FrontMatter(text)
        if not header.body:
            header.faults.append("it has no prompt below its header")
            self.report(path, header, "The subagent is left out")
            return None
        is_note = not header.fields and os.path.basename(os.path.dirname(path)) not in ("agents", "agent")
        if is_note or header.text("mode") == "primary":
            return None
        subagent: Subagent = {
            "name": header.text("name") or as_utf8(stem),
            "description": header.text("description") or first_line(header.body),
            "prompt": header.body,
            "path": as_utf8(path),
            "readOnly": _is_read_only(header),
        }
        if model := _model_id(header.text("model")):
            subagent["model"] = model
        self.report(path, header, "The subagent is read-only")
        return subagent

    def _instructions(self, paths: list[str], bounds: str) -> list[Rule]:
        """People keep one text under several names, by a link, a copy or an import."""
        texts: dict[str, Rule] = {}
        for path in paths:
            content = self.read(path, bounds)
            if content and any(rule["path"].endswith("/AGENTS.md") for rule in texts.values()):
                content = re.sub(_IMPORT, "", content)
            if content.strip():
                texts.setdefault(content.strip(), {"path": as_utf8(path), "content": content})
        return list(texts.values())

    def _rule_files(self, home: str, bounds: str) -> Iterator[Rule]:
        for path in self.below(home, "rules", ".mdc", bounds):
            header = FrontMatter(self.read(path, bounds))
            if header.body:
                yield _rule(path, header)
                self.report(path, header, "It may not apply where it should")

    def _for_the_workspace(self, rule: Rule) -> Rule:
        """Cursor applies a rule that lies deeper in the workspace, as .claude/CLAUDE.md does, only to files there."""
        workspace = as_utf8(self.folders[-1])
        folder = os.path.dirname(rule["path"]).partition("/.cursor/rules")[0]
        if folder == workspace or not is_within(folder, workspace):
            return rule
        path = os.path.join(workspace, os.path.basename(rule["path"]))
        return {"path": path, "content": f"(This is the text of {rule['path']}.)\n{rule['content']}"}


def first_line(body: str) -> str:
    return body.partition("\n")[0].lstrip("# ")


def _model_id(written: str) -> str:
    """From Cursor's `name[effort=high,fast=false]`, or OpenCode's `provider/name`, to a name with suffixes."""
    name, bracket, rest = written.partition("[")
    if name.strip().lower() in ("", "inherit"):
        return ""
    suffixes = ["no-fast"] if bracket and not rest.strip("] ") else []  # Cursor's way to name the standard tier.
    for key, value in re.findall(r"(\w+) *= *([\w.-]+)", rest.lower()):
        if key == "fast":
            suffixes.append("fast" if value == "true" else "no-fast")
        elif key == "thinking":
            suffixes += [] if value == "true" else ["none"]
        else:
            suffixes.append(value if key == "context" else f"effort={value}")
    return "@".join([name.strip().rpartition("/")[2], *suffixes])


def _rule(path: str, header: FrontMatter) -> Rule:
    rule: Rule = {"path": as_utf8(path), "content": header.body}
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
    return header.text("description") or first_line(header.body)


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
