"""The simulator: its routing, its records, and the ways to start it."""

import ssl
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from inspect import isawaitable
from typing import Any

import msgspec
import trio
from google.protobuf.json_format import ParseError
from google.protobuf.message import DecodeError

from cursord.sim.faults import Fault, Injection
from cursord.sim.http import HANGUPS, Connection, Exchange, Handler, Request, Response
from cursord.sim.http1 import serve_http1
from cursord.sim.http2 import Http2Server
from cursord.sim.inference.answer import play_inference
from cursord.sim.inference.run import InferenceRun, InferenceScript
from cursord.sim.refusals import Refused, invalid
from cursord.sim.run import RawScript, Run
from cursord.sim.script import Script, Turn, default_model
from cursord.sim.state import FaultLike, ServerState
from cursord.sim.steps import Model
from cursord.sim.streams import RunRoutes
from cursord.sim.turn import play
from cursord.sim.unary import unary_routes

HOST = "127.0.0.1"


@dataclass
class Override:
    """Replaces the reply of the routes whose path ends in `path`. With no response, it holds them until released."""

    path: str
    response: Response | None
    times: float
    released: trio.Event = field(default_factory=trio.Event)

    def release(self) -> None:
        self.times = 0
        self.released.set()


class Simulator(ServerState):
    """A stand-in for Cursor on loopback: script it, point a client at `url`, and inspect what it recorded.

    An unknown switch, or a wrong value for one, raises msgspec.ValidationError.
    """

    def __init__(self, *, keep: int | None = None, **switches: object) -> None:
        super().__init__(keep=keep, **switches)
        self.model: Model = default_model
        self.runs: list[Run] = []
        self.inferences: list[InferenceRun] = []
        self.requests: list[Request] = []
        self.connections: list[Connection] = []

        routes = RunRoutes(self, self._serve_run, self._serve_inference)
        self.streaming_routes: dict[str, Handler] = {
            "/agent.v1.AgentService/Run": routes.run,
            "/agent.v1.AgentService/RunSSE": routes.run_sse,
            "/aiserver.v1.InferenceService/RunInference": routes.run_inference,
        }
        self.routes = unary_routes(self) | {("POST", "/aiserver.v1.BidiService/BidiAppend"): routes.append}
        self._raw: deque[RawScript] = deque()
        self._raw_inference: deque[InferenceScript] = deque()
        self._overrides: list[Override] = []
        self._trio: trio.lowlevel.TrioToken | None = None

    # Scripting

    def script(self, *turns: Turn, when: Mapping[str, Turn] | None = None) -> None:
        """Make the model follow these turns in every chat; `when` picks a turn by text in the request."""
        self.model = Script(*turns, when=when)

    def raw(self, script: RawScript) -> RawScript:
        """Queue a script that drives one Run in place of the model. Usable as a decorator."""
        self._raw.append(script)
        return script

    def raw_inference(self, script: InferenceScript) -> InferenceScript:
        """Queue a script that drives one RunInference in place of the model. Usable as a decorator."""
        self._raw_inference.append(script)
        return script

    def inject(
        self, fault: FaultLike, at: str | int = "headers", *, after: str | None = None, skip: int = 0, times: int = 1
    ) -> None:
        self.injections.append(Injection(Fault.of(fault), at, after, skip, times))

    def override(
        self,
        path: str,
        status: int,
        body: Any = b"",
        *,
        headers: dict[str, str] | None = None,
        times: float = float("inf"),
    ) -> Override:
        self._overrides.append(Override(path, Response(status, body, headers or {}), times))
        return self._overrides[-1]

    def hold(self, path: str, *, times: float = float("inf")) -> Override:
        self._overrides.append(Override(path, None, times))
        return self._overrides[-1]

    # Inspection

    def requests_to(self, path: str) -> list[Request]:
        return [request for request in self.requests if request.path.endswith(path)]

    async def until(self, condition: Callable[[], object]) -> None:
        """Wait until something that the simulator records is true."""
        await self.changed.until(condition)

    def call(self, function: Callable[..., Any], *args: Any) -> Any:
        """From another thread, run a plain or async function in the simulator's, and return its result."""

        async def call() -> Any:
            result = function(*args)
            return await result if isawaitable(result) else result

        return trio.from_thread.run(call, trio_token=self._trio)

    # Serving

    async def serve(
        self,
        port: int = 0,
        tls: ssl.SSLContext | None = None,
        *,
        task_status: trio.TaskStatus = trio.TASK_STATUS_IGNORED,
    ) -> None:
        self._trio = trio.lowlevel.current_trio_token()
        async with trio.open_nursery() as nursery:
            urls = []
            for wanted, regional in ((port, False), (0, True)):
                accept = partial(self._accept, tls=tls, regional=regional)
                [listener] = await nursery.start(partial(trio.serve_tcp, accept, wanted, host=HOST))
                urls.append(f"{'https' if tls else 'http'}://{HOST}:{listener.socket.getsockname()[1]}")
            self.url, self.regional_url = urls
            task_status.started()

    async def _serve_run(self, run: Run) -> None:
        async def script(run: Run) -> None:
            await (self._raw.popleft()(run) if self._raw else play(run, self.model))

        self._record(self.runs, run)
        await run.serve(script)

    async def _serve_inference(self, run: InferenceRun) -> None:
        async def script(run: InferenceRun) -> None:
            await (self._raw_inference.popleft()(run) if self._raw_inference else play_inference(run, self.model))

        self._record(self.inferences, run)
        await run.serve(script)

    async def _accept(self, socket: trio.SocketStream, *, tls: ssl.SSLContext | None, regional: bool) -> None:
        number = self.connections[-1].number + 1 if self.connections else 0
        connection = Connection(number, tls=tls is not None, regional=regional)
        self._record(self.connections, connection)
        stream: trio.abc.Stream = (
            trio.SSLStream(socket, tls, server_side=True, https_compatible=True) if tls else socket
        )
        try:
            with connection.scope, suppress(*HANGUPS):
                opening = b""
                while len(opening) < 4 and (data := await stream.receive_some()):
                    opening += data
                if not opening:
                    return
                agreed = not isinstance(stream, trio.SSLStream) or stream.selected_alpn_protocol() == "h2"
                if opening.startswith(b"PRI ") and agreed:
                    connection.protocol = "h2"
                    await Http2Server(stream, connection, self.switches, self._handle, self.violate).serve(opening)
                else:
                    connection.protocol = "http/1.1"
                    await serve_http1(stream, opening, connection, self._handle)
        finally:
            connection.open = False
            self.changed.notify()

    async def _handle(self, exchange: Exchange) -> None:
        request = exchange.request
        stream = self.streaming_routes.get(request.path) if request.method == "POST" else None
        if not stream:
            await exchange.read_body()
        self._record(self.requests, request)
        response = await self._overridden(request)
        try:
            if stream and not response:
                await stream(exchange)
                return
            response = response or self._answer(request)
        except Refused as refused:
            if refused.violation:
                self.violate(refused.violation)
            response = refused.refusal.to_response(self.switches.error_form)
        await exchange.reply(response)
        self.changed.notify()

    async def _overridden(self, request: Request) -> Response | None:
        for override in self._overrides:
            if override.times and request.path.endswith(override.path):
                override.times -= 1
                if override.response:
                    return override.response
                await override.released.wait()
        return None

    def _answer(self, request: Request) -> Response:
        route = self.routes.get((request.method, request.path))
        try:
            return route(request) if route else Response(404, "Not found")
        except (ValueError, DecodeError, ParseError, msgspec.DecodeError):
            raise invalid(f"the body of {request.path} does not decode") from None


