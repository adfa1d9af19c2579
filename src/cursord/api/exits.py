"""What a command's exit status tells a script."""

from enum import IntEnum

from cursord.api.errors import Code


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    USAGE = 2  # As argparse has it.
    SIGN_IN = 3
    QUOTA = 4
    TRANSIENT = 5
    TIMEOUT = 6
    STEPS = 7
    DAEMON = 8
    CANCELLED = 9
    REFUSED = 10


_CODES = {
    Exit.USAGE: (Code.INVALID_ARGUMENT, Code.LIMIT_EXCEEDED, Code.UNKNOWN_MODEL, Code.BAD_CONFIG),
    Exit.SIGN_IN: (Code.NOT_SIGNED_IN, Code.LOGIN_FAILED, Code.NOTICE_REQUIRED, Code.OTHER_CREDENTIAL),
    Exit.QUOTA: (Code.QUOTA_EXCEEDED, Code.ON_DEMAND_REFUSED),
    Exit.TRANSIENT: (
        Code.OFFLINE,
        Code.INTERRUPTED,
        Code.STALLED,
        Code.RATE_LIMITED,
        Code.OVERLOADED,
        Code.UPSTREAM_FAULT,
    ),
    Exit.TIMEOUT: (Code.TIMEOUT,),
    Exit.STEPS: (Code.MAX_STEPS, Code.LOOP),
    Exit.DAEMON: (Code.DAEMON_UNAVAILABLE,),
    Exit.REFUSED: (Code.TOOL_REFUSED,),
}


def exit_code(code: Code) -> Exit:
    return next((status for status, codes in _CODES.items() if code in codes), Exit.FAILED)
