"""The grep, glob and ls tools."""

import contextlib
import io
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Generator, Iterator
from fnmatch import fnmatchcase

from cursord.api import charsets
from cursord.api.messages import Entry, GlobArguments, GrepArguments, Listing, LsArguments, ToolResult
from cursord.api.text import as_utf8, unstyled
from cursord.client import Job
from cursord.toolbox.disk import open_regular, temporary_folder
from cursord.toolbox.failures import ToolError
from cursord.toolbox.git import work_tree_of
from cursord.toolbox.globs import alternatives, glob_regex, split_at_wildcard
from cursord.toolbox.ignore_files import inherited
from cursord.toolbox.names import as_typed
from cursord.toolbox.permissions import Permissions

MAX_ENTRIES = 2000  # More would crowd the conversation out of the model's window.
MAX_COLUMNS = 1000  # Where Cursor's own client cuts a line.
SEARCH_SECONDS = 60
_HIT = re.compile(r"(\./[^\0]*)(?:\0(\d+)(?:([:-])(.*))?)?", re.DOTALL)


class Search:
    """Searches the workspace, leaving out what the user has protected. Raises ToolError or OSError."""

    def __init__(self, permissions: Permissions) -> None:
        self._permissions = permissions

    def grep(self, arguments: GrepArguments, job: Job) -> ToolResult:
        if not arguments.get("pattern"):
            raise ToolError("Give a pattern to search for.")
        with contextlib.closing(self._entries(arguments, job)) as entries:
            return {"listing": _page(entries, int(arguments.get("offset", 0)), int(arguments.get("limit", 0)))}

    def glob(self, arguments: GlobArguments, job: Job) -> ToolResult:
        path = arguments.get("path", "")
        pattern = arguments.get("pattern", "")
        if pattern.startswith(("/", "~/", "../")):  # The folders before the first wildcard are where to look.
            start, rest = split_at_wildcard(pattern)
            path = os.path.join(path, os.path.expanduser(start))
            pattern = f"./{rest}"
        with contextlib.closing(self._entries({"path": path, "glob": pattern}, job)) as entries:
            return {"listing": _page(entries, 0, int(arguments.get("limit", 0)))}

    def ls(self, arguments: LsArguments, job: Job) -> ToolResult:
        folder = self._permissions.to_search("ls", arguments.get("path", ""), job)
        with os.scandir(folder) as found:
            names = sorted(
                entry.name + "/" * os.path.isdir(entry)
                for entry in found
                if not any(fnmatchcase(entry.name, pattern) for pattern in arguments.get("ignore", []))
            )
        hides = self._permissions.search_filter(arguments.get("path", ""), names_only=True)
        shown = (as_utf8(name) for name in names if not hides(name))
        return {"listing": _page(({"path": name} for name in shown), 0, int(arguments.get("limit", 0)))}

    def _entries(self, query: GrepArguments, job: Job) -> Generator[Entry, None, None]:
        is_grep = "pattern" in query
        real = self._permissions.to_search("grep" if is_grep else "glob", query.get("path", ""), job)
        hides = self._permissions.search_filter(query.get("path", ""), names_only=not is_grep)
        folder = real
        target = "./"
        if not os.path.isdir(real):
            open_regular(real).close()
            folder = os.path.dirname(real)
            target = f"./{os.path.basename(real)}"
        wanted, names = _glob_filter(query.get("glob", ""))
        shown = os.path.join(self._permissions.shown(folder), "").removeprefix("./")
        with contextlib.closing(_output(_command(query, names, folder, target), folder, job)) as lines:
            for hit in filter(None, map(_HIT.fullmatch, lines)):
                path = hit[1][2:]
                number, mark, text = hit.group(2, 3, 4)
                if not (wanted(path) or wanted(shown + path)) or (folder == real and hides(path)):
                    continue
                entry: Entry = {"path": as_utf8(shown + path)}
                if mark:
                    entry |= {"line": int(number), "text": _readable(os.fsencode(text)), "context": mark == "-"}
                elif query.get("outputMode") == "count":
                    entry["count"] = int(number)
                yield entry


def list_files(folder: str, job: Job) -> Iterator[str]:
    """The files below a folder that git does not ignore, protected ones included. Raises ToolError."""
    return (line.removeprefix("./") for line in _output(_command({}, [], folder, "./"), folder, job))


def _readable(line: bytes) -> str:
    encoding = "utf-8" if line.isascii() else charsets.encoding_of(io.BytesIO(line))
    return unstyled(charsets.decode(line, encoding).removeprefix("\ufeff"))