def tls_context(certificate: str, key: str | None = None) -> ssl.SSLContext:
    """A server context from PEM files, offering HTTP/2 and HTTP/1.1."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    context.set_alpn_protocols(["h2", "http/1.1"])
    return context


@asynccontextmanager
async def open_simulator(
    *, port: int = 0, tls: ssl.SSLContext | None = None, **options: Any
) -> AsyncIterator[Simulator]:
    """Serve on loopback in the current trio run. `options` are switches."""
    sim = Simulator(**options)
    async with trio.open_nursery() as nursery:
        await nursery.start(sim.serve, port, tls)
        yield sim
        nursery.cancel_scope.cancel()


@contextmanager
def simulator_thread(**options: Any) -> Iterator[Simulator]:
    """Like `open_simulator`, in a thread of its own, for blocking code."""
    started: Future[Simulator] = Future()
    stop = trio.Event()
    failures: list[Exception] = []

    async def serve() -> None:
        try:
            async with open_simulator(**options) as sim:
                started.set_result(sim)
                await stop.wait()
        except Exception as failure:
            failures.append(failure)
            if not started.done():
                started.set_exception(failure)

    thread = threading.Thread(target=trio.run, args=(serve,), name="simulator", daemon=True)
    thread.start()
    sim = started.result()
    try:
        yield sim
    finally:
        with suppress(trio.RunFinishedError):
            sim.call(stop.set)
        thread.join()
        if failures:
            raise failures[0]
