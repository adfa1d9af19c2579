"""Carrying a turn through as many Runs as it takes: decide, run, count the failure, decide again."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import trio

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Notice, Retrying, TurnEnded
from cursord.sessions import trimming
from cursord.sessions.bell import Bell
from cursord.sessions.calls import Call
from cursord.sessions.driving.attempts import Attempts
from cursord.sessions.driving.recovery import AFRESH, Decision, Failure, Path, Saved, Situation, decide
from cursord.sessions.runs import channels, launching, opening
from cursord.sessions.runs.capture import Capture
from cursord.sessions.runs.loop_guard import LoopGuard
from cursord.sessions.runs.run import Run
from cursord.sessions.trimming import Trim
from cursord.sessions.turn import CANCELLED, COMPLETED, Turn, failed
from cursord.transport.headers import RequestIds
from cursord.wire.errors import UpstreamError
from cursord.wire.run import Phase

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions

# After `turn_ended`, how long the client waits for the last checkpoint or a late error if the stream stays open.
GRACE_SECONDS = 0.5


class Course:
    def __init__(self, sessions: Sessions, turn: Turn) -> None:
        self._sessions, self._turn, self._session = sessions, turn, turn.session
        self.run: Run | None = None
        self.bell = Bell()
        self._attempts, self._guard = Attempts(), LoopGuard()
        self._ids = RequestIds(turn.state.run_id)
        self._capture = Capture(sessions.journal.db.path.parent) if turn.state.capture else None
        self._admitted = self._sent = self._shelved = False
        self._just_rebuilt = False  # The conversation holds the transcript, and no result since.
        self._barrier = self._reached = turn.has_output
        self._gap = "the inference channel keeps no history" if self._session.setup.channel == "inference" else ""

    def nudge(self) -> None:
        self.bell.ring()
        if self.run:
            self.run.wake()

    def awaits(self, call: Call) -> bool:
        return self.run is not None and self.run.dispatcher.awaits(call)

    def deliver(self, call: Call, reply: Any) -> None:
        if not call.is_poll:
            self._attempts.advanced()
        self._just_rebuilt = False
        if self.run:
            self.run.dispatcher.deliver(call, reply)
        self.nudge()

    async def follow(self) -> TurnEnded | None:
        """Return how the turn ends, or None if it waits on calls that nobody is there to answer."""
        error: CursordError | None = None
        failure: Failure | None = None
        last = None
        while not self._turn.state.answered:
            self.bell.silence()
            decision = decide(self._situation(failure), self._sessions.config)
            if decision != last:
                await self._announce(last := decision)
            if error and decision.path is Path.FAIL:
                return failed(await self._sessions.account.explain(error, self._turn.state.selection))
            if decision.path is Path.WAIT:
                if self._session.abandoned:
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
                error, failure = broken, await self._count(broken)
        return COMPLETED

    async def wind_up(self) -> None:
        if self.run:
            self.run.cancel()
        if self._capture:
            await self._capture.save()

    async def linger(self, hurried: Callable[[], bool]) -> None:
        """After the turn's end, take in the last blobs and checkpoint. A hurry ends that once nothing is lacking."""
        turn = self._turn
        if run := self.run:
            await run.pump(until=lambda: hurried() and run.keeper.settled and turn.has_checkpoint and not turn.gap())
            await self._close_run()

    def abort(self) -> None:
        if self.run:
            self.run.abort()

    def _situation(self, failure: Failure | None) -> Situation:
        turn, session = self._turn, self._session
        return Situation(
            failure=failure,
            saved=Saved.THIS_TURN
            if turn.has_checkpoint
            else Saved.EARLIER_TURN
            if session.checkpoint
            else Saved.NOTHING,
            has_history=turn.state.origin_seq > 1,
            gap=self._gap or self._flaw(),
            sent=self._sent,
            reached=self._reached,
            barrier=self._barrier and not turn.state.compacts,
            stale_resumes=self._attempts.stale_resumes,
            open_calls=turn.book.blocks_turn,
            attended=session.owner is not None,
            shelved=self._shelved,
        )

    def _flaw(self) -> str:
        """Why the checkpoint that the turn found cannot be used, if it cannot."""
        checkpoint = self._session.checkpoint
        if checkpoint and self._turn.has_checkpoint:
            return "its checkpoint was taken at a cancel" if checkpoint.after_cancel else ""
        return "" if self._sent else self._turn.state.gap

    async def _announce(self, decision: Decision) -> None:
        async with self._session.writing() as entry:
            # A host that waits for a step's calls gets those that there are: the Run that counted them is gone.
            if self._turn.book.open and not self._shelved and decision.path is not Path.FAIL:
                self._turn.close_batch(entry)
            if decision.path in (Path.WAIT, Path.FAIL):  # The others are recorded with their Run.
                entry.add_decision(self._turn.row.number, *decision)

    async def _back_off(self, decision: Decision, error: CursordError, failure: Failure) -> None:
        delay = self._attempts.delay(error, failure, self._sessions.config)
        if not (failure.corrected or self._attempts.still_offline):
            retrying: Retrying = {
                "path": (decision.path if decision.path in (Path.RESUME, Path.REBUILD) else Path.REPEAT).value,
                "cause": {**error.to_json(), "message": error.message.removesuffix(" Try again.")},
                "attempt": failure.attempts,
                "delaySeconds": round(delay, 3),
            }
            async with self._session.writing() as entry:
                self._turn.tell(entry, {"retrying": retrying})
        await trio.sleep(delay)

    async def _attempt(self, decision: Decision) -> TurnEnded | None:
        """One Run. None means that the decision is to be taken again."""
        account = await self._sessions.account.identity()
        if decision.path not in AFRESH and (gap := launching.mismatch(self._session, account)):
            self._gap = gap
            return None
        await self._admit()
        await launching.position(self._turn, decision.path, account, self._sessions.config)
        self._sent, self._barrier, self._gap = True, False, ""
        self._just_rebuilt |= decision.path is Path.REBUILD
        if decision.path in AFRESH:
            self._attempts.stale_resumes = 0
        recorded = None if self._attempts.still_offline else decision
        launch = await launching.launch(self._sessions, self._turn, self._ids, recorded, self._capture)
        self._attempts.connected()
        run = self.run = Run(self._sessions, self._turn, launch, self._guard)
        try:
            await run.pump(until=lambda: run.machine.phase is not Phase.OPEN)
            if self._turn.state.answered:
                await run.pump(until=lambda: False, deadline=trio.current_time() + GRACE_SECONDS)
        finally:
            self._take_stock(run, resumed=decision.path is Path.RESUME)
        return await self._verdict(run)

    async def _verdict(self, run: Run) -> TurnEnded | None:
        machine = run.machine
        if self._turn.state.answered:
            return {**COMPLETED, "error": machine.error.to_json()} if machine.error else COMPLETED
        if run.halted:
            return CANCELLED
        if machine.usage is not None:
            machine.close(None)
            if run.non_answer:
                message = f"The model ended its turn with {run.non_answer}. Try again, or pick another model."
                raise CursordError(Code.NO_ANSWER, message)
            message = "Cursor ended the turn without a tool's result. Try again."
            raise CursordError(Code.RESULT_UNSEEN, message, retryable=True)
        if machine.error:
            raise machine.error
        await self._close_run()
        return None

    def _take_stock(self, run: Run, *, resumed: bool) -> None:
        machine = run.machine
        self._barrier, self._shelved = machine.barrier, machine.phase is Phase.SHELVED
        self._reached |= machine.heard
        if machine.barrier:
            self._sessions.account.confirm(self._turn.state.selection)
        blameless = self._shelved or not machine.heard or (machine.error and machine.error.code is Code.OFFLINE)
        if run.keeper.advanced:
            self._attempts.checkpointed()
        elif resumed and not blameless:
            self._attempts.stale_resumes += 1

    async def _count(self, error: CursordError) -> Failure:
        if self.run and self.run.machine.closed:
            await self._close_run()
        state, before = self._turn.state, self._turn.state.selection
        corrected = None if self._attempts.has_seen(error.code) else await self._sessions.account.correct(error, before)
        if corrected:
            state.selection = corrected
            await self._notify([notice for notice in corrected.notices if notice not in before.notices])
        put_right = corrected is not None or self._show_all_tools(error) or await self._leave_out_old_content(error)
        return self._attempts.count(error, corrected=put_right, reached=self._reached)

    def _show_all_tools(self, error: CursordError) -> bool:
        """Cursor may not take the header that hides tools. A call of a hidden tool is refused with or without it."""
        if error.code is not Code.REFUSED or self._barrier or not channels.hidden_tools(self._turn).headers:
            return False
        self._turn.state.shows_all_tools = True
        return True

    async def _leave_out_old_content(self, error: CursordError) -> bool:
        """After a refusal of the request's size or form, prepare a smaller one. False if there is none to try."""
        state, session = self._turn.state, self._session
        if not (isinstance(error, UpstreamError) and error.blames) or state.compacts:
            return False
        if error.code is Code.CONTEXT_TOO_LONG and session.setup.compacts_history:
            return False
        passages = await opening.untrimmed_passages(self._turn)
        level = trimming.after_refusal(
            passages,
            Trim(state.trim),
            state.origin_seq,
            blames_image=error.blames == "an image",
            just_rebuilt=self._just_rebuilt,
        )
        if level is None:
            return False
        if level > state.trim:
            state.trim = level
            text = (
                f"Cursor refused the conversation's size or form, so it goes again without {trimming.LEFT_OUT[level]}."
            )
            await self._notify([{"code": "HISTORY_SHORTENED", "text": text}])
        self._gap = "Cursor refused the conversation for its size or form"
        return True

    async def _admit(self) -> None:
        if self._admitted:
            return
        notices = self._sessions.account.admit(self._turn.state.selection)
        if self._capture:
            text = f"When this turn ends, its traffic is saved in {self._capture.path}."
            notices.append({"code": "CAPTURE", "text": text})
        await self._notify(notices)
        self._admitted = True

    async def _notify(self, notices: list[Notice]) -> None:
        if notices:
            async with self._session.writing() as entry:
                for notice in notices:
                    self._turn.tell(entry, {"notice": notice})
                self._turn.save(entry)

    async def _close_run(self) -> None:
        if (run := self.run) is not None:
            self.run = None
            with trio.CancelScope(shield=True):
                await run.close()
