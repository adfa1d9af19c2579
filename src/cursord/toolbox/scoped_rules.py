"""The guidance that applies only once work reaches a place: a subfolder's own, and rules and skills with globs."""

import os
import re
import threading
from collections.abc import Callable
from typing import NamedTuple

from cursord.api.messages import Rule
from cursord.api.text import well_formed
from cursord.toolbox.globs import glob_regex, is_within
from cursord.toolbox.guidance import Guidance
from cursord.toolbox.guidance_files import ANYWHERE, DEPENDENCY_FOLDERS, homes_in, user_homes
from cursord.toolbox.ignore_files import inherited
from cursord.toolbox.names import as_typed
from cursord.toolbox.protections import Protections


class _Scoped(NamedTuple):
    rule: Rule
    folder: str  # Its globs count from here.


class ScopedRules:
    """Finds the rules for a path. It reads each folder once, so make a new one for each turn.

    `warn` hears of the files that cannot be used.
    """

    def __init__(self, protections: Protections, warn: Callable[[str], None]) -> None:
        self._guidance = Guidance(protections)
        self._root = protections.folders[0]
        self._warn = warn
        self._by_folder: dict[str, list[_Scoped]] = {}
        self._reading = threading.Lock()

    def at(self, real: str) -> list[Rule]:
        """The rules for a file or folder, deepest last. A rule has its text, or else a description of it."""
        if not is_within(real, self._root):
            return []
        with self._reading:
            scoped = self._in_and_above(real if real == self._root or os.path.isdir(real) else os.path.dirname(real))
        return [_as_told(rule) for rule, folder in scoped if _matches(rule, os.path.relpath(real, folder))]

    def _in_and_above(self, folder: str) -> list[_Scoped]:
        if folder not in self._by_folder:
            above = [] if folder == self._root else self._in_and_above(os.path.dirname(folder))
            self._by_folder[folder] = above + [_Scoped(rule, folder) for rule in self._rules_of(folder)]
        return self._by_folder[folder]

    def _rules_of(self, folder: str) -> list[Rule]:
        guidance = self._guidance
        is_above_work = folder in guidance.folders
        if not is_above_work and not DEPENDENCY_FOLDERS.isdisjoint(os.path.relpath(folder, self._root).split("/")):
            return []
        guidance.problems.clear()
        homes = dict.fromkeys(homes_in(folder), self._root)
        rules = guidance.rules_in(folder)
        if folder == self._root:  # The user's own globs count from here.
            homes = dict.fromkeys(user_homes(), ANYWHERE) | homes
            rules = guidance.user_rules() + rules
        rules += guidance.skill_rules(homes)
        if is_above_work:  # The model was given the rest with the project.
            return [rule for rule in rules if rule.get("globs")]
        if rules and inherited(folder) is None:  # What git ignores is a download or a build, and not the user's word.
            return []
        for problem in guidance.problems:
            self._warn(well_formed(problem))
        return [rule for rule in rules if not rule.get("manual")]


def _matches(rule: Rule, path: str) -> bool:
    """The last glob that matches decides, and one that names a folder covers what is in it."""
    verdict = not rule.get("globs")
    for glob in rule.get("globs", []):
        pattern = re.sub("^/", "./", glob.removeprefix("!").rstrip("/"))
        try:
            if re.fullmatch(f"{glob_regex(as_typed(pattern))}(?s:/.*)?", as_typed(path)):
                verdict = not glob.startswith("!")
        except (ValueError, re.error):
            return True  # A rule too many does less harm than one too few.
    return verdict


def _as_told(rule: Rule) -> Rule:
    if "content" in rule and (rule.get("globs") or not rule.get("description")):
        return {"path": rule["path"], "content": rule["content"]}
    return {"path": rule["path"], "description": rule["description"]}
