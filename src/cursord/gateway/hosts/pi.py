"""pi. Its read gives a file's exact text, with a footer after it if there is more."""

import math
import posixpath
import re
import shlex
from typing import ClassVar

from cursord.api.messages import Entry, Listing, ToolResult
from cursord.gateway.host import ClientHints, HostCalls, HostResult
from cursord.gateway.hosts.host_tools import Declined, unrecognised
from cursord.gateway.hosts.profile import (
    Page,
    Profile,
    Search,
    check_found,
    expect,
    last_capture,
    listing_of,
    split_footer,
)

MORE = (
    r"\[(?:Showing lines \d+-\d+ of (?P<total>\d{1,9})(?: \(\S+ limit\))?|(?P<left>\d{1,9}) more lines in file)\."
    r" Use offset=(?P<following>\d{1,9}) to continue\.\]"
)
READ_ERROR = re.compile(r"E[A-Z]{3,}: .*|Offset \d+ is beyond end of file.*|Read image file .*\[image/.*\n.*")
LONG_LINE = re.compile(r"\[Line \d+ is \S+, exceeds \S+ limit\..*\]")
MATCH = re.compile(r"(.+?)([:-])(\d{1,9})\2 (.*)")
EMPTY = "(no tool output)"
MISSING = r"(ENOENT|Path not found): .*\Z"


class Pi(Profile):
    """The profile of pi."""

    name = "pi"
    newest_version = (1,)
    signatures: ClassVar = {
        "page": ("read", "path", "offset", "limit"),
        "write": ("write", "path", "content"),
        "edit": ("edit", "path", "edits"),
        "shell": ("bash", "command", "timeout"),
        "grep": ("grep", "pattern", "path", "glob", "context", "limit"),
        "glob": ("find", "pattern", "path"),
        "ls": ("ls", "path"),
    }
    hides_line_endings = False

    def workspace(self, hints: ClientHints) -> str:
        return last_capture(r"<cwd>\n(/.*)\n</cwd>", [hints.system])

    def page(self, path: str, first: int, count: int) -> HostCalls[Page]:
        result = yield from self.tools.query("read", path=path, offset=first, limit=count)
        check_found(result, MISSING)
        if result.images:
            return Page(images=result.images)
        if READ_ERROR.fullmatch(result.text):
            raise Declined(result.text)
        if LONG_LINE.fullmatch(result.text):
            return Page(result.text, lossy=True)
        text, more = split_footer(result.text, MORE)
        # A file can itself end in such a footer, but hardly in one that counts its lines correctly.
        if more and (following := int(more["following"])) == first + text.count("\n") + 1:
            return Page(f"{text}\n", following, int(more["total"] or following - 1 + int(more["left"])))
        return Page("" if result.text == EMPTY else result.text)

    def write(self, path: str, content: str) -> HostCalls[None]:
        expect((yield from self.tools.change("write", path=path, content=content)), "Successfully wrote ")

    def edit(self, path: str, old: str, new: str) -> HostCalls[None]:
        result = yield from self.tools.change("edit", path=path, edits=[{"oldText": old, "newText": new}])
        expect(result, "Successfully replaced ")

    def shell(self, command: str, cwd: str, timeout_ms: int, description: str) -> HostCalls[ToolResult]:
        if cwd not in ("", ".", self.cwd):
            command = f"cd -- {shlex.quote(cwd)} || exit\n{command}"
        result = yield from self.tools.change("bash", command=command, timeout=math.ceil(timeout_ms / 1000) or None)
        output, ending = split_footer(
            result.text, r"Command (?:exited with code (\d{1,9})|timed out after .*|(aborted))"
        )
        output = "" if output == "(no output)" else output
        if ending and ending[2]:
            raise Declined(result.text, "UNKNOWN")
        if ending and not ending[1]:
            return {"text": output, "shell": {"timedOut": True}}
        return {"text": output, "shell": {"exitCode": int(ending[1]) if ending else 0}}

    def grep(self, search: Search) -> HostCalls[Listing]:
        result = yield from self.tools.query(
            "grep",
            pattern=search.pattern,
            path=search.path,
            glob=search.glob or None,
            context=max(search.before, search.after) or None,
            limit=search.limit or None,
        )
        lines, truncated = _lines(result, "No matches found")
        entries: list[Entry] = []
        for line in lines:
            if not (match := MATCH.fullmatch(line)):
                raise unrecognised(result)
            # A file that was searched by itself is given by its bare name.
            path = search.path if match[1] == posixpath.basename(search.path) else posixpath.join(search.path, match[1])
            entries.append({"path": path, "line": int(match[3]), "text": match[4], "context": match[2] == "-"})
        return {"entries": entries, "truncated": truncated}

    def glob(self, pattern: str, path: str) -> HostCalls[Listing]:
        result = yield from self.tools.query("find", pattern=pattern, path=path)
        names, truncated = _lines(result, "No files found matching pattern")
        return listing_of((posixpath.join(path, name) for name in names if name[-1:] != "/"), truncated=truncated)

    def ls(self, path: str) -> HostCalls[Listing]:
        names, truncated = _lines((yield from self.tools.query("ls", path=path)), "(empty directory)")
        return listing_of(names, truncated=truncated)


def _lines(result: HostResult, nothing: str) -> tuple[list[str], bool]:
    check_found(result, MISSING)
    text, footer = split_footer(result.text, r"\[.*\]")
    if "\n\n" in text or re.match(r"(error|\[fd error\]|Not a directory|Cannot read directory): |fd is not ", text):
        raise unrecognised(result)
    return [] if text == nothing else text.split("\n"), bool(footer and "limit reached" in footer[0])
