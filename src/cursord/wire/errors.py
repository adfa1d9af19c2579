"""What a refusal from Cursor means.

The Connect code misleads: `resource_exhausted` alone stands for a spent allowance, an outage, a plan that bars the
model and more. So a refusal is classified by its text, else by the enum in its detail, else by the detail's
`isRetryable`, and only then by the code.
"""

import base64
import re
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple, TypeVar
from urllib.parse import unquote

import msgspec
from google.protobuf import json_format
from google.protobuf.message import DecodeError, Message

from cursord.api.errors import Code, CursordError, UpstreamError
from cursord.generated.aiserver import ErrorDetails
from cursord.generated.google.rpc.retry_info_pb2 import RetryInfo

MAX_RETRY_AFTER_SECONDS = 30  # A longer wait would look like a hang.
_MAX_QUOTE = 600  # Room for every explanation seen, but not for a page of HTML.


class Case(NamedTuple):
    """One kind of refusal: how to recognise it, and what to tell the user."""

    code: Code
    summary: str
    advice: str
    texts: tuple[str, ...] = ()
    enums: str = ""  # Patterns, without the ERROR_ prefix.
    retry: bool = False


_LATER = "Try again shortly, or pick another model"
_OTHER_MODEL = "Pick another model from `cursord models`"

# The first match wins.
# fmt: off
CASES = (
    Case(Code.NOT_ENTITLED, "Your account may not use the inference channel",
         "Use --channel agent, or remove `channel` under [turns] in config.toml",
         texts=("runinference is not enabled",)),
    Case(Code.WRONG_REGION, "This host does not serve your team's region",
         "Check with `cursord doctor` that HTTP/2 can reach the agent host",
         texts=("this region is not yet available for your team",)),
    Case(Code.MODEL_NOT_IN_REGION, "This model is not offered in your country", _OTHER_MODEL,
         texts=("not supported in your region",),
         enums="UNSUPPORTED_REGION"),
    Case(Code.CONTENT_REFUSED, "The request was refused for its content", "Reword it, or pick another model",
         texts=("refused to serve this request based on the content", "request blocked by")),
    Case(Code.DATA_POLICY, "This model needs your consent to its data policy", "Review it at cursor.com/dashboard",
         texts=("review data policy", "data retention policy")),
    Case(Code.MAX_MODE_REQUIRED, "This model needs Max Mode", "Allow it with --max or @max, or pick another model",
         texts=("max mode required", "max_mode_required", "requires max mode"),
         enums="MAX_MODE_REQUIRED"),
    Case(Code.NOT_SIGNED_IN, "Cursor did not accept your credential", "Run `cursord login`",
         texts=("authentication error",),
         enums="NOT_LOGGED_IN AUTH_TOKEN_EXPIRED AUTH_TOKEN_NOT_FOUND INVALID_AUTH_ID BAD_API_KEY BAD_USER_API_KEY "
               "AGENT_REQUIRES_LOGIN UNAUTHORIZED"),
    Case(Code.UNKNOWN_MODEL, "Cursor does not know this model", _OTHER_MODEL,
         texts=("ai model not found", "unknown model id"),
         enums="BAD_MODEL_NAME"),
    Case(Code.CONTEXT_TOO_LONG, "The conversation is too long for this model", "Compact it, or start a new session",
         texts=("too long", "context length", "too many tokens"),
         enums="CONVERSATION_TOO_LONG MAX_TOKENS"),
    Case(Code.MODEL_NOT_IN_PLAN, "Your plan does not include this model", "Use the model auto, or change your plan",
         texts=("named models unavailable", "free plans can only use", "model unavailable on",
                "is not included in your weekly usage")),
    Case(Code.QUOTA_EXCEEDED, "Your allowance is spent", "See `cursord usage`, or pick another model",
         texts=("usage limit", "budget limit", "quota"),
         enums="RATE_LIMITED_CHANGEABLE USAGE_PRICING_REQUIRED USAGE_PRICING_REQUIRED_CHANGEABLE "
               "FREE_USER_USAGE_LIMIT PRO_USER_USAGE_LIMIT"),
    Case(Code.TOO_MANY_DEVICES, "Your account was used on too many computers", "Wait 24 hours, or use one of those",
         texts=("too many computers",)),
    Case(Code.RATE_LIMITED, "Cursor asks you to slow down", "Wait a minute before the next request", retry=True,
         texts=("rate limit",),
         enums="RATE_LIMITED DEBOUNCED *RATE_LIMIT *RATE_LIMIT_EXCEEDED"),
    Case(Code.OVERLOADED, "The model is busy", _LATER, retry=True,
         texts=("high load", "unable to reach the model provider"),
         enums="RESOURCE_EXHAUSTED"),
    Case(Code.UPSTREAM_FAULT, "Cursor or the model's provider failed", _LATER, retry=True,
         enums="PROVIDER_ERROR OPENAI TIMEOUT NETWORK_ERROR INTERNAL SLOW_POOL EXTENSION_HOST_TIMEOUT"),
    Case(Code.CLIENT_OUTDATED, "Cursor considers this client too old",
         "Update cursord, or set CURSOR_CLIENT_VERSION to a current build of Cursor's CLI",
         enums="OUTDATED_CLIENT"),
    Case(Code.NOT_ENTITLED, "Your account may not use this model", _OTHER_MODEL,
         enums="MODEL_BLOCKED PRO_USER_ONLY NOT_HIGH_ENOUGH_PERMISSIONS MODEL_NO_LONGER_SUPPORTED"),
    Case(Code.BLOCKED, "Cursor has blocked this account", "See cursor.com/dashboard, or ask Cursor's support",
         enums="SUSPICIOUS_USAGE_BLOCKED ACCOUNT_CLOSED"),
    Case(Code.ABORTED, "Cursor cancelled the request", "Send it again if that was not your doing",
         enums="USER_ABORTED_REQUEST"),
)
# fmt: on

