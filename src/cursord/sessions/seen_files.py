"""A session's records of what the model has seen of files. `channels/tools/seen.py` says what they mean."""

import msgspec

from cursord.api.messages import Rule
from cursord.api.rules import always_applies
from cursord.channels.tools.requests import RecallSeen
from cursord.channels.tools.seen import OUTPUT, Seen
from cursord.journal.journal import Journal
from cursord.sessions.transaction import Transaction


async def recall_seen(journal: Journal, transaction: Transaction, request: RecallSeen) -> Seen:
    changes = transaction.changes
    stored = changes.seen_files.get(request.path) or await journal.seen_file(transaction.session.id, request.path)
    seen = msgspec.json.decode(stored, type=Seen) if stored else Seen()
    if request.update:
        seen = request.update(seen)
        changes.put_seen_file(request.path, msgspec.json.encode(seen))
    return seen


async def note_message(journal: Journal, transaction: Transaction, text: str) -> None:
    """A message of several lines may hold a file that the user attached or pasted."""
    if "\n" in text:
        await recall_seen(journal, transaction, RecallSeen(OUTPUT, lambda seen: seen.after_output(text)))


async def note_rules(journal: Journal, transaction: Transaction, rules: list[Rule]) -> None:
    """A rule that always applies shows the model its file, such as AGENTS.md, without a read."""
    shown = filter(always_applies, rules)
    await note_message(journal, transaction, "\n".join(rule.get("content", "") for rule in shown))
