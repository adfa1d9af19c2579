"""Beginning a turn: with a message, as a retry, or as a compaction."""

import functools
import shlex
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import msgspec
import trio

from cursord.account import Selection
from cursord.api.errors import Code, CursordError
from cursord.api.messages import HistoryReplaced, Message, RetryTurnRequest, StartTurnRequest, TurnRef, TurnStarted
from cursord.channels.base import Channel, Features
from cursord.channels.setup import Setup
from cursord.channels.tools.catalogue import catalogue_of
from cursord.config.turns import TurnsConfig
from cursord.journal.rows import TurnRow
from cursord.sessions import fingerprints, told, transcript
from cursord.sessions.calls import CallLog
from cursord.sessions.interfaces import Directory, Runners
from cursord.sessions.records import SessionRecord, TurnRecord
from cursord.sessions.seen_files import note_message, note_rules
from cursord.sessions.session import Session
from cursord.sessions.start import carrying, repair, settings, validation
from cursord.sessions.state import Leftover, TurnState
from cursord.sessions.transaction import Transaction
from cursord.sessions.turn import Stage, Turn, turn_ref

GO_ON = "Carry on from where the conversation above stops."
# After a restart, how long owners have to reconnect before their turns count as abandoned. A worker needs a quarter.
RECONNECT_SECONDS = 2


class StartOptions(NamedTuple):
    """How a turn differs from an ordinary one."""

    selection: Selection | None = None  # A subagent's is chosen with its parent's in view.
    retries: Turn | None = None
    replaces: bool = False  # The request's history wins, without being compared.
    continues: bool = False  # The caller has nothing new to say.
    compacts: bool = False
    carried: Sequence[Message] = ()  # Another session's history, which comes before the request's.
    omissions: repair.Omissions = repair.Omissions()


