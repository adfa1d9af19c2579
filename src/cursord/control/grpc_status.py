"""The gRPC status that stands for each error code."""

from grpc import StatusCode

from cursord.api.errors import Code

_CODES = {
    StatusCode.INVALID_ARGUMENT: (Code.INVALID_ARGUMENT, Code.UNKNOWN_MODEL, Code.CONTEXT_TOO_LONG),
    StatusCode.NOT_FOUND: (Code.NOT_FOUND,),
    StatusCode.ALREADY_EXISTS: (Code.ALREADY_EXISTS, Code.RESULT_CONFLICT),
    StatusCode.UNAUTHENTICATED: (Code.NOT_SIGNED_IN, Code.LOGIN_FAILED),
    StatusCode.PERMISSION_DENIED: (
        Code.NOT_AUTHORISED,
        Code.OTHER_CREDENTIAL,
        Code.DATA_POLICY,
        Code.BLOCKED,
        Code.NOT_ENTITLED,
        Code.MODEL_NOT_IN_PLAN,
        Code.MODEL_NOT_IN_REGION,
        Code.CONTENT_REFUSED,
    ),
    StatusCode.RESOURCE_EXHAUSTED: (
        Code.LIMIT_EXCEEDED,
        Code.QUOTA_EXCEEDED,
        Code.ON_DEMAND_REFUSED,
        Code.TOO_MANY_DEVICES,
        Code.RATE_LIMITED,
        Code.REFUSED_WITHOUT_REASON,
    ),
    StatusCode.UNAVAILABLE: (
        Code.OVERLOADED,
        Code.UPSTREAM_FAULT,
        Code.WRONG_REGION,
        Code.OFFLINE,
        Code.INTERRUPTED,
        Code.STALLED,
        Code.DAEMON_UNAVAILABLE,
    ),
    StatusCode.ABORTED: (Code.ABORTED,),
    StatusCode.DEADLINE_EXCEEDED: (Code.TIMEOUT,),
    StatusCode.INTERNAL: (Code.INTERNAL, Code.STORAGE, Code.UNKNOWN_MESSAGE),
}

# Every other code means that the user must fix something before the request can succeed.
STATUS = dict.fromkeys(Code, StatusCode.FAILED_PRECONDITION) | {
    code: status for status, codes in _CODES.items() for code in codes
}
