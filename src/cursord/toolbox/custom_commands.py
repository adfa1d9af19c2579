"""The user's own slash commands: command files and skills, which turn `/name ARGUMENTS` into a message."""

from __future__ import annotations

import os
import re

from cursord.api.rules import always_applies
from cursord.api.text import well_formed
from cursord.toolbox.front_matter import FrontMatter
from cursord.toolbox.guidance import Guidance, first_line
from cursord.toolbox.protections import Protections

_CALL = r"(?s)\s*/(\S+)\s*(.*)"
_PLACEHOLDER = r"\$ARGUMENTS\[(\d{1,3})\]|\$ARGUMENTS\b|\$(\d)(?![.,]?\d)"
_WORD = r""""([^"]*)"(?!\S)|'([^']*)'(?!\S)|(\S+)"""
_MENTION = r"(?<!\S)@([\w.-]*\w)"


class CustomCommand:
    """A prompt that the user keeps in a file. Nothing in it is run, and its header grants nothing."""

    def __init__(self, path: str, header: FrontMatter, *, is_skill: bool) -> None:
        self.description = well_formed(header.text("description") or first_line(header.body))
        hint = re.search(r"(?m)^argument-hint: *(.*)", header.source)  # YAML would take its brackets for a list.
        self.hint = hint[1].strip("\"' ") if hint else ""
        """What its arguments are, if it says."""
        self._body = header.body
        if is_skill:
            folder = well_formed(os.path.dirname(path))
            self._body = (
                self._body.replace("${CLAUDE_SKILL_DIR}", folder) + f"\n\n(This skill's files are in {folder}.)"
            )

    def message(self, arguments: str) -> str:
        """The body with its placeholders filled in. Arguments that none of them takes follow it."""
        words = ["".join(forms) for forms in re.findall(_WORD, arguments)]
        # Claude Code counts `$N` from 0. Its earlier releases and other agents count from 1, and so have no `$0`.
        first = 0 if re.search(r"\$0(?![.,]?\d)|\$ARGUMENTS\[", self._body) else 1
        unused = set(range(len(words)))

        def fill(found: re.Match[str]) -> str:
            if found[0] == "$ARGUMENTS":
                unused.clear()
                return arguments
            index = int(found[1]) if found[1] else int(found[2]) - first
            unused.discard(index)
            return words[index] if 0 <= index < len(words) else found[0]

        text = re.sub(_PLACEHOLDER, fill, self._body)
        return f"{text}\n\n{arguments}" if unused else text


def custom_commands(cwd: str) -> dict[str, CustomCommand]:
    """The commands of a workspace, by their names without the slash. The nearest definition of a name wins.

    Raises BAD_CONFIG for a faulty config.toml.
    """
    return commands_in(Guidance(Protections(cwd)))


def commands_in(guidance: Guidance) -> dict[str, CustomCommand]:
    commands = {}
    for home, bounds in guidance.homes().items():
        for path in guidance.below(home, "commands", ".md", bounds):
            header = FrontMatter(guidance.read(path, bounds))
            name = os.path.relpath(path, home).partition("/")[2].removesuffix(".md")
            if header.body and name.upper() != "README":
                commands[_typeable(name)] = CustomCommand(path, header, is_skill=False)
        for name, (path, header) in guidance.skill_headers({home: bounds}).items():
            if header.body and ("userinvocable" not in header.fields or header.flag("userinvocable", if_unclear=True)):
                commands[_typeable(name)] = CustomCommand(path, header, is_skill=True)
    return dict(sorted(commands.items()))


def expand(text: str, cwd: str) -> str:
    """The message for what the user typed: a command's prompt for `/name`, and with the rules that `@name` asks for.

    Any other text comes back as it is. Raises BAD_CONFIG for a faulty config.toml.
    """
    call = re.fullmatch(_CALL, text)
    if call and (command := custom_commands(cwd).get(_typeable(call[1]))):
        text = command.message(call[2].rstrip())
    if not (mentions := set(re.findall(_MENTION, text))):
        return text
    for rule in Guidance(Protections(cwd)).rules():
        name = os.path.basename(rule["path"])
        if not always_applies(rule) and not mentions.isdisjoint((name, name.removesuffix(".mdc"))):
            text += f"\n\nFollow this rule, from {rule['path']}:\n{rule['content']}"
    return text


def _typeable(name: str) -> str:
    """A command in a subfolder is `folder:name`, and a name ends at a space."""
    return "-".join(well_formed(name).replace("/", ":").split())
