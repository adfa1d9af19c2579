"""Reading and changing files, including the read-then-write handshake by which Cursor edits."""

import base64
import posixpath
import re
from typing import Literal

from cursord.api.messages import FileInfo, ToolResult
from cursord.generated import agent as pb
from cursord.wire import edits, seen
from cursord.wire.asking import (
    STALE,
    Base,
    Declined,
    Failed,
    Missing,
    RecallRead,
    RecallSeen,
    Refused,
    Steps,
    given,
    require,
    use,
)
from cursord.wire.execs import terminals
from cursord.wire.offer import Offer, in_project_folder

PARTIAL_NOTICE = re.compile(r"\[Partial read: \d+ lines are shown")
MAX_EDIT = 16 << 20  # Characters, old and new. It has to fit in one message to the client.
MAX_INT32 = 2**31 - 1
SEVERITIES = {
    "error": pb.DIAGNOSTIC_SEVERITY_ERROR,
    "warning": pb.DIAGNOSTIC_SEVERITY_WARNING,
    "information": pb.DIAGNOSTIC_SEVERITY_INFORMATION,
    "hint": pb.DIAGNOSTIC_SEVERITY_HINT,
}


def read(args: pb.ReadArgs, offer: Offer) -> Steps[pb.ReadResult]:
    result = yield from _read(offer, args.path, args.offset, args.limit)
    return pb.ReadResult(success=_read_success(offer.absolute(args.path), result, args.offset, args.limit))


def read_for_edit(args: pb.ReadArgs, offer: Offer) -> Steps[pb.ReadResult]:
    """Cursor writes back whatever this returns, so it is the exact file or an error."""
    path = offer.absolute(args.path)
    require(offer, "edit" if offer.can("edit") else "write", path)
    # An error for a missing file would send the model to the shell to create it.
    result = yield from _read_if_present(offer, path)
    return pb.ReadResult(success=_read_success(path, result))


def write(args: pb.WriteArgs, offer: Offer) -> Steps[pb.WriteResult]:
    path = offer.absolute(args.path)
    if data := args.file_bytes:  # Each access to a field would copy it again.
        yield from _create(offer, path, data)
        return pb.WriteResult(success=pb.WriteSuccess(path=path, file_size=len(data)))
    text = args.file_text
    if (base := (yield RecallRead(path))) is None:
        size = yield from _overwrite(offer, path, text)
    else:
        size = yield from _write_text(offer, path, text, base, "either")
    success = pb.WriteSuccess(path=path, lines_created=text.count("\n") + 1, file_size=size)
    if args.return_file_content_after_write:
        success.file_content_after_write = edits.plain(text)
    return pb.WriteResult(success=success)


def save_generated_image(args: pb.WriteArgs, offer: Offer) -> Steps[pb.WriteResult]:
    """By default Cursor saves to its own folder, where the user would never find it."""
    path = offer.absolute(args.path)
    if in_project_folder(path):
        path = offer.absolute(f"assets/{posixpath.basename(path)}")
    try:
        if in_project_folder(path) or not posixpath.isabs(path):
            raise Refused("There is no workspace to save the image in.")
        yield from _create(offer, path, args.file_bytes)
    except Declined as reason:
        return pb.WriteResult(permission_denied=pb.WritePermissionDenied(path=args.path, error=str(reason)))
    return pb.WriteResult(success=pb.WriteSuccess(path=path, file_size=len(args.file_bytes)))


def delete(args: pb.DeleteArgs, offer: Offer) -> Steps[pb.DeleteResult]:
    path = offer.absolute(args.path)
    result = yield from use(offer, "delete", {"path": path})
    # Cursor stalls on a success with no size, so a client that cannot tell is given the least there is.
    size = int(result["file"].get("size", 0)) if "file" in result else 1
    return pb.DeleteResult(success=pb.DeleteSuccess(path=path, deleted_file=path, file_size=size))


def diagnostics(args: pb.DiagnosticsArgs, offer: Offer) -> Steps[pb.DiagnosticsResult]:
    result = yield from use(offer, "diagnostics", {"path": offer.absolute(args.path)})
    success = pb.DiagnosticsSuccess(path=args.path, total_diagnostics=len(result.get("diagnostics", [])))
    for found in result.get("diagnostics", []):
        position = pb.Position(line=found.get("line"), column=found.get("column"))
        success.diagnostics.add(
            severity=SEVERITIES.get(found.get("severity", "")),
            message=found.get("message"),
            source=found.get("source"),
            range=pb.Range(start=position, end=position),
        )
    return pb.DiagnosticsResult(success=success)


