"""Reading the plain part of bash: lists and pipelines of commands whose words mean what they spell.

This is deliberately no parser of all bash. A line is allowed only if the shell will read it exactly as we do, so
whatever the few patterns here do not cover is reported, never guessed at.
"""

import functools
import glob
import os
import re
from dataclasses import dataclass, field

_QUOTED = r"""'[^']*'|"(?:[^"$`\\]|\\[^$`\n])*\$?\""""
_TOKEN = re.compile(
    rf"""
      (?P<blank>[ \t]+(?:\\\n)*|(?<![^\s;&|])\#[^\n]*)
    | (?P<redirection>(?:[12]?>&[12]|(?:[12&]?>|<)[ \t]*/dev/null)(?=[ \t\n;|]|&&|\Z))
    | (?P<operator>&&|\|[|&]?|[;\n])
    | (?P<status>(?:"[\w :=-]*\$\?[\w :=-]*"|[\w:=-]*\$\?)(?=[\s;&|]|\Z))
    | (?P<word>(?>(?:[\w@%+=:,./~^*?-]|\[[\w.-]+\]|{_QUOTED})+)(?![<>]))
    """,
    re.VERBOSE,
)
_EXCERPT = re.compile(r"[^;|\n]{0,60}")


class NotPlain(Exception):
    """The line has syntax that we do not read. The exception's argument quotes it."""


@dataclass
class SimpleCommand:
    """One command of a list or pipeline."""

    before: str = ""
    """The operator that leads to it, if any."""
    spellings: list[str] = field(default_factory=list)
    """Its words, with their quotes."""
    redirected: bool = False

    def __str__(self) -> str:
        return " ".join(self.spellings)

    @functools.cached_property
    def words(self) -> list[str]:
        return [re.sub(_QUOTED, _unquoted, spelling) for spelling in self.spellings]

    @property
    def has_wildcards(self) -> bool:
        return any(map(_has_wildcard, self.spellings))

    def arguments(self, folder: str) -> list[str]:
        """The arguments, with `~` and wildcards expanded as they would be in that folder now."""
        expanded: list[str] = []
        for spelling, word in zip(self.spellings[1:], self.words[1:], strict=True):
            path = os.path.expanduser(word) if spelling.startswith("~") else word
            expanded += (_has_wildcard(spelling) and glob.glob(path, root_dir=folder)) or [path]
        return expanded


def split(line: str) -> list[SimpleCommand]:
    """Raises NotPlain at a substitution, variable, escape, group, `&` or redirection to a file."""
    parts = [SimpleCommand()]
    position = 0
    while position < len(line):
        token = _TOKEN.match(line, position)
        part = parts[-1]
        # To a shell that is not bash, `a &>/dev/null b` is two commands.
        if not token or (token["word"] and part.redirected) or (token["status"] and not _is_echo(part)):
            rest = _EXCERPT.findall(line[position:])[0]
            raise NotPlain(f"{part}{' ' * line[position - 1 : position].isspace()}{rest}".strip())
        if token["word"]:
            part.spellings.append(token["word"])
        elif token["status"]:
            part.spellings.append(token["status"].replace("$?", "0"))  # Any number is as harmless.
        elif token["redirection"]:
            part.redirected = True
        elif token["operator"] and (part.spellings or part.redirected or token["operator"] != "\n"):
            parts.append(SimpleCommand(token["operator"].replace("|&", "|")))
        position = token.end()
    return [part for part in parts if part.spellings or part.redirected]


def _is_echo(part: SimpleCommand) -> bool:
    return part.spellings[:1] == ["echo"] and not part.redirected


def _unquoted(quoted: re.Match[str]) -> str:
    text = quoted[0][1:-1]
    return text if quoted[0].startswith("'") else re.sub(r'\\(["\\])', r"\1", text)


def _has_wildcard(spelling: str) -> bool:
    return bool({"*", "?", "["} & set(re.sub(_QUOTED, "", spelling)))
