"""Getting a Run what its calls need: from the record if it was asked before, and otherwise from a client."""

import dataclasses
import re
from typing import assert_never

import msgspec

from cursord.api.credentials import PLACEHOLDER_PATTERN
from cursord.api.errors import CursordError
from cursord.api.messages import ToolResult
from cursord.channels.base import Run
from cursord.channels.events import CallRequested, ToolReply
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import (
    STALE,
    EditBase,
    RecallRead,
    RecallSeen,
    RecallShellFolder,
    RecallSubagent,
    Reply,
    ToolRequest,
)
from cursord.sessions.calls import Call, CallLog, Replay
from cursord.sessions.mailbox import ResultRecorded, Stop
from cursord.sessions.running.loop_guard import LoopGuard
from cursord.sessions.running.ordering import ChangeOrder
from cursord.sessions.seen_files import recall_seen
from cursord.sessions.session import Session
from cursord.sessions.transaction import Transaction
from cursord.sessions.turn import Turn

WITHDRAWN: ToolResult = {
    "isError": True,
    "cause": "WITHDRAWN",
    "text": "Cursor withdrew this call, which may or may not have run.",
}
HOLDS_PLACEHOLDER = (
    "This holds cursord's placeholder for a secret, which would be written in place of the real value. "
    "Leave that line as it is. To change the lines next to it, use a command that does not quote it."
)
_PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN.encode())


