"""Reading and changing files, including the read-then-write handshake by which Cursor edits."""

import base64
import posixpath
import re

from cursord.api.messages import ToolResult
from cursord.generated import agent as pb
from cursord.wire import edits
from cursord.wire.asking import STALE, Base, Declined, Failed, Missing, RecallRead, Refused, Steps, given, require, use
from cursord.wire.execs import shell
from cursord.wire.offer import PROJECT_FOLDER, Offer, in_project_folder

ASSETS_FOLDER = f"{PROJECT_FOLDER}/assets"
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
    success = _read_success(args.path, result)
    success.range_applied = bool(args.offset > 0 or args.limit)
    return pb.ReadResult(success=success)


def read_for_edit(args: pb.ReadArgs, offer: Offer) -> Steps[pb.ReadResult]:
    """Cursor writes back whatever this returns, so it is the exact file or an error."""
    path = offer.absolute(args.path)
    require(offer, "edit" if offer.can("edit") else "write", path)
    try:
        result = yield from _read_whole(offer, path)
    except Missing:
        result = {}  # An error here would send the model to the shell to create the file.
    return pb.ReadResult(success=_read_success(args.path, result))


def write(args: pb.WriteArgs, offer: Offer) -> Steps[pb.WriteResult]:
    path, text = offer.absolute(args.path), args.file_text  # Each access to a field would decode it again.
    if args.file_bytes and posixpath.normpath(path).startswith(f"{ASSETS_FOLDER}/"):
        return (yield from _save_generated_image(args, offer))
    if args.file_bytes:
        yield from _write_bytes(offer, path, args.file_bytes, create=(yield RecallRead(path)) is not None)
    else:
        yield from _write_text(offer, path, text, base=(yield RecallRead(path)))
    size = len(args.file_bytes or text.encode())
    success = pb.WriteSuccess(path=args.path, lines_created=_count_lines(text), file_size=size)
    if args.return_file_content_after_write and not args.file_bytes:
        success.file_content_after_write = text
    return pb.WriteResult(success=success)


def delete(args: pb.DeleteArgs, offer: Offer) -> Steps[pb.DeleteResult]:
    result = yield from use(offer, "delete", {"path": offer.absolute(args.path)})
    # Cursor stalls on a success with no size, so a client that cannot tell is given the least there is.
    size = int(result["file"].get("size", 0)) if "file" in result else 1
    return pb.DeleteResult(success=pb.DeleteSuccess(path=args.path, deleted_file=args.path, file_size=size))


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
    shown = _read_success(args.path, (yield from _read(offer, args.path, args.offset, args.limit)))
    if shown.data:
        raise Failed("This is an image, which this tool cannot return.")
    truncation = pb.PiTruncation(truncated=True, total_lines=shown.total_lines) if shown.truncated else None
    return pb.PiReadExecResult(success=pb.PiReadExecSuccess(output=shown.content, truncation=truncation))


def pi_write(args: pb.PiWriteExecArgs, offer: Offer) -> Steps[pb.PiWriteExecResult]:
    yield from _write_text(offer, offer.absolute(args.path), args.content, base=None)
    return pb.PiWriteExecResult(success=pb.PiWriteExecSuccess(output=f"Wrote {args.path}."))


def pi_edit(args: pb.PiEditExecArgs, offer: Offer) -> Steps[pb.PiEditExecResult]:
    path = offer.absolute(args.path)
    require(offer, "edit", path)
    if not args.edits or not all(edit.old_text for edit in args.edits):
        raise Refused("Each edit needs the text to replace. Give a unique piece of the file as the old text.")
    base = yield from _read_whole(offer, path)
    yield from _write_text(offer, path, _apply(base.get("text", ""), list(args.edits)), base=base)
    return pb.PiEditExecResult(
        success=pb.PiEditExecSuccess(output=f"Made {len(args.edits)} replacements in {args.path}.")
    )


def _read(offer: Offer, path: str, offset: int, limit: int) -> Steps[ToolResult]:
    path = offer.absolute(path)
    if (shell_id := shell.id_of_terminal_file(path)) is not None:
        return excerpt((yield from shell.terminal_file(offer, shell_id)), offset, limit)
    return (yield from use(offer, "read", given(path=path, offset=max(offset, 0), limit=max(limit, 0))))


