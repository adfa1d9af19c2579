"""The allow rule that a user may save from a question. It covers what was asked about, and has no wildcard."""

import os
from collections.abc import Callable

from cursord.api.paths import config_file
from cursord.toolbox.command_lines import NotPlain, split
from cursord.toolbox.globs import fold, is_within
from cursord.toolbox.protections import names_of

_PATTERN_CHARACTERS = frozenset("*?[]{}\\")


def naming(action: str, name: str) -> str:
    """The rule for exactly this file, host, tool or command. Empty if a rule would read the name as a pattern."""
    is_literal = name == name.strip() and name.isprintable() and _PATTERN_CHARACTERS.isdisjoint(name)
    return f"{action}({name})" if name and is_literal else ""


def for_command(line: str, part: str, suffices: Callable[[str], bool]) -> str:
    """The rule for the part of a line that no rule covers yet. Empty unless that alone would allow the line."""
    try:
        commands = split(line)
    except NotPlain:
        return ""
    # After a pipe, as in `... | sh`, the words do not say what runs. A rule for `cd` would carry the others along.
    is_offered = any(str(each) == part and each.before != "|" and each.words[:1] != ["cd"] for each in commands)
    return naming("shell", part) if is_offered and suffices(part) else ""


def can_be_saved(project: str) -> bool:
    """Not if the config is among the project's files, where a commit could carry or change the rule."""
    home = os.path.realpath(os.path.expanduser("~"))
    if is_within(home, project):
        return True
    return not any(is_within(fold(name), fold(project)) for name in names_of(os.path.abspath(config_file())))
