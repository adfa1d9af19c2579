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
from cursord.gateway.bridge import Bridge
from cursord.gateway.chat import reading, writing
from cursord.gateway.errors import Refusal, fault_of
from cursord.gateway.exchange import Exchange
from cursord.gateway.prompt import Prompt, prepare
from cursord.service import Service

log = structlog.get_logger()

# Any other name is a web page's, resolved to this machine. The port is free, for forwarded ones.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?", re.IGNORECASE)
IDLE_SECONDS = 120  # Longer than clients keep a spare connection, so that they are the ones to close it.
QUICK_BODY = 64 << 10  # A larger one is read in a thread, so that other clients' tokens keep flowing.
CROWDED = (
    b"HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\nconnection: close\r\n\r\n"
    b'{"error": {"code": "limit_exceeded", "message": "cursord has too many connections. Close some, and try again."}}'
)


async def serve(service: Service, sockets: Sequence[socket.socket], key: str, native_tools: bool) -> None:
    """Serve until cancelled. Turns in progress are then left for the next daemon, and the sockets stay open."""
    endpoint = Endpoint(service, key, native_tools=native_tools)
    await endpoint.bridge.recall()
    config = Config()
    config.keep_alive_timeout, config.keep_alive_max_requests = IDLE_SECONDS, sys.maxsize
    config.include_server_header, config.errorlog = False, None
    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)

    async def converse(stream: Any) -> None:
        try:
            # Anyone on the machine can connect. Descriptors go out lowest first, and half are kept for the rest.
            if stream.socket.fileno() >= descriptors // 2:
                await stream.send_all(CROWDED)
                return
            async with trio.open_nursery() as nursery:
                nursery.start_soon(_close_when_cancelled, stream)
                await Connection(ASGIWrapper(endpoint), config, WorkerContext(None), {}, stream)
                nursery.cancel_scope.cancel()
        except Exception as error:
            log.warning("HTTP connection failed", error=type(error).__name__)

    listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(sock.dup())) for sock in sockets]
    await trio.serve_listeners(converse, listeners)


async def _close_when_cancelled(stream: trio.SocketStream) -> None:
    """Hypercorn shields its writes, so a client that has stopped reading would keep the daemon from stopping."""
    with contextlib.closing(stream.socket):
        await trio.sleep_forever()


class Connection(TCPServer):
    async def _read_data(self) -> None:
        """Hypercorn would keep a connection that the client has closed, and its descriptor, for all the idle time."""
        await super()._read_data()
        await self.context.terminated.set()


class Endpoint:
    def __init__(self, service: Service, key: str, *, native_tools: bool) -> None:
        self.bridge = Bridge(service)
        self._service, self._key, self._native_tools = service, key.encode(), native_tools

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        exchange = Exchange(scope, receive, send)
        try:
            self._admit(exchange)
            await self._route(exchange)
        except Refusal as refusal:
            await writing.refuse(exchange, refusal.fault)
        except CursordError as error:
            await writing.refuse(exchange, fault_of(error, exchange.headers))
        except Exception as error:
            log.error("HTTP request crashed", exc_info=error)
            message = "cursord hit a bug. Its log has the details; please report it."
            await writing.refuse(exchange, fault_of(CursordError(Code.INTERNAL, message), exchange.headers))
        await exchange.close()

    def _admit(self, exchange: Exchange) -> None:
        headers = exchange.headers
        if not LOOPBACK_HOST.fullmatch(headers.get("host", "")):
            raise Refusal(403, "foreign_host", "This endpoint serves this machine only. Address it as 127.0.0.1.")
        if "origin" in headers:
            raise Refusal(403, "browser_origin", "This endpoint does not serve web pages. Call it from a program.")
        scheme, _, key = headers.get("authorization", "").partition(" ")
        if not (hmac.compare_digest(key.strip().encode("latin-1"), self._key) and scheme.lower() == "bearer"):
            message = "The key is missing or wrong. Send the one that `cursord setup` prints, as a Bearer token."
            raise Refusal(401, "invalid_api_key", message)

    async def _route(self, exchange: Exchange) -> None:
        match exchange.method, exchange.path.strip("/").split("/", 2):
            case "POST", ["v1", "chat", "completions"]:
                await self._complete(exchange)
            case "GET", ["v1", "models"]:
                await exchange.send_json(200, {"object": "list", "data": await self._models()})
            case "GET", ["v1", "models", name]:
                if not (found := [model for model in await self._models() if model["id"] == name]):
                    raise Refusal(404, "model_not_found", "There is no such model. GET /v1/models lists them.")
                await exchange.send_json(200, found[0])
            case _:
                raise Refusal(404, "unknown_url", "This endpoint has POST /v1/chat/completions and GET /v1/models.")

    async def _models(self) -> list[dict[str, Any]]:
        return writing.models(await self._service.list_models({}))

    async def _complete(self, exchange: Exchange) -> None:
        def read(data: bytes) -> tuple[Prompt, reading.Form]:
            request, form = reading.read(exchange.headers, data)
            return prepare(request, native_tools=self._native_tools), form

        arrived = trio.current_time()
        data = await exchange.body()
        prompt, form = read(data) if len(data) < QUICK_BODY else await trio.to_thread.run_sync(read, data)
        del data  # The answer may take minutes.
        await self.bridge.answer(prompt, writing.Completion(exchange, form), arrived)
