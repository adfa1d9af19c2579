"""Reading and changing files, so that the model sees plain text and its changes destroy nothing else."""

import base64
import posixpath
import re
from collections.abc import Sequence
from typing import Literal

from cursord.api.messages import FileInfo, ToolResult
from cursord.api.text import count_lines
from cursord.channels.tools import edits, seen, terminals
from cursord.channels.tools.context import ToolContext, in_project_folder
from cursord.channels.tools.requests import (
    STALE,
    EditBase,
    Effects,
    Failed,
    Missing,
    RecallSeen,
    Refused,
    given,
    require,
    use,
)

PARTIAL_NOTICE = re.compile(r"\[Partial read: \d+ lines are shown")
MAX_EDIT = 16 << 20  # Characters, old and new. It has to fit in one message to the client.


def read(context: ToolContext, path: str, offset: int, limit: int) -> Effects[ToolResult]:
    path = context.absolute(path)
    if (shell_id := terminals.shell_id(path)) is not None:
        return excerpt((yield from terminals.read(context, shell_id)), offset, limit)
    result = yield from _read_lines(context, path, offset, limit)
    if context.max_read_bytes:
        result = _first_lines(result, context.max_read_bytes)
        if len(result.get("text", "").encode()) > context.max_read_bytes:
            return result  # It opens with a line that comes in pages, which the model may never ask for.
    if not (in_project_folder(path) or result.get("images")):
        text = edits.plain(result.get("text", ""))
        file = result.get("file", {})
        whole = not file.get("partial") and (not (offset or limit) or count_lines(text) == file.get("totalLines"))
        yield RecallSeen(_record_name(path, result), lambda record: record.after_reading(text, whole=whole))
    return result


def _read_lines(context: ToolContext, path: str, offset: int, limit: int) -> Effects[ToolResult]:
    if offset < 0:  # Clients know only lines that are counted from the start.
        start: ToolResult = yield from use(context, "read", {"path": path})
        file = start.get("file", {})
        if not file.get("partial"):
            tail = excerpt(start.get("text", ""), offset, limit)
            return start | {"text": tail["text"], "file": tail["file"] | file}
        if not file.get("totalLines"):
            raise Failed("The length of this file is not known here. Give an offset that counts from its start.")
        offset = max(file["totalLines"] + offset, 0) + 1
    return (yield from use(context, "read", given(path=path, offset=offset, limit=max(limit, 0))))


def _first_lines(result: ToolResult, max_bytes: int) -> ToolResult:
    """A read cut to the lines that fit, so that only those are recorded as seen. A line is never split."""
    data = result.get("text", "").encode()
    end = data.rfind(b"\n", 0, max_bytes) + 1
    if len(data) <= max_bytes or not end:
        return result
    file: FileInfo = {**result.get("file", {}), "partial": True}
    return result | {"text": data[:end].decode(), "file": file}


def excerpt(text: str, offset: int, limit: int) -> ToolResult:
    """The result of reading a file whose text the daemon holds. A negative offset counts from its end."""
    lines = edits.split_lines(text)
    chosen = lines[offset - 1 if offset > 0 else offset :]
    file: FileInfo = {"totalLines": len(lines), "size": len(text.encode())}
    if lines and not text.endswith("\n"):
        file["noFinalNewline"] = True
    return {"text": "".join(chosen[:limit] if limit > 0 else chosen), "file": file}


def _read_whole(context: ToolContext, path: str) -> Effects[EditBase]:
    result = yield from use(context, "read", {"path": path, "whole": True})
    if result.get("file", {}).get("partial") or result.get("images"):
        raise Failed("The whole text of this file cannot be read here, so it cannot be edited this way.")
    return result


def read_if_present(context: ToolContext, path: str) -> Effects[EditBase]:
    try:
        return (yield from _read_whole(context, path))
    except Missing:
        return {}


def shown_text(result: ToolResult) -> str:
    """What the model is given of a read. Models overlook a flag, so the text itself says if it is only a part."""
    text = edits.plain(result.get("text", ""))
    file = result.get("file", {})
    if not file.get("partial"):
        return text
    known = (file.get("totalLines"), "lines"), (file.get("size"), "bytes")
    length = " and ".join(f"{int(number)} {unit}" for number, unit in known if number) or "more"
    return (
        f"{text}\n\n[Partial read: {count_lines(text)} lines are shown, and the file has {length}. "
        "Read on with offset and limit. Never write this excerpt back as the whole file.]"
    )