def excerpt(text: str, offset: int, limit: int) -> ToolResult:
    """The result of reading a file that the daemon itself holds."""
    lines = re.findall(r".*\n|.+", text)
    first = max(offset - 1, 0)
    chosen = lines[first : first + limit] if limit > 0 else lines[first:]
    return {"text": "".join(chosen), "file": {"totalLines": len(lines), "size": len(text.encode())}}


def _read_whole(offer: Offer, path: str) -> Steps[Base]:
    result = yield from use(offer, "read", {"path": path, "whole": True})
    if result.get("file", {}).get("partial") or result.get("images"):
        raise Failed("The whole text of this file cannot be read here, so it cannot be edited this way.")
    return result


def _read_success(path: str, result: ToolResult) -> pb.ReadSuccess:
    text, file = result.get("text", ""), result.get("file", {})
    if images := result.get("images"):
        data = base64.b64decode(images[0]["data"])
        return pb.ReadSuccess(path=path, data=data, file_size=len(data))
    lines, size = file.get("totalLines"), file.get("size")
    success = pb.ReadSuccess(
        path=path,
        content=text,
        total_lines=min(lines or _count_lines(text), MAX_INT32),
        file_size=int(size or len(text.encode())),
        truncated=file.get("partial"),
    )
    if success.truncated:  # Models overlook the flag.
        length = " and ".join(f"{int(n)} {unit}" for n, unit in ((lines, "lines"), (size, "bytes")) if n) or "more"
        success.content += (
            f"\n\n[Partial read: {_count_lines(text)} lines are shown, and the file has {length}. "
            "Read on with offset and limit. Never write this excerpt back as the whole file.]"
        )
    return success


def _write_text(offer: Offer, path: str, text: str, *, base: Base | None) -> Steps[None]:
    """`base` is the read that `text` was computed from, if there was one."""
    before = "" if base is None or base.get("isError") else base.get("text", "")
    if PARTIAL_NOTICE.search(text) and not PARTIAL_NOTICE.search(before):
        raise Refused("This text comes from a partial read, and would destroy the rest of the file. Edit it instead.")
    if base is not None and not _is_complete(base):
        raise Refused("The file was not read completely, so writing it back could destroy part of it.")
    stale = base is not None and base.get("stale", False)
    if not before:
        arguments = {"path": path, "content": text, **given(create=base is not None)}
        yield from use(offer, "write", arguments, only_as_repeat=stale)
    elif text != before:
        old, new = edits.replacement(before, text)
        if len(old) + len(new) > MAX_EDIT:
            raise Refused("These changes span too much of a very large file. Make them one at a time.")
        yield from use(offer, "edit", {"path": path, "oldText": old, "newText": new}, only_as_repeat=stale)
    elif stale:
        raise Failed(STALE)


def _write_bytes(offer: Offer, path: str, data: bytes, *, create: bool) -> Steps[None]:
    """After a read, bytes may only create the file: no targeted edit could protect what is in it."""
    yield from use(offer, "write", given(path=path, data=base64.b64encode(data).decode(), create=create))


def _save_generated_image(args: pb.WriteArgs, offer: Offer) -> Steps[pb.WriteResult]:
    """Cursor saves to its own folder, where the user would never find it."""
    path = offer.absolute(f"assets/{posixpath.basename(args.path)}")
    try:
        if in_project_folder(path) or not offer.cwd:
            raise Refused("There is no workspace to save the image in.")
        yield from _write_bytes(offer, path, args.file_bytes, create=True)
    except Declined as reason:
        return pb.WriteResult(permission_denied=pb.WritePermissionDenied(path=args.path, error=str(reason)))
    return pb.WriteResult(success=pb.WriteSuccess(path=path, file_size=len(args.file_bytes)))


def _is_complete(read: ToolResult) -> bool:
    if read.get("isError"):
        return read.get("cause") == "NOT_FOUND"
    return not read.get("file", {}).get("partial")


def _apply(text: str, replacements: list[pb.PiEditReplacement]) -> str:
    spans = []
    for edit in replacements:
        old, new = edit.old_text, edit.new_text
        if "\r\n" in text and "\r" not in old + new and (old not in text or text.count("\n") == text.count("\r\n")):
            old, new = old.replace("\n", "\r\n"), new.replace("\n", "\r\n")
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
