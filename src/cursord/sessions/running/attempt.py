"""One attempt at a turn: a Run, and what its events do to the journal."""

from collections import Counter
from typing import NamedTuple, cast

from cursord.api.errors import Code, CursordError
from cursord.api.messages import Usage
from cursord.channels import events
from cursord.channels.base import Run
from cursord.sessions.recovery import Path
from cursord.sessions.running import opening
from cursord.sessions.running.dispatch import Dispatcher
from cursord.sessions.running.loop_guard import LoopGuard
from cursord.sessions.session import Session
from cursord.sessions.state import Checkpoint
from cursord.sessions.transaction import Transaction
from cursord.sessions.turn import Turn

CheckpointEvent = events.CheckpointSeen | events.CheckpointStored | events.CheckpointDropped


class CheckpointPlace(NamedTuple):
    """Where the turn stood when a checkpoint was seen."""

    seq: int
    told: tuple[str, str]
    after_dropped_text: bool


class Attempt:
    """Commits a Run's events, one list at a time, and remembers how the Run went."""

    def __init__(self, session: Session, turn: Turn, run: Run, key: int, path: Path, guard: LoopGuard) -> None:
        self.run = run
        self.path = path
        self.dispatcher = Dispatcher(session, turn, run, guard, resuming=path is Path.RESUME)
        self.finished: events.TurnFinished | None = None
        self.closed: events.Closed | None = None
        self.fault: CursordError | None = None
        """Why the model's ending of the turn does not count."""
        self.cancel_requested = False
        self.model_acted = False
        """It has said something, or called a tool."""
        self.new_checkpoint: events.CheckpointStored | None = None
        self._session = session
        self._turn = turn
        self._guard = guard
        self._key = key  # Of the Run's row in the journal.
        self._steers_sent = [steer.id for steer in turn.record.state.steers if steer.held]
        self._seen: dict[int, CheckpointPlace] = {}
        self._dropped_text = False  # The model went on speaking after its turn had been stopped.

    @property
    def has_outcome(self) -> bool:
        return bool(self.finished or self.closed or self.cancel_requested)

    @property
    def spent_allowance(self) -> bool:
        """Whether the model did new work. Being asked again for a recorded call is not that."""
        return bool(self.finished or self.dispatcher.made_call or (self.closed and self.closed.reached_model))

    def send_steers(self) -> None:
        for steer in self._turn.record.state.steers:
            if steer.id not in self._steers_sent:
                self._steers_sent.append(steer.id)
                self.run.send(events.Steer(steer.id, steer.message))

    async def commit(self, batch: list[events.RunEvent]) -> None:
        """Raises STORAGE, or the limit that the model passed. What came before the limit is kept."""
        finished = next((event for event in batch if isinstance(event, events.TurnFinished)), None)
        if isinstance(batch[-1], events.Closed):
            self.closed = batch[-1]
        limit = None
        async with self._session.transaction(self._turn) as transaction:
            for event in batch:
                if isinstance(event, CheckpointEvent):
                    self._handle_checkpoint(transaction, event)
                elif limit or transaction.turn.ending:
                    self._dropped_text |= isinstance(event, events.Output) and "text" in event.event
                else:
                    try:
                        await self._handle(transaction, event)
                    except CursordError as error:
                        # If the model has stopped by itself, its answer stands.
                        limit = None if finished and error.code in (Code.MAX_STEPS, Code.LOOP) else error
            if finished and not limit:
                await self._finish(transaction, finished)
        if limit:
            raise limit
        self.finished = self.finished or finished

    async def close(self) -> bool:
        """Abandon the Run. Returns whether its tokens are unknown, and so have to be looked up later."""
        await self.run.aclose()
        unknown = not self.finished and not (self.closed and self.closed.turned_away)
        polls = [call for call in self._turn.calls.open.values() if call.is_poll]
        if polls or not self.finished:
            async with self._session.transaction(self._turn) as transaction:
                for poll in polls:
                    transaction.close_poll(poll)
                if unknown:
                    transaction.changes.close_run(self._key, None)
                elif not self.finished:
                    transaction.changes.drop_run(self._key)
        return unknown

    def _handle_checkpoint(self, transaction: Transaction, event: CheckpointEvent) -> None:
        match event:
            case events.CheckpointSeen(number):
                told = transaction.turn.state.told
                self._seen[number] = CheckpointPlace(transaction.session.seq, told, self._dropped_text)
            case events.CheckpointStored():
                self._keep_checkpoint(transaction, event)
            case events.CheckpointDropped(reason):
                transaction.decide("evict", reason)

    async def _handle(self, transaction: Transaction, event: events.RunEvent) -> None:
        match event:
            case events.Output(output):
                transaction.emit(output)
                self.model_acted |= "text" in output and not output["text"]["text"].isspace()
            case events.StepStarted():
                self.model_acted = True
                self._guard.step_started()
                self.dispatcher.count_step(transaction)
            case events.CallRequested():
                await self.dispatcher.requested(transaction, event)
            case events.CallFinished(call_id):
                await self.dispatcher.finished(transaction, call_id)
            case events.CallWithdrawn(ticket):
                self.dispatcher.withdrawn(transaction, ticket)
            case events.CallRefused(by_model):
                self._guard.refused(by_model=by_model)
            case events.BatchClosed():
                self.dispatcher.close_batch(transaction)
            case events.CancelRequested():
                self.cancel_requested = True
                self.run.send(events.Cancel())

    def _keep_checkpoint(self, transaction: Transaction, stored: events.CheckpointStored) -> None:
        place = self._seen[stored.number]
        self._seen = {number: later for number, later in self._seen.items() if number > stored.number}
        context = stored.context
        if context is None and (previous := transaction.turn.context(transaction.session)):
            context = {**previous, "stale": True}
        for upstream_id in stored.holds:
            for call in transaction.calls.known_as(upstream_id):
                transaction.put_call(call.with_state(held_by="checkpoint"))
        transaction.hold_steers(stored.holds)
        if stored.raw != transaction.session.checkpoint_raw:
            self.new_checkpoint = stored
        origin = transaction.turn.state.origin
        # A resume would not say again the words that no client got, even if Cursor finished before it saw the cancel.
        after_cancel = stored.after_cancel or place.after_dropped_text
        checkpoint = Checkpoint(origin, place.seq, place.told, stored.has_open_calls, context, after_cancel)
        transaction.put_checkpoint(checkpoint, stored.raw)

    async def _finish(self, transaction: Transaction, finished: events.TurnFinished) -> None:
        """It is journalled at once that the turn is answered, so that it can never run again."""
        transaction.changes.close_run(self._key, finished.usage)
        if transaction.turn.ending:  # It was stopped first, and clients never got the end of this answer.
            return
        usage = Counter(cast(dict[str, int], transaction.turn.state.usage))
        usage.update(cast(dict[str, int], finished.usage))
        self.fault = await self._fault(transaction, finished)
        transaction.update_state(usage=cast(Usage, dict(usage)), answered=self.fault is None)
        if self.fault:  # Cursor takes the turn for finished, so a resume would end at once.
            transaction.drop_checkpoint()

    async def _fault(self, transaction: Transaction, finished: events.TurnFinished) -> CursordError | None:
        if self.dispatcher.replay.owes_results:
            message = "Cursor ended the turn without a tool's result. Try again."
            return CursordError(Code.RESULT_UNSEEN, message, retryable=True)
        may_be_silent = transaction.turn.state.compacts or len(transaction.calls) > 0
        if finished.wrote_call:
            what = "a tool call written as text, which cannot be run"
        elif self.model_acted or may_be_silent or await self._resumed_after_answer():
            return None
        else:
            what = "no text and no tool call"
        return CursordError(Code.NO_ANSWER, f"The model ended its turn with {what}. Try again, or pick another model.")

    async def _resumed_after_answer(self) -> bool:
        """A resumed Run ends at once if its checkpoint has the model's last step, even if that step was empty."""
        if self.path is not Path.RESUME:
            return False
        output = await opening.standing_events(self._session, self._turn.record.state.origin_seq, "text", "activity")
        return any(event.kind == "activity" or event.body["text"].strip() for event in output)