class TurnStarter:
    """Journals new turns, and has runners started for them.

    Whatever can refuse a request raises before anything changes: SESSION_BUSY, a bad argument, or the account's error.
    """

    def __init__(
        self, directory: Directory, runners: Runners, channels: Mapping[str, Channel], config: TurnsConfig
    ) -> None:
        self._directory = directory
        self._runners = runners
        self._channels = channels
        self._config = config
        self._started_at = time.time()
        self._reconnect_deadline = trio.current_time() + RECONNECT_SECONDS

    async def start(self, session: Session, request: StartTurnRequest, selection: Selection | None = None) -> TurnRef:
        request, omissions = await repair.turn(request)
        async with session.changing:
            earlier = await self.admit(session, request)
            return earlier or await self.begin(session, request, StartOptions(selection, omissions=omissions))

    async def retry(self, session: Session, asked: RetryTurnRequest) -> TurnRef:
        async with session.changing:
            _, last = session.existing()
            request: StartTurnRequest = {**settings.as_before(session), **asked}
            if earlier := await self.admit(session, request):
                return earlier
            if last.record.state.answered or last.record.state.compacts:
                message = f"The last turn of {session.name!r} left nothing to retry. Start a new one."
                raise CursordError(Code.NO_TURN, message)
            return await self.begin(session, request, StartOptions(retries=last))

    async def compact(self, session: Session) -> TurnRef:
        async with session.changing:
            channel = self._channel_for(session, {})
            if not self._channels[channel].features.compacts:
                raise validation.invalid(f"The {channel} channel cannot compact a session. Start a new one.")
            _, last = session.existing()
            if last.is_over:
                await self._runners.drain(session)
                if session.record.checkpoint is None or last.record.checkpoint_lacks(session.record, last.calls):
                    message = "Cursor has no complete copy of this session to summarise."
                    raise CursordError(Code.NO_TURN, f"{message} Send a message first, then compact.")
            return await self.begin(session, settings.as_before(session), StartOptions(compacts=True))

    async def admit(self, session: Session, request: StartTurnRequest) -> TurnRef | None:
        """Check a request, and return its turn if it has been made before."""
        validation.check_request(request, self._channels)
        self._channels[self._channel_for(session, request)].account.check_credential(
            request.get("credentialDigest", "")
        )
        if not (session.record.row and request.get("requestId")):
            return None
        row = await session.journal.turn_by_request(session.record.id, request["requestId"])
        if row and session.turn and row.number == session.turn.record.row.number:
            self._runners.wake(session)  # Its caller has come back for it.
        return row and turn_ref(session.name, row)

    async def begin(self, session: Session, request: StartTurnRequest, options: StartOptions) -> TurnRef:
        """The caller holds `session.changing`."""
        last = session.turn
        selection = options.selection or await self.select(session, request)
        setup = self.setup_for(session, request, selection)
        carried = None
        if "carryOver" in request and not options.retries:
            carried = await carrying.carried(self._directory, session, request["carryOver"], selection.window)
        if carried and carried.messages:
            options = options._replace(replaces=True, carried=carried.messages)
        await self._make_room(session)
        if options.replaces or not (options.retries or await history_matches(session, request)):
            options = options._replace(replaces=True)
            await self._runners.drain(session)
        async with session.transaction() as transaction:
            before = transaction.session.setup
            transaction.put_row(settings.row_for(session, request, setup))
            if setup != before or not last:
                transaction.put_setup(setup)
            _journal_turn(transaction, last, request, options._replace(selection=selection), self._config)
            if carried:
                carried.record(transaction)
            if not last:  # Cursor may keep the first turn's rules, so later ones do not count as seen.
                await note_rules(session.journal, transaction, setup.project.get("rules", []))
            await note_message(session.journal, transaction, request.get("text", ""))
            if setup.tools != before.tools:
                transaction.emit_notices(catalogue_of(setup.tools).notices)
            transaction.emit_notices(options.omissions.notices(with_history=options.replaces))
        if owner := request.get("owner"):
            session.keep_only_owner(owner)
        self._runners.wake(session, predecessor=last)
        return turn_ref(session.name, transaction.turn.row)

    def setup_for(self, session: Session, request: StartTurnRequest, selection: Selection) -> Setup:
        channel = self._channel_for(session, request)
        self._channels[channel].check(request)
        return settings.setup_for(session.record.setup, request, selection, channel)

    def features_of(self, setup: Setup) -> Features:
        return self._channels[setup.channel].features

    def _channel_for(self, session: Session, request: StartTurnRequest) -> str:
        """A session keeps its channel, but is on a direct one against the config's choice only if that was asked."""
        setup = session.record.setup
        default = self._config.channel
        keeps_own = session.record.row and (setup.channel_named or self._channels[default].account.is_direct)
        return request.get("channel") or (setup.channel if keeps_own else default)

    async def select(self, session: Session, request: StartTurnRequest) -> Selection:
        model = request.get("model") or (session.turn.record.state.selection.name if session.turn else "")
        # A stateless host says all that it wants each time, and must not inherit a dearer option from before.
        remembered = {} if request.get("ownsHistory") and request.get("model") else session.record.setup.model_options
        account = self._channels[self._channel_for(session, request)].account
        return await account.select(model, request.get("modelOptions", {}), remembered)

    async def _make_room(self, session: Session) -> None:
        """End a turn that nobody is waiting for, so that another can start."""
        await self._wait_for_returning_owner(session)
        turn = session.turn
        if turn and turn.stage is Stage.RUNNING and not (session.abandoned or turn.record.state.answered):
            advice = f"Wait for it, or end it with `cursord cancel {shlex.quote(session.name)}`."
            raise CursordError(Code.SESSION_BUSY, f"Session {session.name!r} has a turn running. {advice}")
        self._runners.check_capacity(session)
        await self._runners.cancel(session)

    async def _wait_for_returning_owner(self, session: Session) -> None:
        """A turn that the last daemon left unfinished looks abandoned until its owner has reconnected."""
        turn = session.turn
        if turn is None or turn.record.row.started_at >= self._started_at:
            return
        if session.record.setup.batches:  # An HTTP host keeps no connection, so there is none to wait for.
            return
        with trio.move_on_at(self._reconnect_deadline):
            while not (session.owner or turn.is_over or turn.record.state.answered):
                await session.next_change().wait()


