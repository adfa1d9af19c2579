"""One client's JSON-RPC connection."""

import socket
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import msgspec
import trio

from cursord.api.errors import Code, CursordError
from cursord.api.json_text import unsplittable
from cursord.control.methods import INLINE_BYTES, Json
from cursord.control.outbox import Outbox
from cursord.control.parsing import Cancellation, Failure, Id, LineSplitter, Parsed, RpcCode, RpcRequest, parse
from cursord.control.peer import receive
from cursord.service.memory import MemoryBudget

MAX_UNANSWERED = 256  # Past this limit or the next one, the client's further lines wait in its socket.
MAX_BACKLOG_BYTES = 8 << 20
MAX_STREAMS = 8192  # Twice the turns that may be active by default.
BURST_EVENTS = 50  # Fewer are encoded in less time than it takes to share them.
PROBE_SECONDS = 1  # No portable event tells that a half-closed client has closed its other half.

_Key = TypeVar("_Key")
_encoder = msgspec.json.Encoder()


def _lines(messages: Iterable[object]) -> bytes:
    return unsplittable(_encoder.encode_lines(messages))


def refusal(error: CursordError) -> bytes:
    """The line for an error that belongs to no request."""
    return _lines([Failure(None, RpcCode.FAILED, error).to_json()])


class EventEncoder:
    """Encodes events as lines. A burst that goes to many connections at the same moment is encoded only once."""

    def __init__(self) -> None:
        self._events: list[Json] = []
        self._lines = b""

    def encode(self, events: list[Json]) -> bytes:
        if events == self._events:  # Watchers share the very same events, so this compares only addresses.
            return self._lines
        lines = _lines({"jsonrpc": "2.0", "method": "event", "params": event} for event in events)
        if len(events) >= BURST_EVENTS:
            self._events = events
            self._lines = lines
            trio.lowlevel.current_trio_token().run_sync_soon(self._forget)
        return lines

    def _forget(self) -> None:
        self._events = []
        self._lines = b""


class _Replies:
    """Collects the replies to one line, so that the replies to a batch go out together."""

    def __init__(self, outbox: Outbox, count: int, *, batch: bool) -> None:
        self._outbox = outbox
        self._missing = count
        self._batch = batch
        self._replies: list[Json] = []
        self.sent = trio.Event()

    def add(self, reply: Json) -> None:
        if reply["id"] is not msgspec.UNSET:
            self._replies.append(reply)
        self._missing -= 1
        if not self._missing:
            if self._replies:
                self._outbox.put(_lines([self._replies] if self._batch else self._replies))
            self._replies = []
            self.sent.set()


@dataclass(eq=False)
class _Call:
    request: RpcRequest
    replies: _Replies
    waits_for: trio.Event | None = None  # The answer to the request ahead of it, until that has come.
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    answered: trio.Event = field(default_factory=trio.Event)
    ended: trio.Event = field(default_factory=trio.Event)

    def may_join(self, ahead: "_Call") -> bool:
        """A result need not wait for the sync of one that is under way. The session records them in order."""
        both_results = self.request.method.name == ahead.request.method.name == "SubmitToolResult"
        return both_results and ahead.waits_for is None


