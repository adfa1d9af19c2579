"""The files and folders that a message names with `@`: finding one as it is typed, and attaching it."""

import itertools
import os
import re
import threading
import time
from collections.abc import Callable, Iterator

from cursord.api.attachments import MAX_IMAGE_BYTES, MAX_TEXT_BYTES, image_type
from cursord.client import Job
from cursord.toolbox.disk import open_regular
from cursord.toolbox.failures import ToolError
from cursord.toolbox.globs import is_within
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.search import list_files

FRESH_SECONDS = 5  # After which the files are listed again, in the background.
NAMES_LISTED = 200  # Of a folder's files.
# A terminal types the name of a dropped file in single quotes, or with backslashes.
_MENTION = re.compile(r"""(?<![^\s(])@(?:(["'])([^\n]+?)\1|((?:\\ |[^\s"])+))""")
UNFINISHED_MENTION = re.compile(r'(?<![^\s(])@(?:"([^"\n]*)|([^\s"]*))\Z')
_PUNCTUATION = ".,;:!?)'"
_SUFFIX = re.compile(r"(?:[:#]L?\d[-:L\d]{0,20}|'s)\Z")  # Line numbers, or a possessive.


def spelled(path: str) -> str:
    return f'@"{path}"' if " " in path else f"@{path}"


def mentioned(text: str, cwd: str) -> dict[str, str]:
    """The full path of each file, or folder of the workspace, that is named. Any other `@word` is only text."""
    files = {}
    for _, quoted, bare in _MENTION.findall(text):
        for name in (quoted,) if quoted else _readings(bare):
            path = os.path.join(cwd, os.path.expanduser(name))
            if os.path.isfile(path) or (name.strip(".") and _is_folder_in(cwd, path)):
                files[name] = path
                break
    return files


def read_mentioned(path: str, permissions: Permissions, *, typed: bool = True) -> bytes:
    """Raises ValueError, with the reason, for a file that cannot or must not be attached."""
    if why := permissions.why_withheld(path, typed=typed):
        raise ValueError(why)
    try:
        if os.path.isdir(path):
            return _listing(os.path.realpath(path), permissions)
        with open_regular(os.path.realpath(path)) as file:
            data = file.read(MAX_IMAGE_BYTES + 1)
    except (OSError, ToolError) as error:
        raise ValueError(getattr(error, "strerror", None) or error) from error
    limit = MAX_IMAGE_BYTES if image_type(data) else MAX_TEXT_BYTES
    if len(data) > limit:
        raise ValueError(f"it is over {limit >> 20} MiB")
    return data


class FileIndex:
    """The workspace's files, listed at first use. Any thread may search it."""

    def __init__(self, permissions: Callable[[], Permissions]) -> None:
        self._permissions = permissions
        self._paths: dict[str, str] | None = None  # Each with its form in lower case, the shallowest first.
        self._listed_at = 0.0
        self._listing = threading.Lock()

    def search(self, query: str) -> Iterator[str]:
        """The best matches first, without the files that could not be attached."""
        if self._paths is None:
            self._list()
        elif not self._listing.locked():
            threading.Thread(target=self._list, daemon=True).start()
        permissions = self._permissions()
        root = os.path.realpath(permissions.cwd)
        seen = set()
        for name in _ranked(self._paths or {}, query.lower().removeprefix("./")):
            path = os.path.join(root, name)
            # The first test is the quick one, for a protected folder of very many files.
            if name not in seen and permissions.protections.shows(path) and not permissions.why_withheld(path):
                seen.add(name)
                yield name

    def _list(self) -> None:
        with self._listing:
            if self._paths is not None and time.monotonic() - self._listed_at < FRESH_SECONDS:
                return
            try:
                found = [name for name in list_files(self._permissions().cwd, Job("", {})) if name.isprintable()]
            except (ToolError, OSError):  # A path that is typed in full is still attached.
                found = []
            self._paths = {name: name.lower() for name in sorted(found, key=lambda name: name.count("/"))}
            self._listed_at = time.monotonic()


def _readings(word: str) -> tuple[str, ...]:
    """The names that a word may stand for, the most literal first."""
    unescaped = re.sub(r"\\(.)", r"\1", word)
    unpunctuated = unescaped.rstrip(_PUNCTUATION)
    return word, unescaped, unpunctuated, _SUFFIX.sub("", unpunctuated)


def _is_folder_in(cwd: str, path: str) -> bool:
    return os.path.isdir(path) and is_within(os.path.realpath(path), os.path.realpath(cwd))


def _listing(folder: str, permissions: Permissions) -> bytes:
    found = sorted(filter(str.isprintable, list_files(folder, Job("", {}))), key=lambda name: (name.count("/"), name))
    shown = (name for name in found if permissions.protections.shows(os.path.join(folder, name)))
    names = list(itertools.islice(shown, NAMES_LISTED))
    more = [f"(Only the first {NAMES_LISTED} are listed.)"] if next(shown, None) else []
    return "\n".join(["A folder, which holds these files:", *names, *more]).encode()


def _ranked(paths: dict[str, str], query: str) -> Iterator[str]:
    """Those where a part starts with the query, then those that hold it, then those that have its letters in order."""
    holding = [name for name, lower in paths.items() if query in lower]
    scattered = re.compile("".join(f"[^{letter}]*+{letter}" for letter in map(re.escape, query)))
    return itertools.chain(
        (name for name in holding if paths[name].rpartition("/")[2].startswith(query)),
        (name for name in holding if f"/{query}" in f"/{paths[name]}"),
        holding,
        (name for name, lower in paths.items() if scattered.match(lower)),
    )
