"""Matching shell commands against the user's rules.

The two directions err on opposite sides. A command is allowed only if all of it is understood, and it is denied if
the forbidden words appear anywhere in it.
"""

import os
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

# Words whose meaning is their spelling: no expansion, substitution, redirection, escape, comment or grouping.
_WORD = r"""(?:[\w@%+=:,./~^*?-]|'[^']*'|"[^"$`\\]*")++"""
_SIMPLE_COMMAND = re.compile(
    rf"\s*+({_WORD}(?:[ \t]++(?!2>){_WORD})*+)(?:[ \t]++2>(?:&1|/dev/null))?[ \t]*+(?:&&|\|\||[;|\n]|\Z)"
)
_BREAKS = re.compile(r"[\s;&|()`<>{}$]+")
_QUOTING = re.compile(r"""\\\n|["'\\]""")


def allows(patterns: Sequence[str], command: str) -> bool:
    """Whether `command` is a list or pipeline of plain commands, each of which fits a pattern."""
    command, position = command.strip(), 0
    while simple := _SIMPLE_COMMAND.match(command, position):
        words = shlex.split(simple[1])
        if not any(_fits(words, _words(pattern)) for pattern in patterns):
            return False
        if (position := simple.end()) == len(command):
            return True
    return False


def denies(pattern: str, command: str) -> bool:
    """Also behind `sudo`, `sh -c`, a path or quotes, and whatever arguments follow."""
    wanted, words = _loose_words(pattern.removesuffix(" *")), _loose_words(command)
    return any(
        _fits([name, *words[start + 1 : start + len(wanted)]], wanted)
        for start, word in enumerate(words)
        for name in (word, os.path.basename(word))
    )


def _fits(words: list[str], pattern: list[str]) -> bool:
    if pattern[-1:] == ["*"]:  # Any further arguments, or none.
        pattern, words = pattern[:-1], words[: len(pattern) - 1]
    return len(words) == len(pattern) and all(map(fnmatchcase, words, pattern))


def _words(pattern: str) -> list[str]:
    return shlex.split(pattern) if re.fullmatch(rf"(?:{_WORD}\s*)+", pattern) else []


def _loose_words(text: str) -> list[str]:
    return _BREAKS.sub(" ", _QUOTING.sub("", text)).split()