_CASE = {case.code: case for case in CASES}
_REFUSED = Case(Code.REFUSED, "Cursor refused the request", "Change the request, or pick another model")
_UNEXPLAINED = Case(Code.REFUSED_WITHOUT_REASON, "Cursor refused the request and gave no reason", _LATER, retry=True)

_BY_CONNECT_CODE = {
    "unauthenticated": _CASE[Code.NOT_SIGNED_IN],
    "not_found": _CASE[Code.UNKNOWN_MODEL],
    "resource_exhausted": _CASE[Code.OVERLOADED],
    "unavailable": _CASE[Code.UPSTREAM_FAULT],
    "internal": _CASE[Code.UPSTREAM_FAULT],
    "deadline_exceeded": _CASE[Code.UPSTREAM_FAULT],
}
_GRPC_CODES = {
    "1": "canceled",
    "2": "unknown",
    "3": "invalid_argument",
    "4": "deadline_exceeded",
    "5": "not_found",
    "7": "permission_denied",
    "8": "resource_exhausted",
    "9": "failed_precondition",
    "12": "unimplemented",
    "13": "internal",
    "14": "unavailable",
    "16": "unauthenticated",
}

_BAD_INPUT_STATUSES = ("400", "413", "415", "422")
_BAD_IMAGE = re.compile(
    r"(unparsable|invalid|unsupported|(not|n't|unable to|failed to) (process|parse|decode|read)( the)?) image"
    r"|image\b.{0,60}(too (large|big)|exceed|invalid|unsupported|not supported|does not match)"
)
_TOO_LARGE = re.compile(r"too[ _](large|big)|exceeds? the max")
_POLICY = re.compile(
    r"polic(y|ies)|safety|moderat|guideline|terms of|blocked|flagged|filter|prohibit|violat|abus|harmful"
)

