"""Path patterns, as permission rules and searches use them."""

import itertools
import os
import re
from collections.abc import Iterator

from cursord.toolbox.names import as_typed

MAX_ALTERNATIVES = 256  # Braces multiply, so a short pattern could stand for millions.
_BRACES = r"\{([^{}]*)\}"
_TOKEN = r"(?s)(?:\*\*/)+|\*+|\?|\[!?[^][/\\]+\]|\\?."
_TOO_MANY = f"it has over {MAX_ALTERNATIVES} alternatives"
_IN_NAME = "[^/]*"
_ANYTHING = ".*"
_FOLDERS = "(?:.*/)?"
_LAZY = {_IN_NAME: "[^/]*?", _ANYTHING: ".*?", _FOLDERS: "(?:.*?/)??"}


def alternatives(pattern: str) -> list[str]:
    """The patterns that `{a,b}` stands for. Raises ValueError if there are too many."""
    done: list[str] = []
    pending = [pattern]
    while pending:
        one = pending.pop()
        if braces := re.search(_BRACES, one):
            pending += [one[: braces.start()] + choice + one[braces.end() :] for choice in braces[1].split(",")]
        else:
            done.append(one)
        if len(done) + len(pending) > MAX_ALTERNATIVES:
            raise ValueError(_TOO_MANY)
    return done


def glob_regex(pattern: str) -> str:
    """A pattern with no slash matches a name at any depth; any other matches from the start of the path.

    Brackets may also stand for themselves, as they do in the route `app/[id]/page.tsx`.
    """
    patterns = alternatives(pattern)
    literal = [re.sub(r"(?s)(\\.)|\[", lambda found: found[1] or r"\[", one) for one in patterns if "[" in one]
    return f"(?:{_regex(patterns)}|{_regex(literal)})" if literal else _regex(patterns)


def braceless_regex(pattern: str) -> str:
    """As `glob_regex`, where braces are ordinary characters and brackets never are."""
    return _regex([pattern])


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(os.path.join(folder, ""))


def parent_of(path: str) -> str:
    """The folder that holds a full path, with a slash after it."""
    return path.rstrip("/").rpartition("/")[0] + "/"


def fold(name: str) -> str:
    """One spelling for all the names that a Mac, or a person, takes for the same file or program."""
    if not name.isascii():  # In a locale that is not UTF-8, Python holds the bytes of a name as surrogates.
        name = re.sub("[\udc80-\udcff]+", lambda run: os.fsencode(run[0]).decode(errors="replace"), name)
        name = as_typed(name)
    return name.lower().removeprefix("/system/volumes/data")


def split_at_wildcard(pattern: str) -> tuple[str, str]:
    """The folders before the first wildcard, and the rest."""
    start = os.path.dirname(re.split(r"[*?[{]", pattern)[0])
    return start, pattern[len(start) :].lstrip("/")


def _regex(patterns: list[str]) -> str:
    readings = list(itertools.islice(itertools.chain.from_iterable(map(_readings, patterns)), MAX_ALTERNATIVES + 1))
    if len(readings) > MAX_ALTERNATIVES:
        raise ValueError(_TOO_MANY)
    return "(?s:" + "|".join(map(_joined, readings)) + ")"


def _readings(pattern: str) -> Iterator[list[str]]:
    """The pattern as lists of expressions, in which each is a slash, a wildcard, or never matches a slash."""
    anchored = pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}"
    tokens = re.findall(_TOKEN, anchored)
    choices = [_choices(token, before) for before, token in itertools.pairwise(["/", *tokens])]
    return (list(itertools.chain.from_iterable(chosen)) for chosen in itertools.product(*choices))


def _choices(token: str, before: str) -> list[list[str]]:
    if token.startswith("**/"):
        return [[_FOLDERS]] if before.endswith("/") else [[], [_ANYTHING, "/"]]
    if token.startswith("*"):
        return [[_IN_NAME if token == "*" else _ANYTHING]]
    if token == "?":
        return [["[^/]"]]
    if token.startswith("[") and token.endswith("]"):
        members = token.replace("[!", "[^/", 1)
        return [[f"(?!/){members}"], ["/"]] if re.match(members, "/") else [[members]]
    return [[re.escape(token[-1])]]


def _joined(parts: list[str]) -> str:
    """One expression, whose time grows with the square of the path's length at worst.

    Where a later wildcard can take up the rest, an earlier one takes as little as it can, and is never tried again.
    The last of each kind stays free, for the end of the path and for what the caller adds.
    """
    done = []
    folders: list[str] = []  # Since the latest wildcard that crosses folders.
    name: list[str] = []  # Since the latest wildcard of any kind.
    for part in parts:
        if part in _LAZY:
            folders.append(_atomic(name))
            name = []
        if part in (_ANYTHING, _FOLDERS):
            done.append(_atomic(folders))
            folders = [part]
        else:
            name.append(part)
    return "".join([*done, *folders, *name])


def _atomic(parts: list[str]) -> str:
    joined = "".join(_LAZY.get(part, part) for part in parts)
    return f"(?>{joined})" if parts and parts[0] in _LAZY else joined
