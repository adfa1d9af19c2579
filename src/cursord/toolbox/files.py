"""The read, write, edit and delete tools."""

import base64
import io
import os
import stat
from typing import BinaryIO

from cursord.api import charsets
from cursord.api.attachments import image_type
from cursord.api.messages import DeleteArguments, EditArguments, FileInfo, ReadArguments, ToolResult, WriteArguments
from cursord.api.text import well_formed
from cursord.client import Job
from cursord.toolbox.disk import Changed, Disk
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.requests import TextChange
from cursord.toolbox.undo.recording import Recorder

MAX_READ_BYTES = 256 << 10  # Some 60,000 tokens: more would crowd the conversation out of the model's window.
MAX_IMAGE_BYTES = 16 << 20  # What the daemon passes on.
CHUNK_CHARACTERS = 1 << 20


class Files:
    """Reads and changes files byte for byte, and raises ToolError or OSError if it may not or cannot.

    The daemon, not this class, tracks what the model has seen of each file.
    """

    def __init__(self, permissions: Permissions, disk: Disk, recorder: Recorder) -> None:
        self._permissions = permissions
        self._disk = disk
        self._recorder = recorder

    def read(self, arguments: ReadArguments, job: Job) -> ToolResult:
        path = arguments.get("path", "")
        real = self._permissions.to_read(path, job)
        result = self._read_whole(real) if arguments.get("whole") else self._read_part(real, arguments, job)
        return self._with_real_path(result, path, real)

    def write(self, arguments: WriteArguments, job: Job) -> ToolResult:
        path = arguments.get("path", "")
        real, before = self._current(path)
        if before and arguments.get("create"):
            raise ToolError(f"{path} exists already, so it was left alone. Choose another name, or read and edit it.")
        subject: str | TextChange
        if "data" in arguments:
            after = base64.b64decode(arguments["data"])
            subject = f"{len(after):,} bytes of binary data"
        else:
            old, encoding = _as_text(real, before) if before else (None, "utf-8")
            after = _encode(real, arguments.get("content", ""), encoding)
            subject = TextChange(real, old, arguments.get("content", ""))
        self._change("Overwrite" if before else "Create", path, real, before, after, subject, job)
        return self._with_real_path({"text": f"Wrote {path}.", "file": {"size": len(after)}}, path, real)

    def edit(self, arguments: EditArguments, job: Job) -> ToolResult:
        path = arguments.get("path", "")
        old = arguments.get("oldText", "")
        new = arguments.get("newText", "")
        if not old:
            raise ToolError("An edit needs the text to replace. Give a unique piece of the file as the old text.")
        real, before = self._current(path)
        if before is None:
            raise ToolError(f"{path} does not exist.", "NOT_FOUND")
        text, encoding = _as_text(real, before)
        start = text.find(old)
        if start < 0 or text.find(old, start + 1) >= 0:
            raise ToolError(f"The old text must occur exactly once in {path}, and does not. Read the file again.")
        # The bytes around the old text are kept as they are, not encoded again.
        old_bytes = _encode(real, old, encoding)
        if not 0 <= before.find(old_bytes) == before.rfind(old_bytes):
            raise ToolError(f"The old text is not one piece of the bytes of {path}. Use the shell to change it.")
        after = before.replace(old_bytes, _encode(real, new, encoding))
        self._change("Edit", path, real, before, after, TextChange(real, text, text.replace(old, new)), job)
        return self._with_real_path({"text": f"Edited {path}.", "file": {"size": len(after)}}, path, real)

    def delete(self, arguments: DeleteArguments, job: Job) -> ToolResult:
        path = arguments.get("path", "")
        real = self._entry(path)
        before = os.lstat(real)
        if stat.S_ISDIR(before.st_mode):
            raise ToolError(f"{path} is a folder. Use the shell to remove one.", "INVALID_FILE")
        self._permissions.to_change("Delete", path, real, f"{before.st_size:,} bytes", job)
        with self._recorder.changing(job, real, None, None):
            now = os.lstat(self._entry(path))
            if any(getattr(now, field) != getattr(before, field) for field in ("st_ino", "st_size", "st_ctime_ns")):
                raise Changed(path)
            os.unlink(real)
        return {"text": f"Deleted {path}.", "file": {"size": before.st_size}}

    def _with_real_path(self, result: ToolResult, path: str, real: str) -> ToolResult:
        if real != os.path.normpath(os.path.join(self._permissions.cwd, path)):
            result["file"]["realPath"] = well_formed(real)
        return result

    def _read_part(self, real: str, arguments: ReadArguments, job: Job) -> ToolResult:
        with self._disk.open(real) as file:
            head = file.read(4096)
            file.seek(0)
            if kind := image_type(head):
                return _picture(real, kind, file.read(MAX_IMAGE_BYTES + 1))
            _as_text(real, head)
            first = max(int(arguments.get("offset", 0)) - 1, 0)
            return _excerpt(file, first, int(arguments.get("limit", 0)), job)

    def _read_whole(self, real: str) -> ToolResult:
        data = self._disk.load(real)
        if data is None:
            raise ToolError(f"{real} does not exist.", "NOT_FOUND")
        text, _ = _as_text(real, data)
        return {"text": text, "file": _file_info(text.count("\n"), text[-1:], len(data))}

    def _current(self, path: str) -> tuple[str, bytes | None]:
        real = os.path.realpath(self._permissions.absolute(path))
        self._permissions.check_rules("write", path, real)
        return real, self._disk.load(real)

    def _change(
        self, verb: str, path: str, real: str, before: bytes | None, after: bytes, subject: str | TextChange, job: Job
    ) -> None:
        self._permissions.to_change(verb, path, real, subject, job)
        if os.path.realpath(self._permissions.absolute(path)) != real:
            raise Changed(path)
        with self._recorder.changing(job, real, before, after):
            self._disk.save(real, before, after)

    def _entry(self, path: str) -> str:
        """The directory entry itself: deleting a link leaves its target alone."""
        folder, name = os.path.split(self._permissions.absolute(path))
        return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def _as_text(path: str, data: bytes) -> tuple[str, str]:
    """The text and its encoding."""
    encoding = charsets.encoding_of(io.BytesIO(data))
    text = charsets.decode(data, encoding)
    if "\0" in text:
        raise ToolError(f"{path} is a binary file, which this tool cannot handle. Use the shell.", "INVALID_FILE")
    return text, encoding


