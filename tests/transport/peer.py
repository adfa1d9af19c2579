"""A bare server on loopback that does only what a test tells it, down to single HTTP/2 frames."""

import json
import ssl
import struct
import uuid
from collections import defaultdict
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from math import inf

import h2.config
import h2.connection
import h2.events
import h2.settings
import h11
import trio
import trio.testing

from cursord.config.network import NetworkConfig
from cursord.generated.aiserver import BidiAppendRequest
from cursord.transport import Caller, open_network
from cursord.transport.headers import HiddenTools, RequestIds

CALLER = Caller("planted-token", "account")
BROKEN = (trio.BrokenResourceError, trio.ClosedResourceError)


def frame(payload, flags=0):
    return struct.pack(">BI", flags, len(payload)) + payload


END = frame(b"{}", 2)


async def settle():
    """Let both ends act on everything that has been written."""
    await trio.testing.wait_all_tasks_blocked(0.005)


async def read_to_end(stream):
    messages = []
    while True:
        arrival = await stream.receive()
        messages += arrival.messages
        if arrival.closed:
            return messages, arrival.error


@dataclass
class Request:
    method: str
    path: str
    headers: dict
    body: bytes


@dataclass
class Http2Run:
    link: "Link"
    id: int
    headers: dict
    body: bytearray = field(default_factory=bytearray)
    outbox: bytearray = field(default_factory=bytearray)
    reset_code: int | None = None
    half_closed: bool = False

    def answer(self, status=200, **headers):
        self.link.h2.send_headers(self.id, [(":status", str(status)), *headers.items()])
        self.link.flush()

    def write(self, data):
        self.outbox += data
        self.link.flush()

    def end(self, data=END, trailers=None):
        self.write(data)
        if trailers:
            self.link.h2.send_headers(self.id, trailers.items(), end_stream=True)
        else:
            self.link.h2.end_stream(self.id)
        self.link.flush()

    def reset(self, code):
        self.link.h2.reset_stream(self.id, code)
        self.link.flush()

    def grant(self, size):
        self.link.h2.increment_flow_control_window(size, self.id)
        self.link.flush()


class Link:
    """The server's end of one HTTP/2 connection."""

    def __init__(self, peer):
        self.peer = peer
        self.runs = {}
        self.pings = 0
        self.deaf = False
        self.closed = False
        self.scope = trio.CancelScope()
        self.raw, self._outgoing = trio.open_memory_channel(inf)
        self.h2 = h2.connection.H2Connection(h2.config.H2Configuration(client_side=False, header_encoding="ascii"))
        limit = {h2.settings.SettingCodes.MAX_CONCURRENT_STREAMS: peer.max_streams}
        self.h2.local_settings = h2.settings.Settings(client=False, initial_values=limit)
        self.h2.initiate_connection()
        self.h2.increment_flow_control_window(1 << 30)

    def flush(self):
        for run in self.runs.values():
            while run.outbox and (size := min(len(run.outbox), self.h2.local_flow_control_window(run.id), 16_384)):
                self.h2.send_data(run.id, bytes(run.outbox[:size]))
                del run.outbox[:size]
        self.raw.send_nowait(self.h2.data_to_send())

    def go_away(self, last_stream_id, code=0):
        """By hand, since h2 would refuse to go on afterwards."""
        self.raw.send_nowait(struct.pack(">IBIII", 8 << 8 | 7, 0, 0, last_stream_id, code))

    async def serve(self, stream, data):
        try:
            with self.scope:
                async with trio.open_nursery() as nursery:
                    nursery.start_soon(self._write, stream)
                    while data:
                        if not self.deaf:
                            for event in self.h2.receive_data(data):
                                self._handle(event)
                            self.flush()
                        data = await stream.receive_some()
                    nursery.cancel_scope.cancel()
        finally:
            self.closed = True

    async def _write(self, stream):
        async for data in self._outgoing:
            await stream.send_all(data)

    def _handle(self, event):
        match event:
            case h2.events.RequestReceived():
                run = self.runs[event.stream_id] = Http2Run(self, event.stream_id, dict(event.headers))
                self.peer.runs.append(run)
                self.peer.on_run(run)
            case h2.events.DataReceived():
                run = self.runs[event.stream_id]
                run.body += event.data
                if self.peer.grants_window and event.data and not event.stream_ended:
                    with suppress(KeyError, h2.exceptions.StreamClosedError):
                        run.grant(len(event.data))
            case h2.events.StreamEnded():
                self.runs[event.stream_id].half_closed = True
            case h2.events.StreamReset():
                self.runs[event.stream_id].reset_code = event.error_code
                self.runs[event.stream_id].outbox.clear()
            case h2.events.PingReceived():
                self.pings += 1


