"""A session's records of what the model has seen of files, kept in the journal. `wire/seen.py` says what they mean."""

import msgspec

from cursord.sessions.entry import Entry
from cursord.sessions.session import Session
from cursord.wire.asking import RecallSeen
from cursord.wire.seen import OUTPUT, Seen


async def recall_seen(session: Session, need: RecallSeen, entry: Entry) -> Seen:
    stored = entry.seen_files.get(need.path) or await session.journal.seen_file(session.id, need.path)
    seen = msgspec.json.decode(stored, type=Seen) if stored else Seen()
    if need.update:
        seen = need.update(seen)
        entry.put_seen_file(need.path, msgspec.json.encode(seen))
    return seen


async def note_message(session: Session, text: str, entry: Entry) -> None:
    """A message of several lines may hold a file that the user attached or pasted."""
    if "\n" in text:
        await recall_seen(session, RecallSeen(OUTPUT, lambda seen: seen.after_output(text)), entry)
