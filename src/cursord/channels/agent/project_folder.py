"""Cursor's private project folder, served from the journal so that no path of Cursor's reaches a file system."""

import base64
import posixpath

import trio

from cursord.api.attachments import image_type
from cursord.api.messages import Cause, ToolResult
from cursord.channels.base import ConversationStore
from cursord.channels.tools import held_files, results
from cursord.channels.tools.files import excerpt
from cursord.channels.tools.requests import Failed, ToolRequest

FILE_BYTES = 16 << 20


async def serve(store: ConversationStore, request: ToolRequest) -> ToolResult:
    """Do what a client would do with this call, were the folder on its disk."""
    path = posixpath.normpath(request.path)
    arguments = request.arguments
    if request.name == "write":
        data = base64.b64decode(arguments.get("data", "")) or arguments.get("content", "").encode()
        return await _write(store, path, data)
    files = await store.project_files(path)
    if request.name in ("ls", "glob", "grep"):
        return results.bounded(await trio.to_thread.run_sync(_search, request, path, files), request.name)[0]
    if path not in files:
        return _missing(path)
    match request.name:
        case "read":
            return results.bounded(_read(files[path], request), "read", "whole" if arguments.get("whole") else "")[0]
        case "edit":
            edited = files[path].replace(arguments["oldText"].encode(), arguments["newText"].encode())
            return await _write(store, path, edited)
        case "delete":
            await store.put_project_file(path, None)
            return {"file": {"size": len(files[path])}}
    return {}


def _read(data: bytes, request: ToolRequest) -> ToolResult:
    if kind := image_type(data):
        return {"images": [{"mimeType": kind, "data": base64.b64encode(data).decode()}]}
    return excerpt(data.decode(errors="replace"), request.arguments.get("offset", 0), request.arguments.get("limit", 0))


async def _write(store: ConversationStore, path: str, data: bytes) -> ToolResult:
    if len(data) > FILE_BYTES:
        return _error(f"A file in this folder may have {FILE_BYTES >> 20} MiB at most.")
    await store.put_project_file(path, data)
    return {}


def _search(request: ToolRequest, root: str, files: dict[str, bytes]) -> ToolResult:
    if request.name == "grep" and not files:
        return _missing(root)
    texts = {path: data.decode(errors="replace") for path, data in files.items()}
    try:
        return {"listing": held_files.search(request.name, request.arguments, root, texts)}
    except Failed as failure:
        return _error(str(failure))


def _missing(path: str) -> ToolResult:
    return _error(f"There is no file {path}.", "NOT_FOUND")


def _error(text: str, cause: Cause = "OTHER") -> ToolResult:
    return {"isError": True, "text": text, "cause": cause}
