"""Cursor's private project folder, served from the journal so that no path of Cursor's reaches a file system."""

import base64
import posixpath
from typing import Any

import trio

from cursord.api.attachments import image_type
from cursord.api.messages import ToolResult
from cursord.sessions import results
from cursord.sessions.session import Session
from cursord.sessions.state import CallState
from cursord.wire import held_files
from cursord.wire.asking import Ask, Failed
from cursord.wire.execs.files import excerpt

FOLDER_BYTES, FILE_BYTES = 64 << 20, 16 << 20


async def serve(session: Session, ask: Ask) -> ToolResult:
    path = posixpath.normpath(ask.path)
    if ask.name == "write":
        data = base64.b64decode(ask.arguments.get("data", "")) or ask.arguments.get("content", "").encode()
        return await _store(session, path, data)
    files = await session.journal.project_files(session.id, path)
    if ask.name in ("ls", "glob", "grep"):
        result = await trio.to_thread.run_sync(_search, ask, path, files)
    elif path not in files:
        return _error(f"There is no file {path}.", cause="NOT_FOUND")
    elif ask.name == "read" and (kind := image_type(files[path])):
        result = {"images": [{"mimeType": kind, "data": base64.b64encode(files[path]).decode()}]}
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
    return results.bounded(result, call)[0]


async def _store(session: Session, path: str, data: bytes) -> ToolResult:
    if len(data) > FILE_BYTES:
        return _error(f"A file in this folder may have {FILE_BYTES >> 20} MiB at most.")
    async with session.writing() as entry:
        entry.put_project_file(path, data, FOLDER_BYTES)
    return {}


def _search(ask: Ask, root: str, files: dict[str, bytes]) -> ToolResult:
    if ask.name == "grep" and not files:
        return _error(f"There is no file {root}.", cause="NOT_FOUND")
    texts = {path: data.decode(errors="replace") for path, data in files.items()}
    try:
        return {"listing": held_files.search(ask.name, ask.arguments, root, texts)}
    except Failed as failure:
        return _error(str(failure))


def _error(text: str, cause: Any = "OTHER") -> ToolResult:
    return {"isError": True, "text": text, "cause": cause}
