"""The one error that crosses the socket, and its stable codes."""

from __future__ import annotations

from enum import StrEnum

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from typing import Literal

    from cursord.api.messages import Error

    Blame = Literal["", "an image", "the input"]


class Code(StrEnum):
    """What went wrong, in a form that programs can rely on. The values never change."""

    # The request
    INVALID_ARGUMENT = "INVALID_ARGUMENT"
    LIMIT_EXCEEDED = "LIMIT_EXCEEDED"
    NOT_FOUND = "NOT_FOUND"
    ALREADY_EXISTS = "ALREADY_EXISTS"
    SESSION_BUSY = "SESSION_BUSY"
    NO_TURN = "NO_TURN"
    RESULT_CONFLICT = "RESULT_CONFLICT"
    OTHER_FOLDER = "OTHER_FOLDER"
    NOT_AUTHORISED = "NOT_AUTHORISED"
    # The account
    NOT_SIGNED_IN = "NOT_SIGNED_IN"
    LOGIN_FAILED = "LOGIN_FAILED"
    NOTICE_REQUIRED = "NOTICE_REQUIRED"
    OTHER_CREDENTIAL = "OTHER_CREDENTIAL"
    QUOTA_EXCEEDED = "QUOTA_EXCEEDED"
    ON_DEMAND_REFUSED = "ON_DEMAND_REFUSED"
    TOO_MANY_DEVICES = "TOO_MANY_DEVICES"
    DATA_POLICY = "DATA_POLICY"
    BLOCKED = "BLOCKED"
    NOT_ENTITLED = "NOT_ENTITLED"
    CLIENT_OUTDATED = "CLIENT_OUTDATED"
    # The model
    UNKNOWN_MODEL = "UNKNOWN_MODEL"
    MODEL_NOT_IN_PLAN = "MODEL_NOT_IN_PLAN"
    MODEL_NOT_IN_REGION = "MODEL_NOT_IN_REGION"
    MAX_MODE_REQUIRED = "MAX_MODE_REQUIRED"
    CONTEXT_TOO_LONG = "CONTEXT_TOO_LONG"
    CONTENT_REFUSED = "CONTENT_REFUSED"
    INVALID_ANSWER = "INVALID_ANSWER"
    # Cursor
    REFUSED = "REFUSED"
    REFUSED_WITHOUT_REASON = "REFUSED_WITHOUT_REASON"
    RATE_LIMITED = "RATE_LIMITED"
    OVERLOADED = "OVERLOADED"
    UPSTREAM_FAULT = "UPSTREAM_FAULT"
    ABORTED = "ABORTED"
    WRONG_REGION = "WRONG_REGION"
    UNKNOWN_MESSAGE = "UNKNOWN_MESSAGE"
    # The network
    OFFLINE = "OFFLINE"
    NETWORK_REFUSED = "NETWORK_REFUSED"
    INTERRUPTED = "INTERRUPTED"
    STALLED = "STALLED"
    # The turn
    BLOB_MISSING = "BLOB_MISSING"
    RESULT_UNSEEN = "RESULT_UNSEEN"
    NO_ANSWER = "NO_ANSWER"
    TIMEOUT = "TIMEOUT"
    MAX_STEPS = "MAX_STEPS"
    LOOP = "LOOP"
    TOOL_REFUSED = "TOOL_REFUSED"
    # The daemon
    BAD_CONFIG = "BAD_CONFIG"
    STORAGE = "STORAGE"
    DAEMON_UNAVAILABLE = "DAEMON_UNAVAILABLE"
    INTERNAL = "INTERNAL"


class CursordError(Exception):
    """A failure that a user can act on: the message is one line that gives the cause and the next step."""

    def __init__(self, code: Code, message: str, *, retryable: bool = False) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.retryable = retryable

    def to_json(self) -> Error:
        return {"code": self.code.value, "message": self.message, "retryable": self.retryable}

    @classmethod
    def from_json(cls, error: Error) -> CursordError:
        code = Code.__members__.get(error.get("code", ""), Code.INTERNAL)
        return cls(code, error.get("message", ""), retryable=error.get("retryable", False))


class UpstreamError(CursordError):
    """A failure of Cursor or of the network.

    `retryable` means that the same request may be sent again. `blames` is set for a refusal of the request's size or
    form, which a smaller request may get past. It is never set for a refusal on grounds of policy.
    """

    def __init__(
        self,
        code: Code,
        message: str,
        *,
        retryable: bool = False,
        retry_after: float | None = None,
        status: int | None = None,
        blames: Blame = "",
    ) -> None:
        super().__init__(code, message, retryable=retryable)
        self.retry_after = retry_after
        self.status = status
        self.blames = blames