_SECRET = re.compile(r"eyJ[\w.-]{8,}|crsr_[\w-]+|\b(?:key|cursor)_[0-9A-Za-z]{24,}|(?<=[Bb]earer )[\w.~+/=-]{8,}")
_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def quotable(text: str, secret: str = "") -> str:
    """Cursor's words as one short, printable line, without `secret` or anything shaped like a token."""
    scrubbed = _SECRET.sub("[redacted]", text.replace(secret, "[redacted]") if secret else text)
    return _UNPRINTABLE.sub(" ", scrubbed).strip()[:_MAX_QUOTE]


def interrupted(cause: str) -> UpstreamError:
    return UpstreamError(Code.INTERRUPTED, f"The stream from Cursor broke: {cause}. Try again.", retryable=True)


def ended_early() -> UpstreamError:
    return UpstreamError(Code.INTERRUPTED, "Cursor closed the stream before the turn ended. Try again.", retryable=True)


def blob_missing() -> CursordError:
    message = "Cursor asked for a piece of history that is not stored. Try again."
    return CursordError(Code.BLOB_MISSING, message, retryable=True)


def empty_stream() -> UpstreamError:
    """A host of the wrong region sometimes refuses this way, though a temporary fault looks the same."""
    message = "Cursor closed the stream with no reply, as a host of the wrong region does. Run `cursord doctor`."
    return UpstreamError(Code.WRONG_REGION, message, retryable=True)


def from_end_frame(payload: bytes, secret: str = "") -> UpstreamError | None:
    """The error in a stream's last frame, if it holds one."""
    try:
        error = msgspec.json.decode(payload or b"{}", type=_EndFrame).error
    except (ValueError, RecursionError):
        return interrupted("its last frame was unreadable")
    return None if error is None else _classify(error, secret)


def from_text(connect_code: str, message: str, secret: str = "", status: int | None = None) -> UpstreamError:
    """A refusal that came with no detail."""
    return _classify(_ConnectError(connect_code, message), secret, status)


def from_grpc_status(status: str, message: str, secret: str = "") -> UpstreamError:
    return from_text(_GRPC_CODES.get(status, "unknown"), unquote(message), secret)


def from_status(code: int, message: str, details: list[tuple[str, bytes]]) -> UpstreamError:
    """A gRPC status that came as a message, its details as pairs of type and raw value."""
    encoded = [_Detail(kind, base64.b64encode(value).decode()) for kind, value in details]
    return _classify(_ConnectError(_GRPC_CODES.get(str(code), "unknown"), message, encoded), "")


def from_response(status: int, body: bytes, secret: str = "", *, transient: bool = False) -> UpstreamError:
    """The meaning of a status other than 200. With `transient`, one that has no meaning of its own is retried."""
    try:
        error = msgspec.json.decode(body, type=_ConnectError)
    except (ValueError, RecursionError):
        error = _ConnectError()
    if error.code:
        return _classify(error, secret, status)
    case = _by_status(status, transient)
    message = f"{case.summary} (HTTP {status}). {case.advice}."
    return UpstreamError(
        case.code, message, retryable=case.retry, status=status, blames="the input" if status == 413 else ""
    )


def _by_status(status: int, transient: bool) -> Case:
    if 300 <= status < 400:
        return Case(Code.NETWORK_REFUSED, "The reply was a redirect", "Check for a captive portal or a filtering proxy")
    if status == 464:
        advice = 'Set transport = "http1" under [network] in config.toml'
        return Case(Code.NETWORK_REFUSED, "Something on the way to Cursor turns HTTP/2 into HTTP/1.1", advice)
    if status == 401:
        return _CASE[Code.NOT_SIGNED_IN]
    if status == 429:
        return _CASE[Code.RATE_LIMITED]
    if status >= 500 or (transient and status not in (400, 403)):
        return _CASE[Code.UPSTREAM_FAULT]
    return _REFUSED


class _Detail(msgspec.Struct):
    type: str | None = None
    value: Any = None
    debug: Any = None


class _ConnectError(msgspec.Struct):
    code: str = ""
    message: str | None = None
    details: list[_Detail] | None = None


class _EndFrame(msgspec.Struct):
    error: _ConnectError | None = None


