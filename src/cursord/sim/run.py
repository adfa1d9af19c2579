"""One Run, as a raw script drives it."""

from __future__ import annotations

import hashlib
import inspect
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NoReturn

import trio

from cursord.generated import agent as pb
from cursord.sim.downlink import Downlink, take_frames
from cursord.sim.faults import Fault, Frame, kind_of
from cursord.sim.http import Exchange
from cursord.sim.record import RunRecord
from cursord.sim.refusals import REFUSALS, Refusal, Refused, invalid
from cursord.sim.replies import BlobReply, ExecReply, QueryReply

if TYPE_CHECKING:
    from cursord.sim.server import Simulator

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
    """Message arguments are given by field name, as generated messages or as dicts."""

    def __init__(self, sim: Simulator, exchange: Exchange, transport: str) -> None:
        super().__init__(sim, exchange, transport)
        self.sending = trio.StrictFIFOLock()
        self._exchange = exchange
        self._downlink = Downlink(exchange, self.switches)
        self._scope = trio.CancelScope()
        self._reading = trio.CancelScope()
        self._frames = 0
        self._previous: str | None = None
        self._silent = False
        self._stuck = False

    # Sending

    async def send(self, message: pb.AgentServerMessage | None = None, **fields: Any) -> None:
        message = pb.AgentServerMessage(**fields) if message is None else message
        kind = kind_of(message)
        if self.switches.unknown_fields:
            message.ttft_breakdown = b"\x08\x01"
            message.MergeFromString(unknown_field())
            if message.HasField("interaction_update"):
                message.interaction_update.message_started_at_ms = 1
        await self._pass(kind, message)
        async with self.sending:
            self.sent.append(message)
            self.turn_ended |= kind == "turn_ended"
            await self._downlink.send(message.SerializeToString())
        self.notify()

    async def send_bytes(self, data: bytes) -> None:
        """Write to the response body with no framing."""
        async with self.sending:
            await self._downlink.write(data)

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
        self.queries.append(pending := QueryReply(request))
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
            asked.append(pending := BlobReply(pb.KvServerMessage(id=len(self.blob_requests), **fields)))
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

    async def finish(self) -> NoReturn:
        """End the stream cleanly, as returning from the script does."""
        await self._pass("end")
        async with self.sending:
            self.ending = "end"
            await self._downlink.finish()
            await self._stop()

    async def fail(self, fault: Fault | Refusal | str) -> None:
        """Suffer a fault. Only `goaway_graceful` and `stop_reading` return."""
        fault = Fault.of(fault)
        self.faults.append(fault)
        if fault.kind == "stop_reading":
            self._reading.cancel()
            return
        lingers = fault.kind in ("silence", "heartbeats", "corrupt_frame", "oversized_frame")
        async with self.sending:
            if fault.kind != "goaway_graceful" and not lingers:
                self.ending = fault.kind
            if fault.kind in ("error", "http_error") and fault.refusal.retryable is False:
                self.sim.gate.note_final(self)
            await self._downlink.suffer(fault)
            if self.ending:
                await self._stop()
        if lingers:
            self._stuck, self._silent = True, fault.kind != "heartbeats"
            self.notify()
            await trio.sleep_forever()

    async def _stop(self) -> NoReturn:
        self._scope.cancel()
        await trio.sleep_forever()

    async def _pass(self, kind: str, message: pb.AgentServerMessage | None = None) -> None:
        """Give the injected faults and the hook their chance before a frame."""
        if self._stuck:
            await trio.sleep_forever()
        frame, previous = Frame(kind, self._frames, message), self._previous
        self._frames, self._previous = self._frames + 1, kind
        fault: Any = next((rule.fault for rule in self.sim.injections if rule.fires(frame, previous)), None)
        if fault is None and self.sim.before_frame:
            fault = self.sim.before_frame(self, frame)
            fault = await fault if inspect.isawaitable(fault) else fault
        if fault is not None:
            await self.fail(fault)

    # The Run's own tasks

    async def serve(self, script: RawScript) -> None:
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    if self.transport == "Run":
                        nursery.start_soon(self._read)
                    nursery.start_soon(self._downlink.pump)
                    nursery.start_soon(self._beat)
                    await self._play(script)
        finally:
            self.ending = self.ending or ("client_reset" if self._exchange.reset_by_client else "disconnected")
            self.notify()

    async def _play(self, script: RawScript) -> None:
        held = self.switches.hold_headers
        if held == "never" or (held == "run" and self.transport != "Run"):
            await self._downlink.open()
        await self.changed.until(lambda: self.received)
        refused: Any = None
        try:
            await self._pass("headers")
            async with self.sending:
                await self._downlink.open()
            await self.sim.gate.admit(self, self._exchange.request)
            await script(self)
        except* Refused as group:
            refused = group
        if refused is None:
            await self.finish()
        while isinstance(refused, BaseExceptionGroup):
            refused = refused.exceptions[0]
        self.violate(refused.violation)
        await self.fail(refused.refusal)

    async def _read(self) -> None:
        buffer = bytearray()
        with self._reading:
            while data := await self._exchange.receive():
                buffer += data
                for flags, payload in take_frames(buffer):
                    self.receive(payload, flags)
                if self.switches.read_delay:
                    await trio.sleep(self.switches.read_delay)
            self.half_closed = True
            if self.owed and not (self.cancelled or self.turn_ended or self.faults):
                self.violate(f"the client ended its side while it owed {self.owed[0]}")
            self.notify()

    async def _beat(self) -> None:
        heartbeat = pb.AgentServerMessage(interaction_update={"heartbeat": {}}).SerializeToString()
        while True:
            await trio.sleep(self.switches.heartbeat_interval)
            async with self.sending:
                if not self._silent and self._exchange.request.status:
                    await self._downlink.send(heartbeat)
