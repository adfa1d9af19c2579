"""One RunInference stream."""

import base64
import gzip
import re
import uuid
from collections.abc import Awaitable, Callable
from typing import Any

import trio
from google.protobuf.message import DecodeError

from cursord.generated import agent as pb
from cursord.generated import aiserver as ai
from cursord.sim.faults import INVOCATION_FAULTS, Fault, member
from cursord.sim.frames import COMPRESSED
from cursord.sim.http import Exchange
from cursord.sim.inference.transcript import read_prompt
from cursord.sim.prompt import Prompt
from cursord.sim.refusals import REFUSALS, Refusal, Refused, invalid
from cursord.sim.state import STREAM_HEADERS, ServerState
from cursord.sim.streaming_call import StreamingCall

InferenceScript = Callable[["InferenceRun"], Awaitable[None]]
MAX_MESSAGE = 16 << 20
COMPRESS_FROM = 1024
DESKTOP_HEADERS = {
    "connect-accept-encoding": "gzip",
    "user-agent": r"connect-es/.+",
    "x-cursor-client-type": "ide",
    "x-cursor-client-version": r"\d+\.\d+\.\d+",
    "x-cursor-client-commit": "[0-9a-f]{40}",
    "x-cursor-client-os": "linux|darwin|win32",
    "x-cursor-client-arch": "x64|arm64",
    "x-cursor-client-device-type": "desktop",
    "x-cursor-checksum": ".+",
    "x-client-key": "[0-9a-f]{64}",
    "x-cursor-timezone": r"[\w/+-]+",
    "x-cursor-streaming": "true",
    "x-new-onboarding-completed": "false",
}


