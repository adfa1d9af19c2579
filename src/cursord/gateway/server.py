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
from cursord.gateway.chat import ChatCompletions
from cursord.gateway.dialect import Dialect, Encoder
from cursord.gateway.errors import HttpError
from cursord.gateway.exchange import HttpExchange
from cursord.gateway.matching import Match, Matcher
from cursord.gateway.messages import Messages
from cursord.gateway.prompt import Prompt, prepare
from cursord.gateway.relay import Relay
from cursord.gateway.responding import respond
from cursord.gateway.responses import Responses, not_stored
from cursord.gateway.writer import ResponseWriter
from cursord.service import Service
from cursord.service.memory import MemoryBudget

log = structlog.get_logger()

DIALECTS: Sequence[Dialect] = (ChatCompletions(), Messages(), Responses())  # The first is the default.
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
        writer = ResponseWriter(exchange, _dialect_of(exchange))
        try:
            self._admit(exchange)
            await self._route(exchange, writer)
        except HttpError as error:
            await writer.fail(error.response)
        except CursordError as error:
            await writer.fail(error)
        except Exception as error:
            log.error("HTTP request crashed", exc_info=error)
            message = "cursord hit a bug. Its log has the details; please report it."
            await writer.fail(CursordError(Code.INTERNAL, message))
        finally:
            self._budget.release(exchange)
        await exchange.close()

    def _admit(self, exchange: HttpExchange) -> None:
        headers = exchange.headers
        if not LOOPBACK_HOST.fullmatch(headers.get("host", "")):
            raise HttpError(403, "foreign_host", "This endpoint serves this machine only. Address it as 127.0.0.1.")
        if "origin" in headers:
            raise HttpError(403, "browser_origin", "This endpoint does not serve web pages. Call it from a program.")
        # Claude Code fills both headers, and one of them may hold the user's key for Anthropic.
        scheme, _, token = headers.get("authorization", "").partition(" ")
        keys = (token if scheme.lower() == "bearer" else "", headers.get("x-api-key", ""))
        if not any(hmac.compare_digest(key.strip().encode("latin-1"), self._key) for key in keys if key):
            advice = "Send the one that `cursord setup` prints, as a Bearer token or in x-api-key."
            raise HttpError(401, "invalid_api_key", f"The key is missing or wrong. {advice}")

    async def _route(self, exchange: HttpExchange, writer: ResponseWriter) -> None:
        dialect = writer.dialect
        match exchange.method, exchange.path.strip("/").split("/", 2):
            case "POST", _ if exchange.path.strip("/") == dialect.path.strip("/"):
                await self._answer(writer)
            case "POST", ["v1", "messages", "count_tokens"]:
                await exchange.send_json(200, await self._count(exchange, dialect))
            case "POST", ["v1", "responses", "input_tokens"]:
                await exchange.send_json(
                    200, {"object": "response.input_tokens"} | await self._count(exchange, dialect)
                )
            case "GET", ["v1", "models"]:
                await exchange.send_json(200, dialect.models(await self._service.list_models({})))
            case "GET", ["v1", "models", name]:
                listed = await self._service.list_models({})
                found = [model for model in listed.get("models", []) if model["name"] == name]
                if not found:
                    raise HttpError(404, "model_not_found", "There is no such model. GET /v1/models lists them.")
                await exchange.send_json(200, dialect.model(found[0], listed))
            case _, ["v1", "responses", _] | ["v1", "conversations", *_]:
                raise not_stored()
            case _:
                raise _unknown_url(exchange)

    async def _count(self, exchange: HttpExchange, dialect: Dialect) -> dict[str, object]:
        prompt, _ = await self._read(exchange, dialect)
        return {"input_tokens": prompt.estimated_tokens, "x_estimated": True}

    async def _answer(self, writer: ResponseWriter) -> None:
        match = await self._match(writer)
        self._budget.release(writer.exchange)
        try:
            await respond(self._matcher, match, Relay(self._service, match), writer)
        finally:
            match.response_ended.set()

    async def _match(self, writer: ResponseWriter) -> Match:
        """The body and the history are let go when this returns, since the answer may take minutes."""
        arrived = trio.current_time()
        prompt, encoder = await self._read(writer.exchange, writer.dialect)
        writer.expect(encoder, streams=prompt.streams)
        await prompt.requirements.check()
        if prompt.host.always_names_effort and not await self._leaves_effort_open(prompt.settings["model"]):
            prompt = prompt.without_effort()
        return await self._matcher.match(prompt, arrived)

    async def _leaves_effort_open(self, name: str) -> bool:
        """Whether this is the bare name of a model with effort levels. A slug or a suffix is a whole choice."""
        try:
            listed = await self._service.list_models({"model": name, "hidden": True})
        except CursordError:  # Starting the turn reports whatever matters of it.
            return False
        return any(name == model["name"] and model.get("efforts") for model in listed.get("models", []))

    async def _read(self, exchange: HttpExchange, dialect: Dialect) -> tuple[Prompt, Encoder]:
        def read(data: bytes) -> tuple[Prompt, Encoder]:
            request, encoder = dialect.read(exchange.headers, data)
            return prepare(request, native_tools=self._native_tools), encoder

        data = await exchange.body(self._budget)
        return read(data) if len(data) < INLINE_BYTES else await trio.to_thread.run_sync(read, data)


def _unknown_url(exchange: HttpExchange) -> HttpError:
    paths = ", ".join(each.path for each in DIALECTS)
    message = (
        f"This endpoint has no {exchange.method} {exchange.path[:200]}, only POST {paths} and GET /v1/models. "
        "The base URL ends in /v1 for OpenAI's clients, and has no path for Anthropic's."
    )
    return HttpError(404, "unknown_url", message)


def _dialect_of(exchange: HttpExchange) -> Dialect:
    """By the path if that tells, and otherwise by the sender."""
    by_path = [dialect for dialect in DIALECTS if exchange.path.startswith(dialect.path)]
    by_sender = [dialect for dialect in DIALECTS if dialect.recognises(exchange.headers, exchange.query)]
    return (by_path or by_sender or DIALECTS)[0]
