"""Matching shell commands against the user's rules.

The two directions err on opposite sides. A command is allowed only if all of it is understood, and it is denied if
the forbidden words appear anywhere in it.
"""

import itertools
import os
import re
import shlex
from collections.abc import Sequence
from fnmatch import fnmatchcase

MAX_ARGUMENTS = 200  # How far past a name a deny rule looks, so that the time stays linear.
# Words whose meaning is their spelling: no expansion, substitution, redirection, escape, comment or grouping.
_WORD = r"""(?:[\w@%+=:,./~^*?-]|'[^']*'|"[^"$`\\]*")++"""
_SIMPLE_COMMAND = re.compile(
    rf"\s*+({_WORD}(?:[ \t]++(?!2>){_WORD})*+)(?:[ \t]++2>(?:&1|/dev/null))?[ \t]*+(?:&&|\|\||[;|\n]|\Z)"
)
_END = ";"  # Stands for whatever ends one command of a list or pipeline.
_ENDS = re.compile(r"(?:[;|\n]|(?<!>)&(?!>))[\s;&|]*")
_BREAKS = re.compile(r"[\s&()`<>{}$]+")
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
    """Also behind `sudo`, `sh -c`, a path or quotes, and whatever options are added or arguments follow."""
    wanted, words = _loose_words(pattern.removesuffix(" *")), _loose_words(command)
    return bool(wanted) and any(
        _has_arguments(words[start + 1 : start + MAX_ARGUMENTS], wanted[1:])
        for start, word in enumerate(words)
        if fnmatchcase(word, wanted[0]) or fnmatchcase(os.path.basename(word), wanted[0])
    )


def _has_arguments(words: list[str], wanted: list[str]) -> bool:
    """The wanted options may be anywhere. The other words come first, but for options and their values."""
    if _END not in wanted and _END in words:
        words = words[: words.index(_END)]
    pending = [word for word in wanted if not word.startswith("-")]
    for before, word in itertools.pairwise(["", *words]):
        if pending and fnmatchcase(word, pending[0]):
            del pending[0]
        elif not word.startswith("-") and not before.startswith("-"):
            break
    options = (option for option in wanted if option.startswith("-"))
    return not pending and all(any(fnmatchcase(word, option) for word in words) for option in options)


def _fits(words: list[str], pattern: list[str]) -> bool:
    if pattern[-1:] == ["*"]:  # Any further arguments, or none.
        pattern, words = pattern[:-1], words[: len(pattern) - 1]
    return len(words) == len(pattern) and all(
        fnmatchcase(word, one) and word.split("/").count("..") <= one.split("/").count("..")
        for word, one in zip(words, pattern, strict=True)
    )


def _words(pattern: str) -> list[str]:
    return shlex.split(pattern) if re.fullmatch(rf"(?:{_WORD}\s*)+", pattern) else []


def _loose_words(text: str) -> list[str]:
    return _BREAKS.sub(" ", _ENDS.sub(f" {_END} ", _QUOTING.sub("", text))).strip(f" {_END}").split()
