"""Errors, worded for hosts that decide by an error's text whether to retry or to compact."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from cursord.api.errors import Code, CursordError
from cursord.gateway.hosts import profile_of

# Hosts compact on these two phrases.
OVERFLOW = "The prompt is too long: it exceeds the context window. Compact the conversation, or start a new one."
OVERFLOW_CODE = "context_length_exceeded"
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
MESSAGES_FOR_HOSTS = {
    Code.TIMEOUT: "The turn reached the time limit under [turns] in config.toml. Send a message to go on.",
    Code.MAX_STEPS: "The turn reached `max_steps` under [turns] in config.toml. Send a message to go on.",
}
FINAL_STATUSES = {
    Code.NOT_SIGNED_IN: 401,
    Code.QUOTA_EXCEEDED: 402,
    Code.ON_DEMAND_REFUSED: 402,
    Code.UNKNOWN_MODEL: 404,
}


class OutageError(CursordError):
    """The request has waited for Cursor as long as it can. No host should repeat it unasked."""


class HttpError(Exception):
    """A request that is refused for what it is as HTTP, before the service sees it."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(message)
        self.response = ErrorResponse(status, code, message)


class ErrorResponse(NamedTuple):
    """An error as a dialect is to write it."""

    status: int
    code: str
    message: str

    @property
    def transient(self) -> bool:
        return self.status == 429 or self.status >= 500

    @property
    def headers(self) -> dict[str, str]:
        """OpenAI's and Anthropic's client libraries obey `x-should-retry`, whatever the status."""
        if self.transient or self.status == 408:
            return {}
        return {"x-should-retry": "false"} | ({"www-authenticate": "Bearer"} if self.status == 401 else {})


def response_for(error: CursordError, headers: Mapping[str, str]) -> ErrorResponse:
    """`headers` are the request's. Only the coding agents read an error's words, so others get them as they are."""
    code = "model_not_found" if error.code is Code.UNKNOWN_MODEL else error.code.value.lower()
    if error.code is Code.CONTEXT_TOO_LONG:
        return ErrorResponse(400, OVERFLOW_CODE, OVERFLOW)
    if isinstance(error, OutageError):  # The coding agents repeat any 429 or 5xx, whatever its headers say.
        return ErrorResponse(400, "outage", error.message)
    if error.retryable:
        return ErrorResponse(429 if error.code is Code.RATE_LIMITED else 503, code, error.message)
    status = FINAL_STATUSES.get(error.code, 400)
    message = MESSAGES_FOR_HOSTS.get(error.code, error.message)
    if not profile_of(headers):
        return ErrorResponse(status, code, message)
    if error.code is Code.INTERNAL or RETRY_WORDS.search(code):
        code = "failed"
    return ErrorResponse(status, code, _reworded(message))


def _reworded(message: str) -> str:
    for words, others in REWORDINGS.items():
        message = re.sub(words, others, message, flags=re.IGNORECASE)
    return RETRY_NUMBERS.sub(lambda number: number[0].translate(WIDE_DIGITS), message)


def invalid(message: str) -> CursordError:
    return CursordError(Code.INVALID_ARGUMENT, message)