def pi_read(args: pb.PiReadExecArgs, offer: Offer) -> Steps[pb.PiReadExecResult]:
    result = yield from _read(offer, args.path, args.offset, args.limit)
    shown = _read_success(args.path, result, args.offset, args.limit)
    if shown.data:
        raise Failed("This is an image, which this tool cannot return.")
    truncation = pb.PiTruncation(truncated=True, total_lines=shown.total_lines) if shown.truncated else None
    return pb.PiReadExecResult(success=pb.PiReadExecSuccess(output=shown.content, truncation=truncation))


def pi_write(args: pb.PiWriteExecArgs, offer: Offer) -> Steps[pb.PiWriteExecResult]:
    yield from _overwrite(offer, offer.absolute(args.path), args.content)
    return pb.PiWriteExecResult(success=pb.PiWriteExecSuccess(output=f"Wrote {args.path}."))


def pi_edit(args: pb.PiEditExecArgs, offer: Offer) -> Steps[pb.PiEditExecResult]:
    path = offer.absolute(args.path)
    require(offer, "edit", path)
    if not args.edits or not all(edit.old_text for edit in args.edits):
        raise Refused("Each edit needs the text to replace. Give a unique piece of the file as the old text.")
    base = yield from _read_whole(offer, path)
    yield from _write_text(offer, path, _apply(edits.plain(base.get("text", "")), list(args.edits)), base, "edit")
    return pb.PiEditExecResult(
        success=pb.PiEditExecSuccess(output=f"Made {len(args.edits)} replacements in {args.path}.")
    )


def _read(offer: Offer, path: str, offset: int, limit: int) -> Steps[ToolResult]:
    path = offer.absolute(path)
    if (shell_id := terminals.shell_id(path)) is not None:
        return excerpt((yield from terminals.read(offer, shell_id)), offset, limit)
    result = yield from _read_lines(offer, path, offset, limit)
    if not (in_project_folder(path) or result.get("images")):
        text, file = edits.plain(result.get("text", "")), result.get("file", {})
        whole = not file.get("partial") and (not (offset or limit) or _count_lines(text) == file.get("totalLines"))
        yield RecallSeen(posixpath.normpath(path), lambda record: record.after_reading(text, whole=whole))
    return result


def _read_lines(offer: Offer, path: str, offset: int, limit: int) -> Steps[ToolResult]:
    if offset < 0:  # Clients know only lines that are counted from the start.
        start: ToolResult = yield from use(offer, "read", {"path": path})
        file = start.get("file", {})
        if not file.get("partial"):
            tail = excerpt(start.get("text", ""), offset, limit)
            return start | {"text": tail["text"], "file": tail["file"] | file}
        if not file.get("totalLines"):
            raise Failed("The length of this file is not known here. Give an offset that counts from its start.")
        offset = max(file["totalLines"] + offset, 0) + 1
    return (yield from use(offer, "read", given(path=path, offset=offset, limit=max(limit, 0))))


def excerpt(text: str, offset: int, limit: int) -> ToolResult:
    """The result of reading a file whose text the daemon holds. A negative offset counts from its end."""
    lines = edits.split_lines(text)
    chosen = lines[offset - 1 if offset > 0 else offset :]
    file: FileInfo = {"totalLines": len(lines), "size": len(text.encode())}
    if lines and not text.endswith("\n"):
        file["noFinalNewline"] = True
    return {"text": "".join(chosen[:limit] if limit > 0 else chosen), "file": file}


def _read_whole(offer: Offer, path: str) -> Steps[Base]:
    result = yield from use(offer, "read", {"path": path, "whole": True})
    if result.get("file", {}).get("partial") or result.get("images"):
        raise Failed("The whole text of this file cannot be read here, so it cannot be edited this way.")
    return result


def _read_if_present(offer: Offer, path: str) -> Steps[Base]:
    try:
        return (yield from _read_whole(offer, path))
    except Missing:
        return {}


def _read_success(path: str, result: ToolResult, offset: int = 0, limit: int = 0) -> pb.ReadSuccess:
    if images := result.get("images"):
        data = base64.b64decode(images[0]["data"])
        return pb.ReadSuccess(path=path, data=data, file_size=len(data))
    file = result.get("file", {})
    text = edits.plain(result.get("text", ""))
    size = int(file.get("size") or len(result.get("text", "").encode()))
    success = pb.ReadSuccess(
        path=path,
        total_lines=min(_total_lines(text, file, offset), MAX_INT32),
        file_size=size,
        truncated=file.get("partial"),
        range_applied=bool(offset or limit) and bool(text or offset > 1),  # An empty file has no ranges.
    )
    if success.truncated:  # Models overlook the flag.
        known = (file.get("totalLines"), "lines"), (file.get("size"), "bytes")
        length = " and ".join(f"{int(number)} {unit}" for number, unit in known if number) or "more"
        text += (
            f"\n\n[Partial read: {_count_lines(text)} lines are shown, and the file has {length}. "
            "Read on with offset and limit. Never write this excerpt back as the whole file.]"
        )
    elif limit and text.count("\n") == limit:  # Cursor would number one more line, an empty one.
        text = text.removesuffix("\n")
    success.content = text
    return success


