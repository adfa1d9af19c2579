"""Accepting clients, checking who they are, and handing each to its protocol."""

import contextlib
import os
import resource
import socket
from collections.abc import Sequence

import structlog
import trio

from cursord.api import system
from cursord.api.errors import Code, CursordError
from cursord.control.jsonrpc import Connection, EventEncoder, refusal
from cursord.control.methods import PARSERS
from cursord.control.peer import receive
from cursord.control.relay import GrpcRelay
from cursord.service.memory import MemoryBudget

log = structlog.get_logger()

HTTP2_PREFACE = b"PRI "
RESERVED_DESCRIPTORS = 64  # Kept for the journal and Cursor: running turns matter more than one more client.
ACCEPT_PAUSE_SECONDS = 0.1  # Nothing signals that a descriptor has become free.


class ControlServer:
    """Accepts clients on the control socket, and serves each by JSON-RPC or gRPC, as its first bytes show.

    Another user's client, or one past the limit, is sent an error and closed. A failing client affects no other.
    """

    def __init__(self, listeners: Sequence[socket.socket], max_connections: int, budget: MemoryBudget) -> None:
        self._listeners = listeners
        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._first_reserved = max(descriptors - RESERVED_DESCRIPTORS, descriptors // 2)
        self._max_connections = max_connections
        self._clients: dict[socket.socket, Connection | None] = {}
        self._parsing = trio.CapacityLimiter(PARSERS)
        self._budget = budget
        self._events = EventEncoder()
        self.last_used = trio.current_time()

    @property
    def clients(self) -> int:
        return len(self._clients)

    @property
    def busy(self) -> bool:
        """Whether a JSON-RPC request awaits its reply."""
        return any(connection and connection.busy for connection in self._clients.values())

    async def serve(self, service: object) -> None:
        """Runs until cancelled, and then leaves its clients connected until `close_clients`."""
        async with trio.open_nursery() as nursery:
            relay = GrpcRelay(service, nursery, self._budget)
            for listener in self._listeners:
                nursery.start_soon(self._accept, listener, service, relay, nursery)

    def close_clients(self) -> None:
        """Call this last, so that a client that sees its connection end can start the next daemon at once."""
        while self._clients:
            self._clients.popitem()[0].close()

    async def _accept(self, listener: socket.socket, service: object, relay: GrpcRelay, nursery: trio.Nursery) -> None:
        listener.setblocking(False)
        failing = False
        while True:
            await trio.lowlevel.wait_readable(listener)
            try:
                sock, _ = listener.accept()
            except (BlockingIOError, ConnectionError):
                continue
            except OSError as error:
                if not failing:
                    log.warning("cannot accept clients", reason=error.strerror)
                failing = True
                await trio.sleep(ACCEPT_PAUSE_SECONDS)
                continue
            failing = False
            sock.setblocking(False)
            if self._admit(sock):
                self._clients[sock] = None
                nursery.start_soon(self._serve_client, sock, service, relay)
            else:
                sock.close()

    def _admit(self, sock: socket.socket) -> bool:
        # A socket gets the lowest free descriptor, so its number tells how many descriptors the process has open.
        with contextlib.suppress(OSError):  # The client has left already.
            if system.local.peer_uid(sock) != os.geteuid():
                error = CursordError(Code.DAEMON_UNAVAILABLE, "This daemon serves another user. Start your own.")
            elif len(self._clients) >= self._max_connections or sock.fileno() >= self._first_reserved:
                advice = "Close some, or raise max_connections under [daemon] and the limit on open files."
                message = f"The daemon has {len(self._clients)} clients, which is its limit. {advice}"
                error = CursordError(Code.LIMIT_EXCEEDED, message, retryable=True)
            else:
                return True
            log.warning("client refused", code=error.code.value)
            sock.send(refusal(error))
        return False

    async def _serve_client(self, sock: socket.socket, service: object, relay: GrpcRelay) -> None:
        try:
            first = b""
            while HTTP2_PREFACE[:-1].startswith(first) and (more := await receive(sock)):
                first += more
            if first.startswith(HTTP2_PREFACE):
                await relay.carry(sock, first)
            else:
                async with trio.open_nursery() as nursery:
                    connection = Connection(sock, service, nursery, self._parsing, self._budget, self._events)
                    self._clients[sock] = connection
                    await connection.serve(first)
        except Exception:
            log.exception("connection failed")
        await trio.lowlevel.checkpoint_if_cancelled()
        del self._clients[sock]
        sock.close()
        self.last_used = trio.current_time()
