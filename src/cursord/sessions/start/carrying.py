"""Carrying one session's history over into another, so that work begun in one program goes on in a host."""

import itertools
from typing import NamedTuple

import msgspec
import trio

from cursord.api.messages import CarryOver, Message, Notice
from cursord.sessions import transcript, trimming
from cursord.sessions.interfaces import Directory
from cursord.sessions.session import Session
from cursord.sessions.transaction import Transaction

# A host cannot compact what it does not see, so this leaves it two thirds of the window, at four characters a token.
CHARACTERS_PER_WINDOW_TOKEN = 4 / 3
IMAGE_CHARACTERS = 6400
HANDOVER = "(The conversation above took place in another program. It goes on here, with the tools that you have now.)"


class Carried(NamedTuple):
    """The history that a turn is about to take in."""

    once: str
    messages: list[Message]
    notices: list[Notice]

    def record(self, transaction: Transaction) -> None:
        if self.once:
            transaction.changes.put_document(_mark(self.once), True)
        transaction.emit_notices(self.notices)


async def carried(directory: Directory, session: Session, asked: CarryOver, window: int) -> Carried | None:
    """None if the history is not for this turn. Raises NOT_FOUND if it is, and there is no such session."""
    once = asked.get("once", "")
    is_taken = await session.journal.has_document(_mark(once)) if once else session.record.row is not None
    if is_taken:
        return None
    async with directory.use(asked.get("session", "")) as source:
        source.existing()
        if source is session:  # The host has gone back to that very chat.
            return Carried(once, [], [])
        exchanges = [transcript.as_told(each) for each in await source.exchanges() if not each.poisonous]
    messages, is_whole = await trio.to_thread.run_sync(_fitted, exchanges, window * CHARACTERS_PER_WINDOW_TOKEN)
    text = f"Session {source.name!r} would fill over a third of the model's window, so it comes here shortened."
    notices: list[Notice] = [] if is_whole else [{"code": "HISTORY_SHORTENED", "text": text}]
    return Carried(once, [*messages, {"role": "user", "text": HANDOVER}], notices)


def _mark(once: str) -> str:
    return f"carried:{once}"


def _fitted(exchanges: list[transcript.Exchange], room: float) -> tuple[list[Message], bool]:
    """The messages in about `room` characters, and whether they are whole. Long texts go first, and then the oldest."""
    messages = transcript.messages_of(exchanges)
    if sum(map(_size, messages)) <= room:
        return messages, True
    messages = transcript.messages_of(trimming.trimmed(exchanges, trimming.Trim.LONG_TEXTS, current_seq=-1))
    fitting = sum(total <= room for total in itertools.accumulate(map(_size, reversed(messages))))
    kept = list(itertools.dropwhile(lambda message: message["role"] == "tool", messages[len(messages) - fitting :]))
    if len(kept) < len(messages):
        summary = next((each.summary for each in reversed(exchanges) if each.summary), "")
        note = f"({len(messages) - len(kept)} earlier messages were left out here, for want of room.)\n{summary}"
        kept.insert(0, {"role": "user", "text": note.rstrip()})
    return kept, False


def _size(message: Message) -> int:
    calls = msgspec.json.encode(message.get("toolCalls", ()))
    return len(message.get("text", "")) + len(calls) + IMAGE_CHARACTERS * len(message.get("images", ()))
