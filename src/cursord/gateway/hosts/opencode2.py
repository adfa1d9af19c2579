"""OpenCode 2. It shares its searches with OpenCode 1, and unlike that it reports exit codes and marks its errors."""

import re
import signal
from typing import ClassVar

import msgspec

from cursord.api.messages import Listing, ShellInfo, ToolResult
from cursord.gateway.host import ClientHints, HostCalls, HostResult
from cursord.gateway.hosts.host_tools import Cause, Declined, HostTools, unrecognised
from cursord.gateway.hosts.opencode import OpenCode, numbered_page
from cursord.gateway.hosts.profile import Page, expect, folder_not_file, last_capture, listing_of

FILE = re.compile(r"Read file .*, (?:0 lines|lines \d+-(?P<last>\d{1,9}))(?P<lines>(?:\n\d{1,9}: .*)*+)")
FOLDER = re.compile(r"Read directory .*, (?:0 entries|entries \d+-\d+)")
MORE = re.compile(r"\n\[Output truncated\. Continue reading with offset: (\d{1,9})\]\Z")
MISSING = re.compile(r"File not found: |Search path does not exist: |patch verification failed: .* does not exist\Z")
ENDING = re.compile(r"Exited with code (?P<code>\d{1,9})|Killed by (?P<signal>SIG\w+)|Timed out before completion")
TIMEOUT_ADVICE = "\n\nCommand exceeded timeout of "
# Its request for a summary has the chat's id, tools and history. Only the message that it adds tells it from a turn.
SUMMARY_REQUESTS = ("You MUST summarize the conversation above", "Update the existing checkpoint in the conversation")
CAUSES: dict[str, Cause] = {"permission.rejected": "REFUSED", "aborted": "UNKNOWN"}


class Failure(msgspec.Struct):
    type: str
    message: str


class FailedResult(msgspec.Struct):
    error: Failure
    content: list[msgspec.Raw]


class OpenCode2Tools(HostTools):
    """Its tools answer a failure with JSON."""

    def checked(self, result: HostResult) -> HostResult:
        try:
            failure = msgspec.json.decode(result.text, type=FailedResult).error
        except msgspec.DecodeError:
            return super().checked(result)
        cause = "NOT_FOUND" if MISSING.match(failure.message) else CAUSES.get(failure.type, "OTHER")
        raise Declined(failure.message, cause)


class OpenCode2(OpenCode):
    """The profile of OpenCode 2."""

    newest_version = (2,)
    signatures: ClassVar = {
        "page": ("read", "path", "offset", "limit"),
        "ls": ("read", "path"),
        "write": ("write", "path", "content"),
        "edit": ("edit", "path", "oldString", "newString"),
        "shell": ("shell", "command", "timeout", "workdir"),
        "grep": ("grep", "pattern", "path", "include"),
        "glob": ("glob", "pattern", "path"),
        "fetch": ("webfetch", "url"),
        "task": ("subagent", "prompt", "agent"),
    }
    # GPT models get `patch` in the place of `edit` and `write`. It ends every line that it touches with a bare LF.
    unfaithful: ClassVar = {"edit": "patch", "write": "patch", "delete": "patch"}
    chat_header = "x-opencode-session-id"  # A subagent sends its parent's id in all the others.
    joins_user_messages = True

    def __init__(self, hints: ClientHints) -> None:
        super().__init__(hints)
        self.tools = OpenCode2Tools(hints.tools)
        standing = last_capture(r"\A<system-reminder>\nYou are (in|NO LONGER in) Plan mode", hints.all_user_parts)
        self.mode = "plan" if standing == "in" else "agent"
        # If the first summary is not in the right form, a second message follows the request.
        latest = (part for parts in hints.user_parts[-2:] for part in parts)
        self.is_side_request = any(part.startswith(SUMMARY_REQUESTS) for part in latest)

    def page(self, path: str, first: int, count: int) -> HostCalls[Page]:
        result = yield from self.tools.query("read", path=path, offset=first, limit=count)
        if result.images:
            return Page(images=result.images)
        text, following = _without_footer(result.text)
        if FOLDER.match(text):
            raise folder_not_file()
        if not (found := FILE.fullmatch(text)):
            raise unrecognised(result)
        total = 0 if following else int(found["last"] or 0)
        return numbered_page(result, found["lines"].split("\n")[1:], first, following, total)

    def write(self, path: str, content: str) -> HostCalls[None]:
        result = yield from self.tools.change("write", path=path, content=content)
        expect(result, "(Created|Wrote) file successfully")

    def replace(self, path: str, old: str, new: str) -> HostCalls[None]:
        result = yield from self.tools.change("edit", path=path, oldString=old, newString=new)
        expect(result, r"Edited .* \(1 replacement\)")

    def shell(self, command: str, cwd: str, timeout_ms: int, description: str) -> HostCalls[ToolResult]:
        result = yield from self.tools.change("shell", command=command, timeout=timeout_ms or None, workdir=cwd or None)
        output, _, last_line = result.text.rpartition("\n")
        ending = ENDING.fullmatch(last_line) if output else None
        shell: ShellInfo
        if not ending:
            output = result.text
            shell = {"exitCode": 0}
        elif ending["code"]:
            shell = {"exitCode": int(ending["code"])}
        elif ending["signal"]:
            shell = {"exitCode": 128 + getattr(signal.Signals, ending["signal"], 0)}
        else:
            output = output.rsplit(TIMEOUT_ADVICE, 1)[0]
            shell = {"timedOut": True}
        return {"text": "" if output == "(no output)" else output, "shell": shell}

    def ls(self, path: str) -> HostCalls[Listing]:
        result = yield from self.tools.query("read", path=path)
        text, following = _without_footer(result.text)
        heading, *names = text.split("\n")
        if not FOLDER.fullmatch(heading):
            raise Declined("That is a file. Read it instead.") if FILE.match(heading) else unrecognised(result)
        return listing_of(names, truncated=bool(following))


def _without_footer(text: str) -> tuple[str, int]:
    """Also returns the offset to read on from, which is zero at the end."""
    more = MORE.search(text)
    return (text[: more.start()], int(more[1])) if more else (text, 0)