class InferenceRun(StreamingCall):
    """One RunInference stream: checks and records what the client sends, and lets a script answer it."""

    heartbeat = ai.RunInferenceServerMessage(heartbeat={})

    def __init__(self, sim: ServerState, exchange: Exchange) -> None:
        super().__init__(sim, exchange, "RunInference")
        self.request = ai.RunInferenceRunRequest()
        self.received: list[ai.RunInferenceClientMessage] = []
        self.sent: list[ai.RunInferenceServerMessage] = []
        self.invocations: list[ai.RunInferenceInvokeModel] = []
        self.cancelled: set[str] = set()
        self.reply_ids: list[str] = []
        self.finished = False
        self.compressed_frames = 0
        self.invocation_id = ""
        """The invocation being answered."""
        self.window = 0
        self._ready = False
        self._answered = 0
        self._signed: set[str] = set()
        self._invocation = trio.CancelScope()
        self._error: dict[str, Any] | None = None
        self._writer.compress = True

    # What a raw script uses

    async def send(self, **fields: Any) -> None:
        message = ai.RunInferenceServerMessage(**fields)
        await self._before_frame(member(message.invocation_response.response)[0] or member(message)[0], message)
        async with self.sending:
            self.sent.append(message)
            self._ready |= message.HasField("run_ready")
            with trio.CancelScope(shield=True):  # A cancelled invocation never cuts a frame short.
                await self._writer.send(message.SerializeToString())
        self.notify()

    async def ready(self) -> None:
        await self.send(run_ready={"resolved_model": self.request.requested_model})

    async def next_invocation(self) -> ai.InferenceStreamRequest | None:
        """Wait for the next invocation; None once the client has finished the run."""
        await self.changed.until(lambda: self._answered < len(self.invocations) or self.finished)
        if self._answered == len(self.invocations):
            return None
        invocation = self.invocations[self._answered]
        self._answered += 1
        self.invocation_id = invocation.invocation_id
        return invocation.request

    async def respond(self, **arm: Any) -> None:
        await self.send(invocation_response={"invocation_id": self.invocation_id, "response": arm})

    async def end_invocation(self, error: dict[str, Any] | None = None) -> None:
        await self.send(invocation_end={"invocation_id": self.invocation_id, "error": error})

    def sign(self) -> str:
        """A signature that is valid in this run alone."""
        signature = uuid.uuid4().hex
        self._signed.add(signature)
        return signature

    # Playing a model

    async def answer_invocations(self, answer: Callable[[Prompt], Awaitable[None]]) -> None:
        """Call `answer` for each invocation until the client finishes. A cancel or a fault interrupts that call."""
        await self.ready()
        while (request := await self.next_invocation()) is not None:
            prompt = read_prompt(request, self.request, self._signed)
            self.prompts.append(prompt)
            self.notify()
            self._error = None
            with trio.CancelScope() as self._invocation:
                if self.invocation_id not in self.cancelled:
                    await answer(prompt)
            if self.invocation_id in self.cancelled:
                await self.respond(text_part={"text": "Sent after the cancel."})
            await self.end_invocation(self._error)
        await self.changed.until(lambda: self.half_closed)

    async def fail(self, fault: Fault | Refusal | str) -> None:
        """The faults of one invocation end it, and leave the stream open."""
        fault = Fault.of(fault)
        if fault.kind not in INVOCATION_FAULTS:
            return await super().fail(fault)
        self.faults.append(fault)
        refusal = fault.refusal
        if fault.kind == "error_part":
            error_type = f"INFERENCE_STREAM_ERROR_TYPE_{fault.error_type}"
            await self.respond(error={"message": refusal.detail or refusal.message, "error_type": error_type})
        elif fault.kind == "error_message":
            await self.respond(response_info={"error_message": refusal.detail or refusal.message})
        else:
            details = refusal.to_json("value").get("details", [])
            raw = [{"type": detail["type"], "value": base64.b64decode(detail["value"] + "==")} for detail in details]
            self._error = {"code": refusal.grpc_status, "message": refusal.message, "details": raw}
        self._invocation.cancel()
        return await trio.lowlevel.checkpoint()

    # The client's half

    async def _admit(self) -> None:
        sim = self.sim
        request = self._exchange.request
        self.account = sim.authorize(request, STREAM_HEADERS)
        derived = {
            "x-amzn-trace-id": re.escape(f"Root={self.headers.get('x-request-id')}"),
            "cookie": re.escape(f"CursorCookie=Cookie-{request.bearer[:15]}"),
        }
        for name, pattern in (DESKTOP_HEADERS | derived).items():
            if self.switches.require_headers and not re.fullmatch(pattern, self.headers.get(name, "")):
                raise invalid(f"the header {name} is not the desktop client's")
        await self._send_heartbeat()
        if not self.switches.inference_enabled:
            raise Refused(REFUSALS["not_entitled"])
        if not self.request.conversation_id or self.request.agent_mode != "agent":
            raise invalid("the first message is not a run request with a conversation id and agent_mode")
        asked = self.request.requested_model
        parameters = [{"id": parameter.id, "value": parameter.value} for parameter in asked.parameters]
        model = pb.RequestedModel(model_id=asked.model_id, max_mode=asked.max_mode, parameters=parameters)
        sim.catalogue.check(model, self.switches.model_id_form)
        self.window = sim.catalogue.window(model)

    def receive(self, payload: bytes, flags: int = 0) -> None:
        try:
            self._take(ai.RunInferenceClientMessage.FromString(self._inflate(payload, flags)))
        except (DecodeError, OSError, EOFError):
            self.violate("the client sent a frame that is no RunInferenceClientMessage")
        except Refused as refused:
            self.violate(refused.violation)
        self.notify()

    def _inflate(self, payload: bytes, flags: int) -> bytes:
        if flags & COMPRESSED:
            if self.headers.get("connect-content-encoding") != "gzip":
                raise invalid("a compressed frame came without connect-content-encoding")
            payload = gzip.decompress(payload)
            self.compressed_frames += 1
        if bool(flags) != (len(payload) >= COMPRESS_FROM) and self.switches.require_headers:
            raise invalid(f"frames are compressed from {COMPRESS_FROM} bytes, and only then")
        if len(payload) > MAX_MESSAGE:
            raise invalid("a message is over 16 MiB")
        return payload

    def _take(self, message: ai.RunInferenceClientMessage) -> None:
        self.received.append(message)
        known = {invocation.invocation_id for invocation in self.invocations}
        match member(message)[1]:
            case _ if self.finished:
                raise invalid("a message came after finish_run")
            case ai.RunInferenceRunRequest() as request if len(self.received) == 1:
                self.request = request
            case ai.RunInferenceInvokeModel() if not self._ready:
                raise invalid("invoke_model came before run_ready")
            case ai.RunInferenceInvokeModel(invocation_id=name) as invocation if name and name not in known:
                self.invocations.append(invocation)
            case ai.RunInferenceCancelInvocation(invocation_id=name) if name in known:
                self.cancelled.add(name)
                if name == self.invocation_id:
                    self._invocation.cancel()
            case ai.RunInferenceFinishRun():
                self.finished = True
            case _:
                raise invalid("a second run request, or an invocation id that is repeated or unknown")

    def _check_half_close(self) -> None:
        if not (self.finished or self.faults):
            self.violate("the client ended its side without finish_run")