def _encode(path: str, text: str, encoding: str) -> bytes:
    try:
        return charsets.encode(text, encoding)
    except UnicodeEncodeError as error:
        raise ToolError(
            f"{path} is handled as {encoding}, which has no {error.object[error.start]!a}. Leave that character out."
        ) from None


def _picture(path: str, kind: str, data: bytes) -> ToolResult:
    if len(data) > MAX_IMAGE_BYTES:
        raise ToolError(f"{path} is over {MAX_IMAGE_BYTES >> 20} MiB. Make a smaller copy, and read that.")
    return {"images": [{"mimeType": kind, "data": base64.b64encode(data).decode()}], "file": {"size": len(data)}}


def _excerpt(file: BinaryIO, first: int, limit: int, job: Job) -> ToolResult:
    """Some lines of a file of any size."""
    reader = io.TextIOWrapper(file, charsets.encoding_of(file), charsets.STRAY_BYTES, newline="\n")
    kept = last = ""
    newlines = 0
    while chunk := reader.read(CHUNK_CHARACTERS):
        if job.stopped.is_set():
            raise Withdrawn
        skip = max(first - newlines, 0)
        last = chunk[-1]
        newlines += chunk.count("\n")
        if newlines >= first and len(kept) <= MAX_READ_BYTES:
            kept += chunk.split("\n", skip)[-1]
    lines = kept.split("\n", limit)
    if limit and len(lines) > limit:
        kept = kept[: len(kept) - len(lines[-1])]
    info = _file_info(newlines, last, file.tell())
    data = kept.encode()
    if len(data) > MAX_READ_BYTES:
        info["partial"] = True
        kept = data[: data.rfind(b"\n", 0, MAX_READ_BYTES) + 1 or MAX_READ_BYTES].decode(errors="ignore")
    return {"text": kept, "file": info}


def _file_info(newlines: int, last_character: str, size: int) -> FileInfo:
    if last_character in ("", "\n"):
        return {"totalLines": newlines, "size": size}
    return {"totalLines": newlines + 1, "size": size, "noFinalNewline": True}
