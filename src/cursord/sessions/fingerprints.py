"""Whether a caller's history is the session's own, or has been rewound, edited or compacted.

Hosts do not echo thinking faithfully, rewrite old tool results, and rename built-in tools, so none of those count.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from cursord.api.attachments import without_remarks
from cursord.api.messages import Message
from cursord.sessions.state import digest
from cursord.sessions.transcript import Exchange, split


class Fingerprint(NamedTuple):
    """As much of an exchange as it takes to recognise it."""

    asked: str
    answer: str | None
    calls: frozenset[str]
    seq: int
    host: str
    optional: bool  # A faithful caller may still lack it: another client's steer, or a turn that came to nothing.
    corrects: bool


def of(exchange: Exchange) -> Fingerprint:
    replies = [reply for reply in exchange.replies if reply.get("role") == "assistant"]
    words = "".join("".join(without_remarks(reply.get("text", "")) for reply in replies).split())
    calls = [call for reply in replies for call in reply.get("toolCalls", []) if not call.get("builtin")]
    return Fingerprint(
        asked=_asked(exchange.asked),
        answer=digest(words) if exchange.exact else None,
        calls=frozenset(digest([call.get("name"), call.get("arguments", {})]) for call in calls if exchange.exact),
        seq=exchange.seq,
        host=exchange.host,
        optional=exchange.steer or not (exchange.exact or exchange.replies),
        corrects=exchange.corrects,
    )


def continues(known: Sequence[Fingerprint], history: Sequence[Message], host: str) -> bool:
    theirs = [of(exchange) for exchange in reversed(split(history))]
    known = _corrected(known)
    has_spoken = False
    for ours, following in itertools.zip_longest(known, known[1:]):
        has_spoken |= ours.host == host
        # A message that failed and was sent again stands twice here, and usually once there.
        resent = ours.optional and following is not None and following.asked == ours.asked
        if resent and [their.asked for their in theirs[-2:]] != [ours.asked] * 2:
            continue
        if theirs and _same(ours, theirs[-1]):
            theirs.pop()
        elif not (ours.optional or (has_spoken and ours.host != host)):  # A host never sees turns made elsewhere.
            return False
    return not theirs


def history_key(messages: Sequence[Message]) -> str:
    """A key by which a caller with no session id can be found again."""
    return digest([_asked(message) for message in messages if message.get("role") == "user"])


def _corrected(fingerprints: Sequence[Fingerprint]) -> list[Fingerprint]:
    """A caller never sees a wrong answer or the request to correct it, only the answer that came of that."""
    seen: list[Fingerprint] = []
    for each in fingerprints:
        if each.corrects and seen:
            seen[-1] = seen[-1]._replace(answer=each.answer, calls=each.calls)
        else:
            seen.append(each)
    return seen


def _same(ours: Fingerprint, theirs: Fingerprint) -> bool:
    return ours.asked == theirs.asked and ours.answer in (None, theirs.answer) and ours.calls <= theirs.calls


def _asked(message: Message) -> str:
    return digest([message.get("text", "").strip(), [image.get("data") for image in message.get("images", [])]])
