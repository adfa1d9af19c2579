"""Adding to a turn that has begun: steering it, and taking a stateless host's results, text and history at once."""

import msgspec

from cursord.api.errors import Code, CursordError
from cursord.api.messages import ContinueTurnRequest, StartTurnRequest, Steered, SteerRequest, TurnRef
from cursord.channels import instructions
from cursord.sessions import notes, told, transcript
from cursord.sessions.inbox import refuse_bypass
from cursord.sessions.interfaces import Runners
from cursord.sessions.mailbox import SetupChanged, Stop
from cursord.sessions.session import Session
from cursord.sessions.start import repair, settings
from cursord.sessions.start.starting import StartOptions, TurnStarter, history_matches
from cursord.sessions.transaction import ClientReply, Transaction
from cursord.sessions.turn import Turn, turn_ref


class TurnContinuer:
    """Serves Steer and ContinueTurn."""

    def __init__(self, runners: Runners, starter: TurnStarter) -> None:
        self._runners = runners
        self._starter = starter

    async def steer(self, session: Session, request: SteerRequest) -> None:
        """Raises NO_TURN if the turn is over."""
        request, omissions = await repair.message(request)
        async with session.transaction() as transaction:
            session.existing()
            if transaction.turn.ending and not _has_steer(transaction, request):
                raise CursordError(Code.NO_TURN, f"{session.name!r} has no turn running. Send this as a new turn.")
            _add_steer(transaction, request, omissions)

    async def add_note(self, session: Session, text: str) -> None:
        if not 0 < len(text.strip()) <= notes.MAX_CHARACTERS:
            raise CursordError(Code.INVALID_ARGUMENT, f"Give a note of 1 to {notes.MAX_CHARACTERS:,} characters.")
        async with session.transaction() as transaction:
            session.existing()
            transaction.put_notes([*transaction.session.notes, notes.Note(text)][-notes.KEPT :])
            transaction.changes.durable = True

    async def carry_on(self, session: Session, asked: ContinueTurnRequest) -> TurnRef:
        """Take a stateless caller's results and history, in one of three ways.

        If its history matches an unfinished turn, that turn goes on. If it matches one that failed with these results
        on record, that turn is retried, or followed by the caller's message. Otherwise a new turn begins from the
        caller's history.
        """
        request = asked.get("turn", {})
        speaks = bool(transcript.content(request))
        request, omissions = await repair.turn(request, essential=speaks and not asked.get("results"))
        async with session.changing:
            if earlier := await self._starter.admit(session, request):
                return earlier
            turn = session.turn
            first_seq = session.record.seq + 1
            matches = not asked.get("rewound") and await history_matches(session, request)
            goes_on = turn is not None and matches and not turn.record.state.answered
            has_everything = False
            if turn and not turn.is_over:
                async with session.transaction() as transaction:
                    _take_replies(transaction, asked)
                    if not goes_on:  # The results are for the record only, and the Run must not act on them.
                        transaction.posts.append(Stop())
                    elif not transaction.turn.ending:
                        self._update(session, transaction, request, omissions)
                if goes_on:
                    self._runners.wake(session)
                    return {**turn_ref(session.name, turn.record.row), "seq": first_seq}
                await self._runners.cancel(session)
            elif turn and goes_on and _has_results(turn, asked):
                if not speaks:
                    return await self._starter.begin(session, request, StartOptions(retries=turn))
                has_everything = bool(asked.get("results")) and not request.get("trims")
            # Otherwise results may be in the caller's history and nowhere else, so that history is what the model gets.
            replaces = bool(request.get("history")) and not has_everything
            options = StartOptions(replaces=replaces, continues=not speaks, omissions=omissions)
            return await self._starter.begin(session, request, options)

    def _update(
        self, session: Session, transaction: Transaction, request: StartTurnRequest, omissions: repair.Omissions
    ) -> None:
        before = transaction.session.setup
        state = transaction.turn.state
        setup = self._starter.setup_for(session, request, state.selection)
        setup = msgspec.structs.replace(
            setup, cwd=before.cwd, channel=before.channel, channel_named=before.channel_named
        )
        if setup != before:
            transaction.put_setup(setup)
            transaction.posts.append(SetupChanged())
            features = self._starter.features_of(setup)
            if changes := told.changes(setup, features, state.told):
                transaction.update_state(told=told.digests(instructions.standing(setup, features)))
                transaction.add_steer({"role": "user", "text": changes})
        if transcript.content(request):
            _add_steer(transaction, request, omissions)
            transaction.put_row(settings.row_for(session, request, setup))


def _take_replies(transaction: Transaction, asked: ContinueTurnRequest) -> None:
    results: dict[str, ClientReply] = {result.get("callId", ""): result for result in asked.get("results", [])}
    answers: dict[str, ClientReply] = {answer.get("callId", ""): answer for answer in asked.get("answers", [])}
    for call in list(transaction.calls.open.values()):
        reply = (answers if call.is_interaction else results).get(call.id)
        if reply and not call.state.internal:
            refuse_bypass(call, reply)
            transaction.record_reply(call, reply)


def _add_steer(transaction: Transaction, request: SteerRequest | StartTurnRequest, omissions: repair.Omissions) -> None:
    if not _has_steer(transaction, request):
        steered: Steered = transcript.content(request)
        transaction.add_steer(transcript.user_message(request), request.get("requestId", ""))
        transaction.emit({"steered": steered})
        transaction.emit_notices(omissions.notices(with_history=False))


def _has_steer(transaction: Transaction, request: SteerRequest | StartTurnRequest) -> bool:
    request_id = request.get("requestId")
    return bool(request_id) and any(steer.request_id == request_id for steer in transaction.turn.state.steers)


def _has_results(turn: Turn, asked: ContinueTurnRequest) -> bool:
    """Whether the journal already has these results, and not just "unknown" in their place."""
    replies: list[ClientReply] = [*asked.get("results", []), *asked.get("answers", [])]
    calls = [turn.calls.get(reply.get("callId", "")) for reply in replies]
    return all(call and not call.state.unanswered for call in calls)
