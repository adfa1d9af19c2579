"""The read, write, edit and delete tools."""

import base64
import hashlib
import os
import stat
from typing import BinaryIO

from cursord.api.attachments import image_type
from cursord.api.messages import DeleteArguments, EditArguments, ReadArguments, ToolResult, WriteArguments
from cursord.client import Job
from cursord.toolbox.disk import Changed, Disk
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.requests import Change

MAX_READ_BYTES = 256 << 10  # Some 60,000 tokens: more would crowd the conversation out of the model's window.
MAX_IMAGE_BYTES = 16 << 20  # What the daemon passes on.
CHUNK_BYTES = 1 << 20


class Files:
    def __init__(self, permissions: Permissions, disk: Disk) -> None:
        self._permissions = permissions
        self._disk = disk
        self._seen: dict[str, bytes] = {}  # A digest of each file as the model last knew it.

    def read(self, arguments: ReadArguments, job: Job) -> ToolResult:
        real = self._permissions.to_read(arguments.get("path", ""), job)
        if arguments.get("whole"):
            return self._read_whole(real)
        self._seen.pop(real, None)
        with self._disk.open(real) as file:
            head = file.read(4096)
            file.seek(0)
            if kind := image_type(head):
                return _picture(real, kind, file.read(MAX_IMAGE_BYTES + 1))
            _require_text(real, head)
            first = max(int(arguments.get("offset", 0)) - 1, 0)
            result, self._seen[real] = _excerpt(file, first, int(arguments.get("limit", 0)), job)
        return result

    def write(self, arguments: WriteArguments, job: Job) -> ToolResult:
        path = arguments.get("path", "")
        real, before = self._current(path)
        if before and arguments.get("create"):
            raise ToolError(f"{path} exists already, so it was left alone. Read it, then edit it.")
        subject: str | Change
        if "data" in arguments:
            after = base64.b64decode(arguments["data"])
            subject = f"{len(after):,} bytes of binary data"
        else:
            old, encoding = decode(before) if before and b"\0" not in before else (None, "utf-8")
            after = _encode(real, arguments.get("content", ""), encoding)
            subject = Change(real, old, arguments.get("content", ""))
        self._change("Overwrite" if before else "Create", path, real, before, after, subject, job)
        return {"text": f"Wrote {path}."}

    def edit(self, arguments: EditArguments, job: Job) -> ToolResult:
        path, old = arguments.get("path", ""), arguments.get("oldText", "")
        if not old:
            raise ToolError("An edit needs the text to replace. Give a unique piece of the file as the old text.")
        real, before = self._current(path)
        if before is None:
            raise ToolError(f"{path} does not exist.", "NOT_FOUND")
        _require_text(real, before)
        text, encoding = decode(before)
        start = text.find(old)
        if start < 0 or text.find(old, start + 1) >= 0:
            raise ToolError(f"The old text must occur exactly once in {path}, and does not. Read the file again.")
        edited = "".join([text[:start], arguments.get("newText", ""), text[start + len(old) :]])
        self._change("Edit", path, real, before, _encode(real, edited, encoding), Change(real, text, edited), job)
        return {"text": f"Edited {path}."}

    def delete(self, arguments: DeleteArguments, job: Job) -> ToolResult:
        path = arguments.get("path", "")
        real = self._entry(path)
        before = os.lstat(real)
        if stat.S_ISDIR(before.st_mode):
            raise ToolError(f"{path} is a folder. Use the shell to remove one.", "INVALID_FILE")
        self._permissions.to_change("Delete", path, real, f"{before.st_size:,} bytes", job)
        now = os.lstat(self._entry(path))
        if any(getattr(now, field) != getattr(before, field) for field in ("st_ino", "st_size", "st_ctime_ns")):
            raise Changed(path)
        os.unlink(real)
        self._seen.pop(real, None)
        return {"text": f"Deleted {path}.", "file": {"size": before.st_size}}

    def _read_whole(self, real: str) -> ToolResult:
        data = self._disk.load(real)
        if data is None:
            self._seen.pop(real, None)
            raise ToolError(f"{real} does not exist.", "NOT_FOUND")
        _require_text(real, data)
        self._seen.setdefault(real, _digest(data))  # This read is Cursor's: the model still has its own in mind.
        return {"text": decode(data)[0], "file": {"totalLines": _lines(data.count(b"\n"), data), "size": len(data)}}

    def _current(self, path: str) -> tuple[str, bytes | None]:
        real = os.path.realpath(self._permissions.absolute(path))
        self._permissions.check_rules("write", path, real)
        data = self._disk.load(real)
        if data is not None and real in self._seen and self._seen[real] != _digest(data):
            raise Changed(path)
        return real, data

    def _change(
        self, verb: str, path: str, real: str, before: bytes | None, after: bytes, subject: str | Change, job: Job
    ) -> None:
        self._permissions.to_change(verb, path, real, subject, job)
        if os.path.realpath(self._permissions.absolute(path)) != real:
            raise Changed(path)
        self._disk.save(real, before, after)
        self._seen.pop(real, None)  # An editor or a hook may reformat what was saved.

    def _entry(self, path: str) -> str:
        """The directory entry itself: deleting a link leaves its target alone."""
        folder, name = os.path.split(self._permissions.absolute(path))
        return os.path.normpath(os.path.join(os.path.realpath(folder), name))


