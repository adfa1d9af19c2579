"""Where all clients' tool results are reduced to what a Run can carry. Whatever is cut, the model is told."""

import copy
from typing import Literal

from cursord.api.attachments import left_out_notices, usable
from cursord.api.messages import Listing, Notice, ToolResult
from cursord.api.text import MAX_RESULT_TEXT, cut_middle

Extent = Literal["", "whole", "range"]  # Of a read: from the start, all of it for an edit, or some lines.

MAX_WHOLE_READ = 50 << 20
MAX_BINARY = 16 << 20


def bounded(result: ToolResult, name: str, read: Extent | None = None) -> tuple[ToolResult, list[Notice]]:
    """The result as the model gets it, and what the user is told of the difference.

    `read` is for the result of the read tool, which is cut at its end and marked as partial.
    """
    result = copy.copy(result)
    left_out: list[str] = []
    if len(result.get("download", {}).get("data", "")) > MAX_BINARY * 4 // 3:
        del result["download"]
        left_out.append(f"binary content of over {MAX_BINARY >> 20} MiB")
        result["text"] = f"{result.get('text', '')}\n[Left out: {left_out[0]}]"
    if result.get("images"):
        content = usable(result.get("text", ""), result["images"], MAX_BINARY)
        result["text"] = content.text
        result["images"] = content.images
        left_out += content.left_out
    text = result.get("text", "")
    if read is not None and not result.get("isError"):
        limit = MAX_WHOLE_READ if read == "whole" else MAX_RESULT_TEXT
        data = text.encode()
        if len(data) > limit:
            result["text"] = data[:limit].decode(errors="ignore")
            known = {"totalLines": text.count("\n"), "size": len(data)} if read != "range" else {}
            result["file"] = {**known, **result.get("file", {}), "partial": True}  # type: ignore[typeddict-item]
    elif text:
        result["text"] = cut_middle(text)
        if result["text"] != text:
            left_out.append(f"the middle of its text, which is over {MAX_RESULT_TEXT >> 10} KiB")
    if stderr := result.get("shell", {}).get("stderr"):
        result["shell"] = {**result["shell"], "stderr": cut_middle(stderr)}
    if "listing" in result:
        result["listing"] = _cut_listing(result["listing"])
    return result, left_out_notices(f"the result of {name}", left_out)


def _cut_listing(listing: Listing) -> Listing:
    size = 0
    for count, entry in enumerate(listing.get("entries", [])):
        if (size := size + len(entry.get("path", "")) + len(entry.get("text", "")) + 8) > MAX_RESULT_TEXT:
            return {"entries": listing["entries"][:count], "truncated": True}
    return listing
