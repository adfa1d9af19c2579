"""What a snapshot asks of git. Git writes nothing here, and runs none of the repository's programs."""

import contextlib
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from cursord.toolbox import git
from cursord.toolbox.git import GitFailed
from cursord.toolbox.undo.versions import Version, default_mode

SECONDS = 30
MAX_PATHSPECS = 200  # Git tries each against every path.
SUBMODULE = "160000"
_EVERY_CHANGE = {"core.trustctime": "true", "core.checkStat": "default", "core.useReplaceRefs": "false"}
# With none of these attributes, git stores a file's own bytes, or at most drops its carriage returns.
_UNFILTERED = ":(exclude,attr:!filter !ident !working-tree-encoding)"


class Differences(NamedTuple):
    """How the work tree differs from the index. Paths are relative to the root, with no slash at the end."""

    dirty: dict[str, Version | None]  # Files whose status is not the index's, and what the index has for them.
    untracked: set[str]
    folders: set[str]  # Untracked ones.
    ignored: set[str]  # What is ignored within those folders.
    nested: set[str]  # Other repositories, which git does not look into.


class Repository:
    """A work tree, seen against a private copy of its index, so that a commit or a checkout moves nothing.

    Only `scope` is looked at. Every method raises GitFailed.
    """

    def __init__(self, root: str, scope: str, index: str) -> None:
        self.root = root
        self._scope = [f":(literal){scope}"] if scope else []
        self._index = index
        self.read_settings()

    def read_settings(self) -> None:
        """Do this after every command, which may have named a new filter."""
        self._overrides: dict[str, str] = {}
        self.settings = git.parse_config(self._text("config", "--list", "--null"))
        self._overrides = git.harmless(self.settings) | _EVERY_CHANGE

    def own_path(self, name: str) -> str:
        """Where git keeps the file, which for a linked work tree is one of two folders."""
        return os.path.join(self.root, self._text("rev-parse", "--git-path", name, index="").removesuffix("\n"))

    def copy_index(self) -> int:
        """Returns its size. It keeps its time, by which git knows what was changed too soon after it to show."""
        try:
            with open(self.own_path("index"), "rb") as source, open(self._index, "wb") as target:
                shutil.copyfileobj(source, target)
                status = os.fstat(source.fileno())
        except FileNotFoundError:  # Nothing has been added yet.
            return 0
        os.utime(self._index, ns=(status.st_atime_ns, status.st_mtime_ns))
        return status.st_size

    def head(self) -> str:
        with contextlib.suppress(GitFailed):  # There is no commit yet.
            return self._text("rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
        return ""

    def list_changes(self, *, dirty: bool) -> Differences:
        with ThreadPoolExecutor(1) as pool:
            stale = pool.submit(self._dirty if dirty else dict)
            others = self._others("--directory", "--", *self._scope)
        files, folders = _by_slash(others)
        return self.look_into(Differences(stale.result(), files, set(), set(), set()), folders)

    def look_into(self, listing: Differences, folders: set[str]) -> Differences:
        """Add what these untracked folders hold."""
        if not folders:
            return listing
        if len(folders) <= MAX_PATHSPECS:
            within = [f":(literal){folder}/" for folder in folders]
            index = f"{self._index}.none"  # Nothing in them is tracked, and a large index is slow to read.
        else:
            within = self._scope
            index = self._index
        files, nested = _by_slash(self._others("--", *within, index=index))
        ignored = self._others("--ignored", "--directory", "--", *within, index=index)
        listing.untracked.update(files)
        listing.nested.update(nested)
        listing.ignored.update(name.removesuffix("/") for name in ignored)
        closed = listing.ignored | nested
        for top in folders:
            listing.folders.update(self._folders_in(top, closed))
        return listing

    def tracked(self) -> dict[str, Version | None]:
        """What the index has for each file. None for a submodule, and for a file with a conflict."""
        entries = (entry.split("\t", 1) for entry in self._entries("ls-files", "--stage", *self._scope))
        return {name: _version(*facts.split()[:2]) if facts.endswith(" 0") else None for facts, name in entries}

    def unreliable(self) -> set[str]:
        """The files whose bytes the index does not vouch for: a filter alters them, or git is told to overlook them."""
        listing = "\0" + self._text("ls-files", "-z", "-v", *self._scope)
        names = set(re.findall(r"\0[a-zS] ([^\0]*)", listing))
        ends = (found.end() - 1 for found in re.finditer(r"/\.gitattributes\0", listing))
        nested = [listing[listing.rindex("\0", 0, end) + len("\0H ") : end] for end in ends]
        own = os.path.expanduser(self.settings.get("core.attributesfile") or git.user_file("attributes"))
        files = [".gitattributes", *nested, own, self.own_path("info/attributes")]
        if any(_names_filter(os.path.join(self.root, file)) for file in files):  # Asking is slow in a large index.
            names.update(self._entries("ls-files", *self._scope, _UNFILTERED))
        return names

    def indexed_sizes(self, names: Collection[str]) -> dict[str, int]:
        """The size that each file had on disk, which is not its blob's if git converted it."""
        within = [f":(literal){name}" for name in names] if len(names) <= MAX_PATHSPECS else self._scope
        listing = self._text("ls-files", "-z", "--debug", "--", *within)
        return {name: int(size) for name, size in re.findall(r"([^\0]*)\0[^\0]*? size: (\d+).*\n", listing)}

    def sizes(self, digests: Iterable[str]) -> list[int]:
        """Of each blob, or -1 if the repository lacks it."""
        asked = "".join(f"{digest}\n" for digest in digests).encode()
        lines = self._run("cat-file", "--batch-check=%(objectsize)", "--buffer", given=asked).splitlines()
        return [int(line) if line.isdigit() else -1 for line in lines]

    def blobs(self, digests: list[str]) -> Iterator[bytes | None]:
        output = self._run("cat-file", "--batch", "--buffer", given="".join(f"{each}\n" for each in digests).encode())
        end = 0
        for _ in digests:
            start = output.index(b"\n", end) + 1
            size = output[end:start].split()[-1]
            end = start + int(size) + 1 if size.isdigit() else start
            yield output[start : end - 1] if size.isdigit() else None

    def _dirty(self) -> dict[str, Version | None]:
        """Unlike `git status`, this goes by a file's status alone, and so reports a change that a filter would hide."""
        fields = self._entries("diff-files", "--raw", "--no-abbrev", "--ignore-submodules=all", "--", *self._scope)
        pairs = zip((facts[1:].split() for facts in fields[::2]), fields[1::2], strict=True)
        return {name: _version(facts[0], facts[2]) for facts, name in pairs}

    def _folders_in(self, top: str, closed: set[str]) -> Iterator[str]:
        yield top
        if top not in closed:
            with contextlib.suppress(OSError), os.scandir(os.path.join(self.root, top)) as entries:
                below = [f"{top}/{entry.name}" for entry in entries if entry.is_dir(follow_symlinks=False)]
                for folder in below:
                    yield from self._folders_in(folder, closed)

    def _others(self, *arguments: str, index: str | None = None) -> list[str]:
        return self._entries("ls-files", "--others", "--exclude-standard", *arguments, index=index)

    def _entries(self, command: str, *arguments: str, index: str | None = None) -> list[str]:
        return self._text(command, "-z", *arguments, index=index).split("\0")[:-1]

    def _text(self, *arguments: str, index: str | None = None) -> str:
        return os.fsdecode(self._run(*arguments, index=index))

    def _run(self, *arguments: str, index: str | None = None, given: bytes = b"") -> bytes:
        command, environment = git.invocation(self.root, self._overrides, f"--work-tree={self.root}", *arguments)
        environment["GIT_CEILING_DIRECTORIES"] = os.path.dirname(self.root)
        if index != "":
            environment["GIT_INDEX_FILE"] = index or self._index
        # In a session of its own, so that Ctrl-C does not end the look at what a cancelled command did.
        ran = git.run(command, environment, given=given, seconds=SECONDS, own_session=True)
        if ran.returncode:
            raise GitFailed("git said " + os.fsdecode(ran.stderr).partition("\n")[0])
        return ran.stdout


def _names_filter(attributes_file: str) -> bool:
    if not (os.path.isfile(attributes_file) and os.access(attributes_file, os.R_OK)):
        return False
    with open(attributes_file, "rb") as file:
        return bool(re.search(rb"\s(filter=|ident|working-tree-encoding=)", file.read()))


def _by_slash(names: list[str]) -> tuple[set[str], set[str]]:
    """The files, and the folders."""
    return {name for name in names if not name.endswith("/")}, {name[:-1] for name in names if name.endswith("/")}


def _version(mode: str, digest: str) -> Version | None:
    if mode == SUBMODULE or not digest.strip("0"):
        return None
    if mode == "120000":
        return Version("link", 0, digest)
    return Version("file", default_mode(executable=mode == "100755"), digest)
