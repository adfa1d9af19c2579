"""Beginning a turn: with a message, as a retry, or as a compaction."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import trio

from cursord.account import Selection
from cursord.api.errors import Code, CursordError
from cursord.api.messages import RetryTurnRequest, StartTurnRequest, TurnRef, TurnStarted
from cursord.config.turns import TurnsConfig
from cursord.journal.rows import TurnRow
from cursord.sessions import rewind, transcript
from cursord.sessions.calls import CallBook
from cursord.sessions.entry import Entry
from cursord.sessions.intake import repair, settings, validation
from cursord.sessions.seen_files import note_message
from cursord.sessions.session import Session
from cursord.sessions.state import Leftover, TurnState
from cursord.sessions.turn import Turn, turn_ref
from cursord.wire.host_tools import catalogue_of

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

GO_ON = "Carry on from where the conversation above stops."


class Manner(NamedTuple):
    """How a turn differs from an ordinary one."""

    selection: Selection | None = None  # A subagent has its parent's.
    retries: Turn | None = None
    replaces: bool = False  # The request's history wins, without being compared.
    continues: bool = False  # The caller has nothing new to say.
    compacts: bool = False
    omissions: repair.Omissions = repair.Omissions()


async def start(
    sessions: Sessions, session: Session, request: StartTurnRequest, selection: Selection | None = None
) -> TurnRef:
    request, omissions = await repair.turn(request)
    manner = Manner(selection, omissions=omissions)
    async with session.changing:
        return await admit(sessions, session, request) or await begin(sessions, session, request, manner)


async def compact(sessions: Sessions, session: Session) -> TurnRef:
    async with session.changing:
        if session.setup.channel == "inference":
            raise validation.invalid("The inference channel cannot compact a session. Start a new one.")
        _, last = session.existing()
        if last.ending:
            await sessions.quiet(session)
        if last.ending and (session.checkpoint is None or last.gap()):
            message = "Cursor has no complete copy of this session to summarise. Send a message first, then compact."
            raise CursordError(Code.NO_TURN, message)
        return await begin(sessions, session, settings.as_before(session), Manner(compacts=True))


async def retry(sessions: Sessions, session: Session, asked: RetryTurnRequest) -> TurnRef:
    async with session.changing:
        _, last = session.existing()
        request: StartTurnRequest = {**settings.as_before(session), **asked}
        if earlier := await admit(sessions, session, request):
            return earlier
        if last.state.answered or last.state.compacts:
            raise CursordError(
                Code.NO_TURN, f"The last turn of {session.name!r} left nothing to retry. Start a new one."
            )
        return await begin(sessions, session, request, Manner(retries=last))


async def admit(sessions: Sessions, session: Session, request: StartTurnRequest) -> TurnRef | None:
    """Check a request, and return its turn if it has been made before."""
    validation.check_request(request)
    sessions.account.check_credential(request.get("credentialDigest", ""))
    if not (session.row and request.get("requestId")):
        return None
    row = await session.journal.turn_by_request(session.id, request["requestId"])
    if row and session.turn and row.number == session.turn.row.number:
        sessions.wake(session)  # Its caller has come back for it.
    return row and turn_ref(session.name, row)


async def history_matches(session: Session, request: StartTurnRequest) -> bool:
    if not settings.claims_history(request):
        return True
    if session.row is None:
        return not request.get("history")
    marks = await session.marks()
    return await trio.to_thread.run_sync(rewind.continues, marks, request.get("history", []), request.get("host", ""))


async def begin(sessions: Sessions, session: Session, request: StartTurnRequest, manner: Manner) -> TurnRef:
    """The caller holds `session.changing`. Whatever can refuse the request does so before anything changes."""
    last = session.turn
    selection = manner.selection or await _select(sessions, session, request)
    setup = settings.setup_for(session, request, selection, sessions.config)
    await sessions.make_room(session)
    if manner.replaces or not (manner.retries or await history_matches(session, request)):
        manner = manner._replace(replaces=True)
        await sessions.quiet(session)
    async with session.writing() as entry:
        settings.put_row(session, entry, request, setup)
        if setup != session.setup or not last:
            settings.put_setup(session, entry, setup)
        turn = _journal_turn(session, entry, request, manner, selection, sessions.config)
        await note_message(session, request.get("text", ""), entry)
        if setup.tools != session.setup.tools:
            for notice in catalogue_of(setup.tools).notices:
                turn.tell(entry, {"notice": notice})
        for notice in manner.omissions.notices(with_history=manner.replaces):
            turn.tell(entry, {"notice": notice})
        entry.on_commit.append(lambda: setattr(session, "turn", turn))
    if owner := request.get("owner"):
        session.owners = [watcher for watcher in session.owners if watcher.owner_id == owner]
    sessions.wake(session, predecessor=last)
    return turn.ref


async def _select(sessions: Sessions, session: Session, request: StartTurnRequest) -> Selection:
    model = request.get("model") or (session.turn.state.selection.name if session.turn else "")
    # A stateless host says all that it wants each time, and must not inherit a dearer option from before.
    remembered = {} if request.get("ownsHistory") and request.get("model") else session.setup.model_options
    return await sessions.account.select(model, request.get("modelOptions", {}), remembered)


def _journal_turn(
    session: Session, entry: Entry, request: StartTurnRequest, manner: Manner, selection: Selection, config: TurnsConfig
) -> Turn:
    last, retried = session.turn, manner.retries
    number, first_seq = last.row.number + 1 if last else 1, entry.seq + 1
    if manner.replaces:
        entry.tell(number, {"historyReplaced": {"messages": request.get("history", [])}})
        session.forget_checkpoint(entry)
    started = _started(request, manner)
    seq = entry.tell(number, {"turnStarted": started})
    if retried:
        state = msgspec.structs.replace(retried.state, selection=selection, usage={}, trim=0, run_id="")
    else:
        state = TurnState(selection, number, seq, compacts=manner.compacts)
        _inherit(state, last, request, manner)
    timeout = request.get("timeoutSeconds") or config.timeout_seconds
    state.deadline = time.time() + timeout if timeout else 0
    state.max_steps = request.get("maxSteps") or config.max_steps
    state.capture = request.get("capture", False)
    message = retried.message if retried else transcript.user_message(started)
    row = TurnRow(
        number=number,
        seq=first_seq,
        request_id=request.get("requestId", ""),
        title=settings.title(message),
        host=request.get("host", ""),
        model=selection.label,
        mode=request.get("mode") or (last.row.mode if last else "agent"),
        started_at=time.time(),
    )
    turn = Turn(session, row, state, message, retried.book if retried else CallBook())
    if retried:
        turn.news_seq, turn.has_output = retried.news_seq, retried.has_output
    turn.save(entry)
    return turn


def _started(request: StartTurnRequest, manner: Manner) -> TurnStarted:
    started: TurnStarted = {"text": GO_ON} if manner.continues else transcript.content(request)
    if request.get("host"):
        started["host"] = request["host"]
    if manner.continues or manner.retries:
        started["continues"] = True
    if manner.compacts:
        started["compacts"] = True
    for flag in ("corrects", "trims"):
        if request.get(flag):
            started[flag] = True
    return started


def _inherit(state: TurnState, last: Turn | None, request: StartTurnRequest, manner: Manner) -> None:
    if last is None:
        return
    if manner.replaces:
        state.gap = "the caller's history differs from the session's"
        return
    state.gap = last.gap()
    if checkpoint := last.session.checkpoint:
        state.told = checkpoint.told
    # Sending a failed message again does not mean it twice, and a caller with its own history may have dropped it.
    again = Leftover(transcript.user_message(request), background=True)
    state.lead = [leftover for leftover in last.leftovers() if leftover != again]
    if settings.claims_history(request) and last.row.host == request.get("host", ""):
        kept = {message.get("text") for message in request.get("history", [])}
        state.lead = [each for each in state.lead if not each.background or each.message.get("text") in kept]
