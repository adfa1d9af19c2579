"""What a failure in the SDK means. It keeps Cursor's error codes to itself, so mostly there is only text to go by."""

import re
from http import HTTPStatus

import msgspec

from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.wire import errors

_CONNECT_CODE = re.compile(r"(?:\[(\w+)\] )?(.*)", re.DOTALL)
_OFFLINE = re.compile(r"Network request failed|fetch failed|\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(NET|HOST)UNREACH)\b")
_BROKEN = re.compile(
    r"NGHTTP2_|http/2 stream closed|protocol error|parse binary|Stream ended without|socket hang up|Premature close"
    r"|\b(ECONNRESET|EPIPE|ETIMEDOUT|GOAWAY)\b|[Ss]ession (closed|has been destroyed)|pending stream has been canceled"
)
_TRANSPORT_CODES = ("unknown", "aborted", "canceled")  # From Cursor itself, these come with the bare text "Error".
_RATE_LIMITED = re.compile(r"slow down|too many requests", re.IGNORECASE)
_CERTIFICATE = re.compile(r"self.signed certificate|unable to (verify|get local issuer)|certificate has expired")


class Failure(msgspec.Struct, frozen=True, rename="camel"):
    """An exception of the SDK's, or the error of a run, which has at most a message and a code."""

    message: str = ""
    name: str = ""
    code: str = ""
    status: int | None = None
    is_retryable: bool = False


def classify(failure: Failure) -> CursordError:
    parts = _CONNECT_CODE.fullmatch(failure.message)
    assert parts is not None
    connect_code, text = parts.groups("")
    quote = errors.quotable(text)[:200].rstrip(".")
    if failure.code == "connection_stalled":
        return UpstreamError(Code.STALLED, "The stream from Cursor went silent. Try again.", retryable=True)
    if _CERTIFICATE.search(text):
        advice = "If a proxy inspects traffic here, add its certificate to ca_files under [network] in config.toml."
        return UpstreamError(Code.NETWORK_REFUSED, f"Cursor's SDK does not trust the server ({quote}). {advice}")
    if _OFFLINE.search(text):
        message = f"Cursor's SDK cannot reach Cursor ({quote}). Check the network."
        return UpstreamError(Code.OFFLINE, message, retryable=True)
    if _BROKEN.search(text) or (connect_code in _TRANSPORT_CODES and text != "Error" and not failure.status):
        return errors.interrupted(quote)
    if _RATE_LIMITED.search(text):
        return errors.from_text(connect_code, text, status=HTTPStatus.TOO_MANY_REQUESTS)
    if failure.name == "AuthenticationError":
        connect_code = "unauthenticated"
    elif text.startswith("Cannot use this model"):
        connect_code = "not_found"
        text = text.partition(". ")[0]
    elif failure.is_retryable and not failure.status:
        connect_code = "unavailable"
    return errors.from_text(connect_code, text, status=failure.status)
