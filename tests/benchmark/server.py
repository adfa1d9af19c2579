"""The server that both sides talk to: just enough HTTP/2 to carry Runs, so that it costs less than its clients.

Every stream is taken for a Run. The daemon's unary calls go to the simulator, which names this server as agent host.
Cursor's SDK knows only one host. It makes its unary calls over HTTP/1.1, so those connections go on to the simulator.
"""

import asyncio
import contextlib
import json
import struct
import sys
import traceback
from collections import deque
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from cursord.generated import agent as pb
from cursord.sim import simulator_thread
from tests.benchmark import plays
from tests.benchmark.frames import DATA, END_STREAM, HEADER, PREFIX, data_frames, frame
from tests.benchmark.relay import start_relay
from tests.support.sim import ca_file, server_tls

HEADERS, RST_STREAM, SETTINGS, PING, WINDOW_UPDATE = 1, 3, 4, 6, 8
ACK, END_HEADERS = 1, 4
MAX_CONCURRENT_STREAMS, INITIAL_WINDOW_SIZE = 3, 4
PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
DEFAULT_WINDOW = 65_535
WINDOW = 1 << 20
STREAMS = 100
OK = b"\x88\x0f\x10\x19application/connect+proto"  # HPACK for status 200 and a content type.


class Stream:
    def __init__(self, connection, number):
        self.number = number
        self.window = connection.initial_window
        self.unacknowledged = 0
        self._connection = connection
        self._buffer = bytearray()
        self._inbox = asyncio.Queue()
        self.task = asyncio.create_task(self._play())

    def feed(self, data):
        buffer = self._buffer
        buffer += data
        while len(buffer) >= PREFIX.size and len(buffer) >= (end := PREFIX.size + PREFIX.unpack_from(buffer)[1]):
            self._inbox.put_nowait(pb.AgentClientMessage.FromString(bytes(memoryview(buffer)[PREFIX.size : end])))
            del buffer[:end]

    async def receive(self, kind):
        while not (message := await self._inbox.get()).HasField(kind):
            pass
        return getattr(message, kind)

    async def send(self, *messages):
        """As few DATA frames as will hold them."""
        await self.send_frames(data_frames(self.number, b"".join(messages)))

    async def send_frames(self, batches):
        """Each batch is its size under flow control, and its frames."""
        connection = self._connection
        for size, frames in batches:
            while size > min(self.window, connection.window):
                connection.blocked.append(opened := asyncio.Event())
                await opened.wait()
            self.window -= size
            connection.window -= size
            connection.transport.write(frames)

    async def _play(self):
        self._connection.transport.write(frame(HEADERS, END_HEADERS, self.number, OK))
        try:
            await plays.play(self)
        except Exception:
            traceback.print_exc()
            ending = b'{"error":{"code":"invalid_argument","message":"the play failed"}}'
        else:
            ending = b"{}"
        await self.send(PREFIX.pack(2, len(ending)), ending)
        self._connection.transport.write(frame(DATA, END_STREAM, self.number))
        del self._connection.streams[self.number]


class Connection(asyncio.Protocol):
    def connection_made(self, transport):
        self.transport = transport
        self.streams = {}
        self.blocked = deque()
        self.window = self.initial_window = DEFAULT_WINDOW
        self._buffer = bytearray()
        self._skip = len(PREFACE)
        self._unacknowledged = 0
        settings = struct.pack(">HIHI", MAX_CONCURRENT_STREAMS, STREAMS, INITIAL_WINDOW_SIZE, WINDOW)
        transport.write(frame(SETTINGS, 0, 0, settings) + _credit(0, WINDOW))

    def connection_lost(self, _):
        for stream in self.streams.values():
            stream.task.cancel()

    def data_received(self, data):
        buffer, offset = self._buffer, self._skip
        buffer += data
        while len(buffer) - offset >= HEADER.size:
            word, flags, number = HEADER.unpack_from(buffer, offset)
            if (end := offset + HEADER.size + (word >> 8)) > len(buffer):
                break
            self._handle(word & 0xFF, flags, number, buffer[offset + HEADER.size : end])
            offset = end
        self._skip = max(offset - len(buffer), 0)
        del buffer[:offset]

    def _handle(self, kind, flags, number, payload):
        stream = self.streams.get(number)
        if kind == DATA:
            self._take(stream, payload)
        elif kind == HEADERS:
            self.streams[number] = Stream(self, number)
        elif kind == RST_STREAM and stream:
            self.streams.pop(number).task.cancel()
        elif kind == PING and not flags & ACK:
            self.transport.write(frame(PING, ACK, 0, payload))
        elif kind == SETTINGS and not flags & ACK:
            self.initial_window = dict(struct.iter_unpack(">HI", payload)).get(INITIAL_WINDOW_SIZE, self.initial_window)
            self.transport.write(frame(SETTINGS, ACK, 0))
        elif kind == WINDOW_UPDATE and (stream or not number):
            (stream or self).window += int.from_bytes(payload)
            while self.blocked:
                self.blocked.popleft().set()

    def _take(self, stream, data):
        self._unacknowledged += len(data)
        if self._unacknowledged > WINDOW // 4:
            self.transport.write(_credit(0, self._unacknowledged))
            self._unacknowledged = 0
        if stream:
            stream.feed(data)
            stream.unacknowledged += len(data)
            if stream.unacknowledged > WINDOW // 4:
                self.transport.write(_credit(stream.number, stream.unacknowledged))
                stream.unacknowledged = 0


class Newcomer(asyncio.Protocol):
    """A connection whose first bytes have yet to show what it speaks."""

    def __init__(self, simulator_port):
        self._simulator_port = simulator_port

    def connection_made(self, transport):
        self._transport = transport

    def data_received(self, data):
        if data.startswith(PREFACE):
            protocol = Connection()
        else:
            protocol = asyncio.StreamReaderProtocol(asyncio.StreamReader(), self._pass_on)
        self._transport.set_protocol(protocol)
        protocol.connection_made(self._transport)
        protocol.data_received(data)

    async def _pass_on(self, reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._simulator_port)
        await asyncio.gather(_copy(reader, far_writer), _copy(far_reader, writer))


async def _copy(reader, writer):
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        while data := await reader.read(1 << 16):
            writer.write(data)


def _credit(number, size):
    return frame(WINDOW_UPDATE, 0, number, size.to_bytes(4))


async def serve(sim, folder, round_trip):
    """With a round trip, Runs come over TLS and through the relay. Ends when its input does."""
    tls = server_tls() if round_trip else None
    newcomer = partial(Newcomer, urlsplit(sim.url).port)
    server = await asyncio.get_running_loop().create_server(newcomer, "127.0.0.1", 0, ssl=tls, backlog=4096)
    port = server.sockets[0].getsockname()[1]
    url = f"https://127.0.0.1:{start_relay(port, round_trip)}" if round_trip else f"http://127.0.0.1:{port}"
    sim.server_config["agentUrlConfig"] = {"agentUrl": url, "agentnUrl": url}
    secrets = {"token": sim.token, "key": sim.auth.api_key(), "ca": str(ca_file(folder))}
    print(json.dumps({"api": sim.url, "agent": url, **secrets}), flush=True)
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    with simulator_thread() as simulator:
        asyncio.run(serve(simulator, Path(sys.argv[1]), float(sys.argv[2])))
