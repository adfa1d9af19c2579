"""/diff, /undo and /redo in an editor, whose buffers they go by."""

import functools
from collections.abc import Awaitable, Callable

import anyio.from_thread
import anyio.to_thread

from cursord.acp import updates
from cursord.acp.editor import Editor
from cursord.acp.workspace import EditorDisk
from cursord.api.text import exact, fenced, safe
from cursord.client import Client
from cursord.toolbox.undo.commands import UndoCommands

MAX_DIFF_BYTES = 1 << 20


class EditorUndo:
    """Carries out one of the commands, and answers with its report. Raises CursordError."""

    def __init__(self, editor: Editor, session: str, cwd: str, ask: Callable[[str], Awaitable[bool]]) -> None:
        self._editor = editor
        self._session = session
        self._cwd = cwd
        self._ask = ask
        self._lines: list[str] = []

    async def run(self, command: str, turn: str = "") -> None:
        try:
            await anyio.to_thread.run_sync(functools.partial(self._run, command, turn))
        finally:
            await self._show(self._lines)

    def _run(self, command: str, turn: str) -> None:
        commands = UndoCommands(Client(), self._cwd, self._lines.append, EditorDisk(self._editor, self._cwd))
        if command == "/undo":
            commands.undo(self._session, turn, lambda lines: anyio.from_thread.run(self._confirm, lines))
        elif command == "/redo":
            commands.redo(self._session)
        elif patch := b"".join(commands.diff(self._session, turn)):
            anyio.from_thread.run(self._reply, safe(patch[:MAX_DIFF_BYTES].decode(errors="replace")), "diff")
            if len(patch) > MAX_DIFF_BYTES:
                self._lines.append(f"That is the start of the diff. `cursord diff {self._session}` prints all of it.")

    async def _confirm(self, lines: list[str]) -> bool:
        await self._show([*self._lines, *lines])
        self._lines.clear()
        return await self._ask("Undo these changes too?")

    async def _show(self, lines: list[str]) -> None:
        if lines:
            await self._reply("\n".join(map(exact, lines)))

    async def _reply(self, text: str, language: str = "") -> None:
        await self._editor.update(updates.chunk("agent_message", f"{fenced(text.rstrip(), language)}\n"))
