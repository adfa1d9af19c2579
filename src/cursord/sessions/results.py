"""Keeping a tool's result to a size that a Run can carry. Whatever is cut, the model is told."""

import copy

from cursord.api.attachments import usable
from cursord.api.messages import Listing, ToolResult
from cursord.sessions.state import CallState

MAX_TEXT = 512 << 10
MAX_WHOLE_READ = 50 << 20
MAX_BINARY = (16 << 20) * 4 // 3  # As base64.


def bounded(result: ToolResult, call: CallState) -> ToolResult:
    result = copy.copy(result)
    if result.get("images"):
        result["text"], result["images"], _ = usable(result.get("text", ""), result["images"])
    text = result.get("text", "")
    if call.builtin and call.name == "read" and not result.get("isError"):
        limit = MAX_WHOLE_READ if call.extent == "whole" else MAX_TEXT
        if len(data := text.encode()) > limit:
            result["text"] = data[:limit].decode(errors="ignore")
            known = {"totalLines": text.count("\n"), "size": len(data)} if call.extent != "range" else {}
            result["file"] = {**known, **result.get("file", {}), "partial": True}  # type: ignore[typeddict-item]
    elif text:
        result["text"] = _cut(text)
    if stderr := result.get("shell", {}).get("stderr"):
        result["shell"] = {**result["shell"], "stderr": _cut(stderr)}
    if "listing" in result:
        result["listing"] = _cut_listing(result["listing"])
    binary = [
        *(image.get("data", "") for image in result.get("images", [])),
        result.get("download", {}).get("data", ""),
    ]
    if sum(map(len, binary)) > MAX_BINARY:
        result.pop("images", None)
        result.pop("download", None)
        result["text"] = result.get("text", "") + "\n[Binary content of over 16 MiB was left out.]"
    return result


def _cut(text: str) -> str:
    """Keep both ends: a command's verdict comes last."""
    if len(data := text.encode()) <= MAX_TEXT:
        return text
    keep = MAX_TEXT // 2 - 100
    head, tail = data[:keep].decode(errors="ignore"), data[-keep:].decode(errors="ignore")
    return f"{head}\n[Output truncated: {len(data) - 2 * keep} of its {len(data)} bytes were left out here.]\n{tail}"


def _cut_listing(listing: Listing) -> Listing:
    size = 0
    for count, entry in enumerate(listing.get("entries", [])):
        if (size := size + len(entry.get("path", "")) + len(entry.get("text", "")) + 8) > MAX_TEXT:
            return {"entries": listing["entries"][:count], "truncated": True}
    return listing
