"""One Run: the loop between its stream, its state machine and the journal."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import trio

from cursord.api.errors import CursordError
from cursord.api.messages import Usage
from cursord.sessions.entry import Entry
from cursord.sessions.runs import opening, project_folder
from cursord.sessions.runs.dispatch import Dispatcher
from cursord.sessions.runs.keeper import BATCH_BYTES, Keeper
from cursord.sessions.runs.launching import Launch
from cursord.sessions.runs.loop_guard import LoopGuard
from cursord.sessions.turn import Turn
from cursord.transport.stream import Arrival
from cursord.wire import signals
from cursord.wire.asking import Ask, Halt, Tell
from cursord.wire.composer import may_be_composer
from cursord.wire.jobs import Job
from cursord.wire.offer import in_project_folder
from cursord.wire.run import Phase, RunMachine

if TYPE_CHECKING:
    from cursord.sessions.registry import Sessions


class Run:
    def __init__(self, sessions: Sessions, turn: Turn, launch: Launch, guard: LoopGuard) -> None:
        self._sessions, self._turn = sessions, turn
        self._key, address, self._offer, self._stream = launch
        self.machine = RunMachine(
            address.run_id,
            self._offer,
            sessions.config,
            trio.current_time(),
            edits=turn.book.edit_ids(),
            composer=may_be_composer(turn.state.selection.name),
        )
        self.dispatcher = Dispatcher(turn, self.machine, guard)
        self.keeper = Keeper(turn, address.conversation_id, self.machine)
        self.halted = False
        self.non_answer = ""  # What the turn ended with, if that was no answer.
        self._may_be_silent = turn.state.compacts or turn.has_checkpoint or bool(turn.book.calls)
        self._billed = False
        self._setup = turn.session.setup
        self._steered = {steer.id for steer in turn.state.steers if steer.held}
        self._folder_jobs: list[tuple[Job, Ask]] = []
        self._waiting = trio.CancelScope()
        self._woken = True
        self._stream.on_drain = self._on_drain

    def wake(self) -> None:
        self._woken = True
        self._waiting.cancel()

    async def pump(self, until: Callable[[], bool], deadline: float = math.inf) -> None:
        """Exchange messages until the condition holds or the Run has closed. Cancellation only lands in the waits."""
        while not (until() or self.machine.closed or trio.current_time() >= deadline):
            await trio.lowlevel.checkpoint_if_cancelled()
            arrival = None
            if not self._woken:
                with trio.CancelScope(deadline=min(self.machine.deadline, deadline)) as self._waiting:
                    arrival = await self._stream.receive()
            self._woken = False
            with trio.CancelScope(shield=True):
                await self._step(arrival)

    def cancel(self) -> None:
        self.machine.cancel(trio.current_time())
        self._flush()

    async def close(self) -> None:
        self._flush()
        self._stream.close()
        if not self._billed:
            async with self._turn.session.writing() as entry:
                self._bill(entry)
            self._sessions.ledger.nudge()

    def abort(self) -> None:
        self._stream.close()

    async def _step(self, arrival: Arrival | None) -> None:
        machine, now = self.machine, trio.current_time()
        if arrival:
            machine.receive(arrival.messages, now)
            if arrival.closed:
                machine.close(arrival.error)
        if machine.phase is Phase.OPEN:
            self._catch_up_with_client()
        machine.tick(now)
        self._flush()
        while (pending := machine.take_signals()) or self._has_news(now):
            await self._commit(pending)
            await self._serve_project_folder()
            self._flush()
        await self._serve_blobs()

    def _catch_up_with_client(self) -> None:
        turn = self._turn
        if turn.session.setup is not self._setup:
            self._setup = turn.session.setup
            opening.refresh(self._offer, self._setup)
        for steer in turn.state.steers:  # Ahead of results, so that they make the same tool boundary.
            if steer.id not in self._steered:
                self._steered.add(steer.id)
                self.machine.steer(steer.id, steer.message.get("text", ""), steer.message.get("images", []))
        self.dispatcher.pass_on_replies()

    def _has_news(self, now: float) -> bool:
        return self.machine.steps.deadline <= now or (self.machine.usage is not None and not self._billed)

    async def _commit(self, pending: list[signals.Signal]) -> None:
        machine, stop = self.machine, None
        async with self._turn.session.writing() as entry:
            try:
                while pending:
                    for signal in pending:
                        await self._handle(signal, entry)
                    pending = machine.take_signals()
            except CursordError as error:  # What came before it is still worth keeping.
                stop = error
            await self.keeper.store(entry)
            self._flush()
            if machine.steps.close_batch(trio.current_time()) and not self._turn.ending:
                self._turn.close_batch(entry)
            if machine.usage is not None and not self._billed:
                self._bill(entry)
        if stop:
            raise stop

    async def _handle(self, signal: signals.Signal, entry: Entry) -> None:
        match signal:
            case signals.BlobGiven() | signals.BlobWanted() | signals.Checkpointed():
                self.keeper.take(signal, entry)
            case signals.UnknownField(name):
                self._sessions.note_unknown(name)
            case _ if self._turn.ending:
                pass
            case Tell(event):
                self._turn.tell(entry, event)
                if "text" in event:
                    self.keeper.note_text(event["text"]["text"])
            case signals.Wanted(job, Ask() as ask) if in_project_folder(ask.path):
                self._folder_jobs.append((job, ask))
            case signals.Wanted():
                await self.dispatcher.serve(signal, entry)
            case signals.Withdrawn(job):
                self.dispatcher.withdraw(job, entry)
            case signals.Rebuffed(step):
                self.dispatcher.rebuffed(step)
            case signals.Stepped():
                self.dispatcher.count_step()
            case Halt():
                self.halted = True
                self.machine.cancel(trio.current_time())

    async def _serve_project_folder(self) -> None:
        """Each has a commit of its own, so that a read sees the write before it."""
        jobs, self._folder_jobs = self._folder_jobs, []
        for job, ask in jobs:
            self.machine.resolve(job, await project_folder.serve(self._turn.session, ask), trio.current_time())

    async def _serve_blobs(self) -> None:
        while self.keeper.wanted and self._stream.backlog < BATCH_BYTES and not self.machine.closed:
            for number, data in await self.keeper.read_wanted():
                self.machine.send_blob(number, data, trio.current_time())
            self._flush()

    def _bill(self, entry: Entry) -> None:
        usage, state = self.machine.usage, self._turn.state
        self._billed = True
        if self.machine.turned_away:
            entry.drop_run(self._key)
        else:
            entry.close_run(self._key, usage)
        if usage is not None:
            before = state.usage, state.answered
            state.usage = _add(state.usage, usage)
            if not self._turn.book.owes_results:
                self._judge_answer(entry)
            self._turn.save(entry)

            def undo() -> None:
                state.usage, state.answered = before

            entry.on_failure.append(undo)

    def _judge_answer(self, entry: Entry) -> None:
        if self.machine.ended_on_written_call:
            self.non_answer = "a tool call written as text, which cannot be run"
        elif not (self.machine.acted or self._may_be_silent):
            self.non_answer = "no text and no tool call"
        self._turn.state.answered = not self.non_answer
        if self.non_answer:  # Cursor takes the turn for finished, so a resume would end at once.
            self._turn.session.forget_checkpoint(entry)

    def _flush(self) -> None:
        for message in self.machine.take_outgoing():
            self._stream.send(message)

    def _on_drain(self) -> None:
        if self.keeper.wanted:
            self.wake()


def _add(first: Usage, second: Usage) -> Usage:
    total: Any = dict(first)
    for name, count in second.items():
        total[name] = total.get(name, 0) + count
    usage: Usage = total
    return usage
