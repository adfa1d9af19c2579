"""Searches. A host returns matching lines, and every other form of the answer is worked out from those."""

import fnmatch
import re
from collections import Counter

from cursord.api.messages import Entry, GlobArguments, GrepArguments, Listing, LsArguments, ToolResult
from cursord.gateway.host import HostCalls
from cursord.gateway.hosts.host_tools import Declined
from cursord.gateway.hosts.profile import Profile, Search

# No host takes a ripgrep file type. These are the common ones, as globs.
FILE_TYPES = {
    **dict.fromkeys(("py", "python"), "*.{py,pyi}"),
    **dict.fromkeys(("ts", "typescript"), "*.{ts,tsx,cts,mts}"),
    **dict.fromkeys(("md", "markdown"), "*.{md,mdx,markdown}"),
    "js": "*.{js,jsx,cjs,mjs,vue}",
    "rust": "*.rs",
    "yaml": "*.{yml,yaml}",
    **{name: f"*.{name}" for name in ("go", "java", "json", "toml", "swift", "lua")},
}


def grep(host: Profile, arguments: GrepArguments) -> HostCalls[ToolResult]:
    mode = arguments.get("outputMode", "content")
    pattern = arguments["pattern"]
    offset = int(arguments.get("offset", 0))
    limit = int(arguments.get("limit", 0))
    before = int(arguments.get("before", 0))
    after = int(arguments.get("after", 0))
    if arguments.get("multiline"):
        raise Declined("This host searches line by line. Search for one line, or run `rg -U` in the shell.")
    if arguments.get("literal"):
        pattern = re.sub(r"[][\\.+*?()|{}^$]", r"\\\g<0>", pattern)
    search = Search("(?i)" * arguments.get("ignoreCase", False) + pattern, arguments["path"], _glob(arguments))
    if mode == "content":
        search = search._replace(before=before, after=after, limit=limit and offset + limit + 1)
    found = yield from host.grep(search)
    entries = found["entries"]
    counts = Counter(entry["path"] for entry in entries if not entry["context"])
    if mode == "count" and found["truncated"]:
        raise Declined("There are more matches than this host returns, so they cannot be counted. Run `rg -c` instead.")
    if mode == "content":
        entries = _near_matches(entries, before, after)
    else:
        entries = [{"path": path, "count": n} if mode == "count" else {"path": path} for path, n in counts.items()]
    if found["truncated"] and offset >= len(entries):
        raise Declined("This host does not return that many matches. Narrow the search.")
    return _window({**found, "entries": entries}, offset, limit)


def glob(host: Profile, arguments: GlobArguments) -> HostCalls[ToolResult]:
    found = yield from host.glob(arguments["pattern"], arguments["path"])
    return _window(found, 0, int(arguments.get("limit", 0)))


def ls(host: Profile, arguments: LsArguments) -> HostCalls[ToolResult]:
    found = yield from host.ls(arguments["path"])
    ignored = arguments.get("ignore", ())
    found["entries"] = [
        entry
        for entry in found["entries"]
        if not any(fnmatch.fnmatchcase(entry["path"].rstrip("/"), pattern.rstrip("/")) for pattern in ignored)
    ]
    return _window(found, 0, int(arguments.get("limit", 0)))


def _glob(arguments: GrepArguments) -> str:
    if "fileType" not in arguments:
        return arguments.get("glob", "")
    if "glob" in arguments or arguments["fileType"] not in FILE_TYPES:
        raise Declined("This host cannot search by that file type. Give only a glob, such as *.py.")
    return FILE_TYPES[arguments["fileType"]]


def _near_matches(entries: list[Entry], before: int, after: int) -> list[Entry]:
    """Hosts show more context than was asked for, and pi repeats what two matches share."""
    lines: dict[tuple[str, int], Entry] = {}
    for entry in entries:
        if not entry["context"] or (entry["path"], entry["line"]) not in lines:
            lines[entry["path"], entry["line"]] = entry
    before = min(before, len(lines))
    after = min(after, len(lines))
    return [
        entry
        for (path, line), entry in lines.items()
        if any(not lines.get((path, near), {}).get("context", True) for near in range(line - after, line + before + 1))
    ]


def _window(listing: Listing, offset: int, limit: int) -> ToolResult:
    entries = listing["entries"][offset:]
    truncated = listing["truncated"] or 0 < limit < len(entries)
    return {"listing": {"entries": entries[: limit or None], "truncated": truncated}}
