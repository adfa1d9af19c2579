"""The execs and queries that a Run has open, and the model's calls that they make up."""

import math
from collections.abc import Callable

from google.protobuf.message import Message

from cursord.channels.agent.execs import table
from cursord.channels.agent.receipts import Receipts
from cursord.channels.agent.server_requests import Exec, ServerRequest
from cursord.channels.events import CallFinished, CallRefused, RunEvent
from cursord.channels.pending import PendingRequests
from cursord.channels.tools.requests import Declined, Reply
from cursord.generated import agent as pb

# Cursor computes an edit at once. If no write or completion follows the read, other calls stop waiting for it.
WRITE_PATIENCE = 10.0
NOT_FOUND = ("tool_not_found", "server_not_found")


class OpenRequests:
    """Answers each request through its handler, and says when a call is finished.

    Most calls are one request. An edit is two, a read and a write, and is not finished between them.
    """

    def __init__(
        self, send: Callable[[pb.AgentClientMessage], None], emit: Callable[[RunEvent], None], receipts: Receipts
    ) -> None:
        self.pending: PendingRequests[ServerRequest] = PendingRequests(emit, self._on_end, self._on_partial)
        self._send = send
        self._emit = emit
        self._receipts = receipts
        self._awaiting_write: dict[str, float] = {}  # By call id, how long to wait for it.
        self._now = 0.0

    @property
    def owes_reply(self) -> bool:
        return any(request.blocks_turn for request in self.pending)

    @property
    def mid_step(self) -> bool:
        return self.owes_reply or bool(self._awaiting_write)

    @property
    def deadline(self) -> float:
        return min(self._awaiting_write.values(), default=math.inf)

    def open(self, request: ServerRequest, now: float) -> None:
        """Cursor may send a request again while it is open, and it is then answered only once."""
        if any(_is_same(request, other) for other in self.pending):
            return
        if request.is_call:
            self._awaiting_write.pop(request.call_id, None)
            self._receipts.reopened(request.call_id)
        self._now = now
        self.pending.start(request)

    def resolve(self, ticket: int, reply: Reply, now: float) -> None:
        self._now = now
        self.pending.resolve(ticket, reply)

    def abort(self, number: int) -> None:
        for request in self.pending.withdraw(lambda request: isinstance(request, Exec) and request.number == number):
            self._finish_call(request.call_id)

    def completed(self, call_id: str) -> None:
        """An edit that did not match has no write."""
        if call_id in self._awaiting_write:
            self._finish_call(call_id)

    def tick(self, now: float) -> None:
        for call_id in [call_id for call_id, deadline in self._awaiting_write.items() if deadline <= now]:
            del self._awaiting_write[call_id]
            self._emit(CallFinished(call_id))

    def _on_partial(self, request: ServerRequest, reply: Message) -> None:
        self._send(request.reply(reply))

    def _on_end(self, request: ServerRequest, outcome: Message | Declined) -> None:
        for message in request.last_replies(outcome):
            self._send(message)
        if request.row is table.EDIT_READ and not isinstance(outcome, Declined):
            self._awaiting_write[request.call_id] = self._now + WRITE_PATIENCE
        elif request.is_call:
            self._finish_call(request.call_id, named=hasattr(request.args, "tool_call_id"))
        if isinstance(outcome, pb.McpResult) and outcome.WhichOneof("result") in NOT_FOUND:
            self._emit(CallRefused(by_model=True))

    def _finish_call(self, call_id: str, *, named: bool = True) -> None:
        if not any(request.call_id == call_id for request in self.pending):
            self._awaiting_write.pop(call_id, None)
            self._receipts.sent(call_id, named=named)
            self._emit(CallFinished(call_id))


def _is_same(first: ServerRequest, second: ServerRequest) -> bool:
    same_id = type(first) is type(second) and first.number == second.number and first.call_id == second.call_id
    return same_id and first.args == second.args
