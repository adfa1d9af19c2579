"""The fetch tool."""

import base64
import re
import ssl
import time

import httpx
import truststore

from cursord import __version__
from cursord.api.messages import ToolResult
from cursord.client import Job
from cursord.toolbox.failures import ToolError, Withdrawn
from cursord.toolbox.permissions import Permissions

MAX_BYTES = 5 << 20
MAX_REDIRECTS = 10
SECONDS = 30  # For each request's whole body, and for any one wait.
_TEXTUAL = re.compile(r"^text/|json|xml|javascript|yaml|^$")


def fetch(url: str, permissions: Permissions, job: Job) -> ToolResult:
    # Uncompressed, so that the size limit holds before anything is inflated.
    headers = {"user-agent": f"cursord/{__version__}", "accept-encoding": "identity"}
    try:
        with httpx.Client(verify=truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT), timeout=SECONDS) as client:
            address, allowed = httpx.URL(url), None
            for _ in range(MAX_REDIRECTS + 1):
                if address.scheme not in ("http", "https") or not address.host:
                    raise ToolError(f"Only http and https addresses can be fetched, and {address} is neither.")
                if address.host != allowed:  # Leave to visit one host is not leave to go where it points.
                    permissions.to_fetch(str(address), allowed := address.host, job)
                with client.stream("GET", address, headers=headers) as response:
                    if not response.next_request:
                        return _result(response, job)
                    address = response.next_request.url
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise ToolError(f"{url} could not be fetched: {str(error) or type(error).__name__}") from None
    raise ToolError(f"{url} redirects more than {MAX_REDIRECTS} times.")


def _result(response: httpx.Response, job: Job) -> ToolResult:
    body, deadline = bytearray(), time.monotonic() + SECONDS
    for chunk in response.iter_bytes():
        body += chunk
        if job.stopped.is_set():
            raise Withdrawn
        if len(body) > MAX_BYTES or time.monotonic() > deadline:
            raise ToolError(f"The answer takes over {MAX_BYTES >> 20} MiB or {SECONDS} s. Download it in the shell.")
    kind = response.headers.get("content-type", "")
    result: ToolResult = {"download": {"status": response.status_code, "contentType": kind}}
    if _TEXTUAL.search(kind.partition(";")[0].lower()):
        result["text"] = body.decode(response.encoding or "utf-8", "replace")
    else:
        result["download"]["data"] = base64.b64encode(body).decode()
    return result
