"""The task that carries a turn through as many Runs as it takes."""

from __future__ import annotations

import contextlib
import math
import time
import uuid
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

import structlog
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Notice, TurnEnded
from cursord.journal.rows import RunRow
from cursord.sessions import channels, opening, subagents
from cursord.sessions.attempts import Attempts
from cursord.sessions.bell import Bell
from cursord.sessions.calls import Call
from cursord.sessions.capture import Capture
from cursord.sessions.dispatch import Dispatcher
from cursord.sessions.entry import Entry
from cursord.sessions.keeper import Keeper
from cursord.sessions.loop_guard import LoopGuard
from cursord.sessions.recovery import Decision, Failure, Path, Saved, Situation, decide
from cursord.sessions.run import Run
from cursord.sessions.turn import Turn, failed
from cursord.wire import requests
from cursord.wire.composer import may_be_composer
from cursord.wire.offer import Offer
from cursord.wire.run import Phase, RunMachine

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

log = structlog.get_logger()

CANCELLED: TurnEnded = {"status": "CANCELLED"}
# After `turn_ended`, how long the client waits for the last checkpoint or a late error if the stream stays open.
GRACE_SECONDS = 0.5


class Driver:
    def __init__(self, sessions: Sessions, turn: Turn) -> None:
        self._sessions, self._turn, self._session = sessions, turn, turn.session
        self._account, self._config = sessions.account, sessions.config
        self.run: Run | None = None
        self.settled = trio.Event()  # The turn has ended, or been left to wait in the journal.
        self.released = trio.Event()  # Its last Run has closed too.
        self.fault: CursordError | None = None  # Why not even the turn's end could be journalled.
        self.bell = Bell()
        self._scope = trio.CancelScope()
        self._stopped_with: TurnEnded | None = None
        self._attempts, self._guard = Attempts(), LoopGuard()
        self._offer: Offer | None = None
        self._hurried = self._sent = self._shelved = False
        self._barrier = self._reached = turn.has_output
        self._gap = "the inference channel keeps no history" if self._session.setup.channel == "inference" else ""
        self._capture = Capture(sessions.journal.db.path.parent) if turn.state.capture else None

    def nudge(self) -> None:
        self.bell.ring()
        if self.run:
            self.run.wake()

    def deliver(self, call: Call, reply: Any) -> None:
        self._attempts.advanced()
        self.bell.ring()
        if self.run:
            self.run.deliver(call, reply)
        if call.state.internal and reply.get("cause") == "WITHDRAWN":
            self._beside(subagents.cancel, call)

    def refresh_offer(self) -> None:
        if self._offer and self._session.conversation:
            fresh = opening.offer_for(self._turn, self._session.conversation, self._config)
            self._offer.catalogue, self._offer.capabilities = fresh.catalogue, fresh.capabilities

    def stop(self, error: CursordError | None) -> None:
        self._stopped_with = self._stopped_with or (failed(error) if error else CANCELLED)
        self._scope.cancel()

    def hurry(self) -> None:
        """The next turn is waiting: stop lingering as soon as the checkpoint holds this one."""
        self._hurried = True
        self.nudge()

    async def drive(self, predecessor: Turn | None) -> None:
        turn = self._turn
        try:
            if ending := await self._outcome(predecessor):
                if self.run:
                    self.run.cancel()
                if self._capture:
                    await self._capture.save()
                await subagents.cancel_all(self._sessions, turn)
                await turn.end(ending)
                log.info(
                    "turn ended",
                    session=self._session.id,
                    status=ending["status"],
                    code=ending.get("error", {}).get("code"),
                )
            self.settled.set()
            if self.run:
                await self.run.pump(until=lambda: self._hurried and turn.has_checkpoint and not turn.gap())
                await self._close_run()
        except Exception as error:
            self.fault = _explain(error)
            if not turn.ending:
                turn.abandon(self.fault)
            self.bell.silence()
        finally:
            if self.run:
                self.run.abort()
            self.settled.set()
            self.released.set()

    async def _outcome(self, predecessor: Turn | None) -> TurnEnded | None:
        """None leaves the turn unfinished, for a client to wake."""
        state, ending = self._turn.state, None
        self._scope.relative_deadline = max(state.deadline - time.time(), 0) if state.deadline else math.inf
        with self._scope:
            async with trio.open_nursery() as self._subagents:
                try:
                    if predecessor:
                        await self._take_over_from(predecessor)
                    for call in self._turn.book.open.values():
                        if call.state.internal:
                            self._start_subagent(call)
                    ending = await self._recover_until_over()
                except Exception as error:
                    ending = failed(_explain(error))
                self._subagents.cancel_scope.cancel()
        if ending or not self._scope.cancel_called:
            return ending
        if state.answered:
            return {"status": "COMPLETED"}
        message = "The turn ran out of time. Raise --timeout, or go on with `cursord retry`."
        return self._stopped_with or failed(CursordError(Code.TIMEOUT, message))

    async def _take_over_from(self, predecessor: Turn) -> None:
        """The last turn's Run may still be delivering the checkpoint that this one needs."""
        if (driver := predecessor.driver) is not None:
            driver.hurry()
            with trio.CancelScope(shield=True):  # Its linger is short, and two Runs must not write checkpoints at once.
                await driver.released.wait()
        state = self._turn.state
        if predecessor.has_checkpoint and state.origin != predecessor.state.origin:
            state.gap = predecessor.gap()
            state.lead = [message for message in predecessor.leftovers() if message in state.lead]

    async def _recover_until_over(self) -> TurnEnded | None:
        error: CursordError | None = None
        failure: Failure | None = None
        last = None
        while not self._turn.state.answered:
            self.bell.silence()
            decision = decide(self._situation(failure), self._config)
            if decision != last:
                await self._announce(decision)
            last = decision
            if error and decision.path is Path.FAIL:
                return failed(await self._account.explain(error, self._turn.state.selection))
            if decision.path is Path.WAIT:
                if self._session.owner is None:
                    return None
                await self.bell.wait()
                continue
            if error and failure:
                await self._back_off(decision, error, failure)
            error = failure = None
            try:
                if ending := await self._attempt(decision):
                    return ending
            except CursordError as broken:
                error, failure = broken, await self._note_failure(broken)
        return {"status": "COMPLETED"}

    async def _announce(self, decision: Decision) -> None:
        turn = self._turn
        # A host that waits for a step's calls gets those that there are, since the Run that counted them is gone.
        cut_short = (
            self._session.setup.batches and turn.book.open and not self._shelved and decision.path is not Path.FAIL
        )
        if cut_short or decision.path in (Path.WAIT, Path.FAIL):
            async with self._session.writing() as entry:
                if cut_short:
                    turn.close_batch(entry)
                if decision.path in (Path.WAIT, Path.FAIL):
                    self._record(entry, decision)

    def _situation(self, failure: Failure | None) -> Situation:
        turn, session = self._turn, self._session
        saved = Saved.THIS_TURN if turn.has_checkpoint else Saved.EARLIER_TURN if session.checkpoint else Saved.NOTHING
        return Situation(
            failure=failure,
            saved=saved,
            has_history=turn.state.origin_seq > 1,
            gap=self._gap or ("" if self._sent or turn.has_checkpoint else turn.state.gap),
            sent=self._sent,
            reached=self._reached,
            barrier=self._barrier and not turn.state.compacts,
            stale_resumes=self._attempts.stale_resumes,
            open_calls=bool(turn.book.open),
            attended=session.owner is not None,
            shelved=self._shelved,
        )

    async def _back_off(self, decision: Decision, error: CursordError, failure: Failure) -> None:
        delay = self._attempts.delay(error, failure, self._config)
        if not (failure.corrected or self._attempts.still_offline):
            path = decision.path if decision.path in (Path.RESUME, Path.REBUILD) else Path.REPEAT
            async with self._session.writing() as entry:
                self._turn.tell(
                    entry,
                    {
                        "retrying": {
                            "path": path.value,
                            "cause": error.to_json(),
                            "attempt": failure.attempts,
                            "delaySeconds": round(delay, 3),
                        }
                    },
                )
        await trio.sleep(delay)

    async def _note_failure(self, error: CursordError) -> Failure:
        if self.run and self.run.machine.closed:
            await self._close_run()
        state = self._turn.state
        before = state.selection
        selection = None if self._attempts.has_seen(error.code) else await self._account.correct(error, before)
        if selection and selection != before:
            state.selection = selection
            async with self._session.writing() as entry:
                self._notify(entry, [notice for notice in selection.notices if notice not in before.notices])
                self._turn.save(entry)
        return self._attempts.count(error, corrected=selection is not None, reached=self._reached)

    async def _attempt(self, decision: Decision) -> TurnEnded | None:
        """One Run. None means that the decision is to be taken again."""
        turn, session = self._turn, self._session
        account, conversation = await self._account.identity(), session.conversation
        if decision.path not in (Path.START, Path.REBUILD) and conversation:
            if conversation.account != account or conversation.cwd != session.setup.cwd:
                self._gap = f"the {'account' if conversation.account != account else 'workspace'} has changed"
                return None
        elif turn.state.compacts:
            raise CursordError(Code.NO_TURN, "Cursor has no copy of this session to compact. Run a turn first.")
        run = self.run = await self._open(decision, account)
        machine = run.machine
        try:
            await run.pump(until=lambda: machine.phase is not Phase.OPEN)
            if turn.state.answered:
                await run.pump(until=lambda: False, deadline=trio.current_time() + GRACE_SECONDS)
        finally:
            self._take_stock(run, resumed=decision.path is Path.RESUME)
        if turn.state.answered:
            return (
                {"status": "COMPLETED", "error": machine.error.to_json()} if machine.error else {"status": "COMPLETED"}
            )
        if run.halted:
            return CANCELLED
        if machine.usage is not None:
            machine.close(None)
            raise CursordError(
                Code.RESULT_UNSEEN, "Cursor ended the turn without a tool's result. Try again.", retryable=True
            )
        if machine.error:
            raise machine.error
        await self._close_run()
        return None

    def _take_stock(self, run: Run, *, resumed: bool) -> None:
        machine = run.machine
        self._barrier, self._shelved = machine.barrier, machine.phase is Phase.SHELVED
        self._reached |= machine.heard
        if machine.barrier:
            self._account.confirm(self._turn.state.selection)
        if run.keeper.advanced:
            self._attempts.checkpointed()
        elif (
            resumed
            and machine.heard
            and not self._shelved
            and not (machine.error and machine.error.code is Code.OFFLINE)
        ):
            self._attempts.stale_resumes += 1

    async def _open(self, decision: Decision, account: str) -> Run:
        turn, session, selection = self._turn, self._session, self._turn.state.selection
        await self._prepare(decision, account)
        assert session.conversation is not None
        conversation, key, run_id = session.conversation, self._sessions.journal.new_id(), str(uuid.uuid4())
        offer = self._offer = opening.offer_for(turn, conversation, self._config)
        async with session.writing() as entry:
            address = requests.Address(conversation.id, conversation.group_id, run_id)
            open_stream = await channels.prepare(turn, entry, address, offer, self._config, self._capture)
            entry.open_run(
                RunRow(
                    key,
                    turn.row.number,
                    account,
                    conversation.id,
                    selection.name,
                    selection.fast,
                    turn.row.host,
                    time.time(),
                )
            )
            if not self._attempts.still_offline:
                self._record(entry, decision)
        self._sent, self._barrier = True, False
        try:
            stream = await open_stream(self._account)
        except CursordError:
            async with session.writing() as entry:
                entry.drop_run(key)
            raise
        self._attempts.connected()
        machine = RunMachine(
            run_id,
            offer,
            self._config,
            trio.current_time(),
            edits=turn.book.edit_ids(),
            composer=may_be_composer(selection.name),
        )
        dispatcher = Dispatcher(turn, machine, self._guard, self._start_subagent)
        return Run(
            key,
            turn,
            stream,
            machine,
            dispatcher,
            Keeper(turn, conversation.id, machine),
            self._sessions.unknown_fields,
        )

    async def _prepare(self, decision: Decision, account: str) -> None:
        """Bring the session to where the Run will start from."""
        turn, session = self._turn, self._session
        notices = [] if self._sent else self._account.admit(turn.state.selection)
        if self._capture and not self._sent:
            notices.append(
                {"code": "CAPTURE", "text": f"When this turn ends, its traffic is saved in {self._capture.path}."}
            )
        async with session.writing() as entry:
            self._notify(entry, notices)
            if decision.path is Path.RESUME and session.checkpoint:
                await opening.retract(turn, entry, session.checkpoint.seq)
                turn.book.expect_resume()
            elif decision.path in (Path.START, Path.REBUILD):
                if turn.has_output:
                    await opening.retract(turn, entry, None)
                for call in turn.book.expect_rebuild():
                    entry.put_call(call.to_row())
                conversation = opening.new_conversation(turn, account, self._config)
                entry.put_document("conversation", conversation)
                entry.on_commit.append(lambda: setattr(session, "conversation", conversation))
                session.forget_checkpoint(entry)
                self._gap, self._attempts.stale_resumes = "", 0

    async def _close_run(self) -> None:
        if (run := self.run) is not None:
            self.run = None
            with trio.CancelScope(shield=True):
                await run.close()
            if run.machine.usage is None:
                self._sessions.ledger.nudge()

    def _start_subagent(self, call: Call) -> None:
        self._beside(subagents.serve, call)

    def _beside(self, work: Callable[[Sessions, Turn, Call], Awaitable[None]], call: Call) -> None:
        with contextlib.suppress(RuntimeError):  # The nursery has closed: the turn is ending, which settles the call.
            self._subagents.start_soon(work, self._sessions, self._turn, call)

    def _record(self, entry: Entry, decision: Decision) -> None:
        entry.add_decision(self._turn.row.number, decision.path.value, decision.reason)
        log.debug("decided", session=self._session.id, path=decision.path.value, reason=decision.reason)

    def _notify(self, entry: Entry, notices: list[Notice]) -> None:
        for notice in notices:
            self._turn.tell(entry, {"notice": notice})


def _explain(error: Exception) -> CursordError:
    if isinstance(error, CursordError):
        return error
    log.error("turn crashed", exc_info=error)
    return CursordError(
        Code.INTERNAL, f"cursord hit a bug ({type(error).__name__}). Its log has the details; please report it."
    )
