"""Writing to a client that may be slow to read, or may never read."""

import socket
from collections import deque

import trio


class Outbox:
    """Queues writes to one client. A write to a client that has gone is dropped, and raises nothing.

    `put` never waits, so messages stay whole and in order. A caller that could put without end must wait for room.
    """

    def __init__(self, sock: socket.socket, nursery: trio.Nursery) -> None:
        self._socket = sock
        self._nursery = nursery
        self._backlog: deque[memoryview] = deque()
        self._backlog_bytes = 0
        self._paced_bytes = 0  # What is left of the one message from `put_paced`, which is first in the backlog.
        self._progress = trio.lowlevel.ParkingLot()

    def put(self, data: bytes) -> None:
        was_clear = not self._backlog
        self._backlog.append(memoryview(data))
        self._backlog_bytes += len(data)
        if was_clear:
            self._write()  # The socket nearly always has room, and this saves a trip through the scheduler.
            if self._backlog:
                self._nursery.start_soon(self._drain)

    def put_paced(self, data: bytes) -> None:
        """Like `put`, for a caller that first waits until `drained`.

        Such messages cannot pile up, so are no backlog.
        """
        self._paced_bytes = len(data)
        self.put(data)

    async def drained(self) -> None:
        while self._backlog:
            await self._progress.park()

    async def backlog_within(self, size: int) -> None:
        while self._backlog_bytes - self._paced_bytes > size:
            await self._progress.park()

    def reader_is_there(self) -> bool:
        """Tells a client that has only finished sending from one that has gone."""
        try:
            self._socket.send(b"")
        except BlockingIOError:
            return True
        except OSError:
            return False
        return True

    async def _drain(self) -> None:
        while self._backlog:
            await trio.lowlevel.wait_writable(self._socket)
            self._write()
            self._progress.unpark_all()

    def _write(self) -> None:
        try:
            while self._backlog:
                sent = self._socket.send(self._backlog[0])
                self._backlog_bytes -= sent
                self._paced_bytes = max(self._paced_bytes - sent, 0)
                if rest := self._backlog.popleft()[sent:]:
                    self._backlog.appendleft(rest)
        except BlockingIOError:
            pass
        except OSError:  # The client has gone. The reading side notices, and ends the connection.
            self._backlog.clear()
            self._backlog_bytes = self._paced_bytes = 0
