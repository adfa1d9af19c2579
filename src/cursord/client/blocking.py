"""The blocking client: a socket and a thread for each job, around a `Follower`."""

from __future__ import annotations

import threading
import time
from _socket import SHUT_RDWR
from contextlib import closing, suppress

from cursord.client import rpc
from cursord.client.answers import Answer
from cursord.client.connecting import connect, no_reply, reconnect
from cursord.client.errors import raise_unless_completed
from cursord.client.methods import CALL_TIMEOUT, Methods

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any, Self

    from cursord.api.messages import CancelTurnRequest, Event, StartTurnRequest, TurnEnded
    from cursord.client.following import Follower
    from cursord.client.functions import Functions
    from cursord.client.jobs import Job, Reply
    from cursord.client.workspace import Workspace

    Perform = Callable[[Job], Reply]


class Turn:
    """Iterates over a turn's events, and performs its jobs meanwhile. Closing it leaves the turn to the daemon."""

    def __init__(self, client: Client, follower: Follower, perform: Perform | None) -> None:
        self.session = follower.session
        self._client = client
        self._follower = follower
        self._perform = perform
        self._answer = Answer()
        self._lock = threading.Lock()  # Guards the follower, and keeps writes whole.
        self._closed = False
        self._socket = connect(client.socket, autostart=client.autostart)
        self._update_follower(follower.connected)
        while not follower.opened:
            self._receive()

    @property
    def ended(self) -> TurnEnded | None:
        return self._follower.ended

    def __iter__(self) -> Iterator[Event]:
        events = self._follower.events
        while events or not self._closed:
            if events:
                yield events.popleft()
            else:
                self._receive()

    def text(self) -> Iterator[str]:
        """The answer, piece by piece. Raises unless the turn completes."""
        with self:
            yield from filter(None, map(self._answer.add, self))
        raise_unless_completed(self.ended or {"status": "CANCELLED"})

    def wait(self) -> str:
        """The whole answer. Raises unless the turn completes."""
        for _ in self.text():
            pass
        return str(self._answer)

    def cancel(self) -> None:
        """Ask for the turn to end, from any thread. Its events go on up to `turnEnded`."""
        self._update_follower(self._follower.cancel)

    def cancel_request(self) -> CancelTurnRequest:
        """What `cancel` would send, for a caller that cancels over another connection."""
        return self._follower.cancel_request()

    def close(self) -> None:
        """Disconnect, from any thread."""
        self._closed = True
        with suppress(OSError):
            self._socket.shutdown(SHUT_RDWR)  # Unlike closing, this wakes a thread that is reading.
        self._update_follower(self._follower.stop_jobs)
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _receive(self) -> None:
        for job in self._follower.take_jobs():
            threading.Thread(target=self._work, args=[job], name=job.call["name"], daemon=True).start()
        try:
            if data := self._read():
                self._update_follower(lambda: self._follower.receive(data))
            elif not self._closed:
                self._reconnect()
        except Exception:
            self.close()
            raise
        if self.ended is not None:
            self.close()

    def _read(self) -> bytes:
        try:
            return self._socket.recv(rpc.READ_SIZE)
        except OSError:
            return b""

    def _reconnect(self) -> None:
        time.sleep(self._follower.lost())
        client = self._client
        fresh = reconnect(client.socket, self.session, autostart=client.autostart, patience=client.patience)
        with self._lock:
            self._socket.close()
            self._socket = fresh
            self._follower.connected()
            self._flush()

    def _work(self, job: Job) -> None:
        try:
            reply = self._perform(job) if self._perform else job.unserved()
        except BaseException as error:  # Even SystemExit, which would end this thread and leave the turn waiting.
            reply = job.failed(error)
        self._update_follower(lambda: self._follower.finish(job, reply))

    def _update_follower(self, change: Callable[[], None]) -> None:
        with self._lock:
            change()
            self._flush()

    def _flush(self) -> None:
        if data := self._follower.outgoing():
            with suppress(OSError):  # The reader will notice the lost connection, and the follower then resends.
                self._socket.sendall(data)


class Client(Methods[Turn, "Perform"]):
    """Makes RPCs and follows turns, blocking. Every failure is a CursordError; `errors` lists its subclasses."""

    patience: float = 0
    """How many seconds more than the usual ten a turn waits for a daemon that was stopped."""

    def call(self, method: str, params: object = None, *, timeout: float | None = CALL_TIMEOUT) -> Any:
        """Make one RPC, by its name in control.proto."""
        line = rpc.request(1, method, params or {})
        decoder = rpc.Decoder()
        with closing(connect(self.socket, autostart=self.autostart)) as connection:
            connection.settimeout(timeout)
            try:
                connection.sendall(line)
                while data := connection.recv(rpc.READ_SIZE):
                    for reply in decoder.feed(data):
                        return rpc.result(reply)
            except OSError as error:
                raise no_reply(method) from error
        raise no_reply(method)

    def _follow(self, follower: Follower, perform: Perform | None) -> Turn:
        return Turn(self, follower, perform)

    def _start_in(self, workspace: Workspace, request: StartTurnRequest, functions: Perform | None) -> Turn:
        from cursord.client.workspace import calls_function, serve, with_offer

        def perform(job: Job) -> Reply:
            return functions(job) if functions and calls_function(job, request) else serve(job, workspace)

        return self.start(with_offer(request, workspace), perform)

    def _make_perform(self, functions: Functions) -> Perform:
        functions.refuse_async()
        return functions.perform
