"""A transcript as text, which is how history reaches a conversation that has no checkpoint."""

import html
import re
from collections.abc import Sequence

import msgspec

from cursord.api.messages import Call, Message

PARTS = 5  # Cursor silently keeps only the last five prepended messages.
RESULT_LIMITS = (20_000, 300)  # Characters of a tool result: usually, and once the transcript is too long.
# Characters for each token of the window. Past the first, old results shrink; past the second, old messages go.
ROOMY = 3
FULL = 4
PREAMBLE = (
    "This is a record of the conversation so far. Each tool_observation is the real output of a call that has "
    "already run; do not run it again, and never write such blocks yourself."
)
STOPPED_CALLS = "These calls of yours were made before the turn was stopped. Do not write such blocks yourself."
NO_RESULT: Message = {
    "role": "tool",
    "text": "This call has no recorded result: it may or may not have run.",
    "isError": True,
}
_OWN_TAGS = re.compile(r"<(?=/?(?:history|user|assistant|tool_observation|arguments|output|instructions)\b)")


def escape(text: str) -> str:
    return _OWN_TAGS.sub("&lt;", text)


def is_part(text: str) -> bool:
    """Whether a message is one that `render` made."""
    return text.endswith("\n</history>")


def fits(transcript: Sequence[Message], window: int) -> bool:
    return sum(len(message.get("text", "")) for message in transcript) <= window * ROOMY


def render(transcript: Sequence[Message], window: int) -> tuple[list[str], int]:
    """Return at most five texts, and how many messages had to be left out for the model's window."""
    calls: dict[str, Call] = {}
    entries: list[tuple[Message, Call]] = []
    answered = {message.get("callId") for message in transcript}
    for message in transcript:
        calls |= {call.get("id", ""): call for call in message.get("toolCalls", [])}
        entries.append((message, calls.get(message.get("callId", ""), {})))
        entries += [(NO_RESULT, call) for call in message.get("toolCalls", []) if call.get("id") not in answered]
    # Only the sizes are kept until it is known what fits: the transcript may be hundreds of times the window.
    measured = [(entry, len(_block(*entry, RESULT_LIMITS[0]))) for entry in entries]
    entries = [entry for entry, length in measured if length]
    sizes = [length for _, length in measured if length]
    limits = [RESULT_LIMITS[0]] * len(entries)
    size = sum(sizes)
    for index, (message, call) in enumerate(entries):
        if size > window * ROOMY and message.get("role") == "tool":
            limits[index] = RESULT_LIMITS[1]
            shorter = len(_block(message, call, limits[index]))
            size -= sizes[index] - shorter
            sizes[index] = shorter
    first = end = int(bool(sizes) and sizes[0] < window)  # The opening, or a summary, frames all the rest.
    while size > window * FULL:
        size -= sizes[end]
        end += 1
    del entries[first:end], limits[first:end]
    blocks = [_block(message, call, limit) for (message, call), limit in zip(entries, limits, strict=True)]
    if end > first:
        blocks.insert(first, f"({end - first} messages here no longer fit.)")
    return _pack(blocks), end - first


def observation(call: Call, result: Message) -> str:
    return _block(result, call, RESULT_LIMITS[0])


def _block(message: Message, call: Call, limit: int) -> str:
    role = message.get("role", "user")
    text = message.get("text", "")
    if images := len(message.get("images", [])):
        text += f"\n({images} attached {'image' if images == 1 else 'images'})"
    if role != "tool":
        return f"<{role}>\n{escape(text)}\n</{role}>" if text else ""
    # Ids are left out: they mean nothing to the model, and Cursor refuses some that other providers make.
    name = html.escape(call.get("name", "unknown"))
    arguments = msgspec.json.encode(call.get("arguments", {})).decode()
    return (
        f'<tool_observation name="{name}" status="{"error" if message.get("isError") else "ok"}">\n'
        f"<arguments>{escape(shorten(arguments, limit))}</arguments>\n"
        f"<output>\n{escape(shorten(text, limit))}\n</output>\n</tool_observation>"
    )


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n({len(text) - limit} characters left out)\n{text[-limit // 2 :]}"


def _pack(blocks: list[str]) -> list[str]:
    per_part = -(-len(blocks) // PARTS) or 1
    parts = ["\n".join(blocks[start : start + per_part]) for start in range(0, len(blocks), per_part)]
    return [f"{'' if index else PREAMBLE}\n<history>\n{part}\n</history>".lstrip() for index, part in enumerate(parts)]
