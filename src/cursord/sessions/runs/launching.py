"""From a decision to an open stream."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import structlog
import trio

from cursord.api.errors import Code, CursordError
from cursord.config.turns import TurnsConfig
from cursord.journal.rows import EventRow, RunRow
from cursord.sessions.driving.recovery import AFRESH, Decision, Path
from cursord.sessions.entry import Entry
from cursord.sessions.runs import channels, opening
from cursord.sessions.runs.capture import Capture
from cursord.sessions.session import Session
from cursord.sessions.turn import Turn
from cursord.transport.headers import RequestIds
from cursord.transport.stream import RunStream
from cursord.wire.offer import Offer
from cursord.wire.requests import Address

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

log = structlog.get_logger()


class Launch(NamedTuple):
    key: int  # Of its row in the journal.
    address: Address
    offer: Offer
    stream: RunStream


def mismatch(session: Session, account: str) -> str:
    """Why the session's conversation is not for this turn, if it is not."""
    conversation = session.conversation
    if conversation and conversation.account != account:
        return "the account has changed"
    return "the workspace has changed" if conversation and conversation.cwd != session.setup.cwd else ""


async def position(turn: Turn, path: Path, account: str, config: TurnsConfig) -> None:
    """Bring the session to where the Run will start from."""
    session = turn.session
    if path is Path.RESUME and session.checkpoint:
        async with session.writing() as entry:
            await _retract(turn, entry, after=session.checkpoint.seq)
        turn.book.expect_resume()
    elif path in AFRESH:
        if turn.state.compacts:
            raise CursordError(
                Code.NO_TURN, "Cursor's copy of this session is gone. Send a message first, then compact."
            )
        conversation = opening.new_conversation(turn, account, config)
        async with session.writing() as entry:
            if turn.has_output:
                last_call = max((call.seq for call in turn.book.calls.values()), default=turn.state.origin_seq)
                await _retract(turn, entry, after=last_call)
            for call in turn.book.expect_rebuild():
                entry.put_call(call.to_row())
            entry.put_document("conversation", conversation)
            entry.on_commit.append(lambda: setattr(session, "conversation", conversation))
            session.forget_checkpoint(entry)


async def launch(
    sessions: Sessions, turn: Turn, ids: RequestIds, decision: Decision | None, capture: Capture | None
) -> Launch:
    session, selection, conversation = turn.session, turn.state.selection, turn.session.conversation
    assert conversation is not None
    key, offer = sessions.journal.new_id(), opening.offer_for(turn, conversation, sessions.config)
    address = Address(conversation.id, conversation.group_id, ids.run_id)
    async with session.writing() as entry:
        turn.state.run_id = ids.run_id
        turn.save(entry)
        open_stream = await channels.prepare(turn, entry, address, offer, sessions.config, capture)
        billing = (conversation.account, conversation.id, selection.name, selection.fast, turn.row.host)
        entry.open_run(RunRow(key, turn.row.number, *billing, time.time()))
        if decision:
            entry.add_decision(turn.row.number, *decision)
            log.debug("decided", session=session.id, path=decision.path.value, reason=decision.reason)
    try:
        return Launch(key, address, offer, await open_stream(sessions.account, ids))
    except (CursordError, trio.Cancelled) as error:
        with trio.CancelScope(shield=True):
            async with session.writing() as entry:
                if isinstance(error, CursordError):
                    entry.drop_run(key)
                else:  # The request may have gone out, and been billed.
                    entry.close_run(key, None)
                    entry.on_commit.append(sessions.ledger.nudge)
        raise


async def _retract(turn: Turn, entry: Entry, after: int) -> None:
    def standing(events: Iterator[EventRow]) -> list[EventRow]:
        said: list[EventRow] = []
        for event in events:
            if event.kind == "retracted":
                said = [earlier for earlier in said if earlier.seq < event.body["fromSeq"]]
            else:
                said.append(event)
        return said

    session = turn.session
    if said := await session.journal.fold_events(session.id, after, ("text", "thinking", "retracted"), standing):
        text = "".join(event.body["text"] for event in said if event.kind == "text")
        turn.tell(entry, {"retracted": {"fromSeq": said[0].seq, "text": text}})
