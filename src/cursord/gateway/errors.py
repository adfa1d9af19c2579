"""Errors, worded for hosts that decide by an error's text whether to retry or to compact."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cursord.api.errors import Code, CursordError
from cursord.gateway.hosts import profile_of

# Hosts compact on these two phrases.
OVERFLOW = "The prompt is too long: it exceeds the context window. Compact the conversation, or start a new one."
# The coding agents retry whatever the status when an error has one of these in it, so a final one uses other words.
REWORDINGS = {
    r"time[ _]?out": "time limit",
    r"timed? out": "ran out of time",
    r"overloaded": "too busy",
    r"rate.?limit(ed)?|too.many.requests": "request cap",
    r"unavailable": "not on offer",
    r"exhausted": "used up",
    r"terminated": "ended",
    r"fetch failed": "no answer",
    r"(internal.)?server.?error|internal.?error|provider.?returned.?error": "fault on their side",
    r"(network|connection).?(error|lost|refused|reset)|socket hang up|upstream.?connect\w*": "broken link",
    r"(re)?try(?= your request| again (later|in)\b)": "send",
}
RETRY_WORDS = re.compile("|".join(REWORDINGS), re.IGNORECASE)
# OpenCode finds these even in "$1500". A number has no other wording, but it has other digits.
RETRY_NUMBERS = re.compile(r"429|50[0-4]|52\d")
WIDE_DIGITS = {ord("0") + digit: ord("\N{FULLWIDTH DIGIT ZERO}") + digit for digit in range(10)}
# The daemon's own advice names options of the command line, which a host does not have.
OWN_WORDS = {
    Code.TIMEOUT: "The turn reached the time limit under [turns] in config.toml. Send a message to go on.",
    Code.MAX_STEPS: "The turn reached `max_steps` under [turns] in config.toml. Send a message to go on.",
}
FINAL_STATUSES = {
    Code.NOT_SIGNED_IN: 401,
    Code.QUOTA_EXCEEDED: 402,
    Code.ON_DEMAND_REFUSED: 402,
    Code.UNKNOWN_MODEL: 404,
}


class Refusal(Exception):
    """An HTTP error."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.fault = Fault(status, code, message)


class Fault(NamedTuple):
    status: int
    code: str
    message: str

    @property
    def transient(self) -> bool:
        return self.status == 429 or self.status >= 500


def fault_of(error: CursordError, headers: Mapping[str, str]) -> Fault:
    """`headers` are the request's. Only the coding agents read an error's words, so others get them as they are."""
    code = "model_not_found" if error.code is Code.UNKNOWN_MODEL else error.code.value.lower()
    if error.code is Code.CONTEXT_TOO_LONG:
        return Fault(400, "context_length_exceeded", OVERFLOW)
    if error.retryable:
        return Fault(429 if error.code is Code.RATE_LIMITED else 503, code, error.message)
    status, message = FINAL_STATUSES.get(error.code, 400), OWN_WORDS.get(error.code, error.message)
    if not profile_of(headers):
        return Fault(status, code, message)
    return Fault(
        status, "failed" if error.code is Code.INTERNAL or RETRY_WORDS.search(code) else code, _reworded(message)
    )


def _reworded(message: str) -> str:
    for words, others in REWORDINGS.items():
        message = re.sub(words, others, message, flags=re.IGNORECASE)
    return RETRY_NUMBERS.sub(lambda number: number[0].translate(WIDE_DIGITS), message)


def invalid(message: str) -> CursordError:
    return CursordError(Code.INVALID_ARGUMENT, message)