async def history_matches(session: Session, request: StartTurnRequest) -> bool:
    """Whether the caller's history, if it brings one, is the session's own."""
    if not settings.brings_history(request):
        return True
    history = request.get("history", [])
    if session.record.row is None:
        return not history
    known = await session.fingerprints()
    compare = functools.partial(fingerprints.continues, known, history, request.get("host", ""))
    return compare() if fingerprints.is_quick(history) else await trio.to_thread.run_sync(compare)


def _journal_turn(
    transaction: Transaction, last: Turn | None, request: StartTurnRequest, options: StartOptions, config: TurnsConfig
) -> None:
    assert options.selection is not None
    number = last.record.row.number + 1 if last else 1
    first_seq = transaction.session.seq + 1
    started = _started(request, options)
    if retried := options.retries:
        state = msgspec.structs.replace(
            retried.record.state, selection=options.selection, usage={}, trim=0, run_id="", stopped_calls=""
        )
    else:
        # Its own event follows the one that replaces the history.
        state = TurnState(options.selection, number, first_seq + options.replaces, compacts=options.compacts)
        state = _inherit(state, last, transaction.session, request, options) if last else state
    timeout = request.get("timeoutSeconds") or config.timeout_seconds
    state = msgspec.structs.replace(
        state,
        deadline=time.time() + timeout if timeout else 0,
        max_steps=request.get("maxSteps") or config.max_steps,
        steps=0,
        capture=request.get("capture", False),
    )
    message = retried.record.message if retried else transcript.user_message(started)
    row = TurnRow(
        number=number,
        seq=first_seq,
        request_id=request.get("requestId", ""),
        title=settings.title(message),
        host=request.get("host", ""),
        model=options.selection.label,
        mode=request.get("mode") or (last.record.row.mode if last else "agent"),
        started_at=time.time(),
    )
    if retried:
        record = msgspec.structs.replace(retried.record, row=row, state=state, ending=None)
        transaction.begin_turn(record, retried.calls)
    else:
        transaction.begin_turn(TurnRecord(row, state, message), CallLog())
    if options.replaces:
        replaced: HistoryReplaced = {"messages": request.get("history", [])}
        if options.carried:
            replaced["carried"] = list(options.carried)
        transaction.emit({"historyReplaced": replaced})
        transaction.drop_checkpoint()
    transaction.emit({"turnStarted": started})


def _started(request: StartTurnRequest, options: StartOptions) -> TurnStarted:
    started: TurnStarted = {"text": GO_ON} if options.continues else transcript.content(request)
    if request.get("host"):
        started["host"] = request["host"]
    if options.continues or options.retries:
        started["continues"] = True
    if options.compacts:
        started["compacts"] = True
    for flag in ("corrects", "trims"):
        if request.get(flag):
            started[flag] = True
    return started


def _inherit(
    state: TurnState, last: Turn, session: SessionRecord, request: StartTurnRequest, options: StartOptions
) -> TurnState:
    """What a new turn takes over from the one before it."""
    if options.replaces:
        return msgspec.structs.replace(state, rebuild_reason="the caller's history differs from the session's")
    in_history = {message.get("text") for message in request.get("history", [])}
    unwanted = [Leftover(transcript.user_message(request), background=True)]  # Sent again, it is not meant twice.
    if last.record.was_cancelled:  # Its steering went with it, unless the caller still has that.
        steers = [steer.message for steer in last.record.state.steers]
        unwanted += [Leftover(message) for message in steers if message.get("text") not in in_history]
    leftovers = [leftover for leftover in last.record.leftovers(session) if leftover not in unwanted]
    if settings.brings_history(request) and last.record.row.host == request.get("host", ""):
        # A caller with its own history may have dropped the message of a turn that came to nothing.
        leftovers = [each for each in leftovers if not each.background or each.message.get("text") in in_history]
    return msgspec.structs.replace(
        state,
        rebuild_reason=last.record.rebuild_reason(session, last.calls),
        leftovers=leftovers,
        told=session.checkpoint.told if session.checkpoint else state.told,
        told_rules=told.rules_held(last.record.state),
    )