def decode(data: bytes) -> tuple[str, str]:
    """The text and its encoding. Latin-1 gives every byte a character, so whatever is not UTF-8 survives an edit."""
    try:
        return data.decode(), "utf-8"
    except UnicodeDecodeError:
        return data.decode("latin-1"), "latin-1"


def _encode(path: str, text: str, encoding: str) -> bytes:
    try:
        return text.encode(encoding)
    except UnicodeEncodeError as error:
        raise ToolError(
            f"{path} is handled as {encoding}, which has no {text[error.start]!a}. Leave that character out."
        ) from None


def _require_text(path: str, data: bytes) -> None:
    if b"\0" in data:
        raise ToolError(
            f"{path} is a binary or UTF-16 file, which this tool cannot handle. Use the shell.", "INVALID_FILE"
        )


def _picture(path: str, kind: str, data: bytes) -> ToolResult:
    if len(data) > MAX_IMAGE_BYTES:
        raise ToolError(f"{path} is over {MAX_IMAGE_BYTES >> 20} MiB. Make a smaller copy, and read that.")
    return {"images": [{"mimeType": kind, "data": base64.b64encode(data).decode()}], "file": {"size": len(data)}}


def _excerpt(file: BinaryIO, first: int, limit: int, job: Job) -> tuple[ToolResult, bytes]:
    """Some lines of a file of any size, and the digest of all of it."""
    digest, kept, last, newlines = hashlib.sha256(), b"", b"", 0
    while chunk := file.read(CHUNK_BYTES):
        if job.stopped.is_set():
            raise Withdrawn
        digest.update(chunk)
        skip, last = max(first - newlines, 0), chunk
        newlines += chunk.count(b"\n")
        if newlines >= first and len(kept) <= MAX_READ_BYTES:
            kept += chunk.split(b"\n", skip)[-1]
    if limit and len(lines := kept.split(b"\n", limit)) > limit:
        kept = kept[: len(kept) - len(lines[-1])]
    result: ToolResult = {"file": {"totalLines": _lines(newlines, last), "size": file.tell()}}
    if last and not last.endswith(b"\n"):
        result["file"]["noFinalNewline"] = True
    if len(kept) > MAX_READ_BYTES:
        result["file"]["partial"] = True
        kept = kept[: kept.rfind(b"\n", 0, MAX_READ_BYTES) + 1] or _whole_characters(kept[:MAX_READ_BYTES])
    result["text"] = decode(kept)[0]
    return result, digest.digest()


def _whole_characters(data: bytes) -> bytes:
    """Without its last character, which the cut may have split."""
    return data.rstrip(bytes(range(0x80, 0xC0)))[:-1]


def _lines(newlines: int, ending: bytes) -> int:
    return newlines + (ending[-1:] not in (b"", b"\n"))


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()
