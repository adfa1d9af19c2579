"""What the routes see of HTTP, whichever version carries it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, urlsplit

import msgspec
import trio

HANGUPS = (trio.BrokenResourceError, trio.ClosedResourceError)


class Connection:
    """One accepted connection, for tests to inspect and to break."""

    def __init__(self, number: int, *, tls: bool, regional: bool) -> None:
        self.number = number
        self.tls = tls
        self.regional = regional
        self.protocol = ""
        self.requests = 0
        self.pings = 0
        self.open = True
        self.mute = False
        """Set it to lose everything in both directions, as a dead route does."""
        self.scope = trio.CancelScope()
        self.goaway: Callable[[], None] = lambda: None
        """Announce that no new stream is taken. Over HTTP/1.1 it does nothing."""

    def drop(self) -> None:
        self.scope.cancel()


@dataclass
class Request:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    connection: Connection
    body: bytes = b""
    status: int | None = None

    @classmethod
    def parse(cls, method: str, target: str, headers: Iterable[tuple[bytes, bytes]], via: Connection) -> "Request":
        url = urlsplit(target)
        via.requests += 1
        named = {name.decode("latin-1"): value.decode("latin-1") for name, value in headers}
        return cls(method, url.path, dict(parse_qsl(url.query)), named, via)

    @property
    def bearer(self) -> str:
        scheme, _, token = self.headers.get("authorization", "").partition(" ")
        return token if scheme == "Bearer" else ""

    def json(self) -> dict[str, Any]:
        return msgspec.json.decode(self.body, type=dict[str, Any])


@dataclass
class Response:
    """A whole reply. A body that is neither bytes nor text is sent as JSON."""

    status: int = 200
    body: Any = b""
    headers: dict[str, str] = field(default_factory=dict)


class Exchange(ABC):
    """One request and its response, both as streams."""

    request: Request
    reset_by_client = False

    @abstractmethod
    async def receive(self) -> bytes:
        """The next piece of the request body; empty at its end."""

    @abstractmethod
    async def respond(self, status: int, headers: dict[str, str]) -> None: ...

    @abstractmethod
    async def send(self, data: bytes) -> None: ...

    @abstractmethod
    async def end(self, trailers: dict[str, str] | None = None) -> None: ...

    @abstractmethod
    async def reset(self, *, refused: bool = False) -> None: ...

    @abstractmethod
    async def drop(self) -> None:
        """Close the connection, after what was already sent."""

    async def read_body(self) -> None:
        pieces = []
        while piece := await self.receive():
            pieces.append(piece)
        self.request.body = b"".join(pieces)

    async def reply(self, response: Response) -> None:
        body = response.body
        kind = "application/proto"
        if isinstance(body, str):
            body = body.encode()
            kind = "text/plain; charset=utf-8"
        elif not isinstance(body, bytes):
            body = json.dumps(body).encode()
            kind = "application/json"
        await self.respond(response.status, {"content-type": kind, "content-length": str(len(body))} | response.headers)
        await self.send(body)
        await self.end()


Handler = Callable[[Exchange], Awaitable[None]]


class Signal:
    """Wakes whoever waits for a condition to become true."""

    def __init__(self) -> None:
        self._waiting = trio.lowlevel.ParkingLot()

    def notify(self) -> None:
        self._waiting.unpark_all()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._waiting.park()
