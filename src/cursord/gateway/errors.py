"""Errors, worded for hosts that decide by an error's text whether to retry or to compact."""

import re
from typing import NamedTuple

from cursord.api.errors import Code, CursordError

# Hosts compact on these two phrases.
OVERFLOW = "The prompt is too long: it exceeds the context window. Compact the conversation, or start a new one."
# Hosts retry whatever the status when an error has one of these in it.
RETRY_WORDS = re.compile(
    r"429|50[0-4]|52\d|time[ _]?out|timed? out|overloaded|rate.?limit|too.many.requests|unavailable|exhausted"
    r"|internal|server.?error|network|connection|socket|terminated|fetch failed|upstream|provider|retry|try.again",
    re.IGNORECASE,
)
WORD_JOINER = "\u2060"  # Invisible, so that a person still reads Cursor's own words.
FINAL_STATUSES = {Code.NOT_SIGNED_IN: 401, Code.QUOTA_EXCEEDED: 402, Code.ON_DEMAND_REFUSED: 402}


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


def fault_of(error: CursordError) -> Fault:
    code = error.code.value.lower()
    if error.code is Code.CONTEXT_TOO_LONG:
        return Fault(400, "context_length_exceeded", OVERFLOW)
    if error.retryable:
        return Fault(429 if error.code is Code.RATE_LIMITED else 503, code, error.message)
    message = RETRY_WORDS.sub(lambda word: word[0][0] + WORD_JOINER + word[0][1:], error.message)
    return Fault(FINAL_STATUSES.get(error.code, 400), "failed" if RETRY_WORDS.search(code) else code, message)


def invalid(message: str) -> CursordError:
    return CursordError(Code.INVALID_ARGUMENT, message)
