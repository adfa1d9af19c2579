import base64
import json
import re

import pytest
from google.protobuf import json_format
from hypothesis import given
from hypothesis import strategies as st

from cursord.api.errors import Code
from cursord.generated.aiserver import ErrorDetails
from cursord.wire.errors import from_end_frame, from_grpc_status, from_response, from_status

SPENT = "resource_exhausted"


def classify(code, *details, message="Error", secret=""):
    body = {"error": {"code": code, "message": message, "details": details}}
    return from_end_frame(json.dumps(body).encode(), secret)


def detail(enum="", title="", form="both", **rest):
    debug = {"error": f"ERROR_{enum or 'UNSPECIFIED'}", "details": {"title": title, **rest}}
    found = {"type": "aiserver.v1.ErrorDetails"}
    if form != "value":
        found["debug"] = debug
    if form != "debug":
        binary = json_format.ParseDict(debug, ErrorDetails()).SerializeToString()
        found["value"] = base64.b64encode(binary).decode().rstrip("=")
    return found


@pytest.mark.parametrize("kind", ["aiserver.v1.ErrorDetails", "type.googleapis.com/aiserver.v1.ErrorDetails", None])
def test_vector(kind):
    error = classify(SPENT, {"type": kind, "value": "CDISGQoJU2xvdyBkb3duEgpUcnkgbGF0ZXIuIAEYAQ"})
    assert (error.code, error.retryable) == (Code.RATE_LIMITED, True)
    assert "Slow down: Try later." in error.message


@pytest.mark.parametrize(
    ("hint", "seconds"),
    [({"value": "CgIIAw"}, 3), ({"debug": {"retryDelay": "3s"}}, 3), ({"debug": {"retryDelay": "900s"}}, 30)],
)
def test_the_servers_delay(hint, seconds):
    assert classify("unavailable", {"type": "google.rpc.RetryInfo", **hint}).retry_after == seconds


TABLE = [
    ("permission_denied", "", "RunInference is not enabled for this account", Code.NOT_ENTITLED, False),
    ("unauthenticated", "UNAUTHORIZED", "This region is not yet available for your team", Code.WRONG_REGION, False),
    (SPENT, "UNSUPPORTED_REGION", "Sorry", Code.MODEL_NOT_IN_REGION, False),
    ("unauthenticated", "", "Refused to serve this request based on the content", Code.CONTENT_REFUSED, False),
    ("invalid_argument", "OPENAI", "Request blocked by the provider", Code.CONTENT_REFUSED, False),
    ("permission_denied", "", "Review Data Policy", Code.DATA_POLICY, False),
    ("failed_precondition", "MAX_MODE_REQUIRED", "Sorry", Code.MAX_MODE_REQUIRED, False),
    ("unauthenticated", "AUTH_TOKEN_EXPIRED", "Sorry", Code.NOT_SIGNED_IN, False),
    ("not_found", "BAD_MODEL_NAME", "AI Model Not Found", Code.UNKNOWN_MODEL, False),
    (SPENT, "", "Your prompt is too long", Code.CONTEXT_TOO_LONG, False),
    (SPENT, "TIMEOUT", "That took too long", Code.UPSTREAM_FAULT, True),
    (SPENT, "RATE_LIMITED_CHANGEABLE", "Free plans can only use Auto", Code.MODEL_NOT_IN_PLAN, False),
    (SPENT, "RATE_LIMITED_CHANGEABLE", "Sorry", Code.QUOTA_EXCEEDED, False),
    (SPENT, "RATE_LIMITED", "You have hit your usage limit", Code.QUOTA_EXCEEDED, False),
    (SPENT, "CUSTOM_MESSAGE", "Too many computers", Code.TOO_MANY_DEVICES, False),
    (SPENT, "API_KEY_RATE_LIMIT", "Sorry", Code.RATE_LIMITED, True),
    (SPENT, "PRO_USER_RATE_LIMIT_EXCEEDED", "Sorry", Code.RATE_LIMITED, True),
    (SPENT, "RESOURCE_EXHAUSTED", "Sorry", Code.OVERLOADED, True),
    ("unavailable", "", "High Load", Code.OVERLOADED, True),
    (SPENT, "PROVIDER_ERROR", "Sorry", Code.UPSTREAM_FAULT, True),
    (SPENT, "OUTDATED_CLIENT", "Sorry", Code.CLIENT_OUTDATED, False),
    (SPENT, "MODEL_BLOCKED", "Sorry", Code.NOT_ENTITLED, False),
    (SPENT, "ACCOUNT_CLOSED", "Sorry", Code.BLOCKED, False),
    ("canceled", "USER_ABORTED_REQUEST", "Sorry", Code.ABORTED, False),
    ("permission_denied", "CUSTOM", "Your trial has expired", Code.REFUSED, False),
]


