"""Getting a Run what its requests need: from the record if it was asked before, and otherwise from a client."""

from __future__ import annotations

from typing import Any

import trio

from cursord.api import messages
from cursord.api.errors import Code, CursordError
from cursord.sessions.calls import POLL_PREFIX, Call
from cursord.sessions.entry import Entry
from cursord.sessions.runs.loop_guard import LoopGuard
from cursord.sessions.seen_files import recall_seen
from cursord.sessions.turn import Turn
from cursord.wire.asking import Ask, RecallRead, RecallSeen, RecallShellFolder, RecallSubagent
from cursord.wire.jobs import Job
from cursord.wire.run import Phase, RunMachine
from cursord.wire.signals import Wanted


class Dispatcher:
    def __init__(self, turn: Turn, machine: RunMachine, guard: LoopGuard) -> None:
        self._turn, self._machine, self._guard = turn, machine, guard
        self._waiting: dict[str, list[Job]] = {}
        self._first_asked_by: dict[str, int] = {}  # By call, the number of the exec.
        self._arrived: list[tuple[Call, Any]] = []
        self._steps_counted_before = turn.book.repeatable_steps
        self._key = object()  # Tells this Run's step numbers from another's.

    def deliver(self, call: Call, reply: Any) -> None:
        self._arrived.append((call, reply))

    def pass_on_replies(self) -> None:
        arrived, self._arrived = self._arrived, []
        for call, reply in arrived:
            for job in self._waiting.pop(call.id, ()):
                self._machine.resolve(job, reply, trio.current_time())
            if call.is_poll:
                continue
            if reply.get("cause") in ("REFUSED", "WITHDRAWN") or (call.is_interaction and not _accepts(reply)):
                continue
            if reply.get("isError") or reply.get("shell", {}).get("exitCode"):
                self._guard.failed(call.state.signature, call.state.result_digest)
            elif call.state.extent != "whole":
                self._guard.succeeded()

    def awaits(self, call: Call) -> bool:
        return call.id in self._waiting and self._machine.phase is Phase.OPEN

    def rebuffed(self, step: int | None) -> None:
        self._guard.refused(None if step is None else (self._key, step))

    def count_step(self) -> None:
        if self._steps_counted_before:
            self._steps_counted_before -= 1
            return
        root = self._turn.session.root.turn or self._turn
        root.steps += 1
        if 0 < (limit := root.state.max_steps) < root.steps:
            advice = "Raise --max-steps, or go on with `cursord retry`."
            error = CursordError(Code.MAX_STEPS, f"The turn reached its limit of {limit} steps. {advice}")
            if root is not self._turn and root.driver:
                root.driver.stop(error)
            raise error

    async def serve(self, wanted: Wanted, entry: Entry) -> None:
        job, need = wanted.job, wanted.need
        reply: Any
        if isinstance(need, RecallShellFolder):
            reply = self._turn.session.shell.folder(self._turn.session.setup)
        elif isinstance(need, RecallSeen):
            reply = await recall_seen(self._turn.session, need, entry)
        elif isinstance(need, Ask):
            call = None if job.is_wait else self._join(job, need, entry)
            looks_again = self._looks_again(job, call)
            if need.name == "shell_output" and (job.is_wait or looks_again):
                return self._poll(job, need, entry)
            call = None if looks_again else call
            if call is None and need.objection:
                return self._machine.resolve(job, {"isError": True, "text": need.objection}, trio.current_time())
            call = call or self._create(job, need, entry)
            self._first_asked_by.setdefault(call.id, job.number)
            if not call.state.result_seq:
                return self._wait_for(call, job)
            reply = await self._turn.recorded_reply(call)
        else:
            reply = await self._recall(job, need)
        return self._machine.resolve(job, reply, trio.current_time())

    def withdraw(self, job: Job, entry: Entry) -> None:
        for call_id, jobs in list(self._waiting.items()):
            if job not in jobs:
                continue
            jobs.remove(job)
            if call_id.startswith(POLL_PREFIX):
                continue
            call = self._turn.book.calls[call_id]
            if not jobs and not call.state.result_seq:
                del self._waiting[call_id]
                call.state.withdrawn = True
                text = "Cursor withdrew this call, which may or may not have run."
                self._turn.record(entry, call, {"isError": True, "cause": "WITHDRAWN", "text": text})

    def _looks_again(self, job: Job, call: Call | None) -> bool:
        """In one Run, the same call under a new exec id asks how things are now. A change is still made only once."""
        if not (call and call.only_looks and call.state.result_seq):
            return False
        return self._first_asked_by.get(call.id, job.number) != job.number

    def _poll(self, job: Job, ask: Ask, entry: Entry) -> None:
        turn = self._turn
        call = Call.poll(ask, turn.row.number, entry.seq)
        self._waiting[call.id] = [job]

        def hand_out() -> None:
            turn.book.open[call.id] = call
            if owner := turn.session.owner:
                owner.nudge()
            turn.session.call_upwards()

        entry.on_commit.append(hand_out)

    def _wait_for(self, call: Call, job: Job) -> None:
        self._waiting.setdefault(call.id, []).append(job)
        if not call.state.internal:
            self._machine.steps.handed_out(trio.current_time())

    def _join(self, job: Job, ask: Ask, entry: Entry) -> Call | None:
        renamed = not any(self._turn.book.known_as(job.call_id))
        call = self._turn.book.join(job.call_id, ask, (self._key, job.step))
        if call and renamed:
            entry.put_call(call.to_row())
        return call

    def _create(self, job: Job, ask: Ask, entry: Entry) -> Call:
        turn, book, marker = self._turn, self._turn.book, (self._key, job.step)
        call = book.add(job.call_id, ask, marker, turn.row.number, entry.seq + 1)
        entry.on_failure.append(lambda: book.discard(call))
        body: messages.Call = {"id": call.id, "name": ask.name, "arguments": dict(ask.arguments)}
        if ask.builtin:
            body["builtin"] = True
        if ask.builtin and ask.name == "shell":
            # These are no part of its signature: after a resume, `cd build` is the same call in another folder.
            session = turn.session
            body["arguments"] |= session.shell.arguments(
                session.setup, turn.state.origin_seq, session.root.shell.last_id, inherits_cwd=ask.inherits_cwd
            )
        if ask.builtin and ask.name == "subagent":
            call.state.subject = body["arguments"].setdefault("session", call.id)
            call.state.internal = "delegate" not in turn.session.setup.capabilities
        if not call.state.internal and (owner := turn.session.owner):
            call.state.holder, call.reserved_for = owner.owner_id, owner
        turn.tell(entry, {"interaction": body} if ask.is_interaction else {"toolCall": body})
        entry.put_call(call.to_row())
        entry.durable = True

        def journalled() -> None:
            call.body, book.open[call.id] = body, call
            if call.state.internal and turn.driver:
                turn.driver.start_subagent(call)

        entry.on_commit.append(journalled)
        return call

    async def _recall(self, job: Job, need: RecallRead | RecallSubagent) -> messages.ToolResult | None:
        book = self._turn.book
        if isinstance(need, RecallRead):
            calls = [call for call in book.known_as(job.call_id) if call.state.name == "read"]
            # If the path is spelt another way, the read under the same call id is still the one that it was made from.
            calls = [call for call in calls if call.state.subject == need.path or call.state.extent == "whole"]
        else:
            calls = [
                call
                for call in book.calls.values()
                if call.state.name == "subagent" and call.state.subject == need.agent_id
            ]
        if not (answered := [call for call in calls if call.state.result_seq]):
            return None
        result: messages.ToolResult = await self._turn.recorded_reply(answered[-1])
        return {**result, "file": {"partial": True}} if answered[-1].state.extent == "range" else result


def _accepts(answer: messages.InteractionAnswer) -> bool:
    return bool(answer.get("approved") or answer.get("choices"))
