"""The control API over gRPC: a grpc.aio server on one thread, whose calls run as trio tasks."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable
from functools import partial

import grpc
import msgspec
import trio
from google.protobuf import json_format
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from cursord.api.errors import Code, CursordError
from cursord.control.grpc_requests import decode
from cursord.control.grpc_status import STATUS
from cursord.control.methods import INLINE_BYTES, MAX_REQUEST_BYTES, METHODS, PARSERS, SERVICE, Json, Method
from cursord.generated.cursord.v1 import control_pb2
from cursord.service.memory import FREE_BYTES, MemoryBudget

Context = grpc.aio.ServicerContext[bytes, bytes]

ATTACHED_HEADER = ("cursord-attached", "1")  # This header stands for the empty result that Attach gives over JSON-RPC.
ERROR_TRAILER = "cursord-error-bin"
GRACE_SECONDS = 0.5  # At shutdown, for replies that are on their way out, such as Shutdown's own.


async def serve(service: object, budget: MemoryBudget, address: str, task_status: trio.TaskStatus[str]) -> None:
    """Runs until cancelled."""
    loop = asyncio.new_event_loop()
    stop = asyncio.Event()
    token = trio.lowlevel.current_trio_token()
    ready = trio.Event()

    def run_loop(bridge: _TrioBridge) -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(_serve(bridge, address, partial(token.run_sync_soon, ready.set), stop))

    async def run_thread(bridge: _TrioBridge) -> None:
        with trio.CancelScope(shield=True):  # This thread never ends, so it must not count against the shared limiter.
            await trio.to_thread.run_sync(run_loop, bridge, thread_name="grpc", limiter=trio.CapacityLimiter(1))

    async with trio.open_nursery() as nursery:
        nursery.start_soon(run_thread, _TrioBridge(service, budget, nursery, loop))
        try:
            await ready.wait()
            task_status.started(address)
            await trio.sleep_forever()
        finally:
            with contextlib.suppress(RuntimeError):  # The loop has closed: the server failed to start.
                loop.call_soon_threadsafe(stop.set)


async def _serve(bridge: _TrioBridge, address: str, ready: Callable[[], None], stop: asyncio.Event) -> None:
    handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
        name: grpc.unary_stream_rpc_method_handler(partial(_stream, bridge, method))
        if method.streams
        else grpc.unary_unary_rpc_method_handler(partial(_unary, bridge, method))
        for name, method in METHODS.items()
    }
    server = grpc.aio.server(
        handlers=[grpc.method_handlers_generic_handler(SERVICE.full_name, handlers)],
        options=[("grpc.max_receive_message_length", MAX_REQUEST_BYTES)],
    )
    checks = health.aio.HealthServicer()
    await checks.set(SERVICE.full_name, health_pb2.HealthCheckResponse.SERVING)
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection([SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server)
    server.add_insecure_port(f"unix:{address}")
    await server.start()
    ready()
    await stop.wait()
    await checks.enter_graceful_shutdown()
    await server.stop(GRACE_SECONDS)


async def _unary(bridge: _TrioBridge, method: Method, request: bytes, context: Context) -> bytes:
    async with bridge.open(method, request, context) as call:
        (reply,) = await call.next()
    return _encode(method, reply)


async def _stream(bridge: _TrioBridge, method: Method, request: bytes, context: Context) -> None:
    async with bridge.open(method, request, context) as call:
        await call.next()
        await context.send_initial_metadata([ATTACHED_HEADER])
        while True:
            call.ask_for_more()
            for event in await call.next():
                await context.write(_encode(method, event))


def _encode(method: Method, message: Json) -> bytes:
    history = message.get("historyReplaced")
    if not isinstance(history, msgspec.Raw):
        return json_format.ParseDict(message, method.response()).SerializeToString()
    event = json_format.ParseDict({**message, "historyReplaced": {}}, control_pb2.Event())
    for field, items in msgspec.json.decode(history, type=dict[str, list[msgspec.Raw]]).items():
        for item in items:  # One at a time, so that the whole history is never decoded.
            json_format.ParseDict(msgspec.json.decode(item), getattr(event.history_replaced, field).add())
    return event.SerializeToString()


class _Call:
    """One RPC, shared by two threads: `hold_memory` and `run` execute under trio, and the rest under asyncio."""

    def __init__(self, loop: asyncio.AbstractEventLoop, token: trio.lowlevel.TrioToken) -> None:
        self._loop = loop
        self._token = token
        self._outcomes: asyncio.Queue[list[Json] | CursordError] = asyncio.Queue()
        self._wanted = trio.Semaphore(0)
        self._scope = trio.CancelScope()
        self._holding = trio.CancelScope()

    async def hold_memory(self, budget: MemoryBudget, size: int) -> None:
        """Hands over an empty outcome once the request may be decoded, and keeps its share until the RPC ends."""
        try:
            with self._holding:
                await budget.reserve_decoded(self, size)
                self._hand_over([])
                await trio.sleep_forever()
        except CursordError as error:
            self._hand_over(error)
        finally:
            budget.release(self)

    async def run(self, service: object, method: Method, request: Json) -> None:
        try:
            with self._scope:
                if not method.streams:
                    self._hand_over([await method.call(service, request)])
                    return
                async with method.stream(service, request) as batches:
                    self._holding.cancel()  # A stream can stay open for days.
                    self._hand_over([])
                    async for events in batches:
                        await self._wanted.acquire()
                        self._hand_over(events)
        except CursordError as error:
            self._hand_over(error)
        except trio.Cancelled:
            stopping = "The daemon is stopping. Connect again."
            self._hand_over(CursordError(Code.DAEMON_UNAVAILABLE, stopping, retryable=True))
            raise

    def _hand_over(self, outcome: list[Json] | CursordError) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed, and the RPC with it.
            self._loop.call_soon_threadsafe(self._outcomes.put_nowait, outcome)

    async def next(self) -> list[Json]:
        outcome = await self._outcomes.get()
        if isinstance(outcome, CursordError):
            raise outcome
        return outcome

    def ask_for_more(self) -> None:
        self._token.run_sync_soon(self._wanted.release)

    def cancel(self) -> None:
        self._token.run_sync_soon(self._scope.cancel)
        self._token.run_sync_soon(self._holding.cancel)


class _TrioBridge:
    """Starts a trio task for each RPC that grpcio receives, and turns its CursordError into a gRPC status."""

    def __init__(
        self, service: object, budget: MemoryBudget, nursery: trio.Nursery, loop: asyncio.AbstractEventLoop
    ) -> None:
        self._service = service
        self._budget = budget
        self._nursery = nursery
        self._loop = loop
        self._token = trio.lowlevel.current_trio_token()
        self._parsing = asyncio.Semaphore(PARSERS)

    @contextlib.asynccontextmanager
    async def open(self, method: Method, request: bytes, context: Context) -> AsyncIterator[_Call]:
        """A deadline or a client's cancellation leaves this block, and so cancels the trio task."""
        call = _Call(self._loop, self._token)
        try:
            if len(request) > FREE_BYTES:
                self._token.run_sync_soon(self._nursery.start_soon, call.hold_memory, self._budget, len(request))
                await call.next()
            run = partial(call.run, self._service, method, await self._decode(method, request))
            self._token.run_sync_soon(self._nursery.start_soon, run)
            yield call
        except CursordError as error:
            trailer = control_pb2.Error(**error.to_json()).SerializeToString()
            await context.abort(STATUS[error.code], f"{error.code}: {error.message}", ((ERROR_TRAILER, trailer),))
        finally:
            call.cancel()

    async def _decode(self, method: Method, request: bytes) -> Json:
        if len(request) <= INLINE_BYTES:
            return decode(method, request)
        async with self._parsing:
            return await asyncio.to_thread(decode, method, request)
