"""A server at a URL. The mcp package's transports run on a client that repairs answers and classifies failures."""

import contextlib
import json
import re
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any

import httpx2
from mcp import MCPError
from mcp.client.oauth import AuthorizationRequiredError, OAuthError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client

from cursord.toolbox.mcp import oauth
from cursord.toolbox.mcp.envelopes import MAX_MESSAGE_BYTES, Interrupted, NotReceived, messages_in
from cursord.toolbox.web import HTTP_ERRORS, HttpRoute

CONNECT_SECONDS = 30
END_SESSION_SECONDS = 2  # For ending the session, which the client's exit waits for.
QUOTED = 200  # Characters of an error page.
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
# The specification says 404 for a session that is gone. Many servers say 400 or 200, in words such as these.
NO_SESSION = re.compile(
    r"session[ -]?id|(invalid|unknown|expired|no) session|session (not|expired)|not initiali[sz]ed", re.IGNORECASE
)


class WrongTransport(Interrupted):
    """The address takes no POST, as is the case with a server of the older kind."""


class SignInRequired(NotReceived):
    """The server wants a token, and there is none that it takes or that can be renewed."""


@contextlib.asynccontextmanager
async def http_transport(
    url: str,
    headers: Mapping[str, str],
    auth: httpx2.Auth | None,
    route: HttpRoute,
    on_end: Callable[[], None],
    *,
    sse: bool,
) -> AsyncIterator[Any]:
    """`on_end` is called when the event stream that carries all answers of an `sse` server has ended."""
    client = _Client(headers, auth, route, on_end if sse else None)
    if sse:
        async with sse_client(url, httpx_client_factory=lambda *_, **__: client, max_sse_event_size=None) as streams:
            yield streams
    else:
        async with client, streamable_http_client(url, http_client=client, max_sse_event_size=None) as streams:
            yield streams


class _Client(httpx2.AsyncClient):
    """Turns each HTTP answer into one valid message, and raises NotReceived or Interrupted for a failure."""

    def __init__(
        self,
        headers: Mapping[str, str],
        auth: httpx2.Auth | None,
        route: HttpRoute,
        on_sse_end: Callable[[], None] | None,
    ) -> None:
        super().__init__(
            # A token that was read from a file ends in a newline, and the error for that would quote it.
            headers={name.strip().encode(): value.strip().encode() for name, value in headers.items()},
            auth=auth,
            timeout=httpx2.Timeout(CONNECT_SECONDS, read=None),  # Each request has its own limit.
            **route.client_options(),
        )
        self._route = route
        self._on_sse_end = on_sse_end

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        if request.method == "DELETE":
            request.extensions["timeout"] = httpx2.Timeout(END_SESSION_SECONDS).as_dict()
        try:
            response = await super().send(request, **options)
            if response.is_success and "text/event-stream" in response.headers.get("content-type", "").lower():
                return _with_body(response, "text/event-stream", self._events(response))
            if response.has_redirect_location or (request.method != "POST" and not self._on_sse_end):
                return response
            sent = json.loads(await request.aread() or "{}")
            return self._checked(sent, response, await _body(response))
        except AuthorizationRequiredError:
            raise SignInRequired("It needs a sign-in.") from None
        except OAuthError as error:
            raise NotReceived(f"Its sign-in could not be used. {oauth.explain(error, self._route)}") from None
        except MCPError:  # How the package's OAuth reports a 404 from a server of the older kind.
            raise NotReceived("It answered with HTTP 404.") from None
        except httpx2.LocalProtocolError:
            raise NotReceived("One of its `headers` has a character that HTTP does not allow.") from None
        except HTTP_ERRORS as error:
            kind = NotReceived if isinstance(error, _NEVER_SENT) else Interrupted
            raise kind(self._route.explain(error)) from None

    def _checked(self, sent: dict[str, Any], response: httpx2.Response, body: bytes) -> httpx2.Response:
        """The answer to a request as one valid message, whatever type and id the server gave it."""
        if response.is_success and sent and (self._on_sse_end or not {"id", "method"} <= set(sent)):
            return _with_body(response, "application/json", b"")
        answer = next((message for message in messages_in(body) if "method" not in message), None)
        words = answer["error"]["message"] if answer and "error" in answer else body[:QUOTED].decode(errors="replace")
        status = response.status_code
        reason = " ".join(words.split())[:QUOTED] or response.reason_phrase
        said = f"It answered with HTTP {status}: {reason}".rstrip(".")
        in_session = self._on_sse_end or "mcp-session-id" in response.request.headers
        was_read = answer is not None and answer["id"] == sent.get("id")
        if status in (401, 403):
            raise NotReceived(f"{said}. Check the token in its `headers`, or sign in with `cursord mcp login`.")
        if in_session and (status == 404 or (status == 400 and not was_read and NO_SESSION.search(words))):
            raise NotReceived(f"{said}.")
        if answer and status < 500 and not self._on_sse_end:
            return _with_body(response, "application/json", _encoded({**answer, "id": sent.get("id")}))
        raise (WrongTransport if status in (404, 405) else Interrupted)(f"{said}.")

    async def _events(self, response: httpx2.Response) -> AsyncIterator[bytes]:
        try:
            async for event in httpx2.EventSource(response, max_event_size=MAX_MESSAGE_BYTES):
                head = f"event: {event.event}\nid: {event.id}\nretry: {event.retry or ''}\ndata: ".encode()
                data = event.data.encode()
                # An empty event still carries the id by which a broken stream is resumed.
                for payload in [*map(_encoded, messages_in(data))] or [b"" if event.event == "message" else data]:
                    yield head + payload + b"\n\n"
        finally:
            if self._on_sse_end:
                self._on_sse_end()


class _Body(httpx2.AsyncByteStream):
    """Other content for a response, which is closed along with it."""

    def __init__(self, original: httpx2.Response, chunks: AsyncIterator[bytes]) -> None:
        self._original = original
        self._chunks = chunks

    def __aiter__(self) -> AsyncIterator[bytes]:
        return self._chunks

    async def aclose(self) -> None:
        await self._original.aclose()


async def _body(response: httpx2.Response) -> bytes:
    body = bytearray()
    async with contextlib.aclosing(response):
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_MESSAGE_BYTES:
                raise Interrupted(f"Its answer is over {MAX_MESSAGE_BYTES >> 20} MiB.")
    return bytes(body)


def _with_body(response: httpx2.Response, kind: str, body: bytes | AsyncIterator[bytes]) -> httpx2.Response:
    headers = {name: value for name, value in response.headers.items() if name.startswith("mcp-")}
    stream = httpx2.ByteStream(body) if isinstance(body, bytes) else _Body(response, body)
    return httpx2.Response(200, headers={**headers, "content-type": kind}, stream=stream, request=response.request)


def _encoded(message: dict[str, Any]) -> bytes:
    return json.dumps(message).encode()
