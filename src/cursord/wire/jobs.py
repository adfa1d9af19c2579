"""One exec or query, from its arrival to its last reply."""

from collections.abc import Generator
from typing import Any

from google.protobuf.message import Message

from cursord.generated import agent as pb
from cursord.wire import queries
from cursord.wire.asking import Declined, Steps
from cursord.wire.execs import table
from cursord.wire.offer import Offer


class Job:
    """`steps` runs the request's handler. The subclasses put its replies in their envelopes."""

    __slots__ = ("args", "blocks_turn", "call_id", "is_call", "is_wait", "number", "reached_client", "step", "steps")

    def __init__(self, number: int, args: Any, call_id: str, steps: Steps[Message], *, is_call: bool) -> None:
        self.number = number
        self.args = args
        self.call_id = call_id
        self.steps = steps
        self.is_call = is_call
        self.is_wait = False  # It is one of the reads by which Cursor waits for a background shell.
        self.step = 0
        self.reached_client = False
        self.blocks_turn = True

    def reply(self, result: Message) -> pb.AgentClientMessage:
        raise NotImplementedError

    def decline(self, reason: Declined) -> pb.AgentClientMessage:
        raise NotImplementedError

    def closing(self) -> list[pb.AgentClientMessage]:
        return []


class Exec(Job):
    __slots__ = ("row",)

    def __init__(self, request: pb.ExecServerMessage, row: table.Row, offer: Offer, stream_id: str) -> None:
        kind = request.WhichOneof("message")
        args = getattr(request, kind) if kind else None
        call_id = getattr(args, "tool_call_id", "") or f"{stream_id}/exec/{request.id}/{request.exec_id}"
        is_call = row.is_call and not getattr(args, "smart_mode_approval_only", False)
        super().__init__(request.id, args, call_id, _run(row.handler, args, offer), is_call=is_call)
        self.row = row

    def reply(self, result: Message) -> pb.AgentClientMessage:
        message = pb.AgentClientMessage(exec_client_message={"id": self.number})
        _fill(getattr(message.exec_client_message, self.row.result), result)
        return message

    def decline(self, reason: Declined) -> pb.AgentClientMessage:
        if (refusal := table.refusal(self.row, self.args, reason)) is not None:
            return self.reply(refusal)
        return pb.AgentClientMessage(exec_client_control_message={"throw": {"id": self.number, "error": str(reason)}})

    def closing(self) -> list[pb.AgentClientMessage]:
        return [pb.AgentClientMessage(exec_client_control_message={"stream_close": {"id": self.number}})]

    def heartbeat(self) -> pb.AgentClientMessage:
        return pb.AgentClientMessage(exec_client_control_message={"heartbeat": {"id": self.number}})


class Query(Job):
    __slots__ = ("row",)

    def __init__(self, request: pb.InteractionQuery, kind: str, offer: Offer, stream_id: str) -> None:
        self.row, query = queries.QUERIES[kind], getattr(request, kind)
        named = getattr(query, "tool_call_id", "") or getattr(getattr(query, "args", None), "tool_call_id", "")
        call_id = named or f"{stream_id}/query/{request.id}"
        super().__init__(request.id, query, call_id, _run(self.row.handler, query, offer), is_call=True)

    def reply(self, result: Message) -> pb.AgentClientMessage:
        if isinstance(result, pb.ConversationAction):
            return pb.AgentClientMessage(conversation_action=result)
        self.blocks_turn = False  # A question can be answered now and completed later.
        message = pb.AgentClientMessage(interaction_response={"id": self.number})
        _fill(getattr(message.interaction_response, self.row.response), result)
        return message

    def decline(self, reason: Declined) -> pb.AgentClientMessage:
        return self.reply(queries.refusal(self.row, str(reason)))


def _run(handler: table.Handler, args: Any, offer: Offer) -> Steps[Message]:
    outcome = handler(args, offer)
    return (yield from outcome) if isinstance(outcome, Generator) else outcome


def _fill(member: Message, value: Message) -> None:
    member.SetInParent()
    member.MergeFrom(value)
