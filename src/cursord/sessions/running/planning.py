"""Choosing a turn's next Run from what its earlier ones have shown, and telling clients of the choice."""

import time

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.channels import events
from cursord.channels.base import Channel
from cursord.config.turns import TurnsConfig
from cursord.journal import inbox
from cursord.sessions import retries
from cursord.sessions.recovery import AFRESH, Decision, Path, Saved, Situation, decide, given_up
from cursord.sessions.running.attempt import Attempt
from cursord.sessions.running.corrections import Corrections
from cursord.sessions.session import Session
from cursord.sessions.turn import Turn

# These say that the service is busy or out of reach, and nothing about the checkpoint that a Run resumed from.
NOT_THE_CHECKPOINT = (Code.OFFLINE, Code.OVERLOADED, Code.RATE_LIMITED)


class RunPlanner:
    """Gathers the facts for `recovery.decide`, for one runner, which reports what becomes of each Run."""

    def __init__(self, session: Session, turn: Turn, channel: Channel, config: TurnsConfig) -> None:
        self._session = session
        self._turn = turn
        self._channel = channel
        self._config = config
        self._retries = retries.Retries(config)
        self._announced: Decision | None = None
        self._just_rebuilt = False  # The conversation holds the transcript, and no result since.
        # Only the user's own first request fails quickly: not a subagent's, nor that of a turn which is taken up again.
        has_begun = bool(turn.record.has_output or turn.record.state.run_id or session.parent)
        # What the Runs have shown. The rest of each Situation comes from the session as it then stands.
        self._known = Situation(reached_cursor=has_begun, unsafe_to_repeat=turn.record.has_output)
        if not channel.features.resumes:
            self._known.rebuild_reason = f"the {session.record.setup.channel} channel keeps no history"

    async def decide(self, error: CursordError | None) -> tuple[Decision, Situation]:
        """`error` is what broke the last Run, if one did."""
        self._known.waits_for_user = await self._waits_for_user()
        situation = self._situation()
        decision = decide(situation, self._config)
        if decision != self._announced:
            await self._announce(decision, error if given_up(situation, self._config) else None)
            self._announced = decision
        return decision, situation

    async def back_off(self, decision: Decision, error: CursordError | None) -> bool:
        """Wait before the next attempt. Returns False if it is one of many in an outage, and not worth recording."""
        failure = self._known.failure
        self._known.failure = None
        if error is None or failure is None:
            return True
        delay = self._retries.delay(error, failure)
        is_reported = self._retries.should_report(failure, decision.path, trio.current_time())
        if is_reported:
            async with self._session.transaction(self._turn) as transaction:
                transaction.emit({"retrying": retries.report(decision.path, error, failure, delay, time.time())})
        await trio.sleep(delay)
        return is_reported or failure.corrected

    async def final_error(self, error: CursordError) -> CursordError:
        failure = self._known.failure
        if failure and failure.patience:
            return retries.outage_error(error, failure)
        return await self._channel.account.explain(error, self._turn.record.state.selection)

    # What the runner reports

    def require_rebuild(self, reason: str) -> None:
        self._known.rebuild_reason = reason

    def run_opened(self, path: Path) -> None:
        self._just_rebuilt |= path is Path.REBUILD
        self._known.sent = True
        self._known.unsafe_to_repeat = False
        self._known.park_timed_out = False
        self._known.rebuild_reason = ""
        if path in AFRESH:
            self._retries.stale_resumes = 0

    def run_ended(self, attempt: Attempt) -> None:
        closed = attempt.closed or events.Closed(unsafe_to_repeat=True)
        self._known.unsafe_to_repeat = closed.unsafe_to_repeat
        self._known.reached_cursor = self._known.reached_cursor or closed.got_response
        if attempt.model_acted or closed.reached_model:
            self._channel.account.confirm(self._turn.record.state.selection)
        if attempt.new_checkpoint:
            self._retries.checkpoint_came()
        elif attempt.path is Path.RESUME and closed.got_response and closed.error:
            self._retries.stale_resumes += closed.error.code not in NOT_THE_CHECKPOINT

    async def run_failed(self, error: CursordError, *, reached_model: bool) -> None:
        correction = await Corrections(self._session, self._turn, self._channel).apply(
            error,
            is_first=not self._retries.has_seen(error.code),
            model_began=self._known.unsafe_to_repeat,
            just_rebuilt=self._just_rebuilt,
        )
        if correction and correction.rebuild_reason:
            self._known.rebuild_reason = correction.rebuild_reason
        self._known.failure = self._retries.count(
            error,
            trio.current_time(),
            corrected=correction is not None,
            reached_cursor=self._known.reached_cursor,
            reached_model=reached_model,
        )

    def park_timed_out(self) -> None:
        self._known.park_timed_out = True

    def result_came(self) -> None:
        self._retries.result_came()
        self._just_rebuilt = False
        self._known.park_timed_out &= self._turn.calls.blocks_turn
        failure = self._known.failure
        if failure and failure.retryable and given_up(self._known, self._config):
            self._known.failure = None  # The turn has moved on, so it gets its attempts anew.

    # Deciding

    async def _waits_for_user(self) -> bool:
        if not self._turn.calls.blocks_turn:
            return False
        return await self._session.journal.db.read(lambda db: inbox.waits_for_user(db, self._session.record.id))

    def _situation(self) -> Situation:
        session = self._session.record
        turn = self._turn.record
        known = self._known
        own = turn.own_checkpoint(session)
        if own:
            reason = "its checkpoint was taken at a cancel" if own.after_cancel else ""
        else:
            reason = "" if known.sent else turn.state.rebuild_reason
        return msgspec.structs.replace(
            known,
            saved=Saved.THIS_TURN if own else Saved.EARLIER_TURN if session.checkpoint else Saved.NOTHING,
            has_history=turn.state.origin_seq > 1,
            rebuild_reason=known.rebuild_reason or reason,
            unsafe_to_repeat=known.unsafe_to_repeat and not turn.state.compacts,
            stale_resumes=self._retries.stale_resumes,
            open_calls=self._turn.calls.blocks_turn,
            attended=self._session.owner is not None,
        )

    async def _announce(self, decision: Decision, given_up_on: CursordError | None) -> None:
        # A host that waits for a step's calls gets those that there are: the Run that counted them is gone.
        closes_batch = self._turn.calls.open and not self._known.park_timed_out and decision.path is not Path.FAIL
        if not (closes_batch or decision.path in (Path.WAIT, Path.FAIL)):
            return  # The other decisions are journalled with their Run.
        async with self._session.transaction(self._turn) as transaction:
            if decision.path in (Path.WAIT, Path.FAIL):
                transaction.decide(*decision)
            if given_up_on and decision.path is Path.WAIT:
                text = f"{given_up_on.message} The tools that are running are left to finish first."
                transaction.emit_notices([{"code": "WAITING_FOR_TOOLS", "text": text}])
            if closes_batch:
                transaction.close_batch()
