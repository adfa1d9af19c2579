"""Terminal files, in which Cursor expects to find the output of background shells. Each is made when it is read."""

import json
import posixpath
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from cursord.api.messages import Listing, ToolResult
from cursord.channels.tools import commands, held_files
from cursord.channels.tools.context import PROJECT_FOLDER, TERMINALS_FOLDER, ToolContext
from cursord.channels.tools.requests import Effects, Failed, use

_TERMINAL_FILE = re.compile(re.escape(TERMINALS_FOLDER) + r"/(\d{1,9})\.txt")
_NOT_LISTED = (
    "Terminal files are not listed, or searched by folder. "
    f"The output of background shell N is in {TERMINALS_FOLDER}/N.txt. {held_files.USE_READ}"
)


def shell_id(path: str) -> int | None:
    match = _TERMINAL_FILE.fullmatch(posixpath.normpath(path))
    return int(match[1]) if match else None


def read(context: ToolContext, number: int) -> Effects[str]:
    return _text((yield from use(context, "shell_output", {"shellId": number})))


def search(context: ToolContext, tool: str, arguments: Mapping[str, Any]) -> Effects[Listing | None]:
    """Answer an ls, glob or grep that would take in terminal files. Any other gives None."""
    path = posixpath.normpath(arguments["path"])
    glob = arguments.get("pattern" if tool == "glob" else "glob", "")
    if glob.startswith(f"{PROJECT_FOLDER}/"):
        raise Failed(f"Give that folder as the path, not in the glob. {held_files.USE_READ}")
    if path == PROJECT_FOLDER:
        listing = (yield from use(context, tool, arguments))["listing"]
        if not listing["entries"]:
            raise Failed(_NOT_LISTED)
        return listing
    if path == TERMINALS_FOLDER:
        path = posixpath.join(path, glob.removeprefix("**/"))
        if shell_id(path) is None:
            raise Failed(_NOT_LISTED)
    if (number := shell_id(path)) is None:
        return None
    result = yield from use(context, "shell_output", {"shellId": number})
    listing = held_files.search(tool, arguments, posixpath.dirname(path), {path: _text(result)})
    if tool == "grep" and result.get("file", {}).get("partial"):
        if not listing["entries"]:
            raise Failed(f"Only part of this long output was kept, and that part has no match. {held_files.USE_READ}")
        listing["truncated"] = True
    return listing


def _text(result: ToolResult) -> str:
    info = result.get("shell", {})
    started = info.get("startedAt", 0)
    elapsed = info.get("elapsedMs", 0)
    code = commands.exit_code(info)
    finished = "aborted" if code is None else "failed" if code else "succeeded"
    header = _fenced(
        pid=info.get("pid", 0),
        cwd=json.dumps(info.get("cwd", "")),
        command=json.dumps(info.get("command", "")),
        status="running" if info.get("running") else finished,
        started_at=_iso_time(started),
        running_for_ms=elapsed,
    )
    text = header + commands.output(result)
    if info.get("running"):
        return text
    ended_at = _iso_time(started + elapsed / 1000)
    footer = _fenced(exit_code="unknown" if code is None else code, elapsed_ms=elapsed, ended_at=ended_at)
    return f"{text}\n{footer}"


def _fenced(**fields: object) -> str:
    return "".join(["---\n", *(f"{name}: {value}\n" for name, value in fields.items()), "---\n"])


def _iso_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
