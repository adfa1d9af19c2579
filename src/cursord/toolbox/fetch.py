"""The fetch tool."""

import base64
import re
import time
from http.cookiejar import CookieJar

import httpx2
from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

from cursord import __version__
from cursord.api.errors import CursordError
from cursord.api.messages import ToolResult
from cursord.client import Job
from cursord.config.network import NetworkConfig
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.permissions import Permissions
from cursord.toolbox.web import HTTP_ERRORS, HttpRoute

MAX_BYTES = 5 << 20
MAX_REDIRECTS = 10
SECONDS = 30  # For each request's whole body, and for any one wait.
_MARKUP = re.compile(r"html|[/+]xml$|^$")
# The MIME Sniffing standard's "binary data bytes", and the signature of the one common format that may have none.
_BINARY = re.compile(r"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]|^%PDF")
_SNIFFED = 1445


def fetch(url: str, network: NetworkConfig, permissions: Permissions, job: Job) -> ToolResult:
    headers = {"user-agent": f"cursord/{__version__}"}
    cookies = CookieJar()  # Some sites set one and redirect, until it comes back.
    route = allowed_host = None
    try:
        address = httpx2.URL(url.strip())
        for _ in range(MAX_REDIRECTS + 1):
            route = HttpRoute(address, network)
            if address.host != allowed_host:  # Ask permission again when a redirect changes the host.
                permissions.to_fetch(str(address), address.host, job)
                allowed_host = address.host
            job.under_way = True
            with (
                httpx2.Client(cookies=cookies, timeout=SECONDS, **route.client_options()) as client,
                client.stream("GET", address, headers=headers) as response,
            ):
                if not response.has_redirect_location:
                    return _result(response, _body(response, job))
                if not response.next_request:
                    location = response.headers["location"]
                    raise ToolError(f"{url} could not be fetched. It redirects to {location}, which is not HTTP.")
                address = response.next_request.url
    except CursordError as error:
        raise ToolError(f"{url} could not be fetched. {error}") from None
    except HTTP_ERRORS as error:
        reason = route.explain(error) if route else f"It is not a valid address: {error}"
        raise ToolError(f"{url} could not be fetched. {reason}") from None
    raise ToolError(f"{url} redirects more than {MAX_REDIRECTS} times.")


def _body(response: httpx2.Response, job: Job) -> bytes:
    """httpx2 inflates a little at a time, so the size limit holds for a compressed answer too."""
    body = bytearray()
    deadline = time.monotonic() + SECONDS
    for chunk in response.iter_bytes():
        body += chunk
        if job.stopped.is_set():
            raise Withdrawn
        if len(body) > MAX_BYTES or time.monotonic() > deadline:
            raise ToolError(f"The answer takes over {MAX_BYTES >> 20} MiB or {SECONDS} s. Download it in the shell.")
    return bytes(body)


def _result(response: httpx2.Response, body: bytes) -> ToolResult:
    content_type = response.headers.get("content-type", "")
    kind = content_type.partition(";")[0].strip().lower()
    result: ToolResult = {"download": {"status": response.status_code, "contentType": content_type}}
    if not (_MARKUP.search(kind) or http_content_type_encoding(content_type)) and html_body_declared_encoding(body):
        content_type = "; charset=utf-8"  # A <meta> tag that is quoted in JSON or plain text says nothing about it.
    _, text = html_to_unicode(content_type, body)
    if _BINARY.search(text[:_SNIFFED]) and ("\0" in text or not kind.startswith("text/")):
        text = f"[This is {len(body)} bytes of {kind or 'binary data'}, not text. Download it in the shell.]"
        result["download"]["data"] = base64.b64encode(body).decode()
    result["text"] = text
    return result
