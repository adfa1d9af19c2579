"""oh-my-pi. Its plain read shortens lines and leaves out function bodies, so text is only ever read raw."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import ClassVar

from cursord.api.messages import Entry, Listing, Todo, ToolResult
from cursord.gateway.host import ClientHints, HostCall, HostCalls
from cursord.gateway.hosts.host_tools import Declined, unrecognised
from cursord.gateway.hosts.profile import (
    Page,
    Profile,
    Search,
    check_found,
    expect,
    folder_not_file,
    last_capture,
    listing_of,
    no_context,
    split_footer,
)

MORE = r"\[Showing lines \d+-\d+ of (\d{1,9})\. Use :(\d{1,9}) to continue\]"
ELIDED = r"\[Showing (?:lines 1-(\d{1,9}) and .*|.* elided.*|.*artifact://.*)\]"
REPEATED = r"\[You have received this identical output .*\]"
READ_ERROR = re.compile(r"Line \d+ is beyond end of file .*|E[A-Z]{3,}: .*|\[Cannot read .*\]")
HEADING = re.compile(r"(#+) (.+?)(?:#[0-9A-F]{4})?")
MATCH = re.compile(r"([ *]) *(\d{1,9})[|:](.*)")
CHILD = re.compile(r"^  - (.+?)(?:  .*)?$", re.MULTILINE)
EMPTY_FOLDER = "(empty directory)"
MISSING = r"Path ('.*' not found|not found: )"
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
LONGEST_TIMEOUT = 3600  # Seconds. It takes no more.
# What its search shows around a match, whatever is asked.
LINES_BEFORE = 1
LINES_AFTER = 3
# Where its search stops, and does not say so.
MATCHES_PER_FILE = 20
MATCHES_IN_ONE_FILE = 200


class Omp(Profile):
    """The profile of oh-my-pi."""

    name = "omp"
    newest_version = (18,)
    signatures: ClassVar = {
        "page": ("read", "path"),
        "ls": ("read", "path"),
        "write": ("write", "path", "content"),
        "edit": ("edit", "path", "old_string", "new_string"),
        "shell": ("bash", "command", "timeout", "cwd"),
        "grep": ("grep", "pattern", "path"),
        "glob": ("glob", "path"),
        "todos": ("todo", "op", "list"),
    }
    temporary_reminder = re.compile(r"<system-reminder>\nToday: ")
    comments_keep_alive = False

    def workspace(self, hints: ClientHints) -> str:
        parts = (part for part in hints.all_user_parts if part.startswith("<system-reminder>"))
        return last_capture(r"current working directory: '(/.*)'", parts)

    def page(self, path: str, first: int, count: int) -> HostCalls[Page]:
        if path.lower().endswith(IMAGE_SUFFIXES):
            return (yield from self._without_text(path))
        result = yield from self.tools.query("read", path=f"{path}:raw:{first}-{first + count - 1}")
        if first == 1 and not result.text:  # A binary file can read as empty too.
            return (yield from self._without_text(path))
        check_found(result, MISSING)
        if READ_ERROR.fullmatch(result.text):
            raise Declined(result.text)
        if _is_folder(result.text):
            raise folder_not_file()
        text, elided = split_footer(result.text, ELIDED)
        head = int(elided[1] or 0) if elided else 0
        if elided and not 0 < head <= text.count("\n") + 1:
            return Page(result.text, lossy=True)
        if elided:  # It kept 20 KB at each end, and would have let 50 KB through.
            return Page("\n".join([*text.split("\n")[:head], ""]), first + head, fits=2 * head)
        text, more = split_footer(text, MORE)
        text, _ = split_footer(text, REPEATED)
        if more and int(more[2]) != first + text.count("\n") + 1:
            raise unrecognised(result)
        return Page(f"{text}\n", int(more[2]), int(more[1])) if more else Page(text)

    def _without_text(self, path: str) -> HostCalls[Page]:
        result = yield from self.tools.query("read", path=path)
        check_found(result, MISSING)
        if result.text and not result.images:
            raise unrecognised(result)
        return Page(images=result.images)

    def write(self, path: str, content: str) -> HostCalls[None]:
        result = yield from self.tools.change("write", path=path, content=content)
        expect(result, r"(\[.*\]\n)?Successfully wrote ")

    def edit(self, path: str, old: str, new: str) -> HostCalls[None]:
        result = yield from self.tools.change("edit", path=path, old_string=old, new_string=new)
        expect(result, rf"\[.*{re.escape(posixpath.basename(path))}(#\w+)?\](\n|\Z)")

    def shell(self, command: str, cwd: str, timeout_ms: int, description: str) -> HostCalls[ToolResult]:
        seconds = min(math.ceil(timeout_ms / 1000), LONGEST_TIMEOUT) or LONGEST_TIMEOUT
        result = yield from self.tools.change("bash", command=command, timeout=seconds, cwd=cwd or None)
        text, elided = split_footer(result.text, r"\[.*\]")
        text, failure = split_footer(text, r"Command exited with code (\d{1,9})")
        text, finished = split_footer(text, r"Wall time: \S+ seconds")
        text = ("" if text == "(no output)" else text) + (f"\n{elided[0]}" if elided else "")
        if timed_out := re.match(r"\[Command timed out after .*\]\n?", text):
            return {"text": text[timed_out.end() :], "shell": {"timedOut": True}}
        if not finished:
            raise Declined(result.text, "UNKNOWN" if "Backgrounded as job" in result.text else "OTHER")
        return {"text": text, "shell": {"exitCode": int(failure[1]) if failure else 0}}

    def grep(self, search: Search) -> HostCalls[Listing]:
        if search.before > LINES_BEFORE or search.after > LINES_AFTER:
            raise no_context()
        where = _under(search.path, search.glob) if search.glob else search.path
        result = yield from self.tools.query("grep", pattern=search.pattern, path=where)
        check_found(result, MISSING)
        expect(result, r"No matches found|# |\[.*\]\n|[ *] *\d+[|:]")
        entries: list[Entry] = [
            {"path": path or search.path, "line": int(match[2]), "text": match[3], "context": match[1] == " "}
            for path, line in self._outline(result.text)
            if (match := MATCH.fullmatch(line))
        ]
        most = max(Counter(each["path"] for each in entries if not each["context"]).values(), default=0)
        stopped = most >= (MATCHES_PER_FILE if result.text.startswith("# ") else MATCHES_IN_ONE_FILE)
        footer = re.search(r"\n\n\[?Showing ", result.text)
        return {"entries": entries, "truncated": stopped or bool(footer)}

    def glob(self, pattern: str, path: str) -> HostCalls[Listing]:
        result = yield from self.tools.query("glob", path=_under(path, pattern))
        check_found(result, MISSING)
        text, footer = split_footer(result.text, r"\[.*\]")
        found = () if text == "No files found matching pattern" else self._outline(text)
        return listing_of((posixpath.join(folder or self.cwd, name) for folder, name in found), truncated=bool(footer))

    def ls(self, path: str) -> HostCalls[Listing]:
        result = yield from self.tools.query("read", path=path)
        check_found(result, MISSING)
        if not _is_folder(result.text):
            raise Declined("That is not a folder.")
        names = CHILD.findall(result.text)
        shown = [name for name in names if not name.startswith("…")]
        return listing_of(shown, truncated=shown != names or "\n\n[" in result.text)

    def todos(self, todos: Sequence[Todo]) -> HostCall | None:
        """The host's tool takes no statuses and starts on the first item, so it is given only what remains."""
        left = [
            todo.get("content", "")
            for status in ("in_progress", "pending")
            for todo in todos
            if todo.get("status", "pending") == status
        ]
        arguments = {"op": "init", "list": [{"phase": "Tasks", "items": left}]} if left else {"op": "rm"}
        return self.tools.make_call("todo", arguments, changes=False)

    def _outline(self, text: str) -> Iterator[tuple[str, str]]:
        """Each line, with the path that the headings above it spell."""
        headings: list[str] = []
        for line in filter(None, text.split("\n")):
            if heading := HEADING.fullmatch(line):
                headings[len(heading[1]) - 1 :] = [heading[2]]
            else:
                yield posixpath.normpath(posixpath.join(self.cwd, *headings)) if headings else "", line


def _is_folder(text: str) -> bool:
    return text == EMPTY_FOLDER or text.startswith(".\n  - ")


def _under(path: str, glob: str) -> str:
    """As in ripgrep, a glob with no slash matches at any depth."""
    return posixpath.join(path, glob if "/" in glob else f"**/{glob}")
