"""The requests that a Run has open: running their handlers, and keeping file changes in order."""

import math
import re
from collections.abc import Callable
from typing import Any

import msgspec
from google.protobuf.message import Message

from cursord.api.credentials import PLACEHOLDER_PATTERN
from cursord.generated import agent as pb
from cursord.wire.asking import Ask, Declined, Failed, Halt, Refused, RefusedByMode, Tell
from cursord.wire.execs import table
from cursord.wire.jobs import Exec, Job
from cursord.wire.offer import in_project_folder
from cursord.wire.signals import Rebuffed, Signal, Wanted, Withdrawn
from cursord.wire.steps import Receipts

# Cursor computes an edit at once. If no write or completion follows the read, others stop waiting for it.
WRITE_PATIENCE = 10.0
NOT_FOUND = ("tool_not_found", "server_not_found")
FILE_CHANGES = ("write", "edit", "delete")
_PLACEHOLDER = re.compile(PLACEHOLDER_PATTERN.encode())


class Desk:
    def __init__(
        self, send: Callable[[pb.AgentClientMessage], None], signal: Callable[[Signal], None], receipts: Receipts
    ) -> None:
        self.jobs: list[Job] = []
        self._send = send
        self._signal = signal
        self._receipts = receipts
        self._changes: dict[str, str] = {}  # Call id to path, in order of arrival. An edit runs from read to write.
        self._between: dict[str, float] = {}  # Edits whose write has yet to come, and how long to wait for it.
        self._queued: list[tuple[Job, Ask, set[str]]] = []

    @property
    def owes_reply(self) -> bool:
        return any(job.blocks_turn for job in self.jobs)

    @property
    def mid_step(self) -> bool:
        return self.owes_reply or bool(self._between)

    @property
    def deadline(self) -> float:
        return min(self._between.values(), default=math.inf) if self._queued else math.inf

    def open(self, job: Job, now: float) -> None:
        identity = (type(job), job.number, job.call_id)
        if any(
            (type(other), other.number, other.call_id) == identity and other.args == job.args for other in self.jobs
        ):
            return
        self.jobs.append(job)
        if job.is_call:
            self._between.pop(job.call_id, None)
            self._receipts.reopened(job.call_id)
        self.advance(job, None, now)

    def advance(self, job: Job, value: Any, now: float) -> None:
        while job in self.jobs:
            try:
                step = _step(job, value)
            except StopIteration as done:
                self._finish(job, job.reply(done.value), now, declined=False)
                if isinstance(done.value, pb.McpResult) and done.value.WhichOneof("result") in NOT_FOUND:
                    self._signal(Rebuffed(job.step))
            except Declined as reason:
                self._finish(job, job.decline(reason), now, declined=True)
                if isinstance(reason, RefusedByMode):
                    self._signal(Tell({"notice": reason.notice}))
                if isinstance(reason, Refused) or not job.reached_client:
                    self._signal(Rebuffed(job.step if job.is_call else None))
            else:
                value = None
                if isinstance(step, Message):
                    self._send(job.reply(step))
                elif isinstance(step, Tell | Halt):
                    self._signal(step)
                else:
                    return self._queue(job, step) if isinstance(step, Ask) else self._signal(Wanted(job, step))
        return None

    def abort(self, number: int) -> None:
        for job in [job for job in self.jobs if isinstance(job, Exec) and job.number == number]:
            self.jobs.remove(job)
            self._signal(Withdrawn(job))
            self._end_call(job.call_id)

    def completed(self, call_id: str) -> None:
        """An edit that did not match has no write."""
        if call_id in self._between:
            self._end_call(call_id)

    def tick(self, now: float) -> None:
        for call_id in [call_id for call_id, deadline in self._between.items() if deadline <= now]:
            del self._between[call_id]
            self._release(call_id)

    def _queue(self, job: Job, ask: Ask) -> None:
        """A call waits for earlier changes to its file, and a command for all of them and for a bare `cd`."""
        job.reached_client |= not in_project_folder(ask.path)
        earlier = set()
        for call_id, path in self._changes.items():
            if call_id == job.call_id:
                break
            if path == ask.path or (ask.builtin and ask.name == "shell"):
                earlier.add(call_id)
        if job.is_call and ask.builtin and (ask.name in FILE_CHANGES or ask.arguments.get("whole") or ask.sets_state):
            self._changes.setdefault(job.call_id, ask.path)
        if earlier:
            self._queued.append((job, ask, earlier))
        else:
            self._signal(Wanted(job, ask))

    def _finish(self, job: Job, reply: pb.AgentClientMessage, now: float, *, declined: bool) -> None:
        self.jobs.remove(job)
        for message in (reply, *job.closing()):
            self._send(message)
        if isinstance(job, Exec) and job.row is table.EDIT_READ and not declined:
            self._between[job.call_id] = now + WRITE_PATIENCE
        elif job.is_call:
            self._end_call(job.call_id, named=hasattr(job.args, "tool_call_id"))

    def _end_call(self, call_id: str, *, named: bool = True) -> None:
        if not any(job.call_id == call_id for job in self.jobs):
            self._between.pop(call_id, None)
            self._receipts.sent(call_id, named=named)
            self._release(call_id)

    def _release(self, call_id: str) -> None:
        self._changes.pop(call_id, None)
        queued, self._queued = self._queued, []
        for job, ask, earlier in queued:
            earlier.discard(call_id)
            if earlier:
                self._queued.append((job, ask, earlier))
            elif job in self.jobs:
                self._signal(Wanted(job, ask))


def _step(job: Job, value: Any) -> Any:
    """A result is on record by now, so one that cannot be passed on would otherwise fail every retry as well."""
    try:
        step = job.steps.send(value)
    except (ValueError, OverflowError):
        raise Failed("The tool may have run, but a number in its call or its result is out of range.") from None
    if isinstance(step, Ask) and _would_store_placeholder(step):
        raise Refused(
            "This holds cursord's placeholder for a secret, which would be written in place of the real value. "
            "Leave that line as it is. To change the lines next to it, use a command that does not quote it."
        )
    return step


def _would_store_placeholder(ask: Ask) -> bool:
    if not ask.changes or in_project_folder(ask.path) or (ask.builtin and ask.name == "subagent"):
        return False
    return _PLACEHOLDER.search(msgspec.json.encode(ask.arguments)) is not None
