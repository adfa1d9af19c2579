"""The async client, for trio and asyncio: a stream and a task for each job, around a `Follower`."""

from __future__ import annotations

import inspect
from _socket import socket
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import anyio
import anyio.lowlevel
import anyio.to_thread
from anyio.abc import TaskGroup, UNIXSocketStream

from cursord.api.messages import Event, InteractionAnswer, StartTurnRequest, ToolResult, TurnEnded
from cursord.client import rpc
from cursord.client.answers import Answer
from cursord.client.connecting import connect, no_reply, reconnect
from cursord.client.errors import raise_unless_completed
from cursord.client.following import Follower
from cursord.client.jobs import Job
from cursord.client.methods import CALL_TIMEOUT, Methods
from cursord.client.workspace import Workspace, calls_function, serve, with_offer

if TYPE_CHECKING:
    from cursord.client.functions import Functions

Perform = Callable[[Job], Awaitable[ToolResult | InteractionAnswer]]

_LOST = (anyio.EndOfStream, anyio.BrokenResourceError, anyio.ClosedResourceError)


class AsyncTurn:
    """Iterates over a turn's events, and performs its jobs meanwhile. A job that is withdrawn is cancelled."""

    def __init__(
        self,
        client: AsyncClient,
        follower: Follower,
        perform: Perform | None,
        stream: UNIXSocketStream,
        tasks: TaskGroup,
    ) -> None:
        self.session = follower.session
        self._client = client
        self._follower = follower
        self._perform = perform
        self._stream = stream
        self._tasks = tasks
        self._answer = Answer()
        self._sending = anyio.Lock()

    @property
    def ended(self) -> TurnEnded | None:
        return self._follower.ended

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        while not self._follower.events:
            if self.ended is not None:
                raise StopAsyncIteration
            await self._receive()
        return self._follower.events.popleft()

    async def text(self) -> AsyncIterator[str]:
        """The answer, piece by piece. Raises unless the turn completes."""
        async for event in self:
            if piece := self._answer.add(event):
                yield piece
        raise_unless_completed(self.ended or {})

    async def wait(self) -> str:
        """The whole answer. Raises unless the turn completes."""
        async for _ in self.text():
            pass
        return str(self._answer)

    def cancel(self) -> None:
        """Ask for the turn to end. Its events go on up to `turnEnded`."""
        if self.ended is None:
            self._follower.cancel()
            self._flush()

    async def _open(self) -> None:
        self._follower.connected()
        self._flush()
        while not self._follower.opened:
            await self._receive()

    async def _close(self) -> None:
        self._follower.stop_jobs()
        try:
            await anyio.aclose_forcefully(self._stream)
        finally:  # Cancel last, or under asyncio this scope would swallow a cancellation from outside.
            self._tasks.cancel_scope.cancel()

    async def _receive(self) -> None:
        for job in self._follower.take_jobs():
            self._tasks.start_soon(self._work, job)
        try:
            self._follower.receive(await self._stream.receive(rpc.READ_SIZE))
        except _LOST:
            await self._reconnect()
        self._flush()

    async def _reconnect(self) -> None:
        await self._stream.aclose()
        await anyio.sleep(self._follower.lost())
        self._stream = await _stream(
            partial(reconnect, self._client.socket, self.session, autostart=self._client.autostart)
        )
        self._follower.connected()

    async def _work(self, job: Job) -> None:
        with anyio.CancelScope() as scope:
            job.on_stop(scope.cancel)
            try:
                reply = await self._perform(job) if self._perform else job.unserved()
            except KeyboardInterrupt:
                raise
            except BaseException as error:  # Even SystemExit, or the CancelledError of a task that the tool awaited.
                await anyio.lowlevel.checkpoint_if_cancelled()
                reply = job.failed(error)
            self._follower.finish(job, reply)
            self._flush()

    def _flush(self) -> None:
        # Send in a separate task, so that cancelling a job or the reader cannot leave half a line on the wire.
        if self._follower.has_outgoing:
            self._tasks.start_soon(self._send)

    async def _send(self) -> None:
        async with self._sending:
            with suppress(*_LOST):  # The reader will notice the lost connection, and the follower then resends.
                await self._stream.send(self._follower.outgoing())


class AsyncClient(Methods[AbstractAsyncContextManager[AsyncTurn], Perform]):
    """As `Client`, but RPCs are awaited and a turn is entered with `async with`. Leaving it does not cancel it."""

    async def call(self, method: str, params: object = None, *, timeout: float | None = CALL_TIMEOUT) -> Any:
        """Make one RPC, by its name in control.proto."""
        line = rpc.request(1, method, params or {})
        decoder = rpc.Decoder()
        async with await self._connect() as stream:
            with anyio.move_on_after(timeout), suppress(*_LOST):
                await stream.send(line)
                while True:
                    for reply in decoder.feed(await stream.receive(rpc.READ_SIZE)):
                        return rpc.result(reply)
        raise no_reply(method)

    async def _connect(self) -> UNIXSocketStream:
        return await _stream(partial(connect, self.socket, autostart=self.autostart))

    @asynccontextmanager
    async def _follow(self, follower: Follower, perform: Perform | None) -> AsyncIterator[AsyncTurn]:
        stream = await self._connect()
        failure = None
        async with anyio.create_task_group() as tasks:
            turn = AsyncTurn(self, follower, perform, stream, tasks)
            try:
                await turn._open()
                yield turn
            except Exception as error:
                failure = error  # Raised outside the task group, which would wrap it in an ExceptionGroup.
            finally:
                await turn._close()
        if failure:
            raise failure

    @asynccontextmanager
    async def _start_in(
        self, workspace: Workspace, request: StartTurnRequest, functions: Perform | None
    ) -> AsyncIterator[AsyncTurn]:
        async def perform(job: Job) -> ToolResult | InteractionAnswer:
            if functions and calls_function(job, request):
                return await functions(job)
            return await anyio.to_thread.run_sync(serve, job, workspace, abandon_on_cancel=True)

        offered = await anyio.to_thread.run_sync(with_offer, request, workspace, abandon_on_cancel=True)
        async with self.start(offered, perform) as turn:
            yield turn

    def _make_perform(self, functions: Functions) -> Perform:
        from cursord.client.functions import as_result

        in_thread = partial(anyio.to_thread.run_sync, abandon_on_cancel=True)

        async def perform(job: Job) -> ToolResult:
            call = functions.bind(job)
            if inspect.iscoroutinefunction(call):
                value = call()
            else:  # Wrap the value in a list: trio refuses the coroutine that a plain decorator may return.
                (value,) = await in_thread(lambda: [call()])
            if inspect.isawaitable(value):
                value = await value
            result: ToolResult = await in_thread(as_result, value)  # A generator does its work only now.
            return result

        return perform


async def _stream(dial: Callable[[], socket]) -> UNIXSocketStream:
    connection = await anyio.to_thread.run_sync(dial, abandon_on_cancel=True)
    return await UNIXSocketStream.from_socket(connection.detach())
