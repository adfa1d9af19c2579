"""The agent loop over plain model calls.

To the Run machine this looks like Cursor's agent service, so tools, edits, modes, steering and the journal's
guarantees are the same code on both channels.
"""

import base64
import math
import uuid
from collections import Counter
from typing import Any

from google.protobuf.message import DecodeError

from cursord.api.errors import Code
from cursord.api.messages import Image, Message
from cursord.config.turns import TurnsConfig
from cursord.generated import agent as pb
from cursord.generated import aiserver as ai
from cursord.wire.display import unknown_number
from cursord.wire.errors import UpstreamError
from cursord.wire.inference import prompt, tools
from cursord.wire.inference.reply import Reply, protocol_error
from cursord.wire.offer import Offer

MAX_MESSAGE_BYTES = 16 << 20
CUT_SHORT = "The answer stops here because it reached the model's output limit."


def run_request(conversation_id: str, model: pb.RequestedModel, last_user_text: str) -> bytes:
    parameters = [
        ai.InferenceModelParameterValue(id=parameter.id, value=parameter.value) for parameter in model.parameters
    ]
    request = ai.RunInferenceRunRequest(
        conversation_id=conversation_id,
        requested_model=ai.InferenceRequestedModel(
            model_id=model.model_id, max_mode=model.max_mode, parameters=parameters
        ),
        routing_conversation=[{"role": ai.RUN_INFERENCE_ROUTING_ROLE_USER, "text": last_user_text}],
        agent_mode="agent",
    )
    return ai.RunInferenceClientMessage(run_request=request).SerializeToString()