class Dispatcher:
    """Serves the requests of one Run. Raises MAX_STEPS or LOOP when the model must be stopped.

    A request waits its turn behind earlier changes. Then it joins the call that it repeats, or is refused, or becomes a
    new call, in that order: what has already run is reported even if it would now be refused.
    """

    def __init__(self, session: Session, turn: Turn, run: Run, guard: LoopGuard, *, resuming: bool) -> None:
        self.replay = Replay(turn.calls, resuming=resuming)
        self.made_call = False
        """The model has asked for something that it had not asked before."""
        self._session = session
        self._turn = turn
        self._run = run
        self._guard = guard
        self._order = ChangeOrder()
        self._tickets: dict[str, list[int]] = {}  # By open call, the requests that wait for it.
        self._first_numbers: dict[str, int] = {}  # By call, the number under which this Run first asked for it.
        self._steps_to_repeat = self.replay.repeatable_steps
        self._batch_is_open = False

    @property
    def waits_for_client(self) -> bool:
        return bool(self._tickets)

    def awaits(self, call: Call) -> bool:
        return call.id in self._tickets

    async def requested(self, transaction: Transaction, event: CallRequested) -> None:
        if not isinstance(event.request, ToolRequest) or self._order.admit(event, event.request):
            await self._serve(transaction, event)

    async def finished(self, transaction: Transaction, call_id: str) -> None:
        for event in self._order.finish(call_id):
            await self._serve(transaction, event)

    def withdrawn(self, transaction: Transaction, ticket: int) -> None:
        self._order.withdraw(ticket)
        call_id = next((call_id for call_id, tickets in self._tickets.items() if ticket in tickets), "")
        if call := transaction.calls.open.get(call_id):
            self._tickets[call_id].remove(ticket)
            if not self._tickets[call_id]:
                del self._tickets[call_id]
                transaction.give_up(call.with_state(withdrawn=True), WITHDRAWN)

    def close_batch(self, transaction: Transaction) -> None:
        if self._batch_is_open:
            self._batch_is_open = False
            transaction.close_batch()

    def count_step(self, transaction: Transaction) -> None:
        if self._steps_to_repeat:
            self._steps_to_repeat -= 1
            return
        root = self._session.root.turn if self._session.parent else self._turn
        assert root is not None
        try:
            root.take_step()
        except CursordError as error:
            if root is not self._turn:
                root.mailbox.post(Stop(error))
            raise
        transaction.record_steps(root)

    def pass_on(self, recorded: ResultRecorded) -> None:
        """Give the Run a reply that has just been committed."""
        for ticket in self._tickets.pop(recorded.call.id, ()):
            self._run.send(ToolReply(ticket, recorded.reply))
        self._guard.saw(recorded.call, recorded.reply)

    async def _serve(self, transaction: Transaction, event: CallRequested) -> None:
        reply: Reply
        match request := event.request:
            case ToolRequest():
                return await self._serve_tool(transaction, event, request)
            case RecallShellFolder():
                reply = transaction.session.shell.folder(transaction.session.setup)
            case RecallSeen():
                reply = await recall_seen(self._session.journal, transaction, request)
            case RecallRead(path):
                # If the path is spelt another way, the read under the same call id is still the edit's own.
                reads = [call for call in transaction.calls.known_as(event.call_id) if call.state.name == "read"]
                reads = [call for call in reads if call.state.subject == path or call.is_edit_read]
                reply = await self._recall_last(transaction.calls, reads)
            case RecallSubagent(agent_id):
                calls = [call for call in transaction.calls if call.is_builtin("subagent")]
                reply = await self._recall_last(transaction.calls, [c for c in calls if c.state.subject == agent_id])
            case _:
                assert_never(request)
        self._run.send(ToolReply(event.ticket, reply))
        return None

    async def _serve_tool(self, transaction: Transaction, event: CallRequested, request: ToolRequest) -> None:
        call = None if event.is_poll else self._find(transaction, event, request)
        looks_again = call is not None and self._looks_again(call, event)
        if request.name == "shell_output" and (event.is_poll or looks_again):
            call = Call.poll(request, turn=transaction.turn.row.number, seq=transaction.session.seq)
            transaction.open_call(call)
        elif call is None or looks_again:
            if refusal := self._refusal(transaction, request):
                self._run.send(ToolReply(event.ticket, refusal))
                return
            call = self._create(transaction, event, request)
        if not call.is_poll:
            self._first_numbers.setdefault(call.id, event.number)
        if self._is_answered(call):
            self._run.send(ToolReply(event.ticket, await self._recorded_reply(transaction.calls, call)))
        else:
            self._tickets.setdefault(call.id, []).append(event.ticket)
            self._batch_is_open |= not (call.state.internal or call.is_poll)

    def _find(self, transaction: Transaction, event: CallRequested, request: ToolRequest) -> Call | None:
        call = self.replay.find(transaction.calls, event.call_id, request, event.step)
        if call and event.call_id not in call.state.upstream_ids:
            call = call.with_state(upstream_ids=[*call.state.upstream_ids, event.call_id])
        if call and call is not transaction.calls.get(call.id):
            transaction.put_call(call)
        return call

    def _looks_again(self, call: Call, event: CallRequested) -> bool:
        """A read that this Run repeats under a new number wants the current state, so it runs again."""
        asked_anew = self._first_numbers.get(call.id, event.number) != event.number
        return asked_anew and call.only_looks and self._is_answered(call)

    def _is_answered(self, call: Call) -> bool:
        """A result of this very transaction does not count: it will come through the mailbox."""
        return 0 < call.state.result_seq <= self._session.record.seq

    def _refusal(self, transaction: Transaction, request: ToolRequest) -> ToolResult | None:
        setup = transaction.session.setup
        mode = transaction.turn.row.mode
        if mode != "agent" and request.forbidden_if_read_only:
            name = "edit" if request.builtin and request.name == "read" else request.name
            shown = f"{name} {request.path.removeprefix(f'{setup.cwd}/')}".strip()
            transaction.emit_notices([{"code": "REFUSED_BY_MODE", "text": f"{shown}: not allowed in {mode} mode"}])
            text = f"Nothing may be changed or run in {mode} mode. {ToolContext.of(setup, mode).alternatives()}"
            return {"isError": True, "cause": "REFUSED", "text": text}
        stores = request.changes and not (request.builtin and request.name == "subagent")
        if stores and _PLACEHOLDER.search(msgspec.json.encode(request.arguments)):
            return {"isError": True, "cause": "REFUSED", "text": HOLDS_PLACEHOLDER}
        return {"isError": True, "text": request.objection} if request.objection else None

    def _create(self, transaction: Transaction, event: CallRequested, request: ToolRequest) -> Call:
        session = transaction.session
        turn = transaction.turn
        step = self.replay.place(transaction.calls, event.call_id, request, event.step)
        call = Call.new(request, event.call_id, turn=turn.row.number, seq=session.seq + 1, step=step)
        assert call.body is not None
        arguments = call.body["arguments"]
        if call.is_builtin("shell"):
            # These are no part of its signature: after a resume, `cd build` is the same call in another folder.
            last_id = self._session.root.record.shell.last_id
            arguments |= session.shell.arguments(
                session.setup, turn.state.origin_seq, last_id, inherits_cwd=request.inherits_cwd
            )
        if call.is_builtin("subagent"):
            name = arguments.setdefault("session", call.id)
            call = call.with_state(subject=name, internal="delegate" not in session.setup.capabilities)
        will_be_claimed = False
        if not call.state.internal and (owner := self._session.owner):
            call = dataclasses.replace(call.with_state(holder=owner.owner_id), first_owner=owner)
            will_be_claimed = owner.claims_steps and call.state.changes
        transaction.open_call(call, will_be_claimed=will_be_claimed)
        self.made_call = True
        return call

    async def _recorded_reply(self, log: CallLog, call: Call) -> EditBase:
        journal = self._session.journal
        reply: EditBase = await journal.event_body(self._session.record.id, call.state.result_seq)
        if not call.is_edit_read:
            return reply
        if not reply.get("isError"):
            if (text := await journal.blobs.whole_read(call.id)) is None:  # Its file was set aside.
                return {"isError": True, "text": STALE}
            reply["text"] = text
        reply["stale"] = log.superseded(call)
        return reply

    async def _recall_last(self, log: CallLog, calls: list[Call]) -> ToolResult | None:
        if not (answered := list(filter(self._is_answered, calls))):
            return None
        result = await self._recorded_reply(log, answered[-1])
        if answered[-1].state.extent == "range":
            result["file"] = {"partial": True}
        return result
