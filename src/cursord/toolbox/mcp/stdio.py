"""A server that is a child process. The mcp package's own transport gives no way to repair the lines that it reads."""

import contextlib
import os
import signal
from collections.abc import AsyncIterator, Callable, Sequence
from typing import BinaryIO

import anyio
from anyio.abc import ObjectSendStream, Process
from anyio.streams.buffered import BufferedByteReceiveStream
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage

from cursord.api.json_text import unsplittable
from cursord.toolbox.mcp.envelopes import MAX_MESSAGE_BYTES, NotReceived, messages_in

EXIT_SECONDS = 2  # After its input is closed, and again after each signal.
DRAIN_SECONDS = 1  # For what a server wrote before it failed.
JUNK_KEPT = 300  # Bytes of each line that is no message.

Incoming = SessionMessage | Exception


@contextlib.asynccontextmanager
async def stdio_transport(
    command: Sequence[str], cwd: str, env: dict[str, str], log: BinaryIO, on_end: Callable[[], None]
) -> AsyncIterator[tuple[MemoryObjectReceiveStream[Incoming], ObjectSendStream[SessionMessage]]]:
    """`log` gets the server's standard error and its junk. `on_end` is called once no more answers can come."""
    process = await anyio.open_process(command, cwd=cwd, env=env, stderr=log, start_new_session=True)
    sink, incoming = anyio.create_memory_object_stream[Incoming]()
    reading = anyio.CancelScope()
    has_spoken = anyio.Event()

    async def read() -> None:
        with sink:
            with reading:
                await _read(process, sink, log, has_spoken)
            on_end()

    async def watch() -> None:
        # A child of the server may hold the pipe open. After a clean exit, that child may be the real server.
        if await process.wait():
            reading.deadline = anyio.current_time() + DRAIN_SECONDS

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(read)
        tasks.start_soon(watch)
        try:
            yield incoming, _Input(process)
        finally:
            with anyio.CancelScope(shield=True):
                await _stop(process, is_listening=has_spoken.is_set())
            tasks.cancel_scope.cancel()


class _Input(ObjectSendStream[SessionMessage]):
    def __init__(self, process: Process) -> None:
        assert process.stdin
        self._process = process
        self._stdin = process.stdin
        self._writing = anyio.Lock()

    async def send(self, item: SessionMessage) -> None:
        line = item.message.model_dump_json(by_alias=True, exclude_unset=True).encode()
        async with self._writing:
            if self._process.returncode and isinstance(item.message, types.JSONRPCRequest):
                raise NotReceived("It has exited.")
            await self._stdin.send(unsplittable(line) + b"\n")

    async def aclose(self) -> None:
        """The pipe is closed when the process is stopped."""


async def _read(
    process: Process, sink: MemoryObjectSendStream[Incoming], log: BinaryIO, has_spoken: anyio.Event
) -> None:
    assert process.stdout
    output = BufferedByteReceiveStream(process.stdout)
    with contextlib.suppress(anyio.IncompleteRead, anyio.BrokenResourceError, anyio.ClosedResourceError):
        while True:
            try:
                line = await output.receive_until(b"\n", MAX_MESSAGE_BYTES)
            except anyio.DelimiterNotFound:
                log.write(f"[a line of over {MAX_MESSAGE_BYTES >> 20} MiB]\n".encode())
                return
            messages = messages_in(line)
            if not messages:
                log.write(line[:JUNK_KEPT] + b"\n")
            for message in messages:
                has_spoken.set()
                await sink.send(SessionMessage(types.jsonrpc_message_adapter.validate_python(message)))


async def _stop(process: Process, *, is_listening: bool) -> None:
    """Close the input, then send SIGTERM, then SIGKILL, as the specification asks.

    A server that is still starting would not notice its input, and would hold up the client's exit.
    """
    assert process.stdin
    with anyio.move_on_after(EXIT_SECONDS if is_listening else 0):
        await process.stdin.aclose()
        await process.wait()
    for number in (signal.SIGTERM, signal.SIGKILL):
        if process.returncode is None:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, number)
            with anyio.move_on_after(EXIT_SECONDS):
                await process.wait()
    with anyio.move_on_after(EXIT_SECONDS):
        await process.aclose()
