"""The Python client. `Client` blocks and needs only the standard library; `cursord.client.aio` has its async twin."""

from cursord.api.errors import Code, CursordError
from cursord.client.blocking import Client, Turn
from cursord.client.errors import (
    DaemonUnavailable,
    QuotaError,
    RequestError,
    SignInError,
    StepLimitError,
    TransientError,
    TurnCancelled,
    TurnTimeout,
)
from cursord.client.jobs import Job

__all__ = [
    "Client",
    "Code",
    "CursordError",
    "DaemonUnavailable",
    "Job",
    "QuotaError",
    "RequestError",
    "SignInError",
    "StepLimitError",
    "TransientError",
    "Turn",
    "TurnCancelled",
    "TurnTimeout",
]