def _total_lines(text: str, file: FileInfo, offset: int) -> int:
    """Cursor counts the empty line after a final newline."""
    lines = file.get("totalLines") or max(offset - 1, 0) + _count_lines(text)
    if offset < 0:  # Cursor numbers these lines back from the total, and the last of them is not the empty one.
        return lines
    ends_unterminated = bool(text) and not text.endswith("\n") and not file.get("partial")
    return lines + (not (ends_unterminated or file.get("noFinalNewline")))


def _overwrite(offer: Offer, path: str, text: str) -> Steps[int]:
    """Write a whole file that Cursor did not read first. Returns its new size."""
    require(offer, "write", path)
    if offer.can("read") and not in_project_folder(path):
        base = yield from _read_if_present(offer, path)
        return (yield from _write_text(offer, path, text, base, "write"))
    _refuse_excerpt("", text)
    yield from use(offer, "write", {"path": path, "content": text})
    return len(text.encode())


def _write_text(offer: Offer, path: str, text: str, base: Base, tool: Literal["write", "edit", "either"]) -> Steps[int]:
    """Change the file from `base` to the `text` that the model's `tool` made. Returns its new size."""
    original = "" if base.get("isError") else base.get("text", "")
    _refuse_excerpt(original, text)
    if not _is_complete(base):
        raise Refused("The file was not read completely, so writing it back could destroy part of it.")
    edited = edits.restore(original, text)
    before, after, key = edits.plain(original), edits.plain(text), posixpath.normpath(path)
    objection = STALE if base.get("stale") else ""
    if before and tool != "edit" and not (objection or in_project_folder(path)):
        record: seen.Seen = yield RecallSeen(key)
        output = yield RecallSeen(seen.OUTPUT)
        objection = record.objection(before, after, output, may_be_edit=tool == "either").format(path)
    result: ToolResult = base
    if not original or not offer.can("edit"):
        arguments = {"path": path, "content": edited, **given(create=not original)}
        result = yield from use(offer, "write", arguments, objection=objection)
    elif edited != original:
        old, new = edits.replacement(original, edited)
        if len(old) + len(new) > MAX_EDIT:
            raise Refused("These changes span too much of a very large file. Make them one at a time.")
        result = yield from use(offer, "edit", {"path": path, "oldText": old, "newText": new}, objection=objection)
    elif objection:
        raise Failed(objection)
    if not in_project_folder(path):
        yield RecallSeen(key, lambda record: record.after_writing(before, after))
    return int(result.get("file", {}).get("size") or len(edited.encode()))


def _create(offer: Offer, path: str, data: bytes) -> Steps[None]:
    """Bytes may only create a file: no targeted edit could protect what is in it."""
    yield from use(offer, "write", {"path": path, "data": base64.b64encode(data).decode(), "create": True})


def _refuse_excerpt(original: str, text: str) -> None:
    if PARTIAL_NOTICE.search(text) and not PARTIAL_NOTICE.search(original):
        raise Refused("This text comes from a partial read, and would destroy the rest of the file. Edit it instead.")


def _is_complete(read: ToolResult) -> bool:
    if read.get("isError"):
        return read.get("cause") == "NOT_FOUND"
    return not read.get("file", {}).get("partial")


def _apply(text: str, replacements: list[pb.PiEditReplacement]) -> str:
    spans = []
    for edit in replacements:
        old, new = edits.plain(edit.old_text), edits.plain(edit.new_text)
        if not edits.occurs_once(old, text):
            raise Failed(f"The old text must occur exactly once in the file, and this does not: {old[:200]!r}")
        spans.append((text.index(old), len(old), new))
    pieces, position = [], 0
    for start, length, new in sorted(spans):
        if start < position:
            raise Failed("Two of the edits overlap. Merge them into one.")
        pieces += [text[position:start], new]
        position = start + length
    return "".join([*pieces, text[position:]])


def _count_lines(text: str) -> int:
    return text.count("\n") + (bool(text) and not text.endswith("\n"))
