"""Cursor's private project folder, served from the journal so that no path of Cursor's reaches a file system."""

import base64
import fnmatch
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import trio

from cursord.api.messages import Entry as Found
from cursord.api.messages import ToolResult
from cursord.sessions import results
from cursord.sessions.session import Session
from cursord.sessions.state import CallState
from cursord.wire.asking import Ask
from cursord.wire.execs.files import excerpt

FOLDER_BYTES, FILE_BYTES = 64 << 20, 16 << 20


async def serve(session: Session, ask: Ask) -> ToolResult:
    path = posixpath.normpath(ask.path)
    if ask.name == "write":
        data = base64.b64decode(ask.arguments.get("data", "")) or ask.arguments.get("content", "").encode()
        return await _store(session, path, data)
    files = await session.journal.project_files(session.id, path)
    if ask.name in ("ls", "glob", "grep"):
        result = await trio.to_thread.run_sync(_search, ask.name, ask.arguments, path, files)
    elif path not in files:
        return _error(f"There is no file {path}.", cause="NOT_FOUND")
    elif ask.name == "read":
        result = excerpt(
            files[path].decode(errors="replace"), ask.arguments.get("offset", 0), ask.arguments.get("limit", 0)
        )
    elif ask.name == "edit":
        return await _store(
            session, path, files[path].replace(*(ask.arguments[key].encode() for key in ("oldText", "newText")))
        )
    elif ask.name == "delete":
        async with session.writing() as entry:
            entry.drop_project_file(path)
        return {"file": {"size": len(files[path])}}
    else:
        return {}
    call = CallState(ask.name, "", [], 0, builtin=True, extent="whole" if ask.arguments.get("whole") else "")
    return results.bounded(result, call)


async def _store(session: Session, path: str, data: bytes) -> ToolResult:
    if len(data) > FILE_BYTES:
        return _error(f"A file in this folder may have {FILE_BYTES >> 20} MiB at most.")
    async with session.writing() as entry:
        entry.put_project_file(path, data, FOLDER_BYTES)
    return {}


def _search(tool: str, arguments: Mapping[str, Any], root: str, files: dict[str, bytes]) -> ToolResult:
    found: list[Found]
    if tool == "ls":
        names = {"".join(posixpath.relpath(path, root).partition("/")[:2]) for path in files}
        found = [{"path": name} for name in sorted(names)]
    elif tool == "glob":
        found = [
            {"path": path}
            for path in sorted(files)
            if fnmatch.fnmatchcase(path, "*" + arguments.get("pattern", "").removeprefix("**/"))
        ]
    elif (matches := _matcher(arguments)) is None:
        return _error("In this folder, search for plain text, optionally with | and .* in it.")
    else:
        found = list(_grep(files, matches, arguments["outputMode"]))[arguments.get("offset", 0) :]
    limit = arguments.get("limit", len(found))
    return {"listing": {"entries": found[:limit], "truncated": len(found) > limit}}


def _matcher(arguments: Mapping[str, Any]) -> Callable[[str], bool] | None:
    """Only patterns that run in linear time: a model's regular expression must not be able to stall the daemon."""
    fold = str.casefold if arguments.get("ignoreCase") else str
    pattern = fold(arguments.get("pattern", ""))
    if arguments.get("literal"):
        return lambda line: pattern in fold(line)
    if re.search(r"[\\^$()\[\]{}+?*]", re.sub(r"\\\W|\.\*", "", pattern)):
        return None
    choices = [
        [re.sub(r"\\(\W)", r"\1", word) for word in choice.split(".*")] for choice in re.split(r"(?<!\\)\|", pattern)
    ]
    return lambda line: any(_in_order(words, fold(line)) for words in choices)


def _in_order(words: list[str], line: str) -> bool:
    position = 0
    for word in words:
        if (position := line.find(word, position)) < 0:
            return False
        position += len(word)
    return True


def _grep(files: dict[str, bytes], matches: Callable[[str], bool], mode: str) -> Iterator[Found]:
    for path, data in sorted(files.items()):
        lines = enumerate(data.decode(errors="replace").split("\n"), 1)
        hits: list[Found] = [{"path": path, "line": number, "text": line} for number, line in lines if matches(line)]
        if mode == "content":
            yield from hits
        elif hits:
            yield {"path": path, "count": len(hits)} if mode == "count" else {"path": path}


def _error(text: str, cause: Any = "OTHER") -> ToolResult:
    return {"isError": True, "text": text, "cause": cause}
