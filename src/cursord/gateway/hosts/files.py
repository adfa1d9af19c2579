"""Reading and changing files through a host's tools, which show a page at a time and may leave things out."""

import base64
import re
import shlex

from cursord.api.messages import DeleteArguments, EditArguments, FileInfo, ReadArguments, ToolResult, WriteArguments
from cursord.api.text import count_lines
from cursord.gateway.host import HostCalls
from cursord.gateway.hosts import patches
from cursord.gateway.hosts.host_tools import Declined
from cursord.gateway.hosts.profile import Page, Profile

PAGE_LINES = 2000  # The most that every host returns at once.
LARGEST_EDITABLE = 2**20  # Characters. Each page stays in the host's history, and comes back with every request.
SHELL_MS = 30_000
BOM = "\ufeff"
# What hosts put where they have left something out.
OMISSION = re.compile(
    r"\.\.\. \(line truncated to \d+ chars\)$|^\[…[\w.]+ elided…\]$|^\[Line \d+ is \S+, exceeds "
    r"|^[\[(](Output capped at \d+ KB\. )?(Showing lines \d+-\d+|\d+ more lines in file).{0,200} to continue"
    r"|^\[Output truncated\. Continue reading with offset: \d+\]",
    re.MULTILINE,
)


def read(host: Profile, arguments: ReadArguments) -> HostCalls[ToolResult]:
    path = arguments["path"]
    first = int(arguments.get("offset", 1))
    limit = int(arguments.get("limit", 0))
    if arguments.get("whole"):
        return (yield from _read_whole(host, path))
    page = yield from host.page(path, first, min(limit or PAGE_LINES, PAGE_LINES))
    if page.images:
        return {"images": list(page.images)}
    cut = bool(page.following) and (not limit or page.following < first + limit)
    counted = 0 if page.lossy else first - 1 + count_lines(page.text)
    total = (yield from _length(host, path, page)) if cut else page.total or counted
    file: FileInfo = {"totalLines": total, "partial": cut or page.lossy}
    if page.total and not cut and host.counts_empty_last_line:  # Whatever it counted last has no newline after it.
        file["noFinalNewline"] = True
    return {"text": page.text, "file": file}


def write(host: Profile, arguments: WriteArguments) -> HostCalls[ToolResult]:
    path = arguments["path"]
    content = arguments.get("content", "")
    if arguments.get("create"):
        yield from _check_absent_or_empty(host, path)
    elif omission := OMISSION.search(content):
        reason = f"This text comes from a shortened read ({omission[0]!r}), and would destroy part of the file."
        raise Declined(f"{reason} Edit the file instead.", "REFUSED")
    if "data" in arguments:
        yield from _write_bytes(host, path, base64.b64decode(arguments["data"]))
    else:
        yield from _write_text(host, path, content)
    return {}


def edit(host: Profile, arguments: EditArguments) -> HostCalls[ToolResult]:
    path = arguments["path"]
    old = arguments.get("oldText", "")
    new = arguments.get("newText", "")
    if old.startswith(BOM):  # Hosts match without it, and keep it.
        old = old.removeprefix(BOM)
        new = new.removeprefix(BOM)
    if not old:  # OpenCode would replace the whole file.
        raise Declined("An edit needs the text to replace. Give a unique piece of the file.", "REFUSED")
    crlf = host.hides_line_endings and host.can("grep") and (yield from _has_crlf(host, path))
    yield from host.edit(path, old, new) if host.can("edit") else patches.update(host, path, old, new, crlf=crlf)
    return {}


def delete(host: Profile, arguments: DeleteArguments) -> HostCalls[ToolResult]:
    """No host has a tool that deletes, so this takes a patch or a command."""
    path = arguments["path"]
    yield from patches.delete(host, path) if host.can("patch") else _run_quietly(host, f"rm -- {shlex.quote(path)}")
    return {}


