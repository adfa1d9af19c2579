"""Attaching to a session, who owns its tools, and taking their results."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial

from cursord.api.errors import Code, CursordError
from cursord.api.messages import AttachRequest, Claims, ClaimStepsRequest
from cursord.sessions.calls import POLL_PREFIX, Call
from cursord.sessions.inbox import refuse_bypass
from cursord.sessions.interfaces import Directory, Runners
from cursord.sessions.mailbox import Stop
from cursord.sessions.session import Session
from cursord.sessions.transaction import ClientReply, Transaction, reply_digest
from cursord.sessions.watcher import Watcher


class Clients:
    """What attached clients do. The one that attached last with `runTools` owns the tools."""

    def __init__(self, directory: Directory, runners: Runners) -> None:
        self._directory = directory
        self._runners = runners

    @contextlib.asynccontextmanager
    async def attach(self, request: AttachRequest) -> AsyncIterator[Watcher]:
        """Raises OTHER_FOLDER if the client would take over a turn that works elsewhere."""
        async with self._directory.use(request.get("session", "")) as session:
            watcher = Watcher(
                session,
                request.get("afterSeq", 0),
                request.get("owner", ""),
                claims_steps=request.get("claimsSteps", False),
            )
            watcher.push(session.recent_events)
            session.watchers.append(watcher)
            try:
                if request.get("runTools"):
                    await _take_over(session, watcher, request)
                    self._runners.wake(session)
                yield watcher
            finally:
                session.watchers.remove(watcher)
                session.remove_owner(watcher)

    async def submit(self, reply: ClientReply, *, to_interaction: bool) -> None:
        """Take a tool result or an answer. The same one again is harmless; another is a RESULT_CONFLICT."""
        async with self._directory.use(reply.get("session", "")) as session:
            _, turn = session.existing()
            try:
                await session.commit_with_others(partial(_record, session, reply=reply, to_interaction=to_interaction))
            except CursordError as error:
                if error.code is Code.STORAGE and turn.has_runner:
                    turn.mailbox.post(Stop(error))
                raise
            await self._runners.wake_family(session)

    async def claim_steps(self, request: ClaimStepsRequest) -> Claims:
        """Record that an owner is about to take one step of a call, and refuse any step that it may have taken."""
        refused = []
        async with self._directory.use(request.get("session", "")) as session, session.transaction() as transaction:
            session.existing()
            for call_id, step in request.get("steps", {}).items():
                call = transaction.calls.open.get(call_id)
                if call and call.state.holder == request.get("owner") and step >= call.state.steps_claimed:
                    transaction.put_call(call.with_state(steps_claimed=step + 1))
                    transaction.changes.durable = True
                else:
                    refused.append(call_id)
        return {"refused": refused} if refused else {}


async def _record(session: Session, transaction: Transaction, reply: ClientReply, *, to_interaction: bool) -> None:
    call_id = reply.get("callId", "")
    call = transaction.calls.get(call_id)
    if call is None and call_id.startswith(POLL_PREFIX):
        return  # It is a repeat, or the wait is over.
    if call is None and (row := await session.journal.call(session.record.id, call_id)):
        call = Call.from_row(row)
    if call is None or call.state.internal:
        raise CursordError(Code.NOT_FOUND, f"Session {session.name!r} has no call {call_id[:100]!r} to answer.")
    if call.is_interaction != to_interaction:
        method = "Answer" if call.is_interaction else "SubmitToolResult"
        raise CursordError(Code.INVALID_ARGUMENT, f"Call {call_id} is answered with {method}.")
    if not call.state.result_seq:
        refuse_bypass(call, reply)
        transaction.record_reply(call, reply)
    elif reply_digest(reply) != call.state.result_digest:
        raise CursordError(Code.RESULT_CONFLICT, f"Call {call.id} already has a different result, which stands.")


async def _take_over(session: Session, watcher: Watcher, request: AttachRequest) -> None:
    running = session.turn is not None and not session.turn.is_over
    theirs = request.get("cwd")
    ours = session.record.setup.cwd
    if running and theirs and ours and theirs != ours and not request.get("anyFolder"):
        message = f"This turn works in {ours}, and you are in {theirs}. Go there, or confirm taking it over."
        raise CursordError(Code.OTHER_FOLDER, message)
    previous = session.owner
    session.add_owner(watcher)
    if running and session.record.notes:
        async with session.transaction() as transaction:
            _tell_new_notes(transaction)
    if running and previous and previous.owner_id and previous.owner_id != watcher.owner_id:
        async with session.transaction() as transaction:
            if not transaction.turn.ending:
                transaction.emit({"ownerChanged": {"owner": watcher.owner_id} if watcher.owner_id else {}})


def _tell_new_notes(transaction: Transaction) -> None:
    """A note that came while the turn was paused, as of an undo, has no message left to go ahead of."""
    turn = transaction.turn
    has_new = any(not note.told_in for note in transaction.session.notes)
    if has_new and turn.state.run_id and not (turn.ending or turn.state.compacts):
        transaction.steer_notes()
