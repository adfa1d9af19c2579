"""The toolbox in an editor: whose files and terminals it uses, who is asked, and what is shown of the work."""

import asyncio
import contextlib
from collections.abc import Awaitable, Mapping
from typing import TypeVar

import anyio
import anyio.to_thread

from cursord.acp import dialogues, updates
from cursord.acp.editor import Editor, Json
from cursord.acp.workspace import EditorDisk, EditorTerminal
from cursord.api.messages import InteractionAnswer, StartTurnRequest, ToolResult
from cursord.api.text import exact
from cursord.api.tool_facts import INTERACTIONS
from cursord.client import Job
from cursord.config.tools import McpServer
from cursord.toolbox import Toolbox
from cursord.toolbox.failures import Withdrawn
from cursord.toolbox.processes import Command, LocalProcess, Process
from cursord.toolbox.requests import PermissionDecision, PermissionRequest

T = TypeVar("T")

REDRAW_SECONDS = 0.1  # Each update replaces all of a command's output, so updates are spaced out.


class ToolExecutor:
    """Performs a turn's jobs with the editor's buffers, terminals and dialogues. Raises what `Toolbox` raises."""

    def __init__(
        self, editor: Editor, builder: updates.UpdateBuilder, cwd: str, servers: Mapping[str, McpServer]
    ) -> None:
        self._editor = editor
        self._builder = builder
        self._output: dict[Job, str] = {}
        self._redrawing: set[Job] = set()
        self._toolbox = Toolbox(
            cwd,
            ask=self._ask,
            inbox=True,
            output=self._printed,
            warn=self._warn,
            disk=EditorDisk(editor, cwd),
            launch=self._launch,
            servers=servers,
        )

    async def offer(self) -> StartTurnRequest:
        offer = await anyio.to_thread.run_sync(self._toolbox.offer, abandon_on_cancel=True)
        offer["capabilities"] += ["subagent", *sorted(INTERACTIONS)]
        return offer

    async def perform(self, job: Job) -> ToolResult | InteractionAnswer:
        try:
            if job.interaction:
                self._builder.has_own_content.add(job.call["id"])
                return await anyio.to_thread.run_sync(self._interact, job, abandon_on_cancel=True)
            return await anyio.to_thread.run_sync(self._toolbox.perform, job, abandon_on_cancel=True)
        finally:
            self._output.pop(job, None)
            if self._editor.gone:  # Send no result, so that the call stays open for the turn's next owner.
                await anyio.sleep_forever()

    async def end_turn(self, session: str, turn_id: str) -> None:
        if changed := await anyio.to_thread.run_sync(self._toolbox.end_turn, session, turn_id):
            await self._editor.update(self._builder.notice(exact(changed), "info"))

    async def close(self) -> None:
        await anyio.to_thread.run_sync(self._toolbox.close)

    async def _unless_gone(self, asking: Awaitable[T]) -> T:
        """An editor that has gone gave no answer, so the question stays in the inbox."""
        with contextlib.suppress(ConnectionError):
            answer = await asking
        if self._editor.gone:
            raise Withdrawn
        return answer

    # The toolbox calls the rest on its own threads.

    def _ask(self, request: PermissionRequest, job: Job) -> PermissionDecision:
        return self._editor.wait(self._unless_gone(dialogues.permission(self._editor, request, job)), job)

    def _interact(self, job: Job) -> InteractionAnswer:
        return self._toolbox.settle(job) or self._toolbox.interact(job, self._dialogue)

    def _dialogue(self, job: Job) -> InteractionAnswer:
        return self._editor.wait(self._unless_gone(dialogues.interaction(self._editor, job)), job)

    def _launch(self, command: Command) -> Process:
        def embed(terminal: Json) -> None:
            self._builder.has_own_content.add(command.job.call["id"])
            self._editor.start(self._editor.update(updates.call_update(command.job.call["id"], content=[terminal])))

        if self._editor.has_terminals and not command.takes_input:  # ACP has no way to type into a terminal.
            return EditorTerminal(self._editor, command, embed)
        return LocalProcess(command)

    def _warn(self, text: str) -> None:
        self._editor.start(self._editor.update(self._builder.notice(text)))

    def _printed(self, text: str, job: Job) -> None:
        self._output[job] = (self._output.get(job, "") + text)[-updates.SHOWN_CHARACTERS :]
        if job not in self._redrawing:
            self._redrawing.add(job)
            self._editor.start(self._redraw(job))

    async def _redraw(self, job: Job) -> None:
        await asyncio.sleep(REDRAW_SECONDS)
        self._redrawing.discard(job)
        if job in self._output and not job.stopped.is_set():
            await self._editor.update(updates.call_update(job.call["id"], content=[updates.output(self._output[job])]))
