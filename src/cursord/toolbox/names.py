"""Finding a file by its name as a model types it."""

import contextlib
import functools
import os
import re
import unicodedata


def as_on_disk(path: str) -> str:
    """Give an absolute path the spelling that it has on the disk, wherever exactly one name looks the same."""
    return path if os.path.lexists(path) else functools.reduce(_find_in, path.split("/"), "/")


def _find_in(folder: str, name: str) -> str:
    alike = []
    if not os.path.lexists(os.path.join(folder, name)):
        typed = as_typed(name)
        with contextlib.suppress(OSError):
            alike = [other for other in os.listdir(folder) if as_typed(other) == typed]
    return os.path.join(folder, alike[0] if len(alike) == 1 else name)


def as_typed(name: str) -> str:
    """A Mac decomposes accents, and names a screenshot with a narrow space and, in French, a curly apostrophe.

    A byte that is not UTF-8 reaches the model as the replacement character.
    """
    if name.isascii():
        return name
    name = re.sub("[\ud800-\udfff\ufffd]+", "\ufffd", unicodedata.normalize("NFC", name))
    return re.sub(r"[^\S\x00-\x7f]", " ", name).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
