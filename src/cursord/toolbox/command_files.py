"""The files that a command plainly names. This catches a model's mistakes: a script or a variable gets round it."""

import glob
import os
import re
from collections.abc import Iterator
from typing import Literal

from cursord.toolbox.denied_commands import END, loose_words

MAX_WORDS = 10_000  # Of a command, that are looked up as files.
MATCHERS = frozenset({"awk", "grep", "rg", "sed"})  # Their first operand is a pattern or a script, not a file.
PRINTERS = MATCHERS | {"base64", "cat", "head", "less", "nl", "strings", "tail", "xxd"}
_REDIRECTS = "\0"  # Stands for `>`. No command can hold this character.
_REDIRECTION = re.compile(r">[>|]?(?!&)")

Use = Literal["read", "write", "other"]


def named_files(command: str, cwd: str) -> Iterator[tuple[str, Use]]:
    """Each existing path among its words, and whether it would be printed, redirected to, or neither."""
    words = loose_words(_REDIRECTION.sub(f" {_REDIRECTS} ", command.replace(_REDIRECTS, "")))[:MAX_WORDS]
    previous = END
    prints = False
    awaits_pattern = False
    for word in words:
        use: Use = "read" if prints else "other"
        if previous == _REDIRECTS:
            use = "write"
        elif word == END:
            prints = awaits_pattern = False
        elif awaits_pattern and not word.startswith("-"):
            use = "other"
            awaits_pattern = False
        elif not prints and os.path.basename(word) in PRINTERS:
            prints = True
            awaits_pattern = os.path.basename(word) in MATCHERS
        for path in _existing(word, cwd, expand=use == "read"):
            yield path, use if os.path.isfile(path) else "other"
            if previous == "cd":
                cwd = path
        previous = word


def _existing(word: str, cwd: str, *, expand: bool) -> list[str]:
    if word == _REDIRECTS:
        return []
    name = os.path.expanduser(word)
    # Only a name with a stem, such as `.env*`, is expanded. `.*` is as likely to be a piece of a quoted pattern.
    names = glob.glob(name, root_dir=cwd) if expand and re.fullmatch(r"[^*]*\w\*[^*/]*", name) else [name]
    return list(filter(os.path.lexists, (os.path.join(cwd, name) for name in names)))
