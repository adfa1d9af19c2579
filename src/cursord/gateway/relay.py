"""A turn's events, passed to a host until it has calls to run or the turn is over."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from typing import Any

import trio

from cursord.api.answer_checks import UnmetRequirement
from cursord.api.errors import Code, CursordError
from cursord.api.messages import AttachRequest, Call, ContextUsage, Event, Notice, TurnEnded, Usage
from cursord.gateway import call_ids, steps
from cursord.gateway.answer import AnswerBuffer
from cursord.gateway.host import Reply
from cursord.gateway.matching import Match
from cursord.gateway.outages import OutageTracker, is_wait_notice
from cursord.gateway.request import Delta, Finish
from cursord.gateway.usage import occupancy
from cursord.service import Service

ONE_AT_A_TIME = "This call was not run: the client takes one call at a time. Make it again if it is still needed."


class Relay:
    """Makes one response out of a session's events, and holds it to the request's requirements."""

    def __init__(self, service: Service, match: Match) -> None:
        self._service = service
        self._prompt = match.prompt
        self._start = match.start
        self._name = match.session
        self._turn_id = match.start.turn_id
        self._outage = OutageTracker(match.arrived, streams=match.prompt.streams, follows_outage=match.follows_outage)
        self._answer = self._new_answer()
        self._corrected = False
        self._deltas: list[Delta] = []
        self._notices: list[Notice] = []
        self._batch: dict[str, tuple[Call, steps.Step]] = {}
        self._todos: list[Call] = []
        self._one_model_step = not match.prompt.batch
        self.owns_tools = True  # Until another client takes them over.

    async def run(self, write: Callable[[Sequence[Delta]], Awaitable[None]]) -> Finish:
        """Raises the turn's error, or OutageError once the request has waited for Cursor as long as it can."""
        if self._start.calls:
            return self._finish(list(self._start.calls), self._start.session.get("context", {}), {})
        request: AttachRequest = {
            "session": self._name,
            "afterSeq": self._start.after,
            "runTools": True,
            "owner": steps.OWNER,
            "claimsSteps": True,
        }
        async with self._service.attach(request) as batches:
            while True:
                outcome = await self._take_batch(batches)
                if self._deltas:
                    await write(self._deltas)
                    self._deltas = []
                if isinstance(outcome, CursordError):
                    raise outcome
                if outcome:
                    return outcome
                if self._answer.stopped:
                    await self._service.cancel_turn({"session": self._name})

    async def _take_batch(self, batches: AsyncIterator[list[Event]]) -> Finish | CursordError | None:
        with trio.move_on_at(self._outage.deadline) as waiting:
            events = await anext(batches)
        if waiting.cancelled_caught:
            if self.owns_tools:  # Nobody would hear the rest of the turn. A retry takes it up where it stopped.
                await self._service.cancel_turn({"session": self._name})
            return self._outage.error()
        for event in events:
            if 0 < event.get("seq", 0) <= self._start.after:
                continue  # It is an open call that the host already has, offered again to this new owner.
            self._outage.observe(event)
            if outcome := await self._take(event):
                return outcome
        if line := self._outage.take_line():
            self._deltas.append(_status_line(line)._replace(is_urgent=True))
        return None

    def _new_answer(self) -> AnswerBuffer:
        required = self._prompt.requirements
        return AnswerBuffer(required.stop, hold=required.checks_text or not self._prompt.streams)

    async def _take(self, event: Event) -> Finish | CursordError | None:
        match event:
            case {"turnStarted": {"corrects": True}}:
                self._answer = self._new_answer()
                self._corrected = True
            case {"turnStarted": _}:
                self._notify(*self._prompt.notices)
            case {"turnEnded": _} if event["turnId"] == self._turn_id:
                return await self._end_turn(event["turnEnded"])
            case _ if self._answer.stopped:
                pass
            case {"text": {"text": str(text)}}:
                self._say(Delta(self._answer.add(text)))
            case {"thinking": {"text": str(text)}}:
                self._say(Delta(text, thinking=True))
            case {"retracted": _}:
                self._answer.retract(event["retracted"].get("text", ""))
            case {"notice": _} if not is_wait_notice(event):
                self._notify(event["notice"])
            case {"activity": _}:
                self._one_model_step = False
            case {"ownerChanged": _}:
                self.owns_tools = event["ownerChanged"].get("owner") == steps.OWNER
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

    def _say(self, delta: Delta) -> None:
        if delta.text:
            self._show_notices()
            self._deltas.append(delta)

    def _show_notices(self) -> None:
        """A coding agent shows reasoning and no field of ours, so it gets notices as reasoning.

        They wait for the first output: once the stream has begun, a failure can no longer be an HTTP error.
        """
        if self._prompt.host.is_coding_agent:
            self._deltas += [_status_line(notice["text"]) for notice in self._notices]
            self._notices = []

    async def _collect(self, call: Call) -> None:
        self._one_model_step = False
        outcome = steps.advance(self._prompt.host, call, {})
        if self._batch and self._prompt.requirements.one_call and not call.get("builtin"):
            await self._reply(call, {"callId": call["id"], "isError": True, "cause": "REFUSED", "text": ONE_AT_A_TIME})
        elif isinstance(outcome, steps.Step):
            self._batch[call["id"]] = (call, outcome)
        else:
            await self._reply(call, outcome)

    async def _close_batch(self, event: Event) -> Finish | None:
        batch = self._batch
        self._batch = {}
        sent_before = await steps.claim(self._service, self._name, {call["id"]: step for call, step in batch.values()})
        calls = []
        for call, step in batch.values():
            if call["id"] in sent_before:
                await self._reply(call, steps.unknown_outcome(call))
            else:
                calls.append(step.call)
        return self._finish([*self._todos, *calls], event["batchClosed"].get("context", {}), {}) if calls else None

    async def _reply(self, call: Call, reply: Reply) -> None:
        addressed: Any = {**reply, "session": self._name}
        asked = steps.is_interaction(call)
        try:
            await (self._service.answer(addressed) if asked else self._service.submit_tool_result(addressed))
        except CursordError as error:
            if error.code is not Code.RESULT_CONFLICT:  # The call was withdrawn meanwhile.
                raise

    def _show_todos(self, event: Event) -> Finish | None:
        """The Run does not wait for this call, so only the host's id for the chat can lead back to it."""
        shown = self._prompt.host.show_todos(event["todos"].get("items", []))
        if not (shown and self._name == self._prompt.chat):
            return None
        self._todos = [{"id": call_ids.of_event(event), "name": shown.name, "arguments": shown.arguments}]
        return None if self._batch else self._finish(self._todos, self._start.session.get("context", {}), {})

    async def _end_turn(self, ended: TurnEnded) -> Finish | CursordError | None:
        error = CursordError.from_json(ended["error"]) if "error" in ended else None
        if ended["status"] != "COMPLETED" and not self._answer.stopped:
            if error and self._outage.explains(error):
                return self._outage.error()
            return error or CursordError(Code.ABORTED, "The turn was cancelled. Send a message to go on.")
        if error:
            self._notify({"code": error.code.value, "text": error.message})
        try:
            self._say(Delta(await self._prompt.requirements.accept(self._answer.release())))
        except UnmetRequirement as unmet:
            return await self._ask_again(unmet)
        return self._finish([], ended.get("context", {}), ended.get("usage", {}))

    async def _ask_again(self, unmet: UnmetRequirement) -> CursordError | None:
        if self._corrected:
            return unmet.final_error()
        correction = self._prompt.correction(self._name, self._prompt.requirements.correction(unmet))
        self._turn_id = (await self._service.start_turn(correction))["turnId"]
        self._answer = self._new_answer()
        return None

    def _finish(self, calls: list[Call], context: ContextUsage, billed: Usage) -> Finish:
        # A program that wants JSON would try to parse the words that come before a call.
        self._say(Delta(self._answer.release(), thinking=self._prompt.requirements.schema is not None))
        self._show_notices()
        tokens = occupancy(context, billed, guess=self._prompt.estimated_tokens, one_step=self._one_model_step)
        return Finish(calls, tokens, self._notices, self._answer.stopped)


def _status_line(text: str) -> Delta:
    return Delta(f"[cursord] {text}\n\n", thinking=True)
