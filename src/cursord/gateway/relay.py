"""A turn's events, passed to a host until it has calls to run or the turn is over."""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Call, ContextUsage, Event, Notice, TurnEnded, Usage
from cursord.api.retraction import AppendOnlyAnswer
from cursord.gateway import call_ids, steps
from cursord.gateway.host import Reply
from cursord.gateway.prompt import Prompt
from cursord.gateway.request import Ending, Piece
from cursord.gateway.resuming import Position
from cursord.gateway.usage import occupancy
from cursord.service import Service


class Relay:
    def __init__(self, service: Service, prompt: Prompt, position: Position) -> None:
        self._service, self._prompt, self._position = service, prompt, position
        self._name = position.session["session"]
        self._answer = AppendOnlyAnswer()
        self._pieces: list[Piece] = []
        self._notices: list[Notice] = []
        self._batch: dict[str, tuple[Call, steps.Step]] = {}
        self._todos: list[Call] = []
        self._one_step = not prompt.batch
        self.has_tools = True  # Until another client takes them over.

    async def run(self, write: Callable[[Sequence[Piece]], Awaitable[None]]) -> Ending:
        position = self._position
        if position.calls:
            return self._ending(list(position.calls), position.session.get("context", {}), {})
        request: Any = {"session": self._name, "afterSeq": position.after, "runTools": True, "owner": steps.OWNER}
        async with self._service.attach(request) as batches:
            while True:
                ending = None
                for event in await anext(batches):
                    if not 0 < event.get("seq", 0) <= position.after and (ending := await self._take(event)):
                        break
                if self._pieces:
                    pieces, self._pieces = self._pieces, []
                    await write(pieces)
                if isinstance(ending, CursordError):
                    raise ending
                if ending:
                    return ending

    async def _take(self, event: Event) -> Ending | CursordError | None:
        match event:
            case {"text": {"text": str(text)}}:
                self._say(Piece(self._answer.append(text)))
            case {"thinking": {"text": str(text)}}:
                self._say(Piece(text, thinking=True))
            case {"retracted": _}:
                self._answer.retract(event["retracted"].get("text", ""))
            case {"notice": _}:
                self._notices.append(event["notice"])
            case {"activity": _}:
                self._one_step = False
            case {"ownerChanged": _}:
                self.has_tools = event["ownerChanged"].get("owner") == steps.OWNER
            case {"toolCall": {"execute": True}} | {"interaction": {"execute": True}}:
                await self._collect(event.get("toolCall") or event["interaction"])
            case {"toolResult": {"callId": str(call_id)}} | {"answer": {"callId": str(call_id)}}:
                self._batch.pop(call_id, None)
            case {"todos": _}:
                return self._show_todos(event)
            case {"batchClosed": _}:
                return await self._close_batch(event)
            case {"turnEnded": _} if event["turnId"] == self._position.turn_id:
                return self._end_turn(event["turnEnded"])
        return None

    def _say(self, piece: Piece) -> None:
        if piece.text:
            self._show_notices()
            self._pieces.append(piece)

    def _show_notices(self) -> None:
        """A coding agent shows reasoning and no field of ours. They wait for output, lest they hide an HTTP error."""
        if self._prompt.host.known:
            self._pieces += [Piece(f"[cursord] {notice['text']}\n\n", thinking=True) for notice in self._notices]
            self._notices = []

    async def _collect(self, call: Call) -> None:
        self._one_step = False
        outcome = steps.advance(self._prompt.host, call, {})
        if isinstance(outcome, steps.Step):
            self._batch[call["id"]] = (call, outcome)
        else:
            await self._reply(call, outcome)

    async def _close_batch(self, event: Event) -> Ending | None:
        batch, self._batch = self._batch, {}
        sent = await steps.claim(self._service, self._name, {call["id"]: step for call, step in batch.values()})
        calls = []
        for call, step in batch.values():
            if call["id"] in sent:
                await self._reply(call, steps.unknown(call))
            else:
                calls.append(step.call)
        return self._ending([*self._todos, *calls], event["batchClosed"].get("context", {}), {}) if calls else None

    async def _reply(self, call: Call, reply: Reply) -> None:
        addressed: Any = {**reply, "session": self._name}
        asked = steps.is_interaction(call)
        try:
            await (self._service.answer(addressed) if asked else self._service.submit_tool_result(addressed))
        except CursordError as error:
            if error.code is not Code.RESULT_CONFLICT:  # The call was withdrawn meanwhile.
                raise

    def _show_todos(self, event: Event) -> Ending | None:
        """The Run does not wait for this call, so only the host's id for the chat can lead back to it."""
        shown = self._prompt.host.show_todos(event["todos"].get("items", []))
        if not (shown and self._name == self._prompt.chat):
            return None
        self._todos = [{"id": call_ids.of_event(event), "name": shown.name, "arguments": shown.arguments}]
        return None if self._batch else self._ending(self._todos, self._position.session.get("context", {}), {})

    def _end_turn(self, ended: TurnEnded) -> Ending | CursordError:
        error = CursordError.from_json(ended["error"]) if "error" in ended else None
        if ended["status"] != "COMPLETED":
            return error or CursordError(Code.ABORTED, "The turn was cancelled. Send a message to go on.")
        if error:
            self._notices.append({"code": error.code.value, "text": error.message})
        return self._ending([], ended.get("context", {}), ended.get("usage", {}))

    def _ending(self, calls: list[Call], context: ContextUsage, billed: Usage) -> Ending:
        self._show_notices()
        tokens = occupancy(context, billed, characters=self._prompt.characters, one_step=self._one_step)
        return Ending(calls, tokens, self._notices)
