"""Attaching to a session, and who owns its tools."""

import contextlib
import functools
from collections.abc import AsyncIterator
from typing import Any

from cursord.api.errors import Code, CursordError
from cursord.api.messages import AttachRequest, Claims, ClaimStepsRequest
from cursord.sessions.calls import POLL_PREFIX, Call, CallBook
from cursord.sessions.registry import Sessions
from cursord.sessions.session import Session
from cursord.sessions.turn import check_repeat
from cursord.sessions.watcher import Watcher


@contextlib.asynccontextmanager
async def attach(sessions: Sessions, request: AttachRequest) -> AsyncIterator[Watcher]:
    async with sessions.use(request.get("session", "")) as session:
        watcher = Watcher(session, request.get("afterSeq", 0), request.get("owner", ""))
        session.watchers.append(watcher)
        try:
            if request.get("runTools"):
                await _take_over(session, watcher, request)
                sessions.wake(session)
            yield watcher
        finally:
            session.watchers.remove(watcher)
            if watcher in session.owners:
                session.owners.remove(watcher)
                _after_owner_left(session)


async def submit(sessions: Sessions, reply: Any, *, to_interaction: bool) -> None:
    """Take a tool result or an interaction's answer."""
    async with sessions.use(reply.get("session", "")) as session:
        _, turn = session.existing()
        try:
            async with session.writing() as entry:
                turn = session.turn or turn
                if reply.get("callId", "").startswith(POLL_PREFIX) and reply["callId"] not in turn.book.open:
                    return  # It is a repeat, or the wait is over.
                call = await _find_call(session, reply.get("callId", ""), is_interaction=to_interaction)
                if call.state.result_seq:
                    check_repeat(call, reply)
                else:
                    turn.record(entry, call, reply)
        except CursordError as error:
            if error.code is Code.STORAGE and turn.driver:
                turn.driver.stop(error)
            raise
        await sessions.wake_family(session)


async def claim_steps(sessions: Sessions, request: ClaimStepsRequest) -> Claims:
    refused = []
    async with sessions.use(request.get("session", "")) as session, session.writing() as entry:
        _, turn = session.existing()
        for call_id, step in request.get("steps", {}).items():
            call = turn.book.open.get(call_id)
            if call and call.state.holder == request.get("owner") and step >= call.state.steps_claimed:
                entry.put_call(call.to_row(steps_claimed=step + 1))
                entry.durable = True
                entry.on_commit.append(functools.partial(setattr, call.state, "steps_claimed", step + 1))
            else:
                refused.append(call_id)
    return {"refused": refused} if refused else {}


async def _find_call(session: Session, call_id: str, *, is_interaction: bool) -> Call:
    book = session.turn.book if session.turn else CallBook()
    call = book.open.get(call_id) or book.calls.get(call_id)
    if call is None and (row := await session.journal.call(session.id, call_id)):
        call = Call.from_row(row)
    if call is None or call.state.internal:
        raise CursordError(Code.NOT_FOUND, f"Session {session.name!r} has no call {call_id[:100]!r} to answer.")
    if call.is_interaction != is_interaction:
        method = "Answer" if call.is_interaction else "SubmitToolResult"
        raise CursordError(Code.INVALID_ARGUMENT, f"Call {call_id} is answered with {method}.")
    return call


async def _take_over(session: Session, watcher: Watcher, request: AttachRequest) -> None:
    turn, theirs, ours = session.turn, request.get("cwd"), session.setup.cwd
    running = turn is not None and not turn.ending
    if running and theirs and ours and theirs != ours and not request.get("anyFolder"):
        raise CursordError(
            Code.OTHER_FOLDER,
            f"This turn works in {ours}, and you are in {theirs}. Go there, or confirm taking it over.",
        )
    previous = session.owner
    # The same id means the same client, whose old connection has yet to be found dead.
    session.owners = [
        other for other in session.owners if not (watcher.owner_id and other.owner_id == watcher.owner_id)
    ]
    session.owners.append(watcher)
    if turn and running and previous and previous.owner_id and previous.owner_id != watcher.owner_id:
        async with session.writing() as entry:
            if not turn.ending:
                turn.tell(entry, {"ownerChanged": {"owner": watcher.owner_id} if watcher.owner_id else {}})


def _after_owner_left(session: Session) -> None:
    if session.owner:
        session.owner.nudge()
    elif session.turn and session.turn.driver:
        session.turn.nudge()
    for child in session.children:
        _after_owner_left(child)