class Connection:
    """Serves one JSON-RPC client. A request that fails gets an error reply, and raises nothing here.

    Requests that name the same session run in the order sent. All others run side by side.
    """

    def __init__(
        self,
        sock: socket.socket,
        service: object,
        nursery: trio.Nursery,
        parsing: trio.CapacityLimiter,
        budget: MemoryBudget,
        events: EventEncoder,
    ) -> None:
        self._socket = sock
        self._service = service
        self._nursery = nursery
        self._parsing = parsing
        self._budget = budget
        self._events = events
        self._lines = LineSplitter()
        self._arriving = object()  # Stands in the budget for the line that is being read.
        self._outbox = Outbox(sock, nursery)
        self._room = trio.Semaphore(MAX_UNANSWERED)
        self._by_id: dict[Id, _Call] = {}
        self._last_of_session: dict[str, _Call] = {}
        self._streams: dict[str, _Call] = {}
        self._open_streams: set[_Call] = set()

    @property
    def busy(self) -> bool:
        return self._room.value < MAX_UNANSWERED

    async def serve(self, data: bytes) -> None:
        """Returns when no more will be read and no stream is open. The nursery finishes what is left."""
        try:
            while data:
                await self._feed(data)
                data = await receive(self._socket)
            await self._feed(b"\n")
        finally:
            self._budget.release(self._arriving)
        while self._open_streams and self._outbox.reader_is_there():
            await trio.sleep(PROBE_SECONDS)
        for call in self._open_streams:
            call.scope.cancel()

    async def _feed(self, data: bytes) -> None:
        for line in self._lines.feed(data):
            await self._take(line)
        try:
            await self._budget.reserve_arriving(self._arriving, self._lines.pending)
        except CursordError as error:
            self._lines.skip_line()
            self._refuse_line(error)

    def _refuse_line(self, error: CursordError) -> None:
        self._budget.release(self._arriving)
        self._outbox.put(refusal(error))

    async def _take(self, line: bytes | None) -> None:
        await self._outbox.backlog_within(MAX_BACKLOG_BYTES)
        try:
            await self._budget.reserve_decoded(self._arriving, len(line or b""))
        except CursordError as error:
            self._refuse_line(error)
            return
        is_large = line is not None and len(line) > INLINE_BYTES
        if is_large:
            parsed = await trio.to_thread.run_sync(parse, line, limiter=self._parsing, abandon_on_cancel=True)
        else:
            parsed = parse(line)
        items = parsed if isinstance(parsed, list) else [parsed]
        replies = _Replies(self._outbox, len(items), batch=items is parsed)
        if is_large:
            self._nursery.start_soon(self._release_when_sent, self._arriving, replies)
            self._arriving = object()
        for item in items:
            await self._begin(item, replies)

    async def _release_when_sent(self, line: object, replies: _Replies) -> None:
        try:
            await replies.sent.wait()
        finally:
            self._budget.release(line)

    async def _begin(self, item: Parsed, replies: _Replies) -> None:
        match item:
            case Failure():
                replies.add(item.to_json())
                await trio.lowlevel.checkpoint()
            case Cancellation():
                if target := self._by_id.get(item.target):
                    target.scope.cancel()
                    if target.answered.is_set():  # It is a stream, and none of its events may follow this reply.
                        await target.ended.wait()
                replies.add(_success(item.id, {}))
            case RpcRequest():
                await self._room.acquire()  # This always yields, so the requests' tasks start in order.
                call = self._by_id[item.id] = _Call(item, replies)
                ahead = self._last_of_session.get(item.session)
                if ahead and not call.may_join(ahead):
                    call.waits_for = ahead.answered
                if item.session:
                    self._last_of_session[item.session] = call
                if item.method.streams:
                    self._open_streams.add(call)
                self._nursery.start_soon(self._run, call)

    async def _run(self, call: _Call) -> None:
        request = call.request
        try:
            if call.waits_for is not None:
                await call.waits_for.wait()  # Outside the scope, so that a cancel cannot let later requests overtake.
                call.waits_for = None
            with call.scope:
                if request.method.streams:
                    await self._stream(call)
                else:
                    self._answer(call, _success(request.id, await request.method.call(self._service, request.params)))
            if not call.answered.is_set():
                cancelled = CursordError(Code.ABORTED, "The request was cancelled. It may have taken effect.")
                self._answer(call, Failure(request.id, RpcCode.CANCELLED, cancelled).to_json())
        except CursordError as error:
            if call.answered.is_set():  # A stream has broken, and its request already has its one reply.
                self._outbox.put(refusal(error))
                await self._outbox.drained()
                self._nursery.cancel_scope.cancel()
            else:
                self._answer(call, Failure.of(request.id, error).to_json())
        finally:
            _forget(self._by_id, request.id, call)
            _forget(self._streams, request.session, call)
            self._open_streams.discard(call)
            call.ended.set()

    async def _stream(self, call: _Call) -> None:
        request = call.request
        earlier = self._streams.get(request.session)
        if not earlier and len(self._streams) >= MAX_STREAMS:
            message = f"This connection is attached to {MAX_STREAMS} sessions. Cancel some of its Attach requests."
            raise CursordError(Code.LIMIT_EXCEEDED, message)
        async with request.method.stream(self._service, request.params) as batches:
            self._streams[request.session] = call
            if earlier:  # End the earlier stream only now, so that it survives a refused replacement.
                earlier.scope.cancel()
                await earlier.ended.wait()
            self._answer(call, _success(request.id, {}))
            await call.replies.sent.wait()
            async for events in batches:
                await self._send_events(events)
                del events  # The next ones may be hours away, and these may be large.

    async def _send_events(self, events: list[Json]) -> None:
        await self._outbox.drained()
        await trio.lowlevel.checkpoint_if_cancelled()
        # Unread events must not hold up the client's lines: it may not read before it has sent them all.
        self._outbox.put_paced(self._events.encode(events))

    def _answer(self, call: _Call, reply: Json) -> None:
        call.replies.add(reply)
        call.answered.set()
        _forget(self._last_of_session, call.request.session, call)
        self._room.release()


def _success(id: Id, result: Json) -> Json:
    return {"jsonrpc": "2.0", "id": id, "result": result}


def _forget(calls: dict[_Key, _Call], key: _Key, call: _Call) -> None:
    if calls.get(key) is call:
        del calls[key]
