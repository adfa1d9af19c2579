"""What a search looks through: the user's messages, and the model's answers and plans."""

from collections.abc import Iterator

from cursord.journal.rows import EventRow
from cursord.journal.search import Said
from cursord.sessions import transcript

# Calls are read although they are not searched: the text before one and the text after it are two messages.
KINDS = ("historyReplaced", "turnStarted", "steered", "text", "retracted", "toolCall", "interaction")


def fold(events: Iterator[EventRow]) -> list[Said]:
    said = []
    for exchange in transcript.fold(events):
        said.append(Said(exchange.seq, "user", transcript.typed_text(exchange.asked)))
        for reply in exchange.replies:
            if reply.get("role") == "assistant":
                plans = [call for call in reply.get("toolCalls", []) if call.get("name") == "plan"]
                texts = [reply.get("text"), *(plan.get("arguments", {}).get("markdown") for plan in plans)]
                said += [Said(exchange.seq, "assistant", text) for text in texts if isinstance(text, str)]
    return said
