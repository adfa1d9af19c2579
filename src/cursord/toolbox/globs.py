"""Path patterns, as permission rules and searches use them."""

import os
import re

from cursord.toolbox.names import as_typed

MAX_ALTERNATIVES = 256  # Braces multiply, so a short pattern could stand for millions.
_BRACES = r"\{([^{}]*)\}"
_TOKEN = r"(?s)(?:\*\*/)+|\*+|\?|\[!?[^][/\\]+\]|\\?."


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
            raise ValueError(f"it has over {MAX_ALTERNATIVES} alternatives")
    return done


def glob_regex(pattern: str) -> str:
    """A pattern with no slash matches a name at any depth; any other matches from the start of the path."""
    return "(?s:" + "|".join(braceless_regex(one) for one in alternatives(pattern)) + ")"


def braceless_regex(pattern: str) -> str:
    """As `glob_regex`, where braces are ordinary characters."""
    anchored = pattern.removeprefix("./") if "/" in pattern else f"**/{pattern}"
    return "".join(map(_translate, re.findall(_TOKEN, anchored)))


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


def _translate(token: str) -> str:
    if token.startswith("*"):
        return "(?:.*/)?" if token.endswith("/") else "[^/]*" if token == "*" else ".*"
    if token == "?":
        return "[^/]"
    if token.startswith("[") and token.endswith("]"):
        return token.replace("[!", "[^/", 1)
    return re.escape(token[-1])
