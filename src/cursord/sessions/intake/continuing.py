"""Adding to a turn that has begun: steering it, and taking a stateless host's results, text and history at once."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import msgspec

from cursord.api.errors import Code, CursordError
from cursord.api.messages import ContinueTurnRequest, StartTurnRequest, Steered, SteerRequest, TurnRef
from cursord.sessions import transcript
from cursord.sessions.entry import Entry
from cursord.sessions.intake import repair, settings, starting
from cursord.sessions.runs import opening
from cursord.sessions.session import Session
from cursord.sessions.turn import Turn

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions


async def steer(session: Session, request: SteerRequest) -> None:
    request, omissions = await repair.message(request)
    async with session.writing() as entry:
        _, turn = session.existing()
        if turn.ending and not _has_steer(turn, request):
            raise CursordError(Code.NO_TURN, f"{session.name!r} has no turn running. Send this as a new turn.")
        _add_steer(turn, entry, request, omissions)


async def carry_on(sessions: Sessions, session: Session, asked: ContinueTurnRequest) -> TurnRef:
    request = asked.get("turn", {})
    speaks = bool(transcript.content(request))
    request, omissions = await repair.turn(request, essential=speaks and not asked.get("results"))
    asked = {**asked, "turn": request}
    async with session.changing:
        if earlier := await starting.admit(sessions, session, request):
            return earlier
        turn, first_seq = session.turn, session.seq + 1
        matches = not asked.get("rewound") and await starting.history_matches(session, request)
        goes_on = turn is not None and matches and not turn.state.answered
        if turn and not turn.ending:
            await _take_results(sessions, turn, asked, omissions, goes_on=goes_on)
            if goes_on:
                sessions.wake(session)
                return {**turn.ref, "seq": first_seq}
            await sessions.cancel(session)
        elif turn and goes_on and not speaks and _has_results(turn, asked):
            return await starting.begin(sessions, session, request, starting.Manner(retries=turn))
        # The results may be in the caller's history and nowhere else, so that history is what the model gets.
        manner = starting.Manner(replaces=bool(request.get("history")), continues=not speaks, omissions=omissions)
        return await starting.begin(sessions, session, request, manner)


async def _take_results(
    sessions: Sessions, turn: Turn, asked: ContinueTurnRequest, omissions: repair.Omissions, *, goes_on: bool
) -> None:
    replies: dict[str, Any] = {result.get("callId", ""): result for result in asked.get("results", [])}
    answers = {answer.get("callId", ""): answer for answer in asked.get("answers", [])}
    async with turn.session.writing() as entry:
        for call in turn.book.open.values():
            if (reply := (answers if call.is_interaction else replies).get(call.id)) and not call.state.internal:
                turn.record(entry, call, reply)
        if goes_on and not turn.ending:
            _update(sessions, turn, entry, asked.get("turn", {}), omissions)
        elif turn.driver:  # The results are for the record only; this Run must not act on them.
            entry.on_commit.insert(0, turn.driver.stop)


def _update(
    sessions: Sessions, turn: Turn, entry: Entry, request: StartTurnRequest, omissions: repair.Omissions
) -> None:
    session = turn.session
    setup = settings.setup_for(session, request, turn.state.selection, sessions.config)
    setup = msgspec.structs.replace(setup, cwd=session.setup.cwd, channel=session.setup.channel)
    if setup != session.setup:
        settings.put_setup(session, entry, setup)
        if notice := opening.changed_instructions(setup, turn.state.told):
            turn.state.told = opening.fingerprint(opening.instructions(setup))
            turn.add_steer(entry, {"role": "user", "text": notice})
    if transcript.content(request):
        _add_steer(turn, entry, request, omissions)
        settings.put_row(session, entry, request, setup)


def _add_steer(turn: Turn, entry: Entry, request: SteerRequest | StartTurnRequest, omissions: repair.Omissions) -> None:
    if not _has_steer(turn, request):
        steered: Steered = transcript.content(request)
        turn.add_steer(entry, transcript.user_message(request), request.get("requestId", ""))
        turn.tell(entry, {"steered": steered})
        for notice in omissions.notices(with_history=False):
            turn.tell(entry, {"notice": notice})


def _has_steer(turn: Turn, request: SteerRequest | StartTurnRequest) -> bool:
    request_id = request.get("requestId")
    return bool(request_id) and any(steer.request_id == request_id for steer in turn.state.steers)


def _has_results(turn: Turn, asked: ContinueTurnRequest) -> bool:
    """Whether the journal already has these results, and not just "unknown" in their place."""
    replies = [*asked.get("results", []), *asked.get("answers", [])]
    calls = [turn.book.calls.get(reply.get("callId", "")) for reply in replies]
    return all(call and not call.state.unanswered for call in calls)