def _page(entries: Iterator[Entry], offset: int, limit: int) -> Listing:
    limit = min(limit or MAX_ENTRIES, MAX_ENTRIES)
    page = list(itertools.islice(entries, offset, offset + limit + 1))
    return {"entries": page[:limit], "truncated": len(page) > limit}


def _glob_filter(glob: str) -> tuple[Callable[[str], bool], list[str]]:
    """A test for paths, and patterns for file names that let the searcher skip most of what would fail it.

    The glob is not left to ripgrep, which would let it override .gitignore.
    """
    excludes = glob.startswith("!")
    pattern = as_typed(glob.removeprefix("!")) or "**"
    try:
        regex = re.compile(glob_regex(pattern))
    except (ValueError, re.error) as error:
        raise ToolError(f"The glob is not valid: {error}.") from None
    if excludes:
        return lambda path: not regex.fullmatch(as_typed(path)), []
    names = [os.path.basename(one) for one in alternatives(pattern)]
    plain = all(re.fullmatch(r"\*?[\w.-]+\*?", name, re.ASCII) for name in names)
    return lambda path: bool(regex.fullmatch(as_typed(path))), names if plain else []


def _command(query: GrepArguments, names: list[str], folder: str, target: str) -> list[str]:
    """Ripgrep, or else our own scanner, which prints the same. As a process, it too can be stopped at any moment."""
    # Ripgrep would miss an accented letter in a file that is read as Latin-1.
    if not (ripgrep := shutil.which("rg")) or re.search(r"[\xa0-\xff]", query.get("pattern", "")):
        # -P keeps the workspace, which is the current folder, out of the import path.
        return [sys.executable, "-P", "-m", "cursord.toolbox.scanner", json.dumps([query, names, target, MAX_COLUMNS])]
    flags = ["--no-config", "--no-messages", "--hidden", "--glob=!.git", "--glob=!*\n*", "--sort=path"]
    flags += _ignore_flags(folder)
    if kind := query.get("fileType"):
        flags.append(f"--type={kind}")
    elif names:
        flags += [*(f"--type-add=wanted:{name}" for name in names), "--type=wanted"]
    if "pattern" not in query:
        return [os.path.abspath(ripgrep), *flags, "--files", target]
    flags += ["--null", "--with-filename", "--crlf", f"--regexp={query['pattern']}"]
    flags += ["--ignore-case"] * query.get("ignoreCase", False) + ["--fixed-strings"] * query.get("literal", False)
    flags += ["--multiline", "--multiline-dotall"] * query.get("multiline", False)
    match query.get("outputMode"):
        case "files_with_matches":
            flags += ["--count", "--max-count=1"]
        case "count":
            flags += ["--count"]
        case _:
            flags += ["--line-number", "--no-heading", f"--max-columns={MAX_COLUMNS}", "--max-columns-preview"]
            flags += [f"--{side}-context={int(lines)}" for side, lines in _context(query).items() if lines]
    return [os.path.abspath(ripgrep), *flags, target]


def _ignore_flags(folder: str) -> list[str]:
    """As with git, no .gitignore above the repository counts. Unlike with git, one counts outside a repository."""
    if not (root := work_tree_of(folder)):
        return ["--no-require-git", "--no-ignore-parent"]
    if root != folder and inherited(folder) is None:  # A folder that is asked for by name is searched.
        return ["--no-ignore-parent", "--no-ignore-global", "--no-ignore-exclude"]
    return []


def _context(query: GrepArguments) -> dict[str, int]:
    return {"before": query.get("before", 0), "after": query.get("after", 0)}


def _output(command: list[str], cwd: str, job: Job) -> Generator[str, None, None]:
    if any("\0" in argument for argument in command):
        raise ToolError("A pattern cannot contain a NUL character.")
    with (
        tempfile.TemporaryFile(dir=temporary_folder()) as errors,
        subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors) as process,
    ):
        assert process.stdout
        deadline = threading.Timer(SEARCH_SECONDS, process.kill)
        deadline.daemon = True
        deadline.start()
        job.on_stop(process.kill)
        try:
            yield from (os.fsdecode(line.rstrip(b"\r\n")) for line in process.stdout)
            status = process.wait()
        finally:
            deadline.cancel()
            process.kill()
        if status < 0:
            raise ToolError(f"The search was stopped; it may take {SEARCH_SECONDS} s. Narrow its path or pattern.")
        errors.seek(0)
        if status > 1 and (complaint := errors.read(2000).decode(errors="replace").strip()):
            raise ToolError(complaint)
