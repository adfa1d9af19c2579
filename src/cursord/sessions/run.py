"""One Run: the loop between its stream, its state machine and the journal."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from typing import Any

import trio

from cursord.api.errors import CursordError
from cursord.api.messages import Usage
from cursord.sessions import project_folder
from cursord.sessions.calls import Call
from cursord.sessions.dispatch import Dispatcher
from cursord.sessions.entry import Entry
from cursord.sessions.keeper import BATCH_BYTES, Keeper
from cursord.sessions.turn import Turn
from cursord.transport.stream import Arrival, RunStream
from cursord.wire import signals
from cursord.wire.asking import Ask, Halt, Tell
from cursord.wire.offer import in_project_folder
from cursord.wire.run import Phase, RunMachine

MAX_UNKNOWN_FIELDS = 200


class Run:
    def __init__(
        self,
        key: int,
        turn: Turn,
        stream: RunStream,
        machine: RunMachine,
        dispatcher: Dispatcher,
        keeper: Keeper,
        unknown_fields: Counter[str],
    ) -> None:
        self.machine, self.dispatcher, self.keeper = machine, dispatcher, keeper
        self.halted = False
        self.billed = False
        self._key, self._turn, self._stream, self._unknown_fields = key, turn, stream, unknown_fields
        self._steered = {steer.id for steer in turn.state.steers if steer.held}
        self._waiting = trio.CancelScope()
        self._woken = True
        stream.on_drain = self._on_drain

    def wake(self) -> None:
        self._woken = True
        self._waiting.cancel()

    def deliver(self, call: Call, reply: Any) -> None:
        self.dispatcher.deliver(call, reply)
        self.wake()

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
        if not self.billed:
            async with self._turn.session.writing() as entry:
                self._bill(entry)

    def abort(self) -> None:
        self._stream.close()

    async def _step(self, arrival: Arrival | None) -> None:
        machine, now = self.machine, trio.current_time()
        if arrival:
            machine.receive(arrival.messages, now)
            if arrival.closed:
                machine.close(arrival.error)
        if machine.phase is Phase.OPEN:
            self._send_steers()  # Ahead of results, so that they make the same tool boundary.
            self.dispatcher.pass_on_replies()
        machine.tick(now)
        self._flush()
        await self._handle_signals()
        while self.keeper.wanted and self._stream.backlog < BATCH_BYTES and not machine.closed:
            for number, data in await self.keeper.read_wanted():
                machine.send_blob(number, data, trio.current_time())
            self._flush()

    async def _handle_signals(self) -> None:
        machine, turn = self.machine, self._turn
        pending, now = machine.take_signals(), trio.current_time()
        while pending or machine.steps.deadline <= now or (machine.usage is not None and not self.billed):
            private: list[signals.Wanted] = []
            stop: CursordError | None = None
            async with turn.session.writing() as entry:
                try:
                    while pending:
                        for signal in pending:
                            await self._handle(signal, entry, private)
                        pending = machine.take_signals()
                except CursordError as error:  # What came before it is still worth keeping.
                    stop = error
                await self.keeper.store(entry)
                self._flush()
                if machine.steps.close_batch(trio.current_time()) and turn.session.setup.batches and not turn.ending:
                    turn.close_batch(entry)
                if machine.usage is not None and not self.billed:
                    self._bill(entry)
            if stop:
                raise stop
            for wanted in private:
                assert isinstance(wanted.need, Ask)
                machine.resolve(wanted.job, await project_folder.serve(turn.session, wanted.need), trio.current_time())
            self._flush()
            pending = machine.take_signals()

    async def _handle(self, signal: signals.Signal, entry: Entry, private: list[signals.Wanted]) -> None:
        match signal:
            case signals.BlobGiven() | signals.BlobWanted() | signals.Checkpointed():
                self.keeper.take(signal, entry)
            case signals.UnknownField(name) if (
                name in self._unknown_fields or len(self._unknown_fields) < MAX_UNKNOWN_FIELDS
            ):
                self._unknown_fields[name] += 1
            case _ if self._turn.ending:
                pass
            case Tell(event):
                self._turn.tell(entry, event)
            case signals.Wanted(need=Ask(path=path)) if in_project_folder(path):
                private.append(signal)
            case signals.Wanted():
                await self.dispatcher.serve(signal, entry)
            case signals.Withdrawn(job):
                self.dispatcher.withdraw(job, entry)
            case signals.Rebuffed(step):
                self.dispatcher.rebuffed(step)
            case Halt():
                self.halted = True
                self.machine.cancel(trio.current_time())

    def _bill(self, entry: Entry) -> None:
        usage, state = self.machine.usage, self._turn.state
        self.billed = True
        entry.close_run(self._key, usage)
        if usage is not None:
            state.usage = _add(state.usage, usage)
            state.answered = not self._turn.book.owes_results
            self._turn.save(entry)

    def _send_steers(self) -> None:
        for steer in self._turn.state.steers:
            if steer.id not in self._steered:
                self._steered.add(steer.id)
                self.machine.steer(steer.id, steer.message.get("text", ""), steer.message.get("images", []))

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
    return total  # type: ignore[no-any-return]
