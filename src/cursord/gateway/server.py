"""The listener, its guards and its routes."""

import contextlib
import hmac
import re
import resource
import socket
import sys
from collections.abc import Sequence
from typing import Any

import structlog
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.config import Config
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext

from cursord.api.errors import Code, CursordError
from cursord.gateway.chat import reading, writing
from cursord.gateway.errors import HttpError, response_for
from cursord.gateway.exchange import HttpExchange
from cursord.gateway.matching import Match, Matcher
from cursord.gateway.prompt import Prompt, prepare
from cursord.gateway.relay import Relay
from cursord.gateway.responding import respond
from cursord.service import Service
from cursord.service.memory import MemoryBudget

log = structlog.get_logger()

# Any other name is a web page's, resolved to this machine. Any port will do, since it may have been forwarded.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
IDLE_SECONDS = 120  # Longer than clients keep a spare connection, so that they are the ones to close it.
INLINE_BYTES = 64 << 10  # A larger body is parsed in a thread, so that other clients' tokens keep flowing.
TOO_MANY_CONNECTIONS = (
    b"HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n"
    b'{"error": {"code": "limit_exceeded", "message": "cursord has too many connections. Close some, and try again."}}'
)


async def serve(
    service: Service, budget: MemoryBudget, sockets: Sequence[socket.socket], key: str, native_tools: bool
) -> None:
    """Serve until cancelled. Turns in progress are then left for the next daemon, and the sockets stay open."""
    async with trio.open_nursery() as nursery:
        matcher = Matcher(service, nursery)
        await matcher.recall_interrupted()
        await _listen(Endpoint(service, budget, matcher, key, native_tools=native_tools), sockets)


async def _listen(endpoint: "Endpoint", sockets: Sequence[socket.socket]) -> None:
    config = Config()
    config.keep_alive_timeout = IDLE_SECONDS
    config.keep_alive_max_requests = sys.maxsize
    config.include_server_header = False
    config.errorlog = None
    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)

    async def serve_connection(stream: Any) -> None:
        try:
            # Anyone on the machine can connect. Descriptors go out lowest first, and half are kept for the rest.
            if stream.socket.fileno() >= descriptors // 2:
                await stream.send_all(TOO_MANY_CONNECTIONS)
                return
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_close_when_cancelled, stream)
                await Connection(ASGIWrapper(endpoint), config, WorkerContext(None), {}, stream)
                nursery.cancel_scope.cancel()
        except Exception as error:
            log.warning("HTTP connection failed", error=type(error).__name__)

    listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(sock.dup())) for sock in sockets]
    await trio.serve_listeners(serve_connection, listeners)


async def _close_when_cancelled(stream: trio.SocketStream) -> None:
    """Hypercorn shields its writes, so a client that has stopped reading would keep the daemon from stopping."""
    with contextlib.closing(stream.socket):
        await trio.sleep_forever()


class Connection(TCPServer):
    """Ends when the client closes it. Hypercorn's own would keep the descriptor for all of the idle time."""

    async def _read_data(self) -> None:
        await super()._read_data()
        await self.context.terminated.set()


class Endpoint:
    """The ASGI application. It checks who asks, routes the request, and turns any failure into an error response."""

    def __init__(
        self, service: Service, budget: MemoryBudget, matcher: Matcher, key: str, *, native_tools: bool
    ) -> None:
        self._service = service
        self._budget = budget
        self._matcher = matcher
        self._key = key.encode()
        self._native_tools = native_tools

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        exchange = HttpExchange(scope, receive, send)
        try:
            self._admit(exchange)
            await self._route(exchange)
        except HttpError as error:
            await writing.send_error(exchange, error.response)
        except CursordError as error:
            await writing.send_error(exchange, response_for(error, exchange.headers))
        except Exception as error:
            log.error("HTTP request crashed", exc_info=error)
            message = "cursord hit a bug. Its log has the details; please report it."
            await writing.send_error(exchange, response_for(CursordError(Code.INTERNAL, message), exchange.headers))
        await exchange.close()

    def _admit(self, exchange: HttpExchange) -> None:
        headers = exchange.headers
        if not LOOPBACK_HOST.fullmatch(headers.get("host", "")):
            raise HttpError(403, "foreign_host", "This endpoint serves this machine only. Address it as 127.0.0.1.")
        if "origin" in headers:
            raise HttpError(403, "browser_origin", "This endpoint does not serve web pages. Call it from a program.")
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if not (hmac.compare_digest(key.strip().encode("latin-1"), self._key) and scheme.lower() == "bearer"):
            message = "The key is missing or wrong. Send the one that `cursord setup` prints, as a Bearer token."
            raise HttpError(401, "invalid_api_key", message)

    async def _route(self, exchange: HttpExchange) -> None:
        match exchange.method, exchange.path.strip("/").split("/", 2):
            case "POST", ["v1", "chat", "completions"]:
                await self._complete(exchange)
            case "GET", ["v1", "models"]:
                await exchange.send_json(200, {"object": "list", "data": await self._models()})
            case "GET", ["v1", "models", name]:
                found = [model for model in await self._models() if model["id"] == name]
                if not found:
                    raise HttpError(404, "model_not_found", "There is no such model. GET /v1/models lists them.")
                await exchange.send_json(200, found[0])
            case _:
                raise HttpError(404, "unknown_url", "This endpoint has POST /v1/chat/completions and GET /v1/models.")

    async def _models(self) -> list[dict[str, Any]]:
        return writing.models(await self._service.list_models({}))

    async def _complete(self, exchange: HttpExchange) -> None:
        try:
            match, options = await self._match(exchange)
        finally:
            self._budget.release(exchange)
        await respond(self._matcher, match, Relay(self._service, match), writing.CompletionWriter(exchange, options))

    async def _match(self, exchange: HttpExchange) -> tuple[Match, reading.ResponseOptions]:
        """The body and the history are let go when this returns, since the answer may take minutes."""

        def read(data: bytes) -> tuple[Prompt, reading.ResponseOptions]:
            request, options = reading.read(exchange.headers, data)
            return prepare(request, native_tools=self._native_tools), options

        arrived = trio.current_time()
        data = await exchange.body(self._budget)
        prompt, options = read(data) if len(data) < INLINE_BYTES else await trio.to_thread.run_sync(read, data)
        del data
        await prompt.requirements.check()
        return await self._matcher.match(prompt, arrived), options
