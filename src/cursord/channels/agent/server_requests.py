"""Cursor's two kinds of request, execs and queries, and the envelopes that their replies go in."""

from collections.abc import Generator
from typing import Any

from google.protobuf.message import Message

from cursord.channels.agent import queries
from cursord.channels.agent.execs import table
from cursord.channels.pending import Pending
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Declined, Effects
from cursord.generated import agent as pb


class Exec(Pending):
    """A request to run a tool. It gets heartbeats while it is open, and a `stream_close` after its last reply."""

    __slots__ = ("args", "row")
    blocks_turn = True

    def __init__(self, request: pb.ExecServerMessage, row: table.Row, context: ToolContext, stream_id: str) -> None:
        kind = request.WhichOneof("message")
        self.args: Any = getattr(request, kind) if kind else None
        self.row = row
        call_id = getattr(self.args, "tool_call_id", "") or f"{stream_id}/exec/{request.id}/{request.exec_id}"
        is_call = row.is_call and not getattr(self.args, "smart_mode_approval_only", False)
        super().__init__(_run(row.handler, self.args, context), call_id, request.id, is_call)

    def reply(self, result: Message) -> pb.AgentClientMessage:
        message = pb.AgentClientMessage(exec_client_message={"id": self.number})
        _fill(getattr(message.exec_client_message, self.row.result), result)
        return message

    def last_replies(self, outcome: Message | Declined) -> list[pb.AgentClientMessage]:
        close = pb.AgentClientMessage(exec_client_control_message={"stream_close": {"id": self.number}})
        result = table.refusal(self.row, self.args, outcome) if isinstance(outcome, Declined) else outcome
        if result is None:
            throw = {"id": self.number, "error": str(outcome)}
            return [pb.AgentClientMessage(exec_client_control_message={"throw": throw}), close]
        return [self.reply(result), close]

    def heartbeat(self) -> pb.AgentClientMessage:
        return pb.AgentClientMessage(exec_client_control_message={"heartbeat": {"id": self.number}})


class Query(Pending):
    """A request for the user's answer or approval."""

    __slots__ = ("args", "blocks_turn", "row")

    def __init__(self, request: pb.InteractionQuery, kind: str, context: ToolContext, stream_id: str) -> None:
        self.args: Any = getattr(request, kind)
        self.row = queries.QUERIES[kind]
        self.blocks_turn = True
        named = getattr(self.args, "tool_call_id", "") or getattr(getattr(self.args, "args", None), "tool_call_id", "")
        call_id = named or f"{stream_id}/query/{request.id}"
        super().__init__(_run(self.row.handler, self.args, context), call_id, request.id)

    def reply(self, result: Message) -> pb.AgentClientMessage:
        if isinstance(result, pb.ConversationAction):
            return pb.AgentClientMessage(conversation_action=result)
        self.blocks_turn = False  # A question can be acknowledged now and answered later.
        message = pb.AgentClientMessage(interaction_response={"id": self.number})
        _fill(getattr(message.interaction_response, self.row.response), result)
        return message

    def last_replies(self, outcome: Message | Declined) -> list[pb.AgentClientMessage]:
        return [self.reply(queries.refusal(self.row, str(outcome)) if isinstance(outcome, Declined) else outcome)]


ServerRequest = Exec | Query


def _run(handler: table.Handler, args: Any, context: ToolContext) -> Effects[Message]:
    outcome = handler(args, context)
    return (yield from outcome) if isinstance(outcome, Generator) else outcome


def _fill(member: Message, value: Message) -> None:
    member.SetInParent()
    member.CopyFrom(value)
