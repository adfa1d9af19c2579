"""A bare JSON-RPC client, which shows exactly what the daemon sends."""

import itertools
import json
import socket
from collections import deque

import trio


class RpcError(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.number = error["code"]
        self.code = error["data"]["code"]
        self.message = error["data"]["message"]
        self.retryable = error["data"].get("retryable", False)


class RpcClient:
    """For one task at a time. It reads only when asked to."""

    def __init__(self, stream):
        self.stream = stream
        self.events = deque()
        self._replies = {}
        self._lines = deque()
        self._partial = bytearray()
        self._ids = itertools.count(1)

    @classmethod
    async def connect(cls, path):
        return cls(await trio.open_unix_socket(path))

    async def call(self, method, **params):
        """The result, or RpcError."""
        return await self.result(await self.send(method, **params))

    async def send(self, method, **params):
        """Returns the request's id, without waiting for its reply."""
        number = next(self._ids)
        await self.write({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
        return number

    async def result(self, number):
        while number not in self._replies and None not in self._replies:
            await self._sort_next()
        reply = self._replies.pop(number if number in self._replies else None)
        if "error" in reply:
            raise RpcError(reply["error"])
        return reply["result"]

    async def cancel(self, number):
        await self.call("$/cancelRequest", id=number)

    async def event(self, kind=None):
        """The next event; with `kind`, such as "toolCall", the next of that kind."""
        return (await self.until(kind))[-1]

    async def until(self, kind="turnEnded"):
        """The events up to and including the next of that kind."""
        events = []
        while not events or (kind and kind not in events[-1]):
            while not self.events:
                await self._sort_next()
            events.append(self.events.popleft())
        return events

    async def start(self, text, session="s", **params):
        """Starts a turn and attaches as its tool owner."""
        turn = await self.call("StartTurn", session=session, text=text, **params)
        await self.call("Attach", session=session, afterSeq=turn["seq"] - 1, runTools=True)
        return turn

    async def turn(self, text, session="s", **params):
        """The events of a turn that needs no tools."""
        await self.start(text, session, **params)
        return await self.until("turnEnded")

    async def write(self, message):
        """Bytes as they are; anything else as a line of JSON."""
        await self.stream.send_all(message if isinstance(message, bytes) else json.dumps(message).encode() + b"\n")

    async def read(self):
        """The next message. Raises EOFError once the daemon has hung up."""
        while not self._lines:
            try:
                data = await self.stream.receive_some(1 << 18)
            except trio.BrokenResourceError:
                data = b""
            if not data:
                raise EOFError
            self._partial += data
            if b"\n" in data:
                *lines, self._partial = self._partial.split(b"\n")
                self._lines.extend(lines)
        return json.loads(self._lines.popleft())

    def finish_sending(self):
        self.stream.socket.shutdown(socket.SHUT_WR)

    def close(self):
        self.stream.socket.close()

    async def _sort_next(self):
        message = await self.read()
        if message.get("method") == "event":
            self.events.append(message["params"])
        else:
            self._replies[message["id"]] = message


def answer(events):
    """The text that the events leave standing."""
    kept = []
    for event in events:
        if "retracted" in event:
            kept = [text for text in kept if text["seq"] < event["retracted"]["fromSeq"]]
        elif "text" in event:
            kept.append(event)
    return "".join(event["text"]["text"] for event in kept)
