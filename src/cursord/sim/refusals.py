"""The errors that Cursor is known to send, and their wire form."""

import base64
from typing import Any, Literal

import msgspec
from google.protobuf.json_format import ParseDict

from cursord.generated import aiserver
from cursord.generated.google.rpc.retry_info_pb2 import RetryInfo
from cursord.sim.http import Response

Form = Literal["both", "debug", "value"]


class Refusal(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A Connect error. With no enum and no title it is bare: it has no detail."""

    code: str
    enum: str = ""
    title: str = ""
    detail: str = ""
    retryable: bool | None = None
    info: dict[str, str] = {}
    retry_after: float | None = None
    message: str = "Error"

    def but(self, **changes: Any) -> "Refusal":
        return msgspec.structs.replace(self, **changes)

    @property
    def grpc_status(self) -> int:
        return GRPC_STATUS.get(self.code, 2)

    def to_response(self, form: Form) -> Response:
        return Response(HTTP_STATUS.get(self.code, 500), self.to_json(form))

    def to_json(self, form: Form = "both") -> dict[str, Any]:
        details = []
        if self.enum or self.title:
            text: dict[str, Any] = {"title": self.title, "detail": self.detail}
            if self.retryable is not None:
                text["isRetryable"] = self.retryable
            if self.info:
                text["additionalInfo"] = self.info
            debug = ({"error": f"ERROR_{self.enum}"} if self.enum else {}) | {"details": text, "isExpected": True}
            value = ParseDict(debug, aiserver.ErrorDetails(), ignore_unknown_fields=True).SerializeToString()
            details.append(_detail("aiserver.v1.ErrorDetails", value, debug, form))
        if self.retry_after is not None:
            delay = {"retryDelay": f"{self.retry_after:g}s"}
            details.append(
                _detail("google.rpc.RetryInfo", ParseDict(delay, RetryInfo()).SerializeToString(), delay, form)
            )
        return {"code": self.code, "message": self.message} | ({"details": details} if details else {})


def _detail(kind: str, value: bytes, debug: object, form: Form) -> dict[str, object]:
    parts = {"value": base64.b64encode(value).decode().rstrip("="), "debug": debug}
    return {"type": kind} | (parts if form == "both" else {form: parts[form]})


class Refused(Exception):
    """Ends the request with `refusal`. A `violation` says what the client did wrong."""

    def __init__(self, refusal: Refusal, violation: str = "") -> None:
        self.refusal = refusal
        self.violation = violation


def first_error(error: BaseException) -> BaseException:
    """The first exception inside a group, at any depth."""
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def invalid(violation: str) -> Refused:
    return Refused(Refusal("invalid_argument", message=violation), violation)


_SPENT = "resource_exhausted"

REFUSALS = {
    "wrong_region": Refusal(
        "unauthenticated", "", "Unauthorized request", "This region is not yet available for your team."
    ),
    "model_not_in_region": Refusal(
        _SPENT, "UNSUPPORTED_REGION", "Model not available", "This model is not supported in your region.", False
    ),
    "content_refused": Refusal(
        "unauthenticated", "", "Unauthorized request", "We refused to serve this request based on the content.", False
    ),
    "content_blocked": Refusal(
        "invalid_argument", "OPENAI", "Request blocked by the provider", "See its policy.", False
    ),
    "data_policy": Refusal(
        "permission_denied", "", "Review Data Policy", "Accept this model's data retention policy first.", False
    ),
    "max_mode_required": Refusal(
        "failed_precondition", "MAX_MODE_REQUIRED", "Max Mode Required", "This model requires Max Mode.", False
    ),
    "not_signed_in": Refusal("unauthenticated", "NOT_LOGGED_IN", "Authentication error", "Log in again.", False),
    "token_expired": Refusal("unauthenticated", "AUTH_TOKEN_EXPIRED", "Authentication error", "Log in again.", False),
    "unknown_model": Refusal("not_found", "BAD_MODEL_NAME", "AI Model Not Found", "Unknown model ID.", False),
    "context_too_long": Refusal(
        "invalid_argument", "CONVERSATION_TOO_LONG", "Conversation too long", "Start a new conversation.", False
    ),
    "model_not_in_plan": Refusal(
        _SPENT, "RATE_LIMITED_CHANGEABLE", "Named models unavailable", "Free plans can only use Auto.", False
    ),
    "allowance_spent": Refusal(
        _SPENT, "RATE_LIMITED_CHANGEABLE", "You've hit your usage limit", "Set a spend limit to go on.", False
    ),
    "too_many_devices": Refusal(
        _SPENT, "CUSTOM_MESSAGE", "Too many computers", "Too many computers used within the last 24 hours.", False
    ),
    "rate_limited": Refusal(_SPENT, "RATE_LIMITED", "Slow down", "Try later.", True),
    "overloaded": Refusal(_SPENT, "RESOURCE_EXHAUSTED", "High Load", "Demand for this model is high.", True),
    "provider_fault": Refusal(
        "unavailable", "PROVIDER_ERROR", "Provider Error", "The provider failed.", info={"providerStatusCode": "500"}
    ),
    "provider_rejected": Refusal(
        _SPENT, "PROVIDER_ERROR", "Provider Error", "The provider said no.", info={"providerStatusCode": "400"}
    ),
    "blocked": Refusal("permission_denied", "MODEL_BLOCKED", "Model blocked", "Your team blocks this model.", False),
    "outdated_client": Refusal(_SPENT, "OUTDATED_CLIENT", "Update required", "This version is out of date.", False),
    "aborted": Refusal("canceled", "USER_ABORTED_REQUEST", "Aborted", "The request was aborted."),
    "not_entitled": Refusal(
        "permission_denied", message="InferenceService.RunInference is not enabled for this account"
    ),
    "bare_exhausted": Refusal(_SPENT),
    "unavailable": Refusal("unavailable"),
    "internal": Refusal("internal"),
}

HTTP_STATUS = {
    "invalid_argument": 400,
    "failed_precondition": 400,
    "unauthenticated": 401,
    "permission_denied": 403,
    "not_found": 404,
    "resource_exhausted": 429,
    "canceled": 499,
    "unavailable": 503,
}
GRPC_STATUS = {
    "canceled": 1,
    "invalid_argument": 3,
    "not_found": 5,
    "permission_denied": 7,
    "resource_exhausted": 8,
    "failed_precondition": 9,
    "internal": 13,
    "unavailable": 14,
    "unauthenticated": 16,
}
