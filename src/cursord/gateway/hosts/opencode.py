"""OpenCode, and Kilo, which is built on it.

Their read shows CRLF, a byte order mark and a missing final line feed all alike. Their edit keeps the first two.
"""

import posixpath
import re
from collections.abc import Sequence
from typing import Any, ClassVar

from cursord.api.messages import Entry, Listing, Todo, ToolResult
from cursord.gateway.host import ClientHints, HostCall, HostCalls, HostResult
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

FILE = re.compile(
    r"<path>.*</path>\n<type>file</type>\n<content>\n(?P<lines>(?:\d{1,9}: .*\n)*+)\n+\((?:End of file - total"
    r" (?P<length>\d{1,9}) lines|(?:Output capped at \d+ KB\. )?Showing lines \d+-\d+(?: of (?P<total>\d{1,9}))?\."
    r" Use offset=(?P<following>\d{1,9}) to continue\.)\)\n</content>"
)
FOLDER = re.compile(r"<path>.*</path>\n<type>directory</type>\n<entries>\n((?:.+\n)*+)\n+\((Showing )?")
CUT_LINE = re.compile(r"\.\.\. \(line truncated to \d+ chars\)$", re.MULTILINE)
MATCH = re.compile(r"  (?:\[(match|context)\] )?Line (\d{1,9}): (.*)")
TIMED_OUT = r"<shell_metadata>\n.*exceeding timeout \d+ ms.*\n</shell_metadata>"
NOTHING = "No files found"
MISSING = "File not found: "
NO_MATCH = re.compile("Could not find oldString|String to replace not found")


