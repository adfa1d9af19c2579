"""The errors that a caller may want to treat differently. `code` says more.

CursordError
├── RequestError        the request cannot work as it is
├── SignInError         no credential, or one that Cursor refuses
├── QuotaError          the plan's allowance is spent
├── TransientError      the network or Cursor failed, and the daemon's retries ran out
├── TurnTimeout         the turn passed its time limit
├── StepLimitError      the turn passed its step limit, or went round in circles
├── TurnCancelled       somebody cancelled the turn
└── DaemonUnavailable   the daemon cannot be started or reached
"""

from __future__ import annotations

from cursord.api.errors import Code, CursordError
from cursord.api.exits import Exit, exit_code

TYPE_CHECKING = False  # Importing typing would add to every client's start-up.
if TYPE_CHECKING:
    from cursord.api.messages import Error, TurnEnded


class RequestError(CursordError):
    pass


class SignInError(CursordError):
    pass


class QuotaError(CursordError):
    pass


class TransientError(CursordError):
    pass


class TurnTimeout(CursordError):
    pass


class StepLimitError(CursordError):
    pass


class TurnCancelled(CursordError):
    pass


class DaemonUnavailable(CursordError):
    pass


_FAMILIES = {
    Exit.USAGE: RequestError,
    Exit.SIGN_IN: SignInError,
    Exit.QUOTA: QuotaError,
    Exit.TRANSIENT: TransientError,
    Exit.TIMEOUT: TurnTimeout,
    Exit.STEPS: StepLimitError,
    Exit.DAEMON: DaemonUnavailable,
}


def typed(error: Error) -> CursordError:
    return _FAMILIES.get(exit_code(CursordError.from_json(error).code), CursordError).from_json(error)


def unavailable(message: str) -> DaemonUnavailable:
    return DaemonUnavailable(Code.DAEMON_UNAVAILABLE, message, retryable=True)


def raise_unless_completed(ended: TurnEnded) -> None:
    if ended.get("status") == "CANCELLED":
        raise TurnCancelled(Code.ABORTED, "The turn was cancelled.")
    if ended.get("status") != "COMPLETED":
        raise typed(ended.get("error", {}))
