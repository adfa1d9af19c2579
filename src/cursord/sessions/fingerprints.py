"""Whether a caller's history is the session's own, or has been rewound, edited or compacted.

Hosts do not echo thinking faithfully, rewrite old tool results and the arguments of calls, and rename built-in tools,
so none of those count.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cursord.api.attachments import without_remarks
from cursord.api.messages import Call, Message
from cursord.journal.rows import EventRow
from cursord.sessions import transcript
from cursord.sessions.state import ID_PREFIX, digest
from cursord.sessions.transcript import Exchange, split

# Once a running turn has replied at all, no other event changes its fingerprint.
RESHAPING_KINDS = ("turnStarted", "steered", "retracted", "turnEnded")
QUICK_MESSAGES = 250
QUICK_CHARACTERS = 50_000


class Fingerprint(NamedTuple):
    """As much of an exchange as it takes to recognise it."""

    asked: str
    answer: str | None
    calls: tuple[tuple[str, str], ...]  # The id and the digest of each.
    seq: int
    host: str
    steer: bool
    silent: bool  # Its turn has come to nothing so far.
    corrects: bool

    @property
    def optional(self) -> bool:
        """A faithful caller may still lack it."""
        return self.steer or self.silent


def fold(events: Iterator[EventRow]) -> list[Fingerprint]:
    return [_of(exchange) for exchange in transcript.fold(events) if not exchange.carried]


def _of(exchange: Exchange) -> Fingerprint:
    calls = [call for call in _calls(exchange) if not call.get("builtin")] if exchange.exact else []
    return Fingerprint(
        asked=_asked(exchange.asked),
        answer=_answer(exchange) if exchange.exact else None,
        calls=tuple((call.get("id", ""), _call_digest(call)) for call in calls),
        seq=exchange.seq,
        host=exchange.host,
        steer=exchange.steer,
        silent=not (exchange.exact or exchange.replies),
        corrects=exchange.corrects,
    )


def continues(known: Sequence[Fingerprint], history: Sequence[Message], host: str) -> bool:
    theirs = split(history)[::-1]
    known = _corrected(known)
    has_spoken = False
    for ours, following in itertools.zip_longest(known, known[1:]):
        has_spoken |= ours.host == host
        # A message that failed and was sent again stands twice here, and usually once there.
        resent = ours.optional and following is not None and following.asked == ours.asked
        if resent and [_asked(their.asked) for their in theirs[-2:]] != [ours.asked] * 2:
            continue
        if theirs and _same(ours, theirs[-1]):
            theirs.pop()
        elif not (ours.optional or (has_spoken and ours.host != host)):  # A host never sees turns made elsewhere.
            return False
    return not theirs


def is_quick(history: Sequence[Message]) -> bool:
    """Whether comparing it takes no longer than waking a thread would. Results are not compared."""
    said = [message for message in history if message.get("role") != "tool"]
    characters = sum(len(message.get("text", "")) for message in said)
    return len(said) <= QUICK_MESSAGES and characters <= QUICK_CHARACTERS and not any("images" in each for each in said)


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


def _same(ours: Fingerprint, theirs: Exchange) -> bool:
    if ours.asked != _asked(theirs.asked) or (ours.answer is not None and ours.answer != _answer(theirs)):
        return False
    if not ours.calls:
        return True
    calls = _calls(theirs)
    ids = {call.get("id") for call in calls}
    # Only an id of ours names a call. Others may be mere numbers, which different calls can share.
    renamed = {known for call_id, known in ours.calls if not (call_id in ids and call_id.startswith(ID_PREFIX))}
    return not renamed or renamed <= set(map(_call_digest, calls))


def _answer(exchange: Exchange) -> str:
    texts = (reply.get("text", "") for reply in exchange.replies if reply.get("role") == "assistant")
    return digest("".join("".join(map(without_remarks, texts)).split()))


def _calls(exchange: Exchange) -> list[Call]:
    return [call for reply in exchange.replies for call in reply.get("toolCalls", ())]


def _call_digest(call: Call) -> str:
    return digest([call.get("name"), call.get("arguments", {})])


def _asked(message: Message) -> str:
    return digest([message.get("text", "").strip(), [image.get("data") for image in message.get("images", [])]])