_M = TypeVar("_M", bound=Message)


def _read(details: list[_Detail], message: _M) -> _M:
    """Fill `message` from whichever of the JSON and binary forms are present and readable."""
    for detail in details:
        if (detail.type or ErrorDetails.DESCRIPTOR.full_name).endswith(message.DESCRIPTOR.full_name):
            with suppress(json_format.ParseError, TypeError):
                json_format.ParseDict(detail.debug, message, ignore_unknown_fields=True)
            with suppress(DecodeError, ValueError, TypeError):
                message.MergeFromString(base64.urlsafe_b64decode(detail.value + "=="))
    return message


def _enum_name(found: ErrorDetails, details: list[_Detail]) -> str:
    if found.error and found.error in ErrorDetails.Error.values():
        return ErrorDetails.Error.Name(found.error).removeprefix("ERROR_")
    # A value newer than our schema has a name only in the JSON form.
    names = (detail.debug.get("error") for detail in details if isinstance(detail.debug, dict))
    return next((name.removeprefix("ERROR_") for name in names if isinstance(name, str)), "")


def _match(text: str, enum: str) -> Case | None:
    if enum == "TIMEOUT":  # "Took too long" is not about the context.
        text = text.replace("too long", "")
    by_text = (case for case in CASES if any(phrase in text for phrase in case.texts))
    by_enum = (case for case in CASES if any(fnmatchcase(enum, pattern) for pattern in case.enums.split()))
    return next(by_text, None) or next(by_enum, None)


def _classify(error: _ConnectError, secret: str, status: int | None = None) -> UpstreamError:
    details = error.details or []
    found = _read(details, ErrorDetails())
    said = found.details
    enum = _enum_name(found, details)
    message = "" if error.message == "Error" else error.message or ""
    verdict = said.is_retryable if said.HasField("is_retryable") else None

    text = f"{said.title}\n{said.detail}\n{message}".lower()
    case = _match(text, enum)
    if case is None and verdict is not None:
        case = _CASE[Code.UPSTREAM_FAULT] if verdict else _REFUSED
    elif case is None and error.code == "resource_exhausted" and not (enum or said.title or said.detail):
        case = _UNEXPLAINED
    elif case is None:
        case = _BY_CONNECT_CODE.get(error.code) or _by_status(status or 200, transient=False)

    provider_status = said.additional_info.get("providerStatusCode", "")
    if case.retry and provider_status.startswith("4") and provider_status != "429":
        case = _REFUSED._replace(summary="The model's provider rejected the request")
    elif case.code is Code.UPSTREAM_FAULT and _BAD_IMAGE.search(text):  # Cursor says `internal`, but a retry fails too.
        case = _REFUSED
    elif case.retry and verdict is False:
        case = case._replace(retry=False, advice=_OTHER_MODEL)

    explanation = ": ".join(filter(None, (said.title, said.detail))) or message or enum or error.code
    quote = quotable(explanation, secret)
    quoted = f" (Cursor says: {quote})" if quote and case is not _UNEXPLAINED else ""
    delay = _read(details, RetryInfo()).retry_delay.ToMilliseconds() / 1000
    return UpstreamError(
        case.code,
        f"{case.summary}{quoted}. {case.advice}.",
        retryable=case.retry,
        retry_after=min(delay, MAX_RETRY_AFTER_SECONDS) if delay > 0 else None,
        status=status,
        blames=_blame(case, text, bad_input=error.code == "invalid_argument" or provider_status in _BAD_INPUT_STATUSES),
    )


def _blame(case: Case, text: str, *, bad_input: bool) -> Literal["", "an image", "the input"]:
    if case.code not in (Code.REFUSED, Code.CONTEXT_TOO_LONG) or _POLICY.search(text):
        return ""
    if _BAD_IMAGE.search(text):
        return "an image"
    return "the input" if bad_input or case.code is Code.CONTEXT_TOO_LONG or _TOO_LARGE.search(text) else ""
