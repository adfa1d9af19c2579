"""The runner: the one task that carries a turn to its end, through as many Runs as that takes.

Theory of operation. The runner goes round one loop: decide, open a Run, pump it, count the failure. Its `RunPlanner`
picks the path for each Run from what the journal holds, so a turn is taken up in the same way after a broken stream, a
client's crash or a restart of the daemon.

While a Run is open, the runner waits on two things. Events come from the Run, and each list of them is one commit.
Mail comes from the turn's mailbox, where other commits post it, and goes on to the Run as commands. A Stop in the
mailbox interrupts whatever the runner is waiting for, but never a commit.

The runner leaves in one of two ways. It ends the turn, and then lingers for the Run's last checkpoint. Or it finds that
the turn waits on calls that nobody is there to answer, and pauses it: a result or a new owner starts another runner.
"""

import math
import time
from collections.abc import Callable, Mapping
from typing import NamedTuple, Protocol, cast

import msgspec
import structlog
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import InteractionAnswer, TurnEnded
from cursord.channels import events
from cursord.channels.base import Channel
from cursord.channels.capture import Capture
from cursord.config.turns import TurnsConfig
from cursord.journal.rows import RunRow, turn_id
from cursord.sessions import mailbox, transcript
from cursord.sessions.calls import Call
from cursord.sessions.recovery import AFRESH, Decision, Path
from cursord.sessions.running import opening, stopping
from cursord.sessions.running.attempt import Attempt
from cursord.sessions.running.loop_guard import LoopGuard
from cursord.sessions.running.planning import RunPlanner
from cursord.sessions.running.store import JournalStore
from cursord.sessions.session import Session
from cursord.sessions.turn import CANCELLED, COMPLETED, Stage, Turn, failed

log = structlog.get_logger()

# After the model's last word, how long clients wait for the last checkpoint or a late error if the stream stays open.
GRACE_SECONDS = 0.5


class SubagentHost(Protocol):
    """Runs a turn's subagents as sessions of their own."""

    async def serve(self, parent: Session, turn: Turn, call: Call) -> None:
        """Run the subagent, or rejoin it, and record the call's result."""

    async def cancel(self, parent: Session, call: Call) -> None: ...


class Environment(NamedTuple):
    """What all runners share."""

    channels: Mapping[str, Channel]
    config: TurnsConfig
    subagents: SubagentHost
    on_unknown_usage: Callable[[], None]