def _read_whole(host: Profile, path: str) -> HostCalls[ToolResult]:
    texts = []
    size = 0
    first = 1
    count = PAGE_LINES
    while first:
        page = yield from host.page(path, first, count)
        size += len(page.text)
        if page.images or "\0" in page.text or "\N{REPLACEMENT CHARACTER}" in page.text:
            raise _uneditable("It is not UTF-8 text, and this host's edit could damage it", "a shell command")
        if page.lossy or 0 < page.following <= first:
            raise _uneditable("It has a line too long for this host to show", _own_editor(host))
        if size > LARGEST_EDITABLE:
            raise _uneditable(f"It is over {LARGEST_EDITABLE // 2**20} MiB", _own_editor(host))
        texts.append(page.text)
        first = page.following
        count = page.fits or count
    text = "".join(texts)
    if "\r" in text and not text.count("\r") == text.count("\r\n") == text.count("\n"):
        raise _mixed_endings()
    if text.startswith(BOM) and host.drops_byte_order_mark:
        raise _uneditable("It starts with a byte order mark, which this host's edit would drop", "a shell command")
    if text.endswith("\n\n") and not host.can("edit"):
        raise _uneditable("It ends in a blank line, which this host's patch would drop", "a shell command")
    return {"text": text, "file": {"totalLines": count_lines(text)}}


def _has_crlf(host: Profile, path: str) -> HostCalls[bool]:
    """Refuses a file that has both endings. The host's read hides carriage returns, but its search sees them."""
    try:
        if not (yield from host.grep_file(r"\r$", path))["entries"]:
            return False
    except Declined:
        if host.can("edit"):  # Unlike a patch it need not be told, so a user who forbids searches can still edit.
            return False
        raise
    others = [
        each["line"] for each in (yield from host.grep_file(r"(^|[^\r])$", path))["entries"] if not each["context"]
    ]
    # The last line may have no ending at all.
    if others[1:] or (others and (yield from host.page(path, others[0], 1)).following):
        raise _mixed_endings()
    return True


def _length(host: Profile, path: str, page: Page) -> HostCalls[int]:
    """The number of lines in a file that goes on after `page`. A page that was cut by its size may not say."""
    total = page.total or (yield from host.page(path, page.following, 1)).total or page.following
    if host.counts_empty_last_line and not (yield from host.page(path, total, 1)).text:
        return total - 1
    return total


def _check_absent_or_empty(host: Profile, path: str) -> HostCalls[None]:
    try:
        page = yield from host.page(path, 1, 2)
    except Declined as reason:
        if reason.cause != "NOT_FOUND":
            raise
    else:
        if page.text or page.images:
            raise Declined(f"{path} exists already. Read it, and then edit it.")


def _write_text(host: Profile, path: str, content: str) -> HostCalls[None]:
    yield from host.write(path, content) if host.can("write") else patches.add(host, path, content)


def _write_bytes(host: Profile, path: str, data: bytes) -> HostCalls[None]:
    """The bytes go by way of a text file, since a command line holds only 128 KiB."""
    if not host.can("shell"):
        raise Declined("This host writes only text, and offers no shell to decode a binary file with.", "REFUSED")
    encoded = f"{path}.cursord-base64"
    yield from _write_text(host, encoded, base64.b64encode(data).decode() + "\n")
    source = shlex.quote(encoded)
    target = shlex.quote(path)
    yield from _run_quietly(host, f"base64 -d < {source} > {target} && rm -- {source}")


def _run_quietly(host: Profile, command: str) -> HostCalls[None]:
    """For commands that print only when they fail, because not every host reports an exit code."""
    result = yield from host.shell(command, "", SHELL_MS, "")
    complaint = result.get("text", "").strip()
    ending = result.get("shell", {})
    if complaint or ending.get("exitCode") or ending.get("timedOut"):
        raise Declined(complaint or "The command failed.", "NOT_FOUND" if "No such file" in complaint else "OTHER")


def _mixed_endings() -> Declined:
    return _uneditable("Its line endings are mixed, and this host's edit would change them", "a shell command")


def _uneditable(why: str, instead: str) -> Declined:
    return Declined(f"This file cannot be edited with this tool. {why}. Use {instead} instead.", "REFUSED")


def _own_editor(host: Profile) -> str:
    return next((f"the host's own {name} tool" for name in host.tools.among("edit", "apply_patch")), "a shell command")