class OpenCode(Profile):
    """The profile of OpenCode."""

    name = "opencode"
    newest_version: ClassVar[tuple[int, ...]] = (1,)
    signatures: ClassVar = {
        "page": ("read", "filePath", "offset", "limit"),
        "ls": ("read", "filePath"),
        "write": ("write", "filePath", "content"),
        "edit": ("edit", "filePath", "oldString", "newString"),
        "patch": ("apply_patch", "patchText"),
        "shell": ("bash", "command", "timeout", "workdir"),
        "grep": ("grep", "pattern", "path", "include"),
        "glob": ("glob", "pattern", "path"),
        "todos": ("todowrite", "todos"),
        "fetch": ("webfetch", "url"),
        "task": ("task", "prompt", "subagent_type"),
        "question": ("question", "questions"),
        "enter_plan": ("plan_enter",),
        "leave_plan": ("plan_exit",),
    }
    # It withholds exit codes. Adding to a command would reveal one, but stop the user's permission rules from matching.
    unfaithful: ClassVar = {"shell": "bash"}
    temporary_reminder = re.compile(r"(?i)\s*<system-reminder>[\s#]*((native )?plan (mode|file)|your operational mode)")
    counts_empty_last_line = False

    def __init__(self, hints: ClientHints) -> None:
        super().__init__(hints)
        reminders = [part for part in hints.latest_user_parts if part.lstrip().startswith("<system-reminder>")]
        if self.can("leave_plan") or last_capture(r"(?i)plan mode (?:is )?active|# native plan mode", reminders):
            self.mode = "plan"
            parts = filter(self.temporary_reminder.match, hints.all_user_parts)
            self.plan_file = last_capture(r"(?:your plan|already exists) at (/.{1,4096}?\.md)\b", parts)

    def workspace(self, hints: ClientHints) -> str:
        return last_capture(r"<env>\n *Working directory: (/.*)", [hints.system])

    def page(self, path: str, first: int, count: int) -> HostCalls[Page]:
        result = yield from self.tools.query("read", **self._arguments("page", path, first, count))
        check_found(result, MISSING)
        if result.images:
            return Page(images=result.images)
        if FOLDER.match(result.text):
            raise folder_not_file()
        if not (found := FILE.match(result.text)):
            raise unrecognised(result)
        following = int(found["following"] or 0)
        total = int(found["length"] or found["total"] or 0)
        return numbered_page(result, found["lines"].split("\n")[:-1], first, following, total)

    def write(self, path: str, content: str) -> HostCalls[None]:
        result = yield from self.tools.change("write", **self._arguments("write", path, content))
        expect(result, "Wrote file successfully")

    def edit(self, path: str, old: str, new: str) -> HostCalls[None]:
        try:
            yield from self.replace(path, old, new)
        except Declined as reason:
            if not (old.endswith("\n") and old != "\n" and NO_MATCH.search(str(reason))):
                raise
            # The read showed a line feed after the last line, and the file may have none.
            yield from self.replace(path, old.removesuffix("\n"), new.removesuffix("\n"))

    def replace(self, path: str, old: str, new: str) -> HostCalls[None]:
        result = yield from self.tools.change("edit", **self._arguments("edit", path, old, new))
        expect(result, "Edit applied successfully")

    def shell(self, command: str, cwd: str, timeout_ms: int, description: str) -> HostCalls[ToolResult]:
        result = yield from self.tools.change(
            "bash",
            command=command,
            timeout=timeout_ms or None,
            workdir=cwd or None,
            description=(description or command[:80]) if self.tools.takes("bash", "description") else None,
        )
        if result.text.startswith("NotFound: FileSystem."):
            raise Declined(f"The working directory {cwd} does not exist.")
        output, timed_out = split_footer(result.text, TIMED_OUT)
        return {"text": "" if output == "(no output)" else output, "shell": {"timedOut": True} if timed_out else {}}

    def grep(self, search: Search) -> HostCalls[Listing]:
        around = max(search.before, search.after)
        if around and not self.tools.takes("grep", "context"):
            raise no_context()
        found = yield from self._grep(search.pattern, search.path, search.glob, around)
        inside = f"{posixpath.normpath(search.path)}/"
        if not posixpath.isabs(inside) or all(f"{each['path']}/".startswith(inside) for each in found["entries"]):
            return found
        # Given a file, OpenCode searches the whole folder that it is in.
        return (yield from self._grep(search.pattern, search.path, _only_file(search.path), around))

    def grep_file(self, pattern: str, path: str) -> HostCalls[Listing]:
        return self._grep(pattern, path, _only_file(path), 0)

    def _grep(self, pattern: str, path: str, glob: str, around: int) -> HostCalls[Listing]:
        result = yield from self.tools.query(
            "grep", pattern=pattern, path=path, include=glob or None, context=around or None
        )
        expect(result, rf"Found \d+ matches|No matches found|{NOTHING}")
        heading, *lines = result.text.split("\n")
        file = ""
        entries: list[Entry] = []
        for line in lines:
            if match := MATCH.fullmatch(line.removesuffix("\r")):
                entries.append(
                    {"path": file, "line": int(match[2]), "text": match[3], "context": match[1] == "context"}
                )
            elif line.endswith(":"):
                file = line[:-1]
        truncated = "more matches" in heading or any(line.startswith("(Results ") for line in lines[-3:])
        return {"entries": entries, "truncated": truncated}

    def glob(self, pattern: str, path: str) -> HostCalls[Listing]:
        result = yield from self.tools.query("glob", pattern=pattern, path=path)
        expect(result, f"/|{NOTHING}")
        paths, _, footer = result.text.partition("\n\n")
        return listing_of(paths.split("\n") if paths != NOTHING else (), truncated=bool(footer))

    def ls(self, path: str) -> HostCalls[Listing]:
        result = yield from self.tools.query("read", **self._arguments("ls", path))
        check_found(result, MISSING)
        if not (found := FOLDER.match(result.text)):
            raise Declined("That is a file. Read it instead.") if FILE.match(result.text) else unrecognised(result)
        return listing_of(found[1].split("\n")[:-1], truncated=bool(found[2]))

    def todos(self, todos: Sequence[Todo]) -> HostCall | None:
        items = [
            {"content": todo.get("content", ""), "status": todo.get("status", "pending"), "priority": "medium"}
            for todo in todos
        ]
        return self.tools.make_call("todowrite", {"todos": items}, changes=False)

    def _arguments(self, method: str, *values: object) -> dict[str, Any]:
        """The values, under the names that the method's signature has for them."""
        return dict(zip(self.signatures[method][1:], values, strict=True))


class Kilo(OpenCode):
    """The profile of Kilo, which differs in its plan tools and in where it names the workspace."""

    name = "kilo"
    newest_version = (7,)
    # Its plan_exit is another tool by the same name, which the model is left to call itself.
    signatures: ClassVar = {
        method: each for method, each in OpenCode.signatures.items() if not method.endswith("_plan")
    }

    def workspace(self, hints: ClientHints) -> str:
        details = (part for part in hints.all_user_parts if part.lstrip().startswith("<environment_details>"))
        return last_capture(r"\nWorking directory: (/.*)", details) or super().workspace(hints)


def numbered_page(result: HostResult, numbered: Sequence[str], first: int, following: int, total: int) -> Page:
    """Takes the numbers off the result's lines, which must be all of those that it claims to hold."""
    lines = [line.partition(": ") for line in numbered]
    if [int(number) for number, _, _ in lines] != list(range(first, following or total + 1)[: len(lines) + 1]):
        raise unrecognised(result)
    text = "".join(f"{line}\n" for _, _, line in lines)
    return Page(text, following, total, lossy=bool(CUT_LINE.search(text)))


def _only_file(path: str) -> str:
    """The glob that picks this one file from its folder."""
    return "/" + re.sub(r"[][*?{}\\! ]", r"\\\g<0>", posixpath.basename(path))
