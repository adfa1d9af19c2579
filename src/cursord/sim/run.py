"""One Run, as a raw script drives it."""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any

from cursord.generated import agent as pb
from cursord.sim.faults import Fault, kind_of
from cursord.sim.record import RunRecord
from cursord.sim.refusals import REFUSALS, Refusal, Refused, invalid
from cursord.sim.replies import BlobReply, ExecReply, QueryReply
from cursord.sim.state import STREAM_HEADERS

RawScript = Callable[["Run"], Awaitable[None]]
UNKNOWN_NUMBER = 999


def unknown_field(number: int = UNKNOWN_NUMBER, data: bytes = b"") -> bytes:
    """A length-delimited field, for merging into a message whose schema lacks it."""

    def varint(value: int) -> bytes:
        return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)

    return varint(number << 3 | 2) + varint(len(data)) + data


def blob_id(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class Run(RunRecord):
    """The server's side of one Run: sends updates, execs, queries and blob requests, and waits for the replies.

    Message arguments are given by field name, as generated messages or as dicts. A reply that Cursor would not accept
    raises Refused.
    """

    # Sending

    async def send(self, message: pb.AgentServerMessage | None = None, **fields: Any) -> None:
        message = pb.AgentServerMessage(**fields) if message is None else message
        kind = kind_of(message)
        if self.switches.unknown_fields:
            message.ttft_breakdown = struct.pack("<Bd", 0x09, 1.0)  # Field 1, a double.
            message.MergeFromString(unknown_field())
            if message.HasField("interaction_update"):
                message.interaction_update.message_started_at_ms = 1
        await self._before_frame(kind, message)
        async with self.sending:
            self.sent.append(message)
            self.turn_ended |= kind == "turn_ended"
            await self._writer.send(message.SerializeToString())
        self.notify()

    async def update(self, **fields: Any) -> None:
        await self.send(interaction_update=fields)

    async def say(self, text: str) -> None:
        await self.update(text_delta={"text": text})

    async def think(self, text: str) -> None:
        await self.update(thinking_delta={"text": text})

    async def checkpoint(self, state: bytes | None = None, **fields: Any) -> bytes:
        state = pb.ConversationStateStructure(**fields).SerializeToString() if state is None else state
        await self.send(conversation_checkpoint_update=state)
        self.checkpoints.append(state)
        return state

    # Asking

    async def start_exec(self, unknown: int | None = None, **fields: Any) -> ExecReply:
        """Send an exec without waiting. `unknown` is the number of a request that the schema lacks."""
        number = len(self.execs)
        fields = {"id": number, "exec_id": f"exec-{number}", **fields}
        request = pb.ExecServerMessage(**fields)
        if unknown:
            request.MergeFromString(unknown_field(unknown))
        self._execs_by_id[request.id] = pending = ExecReply(request, self.switches)
        self.execs.append(pending)
        await self.send(exec_server_message=request)
        return pending

    async def exec(self, unknown: int | None = None, **fields: Any) -> ExecReply:
        pending = await self.start_exec(unknown, **fields)
        await self.wait(pending)
        return pending

    async def repeat(self, pending: ExecReply) -> None:
        pending.repeated = True
        await self.send(exec_server_message=pending.request)

    async def abort(self, pending: ExecReply) -> None:
        pending.aborted = True
        await self.send(exec_server_control_message={"abort": {"id": pending.request.id}})

    async def start_query(self, unknown: int | None = None, **fields: Any) -> QueryReply:
        request = pb.InteractionQuery(id=len(self.queries), **fields)
        if unknown:
            request.MergeFromString(unknown_field(unknown))
        pending = QueryReply(request)
        self.queries.append(pending)
        await self.send(interaction_query=request)
        return pending

    async def query(self, unknown: int | None = None, **fields: Any) -> QueryReply:
        pending = await self.start_query(unknown, **fields)
        await self.wait(pending)
        return pending

    async def request_context(self) -> pb.RequestContext:
        reply = await self.exec(request_context_args={})
        if reply.case != "success":
            raise invalid("the request context was refused")
        context: pb.RequestContext = reply.result.success.request_context
        return context

    async def set_blobs(self, blobs: Mapping[bytes, bytes]) -> None:
        """Write blobs by id, all at once, and wait for the acknowledgements."""
        writes = [{"set_blob_args": {"blob_id": key, "blob_data": data}} for key, data in blobs.items()]
        if any(reply.set_blob_result.HasField("error") for reply in await self._ask_store(writes)):
            raise Refused(REFUSALS["internal"].but(message="a blob could not be stored"))

    async def set_blob(self, data: bytes) -> bytes:
        await self.set_blobs({blob_id(data): data})
        return blob_id(data)

    async def get_blobs(self, ids: Iterable[bytes]) -> list[pb.GetBlobResult]:
        reads = [{"get_blob_args": {"blob_id": key}} for key in ids]
        return [reply.get_blob_result for reply in await self._ask_store(reads)]

    async def get_blob(self, key: bytes) -> pb.GetBlobResult:
        return (await self.get_blobs([key]))[0]

    async def _ask_store(self, requests: list[dict[str, Any]]) -> list[pb.KvClientMessage]:
        asked = []
        for fields in requests:
            pending = BlobReply(pb.KvServerMessage(id=len(self.blob_requests), **fields))
            asked.append(pending)
            self.blob_requests.append(pending)
            await self.send(kv_server_message=pending.request)
        await self.wait(*asked)
        return [pending.response for pending in asked if pending.response is not None]

    # Waiting

    async def wait(self, *requests: ExecReply | QueryReply | BlobReply) -> None:
        for request in requests:
            await self.changed.until(lambda request=request: not request.owed)  # type: ignore[misc]

    async def expect(self, kind: str, count: int = 1) -> pb.AgentClientMessage:
        """The client's `count`th message of a kind, once it has come."""
        await self.changed.until(lambda: len(self.messages(kind)) >= count)
        return self.messages(kind)[count - 1]

    # Ending

    async def end_turn(self, **counters: Any) -> None:
        await self.update(turn_ended=counters)

    async def fail(self, fault: Fault | Refusal | str) -> None:
        fault = Fault.of(fault)
        if fault.kind in ("error", "http_error") and fault.refusal.retryable is False:
            self.sim.refused_for_good.add(self._fingerprint())
        await super().fail(fault)

    async def _admit(self) -> None:
        sim = self.sim
        switches = self.switches
        if sim.refused_for_good and self._fingerprint() in sim.refused_for_good:
            self.violate("a request was repeated after an error marked isRetryable: false")
        self.account = sim.authorize(self._exchange.request, STREAM_HEADERS)
        if switches.region_bound != "no" and not (self.connection.regional and self.transport == "Run"):
            await self.fail("wrong_region" if switches.region_bound == "error" else "eof")
        if kind_of(self.received[0]) != "run_request":
            raise invalid("the first message is not a run request")
        if not self.request.HasField("conversation_state"):
            raise invalid("conversation_state is absent")
        if self.action not in ("user_message_action", "resume_action", "summarize_action"):
            raise invalid("the run request has no usable action")
        if self.request.HasField("custom_system_prompt"):
            raise invalid("custom_system_prompt is set")
        names_two_models = self.request.HasField("model_details") and self.request.HasField("requested_model")
        if names_two_models and switches.refuse_model_details:
            raise Refused(REFUSALS["unknown_model"], "model_details is set beside requested_model")
        sim.catalogue.check(self.model, switches.model_id_form)
        if self.conversation_id in sim.bad_conversations:
            raise Refused(REFUSALS["bare_exhausted"])

    def _fingerprint(self) -> tuple[object, ...]:
        """What must change for a second attempt to be a correction, and not a repeat."""
        request = self.request
        return (
            self.headers.get("authorization"),
            self.headers.get("x-cursor-client-version"),
            self.transport,
            self.connection.regional,
            request.conversation_id,
            hash(request.conversation_state),
            request.action.user_message_action.user_message.message_id,
            self.model.SerializeToString(),
        )
