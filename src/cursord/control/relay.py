"""Carrying HTTP/2 connections to grpcio, which can neither check a peer nor take over a socket."""

import importlib
import os
import socket
import tempfile
from collections import deque

import trio

from cursord.control.outbox import Outbox
from cursord.control.peer import READ_BYTES, receive
from cursord.service.memory import MemoryBudget

SHUTDOWN_GRACE_SECONDS = 1  # At shutdown, for the last replies to get through.
STREAMING_READS = 16  # After this many from one side, with none from the other, that side is taken to be streaming.
GATHER_SECONDS = 0.003


class GrpcRelay:
    """Copies bytes between a checked client and grpcio's private socket.

    The gRPC server starts with the first connection, so a daemon that nobody reaches by gRPC never loads it.
    """

    def __init__(self, service: object, nursery: trio.Nursery, budget: MemoryBudget) -> None:
        self._service = service
        self._budget = budget
        self._nursery = nursery
        self._starting = trio.Lock()
        self._address = ""

    async def carry(self, client: socket.socket, first: bytes) -> None:
        async with self._starting:
            self._address = self._address or await self._nursery.start(self._run_server)
        with socket.socket(socket.AF_UNIX) as server:
            server.setblocking(False)
            server.connect(self._address)  # A Unix socket connects at once or not at all.
            await _join(client, server, first)

    async def _run_server(self, task_status: trio.TaskStatus[str]) -> None:
        await trio.to_thread.run_sync(importlib.import_module, "cursord.control.grpc_server")
        from cursord.control.grpc_server import serve

        with tempfile.TemporaryDirectory(prefix="cursord-", ignore_cleanup_errors=True) as private:
            await serve(self._service, self._budget, os.path.join(private, "grpc.sock"), task_status)


async def _join(client: socket.socket, server: socket.socket, first: bytes) -> None:
    """Relay until either side leaves. When cancelled, go on for a moment, since the server is stopping too."""
    carrying = trio.CancelScope(shield=True)
    senders: deque[socket.socket] = deque(maxlen=STREAMING_READS)

    async def pump(source: socket.socket, sink: socket.socket, data: bytes, nursery: trio.Nursery) -> None:
        outbox = Outbox(sink, nursery)
        data = data or await receive(source)
        while data:
            outbox.put(data)
            await outbox.drained()
            senders.append(source)
            if senders.count(source) == STREAMING_READS and len(data) < READ_BYTES // 2:
                await trio.sleep(GATHER_SECONDS)  # grpcio writes each event alone, and each would wake both ends.
            data = await receive(source)
        nursery.cancel_scope.cancel()

    async def carry(outer: trio.CancelScope) -> None:
        with carrying:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(pump, client, server, first, nursery)
                nursery.start_soon(pump, server, client, b"", nursery)
        outer.cancel()

    async with trio.open_nursery() as nursery:
        nursery.start_soon(carry, nursery.cancel_scope)
        try:
            await trio.sleep_forever()
        finally:
            carrying.relative_deadline = SHUTDOWN_GRACE_SECONDS