@pytest.mark.parametrize("form", ["debug", "value", "both"])
def test_f39_the_detail_decides_and_is_shown(form):
    for connect_code, enum, title, code, retryable in TABLE:
        error = classify(connect_code, detail(enum, title, form))
        assert (error.code, error.retryable, title in error.message) == (code, retryable, True), (enum, title)


@pytest.mark.parametrize(
    ("said", "retryable"),
    [
        (detail("RESOURCE_EXHAUSTED", isRetryable=False), False),
        (detail("CUSTOM", isRetryable=False), False),
        (detail("CUSTOM", isRetryable=True), True),
        (detail("FREE_USER_USAGE_LIMIT", isRetryable=True), False),
        (detail("PROVIDER_ERROR", additionalInfo={"providerStatusCode": "400"}), False),
        (detail("PROVIDER_ERROR", additionalInfo={"providerStatusCode": "429"}), True),
        (detail("PROVIDER_ERROR", additionalInfo={"providerStatusCode": "503"}), True),
    ],
)
def test_f39_only_what_is_transient_and_not_marked_final_is_retried(said, retryable):
    assert classify(SPENT, said).retryable is retryable


@pytest.mark.parametrize(
    ("connect_code", "code", "retryable"),
    [
        ("unauthenticated", Code.NOT_SIGNED_IN, False),
        ("not_found", Code.UNKNOWN_MODEL, False),
        (SPENT, Code.REFUSED_WITHOUT_REASON, True),
        ("unavailable", Code.UPSTREAM_FAULT, True),
        ("internal", Code.UPSTREAM_FAULT, True),
        ("permission_denied", Code.REFUSED, False),
        ("invalid_argument", Code.REFUSED, False),
    ],
)
def test_with_no_detail_the_code_decides(connect_code, code, retryable):
    error = classify(connect_code)
    assert (error.code, error.retryable) == (code, retryable)


def test_either_form_stands_in_for_an_unreadable_or_newer_one():
    good = detail("ACCOUNT_CLOSED")
    assert classify(SPENT, good | {"value": "/////"}).code is Code.BLOCKED
    assert classify(SPENT, good | {"debug": "nonsense"}).code is Code.BLOCKED
    assert classify(SPENT, {"debug": {"error": "ERROR_NEW_RATE_LIMIT", "novel": 1}}).code is Code.RATE_LIMITED


@pytest.mark.parametrize(
    ("status", "code", "code_on_http1"),
    [
        (302, Code.NETWORK_REFUSED, Code.NETWORK_REFUSED),
        (400, Code.REFUSED, Code.REFUSED),
        (401, Code.NOT_SIGNED_IN, Code.NOT_SIGNED_IN),
        (403, Code.REFUSED, Code.REFUSED),
        (404, Code.REFUSED, Code.UPSTREAM_FAULT),
        (429, Code.RATE_LIMITED, Code.RATE_LIMITED),
        (464, Code.NETWORK_REFUSED, Code.NETWORK_REFUSED),
        (502, Code.UPSTREAM_FAULT, Code.UPSTREAM_FAULT),
    ],
)
def test_a_bare_status(status, code, code_on_http1):
    error = from_response(status, b"<html>")
    assert error.code == code
    assert error.status == status
    assert f"HTTP {status}" in error.message
    assert from_response(status, b"", transient=True).code is code_on_http1


def test_grpc_status():
    error = from_grpc_status("8", "Too%20many%20computers")
    assert error.code == Code.TOO_MANY_DEVICES
    assert "Too many computers" in error.message
    assert from_grpc_status("14", "").retryable


def test_a_status_with_a_raw_detail():
    raw = ErrorDetails(error=ErrorDetails.ERROR_PRO_USER_USAGE_LIMIT).SerializeToString()
    assert from_status(8, "Error", [("aiserver.v1.ErrorDetails", raw)]).code is Code.QUOTA_EXCEEDED
    assert from_status(16, "", []).code is Code.NOT_SIGNED_IN


def test_an_echoed_secret_or_an_escape_never_reaches_the_message():
    echo = "got opaque-one, Bearer opaque-two, crsr_abc123 and eyJhbGciOi.eyJzdWIi.c2ln\n\x1b[2J" + "x" * 5000
    message = classify("internal", message=echo, secret="opaque-one").message
    assert not re.search(r"opaque|abc123|eyJ|c2ln|\n|\x1b", message)
    assert len(message) < 800


KEYS = st.sampled_from(["error", "details", "title", "isRetryable", "additionalInfo", "retryDelay"])
LEAVES = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text()
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=6)


@pytest.mark.filterwarnings("ignore:Bool value")
@given(st.sampled_from([None, "google.rpc.RetryInfo"]), JSON, JSON)
def test_any_detail_gives_a_one_line_error(kind, value, debug):
    assert len(classify(SPENT, {"type": kind, "value": value, "debug": debug}).message.splitlines()) == 1