class TurnRunner:
    """Making one moves its turn to RUNNING, and `run` must then be awaited. It raises nothing but a cancellation."""

    def __init__(self, session: Session, turn: Turn, environment: Environment, predecessor: Turn | None) -> None:
        self.session = session
        self.turn = turn
        self._predecessor = predecessor
        self._environment = environment
        self._config = environment.config
        self._channel = environment.channels[session.record.setup.channel]
        self._attempt: Attempt | None = None
        self._planner = RunPlanner(session, turn, self._channel, self._config)
        self._guard = LoopGuard()
        self._capture = Capture(session.journal.db.path.parent) if turn.record.state.capture else None
        self._admitted = False  # The account has allowed the turn, and its notices are out.
        self._is_awaited = False  # Something waits for the linger to end.
        turn.move_to(Stage.RUNNING)

    @property
    def is_parked(self) -> bool:
        """Whether it has a Run open that waits for a client."""
        return self._attempt is not None and not self._attempt.has_outcome and self._attempt.dispatcher.waits_for_client

    async def run(self) -> None:
        fault = None
        try:
            if ending := await self._outcome():
                await self._end(ending)
                await self._linger()
        except Exception as error:
            fault = _explain(error)
            self._report_unjournalled(fault)
        finally:
            if self._attempt:
                await self._attempt.run.aclose()
            if fault or self.turn.is_over:
                self.turn.mailbox.clear()
            if self.turn.is_over:
                self.turn.move_to(Stage.CLOSED)
            else:
                self.turn.move_to(Stage.PAUSED, fault)

    # The turn as a whole

    async def _outcome(self) -> TurnEnded | None:
        """How the turn ends, or None to pause it."""
        turn = self.turn
        ending = None
        async with trio.open_nursery() as self._subagents:
            scope = self._subagents.cancel_scope
            turn.mailbox.cancel_at_stop(scope)
            if limit := turn.record.state.deadline:
                scope.relative_deadline = max(limit - time.time(), 0)
            try:
                if self._predecessor:
                    await self._take_over_from(self._predecessor)
                    self._predecessor = None  # Its message and calls must not stay in memory while this turn is parked.
                for call in turn.calls.open.values():
                    if call.state.internal:
                        self._subagents.start_soon(self._environment.subagents.serve, self.session, turn, call)
                ending = await self._run_attempts()
            except Exception as error:
                ending = failed(_explain(error))
            finally:
                was_stopped = scope.cancel_called
                scope.cancel()
        if ending or not was_stopped:
            return ending
        if turn.record.state.answered:
            return COMPLETED
        if stop := turn.mailbox.stop:
            return failed(stop.error) if stop.error else CANCELLED
        return failed(
            CursordError(Code.TIMEOUT, "The turn ran out of time. Raise --timeout, or go on with `cursord retry`.")
        )

    async def _take_over_from(self, predecessor: Turn) -> None:
        """The last turn's Run may still be delivering the checkpoint that this one needs."""
        if not predecessor.has_runner:
            return
        predecessor.mailbox.post(mailbox.StopLingering())
        with trio.CancelScope(shield=True):  # Its linger is short, and two Runs must not write checkpoints at once.
            while predecessor.has_runner:
                await predecessor.moved()
            async with self.session.transaction(self.turn) as transaction:
                last = predecessor.record
                state = transaction.turn.state
                if last.own_checkpoint(transaction.session) and state.origin != last.state.origin:
                    wanted = [*state.leftovers, last.cut_off_note(transaction.session)]
                    transaction.update_state(
                        rebuild_reason=last.rebuild_reason(transaction.session, predecessor.calls),
                        leftovers=[each for each in last.leftovers(transaction.session) if each in wanted],
                    )

    async def _run_attempts(self) -> TurnEnded | None:
        error: CursordError | None = None
        while not self.turn.record.state.answered:
            await self._read_mailbox()
            decision, situation = await self._planner.decide(error)
            if error and decision.path is Path.FAIL:
                return failed(await self._planner.final_error(error))
            if decision.path is Path.WAIT:
                if self.session.abandoned or not (situation.attended or situation.open_calls):
                    return None
                with self.turn.mailbox.until_posted():
                    await trio.sleep_forever()
                continue
            is_reported = await self._planner.back_off(decision, error)
            error = None
            try:
                if ending := await self._run_attempt(decision, journalled=is_reported):
                    return ending
            except CursordError as broken:
                error = broken
                await self._record_failure(broken)
        return COMPLETED

    async def _end(self, ending: TurnEnded) -> None:
        session = self.session
        turn = self.turn
        if self._attempt:
            self._attempt.run.send(events.Cancel())
        if self._capture:
            await self._capture.save()
        for call in [call for call in turn.calls if call.state.internal and (call.body or call.state.withdrawn)]:
            await self._environment.subagents.cancel(session, call)
        if turn.record.state.answered and turn.calls:
            await session.journal.blobs.drop_whole_reads(session.record.id)
        async with session.transaction(turn) as transaction:
            if ending == CANCELLED:
                await stopping.stop_calls(session, transaction, turn.mailbox.stop.output if turn.mailbox.stop else {})
            transaction.end_turn(ending)
        turn.move_to(Stage.CLOSING)
        log.info(
            "turn ended", session=session.record.id, status=ending["status"], code=ending.get("error", {}).get("code")
        )

    async def _linger(self) -> None:
        """Take in the last blobs and checkpoint. If something waits, stop as soon as the checkpoint lacks nothing."""
        if (attempt := self._attempt) is None:
            return

        def lacks_nothing() -> bool:
            stored = attempt.new_checkpoint
            if stored is None or not stored.verified:
                return False
            return stored.after_cancel or not self.turn.record.checkpoint_lacks(self.session.record, self.turn.calls)

        await self._pump(attempt, until=lambda: self._is_awaited and lacks_nothing())
        await self._close_attempt()

    def _report_unjournalled(self, error: CursordError) -> None:
        """Tell those who wait that the turn has failed, when not even that can be journalled."""
        if not self.turn.is_over:
            number = turn_id(self.turn.record.row.number)
            for watcher in self.session.watchers:
                watcher.push_unjournalled({"session": self.session.name, "turnId": number, "turnEnded": failed(error)})

    # One Run

    async def _run_attempt(self, decision: Decision, *, journalled: bool) -> TurnEnded | None:
        """One Run. None means that the decision is to be taken again."""
        account = await self._channel.account.identity()
        if decision.path not in AFRESH and (reason := opening.mismatch(self.session.record, account)):
            self._planner.require_rebuild(reason)
            return None
        attempt = self._attempt = await self._open(decision, account, journalled=journalled)
        attempt.send_steers()
        try:
            await self._pump(attempt, until=lambda: attempt.has_outcome)
            if self.turn.record.state.answered:
                await self._pump(attempt, until=lambda: False, deadline=trio.current_time() + GRACE_SECONDS)
        finally:
            self._planner.run_ended(attempt)
        error = attempt.closed.error if attempt.closed else None
        if self.turn.record.state.answered:
            return {**COMPLETED, "error": error.to_json()} if error else COMPLETED
        if attempt.cancel_requested:
            return CANCELLED
        if problem := attempt.fault or error:
            raise problem
        self._planner.park_timed_out()
        await self._close_attempt()
        return None

    async def _open(self, decision: Decision, account: str, *, journalled: bool) -> Attempt:
        session = self.session
        channel = self._channel
        key = session.journal.new_id()
        async with session.transaction(self.turn) as transaction:
            selection = transaction.turn.state.selection
            if not self._admitted:
                transaction.emit_notices(
                    [*channel.account.admit(selection), *(self._capture.notices if self._capture else ())]
                )
            await opening.rewind(session, transaction, decision.path, account, channel.features, self._config)
            request = opening.run_request(session, transaction, channel.features, self._capture)
            row = transaction.turn.row
            billed_to = account if channel.account.is_direct else ""  # Only a private endpoint could settle a Run.
            billing = (billed_to, request.conversation.id, selection.name, selection.fast, row.host)
            transaction.changes.open_run(RunRow(key, row.number, *billing, time.time()))
            if journalled:
                transaction.decide(*decision)
                log.debug("decided", session=session.record.id, path=decision.path.value, reason=decision.reason)
        self._admitted = True
        self._planner.run_opened(decision.path)
        try:
            run = await channel.open(request, JournalStore(session.journal, session.record.id, request.conversation.id))
        except (CursordError, trio.Cancelled) as error:
            with trio.CancelScope(shield=True):
                await self._settle_unopened(key, may_be_billed=isinstance(error, trio.Cancelled))
            raise
        return Attempt(session, self.turn, run, key, decision.path, self._guard)

    async def _settle_unopened(self, key: int, *, may_be_billed: bool) -> None:
        async with self.session.transaction(self.turn) as transaction:
            if may_be_billed:
                transaction.changes.close_run(key, None)
            else:
                transaction.changes.drop_run(key)
        if may_be_billed:
            self._environment.on_unknown_usage()

    async def _pump(self, attempt: Attempt, until: Callable[[], bool], deadline: float = math.inf) -> None:
        """Carry commands down and events up, until the condition holds or the Run has closed."""
        while True:
            await self._read_mailbox()
            if until() or attempt.closed or trio.current_time() >= deadline:
                return
            batch = []
            with self.turn.mailbox.until_posted(deadline):
                batch = await attempt.run.receive()
            if batch:
                with trio.CancelScope(shield=True):
                    await attempt.commit(batch)

    async def _record_failure(self, error: CursordError) -> None:
        attempt = self._attempt
        reached_model = attempt is not None and attempt.spent_allowance
        if attempt and attempt.has_outcome:  # Otherwise we stopped it, and it stays open for its last checkpoint.
            await self._close_attempt()
        await self._planner.run_failed(error, reached_model=reached_model)

    async def _close_attempt(self) -> None:
        attempt = self._attempt
        self._attempt = None
        with trio.CancelScope(shield=True):
            if attempt and await attempt.close():
                self._environment.on_unknown_usage()

    # The mailbox

    async def _read_mailbox(self) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()  # Results that came with a Stop are for the record only.
        received = self.turn.mailbox.take()
        self._is_awaited |= mailbox.StopLingering() in received
        if not received or self.turn.is_over:
            return
        if self._attempt:  # These go ahead of the results, so that the model's next step has them too.
            if mailbox.SetupChanged() in received:
                self._attempt.run.send(events.ToolsChanged(self.session.record.setup))
            self._attempt.send_steers()
        for mail in received:
            if isinstance(mail, mailbox.ResultRecorded):
                await self._on_result(mail)
            elif isinstance(mail, mailbox.SubagentRequested):
                self._subagents.start_soon(self._environment.subagents.serve, self.session, self.turn, mail.call)

    async def _on_result(self, recorded: mailbox.ResultRecorded) -> None:
        call = recorded.call
        attempt = self._attempt
        if not (call.is_poll or call.state.withdrawn):
            self._planner.result_came()
        if call.state.internal and call.state.withdrawn:
            self._subagents.start_soon(self._environment.subagents.cancel, self.session, call)
        if call.state.background and not (attempt and not attempt.has_outcome and attempt.dispatcher.awaits(call)):
            await self._answer_by_steering(call, cast(InteractionAnswer, recorded.reply))
        elif attempt:
            attempt.dispatcher.pass_on(recorded)

    async def _answer_by_steering(self, question: Call, answer: InteractionAnswer) -> None:
        """The Run that asked is gone, and Cursor, which was not waiting, will not ask again."""
        with trio.CancelScope(shield=True):
            async with self.session.transaction(self.turn) as transaction:
                if answered := transaction.calls.get(question.id):
                    transaction.put_call(answered.with_state(held_by="transcript"))
                if answer.get("choices"):
                    asked = msgspec.json.encode((question.body or {}).get("arguments")).decode()
                    text = f"You asked {asked}. {transcript.describe_answer(answer)}"
                    transaction.add_steer({"role": "user", "text": text})


def _explain(error: Exception) -> CursordError:
    if isinstance(error, CursordError):
        return error
    log.error("turn crashed", exc_info=error)
    message = f"cursord hit a bug ({type(error).__name__}). Its log has the details; please report it."
    return CursordError(Code.INTERNAL, message)
