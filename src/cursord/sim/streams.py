"""The routes that carry a Run or a RunInference: one HTTP/2 stream, or RunSSE with BidiAppend."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

from google.protobuf.message import DecodeError

from cursord.generated import agent as pb
from cursord.generated import aiserver
from cursord.sim.frames import take_frames
from cursord.sim.http import Exchange, Request, Response
from cursord.sim.inference.run import InferenceRun
from cursord.sim.refusals import invalid
from cursord.sim.run import Run
from cursord.sim.state import STREAM_HEADERS, ServerState

STREAM_TYPE = "application/connect+proto"
HEX = re.compile(r"[0-9a-f]*")


@dataclass
class _Uplink:
    """Puts a Run's appends in order. Requests overlap, so an append can overtake another, or the Run itself."""

    run: Run | None = None
    next: int = 0
    waiting: dict[int, bytes] = field(default_factory=dict)

    def deliver(self) -> None:
        while self.run and self.next in self.waiting:
            self.run.receive(self.waiting.pop(self.next))
            self.next += 1


class RunRoutes:
    """Turns each streaming request into a `Run` or an `InferenceRun`, and hands it on to be served.

    A malformed request raises Refused.
    """

    def __init__(
        self,
        sim: ServerState,
        serve_run: Callable[[Run], Awaitable[None]],
        serve_inference: Callable[[InferenceRun], Awaitable[None]],
    ) -> None:
        self._sim = sim
        self._serve_run = serve_run
        self._serve_inference = serve_inference
        self._uplinks: dict[str, _Uplink | None] = {}

    async def run(self, exchange: Exchange) -> None:
        if await self._is_duplex(exchange):
            await self._serve_run(Run(self._sim, exchange, "Run"))

    async def run_inference(self, exchange: Exchange) -> None:
        if await self._is_duplex(exchange):
            await self._serve_inference(InferenceRun(self._sim, exchange))

    async def _is_duplex(self, exchange: Exchange) -> bool:
        if exchange.request.connection.protocol != "h2":
            await exchange.reply(Response(464))
        elif exchange.request.headers.get("content-type") != STREAM_TYPE:
            await exchange.reply(self._unsupported(exchange.request))
        return exchange.request.status is None

    async def run_sse(self, exchange: Exchange) -> None:
        request = exchange.request
        await exchange.read_body()
        if request.headers.get("content-type") != STREAM_TYPE:
            await exchange.reply(self._unsupported(request))
            return
        try:
            [(_, payload)] = take_frames(bytearray(request.body))
            request_id = pb.BidiRequestId.FromString(payload).request_id
        except (ValueError, DecodeError):
            raise invalid("the body of RunSSE is not one framed BidiRequestId") from None
        uplink = self._uplinks.setdefault(request_id, _Uplink())
        if request_id != request.headers.get("x-request-id") or uplink is None or uplink.run:
            raise invalid("the id of RunSSE is not new, or differs from x-request-id")
        uplink.run = Run(self._sim, exchange, "RunSSE")
        uplink.deliver()
        try:
            await self._serve_run(uplink.run)
        finally:
            self._uplinks[request_id] = None

    def append(self, request: Request) -> Response:
        if request.headers.get("content-type") != "application/proto" or request.body[:1] == b"\0":
            return self._unsupported(request)
        append = aiserver.BidiAppendRequest.FromString(request.body)
        request_id = append.request_id.request_id
        if request_id != request.headers.get("x-request-id"):
            raise invalid("an append names a foreign request id")
        if not append.data or len(append.data) % 2 or not HEX.fullmatch(append.data):
            raise invalid("the data of an append is not lower-case hex")
        uplink = self._uplinks.setdefault(request_id, _Uplink())
        if uplink is None:
            return Response()
        if append.append_seqno:  # The first append is checked with its Run, whose stream carries the refusal.
            self._sim.authorize(request, STREAM_HEADERS)
        if append.append_seqno < uplink.next or append.append_seqno in uplink.waiting:
            raise invalid(f"append {append.append_seqno} came twice")
        uplink.waiting[append.append_seqno] = bytes.fromhex(append.data)
        uplink.deliver()
        return Response()

    def _unsupported(self, request: Request) -> Response:
        self._sim.violate(f"{request.path} has the wrong content type or framing")
        return Response(415)