class AgentLoop:
    """Its methods raise UpstreamError when the run cannot go on."""

    def __init__(self, messages: list[ai.InferenceCoreMessage], offer: Offer, now: float, config: TurnsConfig) -> None:
        self.to_cursor: list[bytes] = []
        self.to_machine: list[bytes] = []
        self.finished = False
        self._messages, self._offer, self._config = messages, offer, config
        self._with_images = config.inference_images
        self._ready = False
        self._since = now
        self._call_ids = {call.tool_call_id for message in messages for call in message.tool_calls}
        self._reply: Reply | None = None
        self._calls: dict[int, ai.InferenceToolCall] = {}
        self._results: dict[int, Message] = {}
        self._unanswered: set[int] = set()
        self._execs = 0
        self._steers: list[pb.UserMessage] = []
        self._tokens: Counter[str] = Counter()

    @property
    def deadline(self) -> float:
        """When Cursor has taken too long. It owes nothing while tools run."""
        return self._since + self._patience

    def stalled(self) -> UpstreamError:
        what = "sent nothing for" if self._ready else "was not ready within"
        message = f"The inference channel {what} {self._patience:g} s. Try again."
        return UpstreamError(Code.STALLED, message, retryable=True)

    def from_cursor(self, body: bytes, now: float) -> None:
        try:
            message = ai.RunInferenceServerMessage.FromString(body)
        except DecodeError:
            raise protocol_error("a corrupt message") from None
        match message.WhichOneof("message"):
            case _ if self.finished:
                pass
            case "heartbeat":
                self._update(heartbeat={})
            case "run_ready":
                if self._ready or not message.run_ready.resolved_model.model_id:
                    raise protocol_error("a second or empty run_ready")
                self._ready = True
                self._invoke()
            case "invocation_response":
                response = message.invocation_response
                self._show(*self._reply_to(response.invocation_id).read(response.response))
                if response.response.thinking_part.is_final:
                    self._update(thinking_completed={})
            case "invocation_end":
                self._end_invocation(self._reply_to(message.invocation_end.invocation_id), message.invocation_end)
            case _:
                raise protocol_error(f"an unknown message (RunInferenceServerMessage field {unknown_number(message)})")
        if self._ready:
            self._since = now

    def from_machine(self, body: bytes, now: float) -> None:
        message = pb.AgentClientMessage.FromString(body)
        action = message.conversation_action
        if self.finished:
            return
        if message.HasField("client_heartbeat"):  # Silence is judged here, by this channel's limits.
            self._update(heartbeat={})
        elif message.HasField("exec_client_message"):
            self._since = now
            text, is_error, images = tools.outcome(message.exec_client_message)
            self._answer(message.exec_client_message.id, {"text": text, "isError": is_error, "images": _images(images)})
        elif message.exec_client_control_message.HasField("throw"):
            thrown = message.exec_client_control_message.throw
            self._since = now
            self._answer(thrown.id, {"text": thrown.error, "isError": True})
        elif action.HasField("cancel_action"):
            self.finish()
        elif action.HasField("inject_context_action"):
            self._steers.append(action.inject_context_action.user_context.user_message)
        elif action.HasField("user_message_action"):
            self._steers.append(action.user_message_action.user_message)

    def finish(self) -> None:
        """End the run in good order, whatever it is doing. Safe to repeat."""
        if self._reply:
            self._send(cancel_invocation={"invocation_id": self._reply.invocation_id})
        if not self.finished:
            self._send(finish_run={})
        self._reply, self.finished = None, True

    @property
    def _patience(self) -> float:
        if not self._ready:
            return self._config.inference_ready_seconds
        if self._reply is None:
            return math.inf
        return self._config.inference_gap_seconds if self._reply.begun else self._config.inference_first_seconds

    def _invoke(self) -> None:
        steers, self._steers = self._steers, []
        for steer in steers:
            images = _images(steer.selected_context.selected_images)
            self._messages.append(prompt.user(steer.text, images, with_images=self._with_images))
            self._update(user_message_appended={"user_message": steer})
        request = ai.InferenceStreamRequest(messages=self._messages, tools=tools.definitions(self._offer))
        if request.ByteSize() > MAX_MESSAGE_BYTES - 100:
            raise UpstreamError(
                Code.CONTEXT_TOO_LONG, "The transcript is over this channel's 16 MiB. Start a new session."
            )
        self._reply = Reply(str(uuid.uuid4()))
        self._send(invoke_model={"invocation_id": self._reply.invocation_id, "request": request})

    def _reply_to(self, invocation_id: str) -> Reply:
        if self._reply is None or self._reply.invocation_id != invocation_id:
            raise protocol_error("a reply to an unknown invocation")
        return self._reply

    def _end_invocation(self, reply: Reply, end: ai.RunInferenceInvocationEnd) -> None:
        self._reply = None
        self._show(reply.finish(end), "")
        for call, _ in reply.calls:
            if call.tool_call_id in self._call_ids or not 0 < len(call.tool_call_id) <= prompt.MAX_CALL_ID:
                call.tool_call_id = f"call_{uuid.uuid4().hex}"
            self._call_ids.add(call.tool_call_id)
        self._messages.append(reply.message())
        self._count(reply)
        if reply.cut_short:
            self._update(text_delta={"text": CUT_SHORT, "is_server_notice": True})
        if reply.calls:
            self._hand_out(reply)
        elif self._steers:
            self._invoke()
        else:
            self._update(turn_ended=dict(self._tokens))
            self.finish()

    def _hand_out(self, reply: Reply) -> None:
        numbered = dict(enumerate(reply.calls, self._execs))
        self._execs += len(numbered)
        self._calls = {number: call for number, (call, _) in numbered.items()}
        self._results, self._unanswered = {}, set(numbered)
        for number, (call, arguments) in numbered.items():
            # Another run may use the same id, and that is another call.
            call_id = f"{reply.invocation_id}/{call.tool_call_id}"
            try:
                request = tools.to_exec(number, call_id, call.tool_name, arguments, self._offer)
            except ValueError as problem:
                # An exec that is always refused, so that the step counts it and the loop guard sees it.
                request = pb.ExecServerMessage(id=number, record_screen_args={"tool_call_id": call_id})
                self._results[number] = {"text": f"The arguments are not valid: {problem}.", "isError": True}
            self.to_machine.append(pb.AgentServerMessage(exec_server_message=request).SerializeToString())
        self._update(tool_requests_listed={"call_count": len(numbered)})

    def _answer(self, number: int, result: Message) -> None:
        self._results.setdefault(number, result)
        self._unanswered.remove(number)
        if not self._unanswered:
            for number, call in self._calls.items():
                self._messages.append(prompt.tool_result(call, self._results[number], with_images=self._with_images))
            self._invoke()

    def _count(self, reply: Reply) -> None:
        usage = reply.usage
        cached = {"cache_read_tokens": usage.cache_read_tokens, "cache_write_tokens": usage.cache_write_tokens}
        if reply.has_usage:  # Here input leaves the cache out; in `turn_ended` it is included.
            self._tokens.update(
                input_tokens=usage.input_tokens + sum(cached.values()), output_tokens=usage.output_tokens
            )
        if reply.has_cache_counts:
            self._tokens.update(cached)

    def _show(self, text: str, thinking: str) -> None:
        if text or thinking:
            self._update(**{"text_delta" if text else "thinking_delta": {"text": text or thinking}})
        else:
            self._update(token_delta={})

    def _update(self, **update: Any) -> None:
        self.to_machine.append(pb.AgentServerMessage(interaction_update=update).SerializeToString())

    def _send(self, **message: Any) -> None:
        self.to_cursor.append(ai.RunInferenceClientMessage(**message).SerializeToString())


def _images(images: Any) -> list[Image]:
    return [{"mimeType": image.mime_type, "data": base64.b64encode(image.data).decode()} for image in images]
