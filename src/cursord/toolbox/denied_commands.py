"""Whether a deny rule covers a shell command. It does if the forbidden words appear anywhere in it."""

import itertools
import os
import re
from fnmatch import fnmatchcase

from cursord.toolbox.globs import fold

MAX_ARGUMENTS = 200  # How far past a name a rule looks, so that the time stays linear.
SYNONYMS = {"--force": "-f", "--force-with-lease": "-f", "--recursive": "-r", "-R": "-r"}
END = ";"  # Stands for whatever ends one command of a list or pipeline.
_ENDS = re.compile(r"(?:[;|\n]|(?<!>)&(?!>))[\s;&|]*")
_BREAKS = re.compile(r"[\s&()`<>{}$]+")
_QUOTING = re.compile(r"""\\\n|["'\\]""")
_SYNTAX = re.compile(r"[<>`(]")


def denies(pattern: str, command: str) -> bool:
    """Also behind `sudo`, `sh -c`, a path or quotes, however its options are spelled, and whatever is added."""
    if _SYNTAX.search(pattern):  # Its words alone would cover far more than the rule means.
        return fnmatchcase("".join(command.split()), f"*{''.join(pattern.split())}*")
    wanted, words = loose_words(pattern.removesuffix(" *")), loose_words(command)
    return bool(wanted) and any(
        _has_arguments(words[start + 1 : start + MAX_ARGUMENTS], wanted[1:])
        for start, word in enumerate(words)
        if _is(word, wanted[0]) or _is(os.path.basename(word), wanted[0])
    )


def loose_words(text: str) -> list[str]:
    """All that could be a word, at any depth of quoting, with END between commands."""
    return _BREAKS.sub(" ", _ENDS.sub(f" {END} ", _QUOTING.sub("", text))).strip(f" {END}").split()


def _is(word: str, wanted: str) -> bool:
    return fnmatchcase(fold(word), fold(wanted))


def _has_arguments(words: list[str], wanted: list[str]) -> bool:
    if END not in wanted and END in words:
        words = words[: words.index(END)]
    options = [word for word in wanted if word.startswith("-")]
    operands = [word for word in wanted if not word.startswith("-")]
    return _has_operands(words, operands) and all(_has_option(words, option) for option in options)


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


def _has_option(words: list[str], wanted: str) -> bool:
    if any(fnmatchcase(word, wanted) or word.startswith(f"{wanted}=") for word in words):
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