class SseRun:
    def __init__(self, request, appends):
        self.request = request
        self.headers = request.headers
        self.appends = appends
        self.dropped = False
        self.events, self.outgoing = trio.open_memory_channel(inf)

    @property
    def body(self):
        return b"".join(frame(bytes.fromhex(BidiAppendRequest.FromString(each.body).data)) for each in self.appends)

    def answer(self, status=200, **headers):
        self.events.send_nowait(h11.Response(status_code=status, headers=list(headers.items())))

    def write(self, data):
        self.events.send_nowait(h11.Data(data=data))

    def end(self, data=END):
        self.write(data)
        self.events.send_nowait(h11.EndOfMessage())


class Peer:
    def __init__(self, tls=None):
        self.tls = tls
        self.port = 0
        self.max_streams = 100
        self.grants_window = True
        self.speaks_http2 = True
        self.on_run = self.on_sse = lambda run: run.answer()
        self.links, self.runs, self.requests = [], [], []
        self.accepted = 0
        self.appends = defaultdict(list)
        self.replies = {
            "GetServerConfig": lambda request: (200, {"agentUrlConfig": {"agentUrl": self.url}}),
            "BidiAppend": lambda request: (200, b""),
        }
        """By the path's last segment: the status, body and any headers, or None to hang."""

    @property
    def url(self):
        return f"{'https' if self.tls else 'http'}://127.0.0.1:{self.port}"

    def calls(self, name):
        return [request for request in self.requests if request.path.endswith(name)]

    async def serve(self, stream):
        self.accepted += 1
        try:
            if self.tls:
                stream = trio.SSLStream(stream, self.tls, server_side=True, https_compatible=True)
            data = await stream.receive_some()
            if data.startswith(b"PRI ") and self.speaks_http2:
                self.links.append(Link(self))
                await self.links[-1].serve(stream, data)
            elif data.startswith(b"PRI "):
                await stream.send_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")
                await trio.sleep_forever()
            else:
                await self._serve_http1(stream, data)
        except* (*BROKEN, h11.RemoteProtocolError):
            pass

    async def _serve_http1(self, stream, data):
        http = h11.Connection(h11.SERVER)
        http.receive_data(data)
        while request := await _read_request(http, stream):
            self.requests.append(request)
            name = request.path.rpartition("/")[2].partition("?")[0]
            if name == "RunSSE":
                if not await self._serve_sse(http, stream, request):
                    return
            else:
                if name == "BidiAppend":
                    self.appends[request.headers["x-request-id"]].append(request)
                reply = self.replies.get(name, lambda request: (404, b""))(request)
                if reply is None:
                    await trio.sleep_forever()
                status, body, *headers = reply
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                events = (h11.Response(status_code=status, headers=headers), h11.Data(data=body), h11.EndOfMessage())
                await stream.send_all(b"".join(map(http.send, events)))
            http.start_next_cycle()

    async def _serve_sse(self, http, stream, request):
        run = SseRun(request, self.appends[request.headers["x-request-id"]])
        self.runs.append(run)
        self.on_sse(run)

        async def watch():
            with suppress(*BROKEN):
                await stream.receive_some()
            run.dropped = True
            nursery.cancel_scope.cancel()

        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch)
            while http.our_state is not h11.DONE:
                await stream.send_all(http.send(await run.outgoing.receive()))
            nursery.cancel_scope.cancel()
        return not run.dropped


async def _read_request(http, stream):
    head, body = None, bytearray()
    while True:
        event = http.next_event()
        if event is h11.NEED_DATA:
            http.receive_data(await stream.receive_some())
        elif isinstance(event, h11.Request):
            head = event
        elif isinstance(event, h11.Data):
            body += event.data
        elif isinstance(event, h11.EndOfMessage):
            headers = {name.decode(): value.decode() for name, value in head.headers}
            return Request(head.method.decode(), head.target.decode(), headers, bytes(body))
        else:
            return None


async def listen(nursery, handler):
    listeners = await nursery.start(partial(trio.serve_tcp, handler, 0, host="127.0.0.1"))
    return listeners[0].socket.getsockname()[1]


async def start_peer(nursery, tls=None):
    peer = Peer(tls)
    peer.port = await listen(nursery, peer.serve)
    return peer


async def closed_port():
    """A socket of ours that is bound and does not listen."""
    sock = trio.socket.socket()
    await sock.bind(("127.0.0.1", 0))
    return sock


def server_tls(ca, *protocols, names=("127.0.0.1",)):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca.issue_cert(*names).configure_cert(context)
    if protocols:
        context.set_alpn_protocols(protocols)
    return context


class Client:
    """A `Network`, with a wall clock that a test can push ahead."""

    def __init__(self):
        self.network = None
        self.slept = 0

    def wall_clock(self):
        return trio.current_time() + self.slept

    async def run(self, first=b"first", caller=CALLER):
        return await self.network.open_run(first, caller, RequestIds(str(uuid.uuid4())), HiddenTools())


@asynccontextmanager
async def connect(url, cache_dir, environ=None, **settings):
    client = Client()
    environ = {"CURSOR_API_BASE_URL": url, "CURSOR_CLIENT_VERSION": "cli-test", **(environ or {})}
    async with open_network(NetworkConfig(**settings), cache_dir, environ, wall_clock=client.wall_clock) as network:
        client.network = network
        yield client
