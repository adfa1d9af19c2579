"""A turn's events, passed to a host until it has calls to run or the turn is over."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import Any

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Call, ContextUsage, Event, Notice, TurnEnded, Usage
from cursord.gateway import call_ids, steps
from cursord.gateway.answer import Answer
from cursord.gateway.host import Reply
from cursord.gateway.prompt import Prompt
from cursord.gateway.request import Ending, Piece
from cursord.gateway.requirements import Unmet
from cursord.gateway.resuming import Position
from cursord.gateway.usage import occupancy
from cursord.service import Service

ONE_AT_A_TIME = "This call was not run: the client takes one call at a time. Make it again if it is still needed."


class Relay:
    """Makes one response out of a session's events, and holds it to the request's requirements."""

    def __init__(self, service: Service, prompt: Prompt, position: Position) -> None:
        self._service, self._prompt, self._position = service, prompt, position
        self._name = position.session["session"]
        self._answer = self._new_answer()
        self._corrected = False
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
                if self._answer.stopped:
                    await self._service.cancel_turn({"session": self._name})

    def _new_answer(self) -> Answer:
        required = self._prompt.requirements
        return Answer(required.stop, hold=required.judges_text or not self._prompt.streams)

    async def _take(self, event: Event) -> Ending | CursordError | None:
        match event:
            case {"turnStarted": {"corrects": True}}:
                self._answer = self._new_answer()
                self._corrected = True
            case {"turnStarted": _}:
                self._notify(*self._prompt.notices)
            case {"turnEnded": _} if event["turnId"] == self._position.turn_id:
                return await self._end_turn(event["turnEnded"])
            case _ if self._answer.stopped:
                pass
            case {"text": {"text": str(text)}}:
                self._say(Piece(self._answer.add(text)))
            case {"thinking": {"text": str(text)}}:
                self._say(Piece(text, thinking=True))
            case {"retracted": _}:
                self._answer.retract(event["retracted"].get("text", ""))
            case {"notice": _}:
                self._notify(event["notice"])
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
        return None

    def _notify(self, *notices: Notice) -> None:
        self._notices += [notice for notice in notices if notice not in self._notices]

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
        if self._batch and self._prompt.requirements.one_call and not call.get("builtin"):
            await self._reply(call, {"callId": call["id"], "isError": True, "cause": "REFUSED", "text": ONE_AT_A_TIME})
        elif isinstance(outcome, steps.Step):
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

    async def _end_turn(self, ended: TurnEnded) -> Ending | CursordError | None:
        error = CursordError.from_json(ended["error"]) if "error" in ended else None
        if ended["status"] != "COMPLETED" and not self._answer.stopped:
            return error or CursordError(Code.ABORTED, "The turn was cancelled. Send a message to go on.")
        if error:
            self._notify({"code": error.code.value, "text": error.message})
        try:
            self._say(Piece(await self._prompt.requirements.accept(self._answer.release())))
        except Unmet as unmet:
            return await self._ask_again(unmet)
        return self._ending([], ended.get("context", {}), ended.get("usage", {}))

    async def _ask_again(self, unmet: Unmet) -> CursordError | None:
        if self._corrected:
            message = f"The model was asked twice, and its answer {unmet}. Reword the request, or pick another model."
            return CursordError(Code.INVALID_ANSWER, message)
        correction = self._prompt.correction(self._name, self._prompt.requirements.correction(unmet))
        self._position = replace(self._position, turn_id=(await self._service.start_turn(correction))["turnId"])
        self._answer = self._new_answer()
        return None

    def _ending(self, calls: list[Call], context: ContextUsage, billed: Usage) -> Ending:
        # A program that wants JSON would try to parse the words that come before a call.
        self._say(Piece(self._answer.release(), thinking=self._prompt.requirements.schema is not None))
        self._show_notices()
        tokens = occupancy(context, billed, characters=self._prompt.characters, one_step=self._one_step)
        return Ending(calls, tokens, self._notices)
