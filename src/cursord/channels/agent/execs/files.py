"""Reading and changing files, including the read-then-write handshake by which Cursor edits."""

import base64
import posixpath

from cursord.api.messages import FileInfo, ToolResult
from cursord.api.text import count_lines
from cursord.channels.tools import edits, files
from cursord.channels.tools.context import ToolContext, in_project_folder
from cursord.channels.tools.requests import (
    Declined,
    Effects,
    Failed,
    RecallRead,
    Refused,
    require,
    use,
)
from cursord.generated import agent as pb

MAX_INT32 = 2**31 - 1
SEVERITIES = {
    "error": pb.DIAGNOSTIC_SEVERITY_ERROR,
    "warning": pb.DIAGNOSTIC_SEVERITY_WARNING,
    "information": pb.DIAGNOSTIC_SEVERITY_INFORMATION,
    "hint": pb.DIAGNOSTIC_SEVERITY_HINT,
}


def read(args: pb.ReadArgs, context: ToolContext) -> Effects[pb.ReadResult]:
    result = yield from files.read(context, args.path, args.offset, args.limit)
    return _read_result(context.absolute(args.path), result, args.offset, args.limit)


def read_for_edit(args: pb.ReadArgs, context: ToolContext) -> Effects[pb.ReadResult]:
    """Cursor writes back whatever this returns, so it is the exact file or an error."""
    path = context.absolute(args.path)
    require(context, "edit" if context.can("edit") else "write", path)
    # An error for a missing file would send the model to the shell to create it.
    result = yield from files.read_if_present(context, path)
    return _read_result(path, result)


def write(args: pb.WriteArgs, context: ToolContext) -> Effects[pb.WriteResult]:
    path = context.absolute(args.path)
    if data := args.file_bytes:  # Each access to a field would copy it again.
        yield from files.create(context, path, data)
        return pb.WriteResult(success=pb.WriteSuccess(path=path, file_size=len(data)))
    text = args.file_text
    if (base := (yield RecallRead(path))) is None:
        size = yield from files.overwrite(context, path, text)
    else:
        size = yield from files.write_text(context, path, text, base, "either")
    success = pb.WriteSuccess(path=path, lines_created=text.count("\n") + 1, file_size=size)
    if args.return_file_content_after_write:
        success.file_content_after_write = edits.plain(text)
    return pb.WriteResult(success=success)


def save_generated_image(args: pb.WriteArgs, context: ToolContext) -> Effects[pb.WriteResult]:
    """By default Cursor saves to its own folder, where the user would never find it."""
    path = context.absolute(args.path)
    if in_project_folder(path):
        path = context.absolute(f"assets/{posixpath.basename(path)}")
    try:
        if in_project_folder(path) or not posixpath.isabs(path):
            raise Refused("There is no workspace to save the image in.")
        yield from files.create(context, path, args.file_bytes)
    except Declined as reason:
        return pb.WriteResult(permission_denied=pb.WritePermissionDenied(path=args.path, error=str(reason)))
    return pb.WriteResult(success=pb.WriteSuccess(path=path, file_size=len(args.file_bytes)))


def delete(args: pb.DeleteArgs, context: ToolContext) -> Effects[pb.DeleteResult]:
    path = context.absolute(args.path)
    result = yield from use(context, "delete", {"path": path})
    # Cursor stalls on a success with no size, so a client that cannot tell is given the least there is.
    size = int(result["file"].get("size", 0)) if "file" in result else 1
    return pb.DeleteResult(success=pb.DeleteSuccess(path=path, deleted_file=path, file_size=size))


def diagnostics(args: pb.DiagnosticsArgs, context: ToolContext) -> Effects[pb.DiagnosticsResult]:
    result = yield from use(context, "diagnostics", {"path": context.absolute(args.path)})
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


def pi_read(args: pb.PiReadExecArgs, context: ToolContext) -> Effects[pb.PiReadExecResult]:
    result = yield from files.read(context, args.path, args.offset, args.limit)
    shown = _read_result(args.path, result, args.offset, args.limit).success
    if shown.data:
        raise Failed("This is an image, which this tool cannot return.")
    truncation = pb.PiTruncation(truncated=True, total_lines=shown.total_lines) if shown.truncated else None
    return pb.PiReadExecResult(success=pb.PiReadExecSuccess(output=shown.content, truncation=truncation))


def pi_write(args: pb.PiWriteExecArgs, context: ToolContext) -> Effects[pb.PiWriteExecResult]:
    yield from files.overwrite(context, context.absolute(args.path), args.content)
    return pb.PiWriteExecResult(success=pb.PiWriteExecSuccess(output=f"Wrote {args.path}."))


def pi_edit(args: pb.PiEditExecArgs, context: ToolContext) -> Effects[pb.PiEditExecResult]:
    yield from files.edit(context, context.absolute(args.path), [(edit.old_text, edit.new_text) for edit in args.edits])
    return pb.PiEditExecResult(
        success=pb.PiEditExecSuccess(output=f"Made {len(args.edits)} replacements in {args.path}.")
    )


def _read_result(path: str, result: ToolResult, offset: int = 0, limit: int = 0) -> pb.ReadResult:
    if images := result.get("images"):
        data = base64.b64decode(images[0]["data"])
        return pb.ReadResult(success=pb.ReadSuccess(path=path, data=data, file_size=len(data)))
    file = result.get("file", {})
    text = edits.plain(result.get("text", ""))
    size = int(file.get("size") or len(result.get("text", "").encode()))
    if "file" in result and not (size or file.get("totalLines") or file.get("partial")):  # An empty file has no ranges.
        offset = 0
    success = pb.ReadSuccess(
        path=path,
        total_lines=min(_total_lines(text, file, offset), MAX_INT32),
        file_size=size,
        truncated=file.get("partial"),
        range_applied=bool(offset or limit) and bool(text or offset > 1),
    )
    read = pb.ReadResult(success=success)  # This copies the message, so the text goes in afterwards.
    # After the final newline of a full range, Cursor would number one more line, an empty one.
    fills_range = limit and text.count("\n") == limit and not success.truncated
    read.success.content = text.removesuffix("\n") if fills_range else files.shown_text(result)
    return read


def _total_lines(text: str, file: FileInfo, offset: int) -> int:
    """Cursor counts the empty line after a final newline."""
    lines = file.get("totalLines") or max(offset - 1, 0) + count_lines(text)
    if offset < 0:  # Cursor numbers these lines back from the total, and the last of them is not the empty one.
        return lines
    ends_unterminated = bool(text) and not text.endswith("\n") and not file.get("partial")
    return lines + (not (ends_unterminated or file.get("noFinalNewline")))
