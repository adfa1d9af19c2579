"""The agent loop over plain model calls. It does no I/O: feed it messages and the time, and collect what comes of them.

Each step is one invocation, which carries the whole transcript. When the reply has calls, their handlers run, and the
results go into the next invocation. A reply with no call ends the turn.
"""

import math
import uuid
from collections import Counter
from typing import Any, cast

from google.protobuf.message import DecodeError

from cursord.account import Selection
from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.api.messages import Message, Usage
from cursord.channels import events
from cursord.channels.buffer import EventBuffer
from cursord.channels.events import RunEvent
from cursord.channels.inference import prompt
from cursord.channels.inference.reply import ModelReply, protocol_error
from cursord.channels.pending import Pending, PendingRequests
from cursord.channels.tools import functions
from cursord.channels.tools.context import ToolContext
from cursord.channels.tools.requests import Declined
from cursord.config.turns import TurnsConfig
from cursord.generated import aiserver as ai
from cursord.wire.unknown import unknown_number

MAX_MESSAGE_BYTES = 16 << 20
CUT_SHORT = "The answer stops here because it reached the model's output limit."


def run_request(conversation_id: str, selection: Selection, last_user_text: str) -> bytes:
    parameters = [ai.InferenceModelParameterValue(id=name, value=value) for name, value in selection.parameters]
    request = ai.RunInferenceRunRequest(
        conversation_id=conversation_id,
        requested_model=ai.InferenceRequestedModel(
            model_id=selection.model_id, max_mode=selection.max_mode, parameters=parameters
        ),
        routing_conversation=[{"role": ai.RUN_INFERENCE_ROUTING_ROLE_USER, "text": last_user_text}],
        agent_mode="agent",
    )
    return ai.RunInferenceClientMessage(run_request=request).SerializeToString()


