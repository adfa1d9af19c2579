"""One of the daemon's sessions, open in an editor."""

import asyncio
from collections.abc import Iterator
from contextlib import AbstractAsyncContextManager

import anyio

from cursord.acp import commands, dialogues, servers, updates
from cursord.acp.editor import Editor, Json
from cursord.acp.executor import ToolExecutor
from cursord.acp.prompts import EditorPrompt
from cursord.acp.settings import SessionSettings
from cursord.acp.undo import EditorUndo
from cursord.api.credentials import credential_digest
from cursord.api.errors import Code, CursordError
from cursord.api.messages import ModelList, StartTurnRequest, TurnEnded, Usage
from cursord.client.aio import AsyncClient, AsyncTurn
from cursord.toolbox.requests import other_folder

HOST = "acp"


class EditorSession:
    """Runs the editor's prompts one at a time, and picks up or watches a turn that was running when it opened."""

    def __init__(
        self,
        name: str,
        cwd: str,
        *,
        client: AsyncClient,
        editor: Editor,
        catalogue: ModelList,
        mcp_servers: object,
    ) -> None:
        self.name = name
        self.settings = SessionSettings(name, catalogue)
        self.cwd = cwd
        self._client = client
        self._editor = editor
        self._builder = updates.UpdateBuilder(cwd, notices=editor.has_notices)
        usable_servers, self._warnings = servers.read(mcp_servers)
        self._executor = ToolExecutor(editor, self._builder, cwd, usable_servers)
        self._busy = asyncio.Lock()  # A prompt waits for the turn before it.
        self._turn: AsyncTurn | None = None
        self._cancels = 0
        self._confirming = anyio.CancelScope()
        self._watching = False  # Whether the turn being shown is another client's.
        self._catching_up: asyncio.Task[None] | None = None
        self._replied = asyncio.Event()
        self._announced: Json = {}

    async def load(self, *, replay: bool) -> None:
        """Raises NOT_FOUND unless the session has had a turn."""
        self.settings.session = await self._client.get_session({"session": self.name, "transcript": replay})
        await self._editor.update(*self._builder.history(self.settings.session.pop("messages", [])))
        if not self._unfinished():
            await self._editor.update(*self._builder.abandon())

    def open(self) -> Json:
        """Return the reply to the request that opened the session. The first updates wait for `replied`."""
        self._announced = {"mode": self.settings.mode, "options": self.settings.options()}
        self._watching = self._unfinished() and self.settings.session.get("hasOwner", False) and not self._is_ours()
        self._catching_up = asyncio.create_task(self._catch_up())
        return {"modes": self.settings.modes(), "configOptions": self._announced["options"]}

    def replied(self) -> None:
        """Note that the reply from `open` is on its way to the editor, so that updates may follow it."""
        self._replied.set()

    async def prompt(self, prompt: EditorPrompt) -> Json:
        cancels = self._cancels
        self._replied.set()
        if self._watching:
            await self._stop_watching()
        if self._catching_up:
            await asyncio.wait([self._catching_up])
        async with self._busy:
            self._warnings += [f"Left out: {each}." for each in prompt.left_out]
            while self._warnings:  # Some editors show updates only while a prompt is open.
                await self._warn(self._warnings.pop(0))
            ended = await self._carry_out(prompt.message, cancels) if cancels == self._cancels else {}
        if ended.get("status") == "FAILED" and cancels == self._cancels:
            raise CursordError.from_json(ended.get("error", {}))
        finished = ended.get("status") == "COMPLETED" and cancels == self._cancels
        return {"stopReason": "end_turn" if finished else "cancelled", **_usage(ended.get("usage", {}))}

    def cancel(self) -> None:
        self._cancels += 1
        self._confirming.cancel()
        if self._turn and not self._watching:
            self._turn.cancel()

    async def choose(self, option: str, value: str) -> None:
        self.settings.choose(option, value)
        await self._announce()

    async def finish(self) -> None:
        """Cancel the turn, unless it is only watched, and close."""
        self.cancel()
        if self._watching:
            await self._stop_catching_up()
        async with self._busy:
            await self.close()

    async def close(self) -> None:
        """An unfinished turn is left for whoever opens the session next."""
        self._editor.gone = True
        self._confirming.cancel()
        await self._stop_catching_up()
        await self._executor.close()

    async def _stop_catching_up(self) -> None:
        if self._catching_up:
            self._catching_up.cancel()
            await asyncio.wait([self._catching_up])

    async def _stop_watching(self) -> None:
        """A watched turn whose client has died never ends by itself, so a message cannot wait for it."""
        await self._refresh()
        if not self._unfinished():
            return
        if self.settings.session.get("hasOwner"):
            raise CursordError(Code.SESSION_BUSY, "Another client is running this turn. Wait, or cancel it there.")
        await self._stop_catching_up()
        self._watching = False

    async def _carry_out(self, message: StartTurnRequest, cancels: int) -> TurnEnded:
        perform = self._executor.perform
        chosen = self.settings.chosen.copy()
        match message["text"].split(maxsplit=2):
            case ["/usage"]:
                report = await self._client.get_usage({"session": self.name, "credentialDigest": credential_digest()})
                return await self._reply(commands.usage_markdown(report))
            case ["/fast", *wanted] if wanted in ([], ["on"], ["off"]):
                await self.choose("fast", wanted[0] if wanted else "off" if self.settings.fast else "on")
                return await self._reply(f"Fast is {'on' if self.settings.fast else 'off'}.")
            case ["/compact"]:
                await self._client.compact({"session": self.name})
                return await self._follow(self._client.join(self.name, perform), cancels)
            case ["/diff" | "/undo" | "/redo" as command, *turn] if len(turn) <= (command != "/redo"):
                await EditorUndo(self._editor, self.name, self.cwd, self._confirm).run(command, *turn)
                return {"status": "COMPLETED"}
            case _ if not await self._may_work_here(cancels):
                return {}
            case ["/retry"]:
                await self._executor.offer()
                model = chosen.get("model", "")
                options = chosen.get("modelOptions", {})
                retry = self._client.retry({"session": self.name, "model": model, "modelOptions": options}, perform)
                return await self._follow(retry, cancels)
        request: StartTurnRequest = {"session": self.name, "cwd": self.cwd, "host": HOST}
        request |= {**chosen, **message, **await self._executor.offer()}
        if cancels != self._cancels:
            return {}
        return await self._follow(self._client.start(request, perform), cancels, applies=chosen)

    async def _may_work_here(self, cancels: int) -> bool:
        """Ask before a session of another folder goes on in this one. False if it is cancelled or closed first."""
        await self._refresh()
        if cancels == self._cancels and (problem := other_folder(self.settings.session, self.cwd)):
            with anyio.CancelScope() as self._confirming:
                if not await dialogues.confirm(self._editor, f"{problem} Go on?"):
                    raise CursordError(Code.OTHER_FOLDER, f"{problem} Open that folder, or start a new session.")
        return cancels == self._cancels and not self._editor.gone

    async def _confirm(self, question: str) -> bool:
        with anyio.CancelScope() as self._confirming:
            return await dialogues.confirm(self._editor, question)
        return False

    async def _reply(self, text: str) -> TurnEnded:
        await self._editor.update(updates.chunk("agent_message", text))
        return {"status": "COMPLETED"}

    async def _follow(
        self,
        opening: AbstractAsyncContextManager[AsyncTurn],
        cancels: int,
        *,
        applies: StartTurnRequest | None = None,
        shown_through: int = 0,
    ) -> TurnEnded:
        self._builder.begin()
        async with opening as turn:
            self._turn = turn
            try:
                if cancels != self._cancels and not self._watching:
                    turn.cancel()
                if applies is not None:
                    await self._refresh(applies)
                async for event in turn:
                    if event["session"] != self.name or event.get("seq", shown_through + 1) > shown_through:
                        await self._editor.update(*self._builder.updates(event, self.name))
                    if "modeChanged" in event:
                        await self._refresh()
                    if "turnEnded" in event:
                        await self._executor.end_turn(self.name, event.get("turnId", ""))
            finally:
                self._turn = None
        await self._editor.update(*self._builder.abandon())
        await self._refresh()
        await self._editor.update(*updates.context_fill((turn.ended or {}).get("context", {})))
        return turn.ended or {}

    async def _catch_up(self) -> None:
        cancels = self._cancels
        session = self.settings.session
        unfinished = self._unfinished()
        ours = self._is_ours()
        await self._replied.wait()
        await self._editor.update(
            commands.available(self.cwd), *self._changes(), *updates.context_fill(session.get("context", {}))
        )
        if not unfinished:
            return
        if not ours and not self._watching:
            await self._warn(f"An unfinished turn waits in {session['cwd']}. A new message here ends it.")
            return
        try:
            async with self._busy:
                opening = self._client.join(self.name, self._executor.perform if ours else None)
                ended = await self._follow(opening, cancels, shown_through=session.get("seq", 0))
            if ended.get("status") == "FAILED":
                raise CursordError.from_json(ended.get("error", {}))
        except CursordError as error:  # There is no request to fail.
            await self._warn(f"The turn failed: {error.message}")
        self._watching = False

    def _is_ours(self) -> bool:
        """Whether to take over an unfinished turn. One that runs in a terminal, or in another folder, is left there."""
        session = self.settings.session
        is_free = not session.get("hasOwner") or session.get("host") == HOST
        return is_free and not other_folder(session, self.cwd)

    async def _warn(self, text: str) -> None:
        await self._editor.update(self._builder.notice(text))

    def _unfinished(self) -> bool:
        return "turnSeq" in self.settings.session and "status" not in self.settings.session

    async def _refresh(self, applied: StartTurnRequest | None = None) -> None:
        try:
            self.settings.session = await self._client.get_session({"session": self.name})
        except CursordError as error:
            if error.code not in (Code.DAEMON_UNAVAILABLE, Code.NOT_FOUND):  # The turn itself deals with these.
                raise
        if applied is not None:
            self.settings.applied(applied)
        await self._announce()

    async def _announce(self) -> None:
        await self._editor.update(*self._changes())

    def _changes(self) -> Iterator[Json]:
        known = self._announced
        title = self.settings.session.get("title")
        self._announced = now = {"mode": self.settings.mode, "options": self.settings.options(), "title": title}
        if now["mode"] != known.get("mode"):
            yield {"sessionUpdate": "current_mode_update", "currentModeId": now["mode"]}
        if now["options"] != known.get("options"):
            yield {"sessionUpdate": "config_option_update", "configOptions": now["options"]}
        if title != known.get("title"):
            yield {"sessionUpdate": "session_info_update", "title": title}


def _usage(usage: Usage) -> Json:
    """Version 1 has no field for a turn's tokens, and keeps `_meta` for such things."""
    return {"_meta": {"cursord": {"usage": usage}}} if usage else {}
