"""A streaming call of either channel: its tasks, its faults and its ending."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, NoReturn, Self

import trio
from google.protobuf.message import Message

from cursord.sim.faults import Fault, Frame
from cursord.sim.frames import FrameWriter, take_frames
from cursord.sim.http import Exchange, Signal
from cursord.sim.prompt import Prompt
from cursord.sim.refusals import Refusal, Refused, first_error
from cursord.sim.state import ServerState


class StreamingCall(ABC):
    """What a Run and a RunInference share: reading frames, sending heartbeats, and ending by script or by fault.

    When a script or a check raises Refused, the stream ends with that error.
    """

    received: Sequence[Message]
    heartbeat: Message

    def __init__(self, sim: ServerState, exchange: Exchange, transport: str) -> None:
        self.sim = sim
        self.switches = sim.switches
        self.transport = transport
        self.headers = exchange.request.headers
        self.connection = exchange.request.connection
        self.account = ""
        self.prompts: list[Prompt] = []
        self.faults: list[Fault] = []
        self.violations: list[str] = []
        self.half_closed = False
        self.ending = ""
        """Empty while open; then `end`, `error`, the kind of a fault, `client_reset` or `disconnected`."""
        self.changed = Signal()
        self.sending = trio.StrictFIFOLock()
        self._exchange = exchange
        self._writer = FrameWriter(exchange, self.switches)
        self._scope = trio.CancelScope()
        self._reading = trio.CancelScope()
        self._frames = 0
        self._previous: str | None = None
        self._silent = False
        self._stuck = False

    @abstractmethod
    def receive(self, payload: bytes, flags: int = 0) -> None:
        """Take one of the client's frames."""

    @abstractmethod
    async def _admit(self) -> None:
        """Check the headers and the first message. Raises Refused."""

    @abstractmethod
    def _check_half_close(self) -> None: ...

    @property
    def prompt(self) -> Prompt:
        """What the model saw last."""
        return self.prompts[-1]

    def violate(self, violation: str) -> None:
        if violation:
            self.violations.append(violation)
            self.sim.violate(violation)

    def notify(self) -> None:
        self.changed.notify()
        self.sim.changed.notify()

    async def send_bytes(self, data: bytes) -> None:
        """Write to the response body with no framing."""
        async with self.sending:
            await self._writer.write(data)

    async def finish(self) -> NoReturn:
        """End the stream cleanly, as returning from the script does."""
        await self._before_frame("end")
        async with self.sending:
            self.ending = "end"
            await self._writer.finish()
            await self._stop()

    async def fail(self, fault: Fault | Refusal | str) -> None:
        """Break the stream. This returns only for the faults `goaway_graceful` and `stop_reading`."""
        fault = Fault.of(fault)
        self.faults.append(fault)
        if fault.kind == "stop_reading":
            self._reading.cancel()
            return
        lingers = fault.kind in ("silence", "heartbeats", "corrupt_frame", "oversized_frame")
        async with self.sending:
            if fault.kind != "goaway_graceful" and not lingers:
                self.ending = fault.kind
            await self._writer.apply_fault(fault)
            if self.ending:
                await self._stop()
        if lingers:
            self._stuck = True
            self._silent = fault.kind != "heartbeats"
            self.notify()
            await trio.sleep_forever()

    async def _stop(self) -> NoReturn:
        self._scope.cancel()
        await trio.sleep_forever()

    async def _before_frame(self, kind: str, message: Message | None = None) -> None:
        """Give the injected faults and the hook their chance before a frame."""
        if self._stuck:
            await trio.sleep_forever()
        frame = Frame(kind, self._frames, message)
        previous = self._previous
        self._frames += 1
        self._previous = kind
        fault: Any = next((rule.fault for rule in self.sim.injections if rule.fires(frame, previous)), None)
        if fault is None and self.sim.before_frame:
            fault = self.sim.before_frame(self, frame)
            fault = await fault if inspect.isawaitable(fault) else fault
        if fault is not None:
            await self.fail(fault)

    async def serve(self, script: Callable[[Self], Awaitable[None]]) -> None:
        try:
            with self._scope:
                async with trio.open_nursery() as nursery:
                    if self.transport != "RunSSE":
                        nursery.start_soon(self._read)
                    nursery.start_soon(self._writer.pump)
                    nursery.start_soon(self._send_heartbeats)
                    await self._play(script)
        finally:
            self.ending = self.ending or ("client_reset" if self._exchange.reset_by_client else "disconnected")
            self.notify()

    async def _play(self, script: Callable[[Self], Awaitable[None]]) -> None:
        held = self.switches.hold_headers
        if held == "never" or (held == "run" and self.transport == "RunSSE"):
            await self._writer.open()
        await self.changed.until(lambda: self.received)
        refused: Any = None
        try:
            await self._before_frame("headers")
            async with self.sending:
                await self._writer.open()
            await self._admit()
            await script(self)
        except* Refused as group:
            refused = first_error(group)
        if refused is None:
            await self.finish()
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
            self._check_half_close()
            self.notify()

    async def _send_heartbeats(self) -> None:
        while True:
            await trio.sleep(self.switches.heartbeat_interval)
            await self._send_heartbeat()

    async def _send_heartbeat(self) -> None:
        async with self.sending:
            if not self._silent and self._exchange.request.status:
                await self._writer.send(self.heartbeat.SerializeToString())