class AgentLoop:
    """One Run of the inference channel. No method raises: a failure closes the loop, and Closed carries it."""

    def __init__(
        self, messages: list[ai.InferenceCoreMessage], model: str, context: ToolContext, config: TurnsConfig, now: float
    ) -> None:
        self.context = context
        self._messages = messages
        self._config = config
        self._outgoing: list[bytes] = []
        self._buffer: EventBuffer[RunEvent] = EventBuffer(model)
        self._pending: PendingRequests[Pending] = PendingRequests(self._buffer.add, self._on_result)
        self._call_ids = {call.tool_call_id for message in messages for call in message.tool_calls}
        self._reply: ModelReply | None = None
        self._calls: list[ai.InferenceToolCall] = []
        self._results: dict[int, Message] = {}  # By the call's place in its step.
        self._steers: list[Message] = []
        self._tokens: Counter[str] = Counter()
        self._step = 0
        self._ready = False
        self._got_response = False
        self._reached_model = False
        self._batch_open = False
        self._closed: events.Closed | None = None
        self._heard_at = now
        self._advanced_at = now

    @property
    def deadline(self) -> float:
        """When `tick` is next due."""
        return min(self._heard_at + self._silence_allowed, self._advanced_at + self._progress_allowed)

    def take_outgoing(self) -> list[bytes]:
        outgoing = self._outgoing
        self._outgoing = []
        return outgoing

    def take_events(self) -> list[RunEvent]:
        taken = self._buffer.take()
        if self._closed:
            return [*taken, self._closed]
        if events.may_hand_out_calls(taken):
            self._batch_open = True
        elif self._batch_open:
            self._batch_open = False
            taken.append(events.BatchClosed())
        return taken

    def receive(self, bodies: list[bytes], now: float) -> None:
        try:
            for body in bodies:
                if not self._closed:
                    self._got_response = True
                    self._on_message(body, now)
        except UpstreamError as error:
            self.close(error)

    def resolve(self, reply: events.ToolReply, now: float) -> None:
        if not self._closed:
            self._heard_at = self._advanced_at = now
            self._pending.resolve(reply.ticket, reply.reply)

    def steer(self, message: Message) -> None:
        self._steers.append(message)

    def tick(self, now: float) -> None:
        if now >= self._heard_at + self._silence_allowed:
            what = "sent nothing for" if self._ready else "was not ready within"
            self._stall(f"The inference channel {what} {self._silence_allowed:g} s.")
        elif now >= self.deadline and self._pending:
            self.close(None)
        elif now >= self.deadline:
            self._stall(f"Cursor sent only heartbeats for {self._progress_allowed:g} s.")

    def close(self, error: CursordError | None) -> None:
        """End the Run in good order, whatever it is doing. Only the first call counts."""
        if self._closed:
            return
        if self._reply:
            self._send(cancel_invocation={"invocation_id": self._reply.invocation_id})
        self._send(finish_run={})
        self._buffer.end_thinking()
        began = self._buffer.model_spoke or self._step > 0
        self._closed = events.Closed(error, self._got_response, self._reached_model, unsafe_to_repeat=began)

    @property
    def _silence_allowed(self) -> float:
        if not self._ready:
            return self._config.inference_ready_seconds
        if self._reply is None:  # Cursor owes nothing while tools run.
            return math.inf
        return self._config.inference_gap_seconds if self._reply.begun else self._config.inference_first_seconds

    @property
    def _progress_allowed(self) -> float:
        return self._config.park_seconds if self._pending else self._config.progress_seconds

    def _stall(self, cause: str) -> None:
        self.close(UpstreamError(Code.STALLED, f"{cause} Try again.", retryable=True))

    def _on_message(self, body: bytes, now: float) -> None:
        try:
            message = ai.RunInferenceServerMessage.FromString(body)
        except DecodeError:
            raise protocol_error("a corrupt message") from None
        kind = message.WhichOneof("message")
        match kind:
            case "heartbeat":
                pass
            case "run_ready":
                if self._ready or not message.run_ready.resolved_model.model_id:
                    raise protocol_error("a second or empty run_ready")
                self._ready = True
                self._invoke()
            case "invocation_response":
                self._on_response(message.invocation_response)
            case "invocation_end":
                self._on_invocation_end(message.invocation_end)
            case _:
                raise protocol_error(f"an unknown message (RunInferenceServerMessage field {unknown_number(message)})")
        if self._ready:
            self._heard_at = now
        if kind != "heartbeat":
            self._advanced_at = now

    def _invoke(self) -> None:
        for steer in self._steers:
            self._messages.append(prompt.user(steer.get("text", ""), steer.get("images", []), with_images=self._images))
        self._steers.clear()
        tools = [
            ai.InferenceAgentTool(name=name, description=description, parameters={"jsonSchema": schema})
            for name, description, schema in functions.definitions(self.context)
        ]
        request = ai.InferenceStreamRequest(messages=self._messages, tools=tools)
        if request.ByteSize() > MAX_MESSAGE_BYTES - 100:
            message = "The transcript is over this channel's 16 MiB. Start a new session."
            self.close(UpstreamError(Code.CONTEXT_TOO_LONG, message, blames="the input"))
            return
        self._reply = ModelReply(str(uuid.uuid4()))
        self._send(invoke_model={"invocation_id": self._reply.invocation_id, "request": request})

    def _reply_to(self, invocation_id: str) -> ModelReply:
        if self._reply is None or self._reply.invocation_id != invocation_id:
            raise protocol_error("a reply to an unknown invocation")
        return self._reply

    def _on_response(self, response: ai.RunInferenceInvocationResponse) -> None:
        self._reached_model = True
        text, thinking = self._reply_to(response.invocation_id).read(response.response)
        if text:
            self._buffer.say(text)
        if thinking:
            self._buffer.think(thinking)
        if response.response.thinking_part.is_final:
            self._buffer.end_thinking()

    def _on_invocation_end(self, end: ai.RunInferenceInvocationEnd) -> None:
        reply = self._reply_to(end.invocation_id)
        self._reply = None
        self._buffer.end_thinking()
        self._buffer.say(reply.finish(end))
        for call, _ in reply.calls:
            if call.tool_call_id in self._call_ids or not 0 < len(call.tool_call_id) <= prompt.MAX_CALL_ID:
                call.tool_call_id = f"call_{uuid.uuid4().hex}"
            self._call_ids.add(call.tool_call_id)
        self._messages.append(reply.message())
        self._count_tokens(reply)
        if reply.cut_short:
            self._buffer.add(events.Output({"notice": {"code": "FROM_CURSOR", "text": CUT_SHORT}}))
        if reply.calls:
            self._start_calls(reply)
        elif self._steers:
            self._invoke()
        else:
            self._buffer.add(events.TurnFinished(cast(Usage, dict(self._tokens)), self._buffer.wrote_call))
            self.close(None)

    def _start_calls(self, reply: ModelReply) -> None:
        self._step += 1
        self._buffer.call_made()
        self._buffer.add(events.StepStarted())
        self._calls = [call for call, _ in reply.calls]
        self._results = {}
        for number, (call, arguments) in enumerate(reply.calls):
            # Another Run may use the same id, and that is another call.
            call_id = f"{reply.invocation_id}/{call.tool_call_id}"
            effects = functions.call(self.context, call.tool_name, arguments)
            self._pending.start(Pending(effects, call_id, number, step=self._step))

    def _on_result(self, pending: Pending, outcome: Message | Declined) -> None:
        self._buffer.add(events.CallFinished(pending.call_id))
        self._results[pending.number] = functions.result_of(outcome)
        if len(self._results) == len(self._calls):
            for number, call in enumerate(self._calls):
                self._messages.append(prompt.tool_result(call, self._results[number], with_images=self._images))
            self._invoke()

    def _count_tokens(self, reply: ModelReply) -> None:
        usage = reply.usage
        if reply.has_usage:
            self._tokens.update(inputTokens=max(usage.input_tokens, 0), outputTokens=max(usage.output_tokens, 0))
        if reply.has_cache_counts:
            self._tokens.update(cacheReadTokens=max(usage.cache_read_tokens, 0))
            self._tokens.update(cacheWriteTokens=max(usage.cache_write_tokens, 0))

    @property
    def _images(self) -> bool:
        return self._config.inference_images

    def _send(self, **message: Any) -> None:
        self._outgoing.append(ai.RunInferenceClientMessage(**message).SerializeToString())
