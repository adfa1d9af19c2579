"""Whether a deny rule covers a shell command. It does if the forbidden words appear anywhere in it."""

import fnmatch
import functools
import itertools
import os
import re
from collections.abc import Iterable

from cursord.toolbox.command_lines import NotPlain, split
from cursord.toolbox.globs import fold

MAX_ARGUMENTS = 200  # How far past a name a rule looks, so that the time stays linear.
SYNONYMS = {"--force": "-f", "--force-with-lease": "-f", "--recursive": "-r", "-R": "-r"}
# These run nothing that their arguments name, so `git commit -m "rm a"` is no use of `rm`.
TAKES_DATA = re.compile(r"(?:cat|grep|ls|rg|ruff|git (?:add|commit|diff|grep|log|rm|show))(?: |$)")
END = ";"  # Stands for whatever ends one command of a list or pipeline.
_ENDS = re.compile(r"(?:[;|\n]|(?<!>)&(?!>))[\s;&|]*")
_BREAKS = re.compile(r"[\s&()`<>{}$]+")
_QUOTING = re.compile(r"""\\\n|["'\\]""")
_SYNTAX = re.compile(r"[<>`(]")


def denies(pattern: str, command: str) -> bool:
    """Also behind `sudo`, `sh -c`, a path or quotes, however its options are spelled, and whatever is added."""
    if _SYNTAX.search(pattern):  # Its words alone would cover far more than the rule means.
        return fnmatch.fnmatchcase("".join(command.split()), f"*{''.join(pattern.split())}*")
    if not (wanted := loose_words(pattern.removesuffix(" *"))):
        return False
    words, programs = _outline(command)
    # A rule that starts with a wildcard is about any word, not only about programs.
    names = _places(words, range(len(words))) if wanted[0].startswith("*") else programs
    return any(
        _has_arguments(words[start + 1 : start + MAX_ARGUMENTS], wanted[1:])
        for name in fnmatch.filter(names, fold(wanted[0]))
        for start in names[name]
    )


def loose_words(text: str) -> list[str]:
    """All that could be a word, at any depth of quoting, with END between commands."""
    return _BREAKS.sub(" ", _ENDS.sub(f" {END} ", _QUOTING.sub("", text))).strip(f" {END}").split()


@functools.lru_cache(1)  # Every rule asks about the same command.
def _outline(command: str) -> tuple[list[str], dict[str, list[int]]]:
    """The command's words, and the places of those that may be run as programs."""
    try:
        parts = [(str(part), bool(TAKES_DATA.match(str(part)))) for part in split(command)]
    except NotPlain:
        parts = [(command, False)]
    words: list[str] = []
    starts: list[int] = []
    for text, takes_data in parts:
        more = loose_words(text)
        starts += range(len(words), len(words) + (1 if takes_data else len(more)))
        words += [*more, END]
    return words, _places(words, starts)


def _places(words: list[str], numbers: Iterable[int]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for number in numbers:
        for name in {words[number], os.path.basename(words[number])}:
            places.setdefault(fold(name), []).append(number)
    return places


def _is(word: str, wanted: str) -> bool:
    return fnmatch.fnmatchcase(fold(word), fold(wanted))


def _has_arguments(words: list[str], wanted: list[str]) -> bool:
    if END not in wanted and END in words:
        words = words[: words.index(END)]
    options = [word for word in wanted if word.startswith("-")]
    operands = [word for word in wanted if not word.startswith("-")]
    return _has_operands(words, operands) and all(_has_option(set(words), option) for option in options)


def _has_operands(words: list[str], wanted: list[str]) -> bool:
    """In order. A subcommand comes first, but for options and their values; a path may come later."""
    pending = wanted.copy()
    anywhere = False
    for before, word in itertools.pairwise(["", *words]):
        if not pending:
            break
        anywhere |= not re.fullmatch(r"\w[\w-]*", pending[0])
        if _is(word, pending[0]) or _is(word.rstrip("/"), pending[0].rstrip("/")):
            del pending[0]
        elif not anywhere and not word.startswith("-") and not before.startswith("-"):
            break
    return not pending


def _has_option(words: set[str], wanted: str) -> bool:
    if any(fnmatch.fnmatchcase(word, wanted) or word.startswith(f"{wanted}=") for word in words):
        return True
    wanted = wanted.rstrip("*")
    if re.fullmatch(r"-[a-zA-Z]{4,}", wanted):  # One option, such as find's -exec.
        return False
    flags = _flags(wanted)
    return bool(flags) and flags <= {flag for word in words for flag in _flags(word)}


def _flags(word: str) -> set[str]:
    """The short options that a word stands for: `-Rf` and `--recursive --force` both give -r and -f."""
    names = [f"-{letter}" for letter in word[1:]] if re.fullmatch(r"-[a-zA-Z]+", word) else [word.partition("=")[0]]
    return {SYNONYMS.get(name, name) for name in names if name in SYNONYMS or re.fullmatch(r"-[a-zA-Z]", name)}
