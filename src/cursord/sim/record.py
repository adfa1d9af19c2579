"""The client's half of a Run: everything it sent, checked as it arrives."""

import gzip
from typing import Any

from google.protobuf.message import DecodeError

from cursord.generated import agent as pb
from cursord.sim.faults import kind_of, member
from cursord.sim.frames import COMPRESSED
from cursord.sim.http import Exchange
from cursord.sim.prompt import ToolResult
from cursord.sim.replies import BlobReply, ExecReply, QueryReply
from cursord.sim.state import ServerState
from cursord.sim.streaming_call import StreamingCall


class RunRecord(StreamingCall):
    """Records what the client sends on a Run, matches each reply to its request, and notes every violation."""

    heartbeat = pb.AgentServerMessage(interaction_update={"heartbeat": {}})

    def __init__(self, sim: ServerState, exchange: Exchange, transport: str) -> None:
        super().__init__(sim, exchange, transport)
        self.request = pb.AgentRunRequest()
        self.received: list[pb.AgentClientMessage] = []
        self.sent: list[pb.AgentServerMessage] = []
        self.execs: list[ExecReply] = []
        self.queries: list[QueryReply] = []
        self.blob_requests: list[BlobReply] = []
        self.contexts: list[pb.RequestContext] = []
        self.checkpoints: list[bytes] = []
        self.results: list[ToolResult] = []
        self.steers: list[pb.ConversationAction] = []
        self.heartbeats = 0
        self.cancelled = False
        self.turn_ended = False
        self._ignoring_input = False
        self._execs_by_id: dict[int, ExecReply] = {}

    @property
    def action(self) -> str:
        return member(self.request.action)[0]

    @property
    def conversation_id(self) -> str:
        return self.request.conversation_id

    @property
    def model(self) -> pb.RequestedModel:
        """The model asked for. Cursor's own client names a subagent's in `model_details` alone."""
        if self.request.HasField("requested_model"):
            return self.request.requested_model
        details = self.request.model_details
        return pb.RequestedModel(model_id=details.model_id, max_mode=details.max_mode)

    @property
    def text(self) -> str:
        """The text of the request's user message."""
        return self.request.action.user_message_action.user_message.text

    @property
    def owed(self) -> list[str]:
        """The replies that the server is waiting for: why the Run is parked."""
        requests: list[BlobReply | ExecReply | QueryReply] = [*self.blob_requests, *self.execs, *self.queries]
        return [request.owed for request in requests if request.owed]

    def messages(self, kind: str) -> list[pb.AgentClientMessage]:
        return [message for message in self.received if kind_of(message) == kind]

    def _check_half_close(self) -> None:
        if self.headers.get("x-cursor-client-type") == "sdk":  # This is how Cursor's own client cancels.
            return
        if self.owed and not (self.cancelled or self.turn_ended or self.faults):
            self.violate(f"the client ended its side while it owed {self.owed[0]}")

    def receive(self, payload: bytes, flags: int = 0) -> None:
        if flags & COMPRESSED and not self.switches.require_uncompressed:
            payload = gzip.decompress(payload)
        elif flags:
            self._ignoring_input = True
            self.violate("the client sent a compressed or flagged frame")
        if self._ignoring_input:
            return
        try:
            message = pb.AgentClientMessage.FromString(payload)
        except DecodeError:
            self.violate("the client sent a frame that is no AgentClientMessage")
        else:
            self._take(message)
        self.notify()

    def _take(self, message: pb.AgentClientMessage) -> None:
        name, body = member(message)
        if name == "client_heartbeat":
            self.heartbeats += 1
            if self.received:
                return
        self.received.append(message)
        match body:
            case pb.AgentRunRequest() if len(self.received) == 1:
                self.request = body
            case pb.AgentRunRequest():
                self.violate("a second run request")
            case pb.KvClientMessage():
                self._answer("blob request", self.blob_requests, body)
            case pb.InteractionResponse():
                self._answer("query", self.queries, body)
            case pb.ExecClientMessage():
                self._answer_exec(body)
            case pb.ExecClientControlMessage():
                self._answer_exec(member(body)[1])
            case pb.ConversationAction() if body.HasField("cancel_action"):
                self.cancelled = True
            case pb.ConversationAction():
                self.steers.append(body)

    def _answer(self, series: str, requests: list[Any], reply: Any) -> None:
        known = reply.id < len(requests)
        self.violate(
            requests[reply.id].accept(reply) if known else f"a reply to {series} {reply.id}, which was never sent"
        )

    def _answer_exec(self, reply: Any) -> None:
        pending = self._execs_by_id.get(getattr(reply, "id", -1))
        match reply:
            case _ if pending is None:
                self.violate(f"a reply to exec {getattr(reply, 'id', '')}, which was never sent")
            case pb.ExecClientMessage():
                self.violate(pending.accept(reply))
                if reply.HasField("request_context_result"):
                    self.contexts.append(reply.request_context_result.success.request_context)
            case pb.ExecClientThrow():
                pending.thrown = reply.error
            case pb.ExecClientStreamClose():
                self.violate(pending.close())
            case pb.ExecClientHeartbeat():
                pending.heartbeats += 1
