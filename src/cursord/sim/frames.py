"""The response of a streaming call: Connect frames, shaped by the switches and broken by faults."""

import gzip
import json
import struct
from urllib.parse import quote

import trio

from cursord.sim.faults import Fault
from cursord.sim.http import Exchange, Signal
from cursord.sim.refusals import Form, Refusal
from cursord.sim.switches import Switches

COMPRESSED = 1
FINAL = 2


def frame(payload: bytes, flags: int = 0) -> bytes:
    return struct.pack(">BI", flags, len(payload)) + payload


def take_frames(buffer: bytearray) -> list[tuple[int, bytes]]:
    """Remove the whole frames from the front of `buffer`, and return their flags and payloads."""
    frames = []
    while len(buffer) >= 5 and len(buffer) >= (end := 5 + int.from_bytes(buffer[1:5])):
        frames.append((buffer[0], bytes(buffer[5:end])))
        del buffer[:end]
    return frames


class FrameWriter:
    """Writes a call's response frames. Callers must take turns: only `pump` may run beside another method."""

    def __init__(self, exchange: Exchange, switches: Switches) -> None:
        self._exchange = exchange
        self._switches = switches
        self.compress = switches.gzip_frames
        self._frames = 0
        self._held = bytearray()
        self._holding = Signal()
        self._writing = trio.StrictFIFOLock()

    async def open(self) -> None:
        if self._exchange.request.status is None:
            encoding = {"connect-content-encoding": "gzip"} if self.compress else {}
            await self._exchange.respond(200, {"content-type": "application/connect+proto"} | encoding)

    async def send(self, payload: bytes, flags: int = 0) -> None:
        self._frames += 1
        if self.compress and (flags or self._frames % 2):
            payload = gzip.compress(payload)
            flags |= COMPRESSED
        await self.write(frame(payload, flags))

    async def write(self, data: bytes) -> None:
        await self.open()
        self._held += data
        if self._switches.merge_frames:
            self._holding.notify()
        else:
            await self._flush()

    async def pump(self) -> None:
        """Send merged frames once the script has stopped adding to them."""
        while True:
            await self._holding.until(lambda: self._held)
            size = 0
            while size != len(self._held):
                size = len(self._held)
                for _ in range(8):  # More scheduler rounds than sending one message takes.
                    await trio.lowlevel.checkpoint()
            await self._flush()

    async def _flush(self) -> None:
        async with self._writing:
            data = bytes(self._held)
            self._held = bytearray()
            size = self._switches.split_frames or len(data) or 1
            for start in range(0, len(data), size):
                await self._exchange.send(data[start : start + size])

    async def finish(self, refusal: Refusal | None = None, form: Form | None = None) -> None:
        trailer = {"error": refusal.to_json(form or self._switches.error_form)} if refusal else {}
        await self.send(json.dumps(trailer).encode(), FINAL)
        await self._close()

    async def _close(self, trailers: dict[str, str] | None = None) -> None:
        await self.open()
        await self._flush()
        await self._exchange.end(trailers)

    async def apply_fault(self, fault: Fault) -> None:
        """Do what the fault does to the bytes and the connection."""
        exchange = self._exchange
        refusal = fault.refusal
        await self._flush()
        match fault.kind:
            case "reset" | "refuse_stream":
                await exchange.reset(refused=fault.kind == "refuse_stream")
            case "goaway_graceful":
                exchange.request.connection.goaway()
            case "goaway":
                exchange.request.connection.goaway()
                await exchange.drop()
            case "drop":
                await exchange.drop()
            case "heartbeats":
                await self.open()
            case "eof":
                await self._close()
            case "clean_end":
                await self.finish()
            case "truncated_frame":
                await self.write(frame(b"cut short")[:-4])
                await self._close()
            case "corrupt_frame":
                await self.write(frame(b"\x0a\xff\xff\xff"))
            case "oversized_frame":
                await self.write(b"\0\xff\xff\xff\xff")
            case "grpc_trailer":
                status = str(refusal.grpc_status)
                await self._close({"grpc-status": status, "grpc-message": quote(refusal.detail or refusal.message)})
            case "http_error" if exchange.request.status is None:
                await exchange.reply(refusal.to_response(fault.form or self._switches.error_form))
            case "error" | "http_error" | "error_part" | "error_message" | "invocation_error":
                await self.finish(refusal, fault.form)