def edit(context: ToolContext, path: str, replacements: Sequence[tuple[str, str]]) -> Effects[None]:
    """Make each replacement of an old text by a new one, or none of them."""
    require(context, "edit", path)
    if not replacements or not all(old for old, _ in replacements):
        raise Refused("Each edit needs the text to replace. Give a unique piece of the file as the old text.")
    base = yield from _read_whole(context, path)
    yield from write_text(context, path, _apply(edits.plain(base.get("text", "")), replacements), base, "edit")


def overwrite(context: ToolContext, path: str, text: str) -> Effects[int]:
    """Write a whole file that Cursor did not read first. Returns its new size."""
    require(context, "write", path)
    if context.can("read") and not in_project_folder(path):
        base = yield from read_if_present(context, path)
        return (yield from write_text(context, path, text, base, "write"))
    _refuse_excerpt("", text)
    yield from use(context, "write", {"path": path, "content": text})
    return len(text.encode())


def write_text(
    context: ToolContext, path: str, text: str, base: EditBase, tool: Literal["write", "edit", "either"]
) -> Effects[int]:
    """Change the file from `base` to the `text` that the model's `tool` made. Returns its new size."""
    original = "" if base.get("isError") else base.get("text", "")
    _refuse_excerpt(original, text)
    if not _is_complete(base):
        raise Refused("The file was not read completely, so writing it back could destroy part of it.")
    edited = edits.restore(original, text)
    before = edits.plain(original)
    after = edits.plain(text)
    objection = STALE if base.get("stale") else ""
    if before and tool != "edit" and not (objection or in_project_folder(path)):
        record: seen.Seen = yield RecallSeen(_record_name(path, base))
        output = yield RecallSeen(seen.OUTPUT)
        objection = record.objection(before, after, output, may_be_edit=tool == "either").format(path)
    result: ToolResult = base
    if not original or not context.can("edit"):
        arguments = {"path": path, "content": edited, **given(create=not original)}
        result = yield from use(context, "write", arguments, objection=objection)
    elif edited != original:
        old, new = edits.replacement(original, edited)
        if len(old) + len(new) > MAX_EDIT:
            raise Refused("These changes span too much of a very large file. Make them one at a time.")
        result = yield from use(context, "edit", {"path": path, "oldText": old, "newText": new}, objection=objection)
    elif objection:
        raise Failed(objection)
    if not in_project_folder(path):
        yield RecallSeen(_record_name(path, result), lambda record: record.after_writing(before, after))
    return int(result.get("file", {}).get("size") or len(edited.encode()))


def create(context: ToolContext, path: str, data: bytes) -> Effects[None]:
    """Bytes may only create a file: no targeted edit could protect what is in it."""
    yield from use(context, "write", {"path": path, "data": base64.b64encode(data).decode(), "create": True})


def _record_name(path: str, result: ToolResult) -> str:
    """A file has one record of what the model has seen, by whichever link it is reached."""
    return result.get("file", {}).get("realPath") or posixpath.normpath(path)


def _refuse_excerpt(original: str, text: str) -> None:
    if PARTIAL_NOTICE.search(text) and not PARTIAL_NOTICE.search(original):
        raise Refused("This text comes from a partial read, and would destroy the rest of the file. Edit it instead.")


def _is_complete(read: ToolResult) -> bool:
    if read.get("isError"):
        return read.get("cause") == "NOT_FOUND"
    return not read.get("file", {}).get("partial")


def _apply(text: str, replacements: Sequence[tuple[str, str]]) -> str:
    spans = []
    for replacement in replacements:
        old, new = map(edits.plain, replacement)
        if not edits.occurs_once(old, text):
            raise Failed(f"The old text must occur exactly once in the file, and this does not: {old[:200]!r}")
        spans.append((text.index(old), len(old), new))
    pieces = []
    position = 0
    for start, length, new in sorted(spans):
        if start < position:
            raise Failed("Two of the edits overlap. Merge them into one.")
        pieces += [text[position:start], new]
        position = start + length
    return "".join([*pieces, text[position:]])
