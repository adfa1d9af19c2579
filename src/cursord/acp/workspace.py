"""The toolbox's files and commands, by way of the editor."""

import contextlib
import io
import os
from collections.abc import Callable
from typing import BinaryIO

from acp import RequestError

from cursord.acp.editor import Editor, Json
from cursord.toolbox.disk import MAX_FILE_BYTES, Changed, Disk
from cursord.toolbox.failures import ToolError
from cursord.toolbox.globs import is_within
from cursord.toolbox.processes import SECRET_VARIABLES, UNATTENDED, Command, Output, OutputBuffer, TakesNoInput

REPLY_SECONDS = 120  # Some editors ask the user before they write, or start a terminal.
END_SECONDS = 5
MAX_BUFFER_BYTES = MAX_FILE_BYTES // 10  # Escaped as JSON, a larger file may pass an editor's message limit.
# Editors differ in which end they keep of more, so the cut is ours wherever one message can hold the whole.
MAX_OUTPUT_BYTES = 8 << 20


class EditorDisk(Disk):
    """The editor serves the workspace's UTF-8 text files. ACP carries only text, so it would damage any other."""

    is_exact = False

    def __init__(self, editor: Editor, cwd: str) -> None:
        self._editor = editor
        self._cwd = cwd
        self._root = os.path.realpath(cwd)

    def open(self, path: str) -> BinaryIO:
        if not self._editor.reads or not self._suits_editor(path):
            return super().open(path)
        try:
            content = _ask(self._editor, "fs/read_text_file", path=self._known_as(path)).get("content")
        except ToolError:
            os.stat(path)  # Editors differ in how they say that there is no such file.
            raise
        if not isinstance(content, str):
            return super().open(path)
        if not content:
            os.stat(path)  # Zed reads a file that does not exist as an empty one.
        return io.BytesIO(content.encode())

    def save(self, path: str, before: bytes | None, after: bytes) -> None:
        if not self._editor.writes or not self._suits_editor(path) or not _is_small_text(after):
            super().save(path, before, after)
        elif self.load(path) != before:
            raise Changed(path)
        else:
            _ask(self._editor, "fs/write_text_file", path=self._known_as(path), content=after.decode())

    def _suits_editor(self, path: str) -> bool:
        if not is_within(path, self._root):
            return False
        with contextlib.suppress(FileNotFoundError), super().open(path) as file:
            return _is_small_text(file.read(MAX_BUFFER_BYTES + 1))
        return True

    def _known_as(self, path: str) -> str:
        """The editor may have opened the workspace through a link."""
        return os.path.join(self._cwd, os.path.relpath(path, self._root))


class EditorTerminal:
    """A `Process` that runs in one of the editor's terminals. Raises ToolError if the editor refuses or is silent."""

    pid = 0  # ACP does not report a terminal's pid.

    def __init__(self, editor: Editor, command: Command, show: Callable[[Json], None]) -> None:
        program, *arguments = command.editor_argv
        environment = UNATTENDED | dict.fromkeys(SECRET_VARIABLES, "")  # ACP cannot unset a variable.
        self._editor = editor
        self._id = _ask(
            editor,
            "terminal/create",
            command=program,
            args=arguments,
            cwd=command.cwd,
            env=[{"name": name, "value": value} for name, value in environment.items()],
            outputByteLimit=MAX_OUTPUT_BYTES,
        )["terminalId"]
        self.exit_code: int | None = None
        self._final: Output | None = None
        show({"type": "terminal", "terminalId": self._id})
        self._watching = editor.start(self._watch(command))

    def output(self, *, interleaved: bool) -> Output:
        try:
            return self._final or _printed(_ask(self._editor, "terminal/output", terminalId=self._id))
        except ToolError:
            if self._final:  # The terminal was released meanwhile.
                return self._final
            raise

    def send(self, text: str) -> None:
        raise TakesNoInput

    def stop(self) -> None:
        if not self._final:
            with contextlib.suppress(RequestError, OSError):
                self._editor.start(self._editor.request("terminal/kill", terminalId=self._id)).result(END_SECONDS)
                self._watching.result(END_SECONDS)

    async def _watch(self, command: Command) -> None:
        try:
            status = await self._editor.request("terminal/wait_for_exit", terminalId=self._id)
            printed = _printed(await self._editor.request("terminal/output", terminalId=self._id))
            if status.get("exitCode") is None:
                printed = printed._replace(stderr=f"The command was ended by {status.get('signal') or 'a signal'}.")
            self.exit_code = status.get("exitCode")
            self._final = printed
        except (RequestError, ConnectionError) as error:
            self._final = Output("", f"The editor lost track of the command: {error}")
        with contextlib.suppress(RequestError, ConnectionError):
            command.on_exit()
            await self._editor.request("terminal/release", terminalId=self._id)


def _ask(editor: Editor, method: str, **params: object) -> Json:
    future = editor.start(editor.request(method, **params))
    try:
        return future.result(REPLY_SECONDS)
    except RequestError as error:
        raise ToolError(f"The editor refused {method}: {error} {error.data or ''}".strip()) from None
    except TimeoutError:
        future.cancel()
        raise ToolError(f"The editor did not answer {method}. It may or may not have done it.", "UNKNOWN") from None


def _printed(reply: Json) -> Output:
    ends = OutputBuffer()
    ends.keep(str(reply.get("output", "")))
    if not reply.get("truncated"):
        return Output(str(ends), "", ends.partial)
    lost = "[The editor kept only part of the output: its start or its end is missing. Send it to a file to see all.]"
    return Output(f"{ends}\n{lost}", "", True)


def _is_small_text(data: bytes) -> bool:
    return len(data) <= MAX_BUFFER_BYTES and b"\0" not in data and data.decode(errors="ignore").encode() == data
